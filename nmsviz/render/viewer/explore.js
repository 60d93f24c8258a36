// The Explore page: views, sliders, counts and the table.

import { checkbox, counted, h, percent, rebuild, reveal, segments, stopText, whole, write } from "./dom.js";
import { paintExplore } from "./explore-paint.js";
import { FATE_COLOURS, Fates, KEPT, REMOVED, UNDER_CUT } from "./fates.js";
import { CORNERS } from "./fields.js";
import { CROWD, SIMULATED, TRUTH } from "./scene.js";
import { Slider } from "./slider.js";
import { Steps } from "./steps.js";
import { Table } from "./table.js";
import { Toolbar } from "./toolbar.js";
import { Why } from "./why.js";

const VIEWS = { result: "Result", before: "Before/after", compare: "Compare", steps: "Steps" };
const ENDS = ["removes more", "keeps more"];

export class Explore {
  listing = "candidates";
  corners = false;

  constructor(app) {
    this.app = app;
    const adjust = (changes) => app.edit({ op: "adjust", changes });
    this.iou = new Slider(app, { name: "NMS IoU", ends: ENDS, release: (stop) => adjust({ iou: stop / 100 }) });
    this.sides = ["A", "B"].map((side, at) => new Slider(app, {
      name: `NMS IoU ${side}`, ends: ENDS, release: (stop) => app.look({ compare: app.view.compare.with(at, stop) }),
    }));
    this.cut = new Slider(app, {
      name: "Score cut", ends: ["all boxes enter", "only the surest"],
      release: (stop) => adjust({ score: app.data.cuts[stop] }),
    });
    this.views = segments("View", VIEWS, (name) => { app.selected = null; app.look({ name, pair: null }); });
    this.toolbar = new Toolbar(app, { candidates: true });
    this.steps = new Steps(app, this);
    this.why = new Why(app, this);
    this.table = new Table(app);
    this.count = h(".count", { role: "status" });
    this.legend = h(".key");
    this.truths = checkbox([h("i.swatch.truth"), "truths"], (truths) => app.look({ truths }));
    this.marks = h("span");
    this.judge = checkbox([this.marks], (judge) => app.look({ judge }));
    const lists = { candidates: "Candidates", kept: "Kept", truths: "Truths" };
    this.lists = segments("List", lists, (listing) => {
      this.listing = listing;
      if (listing === "truths" && !app.view.truths) app.look({ truths: true });
      app.refresh();
    });
    this.showCorners = checkbox("corners", (on) => { this.corners = on; app.refresh(); });

    this.top = [this.views, this.toolbar.element];
    this.controls = [this.steps.element, this.iou.element, ...this.sides.map((side) => side.element), this.cut.element];
    this.status = [this.count, h(".row.wrap", {}, this.legend, this.truths), this.judge];
    this.side = [h(".row.spread", {}, this.lists, this.showCorners), this.table.element, this.steps.code, this.why.element];
  }

  /** Bring everything but the picture up to date; returns a title for each pane. */
  update() {
    const { data, view, scene } = this.app, comparing = view.name === "compare";
    if (this.fates?.data !== data) this.fates = new Fates(data);
    const asked = Object.assign({}, ...this.app.pending("adjust").map(({ changes }) => changes));
    const cut = this.cut.at(data.cuts.includes(asked.score) ? data.cuts.indexOf(asked.score) : data.cut);
    const iou = this.iou.at(asked.iou === undefined ? data.iou : Math.round(asked.iou * 100));
    this.stops = comparing ? this.sides.map((side, at) => side.at(view.compare[at])) : [iou];
    this.fates.passing = data.passing[cut];
    this.lowestScore = data.cuts[cut];
    const { counts, passing } = this.fates, kept = this.stops.map((stop) => whole(counts[stop]));

    this.views.show(view.name);
    reveal(this.iou.element, !comparing);
    this.sides.forEach((side) => reveal(side.element, comparing));
    (comparing ? this.sides : [this.iou]).forEach((slider, at) => slider.show(this.stops[at], stopText(this.stops[at]), counts));
    this.cut.show(cut, data.cuts[cut].toFixed(data.cuts[100] > 10 ? 0 : 2));
    const [a, b] = this.stops.map(stopText);
    write(this.count, `Kept ${kept[0]} of ${whole(passing)}${comparing ? ` at ${a}, ${kept[1]} at ${b}` : ""}`);
    this.truths.show(view.truths);
    reveal(this.truths, scene.truths.length);
    this.updateJudgement();
    this.steps.update();
    this.why.update();
    this.updateLegend(comparing);
    this.updateTable();
    if (view.name === "before") return [`Before: ${counted(passing, "box", "boxes")}`, `After NMS at ${a}: ${kept[0]}`];
    return comparing ? [`A, at ${a}: ${kept[0]} kept`, `B, at ${b}: ${kept[1]} kept`] : [""];
  }

  /** Whether kept boxes are coloured by what the truths make of them. */
  get judging() {
    const { view, data } = this.app;
    return Boolean(view.judge && data.judging && view.name !== "steps");
  }

  isMissed(i, stop) {
    const { scene } = this.app;
    return !scene.is(i, CROWD) && this.fates.missed(i - scene.ranked, stop);
  }

  updateJudgement() {
    const { data: { judging }, view } = this.app, { fates, stops } = this;
    reveal(this.judge, judging && view.name !== "steps");
    if (!judging) return;
    const [correct, wrong] = [fates.tally("correct"), fates.tally("false")];
    const each = (share) => stops.map((stop) => percent(share(stop) || 0)).join(" → ");
    const precision = each((stop) => correct[stop] / (correct[stop] + wrong[stop]));
    write(this.marks, `Mark errors: precision ${precision}, recall ${each((stop) => correct[stop] / judging.truths)}`);
    this.judge.title = judging.how;
    this.judge.show(view.judge);
  }

