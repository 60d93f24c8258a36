// The card that says why the selected box lived or died, and edits it.

import { beside, h, percent, rebuild, reveal, stopText, svg, write } from "./dom.js";
import { KEPT, REMOVED } from "./fates.js";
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
    this.element = h(".box-editor", {},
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
    const { data, view, scene } = this.app, { sides, fates } = this.page;
    const current = view.pair && String(data.pair?.ids) === String(view.pair)
      && sides.length === 1 && fates.stop === data.stop && fates.cut === data.cuts[data.cut];
    const positions = current && view.pair.map((id) => scene.find(id));
    return current && !positions.includes(-1) ? { ...data.pair, positions } : null;
  }

  /** In the lesson on IoU, the two boxes' overlap, following the drag. */
  get measured() {
    const { data, scene, editor: { gesture } } = this.app;
    if (!data.lesson?.controls.includes("division") || scene.ranked < 2) return null;
    return overlapOf(this.page.fates, ...[0, 1].map((i) => (gesture?.id === scene.ids[i] && gesture.box) || scene.box(i)));
  }

  /** The box that removed `i`, decayed it most or took it in, and their overlap. */
  cause(i, fates) {
    const { scene } = this.app, { trace } = fates, by = trace?.remover[i];
    if (!(by >= 0) || i >= fates.passing) return null;
    const shared = overlapOf(fates, scene.box(i), scene.box(by), trace.overlap[i]);
    return { by, ...shared, ...(fates.boxes && { written: "", division: null }) }; // a fused box has moved on since
  }

  members(i, { trace, boxes, passing }) {
    return boxes && trace ? Array.from({ length: passing }, (_, k) => k).filter((k) => trace.remover[k] === i) : [];
  }

  /** The boxes that the picture should bring forward. */
  spotlight(fates) {
    const { app, explained, measured } = this, { scene } = app, selected = scene.find(app.selected);
    if (measured) return { boxes: [], ...measured };
    if (explained) {
      const boxes = explained.positions.map((i) => [i, "kept"]);
      return { boxes, pinned: true, ...overlapOf(fates, ...explained.positions.map((i) => scene.box(i)), explained.overlap) };
    }
    const i = selected >= 0 || this.page.steps.now ? selected : scene.find(app.hovered);
    if (i < 0) return null;
    if (i >= scene.ranked) return { boxes: [[i, scene.is(i, TRUTH) ? "truth" : "plain"]] };
    const cause = this.cause(i, fates), own = [i, this.page.colourOf(i, fates)], members = this.members(i, fates);
    const shown = fates.leaving(scene);
    // Decay stops mattering at the cut, so that is the last score to show.
    if (fates.soft && fates.of(i) === REMOVED) shown.scores[i] = fates.events?.findLast((event) => event[1] === i)?.[3] ?? scene.scores[i];
    if (fates.boxes && cause) shown.xyxy.set(scene.box(i), 4 * i);
    return {
      ...cause, boxes: cause ? [own, [cause.by, "kept"]] : [own], scene: shown,
      members: members.length ? [i, ...members].map((k) => scene.box(k)) : [], pinned: selected >= 0 && Boolean(cause || members.length),
    };
  }

  update() {
    const { app, page, explained, measured } = this, { scene, data } = app, i = measured ? -1 : scene.find(app.selected);
    const ranked = i >= 0 && i < scene.ranked, { words } = page.fates.run;
    reveal(this.element, i >= 0 || (!page.steps.now && scene.ranked));
    this.element.classList.toggle("hint", i < 0 && !measured);
    reveal(this.strip, ranked && !explained && page.sides.every(({ run }) => run.live));
    reveal(this.pair, page.survives(i) && !explained);
    reveal(this.editor.element, i >= 0 && !explained && app.editable && !data.lesson);
    write(this.pair, this.pairing ? "Now click the other kept box" : "Why did this and another both stay?");
    rebuild(this.remedies, explained?.remedies, () => (explained?.remedies ?? []).map(({ action, cost, settings }) =>
      h("button", { onclick: () => app.edit({ op: "adjust", changes: settings, undoable: true }) },
        h("b", {}, action), h("span.quiet", {}, `Leaves one of the two; ${cost}`))));
    if (i >= 0) this.editor.show(i);
    let [text, written] = [measured?.written ?? (i < 0 ? words.hint : ""), ""];
    if (explained) [text, written] = this.aboutPair(explained);
    else if (ranked) [text, written] = this.aboutCandidate(i);
    else if (i >= 0 && scene.is(i, TRUTH)) text = sentence(words.truth, page.fates, { box: scene.title(i) });
    write(this.sentence, text);
    write(this.division, written);
  }

  aboutPair({ positions: [a, b], why, overlap, contained }) {
    const { scene } = this.app, { fates } = this.page, shared = overlapOf(fates, scene.box(a), scene.box(b), overlap);
    const values = {
      a: scene.title(a), b: scene.title(b), classA: scene.label(a), classB: scene.label(b),
      overlap: shared.overlap, contained: percent(contained),
    };
    return [sentence(fates.run.words.pair[why], fates, values), contained ? shared.written : ""];
  }

  aboutCandidate(i) {
    const { scene } = this.app, { sides } = this.page, fates = sides.find((side) => side.of(i) !== KEPT) ?? sides[0];
    const fate = fates.of(i), cause = this.cause(i, fates), { words } = fates.run;
    const some = (names) => names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");
    const decays = (fates.events ?? []).filter((event) => event[1] === i).map(([by, , , score]) => `${scene.title(by)} to ${score.toFixed(2)}`);
    const members = this.members(i, fates).map((k) => scene.title(k));
    this.showStrip(i, fates);
    const text = sentence(fate === REMOVED && !cause ? words.removedSomehow : words.why[fate], fates, {
      box: scene.title(i), score: beside(scene.scores[i], fates.cut), cut: fates.cut, final: fates.scores?.[i]?.toFixed(2),
      history: decays.length ? `. It was lowered by ${some(decays)}` : cause ? `, decayed most by ${scene.title(cause.by)}` : "",
      members: members.length ? `, as the score-weighted mean of itself and ${some(members)}` : "",
      ...(cause && { by: scene.title(cause.by), overlap: cause.overlap, wins: words.wins[Number(scene.scores[i] === scene.scores[cause.by])] }),
    });
    return [sides.length > 1 && fate !== KEPT ? `In ${"AB"[sides.indexOf(fates)]}, ${text}` : text, cause?.written ?? ""];
  }

  showStrip(i, fates) {
    const runs = [], [dial] = fates.run.words.dial;
    for (let stop = 0; stop <= 100; stop++) {
      if (fates.of(i, stop) !== KEPT) continue;
      if (runs.at(-1)?.[1] === stop - 1) runs.at(-1)[1] = stop;
      else runs.push([stop, stop]);
    }
    this.survives.setAttribute("d", runs.map(([from, to]) => `M${from} 0H${to + 1}V10H${from}z`).join(""));
    this.cursor.setAttribute("d", `M${fates.stop} 0h1v10h-1z`);
    const spans = runs.map(([from, to]) => (from === to ? stopText(from) : `${stopText(from)}–${stopText(to)}`));
    write(this.range, runs.length ? `Survives at ${dial} ${spans.join(", ")}` : "No position of the slider keeps it");
  }
}
