// The Proposals stage: the funnel, recall against the number of proposals, and the best of them.

import { h, percent, rebuild, segments, svg, whole, write } from "./dom.js";
import { outline, photo } from "./paint.js";
import { many } from "./raster.js";
import { grid } from "./rpn-loss.js";
import { Slider } from "./slider.js";

const KINDS = { with: "with NMS", without: "without NMS" };
const PLOT = { left: 34, right: 316, top: 8, bottom: 108 };

export class ProposalsCard {
  kind = "with";
  stop = 51;

  constructor(app) {
    this.app = app;
    const set = (name) => (value) => { this[name] = value; app.refresh(); };
    this.slider = new Slider(app, { name: "Proposals", ends: ["the best one", "the best 2,000"], release: set("stop") });
    this.kinds = segments("Proposals shown", KINDS, set("kind"));
    this.match = segments("Match IoU", { 50: "0.5", 70: "0.7" }, (stop) => app.look({ match: Number(stop) }));
    this.funnel = h("div");
    this.plot = h(".plot", { role: "img", "aria-label": "Recall against the number of proposals" });
    this.cursor = svg("path", { class: "cursor" });
    this.reading = h("p");
    this.element = h(".stack", { role: "region", "aria-label": "Proposals" },
      h(".card", {}, this.funnel, h(".row.spread", {}, h("span.quiet", {}, "A truth is found at match IoU"), this.match)),
      h(".card", {}, this.kinds, this.plot, this.reading),
      h("button", { hidden: Boolean(app.data.lesson), onclick: () => app.edit({ op: "propose" }) }, "Open these proposals in Explore"));
  }

  found(kind, count) {
    return this.app.data.arrays[`needed ${kind}`].filter((needed) => needed <= count).length;
  }

  update() {
    const { data: { proposals, arrays }, view } = this.app;
    this.kinds.show(this.kind);
    this.match.show(view.match);
    if (!proposals) return;
    const { stages, truths, most } = proposals, stop = this.slider.at(this.stop);
    const share = (found) => (truths ? percent(found / truths) : "–");
    this.count = Math.round(most ** (stop / 100));
    this.slider.show(stop, whole(this.count));
    rebuild(this.funnel, proposals, () => [grid("funnel", stages.map(([name, count, found]) => {
      const bar = Object.assign(h("i"), { style: `width: ${Math.max((100 * count) / stages[0][1], 1)}%` });
      return [name, bar, whole(count), share(found)];
    }), ["stage", "", "boxes", "recall"])]);
    const x = (count) => PLOT.left + ((PLOT.right - PLOT.left) * Math.log(count)) / Math.log(stages.at(-3)[1] + most);
    rebuild(this.plot, Object.keys(KINDS).map((kind) => [...arrays[`needed ${kind}`], stages]), () => [this.curves(x)]);
    this.cursor.setAttribute("d", `M${x(this.count)} ${PLOT.top}V${PLOT.bottom}`);
    const [withNms, without] = Object.keys(KINDS).map((kind) => share(this.found(kind, this.count)));
    write(this.reading, truths ? `The best ${whole(this.count)} find ${withNms} of the truths with NMS, ${without} without.` : "Draw a truth to see recall.");
  }

  curves(x) {
    const { proposals: { stages, truths }, arrays } = this.app.data;
    const y = (share) => PLOT.bottom - (PLOT.bottom - PLOT.top) * share;
    const text = (words, left, top, anchor, more) => svg("text", { x: left, y: top, "text-anchor": anchor, ...more }, words);
    const lines = Object.entries(KINDS).flatMap(([kind, words], at) => {
      const end = Math.max(stages.at(kind === "with" ? -1 : -3)[1], 1);
      const rises = arrays[`needed ${kind}`].filter((needed) => needed <= end).sort();
      const d = `M${x(1)} ${y(0)}${Array.from(rises, (needed, k) => `H${x(needed)}V${y((k + 1) / truths)}`).join("")}H${x(end)}`;
      return [svg("path", { d, class: kind }), text(`${at ? "┄" : "━"} ${words}`, PLOT.right, PLOT.bottom - 20 + 14 * at, "end", { class: kind })];
    });
    return svg("svg", { viewBox: "0 0 326 138" },
      ...[0, 0.5, 1].flatMap((share) => [svg("path", { d: `M${PLOT.left} ${y(share)}H${PLOT.right}`, class: "rule" }), text(percent(share), PLOT.left - 4, y(share) + 4, "end")]),
      ...[1, 10, 100, 1000, 10000].filter((count) => x(count) < PLOT.right).map((count) => text(whole(count), x(count), PLOT.bottom + 13, "middle")),
      text("recall, by the number of proposals", 175, 135, "middle"), this.cursor, ...lines);
  }

  paint(pane) {
    const { app, kind, count } = this, { data: { arrays, objects }, scene } = app, xyxy = arrays[`proposals ${kind}`];
    photo(pane, app, 0.3);
    if (!xyxy) return;
    const shown = Array.from({ length: Math.min(count, xyxy.length / 4) }, (_, i) => i);
    if (shown.length > 300) many(pane, xyxy, shown, "kept", 0.55);
    else outline(pane, shown.map((i) => [...xyxy.subarray(4 * i, 4 * i + 4)]), "kept", { width: 1.3, halo: false });
    objects.ids.forEach((id, at) => {
      const found = arrays[`needed ${kind}`][at] <= count, i = scene.find(id);
      if (i >= 0) outline(pane, [scene.box(i)], found ? "truth" : "changed", { dash: found ? [] : [6, 4] });
    });
  }
}
