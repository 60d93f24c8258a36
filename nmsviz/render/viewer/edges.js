// The Edges page: gradient strength, its direction, and what thinning leaves.

import { clamp, h, rebuild, whole, write } from "./dom.js";
import { outline, photo } from "./paint.js";
import { packed, sheet } from "./raster.js";
import { Slider } from "./slider.js";
import { Toolbar } from "./toolbar.js";

// See render/edges_payload.py.
const strength = (pixel) => pixel & 0xfff, sector = (pixel) => (pixel >> 12) & 3, isPeak = (pixel) => pixel >> 14;
const SECTORS = [["kept", "↔"], ["removed", "↕"], ["truth", "⤡"], ["error", "⤢"]];
const BLACK = 0xff000000;

export class Edges {
  constructor(app) {
    this.app = app;
    this.toolbar = new Toolbar(app, []);
    this.slider = new Slider(app, { name: "Threshold", ends: ["faint edges too", "only the strongest"], release: (edge) => app.look({ edge }) });
    this.count = h(".count.small", { role: "status" });
    this.card = h(".card", { role: "region", "aria-label": "Pixel" });
    const key = SECTORS.map(([colour, arrow]) => h("span", {}, h(`i.swatch.filled.${colour}`), arrow));
    this.top = [h("span.quiet", {}, "Canny’s non-maximum suppression thins each edge to one pixel."), this.toolbar.element];
    this.controls = [this.slider.element];
    this.status = [this.count, h(".row.wrap", {}, h("span.quiet", {}, "Brightness changes"), h(".key", {}, ...key))];
    this.side = [this.card];
    this.parts = { thresholds: this.controls, cards: [this.card, ...this.status] };
  }

  get invitation() {
    return this.app.data.edges ? "" : "Edges need a photo. Choose another scene above, or drop one here.";
  }

  update() {
    const { data: { edges, arrays: { pixels }, picture }, view } = this.app, stop = this.slider.at(view.edge);
    this.threshold = 4 * stop;
    this.slider.show(stop, String(this.threshold));
    if (!edges) return [""];
    if (this.drawn !== `${picture} ${stop}`) this.draw(pixels, edges, this.drawn?.startsWith(picture));
    this.drawn = `${picture} ${stop}`;
    write(this.count, `Kept ${whole(this.kept)} of ${whole(this.strong)} edge pixels`);
    rebuild(this.card, [view.pixel, this.drawn], () => (view.pixel ? this.explain(...view.pixel) : [h("p", {}, "Click a pixel to see it beside its neighbours. Zoom in to aim.")]));
    return ["Photo", "Strength", "Direction", "Thinned"];
  }

  draw(pixels, { width, height }, samePhoto) {
    const [power, direction, thinned] = (this.owners ??= [{}, {}, {}]).map((owner) => sheet(owner, width, height));
    const colours = SECTORS.map(([colour]) => packed(colour, 1)), { threshold } = this;
    let strong = 0, kept = 0;
    for (let at = 0; at < pixels.length; at++) {
      const pixel = pixels[at], passes = strength(pixel) > threshold;
      if (!samePhoto) power.pixels[at] = BLACK | (0x010101 * Math.min(strength(pixel) >> 1, 255));
      direction.pixels[at] = passes ? colours[sector(pixel)] : BLACK;
      thinned.pixels[at] = passes && isPeak(pixel) ? 0xffffffff : BLACK;
      strong += passes;
      kept += passes && isPeak(pixel);
    }
    Object.assign(this, { strong, kept, canvases: [samePhoto ? this.canvases[0] : power.finish(), direction.finish(), thinned.finish()] });
  }

  pixel(x, y) {
    const { edges: { width, height }, arrays } = this.app.data;
    return x < 0 || y < 0 || x >= width || y >= height ? 0 : arrays.pixels[y * width + x];
  }

  explain(x, y) {
    const own = this.pixel(x, y), [dx, dy] = this.app.data.edges.steps[sector(own)];
    const [before, after] = [-1, 1].map((way) => strength(this.pixel(x + way * dx, y + way * dy)));
    const cells = [-1, 0, 1].flatMap((row) => [-1, 0, 1].map((column) => {
      const role = !row && !column ? `own.${isPeak(own) ? "kept" : "removed"}` : column * dy === row * dx ? "rival" : "other";
      return h(`span.${role}`, {}, String(strength(this.pixel(x + column, y + row))));
    }));
    const facts = `Its strength is ${strength(own)}; its neighbours along the gradient (${SECTORS[sector(own)][1]}) have ${before} and ${after}.`;
    const tie = strength(own) === Math.max(before, after) ? " Of two equal pixels, at most one stays." : "";
    const verdict = !isPeak(own) ? `Suppressed: it is not the maximum.${tie}`
      : strength(own) > this.threshold ? "Kept: it is the maximum." : `It is the maximum, but does not pass the threshold of ${this.threshold}.`;
    return [h("b", {}, `Pixel ${x}, ${y}`), h(".pixels", {}, ...cells), h("p", {}, facts), h("b", { "aria-live": "polite" }, verdict)];
  }

  prominence() {
    return 0;
  }

  choose(x, y) {
    const { width, height } = this.app.data.edges;
    this.app.look({ pixel: [clamp(Math.floor(x), 0, width - 1), clamp(Math.floor(y), 0, height - 1)] });
  }

  click(ids, event, pane) {
    const { edges, width } = this.app.data;
    if (edges) this.choose(...pane.point(event).map((value) => (value * edges.width) / width));
  }

  key(event) {
    const { view, data: { edges } } = this.app;
    const move = edges && { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (move) this.choose(...(view.pixel ?? [edges.width / 2, edges.height / 2]).map((value, axis) => value + move[axis]));
    return Boolean(move);
  }

  paint(pane, at) {
    const { data: { edges, width, height }, view: { pixel } } = this.app;
    if (!at) photo(pane, this.app, 0);
    if (!edges) return;
    const size = width / edges.width;
    Object.assign(pane.context, { imageSmoothingEnabled: pane.scale * size < 2, imageSmoothingQuality: "medium" });
    if (at) pane.context.drawImage(this.canvases[at - 1], ...pane.place([0, 0, width, height]));
    if (!pixel) return;
    const half = Math.max(size / 2, 5 / pane.scale), [x, y] = pixel.map((value) => (value + 0.5) * size);
    outline(pane, [[x - half, y - half, x + half, y + half]], "changed");
  }
}
