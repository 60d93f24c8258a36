// The Anchors page: a region proposal network, stage by stage.

import { Labels, cellBox } from "./anchor-labels.js";
import { Tally } from "./anchor-tally.js";
import { paintCell, paintLabels, paintTruths } from "./anchors-paint.js";
import { Cell } from "./cell.js";
import { clamp, counted, fill, h, rebuild, reveal, segments, stopText, whole, write } from "./dom.js";
import { LossCard, SampleCard, grid } from "./rpn-loss.js";
import { ProposalsCard } from "./rpn-proposals.js";
import { TRUTH } from "./scene.js";
import { Slider } from "./slider.js";
import { Table } from "./table.js";
import { Toolbar } from "./toolbar.js";
import { BoxEditor } from "./why.js";

const STAGES = { grid: "1 Grid", labels: "2 Labels", sample: "3 Sample", loss: "4 Loss", proposals: "5 Proposals" };
const VERDICT_COLOURS = { matched: "truth", rescued: "truth", unmatched: "changed" };
const SNAP = 14; // pixels within which a click means a sampled anchor

export class Anchors {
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
    this.quality = new Slider(app, { name: "Network quality", ends: ["guesses", "well trained"], release: (quality) => app.look({ quality }) });
    this.stages = segments("Stage", STAGES, (stage) => app.look({ stage, anchor: null, cell: stage === "loss" ? null : app.view.cell }));
    this.toolbar = new Toolbar(app, ["truth"]);
    this.levels = h(".levels");
    this.count = h(".count.small", { role: "status" });
    this.network = h("p.network");
    this.tally = new Tally(app, this);
    this.pyramid = h(".card");
    this.cards = { sample: new SampleCard(app), loss: new LossCard(app, this), proposals: new ProposalsCard(app) };
    this.cell = new Cell(app, this);
    this.table = new Table(app);
    this.editor = new BoxEditor(app);
    this.why = h("p", { "aria-live": "polite" });
    this.card = h(".card", { role: "region", "aria-label": "Why?" }, this.why, this.editor.element);
    this.top = [this.stages, this.toolbar.element];
    this.controls = [this.levels, ...[this.positive, this.negative, this.cards.proposals.slider, this.quality].map((slider) => slider.element)];
    this.status = [this.count, this.network, this.tally.element];
    this.side = [this.pyramid, ...Object.values(this.cards).map((card) => card.element), this.table.element, this.card, this.cell.element];
    this.parts = {
      stages: [this.stages], thresholds: this.controls, tally: [this.tally.element], cell: [this.cell.element],
      cards: [this.network, this.pyramid, ...Object.values(this.cards).map((card) => card.element)],
    };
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
    const { stage } = view, simulated = Boolean(data.network && !data.network.file);
    const quality = this.quality.at(view.quality), chosen = scene.find(selected);
    this.stages.show(stage);
    for (const [slider, stop] of [[this.positive, positive], [this.negative, negative], [this.quality, quality]]) {
      slider.show(stop, stopText(stop));
      reveal(slider.element, slider === this.quality ? simulated : data.byIou && stage === "labels");
    }
    const level = data.levels[view.level] ? view.level : -1;
    this.shown = level < 0 ? data.levels.map((_, at) => at) : [level];
    this.updateLevels(level);
    write(this.count, `${counted(labels.codes.length, "anchor")} on ${data.resized.join("×")} pixels`);
    write(this.network, data.lesson && data.network ? "The network is simulated." : data.network?.words ?? "");
    this.tally.update();
    this.cell.update();
    this.cards[stage]?.update();
    if (stage === "grid") this.updatePyramid();
    if (chosen >= 0) this.editor.show(chosen);
    write(this.why, this.explain(chosen));
    reveal(this.editor.element, this.app.editable && !this.cell.at);
    if (stage === "labels") this.table.update({ positions: scene.truths, fields: ["class"], heading: "anchors", status: (i) => this.rowStatus(i) });
    const parts = [
      [this.pyramid, stage === "grid"], [this.tally.element, stage === "labels" || stage === "sample"],
      [this.table.element, stage === "labels"], [this.card, chosen >= 0 && stage === "labels"],
      [this.cell.element, stage !== "proposals" && (this.cell.at || stage !== "loss")], [this.levels, stage !== "proposals"],
      [this.cards.proposals.slider.element, stage === "proposals"],
      ...Object.entries(this.cards).map(([name, card]) => [card.element, name === stage]),
    ];
    for (const [element, shown] of parts) reveal(element, shown);
    if (stage === "proposals") return ["Proposals in blue; truths green when found, dashed yellow when not"];
    return this.shown.map((at) => {
      const { stride, rows, columns } = data.levels[at];
      const about = stage === "grid" ? `${columns}×${rows} cells` : `${whole(labels.count("positive", at))} positive`;
      return data.levels.length > 1 ? `Stride ${stride}: ${about}` : "";
    });
  }

  updateLevels(level) {
    const { app } = this, strides = app.data.levels.map(({ stride }) => stride);
    rebuild(this.levels, strides, () => {
      const options = Object.fromEntries([["all", "All"], ...strides.map((stride, at) => [`level ${at}`, `${stride}`])]);
      const choose = (value) => app.look({ level: value === "all" ? -1 : Number(value.slice(6)) });
      return strides.length > 1 ? [h("span", {}, "Level, by stride"), segments("Level", options, choose)] : [];
    });
    this.levels.lastChild?.show(level < 0 ? "all" : `level ${level}`);
  }

  updatePyramid() {
    const { levels, resizing } = this.app.data;
    const rows = levels.map(({ stride, rows, columns, sizes }) =>
      [`${stride}`, `${columns}×${rows}`, `${sizes.length}`, whole(rows * columns * sizes.length)]);
    rebuild(this.pyramid, [resizing, rows], () => [h("p", {}, resizing), grid("pyramid", rows, ["stride", "cells", "shapes", "anchors"])]);
  }

  explain(i) {
    const { data: { objects, verdicts, limits }, scene } = this.app, verdict = this.verdict(i), at = this.places.get(scene.ids[i]);
    if (!verdict) return "";
    const words = verdicts[verdict === "unmatched" && objects.taken[at] ? "taken" : verdict];
    return `${fill(words, { box: scene.title(i), best: objects.bestIou[at].toFixed(2) })} ${verdict === "matched" ? "" : limits[objects.limit[at]]}`;
  }

  rowStatus(i) {
    const { data, scene } = this.app, verdict = this.verdict(i);
    if (!verdict) return { colour: "truth", words: this.app.link.pending.length ? "" : "crowd, left out" };
    const best = data.objects.bestIou[this.places.get(scene.ids[i])];
    return { colour: VERDICT_COLOURS[verdict], words: `${verdict}, best IoU ${best.toFixed(2)}` };
  }

  get invitation() {
    const { scene, tool } = this.app;
    if (scene.truths.length || this.app.view.stage === "grid") return "";
    return `With no truths, no anchor is positive. ${tool === "truth" ? "Drag on the picture to draw one." : "Choose Draw truth above, then drag on the picture."}`;
  }

  get hasHandles() {
    return this.app.view.stage !== "grid";
  }

  prominence(i) {
    return Number(this.app.scene.is(i, TRUTH) && this.app.view.stage !== "grid");
  }

  click(ids, event, pane) {
    const { app } = this;
    app.select(ids[0] ?? null);
    if (app.view.stage === "proposals") return;
    if (!pane) return app.view.cell && app.look({ cell: null, anchor: null });
    const at = this.shown[app.stage.panes.indexOf(pane)], { cover, rows, columns } = app.data.levels[at];
    const [x, y] = pane.point(event);
    const index = (value, low, high, count) => clamp(Math.floor(((value - low) / (high - low)) * count), 0, count - 1);
    const distance = ([, row, column]) => {
      const [x1, y1, x2, y2] = cellBox(app.data.levels[at], row, column);
      return Math.hypot((x1 + x2) / 2 - x, (y1 + y2) / 2 - y) * pane.scale;
    };
    const [near] = Array.from(app.data.arrays.sampled ?? [], (anchor) => this.labels.cellOf(anchor))
      .filter((cell) => cell[0] === at && distance(cell) < SNAP).sort((a, b) => distance(a) - distance(b));
    app.look({ cell: near ?? [at, index(y, cover[1], cover[3], rows), index(x, cover[0], cover[2], columns)], anchor: null });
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
    const { stage } = this.app.view, level = this.shown[at];
    if (stage === "proposals") return this.cards.proposals.paint(pane);
    paintLabels(pane, level, this);
    if (stage !== "grid") paintTruths(pane, this);
    if (stage === "loss") this.cards.loss.paint(pane, level);
    else paintCell(pane, level, this);
  }
}
