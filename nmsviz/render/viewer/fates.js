// Looking up what Python decided: one bit for each candidate at each threshold.

export const KEPT = 0, REMOVED = 1, UNDER_CUT = 2, OVER_CAP = 3;
export const FATE_COLOURS = ["kept", "removed", "ignored", "ignored"];

const bit = (masks, i, stop) => (masks[4 * i + (stop >> 5)] >>> (stop & 31)) & 1;

export class Fates {
  tallies = {};

  constructor(data) {
    this.data = data;
    this.masks = data.arrays.masks;
    this.capped = data.arrays.capped ?? this.masks;
    this.passing = 0;
  }

  of(i, stop) {
    if (i >= this.passing) return UNDER_CUT;
    return bit(this.capped, i, stop) ? KEPT : bit(this.masks, i, stop) ? OVER_CAP : REMOVED;
  }

  having(fate, stop) {
    const found = [];
    for (let i = 0; i < this.passing; i++) if (this.of(i, stop) === fate) found.push(i);
    return found;
  }

  /** Boxes kept at each threshold. */
  get counts() {
    return this.tally("kept", this.capped);
  }

  /** How many of the boxes that pass have each bit. Only those that the cut has just crossed are recounted. */
  tally(name, masks = this.data.arrays[name]) {
    const state = (this.tallies[name] ??= { counts: new Int32Array(101), upTo: 0 });
    const { passing } = this, sign = Math.sign(passing - state.upTo);
    for (let i = Math.min(passing, state.upTo); i < Math.max(passing, state.upTo); i++) {
      for (let stop = 0; stop <= 100; stop++) state.counts[stop] += sign * bit(masks, i, stop);
    }
    state.upTo = passing;
    return state.counts;
  }

  /** "correct" or "false" for a kept box; nothing for one that lies on a crowd. */
  judged(i, stop) {
    return ["correct", "false"].find((name) => this.data.judging && bit(this.data.arrays[name], i, stop));
  }

  /** Whether the truth in this place among the truths goes unfound. */
  missed(truth, stop) {
    const finder = this.data.arrays.finders?.[101 * truth + stop];
    return finder < 0 || finder >= this.passing;
  }

  /** Who removed whom at this stop; null until Python has traced it for the boxes that pass. */
  trace(stop) {
    const { arrays, passing, cut } = this.data;
    const known = arrays[`remover${stop}`] && this.passing <= passing[cut];
    return known ? { remover: arrays[`remover${stop}`], overlap: arrays[`overlap${stop}`] } : null;
  }
}
