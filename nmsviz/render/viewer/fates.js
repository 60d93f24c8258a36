// Looking up what Python decided: one bit for each candidate at each threshold.

export const KEPT = 0, REMOVED = 1, UNDER_CUT = 2, OVER_CAP = 3;
export const FATE_COLOURS = ["kept", "removed", "ignored", "ignored"];

const bit = (masks, i, stop) => (masks[4 * i + (stop >> 5)] >>> (stop & 31)) & 1;

export class Fates {
  tally = new Int32Array(101);
  tallied = 0;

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

  /** Boxes kept at each threshold. Only those that the score cut has just crossed are recounted. */
  get counts() {
    const { tally, capped, passing } = this, sign = Math.sign(passing - this.tallied);
    for (let i = Math.min(passing, this.tallied); i < Math.max(passing, this.tallied); i++) {
      for (let stop = 0; stop <= 100; stop++) tally[stop] += sign * bit(capped, i, stop);
    }
    this.tallied = passing;
    return tally;
  }

  /** Who removed whom at this stop; null until Python has traced it for the boxes that pass. */
  trace(stop) {
    const { arrays, passing, cut } = this.data;
    const known = arrays[`remover${stop}`] && this.passing <= passing[cut];
    return known ? { remover: arrays[`remover${stop}`], overlap: arrays[`overlap${stop}`] } : null;
  }
}
