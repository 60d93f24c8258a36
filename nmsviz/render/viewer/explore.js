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

export class Explore {
  listing = "candidates";
  corners = false;

  constructor(app) {
    this.app = app;
    const adjust = (changes) => app.edit({ op: "adjust", changes });
    const dial = (release) => new Slider(app, { name: "", ends: ["", ""], release });
    this.dial = dial((stop) => adjust({ [app.data.dial]: Math.max(stop, app.data.dial === "sigma") / 100 }));
    this.dials = [0, 1].map((at) => dial((stop) => app.look({ compare: app.view.compare.with(at, stop) })));
    this.cut = new Slider(app, {
      name: "Score cut", ends: ["all boxes enter", "only the surest"],
      release: (stop) => adjust({ score: app.data.cuts[stop] }),
    });
    this.views = segments("View", VIEWS, (name) => { app.selected = null; app.look({ name, pair: null }); });
    this.toolbar = new Toolbar(app, ["candidate", "truth"]);
    this.steps = new Steps(app, this);
    this.why = new Why(app, this);
    this.table = new Table(app);
    this.count = h(".count", { role: "status" });
    this.legend = h(".key");
    this.truths = checkbox([h("i.swatch.truth"), "truths"], (truths) => app.look({ truths }));
    this.marks = h("span");
    this.judge = checkbox([this.marks], (judge) => app.look({ judge }));
    this.lists = segments("List", { candidates: "Candidates", kept: "Kept", truths: "Truths" }, (listing) => {
      this.listing = listing;
      if (listing === "truths" && !app.view.truths) app.look({ truths: true });
      app.refresh();
    });
    this.showCorners = checkbox("corners", (on) => { this.corners = on; app.refresh(); });

    const key = h(".row.wrap", {}, this.legend, this.truths), dials = [this.dial, ...this.dials].map((slider) => slider.element);
    this.top = [this.views, this.toolbar.element];
    this.controls = [this.steps.element, ...dials, this.cut.element];
    this.status = [this.count, key, this.judge];
    this.side = [h(".row.spread", {}, this.lists, this.showCorners), this.table.element, this.steps.code, this.why.element];
    this.parts = {
      views: [this.views], iou: dials, count: [this.count, key], judge: [this.judge],
      steps: [this.steps.element, this.steps.code], why: [this.why.element], division: [this.why.element],
    };
  }

  /** Bring everything but the picture up to date; returns a title for each pane. */
  update() {
    const { data, view, scene } = this.app, comparing = view.name === "compare";
    if (this.both?.[0].data !== data) this.both = [0, data.runs.length - 1].map((at) => new Fates(data, at));
    const asked = Object.assign({}, ...this.app.pending("adjust").map(({ changes }) => changes));
    const cut = this.cut.at(data.cuts.includes(asked.score) ? data.cuts.indexOf(asked.score) : data.cut);
    const sliders = comparing ? this.dials : [this.dial];
    const settled = comparing ? view.compare : [data.dial in asked ? Math.round(asked[data.dial] * 100) : data.stop];
    this.sides = this.both.slice(0, sliders.length);
    [this.fates] = this.sides;
    this.lowestScore = data.cuts[cut];
    for (const slider of [this.dial, ...this.dials]) reveal(slider.element, sliders.includes(slider));
    this.sides.forEach((side, at) => {
      const stop = sliders[at].at(settled[at]), [name, ...ends] = side.run.words.dial;
      side.aim(stop, cut);
      sliders[at].rename(comparing ? `${name} ${"AB"[at]}` : name, ends);
      sliders[at].show(stop, stopText(stop), side.run.live && side.tally("kept"));
    });
    this.cut.show(cut, data.cuts[cut].toFixed(data.cuts[100] > 10 && Number.isInteger(data.cuts[cut]) ? 0 : 2));
    this.views.show(view.name);
    const { passing } = this.fates, kept = this.sides.map((side) => whole(side.count()));
    const [a, b] = this.sides.map((side) => stopText(side.stop)), twoRuns = data.runs.length > 1;
    const second = twoRuns ? ` in A, ${kept[1]} in B` : ` at ${a}, and ${kept[1]} at ${b}`;
    this.truths.show(view.truths);
    reveal(this.truths, scene.truths.length);
    this.updateJudgement();
    this.steps.update();
    const { now, script } = this.steps, midway = now && now.kind !== "done";
    const soFar = midway && whole(script.entering.filter((i) => now.state(i) === "kept").length);
    write(this.count, `Kept ${soFar || kept[0]} of ${whole(passing)}${midway ? " so far" : comparing ? second : ""}`);
    this.why.update();
    this.updateLegend(comparing);
    this.updateTable();
    if (view.name === "before") return [`Before: ${counted(passing, "box", "boxes")}`, `After, at ${a}: ${kept[0]}`];
    if (!comparing) return [""];
    return this.sides.map(({ run, stop }, at) => `${["AB"[at], ...(twoRuns ? run.unusual : [])].join(", ")}, at ${stopText(stop)}: ${kept[at]} kept`);
  }

