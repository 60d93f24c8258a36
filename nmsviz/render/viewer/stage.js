// Panes that show one picture through one camera.

import { clamp, h, write } from "./dom.js";

const SLOW_MS = 10; // a layer that takes longer is stretched, not redrawn, while the camera moves
const REST_MS = 140;

class Pane {
  layers = new Map();

  constructor(stage) {
    this.stage = stage;
    this.canvas = h("canvas", { tabIndex: 0, role: "img", "aria-label": "The picture and its boxes" });
    this.title = h(".pane-title");
    this.element = h(".pane", {}, this.title, h(".pane-body", {}, this.canvas));
    this.context = this.canvas.getContext("2d");
  }

  measure() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    Object.assign(this, { width, height, ratio: Math.min(devicePixelRatio, 2) });
    this.canvas.width = Math.max(Math.round(width * this.ratio), 1);
    this.canvas.height = Math.max(Math.round(height * this.ratio), 1);
  }

  aim({ frame, zoom, x, y }) {
    const fit = Math.min(this.width / (frame[2] - frame[0]), this.height / (frame[3] - frame[1]));
    this.scale = fit * zoom;
    this.left = this.width / 2 - x * this.scale;
    this.top = this.height / 2 - y * this.scale;
  }

  clear() {
    this.context.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    this.context.clearRect(0, 0, this.width, this.height);
    this.labels = [];
  }

  /** A box of the picture as x, y, width and height on the pane. */
  place([x1, y1, x2, y2]) {
    const { scale, left, top } = this;
    return [x1 * scale + left, y1 * scale + top, (x2 - x1) * scale, (y2 - y1) * scale];
  }

  point({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [(clientX - left - this.left) / this.scale, (clientY - top - this.top) / this.scale];
  }

  get camera() {
    return `${this.scale} ${this.left} ${this.top} ${this.canvas.width} ${this.canvas.height}`;
  }

  /** Draw what `paint` paints, from a copy that is kept while `key` and the camera stay. */
  layer(name, key, paint) {
    if (!this.layers.has(name)) this.layers.set(name, { canvas: h("canvas") });
    const layer = this.layers.get(name);
    const moved = layer.camera !== this.camera;
    if (layer.key !== key || (moved && !(this.stage.moving && layer.took > SLOW_MS))) {
      const [own, start] = [this.context, performance.now()];
      const { width, height } = this.canvas;
      this.context = layer.canvas.getContext("2d");
      if (layer.canvas.width === width && layer.canvas.height === height) this.context.reset();
      else Object.assign(layer.canvas, { width, height });
      this.context.scale(this.ratio, this.ratio);
      paint();
      this.context = own;
      const { camera, scale, left, top } = this;
      Object.assign(layer, { key, camera, scale, left, top, took: performance.now() - start });
    }
    const stretch = this.scale / layer.scale;
    this.context.drawImage(
      layer.canvas, this.left - layer.left * stretch, this.top - layer.top * stretch,
      (layer.canvas.width / this.ratio) * stretch, (layer.canvas.height / this.ratio) * stretch,
    );
  }
}

export class Stage {
  panes = [];
  moving = false;

  constructor(refresh) {
    this.refresh = refresh;
    this.element = h(".panes");
    new ResizeObserver(() => { this.arranged = false; refresh(); }).observe(this.element);
  }

  fit(frame) {
    this.camera = { frame, zoom: 1, x: (frame[0] + frame[2]) / 2, y: (frame[1] + frame[3]) / 2 };
    this.arranged = false;
    this.refresh();
  }

  /** Fill about a third of the pane with this box. */
  closeIn([x1, y1, x2, y2]) {
    const { frame } = this.camera;
    const shares = [Math.abs(x2 - x1) / (frame[2] - frame[0]), Math.abs(y2 - y1) / (frame[3] - frame[1])];
    const zoom = clamp(0.35 / Math.max(...shares), 1, 6);
    if (zoom > 1) this.move({ zoom, x: (x1 + x2) / 2, y: (y1 + y2) / 2 });
  }

  /** Zoom by a factor, keeping the picture's point `[x, y]` where it is. */
  zoom(factor, [x, y] = [this.camera.x, this.camera.y]) {
    const zoom = clamp(this.camera.zoom * factor, 0.25, 400);
    const back = this.camera.zoom / zoom;
    this.move({ zoom, x: x + (this.camera.x - x) * back, y: y + (this.camera.y - y) * back });
  }

  pan(dx, dy) {
    const { scale } = this.panes[0];
    this.move({ x: this.camera.x - dx / scale, y: this.camera.y - dy / scale });
  }

  move(changes) {
    Object.assign(this.camera, changes);
    for (const pane of this.panes) pane.aim(this.camera);
    this.moving = true;
    clearTimeout(this.resting);
    this.resting = setTimeout(() => { this.moving = false; this.refresh(); }, REST_MS);
    this.refresh();
  }

  /** One cleared pane for each title. */
  prepare(titles) {
    if (titles.length !== this.panes.length) {
      this.panes = titles.map((_, k) => this.panes[k] ?? new Pane(this));
      this.element.replaceChildren(...this.panes.map((pane) => pane.element));
      this.arranged = false;
    }
    this.panes.forEach((pane, k) => {
      if (!pane.title.textContent !== !titles[k]) this.arranged = false;
      write(pane.title, titles[k]);
    });
    if (!this.arranged) this.arrange();
    for (const pane of this.panes) {
      pane.aim(this.camera);
      pane.clear();
    }
    return this.panes;
  }

  /** Choose the columns that show the picture largest; two panes stay side by side if they can. */
  arrange() {
    const { frame } = this.camera, count = this.panes.length;
    const shape = (frame[2] - frame[0]) / (frame[3] - frame[1]);
    const { clientWidth: width, clientHeight: height } = this.element;
    const size = (columns) => Math.min(width / columns, (height / Math.ceil(count / columns) - 26) * shape);
    let columns = this.panes.map((_, k) => k + 1).reduce((a, b) => (size(b) > size(a) ? b : a));
    if (count === 2) columns = width < 560 ? 1 : 2;
    if (count > 2 && width < 560) columns = 2;
    this.element.style.setProperty("--columns", columns);
    // On a phone the page scrolls, and the stage is as tall as its pictures.
    const tall = Math.ceil(count / columns) * (clamp(width / columns / shape, 110, 430) + (count > 1 ? 26 : 0));
    this.element.style.setProperty("--tall", `${Math.round(tall)}px`);
    for (const pane of this.panes) pane.measure();
    this.arranged = true;
  }
}
