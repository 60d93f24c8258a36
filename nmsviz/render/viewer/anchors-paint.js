// What the Anchors page draws: the map, and boxes for the few anchors that matter.

import { cellBox } from "./anchor-labels.js";
import { markOf, paintMap } from "./anchor-map.js";
import { DASHED, label, outline, photo, shade } from "./paint.js";

export const LABEL_COLOURS = { positive: "kept", negative: "removed", ignored: "ignored" };
const MOST_BOXES = 40;

export function paintLabels(pane, at, page) {
  const { app, labels, tally: { hidden }, cell } = page, level = app.data.levels[at], { stage } = app.view;
  const marks = Uint8Array.from(labels.byCode, (reason) => (hidden.has(reason.label) && stage !== "grid" ? 0 : markOf(reason, stage)));
  const only = cell.at?.[0] === at && cell.lit !== null && stage !== "loss" ? cell.anchors.indexOf(cell.lit) : null;
  photo(pane, app, 0.5, true);
  pane.context.globalAlpha = stage === "loss" ? 0.6 : cell.at && only === null ? 0.28 : 1;
  paintMap(pane, level, labels.codes, marks, only);
  pane.context.globalAlpha = 1;
  if (stage === "labels" && !cell.at && !hidden.has("positive")) paintPositives(pane, at, page);
}

/** The positives of the truth under the pointer, or all of them while they are few. */
function paintPositives(pane, at, { app: { data, scene, hovered, selected }, labels }) {
  const { positives, owners } = data.arrays, chosen = hovered ?? (scene.find(selected) < 0 ? null : selected);
  if (chosen === null && labels.count("positive") > MOST_BOXES) return;
  const anchors = Array.from(positives.filter((anchor, k) => (chosen === null || owners[k] === chosen) && labels.levelOf(anchor) === at));
  for (const [mark, dash] of [["BEST_ANCHOR", DASHED], ["THRESHOLD", []], ["SHAPE", []]]) {
    const boxes = anchors.filter((anchor) => labels.of(anchor).name === mark).map((anchor) => labels.box(anchor));
    outline(pane, boxes.slice(0, 500), "kept", { width: 1.3, halo: false, dash });
  }
}

export function paintTruths(pane, page) {
  const { scene, hovered, selected, stage, view } = page.app, alone = stage.panes.length === 1 && view.stage === "labels";
  for (const i of scene.truths) {
    const stranded = page.verdict(i) === "unmatched", lit = scene.ids[i] === hovered || scene.ids[i] === selected;
    const colour = stranded ? "changed" : "truth", few = scene.truths.length <= 8;
    const width = lit ? 3 : alone && (few || stranded) ? 2 : 1.2;
    outline(pane, [scene.box(i)], colour, { width, halo: width > 1.5, alpha: (page.cell.at || view.stage === "loss") && !lit ? 0.5 : 1 });
    if (lit || (alone && !page.cell.at && (few || (stranded && scene.truths.length < 100)))) {
      label(pane, scene.box(i), stranded ? [`${scene.title(i)} no anchor`, scene.title(i)] : [scene.title(i)], colour);
    }
  }
}

export function paintCell(pane, at, page) {
  const { app: { data, view }, labels, cell } = page, coloured = view.stage !== "grid";
  if (cell.at?.[0] !== at) return;
  for (const anchor of cell.anchors) {
    const { label: name } = labels.of(anchor), lit = anchor === cell.lit;
    const colour = coloured ? LABEL_COLOURS[name] : "plain";
    const dash = coloured ? { negative: DASHED, ignored: [3, 2] }[name] : [];
    if (lit) shade(pane, labels.box(anchor), colour, 0.3);
    outline(pane, [labels.box(anchor)], colour, { width: lit || name === "positive" ? 3 : 1.8, halo: name !== "ignored", dash, alpha: lit || cell.lit === null ? 1 : 0.45 });
  }
  const box = cellBox(data.levels[at], cell.at[1], cell.at[2]);
  shade(pane, box, "plain", 0.85);
  outline(pane, [box], "ink", { width: 1.5, halo: false });
}