  /** Whether kept boxes are coloured by what the truths make of them. */
  get judging() {
    return Boolean(this.app.view.judge) && this.app.view.name !== "steps" && this.sides.every((side) => side.judged);
  }

  colourOf(i, side) {
    return this.judging && side.of(i) === KEPT && side.verdict(i) === "false" ? "error" : FATE_COLOURS[side.of(i)];
  }

  isMissed(i, side = this.fates) {
    const { scene } = this.app;
    return !scene.is(i, CROWD) && side.missed(i - scene.ranked);
  }

  updateJudgement() {
    const { view } = this.app, { judging } = this.fates.run;
    reveal(this.judge, judging && view.name !== "steps");
    if (!judging) return;
    const each = (share) => this.sides.map((side) => (side.judged ? percent(share(side, side.count("correct")) || 0) : "…")).join(" → ");
    const precision = each((side, correct) => correct / (correct + side.count("false")));
    write(this.marks, `Mark errors: precision ${precision}, recall ${each((_, correct) => correct / judging.truths)}`);
    this.judge.title = judging.how;
    this.judge.show(view.judge);
  }

  updateLegend(comparing) {
    const { data, scene, view } = this.app, { fates } = this, { run } = fates, hidden = scene.ranked - fates.passing;
    const count = (value) => (comparing ? "" : `${whole(value)} `);
    const marks = this.judging ? [
      ["kept", `${count(fates.count("correct"))}correct`], ["error", `${count(fates.count("false"))}false`],
      ["missed", `${count(run.judging.truths - fates.count("correct"))}missed`],
    ] : [
      ["kept", "kept"],
      comparing ? ["changed", "kept on one side only"] : view.name !== "before" && ["removed", run.words.fates[REMOVED]],
      view.name === "steps" && ["plain", "in the queue"],
      view.name === "result" && run.cap !== null && ["ignored", "over the cap"],
    ].filter(Boolean);
    const remarks = [
      hidden && `${whole(hidden)} under the score cut, hidden`, ...(data.runs.length > 1 ? [] : run.unusual),
      data.arrays.flags.some((flags) => flags & SIMULATED) && "simulated boxes",
    ].filter(Boolean);
    rebuild(this.legend, [marks, remarks], () => [
      ...marks.map(([colour, words]) => h("span", {}, h(`i.swatch.${colour}`), words)),
      ...remarks.map((words) => h("span.quiet", {}, words)),
    ]);
  }

