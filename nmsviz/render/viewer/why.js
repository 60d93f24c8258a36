// The card that says why the selected box lived or died, and edits it.

import { beside, h, percent, rebuild, reveal, stopText, svg, write } from "./dom.js";
import { FATE_COLOURS, KEPT, REMOVED } from "./fates.js";
import { field } from "./fields.js";
import { CROWD, SIMULATED, TRUTH } from "./scene.js";
import { overlapOf, sentence } from "./wording.js";

/** Class, score, where the box came from, and what can be done with it. */
export class BoxEditor {
  constructor(app) {
    this.app = app;
    [this.label, this.score] = [field(app, "class"), field(app, "score")];
    this.scoring = h("label", {}, "Score", this.score);
    this.kind = h("button.link", { onclick: () => app.edit({ op: "change", id: app.selected, truth: !this.truth }) });
    this.origin = h("span.quiet.origin");
    const remove = h("button.link", { onclick: () => app.edit({ op: "remove", id: app.selected }) }, "Delete");
    this.element = h(".box-editor", { hidden: !app.editable },
      h(".row", {}, h("label.grow", {}, "Class", this.label), this.scoring),
      h(".row", {}, this.origin, this.kind, remove));
  }

  show(i) {
    const { scene, data } = this.app, source = data.sources[data.arrays.source[i]];
    this.truth = scene.is(i, TRUTH);
    this.label.show(i);
    reveal(this.scoring, !this.truth);
    if (!this.truth) this.score.show(i);
    write(this.kind, this.truth ? "Make candidate" : "Make truth");
    const facts = [
      scene.oddity(i), scene.is(i, SIMULATED) && "simulated", scene.is(i, CROWD) && "crowd",
      source && `${source.unit} ${data.arrays.row[i]} of ${source.file}`,
    ];
    write(this.origin, (this.origin.title = facts.filter(Boolean).join(", ")));
  }
}

export class Why {
  pairing = false;

  constructor(app, page) {
    Object.assign(this, { app, page });
    this.sentence = h("p", { "aria-live": "polite" });
    this.division = h("p.division");
    this.survives = svg("path", {});
    this.cursor = svg("path", { class: "cursor" });
    this.range = h("span");
    this.strip = h(".strip", {}, this.range,
      svg("svg", { viewBox: "0 0 101 10", preserveAspectRatio: "none", "aria-hidden": true }, this.survives, this.cursor));
    this.remedies = h(".remedies");
    this.pair = h("button", { onclick: () => { this.pairing = !this.pairing; app.refresh(); } });
    this.editor = new BoxEditor(app);
    this.element = h(".card", { role: "region", "aria-label": "Why?" },
      this.sentence, this.division, this.strip, this.remedies, this.pair, this.editor.element);
  }

  /** Python's explanation of the two chosen survivors, while it holds for what is on screen. */
  get explained() {
    const { data, view, scene } = this.app, { stops, lowestScore } = this.page;
    const current = view.pair && String(data.pair?.ids) === String(view.pair)
      && stops.length === 1 && stops[0] === data.iou && lowestScore === data.cuts[data.cut];
    const positions = current && view.pair.map((id) => scene.find(id));
    return current && !positions.includes(-1) ? { ...data.pair, positions } : null;
  }

  /** The box that removed `i`, and their overlap. */
  cause(i, stop) {
    const { fates } = this.page, trace = fates.of(i, stop) === REMOVED && fates.trace(stop);
    return trace && { by: trace.remover[i], ...overlapOf(this.app, i, trace.remover[i], stop, trace.overlap[i]) };
  }

