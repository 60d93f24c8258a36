// Thousands of outlines, written pixel by pixel: several times faster than stroking them.

import { h } from "./dom.js";
import { colours } from "./paint.js";

/** A colour as one word of ImageData. */
export function packed(colour, alpha) {
  const rgb = parseInt(colours[colour].slice(1), 16);
  return ((Math.round(alpha * 255) << 24) | ((rgb & 255) << 16) | (rgb & 0xff00) | (rgb >> 16)) >>> 0;
}

/** Pixels to write into, kept on `owner` from frame to frame, and a canvas that shows them. */
export function sheet(owner, width, height) {
  if (owner.sheet?.image.width !== width || owner.sheet.image.height !== height) {
    const image = new ImageData(width, height), canvas = h("canvas", { width, height });
    const finish = () => (canvas.getContext("2d").putImageData(image, 0, 0), canvas);
    owner.sheet = { image, pixels: new Uint32Array(image.data.buffer), finish };
  }
  return owner.sheet;
}

function trace(pixels, pane, xyxy, i, value) {
  const { width, height, scale, left, top } = pane;
  const xa = Math.floor(xyxy[4 * i] * scale + left), xb = Math.floor(xyxy[4 * i + 2] * scale + left);
  const ya = Math.floor(xyxy[4 * i + 1] * scale + top), yb = Math.floor(xyxy[4 * i + 3] * scale + top);
  const x1 = Math.min(xa, xb), x2 = Math.max(xa, xb), y1 = Math.min(ya, yb), y2 = Math.max(ya, yb);
  if (x2 < 0 || y2 < 0 || x1 >= width || y1 >= height) return;
  const from = Math.max(x1, 0) | 0, to = Math.min(x2, width - 1) | 0;
  const first = (Math.max(y1, 0) * width) | 0, last = (Math.min(y2, height - 1) * width) | 0;
  if (y1 >= 0) pixels.fill(value, first + from, first + to + 1);
  if (y2 < height) pixels.fill(value, last + from, last + to + 1);
  if (x1 >= 0) for (let at = first + from; at <= last + from; at += width) pixels[at] = value;
  if (x2 < width) for (let at = first + to; at <= last + to; at += width) pixels[at] = value;
}

export function many(pane, xyxy, positions, colour, alpha = 1) {
  const { pixels, finish } = sheet(pane, pane.width, pane.height), value = packed(colour, alpha);
  pixels.fill(0);
  for (const i of positions) trace(pixels, pane, xyxy, i, value);
  pane.context.drawImage(finish(), 0, 0);
}

/** The best `count` candidates. Each pixel remembers the best rank on it, so a new count is quick. */
export function best(pane, scene, count, colour, alpha) {
  const key = `${scene.version} ${pane.camera}`;
  if (pane.ranks?.key !== key) {
    const size = pane.width * pane.height;
    const ranks = (pane.ranks?.ranks.length === size ? pane.ranks.ranks : new Uint32Array(size)).fill(0xffffffff);
    for (let i = scene.ranked - 1; i >= 0; i--) if (scene.present(i)) trace(ranks, pane, scene.xyxy, i, i);
    pane.ranks = { key, ranks };
  }
  const { pixels, finish } = sheet(pane, pane.width, pane.height);
  const { ranks } = pane.ranks, value = packed(colour, alpha);
  for (let at = 0; at < ranks.length; at++) pixels[at] = ranks[at] < count ? value : 0;
  pane.context.drawImage(finish(), 0, 0);
}
