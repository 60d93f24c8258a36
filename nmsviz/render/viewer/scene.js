// The boxes on screen: Python's last word, with the edits that it has not yet answered on top.

export const TRUTH = 1, SIMULATED = 2, INVERTED = 4, ZERO_AREA = 8, CROWD = 16;
const GONE = 64, PENDING = 128;

function grown(array, more) {
  const copy = new array.constructor(array.length + more);
  copy.set(array);
  return copy;
}

/** Positions run through the ranked candidates, the truths, then boxes just drawn. */
export class Scene {
  constructor(data, edits) {
    const added = edits.filter((edit) => edit.op === "add");
    for (const name of ["ids", "xyxy", "scores", "classes", "flags"]) {
      const column = data.arrays[name];
      this[name] = edits.length ? grown(column, added.length * (name === "xyxy" ? 4 : 1)) : column;
    }
    this.names = [...data.names];
    this.count = data.arrays.ids.length;
    const firstTruth = data.arrays.flags.findIndex((flags) => flags & TRUTH);
    this.ranked = firstTruth < 0 ? this.count : firstTruth;
    for (const edit of edits) this.overlay(edit);
    const rest = Array.from({ length: this.count - this.ranked }, (_, k) => this.ranked + k);
    this.truths = rest.filter((i) => this.is(i, TRUTH) && this.present(i));
    this.drawn = rest.filter((i) => !this.is(i, TRUTH) && this.present(i));
    // Cached drawings of the candidates hold for as long as this stays the same.
    this.version = `${data.token} ${edits.map((edit) => edit.n)}`;
  }

  overlay(edit) {
    const i = edit.op === "add" ? this.count++ : this.ids.indexOf(edit.id);
    if (i < 0) return;
    if (edit.op === "add") {
      this.ids[i] = edit.id;
      this.flags[i] = PENDING | (edit.score === undefined ? TRUTH : 0);
    }
    if (edit.op === "remove") this.flags[i] |= GONE;
    if (edit.box) this.xyxy.set(edit.box, 4 * i);
    if (edit.score !== undefined) this.scores[i] = edit.score;
    if (edit.label !== undefined) {
      if (!this.names.includes(edit.label)) this.names.push(edit.label);
      this.classes[i] = this.names.indexOf(edit.label);
    }
  }

  /** The position of the box with this id, or -1. */
  find(id) {
    const i = id === null ? -1 : this.ids.indexOf(id);
    return i >= 0 && this.present(i) ? i : -1;
  }

  is(i, flag) { return (this.flags[i] & flag) !== 0; }
  present(i) { return !this.is(i, GONE); }
  box(i) { return [this.xyxy[4 * i], this.xyxy[4 * i + 1], this.xyxy[4 * i + 2], this.xyxy[4 * i + 3]]; }
  label(i) { return this.names[this.classes[i]]; }

  /** Candidates are numbered by score, truths in file order. */
  title(i) {
    if (this.is(i, TRUTH)) return `T${i - this.ranked + 1}`;
    return i < this.ranked ? `#${i + 1}` : "new";
  }

  /** Captions for a box, longest first. */
  captions(i) {
    const score = this.is(i, TRUTH) ? "" : this.scores[i].toFixed(2);
    const full = [this.title(i), this.label(i).slice(0, 24), score].filter(Boolean).join(" ");
    return [full, this.title(i)];
  }

  oddity(i) {
    return this.is(i, INVERTED) ? "inverted" : this.is(i, ZERO_AREA) ? "zero area" : "";
  }
}