  /** The boxes that the picture should bring forward. */
  spotlight(stop) {
    const { app, explained } = this, { scene } = app, selected = scene.find(app.selected);
    if (explained) {
      const boxes = explained.positions.map((i) => [i, "kept"]);
      return { boxes, pinned: true, ...overlapOf(app, ...explained.positions, stop, explained.overlap) };
    }
    const i = selected >= 0 || this.page.steps.now ? selected : scene.find(app.hovered);
    if (i < 0) return null;
    if (i >= scene.ranked) return { boxes: [[i, scene.is(i, TRUTH) ? "truth" : "plain"]] };
    const cause = this.cause(i, stop), own = [i, FATE_COLOURS[this.page.fates.of(i, stop)]];
    return { ...cause, boxes: cause ? [own, [cause.by, "kept"]] : [own], pinned: selected >= 0 && Boolean(cause) };
  }

  update() {
    const { app, page, explained } = this, { scene, data } = app, i = scene.find(app.selected);
    const ranked = i >= 0 && i < scene.ranked;
    reveal(this.element, i >= 0 || (!page.steps.now && scene.ranked));
    reveal(this.strip, ranked && !explained);
    reveal(this.pair, page.survives(i) && !explained && app.editable);
    reveal(this.editor.element, i >= 0 && !explained && app.editable);
    write(this.pair, this.pairing ? "Now click the other kept box" : "Why did this and another both stay?");
    rebuild(this.remedies, explained?.remedies, () => (explained?.remedies ?? []).map(({ action, cost, settings }) =>
      h("button", { onclick: () => app.edit({ op: "adjust", changes: settings, undoable: true }) },
        h("b", {}, action), h("span.quiet", {}, `Leaves one of the two; ${cost}`))));
    if (i >= 0) this.editor.show(i);
    let [text, written] = [i < 0 ? data.words.hint : "", ""];
    if (explained) [text, written] = this.aboutPair(explained);
    else if (ranked) [text, written] = this.aboutCandidate(i);
    else if (i >= 0 && scene.is(i, TRUTH)) text = sentence(data.words.truth, app, 0, { box: scene.title(i) });
    write(this.sentence, text);
    write(this.division, written);
  }

  aboutPair({ positions: [a, b], why, overlap, contained }) {
    const { app } = this, { scene, data } = app, shared = overlapOf(app, a, b, data.iou, overlap);
    const values = {
      a: scene.title(a), b: scene.title(b), classA: scene.label(a), classB: scene.label(b),
      overlap: shared.overlap, contained: percent(contained),
    };
    return [sentence(data.words.pair[why], app, data.iou, values), overlap ? shared.written : ""];
  }

  aboutCandidate(i) {
    const { app, page: { fates, stops, lowestScore } } = this, { scene, data: { words } } = app;
    const stop = stops.find((each) => fates.of(i, each) !== KEPT) ?? stops[0];
    const fate = fates.of(i, stop), cause = this.cause(i, stop);
    this.showStrip(i, stop);
    const template = fate === REMOVED && !cause ? words.removedSomehow : words.why[fate];
    const text = sentence(template, app, stop, {
      box: scene.title(i), score: beside(scene.scores[i], lowestScore), cut: lowestScore,
      ...(cause && { by: scene.title(cause.by), overlap: cause.overlap, wins: words.wins[Number(scene.scores[i] === scene.scores[cause.by])] }),
    });
    return [text, cause ? cause.written : ""];
  }

  showStrip(i, at) {
    const runs = [];
    for (let stop = 0; stop <= 100; stop++) {
      if (this.page.fates.of(i, stop) !== KEPT) continue;
      if (runs.at(-1)?.[1] === stop - 1) runs.at(-1)[1] = stop;
      else runs.push([stop, stop]);
    }
    this.survives.setAttribute("d", runs.map(([from, to]) => `M${from} 0H${to + 1}V10H${from}z`).join(""));
    this.cursor.setAttribute("d", `M${at} 0h1v10h-1z`);
    const spans = runs.map(([from, to]) => (from === to ? stopText(from) : `${stopText(from)}–${stopText(to)}`));
    write(this.range, runs.length ? `Survives at NMS IoU ${spans.join(", ")}` : "Survives at no NMS IoU");
  }
}
