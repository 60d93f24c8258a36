// The card that lists one cell's anchors, each with its IoU and the rule that decided it.

import { beside, h, iconButton, rebuild, reveal, write } from "./dom.js";

const HINTS = {
  grid: "Each dot is a cell.", labels: "Each dot is a cell, coloured by its best anchor.",
  sample: "Large dots are cells with a sampled anchor.",
};

export class Cell {
  pointed = null; // the anchor whose row is under the pointer

  constructor(app, page) {
    Object.assign(this, { app, page });
    this.title = h("b");
    this.list = h(".anchor-list");
    this.hint = h("p");
    this.head = h(".row.spread", {}, this.title, iconButton("close", "Close the cell", () => app.look({ cell: null, anchor: null })));
    this.element = h(".card.cell", { role: "region", "aria-label": "Cell" }, this.hint, this.head, this.list);
  }

  get lit() {
    return this.pointed ?? (this.anchors.includes(this.app.view.anchor) ? this.app.view.anchor : null);
  }

  update() {
    const { app, page } = this, { data, view, scene } = app, level = data.levels[view.cell?.[0]];
    const [, row, column] = view.cell ?? [];
    this.at = level && row < level.rows && column < level.columns ? view.cell : null;
    const first = this.at && level.first + (row * level.columns + column) * level.sizes.length;
    this.anchors = this.at ? level.sizes.map((_, shape) => first + shape) : [];
    write(this.hint, `${HINTS[view.stage] ?? ""} Click one to see all its anchors, or zoom in.`);
    reveal(this.hint, !this.at);
    reveal(this.head, this.at);
    if (this.at) write(this.title, `Row ${row + 1}, column ${column + 1}, stride ${level.stride}`);
    rebuild(this.list, [this.anchors, level?.sizes], () => {
      this.pointed = null;
      return this.anchors.map((anchor, shape) => h("button", {
        onpointerenter: () => this.point(anchor), onpointerleave: () => this.point(null),
        onclick: () => app.look({ anchor: app.view.anchor === anchor ? null : anchor }),
      }, h("span", {}, level.sizes[shape].join("×")), h("span"), h("span")));
    });
    const coloured = view.stage !== "grid", known = String(data.cell?.at) === String(this.at);
    this.anchors.forEach((anchor, shape) => {
      const button = this.list.children[shape], [, overlap, words] = button.children;
      const owner = known ? scene.find(data.cell.owners[shape]) : -1, reason = page.labels.of(anchor);
      const iou = known ? beside(data.cell.iou[shape], page.labels.positive / 100, page.labels.negative / 100) : "";
      button.className = coloured ? reason.label : "plain";
      button.ariaPressed = String(anchor === view.anchor);
      write(overlap, coloured ? `${iou} ${owner < 0 ? "" : scene.title(owner)}` : "");
      write(words, coloured ? `${reason.label}: ${page.words(reason.short)}` : "");
    });
  }

  point(anchor) {
    this.pointed = anchor;
    this.app.refresh();
  }
}
