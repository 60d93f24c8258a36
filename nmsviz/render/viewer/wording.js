// Filling in the sentences of render/captions.py.

import { beside, fill, stopText, whole } from "./dom.js";
import { division } from "./geometry.js";

export function sentence(template, { data }, stop, values) {
  const { measure, above, within, cap } = data;
  return fill(template, { measure, above, within, cap, iou: stopText(stop), ...values });
}

/** The overlap of two boxes, to shade and to write out. `known` is Python's figure, if it sent one. */
export function overlapOf({ scene, data }, a, b, stop, known) {
  const parts = division(scene.box(a), scene.box(b), data.extra, data.measure === "IoS");
  const overlap = beside(known ?? parts.value, stop / 100);
  const area = (value) => (parts.total < 100 ? String(Number(value.toPrecision(3))) : whole(value));
  const divisor = data.measure === "IoS" ? "smaller box" : "union";
  return {
    division: parts, overlap, caption: `${data.measure} ${overlap}`,
    written: `${data.measure} = intersection ${area(parts.shared)} ÷ ${divisor} ${area(parts.total)} = ${overlap}`,
  };
}