  updateLegend(comparing) {
    const { data, scene, view } = this.app, { fates } = this, hidden = scene.ranked - fates.passing;
    const count = (value) => (comparing ? "" : `${whole(value)} `), found = this.judging && fates.tally("correct")[this.stops[0]];
    const marks = this.judging ? [
      ["kept", `${count(found)}correct`], ["error", `${count(fates.tally("false")[this.stops[0]])}false`],
      ["missed", `${count(data.judging.truths - found)}missed`],
    ] : [
      ["kept", "kept"],
      comparing ? ["changed", "kept on one side only"] : view.name !== "before" && ["removed", "removed"],
      view.name === "steps" && ["plain", "in the queue"],
      view.name === "result" && data.cap !== null && ["ignored", "over the cap"],
    ].filter(Boolean);
    const remarks = [
      hidden && `${whole(hidden)} under the score cut, hidden`, ...data.unusual,
      data.arrays.flags.some((flags) => flags & SIMULATED) && "simulated boxes",
    ].filter(Boolean);
    rebuild(this.legend, [marks, remarks], () => [
      ...marks.map(([colour, words]) => h("span", {}, h(`i.swatch.${colour}`), words)),
      ...remarks.map((words) => h("span.quiet", {}, words)),
    ]);
  }

  updateTable() {
    const { app, fates, stops } = this, { scene } = app, selected = scene.find(app.selected);
    if (app.selected !== this.listedFor && selected >= 0) { // turn to the list that holds the selection
      if (scene.is(selected, TRUTH)) this.listing = "truths";
      else if (this.listing === "truths" || fates.of(selected, stops[0]) !== KEPT) this.listing = "candidates";
    }
    this.listedFor = app.selected;
    if (this.all?.scene !== scene) {
      const positions = Array.from({ length: scene.ranked }, (_, i) => i).filter((i) => scene.present(i));
      this.all = { scene, positions: [...scene.drawn, ...positions] };
    }
    const { listing } = this, corners = this.corners || listing === "truths";
    const keptSomewhere = (i) => i < scene.ranked && stops.some((stop) => fates.of(i, stop) === KEPT);
    this.lists.show(listing);
    reveal(this.showCorners, listing !== "truths");
    this.table.update({
      positions: listing === "truths" ? scene.truths : listing === "kept" ? this.all.positions.filter(keptSomewhere) : this.all.positions,
      fields: corners ? ["class", ...CORNERS] : ["class", "score"],
      heading: !corners && "fate",
      status: (i) => this.rowStatus(i),
      follow: this.steps.now?.rival ?? this.steps.now?.picked,
    });
  }

  rowStatus(i) {
    const { scene, data } = this.app, { fates, stops } = this;
    if (i >= scene.ranked && !scene.is(i, TRUTH)) return { colour: "plain" };
    if (i >= scene.ranked) return { colour: this.judging && this.isMissed(i, stops[0]) ? "changed" : "truth" };
    const [fate, other = fate] = stops.map((stop) => fates.of(i, stop));
    if (this.steps.waiting(i)) return { colour: "plain", words: "in the queue" };
    if ((fate === KEPT) !== (other === KEPT)) {
      return { colour: "changed", words: `kept only at ${stopText(stops[fate === KEPT ? 0 : 1])}` };
    }
    const judged = this.judging && fate === KEPT && stops.length === 1 && fates.judged(i, stops[0]);
    if (judged) return { colour: judged === "false" ? "error" : "kept", words: `kept, ${judged}` };
    const trace = fate === REMOVED && stops.length === 1 && fates.trace(stops[0]);
    const by = trace ? ` by #${trace.remover[i] + 1}, ${data.measure} ${trace.overlap[i].toFixed(2)}` : "";
    return { colour: FATE_COLOURS[fate], words: data.words.fates[fate] + by };
  }

  get invitation() {
    const { scene, tool, editable } = this.app;
    if (scene.ranked || scene.drawn.length || !editable) return "";
    if (scene.truths.length) return "These are truths. Press Scatter for simulated candidates around them, or draw your own.";
    return tool === "select" ? "No boxes yet. Choose Draw candidate or Draw truth above, or drop a file of boxes here."
      : "Drag on the picture to draw a box.";
  }

  /** How readily a click on this pane picks box `i`; 0 if it is not shown there. */
  prominence(i, pane) {
    const { scene, view, stage } = this.app;
    if (i >= scene.ranked) return scene.is(i, TRUTH) && !view.truths && !(this.judging && this.isMissed(i, this.stops[0])) ? 0 : 2;
    const at = stage.panes.indexOf(pane), fate = this.fates.of(i, this.stops[at] ?? this.stops[0]);
    const onlyKept = this.judging || view.name === "compare" || (view.name === "before" && at === 1);
    return fate === KEPT ? 2 : fate === UNDER_CUT || onlyKept ? 0 : 1;
  }

  /** `ids` are the boxes under the pointer, the next to be selected first. */
  click(ids, event) {
    const { app, why } = this, { scene } = app;
    const survives = (id) => this.survives(scene.find(id));
    const second = ids.find((id) => id !== app.selected && survives(id));
    if ((event.shiftKey || why.pairing) && survives(app.selected) && second !== undefined) {
      app.look({ pair: [app.selected, second] });
    } else {
      app.select(ids[0] ?? null);
    }
    why.pairing = false;
  }

  survives(i) {
    return i >= 0 && this.stops.length === 1 && this.fates.of(i, this.stops[0]) === KEPT;
  }

  key(event) {
    return this.steps.key(event);
  }

  paint(pane, at) {
    paintExplore(pane, at, this);
  }
}
