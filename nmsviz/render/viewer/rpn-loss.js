// The cards of the Sample and Loss stages. Every number in them is Python's.

import { h, percent, rebuild, segments, whole } from "./dom.js";
import { DASHED, label, outline, shade } from "./paint.js";

export const grid = (name, rows, head) => h(`table.${name}`, {},
  head && h("tr", {}, ...head.map((text) => h("th", {}, text))),
  ...rows.map((row) => h("tr", {}, ...row.map((text) => h("td", {}, text)))));

export class SampleCard {
  constructor(app) {
    this.app = app;
    this.element = h(".card", { role: "region", "aria-label": "Sample" });
  }

  update() {
    const { app } = this, { sample } = app.data;
    const bar = (title, [positive, negative]) => {
      const share = positive / (positive + negative || 1);
      const odds = positive && negative > 2 * positive ? `, 1 to ${whole(negative / positive)}` : "";
      const fill = Object.assign(h("i"), { style: `width: max(${100 * share}%, ${positive ? 2 : 0}px)` });
      return h(".balance", {}, h("span", {}, h("b", {}, title), ` ${whole(positive)} positive (${percent(share)}), ${whole(negative)} negative${odds}`), h("div", {}, fill));
    };
    rebuild(this.element, sample, () => sample ? [
      h("p", {}, "Negatives would drown the positives, so a step trains on 256 anchors, at most half of them positive."),
      bar("Before:", sample.before), bar("After:", sample.after),
      h("button", { onclick: () => app.look({ seed: app.view.seed + 1 }) }, `Draw another sample (this is seed ${app.view.seed})`),
    ] : []);
  }
}

export class LossCard {
  constructor(app, page) {
    Object.assign(this, { app, page });
    const ways = { paper: "The paper’s weights", code: "The implementations’" };
    this.weighting = segments("Weights", ways, (weighting) => app.look({ weighting }));
    this.weighting.title = "Paper: β 1, λ 10, ÷ cells. py-faster-rcnn and torchvision: β 1/9, λ 1, ÷ sampled anchors.";
    this.totals = h("div");
    this.anchor = h(".card", { role: "region", "aria-label": "Anchor’s loss" });
    this.element = h(".stack", {}, h(".card", {}, this.weighting, this.totals), this.anchor);
  }

  update() {
    const { app, page } = this, { loss } = app.data;
    this.weighting.show(app.view.weighting);
    if (!loss) return;
    rebuild(this.totals, loss.totals, () => [grid("totals", loss.totals)]);
    rebuild(this.anchor, loss, () => {
      const reason = page.labels.of(loss.anchor);
      const next = Object.entries(loss.examples).map(([name, anchors]) => h("button", {
        disabled: !anchors.length,
        onclick: () => app.look({ cell: null, anchor: anchors[(anchors.indexOf(loss.anchor) + 1) % anchors.length] }),
      }, h(`i.swatch.filled.${name}`), name));
      return [
        h(".row.examples", {}, h("span.quiet", {}, "Next"), ...next),
        h("b", {}, `Anchor ${whole(loss.anchor)} is ${reason.label}: ${page.words(reason.short)}`),
        loss.targets.length && grid("targets", loss.targets, ["", "", "target", "network", "smooth L1"]),
        h(".sums", {}, ...loss.lines.map((line) => h("p", {}, line))),
      ];
    });
  }

  paint(pane, level) {
    const { loss } = this.app.data, { labels } = this.page;
    if (!loss || labels.levelOf(loss.anchor) !== level) return;
    const colour = { positive: "kept", negative: "removed", ignored: "ignored" }[labels.of(loss.anchor).label];
    shade(pane, labels.box(loss.anchor), colour, 0.2);
    const boxes = [[labels.box(loss.anchor), "anchor", colour], [loss.truth, "target", "truth"], [loss.predicted, "network", "plain", DASHED]];
    for (const [box, name, shown, dash] of boxes.filter(([box]) => box)) {
      outline(pane, [box], shown, { width: 2.5, dash });
      label(pane, box, [name], shown, { always: true });
    }
  }
}
