// One level's anchors as a map. A cell shows its best anchor; close up, it shows each of them.

import { clamp } from "./dom.js";
import { colours } from "./paint.js";
import { packed, sheet } from "./raster.js";

// In rising order of who stands for a cell. `size` is a share of the room that a mark has.
const MARKS = [
  null,
  { reasons: ["BORDER"], colour: "ignored", size: 0.24, wash: 0.2 },
  { reasons: ["LOW_IOU", "NOT_CHOSEN"], colour: "removed", size: 0.36, wash: 0.26 },
  { reasons: ["BETWEEN"], colour: "ignored", size: 0.46, wash: 0.62 },
  { reasons: ["grid"], colour: "plain", size: 0.26, wash: 0.16 },
  { reasons: ["sampled"], colour: "removed", size: 0.7, wash: 1, least: 4 },
  { reasons: ["BEST_ANCHOR"], colour: "kept", size: 0.72, wash: 1, least: 5, hollow: true },
  { reasons: ["THRESHOLD", "SHAPE"], colour: "kept", size: 0.78, wash: 1, least: 5 },
];
const DOTS_FROM = 8, SPECKS_FROM = 30, MOST_ENLARGED = 2500; // the first two are a cell's pixels

export function markOf({ name, label }, stage) {
  const whenSampled = { positive: name, negative: "sampled", ignored: "BORDER" }[label];
  const key = stage === "grid" ? "grid" : stage === "labels" ? name : whenSampled;
  return Math.max(MARKS.findIndex((mark) => mark?.reasons.includes(key)), 1);
}

/** `marks` gives each code's mark, 0 for none. With `only`, the map shows that one shape. */
export function paintMap(pane, level, codes, marks, only = null) {
  const [left, top, width, height] = pane.place(level.cover), { rows, columns, first } = level;
  const shapes = level.sizes.length, [stepX, stepY] = [width / columns, height / rows];
  const step = Math.min(stepX, stepY), washed = step < DOTS_FROM, specks = step >= SPECKS_FROM && only === null;
  const seen = (start, size, room, count) =>
    [Math.floor(-start / size), Math.ceil((room - start) / size)].map((cell) => clamp(cell, 0, count));
  const [fromRow, toRow] = seen(top, stepY, pane.height, rows), [fromColumn, toColumn] = seen(left, stepX, pane.width, columns);
  const [fromShape, toShape] = only === null ? [0, shapes] : [only, only + 1];
  const across = Math.ceil(Math.sqrt(shapes)), pitch = Math.min(step / (across + 0.7), 22);
  const centres = MARKS.map(() => []), wash = washed && sheet((pane.map ??= {}), columns, rows);
  const words = MARKS.map((mark) => (mark ? packed(mark.colour, mark.wash) : 0));
  for (let row = fromRow; row < toRow; row++) {
    for (let column = fromColumn; column < toColumn; column++) {
      const cell = row * columns + column, x = left + (column + 0.5) * stepX, y = top + (row + 0.5) * stepY;
      let strongest = 0;
      for (let shape = fromShape; shape < toShape; shape++) {
        const mark = marks[codes[first + cell * shapes + shape]];
        if (mark > strongest) strongest = mark;
        if (specks) {
          const down = Math.floor(shape / across) - (Math.ceil(shapes / across) - 1) / 2;
          centres[mark].push(x + ((shape % across) - (across - 1) / 2) * pitch, y + down * pitch);
        }
      }
      if (washed) wash.pixels[cell] = words[strongest];
      if (!specks && (!washed || MARKS[strongest]?.least)) centres[strongest].push(x, y);
    }
  }
  const { context } = pane;
  if (washed) {
    context.imageSmoothingEnabled = false;
    context.drawImage(wash.finish(), left, top, width, height);
    context.imageSmoothingEnabled = true;
  }
  MARKS.forEach((mark, at) => {
    if (!mark || (washed && centres[at].length > 2 * MOST_ENLARGED)) return;
    const side = Math.round(Math.max(mark.size * (specks ? pitch * 1.25 : Math.min(step, 24)), mark.least ?? 2));
    const square = (k, grow) => [
      Math.round(centres[at][k] - side / 2) - grow, Math.round(centres[at][k + 1] - side / 2) - grow,
      side + 2 * grow, side + 2 * grow,
    ];
    const coats = [mark.least && ["plain", 1], [mark.colour, 0], mark.hollow && ["ink", -Math.max(side >> 2, 1)]];
    for (const [colour, grow] of coats.filter(Boolean)) {
      context.fillStyle = colours[colour];
      for (let k = 0; k < centres[at].length; k += 2) context.fillRect(...square(k, grow));
    }
  });
}
