// Each method's trace as rounds of phases, for steps.js to play.
//
// A script has `picks`, one for each round; `phases(round)`; and `at(round, phase)`, a moment:
// its `kind` of sentence, the `line` of pseudocode, the boxes `picked` and `rival`, words for the
// sentence, `state(i)` ("queue", "kept", "going" or nothing) and the `scene` as it then is.

import { counted, whole } from "./dom.js";
import { KEPT, UNDER_CUT } from "./fates.js";
import { division } from "./geometry.js";
import { overlapOf } from "./wording.js";

class Script {
  constructor(scene, fates) {
    Object.assign(this, { scene, fates, ...fates.trace });
    this.entering = Array.from({ length: fates.passing }, (_, i) => i);
  }

  /** Before the first round, or after the last. */
  ends(done) {
    const { fates, scene } = this, kept = (i) => fates.of(i) === KEPT && "kept";
    const state = done ? kept : (i) => fates.of(i) !== UNDER_CUT && "queue";
    return { kind: done ? "done" : "sort", line: done ? 6 : 0, state, scene: done ? fates.leaving(scene) : scene };
  }

  picking(picked, state) {
    return { kind: this.fates.of(picked) === KEPT ? "pick" : "capped", line: 2, picked, state };
  }

  left(state) {
    return whole(this.entering.filter((i) => state(i) === "queue").length);
  }
}

class Greedy extends Script {
  picks = this.entering.filter((i) => this.remover[i] < 0);

  /** The boxes still queued that a round's pick touches, or removes without touching. */
  rivals(round) {
    const { scene, remover, fates } = this, picked = this.picks[round], groups = fates.array("groups");
    if (this.listed?.round !== round) {
      const queued = (i) => i > picked && groups[i] === groups[picked] && (remover[i] < 0 || remover[i] >= picked);
      const touches = (i) => remover[i] === picked || division(scene.box(i), scene.box(picked), fates.run.extra).box;
      this.listed = { round, rivals: this.entering.filter((i) => queued(i) && touches(i)) };
    }
    return this.listed.rivals;
  }

  phases(round) {
    return this.rivals(round).length + 2;
  }

  at(round, phase) {
    const { scene, remover, fates } = this, picked = this.picks[round], rival = this.rivals(round)[phase - 1];
    const state = (i) => {
      if (i >= fates.passing) return null;
      if (remover[i] === picked) return phase === 0 || i > rival ? "queue" : "going";
      return (remover[i] < 0 ? i : remover[i]) > picked ? "queue" : fates.of(i) === KEPT && "kept";
    };
    if (phase === 0) return { ...this.picking(picked, state), scene };
    if (rival !== undefined) {
      const goes = remover[rival] === picked;
      const shared = overlapOf(fates, scene.box(picked), scene.box(rival), goes ? this.overlap[rival] : undefined);
      return { kind: goes ? "goes" : "stays", line: 4, picked, rival, shared, state, scene };
    }
    const gone = this.rivals(round).filter((i) => remover[i] === picked);
    const removed = gone.length > 4 ? counted(gone.length, "box", "boxes") : gone.map((i) => scene.title(i)).join(", ");
    return { kind: gone.length ? "removals" : "none", line: gone.length ? 5 : 3, picked, state, scene, words: { removed, left: this.left(state) } };
  }
}

class Soft extends Script {
  constructor(scene, fates) {
    super(scene, fates);
    const { scores, cut, events, run } = fates;
    this.decays = Map.groupBy(events, ([picked]) => picked);
    this.picks = this.entering.filter((i) => scores[i] >= cut).sort((a, b) => scores[b] - scores[a]);
    // In a huge scene only the first rounds are recorded.
    if (events.length === run.mostEvents) this.picks.length = Math.max(this.picks.indexOf(events.at(-1)[0]), 0);
  }

  rivals(round) {
    return (this.decays.get(this.picks[round]) ?? []).toSorted((a, b) => a[1] - b[1]);
  }

  phases(round) {
    return this.rivals(round).length + 2;
  }

  at(round, phase) {
    const { fates } = this, picked = this.picks[round], rivals = this.rivals(round);
    const scores = this.scene.scores.slice(0, fates.passing), done = new Set(this.picks.slice(0, round + 1));
    for (const earlier of this.picks.slice(0, round)) for (const [, i, , score] of this.decays.get(earlier) ?? []) scores[i] = score;
    const before = scores.slice();
    for (const [, i, , score] of rivals.slice(0, phase)) scores[i] = score;
    const state = (i) => (done.has(i) ? fates.of(i) === KEPT && "kept" : scores[i] >= fates.cut ? "queue" : before[i] >= fates.cut && "going");
    const ranked = phase > rivals.length ? scores : before; // the queue is sorted again when the round ends
    const common = { picked, state, scene: fates.leaving(this.scene, scores), order: this.entering.toSorted((a, b) => ranked[b] - ranked[a]) };
    if (phase === 0) return { ...this.picking(picked, state), ...common };
    if (phase > rivals.length) return { ...common, kind: rivals.length ? "removals" : "none", line: 5, words: { left: this.left(state) } };
    const [, rival, overlap, after] = rivals[phase - 1];
    const shared = overlapOf(fates, this.scene.box(picked), this.scene.box(rival), overlap);
    return { ...common, kind: after < fates.cut ? "drops" : "decays", line: 4, rival, shared, words: { before: before[rival].toFixed(2), after: after.toFixed(2) } };
  }
}

class Fusion extends Script {
  picks = this.entering;

  phases() {
    return 1;
  }

  at(picked) {
    const { scene, fates, remover } = this, xyxy = scene.xyxy.slice(0, 4 * fates.passing), rival = remover[picked];
    const after = (i) => fates.boxes.subarray(4 * i, 4 * i + 4);
    for (let i = 0; i < picked; i++) if (remover[i] >= 0) xyxy.set(after(i), 4 * remover[i]);
    const state = (i) => (i >= fates.passing ? null : i > picked ? "queue" : remover[i] < 0 ? "kept" : remover[i] === rival && "going");
    const common = { picked, state, scene: fates.leaving(scene, [], xyxy) };
    if (rival < 0) return { ...common, kind: "begins", line: 5 };
    const shared = overlapOf(fates, scene.box(picked), common.scene.box(rival), this.overlap[picked]);
    common.scene.xyxy.set(after(picked), 4 * rival);
    return { ...common, kind: "joins", line: 4, rival, shared };
  }
}

/** Null while the sliders are somewhere that Python has not traced. */
export function scriptFor(scene, fates) {
  if (!fates.passing || !fates.trace || (fates.soft && !fates.events)) return null;
  return new (fates.soft ? Soft : fates.greedy ? Greedy : Fusion)(scene, fates);
}