  updateTable() {
    const { app, fates, sides, steps: { now } } = this, { scene } = app, selected = scene.find(app.selected);
    if (app.selected !== this.listedFor && selected >= 0) { // turn to the list that holds the selection
      if (scene.is(selected, TRUTH)) this.listing = "truths";
      else if (this.listing === "truths" || fates.of(selected) !== KEPT) this.listing = "candidates";
    }
    this.listedFor = app.selected;
    if (this.all?.scene !== scene) {
      const positions = Array.from({ length: scene.ranked }, (_, i) => i).filter((i) => scene.present(i));
      this.all = { scene, positions: [...scene.drawn, ...positions] };
    }
    const { listing } = this, corners = this.corners || listing === "truths", all = now?.order ?? this.all.positions;
    const keptSomewhere = (i) => i < scene.ranked && sides.some((side) => side.of(i) === KEPT);
    this.lists.show(listing);
    reveal(this.showCorners, listing !== "truths");
    this.table.update({
      positions: listing === "truths" ? scene.truths : listing === "kept" ? all.filter(keptSomewhere) : all,
      fields: corners ? ["class", ...CORNERS] : ["class", "score"],
      heading: !corners && "fate",
      status: (i) => this.rowStatus(i),
      follow: now?.rival ?? now?.picked,
    });
  }

  rowStatus(i) {
    const { scene } = this.app, { fates, sides, steps: { now } } = this, { words, measure } = fates.run;
    if (i >= scene.ranked && !scene.is(i, TRUTH)) return { colour: "plain" };
    if (i >= scene.ranked) return { colour: this.judging && this.isMissed(i) ? "changed" : "truth" };
    const [fate, other = fate] = sides.map((side) => side.of(i));
    const changed = (score) => (score === undefined || score === scene.scores[i] ? "" : `, now ${score.toFixed(2)}`);
    if (now?.state(i) === "queue") return { colour: "plain", words: `in the queue${changed(now.scene.scores[i])}` };
    if ((fate === KEPT) !== (other === KEPT)) {
      const at = Number(fate !== KEPT), twoRuns = fates.run !== sides[1].run;
      return { colour: "changed", words: `kept only ${twoRuns ? `in ${"AB"[at]}` : `at ${stopText(sides[at].stop)}`}` };
    }
    const verdict = this.judging && fate === KEPT && sides.length === 1 && fates.verdict(i);
    if (verdict) return { colour: verdict === "false" ? "error" : "kept", words: `kept, ${verdict}` };
    const trace = fate === REMOVED && sides.length === 1 && !fates.soft && fates.trace;
    const by = trace ? ` ${fates.greedy ? "by" : "into"} #${trace.remover[i] + 1}, ${measure} ${trace.overlap[i].toFixed(2)}` : "";
    return { colour: FATE_COLOURS[fate], words: words.fates[fate] + by + (fate === KEPT && sides.length === 1 ? changed(fates.scores?.[i]) : "") };
  }

  get invitation() {
    const { scene, tool, editable, selected } = this.app;
    if (scene.ranked || scene.drawn.length || !editable || (tool === "select" && scene.find(selected) >= 0)) return "";
    if (scene.truths.length) return "These are truths. Press Scatter for simulated candidates around them, or draw your own.";
    return tool === "select" ? "No boxes yet. Choose Draw candidate or Draw truth above, or drop a file of boxes here."
      : "Drag on the picture to draw a box, or press Enter.";
  }

  /** How readily a click on this pane picks box `i`; 0 if it is not shown there. */
  prominence(i, pane) {
    const { scene, view, stage } = this.app, at = stage.panes.indexOf(pane), side = this.sides[at] ?? this.fates;
    if (i >= scene.ranked) return scene.is(i, TRUTH) && !view.truths && !(this.judging && this.isMissed(i, side)) ? 0 : scene.is(i, TRUTH) ? 1.5 : 2;
    const onlyKept = this.judging || view.name === "compare" || (view.name === "before" && at === 1);
    return side.of(i) === KEPT ? 2 : side.of(i) === UNDER_CUT || onlyKept ? 0 : 1;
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

  /** Whether Python can be asked why this box and another both stayed. */
  survives(i) {
    return i >= 0 && this.sides.length === 1 && this.fates.greedy && !this.app.data.readOnly && this.fates.of(i) === KEPT;
  }

  key(event) {
    return this.steps.key(event);
  }

  paint(pane, at) {
    paintExplore(pane, at, this);
  }
}
