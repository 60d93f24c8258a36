// Marks on a pane. Colours are names from render/palette.py.

import { clamp } from "./dom.js";
import { handles, ordered } from "./geometry.js";

export const colours = {};
export const DASHED = [6, 4], DOTTED = [2, 3];
const font = ({ large }) => `600 ${large ? 16 : 11.5}px system-ui, sans-serif`;
const FAR = 40; // clipping this far outside the pane keeps dashes cheap at any zoom

function clipped(pane, box) {
  const [x, y, width, height] = pane.place(ordered(box));
  const [left, top] = [clamp(x, -FAR, pane.width + FAR), clamp(y, -FAR, pane.height + FAR)];
  const right = clamp(x + width, -FAR, pane.width + FAR), bottom = clamp(y + height, -FAR, pane.height + FAR);
  // A zero-area box still gets a mark.
  return [left, top, Math.max(right - left, 1), Math.max(bottom - top, 1)];
}

export function photo(pane, { data, bitmap }, dim, grey = false) {
  pane.layer("photo", `${bitmap && data.picture} ${data.width} ${data.height} ${dim} ${grey}`, () => {
    const { context } = pane, where = pane.place([0, 0, data.width, data.height]);
    if (grey) context.filter = "grayscale(1)"; // so that only the marks have colour
    if (bitmap) context.drawImage(bitmap, ...where);
    context.filter = "none";
    context.globalAlpha = bitmap ? dim : 1;
    context.fillStyle = bitmap ? colours.ink : colours.canvas;
    context.fillRect(...where);
  });
}

export function outline(pane, boxes, colour, { width = 2, dash = [], alpha = 1, halo = true } = {}) {
  const { context } = pane, rectangles = boxes.map((box) => clipped(pane, box));
  const strokes = [[colours.ink, width + 2, [], 0.55 * alpha], [colours[colour], width, dash, alpha]];
  for (const [style, lineWidth, pattern, opacity] of strokes.slice(halo ? 0 : 1)) {
    Object.assign(context, { strokeStyle: style, lineWidth, globalAlpha: opacity });
    context.setLineDash(pattern);
    for (const rectangle of rectangles) context.strokeRect(...rectangle);
  }
  context.setLineDash([]);
  context.globalAlpha = 1;
}

export function shade(pane, box, colour, alpha = 0.35) {
  Object.assign(pane.context, { fillStyle: colours[colour], globalAlpha: alpha });
  pane.context.fillRect(...clipped(pane, box));
  pane.context.globalAlpha = 1;
}

/** Write the first of `texts` that covers no earlier label. `always` writes the last regardless. */
export function label(pane, box, texts, colour, { always = false, inside = false } = {}) {
  const { labels } = pane, [left, top, boxWidth, boxHeight] = clipped(pane, box);
  if (left > pane.width || top > pane.height || left + boxWidth < 0 || top + boxHeight < 0) return;
  const name = `${box} ${texts.at(-1)}`, height = pane.large ? 22 : 16;
  if (!inside && labels.some((other) => other.name === name)) return;
  const rows = inside ? [top + (boxHeight - height) / 2] : [top - height, top, top + boxHeight - height];
  const covers = (a) => labels.some((b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + height && b.y < a.y + height);
  let option;
  for (const text of texts) {
    const width = widthOf(pane, text) + 8, x = clamp(inside ? left + (boxWidth - width) / 2 : left - 1, 0, pane.width - width);
    for (const y of rows) {
      option = { text, x, y: clamp(y, 0, pane.height - height), width, height, colour, name };
      if (!covers(option)) return void labels.push(option);
    }
  }
  if (always) labels.push(option);
}

const widths = new Map();

function widthOf(pane, text) {
  const key = `${pane.large} ${text}`;
  if (widths.size > 5000) widths.clear();
  if (!widths.has(key)) widths.set(key, Object.assign(pane.context, { font: font(pane) }).measureText(text).width);
  return widths.get(key);
}

/** Labels go on last, the first placed on top, so that no line runs through one. */
export function writeLabels({ context, labels, large }) {
  Object.assign(context, { font: font({ large }), textBaseline: "middle" });
  for (const { text, x, y, width, height, colour } of labels.toReversed()) {
    context.fillStyle = colours[colour];
    context.beginPath();
    context.roundRect(x, y, width, height, 3);
    context.fill();
    context.fillStyle = colours.ink;
    context.fillText(text, x + 4, y + height / 2 + 0.5);
  }
}

/** Outline and caption boxes of the scene, as fully as their number allows. */
export function group(pane, scene, positions, colour, style = {}) {
  const few = positions.length <= 150;
  outline(pane, positions.map((i) => scene.box(i)), colour, few ? style : { ...style, width: 1.5, halo: false });
  if (style.labels === false) return;
  const seen = few ? positions : positions.filter((i) => {
    const [x, y, width, height] = pane.place(scene.box(i));
    return x < pane.width && y < pane.height && x + width > 0 && y + height > 0;
  });
  if (seen.length > (pane.width * pane.height) / (pane.width < 420 ? 8000 : 4000)) return; // they would hide the picture
  for (const i of seen) {
    const roomy = seen.length <= 8 || pane.place(scene.box(i))[2] > (pane.large ? 155 : 110);
    label(pane, scene.box(i), scene.captions(i).slice(roomy ? 0 : 1), colour);
  }
}

export function grips(pane, box) {
  const { context } = pane;
  Object.assign(context, { fillStyle: colours.plain, strokeStyle: colours.ink, lineWidth: 1 });
  const [, , width, height] = pane.place(ordered(box));
  for (const { x, y, xAt, yAt } of handles(box)) {
    if ((xAt === null && width < 36) || (yAt === null && height < 36)) continue;
    const [left, top] = pane.place([x, y, x, y]);
    context.fillRect(left - 3.5, top - 3.5, 7, 7);
    context.strokeRect(left - 3.5, top - 3.5, 7, 7);
  }
}
