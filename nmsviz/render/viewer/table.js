// The editable table. Only the rows in sight exist, so its length costs nothing.

import { h, rebuild, write } from "./dom.js";
import { field } from "./fields.js";

const ROW = 27;

export class Table {
  rows = new Map(); // by box id, so that a field keeps its focus when the order changes

  constructor(app) {
    this.app = app;
    this.head = h(".line.head", { role: "row" });
    this.body = h(".lines");
    this.scroller = h(".scroller", { role: "rowgroup", onscroll: () => this.measure() }, this.body);
    this.element = h(".table", { role: "table", "aria-label": "Boxes" }, this.head, this.scroller);
    new ResizeObserver(() => this.measure()).observe(this.scroller);
  }

  measure() {
    if (this.height !== this.scroller.clientHeight) this.followed = undefined; // it may have been pushed out of sight
    [this.top, this.height] = [this.scroller.scrollTop, this.scroller.clientHeight];
    this.app.refresh();
  }

  /**
   * Show the boxes at `positions`, with `fields` to edit. `status(i)` gives a row's colour and,
   * if there is a `heading` for them, its words.
   */
  update({ positions, fields, heading, status, follow }) {
    const { app } = this, { scene } = app, columns = [...fields, heading].filter(Boolean);
    rebuild(this.head, columns, () => {
      this.rows.forEach((row) => row.element.remove());
      this.rows.clear();
      const widths = fields.map((name) => (name === "class" ? "minmax(0, 1fr)" : "calc(5ch + 11px)"));
      this.element.style.setProperty("--cells", `3.9em ${widths.join(" ")} ${heading ? "var(--words, 11.2em)" : ""}`);
      return ["box", ...columns].map((name) => h(`span.${name === "class" || name === heading || name === "box" ? "name" : "number"}`, { role: "columnheader" }, name));
    });
    this.body.style.height = `${positions.length * ROW}px`;
    this.follow(positions, follow ?? scene.find(app.selected));
    const first = Math.max(Math.min(Math.floor((this.top ?? 0) / ROW), positions.length - 1) - 1, 0);
    const wanted = Array.from(positions.slice(first, first + Math.ceil((this.height ?? 0) / ROW) + 3));
    const ids = new Set(wanted.map((i) => scene.ids[i]));
    const spare = [...this.rows].filter(([id]) => !ids.has(id));
    for (const [id] of spare) this.rows.delete(id);
    wanted.forEach((i, k) => {
      const id = scene.ids[i], row = this.rows.get(id) ?? spare.pop()?.[1] ?? this.row(fields, heading);
      const { colour, words = "" } = status(i);
      this.rows.set(id, Object.assign(row, { id }));
      row.element.style.top = `${(first + k) * ROW}px`;
      row.element.ariaRowIndex = first + k + 1;
      const state = `line ${colour}${id === app.selected || i === follow ? " selected" : ""}${id === app.hovered ? " hovered" : ""}`;
      if (row.element.className !== state) row.element.className = state;
      write(row.title, scene.title(i));
      for (const input of row.inputs) input.show(i);
      write(row.words, [scene.oddity(i), words].filter(Boolean).join(", "));
    });
    for (const [, row] of spare) row.element.remove();
  }

  follow(positions, i) {
    const id = this.app.scene.ids[i];
    if (id === this.followed || !this.height) return;
    this.followed = id;
    const top = positions.indexOf(i) * ROW;
    if (top >= 0 && (top < this.top || top + ROW > this.top + this.height)) {
      this.scroller.scrollTop = top - this.height / 3;
      this.top = this.scroller.scrollTop;
    }
  }

  row(fields, heading) {
    const { app } = this;
    const row = { title: h("button.title"), words: h("span.words"), inputs: fields.map((name) => field(app, name)) };
    const cells = [row.title, ...row.inputs, ...(heading ? [row.words] : [])];
    row.element = h(".line", {
      role: "row",
      onpointerenter: () => app.hover(row.id),
      onpointerleave: () => app.hover(null),
      onclick: (event) => app.page.click([row.id], event),
      ondblclick: ({ target }) => target.tagName !== "INPUT" && app.stage.closeIn(app.scene.box(app.scene.find(row.id))),
    }, ...cells.map((cell) => h("span", { role: "cell" }, cell)));
    this.body.append(row.element);
    return row;
  }
}
