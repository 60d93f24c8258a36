// Looking up anchors' labels in the codes of render/anchor_payload.py.

export class Labels {
  constructor(data) {
    this.data = data;
    this.codes = data.arrays.codes;
    this.named = Object.fromEntries(data.reasons.map((reason) => [reason.name, reason]));
    this.histograms = data.levels.map((level) => {
      const histogram = new Uint32Array(256), end = level.first + level.rows * level.columns * level.sizes.length;
      for (let anchor = level.first; anchor < end; anchor++) histogram[this.codes[anchor]]++;
      return histogram;
    });
  }

  /** Point `byCode` at the reasons that hold at these slider stops. */
  aim(positive, negative) {
    const { data, named } = this;
    Object.assign(this, { positive, negative });
    this.byCode = Array.from({ length: 256 }, (_, code) => {
      const reached = code % data.best;
      if (reached >= data.fixed) return data.reasons[reached - data.fixed] ?? named.BORDER;
      if (data.thresholdRule && reached > positive) return named.THRESHOLD;
      if (code >= data.best) return named.BEST_ANCHOR;
      return reached > negative ? named.BETWEEN : named.LOW_IOU;
    });
  }

  of(anchor) {
    return this.byCode[this.codes[anchor]];
  }

  /** How many anchors have a label or a reason, on one level or on all. */
  count(name, level) {
    const histograms = level === undefined ? this.histograms : [this.histograms[level]];
    let count = 0;
    this.byCode.forEach((reason, code) => {
      if (reason.label === name || reason.name === name) for (const histogram of histograms) count += histogram[code];
    });
    return count;
  }

  /** "matched", "rescued" or "unmatched", for the truth at this place in `data.objects`. */
  verdict(at) {
    const { objects: { reach, held }, byIou, thresholdRule } = this.data;
    if (byIou ? thresholdRule && reach[at] > this.positive : held[at]) return "matched";
    return held[at] ? "rescued" : "unmatched";
  }

  levelOf(anchor) {
    return this.data.levels.findLastIndex(({ first }) => first <= anchor);
  }

  /** Level, row and column. */
  cellOf(anchor) {
    const at = this.levelOf(anchor), { first, columns, sizes } = this.data.levels[at];
    const cell = Math.floor((anchor - first) / sizes.length);
    return [at, Math.floor(cell / columns), cell % columns];
  }

  /** An anchor's corners on the picture. */
  box(anchor) {
    const { levels, arrays } = this.data, [at, row, column] = this.cellOf(anchor);
    const { first, columns, rows, sizes } = levels[at], shape = (anchor - first) % sizes.length;
    const x = 2 * (shape * columns + column), y = 2 * (shape * rows + row);
    const xs = arrays[`xs${at}`], ys = arrays[`ys${at}`];
    return [xs[x], ys[y], xs[x + 1], ys[y + 1]];
  }
}

/** The rectangle of one cell of a level. */
export function cellBox({ cover: [x1, y1, x2, y2], rows, columns }, row, column) {
  const [width, height] = [(x2 - x1) / columns, (y2 - y1) / rows];
  return [x1 + column * width, y1 + row * height, x1 + (column + 1) * width, y1 + (row + 1) * height];
}
