// Filling in the sentences of render/captions.py.

import { beside, fill, stopText, whole } from "./dom.js";
import { division } from "./geometry.js";

export function sentence(template, { run, stop }, values) {
  const { measure, above, within, cap } = run;
  return fill(template, { measure, above, within, cap, iou: stopText(stop), ...values });
}

/** The overlap of two boxes, to shade and to write out. `known` is Python's figure, if it sent one. */
export function overlapOf({ run, stop }, a, b, known) {
  const { measure, extra } = run, parts = division(a, b, extra, measure);
  const overlap = beside(known ?? parts.value, stop / 100);
  const area = (value) => (parts.total < 100 ? String(Number(value.toPrecision(3))) : whole(value));
  const divisor = measure === "IoS" ? "smaller box" : "union";
  const penalty = measure === "DIoU" ? ` − distance ${parts.penalty.toFixed(2)}` : "";
  return {
    division: parts, overlap, caption: `${measure} ${overlap}`,
    written: `${measure} = intersection ${area(parts.shared)} ÷ ${divisor} ${area(parts.total)}${penalty} = ${overlap}`,
  };
}
