// The Anchors page: levels, the two thresholds, counts and the truths.

import { Labels } from "./anchor-labels.js";
import { paintCell, paintLabels, paintTruths } from "./anchors-paint.js";
import { Cell } from "./cell.js";
import { checkbox, clamp, counted, fill, h, rebuild, reveal, segments, stopText, whole, write } from "./dom.js";
import { TRUTH } from "./scene.js";
import { Slider } from "./slider.js";
import { Table } from "./table.js";
import { Toolbar } from "./toolbar.js";
import { BoxEditor } from "./why.js";

const NAMES = ["positive", "negative", "ignored"];
const VERDICT_COLOURS = { matched: "truth", rescued: "truth", unmatched: "changed" };

export class Anchors {
  hidden = new Set(); // labels left off the map
  coloured = true;

  constructor(app) {
    this.app = app;
    // Each slider pushes the other, so that no anchor can be both positive and negative.
    this.positive = new Slider(app, {
      name: "Positive IoU", ends: ["more positives", "fewer"],
      release: (stop) => this.rule({ positive_iou: Math.max(stop, 1) / 100, negative_iou: Math.min(stop, this.settled.negative) / 100 }),
    });
    this.negative = new Slider(app, {
      name: "Negative IoU", ends: ["fewer negatives", "more"],
      release: (stop) => this.rule({ negative_iou: stop / 100, positive_iou: Math.max(stop, this.settled.positive) / 100 }),
    });
    this.toolbar = new Toolbar(app, { candidates: false });
    this.levels = h(".levels");
    this.count = h(".count.small", { role: "status" });
    this.tally = h(".tally");
    this.cell = new Cell(app, this);
    this.table = new Table(app);
    this.editor = new BoxEditor(app);
    this.card = h(".card", {}, this.editor.element);
    this.top = [this.levels, this.toolbar.element];
    this.controls = [this.positive.element, this.negative.element];
    this.status = [this.count, this.tally];
    this.side = [this.table.element, this.card, this.cell.element];
  }

  rule(changes) {
    this.app.edit({ op: "rule", changes });
  }

  /** The thresholds as slider stops, leaving aside a drag that is under way. */
  get settled() {
    const { app } = this, asked = Object.assign({}, ...app.pending("rule").map(({ changes }) => changes));
    const stop = (name) => (`${name}_iou` in asked ? Math.round(asked[`${name}_iou`] * 100) : app.data[name]);
    return { positive: stop("positive"), negative: stop("negative") };
  }

  words(template) {
    return fill(template, { positive: stopText(this.labels.positive), negative: stopText(this.labels.negative) });
  }

  reasonOf(anchor) {
    return this.labels.of(anchor);
  }

  verdict(i) {
    const at = this.places.get(this.app.scene.ids[i]);
    return at === undefined ? "" : this.labels.verdict(at);
  }

  update() {
    const { data, view, scene, selected } = this.app, { settled } = this;
    if (this.labels?.data !== data) {
      this.labels = new Labels(data);
      this.places = new Map(data.objects.ids.map((id, at) => [id, at]));
    }
    const positive = Math.max(this.positive.dragged ?? Math.max(settled.positive, this.negative.at(0)), 1);
    const negative = Math.min(this.negative.at(settled.negative), positive), { labels } = this;
    labels.aim(positive, negative);
    for (const [slider, stop] of [[this.positive, positive], [this.negative, negative]]) {
      slider.show(stop, stopText(stop));
      reveal(slider.element, data.byIou);
    }
    const all = data.levels.map((_, at) => at), level = data.levels[view.level] ? view.level : -1;
    this.shown = level < 0 ? all : [level];
    this.updateLevels(level);
    write(this.count, `${counted(labels.codes.length, "anchor")} on ${data.resized.join("×")} pixels`);
    this.updateTally();
    this.cell.update();
    const chosen = scene.find(selected);
    reveal(this.card, chosen >= 0 && !this.cell.at && this.app.editable);
    if (chosen >= 0) this.editor.show(chosen);
    this.table.update({ positions: scene.truths, fields: ["class"], heading: "anchors", status: (i) => this.rowStatus(i) });
    return this.shown.map((at) => (all.length > 1 ? `Stride ${data.levels[at].stride}: ${whole(labels.count("positive", at))} positive` : ""));
  }

