// Looking up what Python decided in one run (render/run_payload.py): a bit for each box at each stop.

export const KEPT = 0, REMOVED = 1, UNDER_CUT = 2, OVER_CAP = 3;
export const FATE_COLOURS = ["kept", "removed", "ignored", "ignored"];

const bit = (masks, i, stop) => (masks[4 * i + (stop >> 5)] >>> (stop & 31)) & 1;

/** One side of the picture: a run, and where its sliders stand. */
export class Fates {
  tallies = {};

  constructor(data, at) {
    this.data = data;
    this.run = data.runs[at];
    this.array = (name) => data.arrays[`${at} ${name}`];
    this.masks = this.array("masks");
    this.capped = this.array("capped") ?? this.masks;
    this.soft = this.run.method.startsWith("soft");
    this.greedy = this.run.method === "greedy";
  }

  /** Go as near to the sliders as Python has computed; the rest waits for their release. */
  aim(stop, cut) {
    const { run, data } = this;
    this.stop = this.greedy || this.array(`scores${stop}`) ? stop : run.stop;
    if (run.method === "fusion") cut = data.cut;
    Object.assign(this, { passing: run.passing[cut], cut: data.cuts[cut] });
    [this.scores, this.boxes] = [this.array(`scores${this.stop}`), this.array(`boxes${this.stop}`)];
  }

  of(i, stop = this.stop) {
    if (i >= this.passing) return UNDER_CUT;
    if (this.soft && !((stop === this.stop ? this.scores : this.array(`scores${stop}`))?.[i] >= this.cut)) return REMOVED;
    return bit(this.capped, i, stop) ? KEPT : bit(this.masks, i, stop) ? OVER_CAP : REMOVED;
  }

  having(fate) {
    const found = [];
    for (let i = 0; i < this.passing; i++) if (this.of(i) === fate) found.push(i);
    return found;
  }

  /** The scene with the scores and corners that this run leaves the kept boxes. */
  leaving(scene, scores = this.scores, boxes = this.boxes) {
    if (!scores) return scene;
    const changed = { scores: scene.scores.slice() };
    changed.scores.set(scores);
    if (boxes) (changed.xyxy = scene.xyxy.slice()).set(boxes);
    return Object.assign(Object.create(scene), changed);
  }

  /** How many boxes are kept at each stop, or are "correct" or "false" there. */
  tally(name) {
    const masks = name === "kept" ? this.capped : this.array(name), { passing } = this;
    const state = (this.tallies[name] ??= { counts: new Int32Array(101), upTo: 0 });
    if (this.soft) { // the cut falls on decayed scores, which are in no order
      for (let stop = 0; stop <= 100 && state.cut !== this.cut; stop++) {
        state.counts[stop] = this.array(`scores${stop}`)?.filter((score, i) => score >= this.cut && bit(masks, i, stop)).length ?? 0;
      }
      state.cut = this.cut;
      return state.counts;
    }
    const sign = Math.sign(passing - state.upTo); // only the boxes that the cut has just crossed
    for (let i = Math.min(passing, state.upTo); i < Math.max(passing, state.upTo); i++) {
      for (let stop = 0; stop <= 100; stop++) state.counts[stop] += sign * bit(masks, i, stop);
    }
    state.upTo = passing;
    return state.counts;
  }

  count(name = "kept") {
    return this.tally(name)[this.stop];
  }

  /** Whether the truths have been matched for where the sliders stand. */
  get judged() {
    return Boolean(this.run.judging) && (this.greedy || this.stop === this.run.stop);
  }

  /** "correct" or "false" for a kept box; nothing for one that lies on a crowd. */
  verdict(i) {
    return ["correct", "false"].find((name) => bit(this.array(name), i, this.stop));
  }

  /** Whether the truth in this place among the truths goes unfound. */
  missed(truth) {
    const finder = this.array("finders")[101 * truth + this.stop];
    return finder < 0 || (finder !== undefined && this.of(finder) !== KEPT);
  }

  /** Who removed whom; null until Python has traced this stop. */
  get trace() {
    const remover = this.array(`remover${this.stop}`);
    return remover ? { remover, overlap: this.array(`overlap${this.stop}`) } : null;
  }

  /** Soft-NMS's decays in order, if they are for these sliders: picked, rival, overlap, score. */
  get events() {
    const flat = this.stop === this.run.stop && this.cut >= this.data.cuts[this.data.cut] && this.array("events");
    if (!flat) return null;
    return (this.listed ??= Array.from({ length: flat.length / 4 }, (_, k) => flat.subarray(4 * k, 4 * k + 4)));
  }
}