  updateLevels(level) {
    const { app } = this, strides = app.data.levels.map(({ stride }) => stride);
    rebuild(this.levels, strides, () => {
      const options = Object.fromEntries([["all", "All levels"], ...strides.map((stride, at) => [`level ${at}`, `${stride}`])]);
      const choose = (value) => app.look({ level: value === "all" ? -1 : Number(value.slice(6)) });
      return strides.length > 1 ? [segments("Level, by its stride", options, choose)] : [];
    });
    this.levels.firstChild?.show(level < 0 ? "all" : `level ${level}`);
  }

  /** A line for each label, which hides it, and beneath it a line for each of its reasons. */
  updateTally() {
    const { app, labels, hidden } = this, { data } = app;
    const switches = { THRESHOLD: ["threshold_rule", data.thresholdRule], BEST_ANCHOR: ["best_anchor_rule", data.bestAnchorRule] };
    rebuild(this.tally, data.possible, () => {
      this.lines = [];
      const line = (name, tag, ...children) => {
        const parts = { name, words: h("span.grow"), count: h("span") };
        this.lines.push(parts);
        return Object.assign(parts, { element: h(tag, {}, ...children, parts.words, parts.count) });
      };
      return NAMES.flatMap((name) => {
        const main = line(name, `button.main.${name}`, h("i.swatch.filled"));
        Object.assign(main.element, { title: "Hide or show on the map", onclick: () => { hidden.delete(name) || hidden.add(name); app.refresh(); } });
        const reasons = data.possible.filter((reason) => labels.named[reason].label === name).map((reason) => {
          if (!switches[reason]) return line(reason, ".reason").element;
          const box = checkbox([], (on) => this.rule({ [switches[reason][0]]: on }));
          const parts = line(reason, "label.reason.rule", box.firstChild, h(`i.swatch.kept.${reason.toLowerCase()}`));
          return Object.assign(parts, { box }).element;
        });
        return [main.element, ...reasons];
      });
    });
    for (const { name, words, count, element, box } of this.lines) {
      write(words, labels.named[name] ? this.words(labels.named[name].words) : name[0].toUpperCase() + name.slice(1));
      write(count, whole(labels.count(name)));
      if (!app.pending("rule").length) box?.show(switches[name][1]);
      if (NAMES.includes(name)) element.ariaPressed = String(!hidden.has(name));
    }
  }

  rowStatus(i) {
    const { data, scene } = this.app, verdict = this.verdict(i);
    if (!verdict) return { colour: "truth", words: this.app.link.pending.length ? "" : "crowd, left out" };
    const best = data.objects.bestIou[this.places.get(scene.ids[i])];
    return { colour: VERDICT_COLOURS[verdict], words: `${verdict}, best IoU ${best.toFixed(2)}` };
  }

  get invitation() {
    const { scene, tool } = this.app;
    if (scene.truths.length) return "";
    return `With no truths, no anchor is positive. ${tool === "truth" ? "Drag on the picture to draw one." : "Choose Draw truth above, then drag on the picture."}`;
  }

  prominence(i) {
    return Number(this.app.scene.is(i, TRUTH));
  }

  click(ids, event, pane) {
    const { app } = this;
    app.select(ids[0] ?? null);
    if (!pane) return app.view.cell && app.look({ cell: null, anchor: null });
    const at = this.shown[app.stage.panes.indexOf(pane)], { cover, rows, columns } = app.data.levels[at];
    const [x, y] = pane.point(event);
    const index = (value, low, high, count) => clamp(Math.floor(((value - low) / (high - low)) * count), 0, count - 1);
    app.look({ cell: [at, index(y, cover[1], cover[3], rows), index(x, cover[0], cover[2], columns)], anchor: null });
  }

  key(event) {
    const { app, cell: { at } } = this;
    if (event.key === "Escape" && at) app.look({ cell: null, anchor: null });
    const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    if (!move || app.selected !== null) return false;
    const level = at?.[0] ?? this.shown[0], { rows, columns } = app.data.levels[level];
    const [row, column] = at ? [at[1] + move[0], at[2] + move[1]] : [rows >> 1, columns >> 1];
    app.look({ cell: [level, clamp(row, 0, rows - 1), clamp(column, 0, columns - 1)], anchor: null });
    return true;
  }

  paint(pane, at) {
    paintLabels(pane, this.shown[at], this);
    paintTruths(pane, this);
    paintCell(pane, this.shown[at], this);
  }
}
