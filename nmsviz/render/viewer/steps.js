// Replaying Python's trace: round by round, and within a round phase by phase.

import { clamp, counted, h, icon, iconButton, rebuild, reveal, whole, write } from "./dom.js";
import { KEPT } from "./fates.js";
import { division } from "./geometry.js";
import { overlapOf, sentence } from "./wording.js";

const LINES = { sort: 0, pick: 2, capped: 2, stays: 4, goes: 4, removals: 5, none: 3, done: 6 };

export class Steps {
  round = 0; // 0 is the sorting; after the last round comes the result
  phase = 0; // the pick, then each rival, then the removals
  now = null;

  constructor(app, page) {
    Object.assign(this, { app, page });
    const move = (how) => () => { this.pause(); how(); };
    this.playing = iconButton("play", "Play", () => this.toggle());
    this.scrubber = h("input", {
      type: "range", min: 0, "aria-label": "Round", oninput: move(() => this.go(Number(this.scrubber.value))),
    });
    this.where = h("span.where");
    this.sentence = h("p.sentence", { "aria-live": "polite" });
    this.division = h("p.division");
    this.code = h(".card.code", { "aria-label": "Pseudocode" });
    this.element = h(".steps", {},
      h(".row.transport", {},
        iconButton("first", "First step", move(() => this.go(0))), iconButton("back", "Back", move(() => this.step(-1))),
        this.playing, iconButton("forward", "Forward", move(() => this.step(1))),
        iconButton("last", "Last step", move(() => this.go(Infinity))), this.scrubber, this.where),
      h(".telling", {}, this.sentence, this.division));
  }

  go(round, phase = 0) {
    if (!this.now) return;
    this.round = clamp(round, 0, this.picks.length + 1);
    this.phase = clamp(phase, 0, this.lastPhase);
    this.app.selected = null;
    this.app.refresh();
  }

  step(by) {
    const phase = this.phase + by;
    if (phase < 0) this.go(this.round - 1, Infinity);
    else if (phase > this.lastPhase) this.go(this.round + 1);
    else this.go(this.round, phase);
  }

  get lastPhase() {
    return this.picks[this.round - 1] === undefined ? 0 : this.rivals.length + 1;
  }

  /** The boxes still queued that this round's pick touches, or removes without touching. */
  get rivals() {
    const picked = this.picks[this.round - 1], { scene, data } = this.app, { remover } = this.trace;
    if (this.listed?.picks !== this.picks || this.listed.picked !== picked) {
      const { groups } = data.arrays, rivals = [];
      for (let i = picked + 1; i < this.page.fates.passing; i++) {
        const queued = groups[i] === groups[picked] && (remover[i] < 0 || remover[i] >= picked);
        if (queued && (remover[i] === picked || division(scene.box(i), scene.box(picked), data.extra).box)) rivals.push(i);
      }
      this.listed = { picks: this.picks, picked, rivals };
    }
    return this.listed.rivals;
  }

  /** Whether box `i` is still in the queue. */
  waiting(i) {
    if (!this.now || i >= this.page.fates.passing) return false;
    const { kind, picked, rival } = this.now, by = this.trace.remover[i];
    if (picked === undefined) return kind === "sort";
    if (by !== picked) return (by < 0 ? i : by) > picked;
    return this.phase === 0 || i > rival;
  }

  toggle() {
    if (this.timer || !this.now) return this.pause();
    if (this.now.kind === "done") this.go(0);
    const tick = () => {
      if (!this.now || this.round > this.picks.length || !this.element.isConnected) return this.pause();
      this.step(1);
      const onRival = this.phase > 0 && this.phase < this.lastPhase;
      this.timer = setTimeout(tick, onRival ? clamp(5000 / this.rivals.length, 40, 1600) : 1400);
    };
    this.timer = setTimeout(tick, 300);
    this.app.refresh();
  }

  pause() {
    this.timer = clearTimeout(this.timer);
    this.app.refresh();
  }

  key(event) {
    const moves = {
      ArrowRight: () => (event.shiftKey ? this.go(this.round + 1) : this.step(1)),
      ArrowLeft: () => (event.shiftKey ? this.go(this.round - 1) : this.step(-1)),
      Home: () => this.go(0), End: () => this.go(Infinity),
    };
    if (!this.now || !(moves[event.key] || event.key === " ")) return false;
    if (event.key === " ") this.toggle();
    else { this.pause(); moves[event.key](); }
    return true;
  }

  update() {
    const { app, page } = this, { fates, stops: [stop] } = page, on = app.view.name === "steps";
    reveal(this.element, on);
    reveal(this.code, on && app.selected === null);
    const trace = on && fates.passing > 0 && fates.trace(stop);
    if (String(app.data.key) !== this.scene) [this.scene, this.round, this.phase] = [String(app.data.key), 0, 0];
    this.now = this.spotlight = null;
    if (!trace) { // during a drag the picture shows the result; the steps return on release
      write(this.sentence, fates.passing ? "Let go to see the steps at this setting." : "No boxes enter NMS, so there are no steps.");
      return write(this.division, "");
    }
    if (trace.remover !== this.trace?.remover || fates.passing !== this.passing) {
      Object.assign(this, { trace, passing: fates.passing, picks: [] });
      for (let i = 0; i < fates.passing; i++) if (trace.remover[i] < 0) this.picks.push(i);
      this.round = Math.min(this.round, this.picks.length + 1);
      this.phase = Math.min(this.phase, this.lastPhase);
    }
    this.now = this.moment(stop);
    this.show(stop);
  }

  moment(stop) {
    const picked = this.picks[this.round - 1], { remover } = this.trace;
    if (picked === undefined) return { kind: this.round ? "done" : "sort" };
    if (this.phase === 0) return { kind: this.page.fates.of(picked, stop) === KEPT ? "pick" : "capped", picked };
    const rival = this.rivals[this.phase - 1];
    if (rival !== undefined) return { kind: remover[rival] === picked ? "goes" : "stays", picked, rival };
    const removed = this.rivals.filter((i) => remover[i] === picked);
    return { kind: removed.length ? "removals" : "none", picked, removed };
  }

  show(stop) {
    const { app, page: { fates }, picks, round } = this, { scene, data } = app;
    const { kind, picked, rival, removed } = this.now;
    const values = { count: counted(fates.passing, "box", "boxes"), kept: whole(fates.counts[stop]) };
    let shared = null;
    if (picked !== undefined) {
      Object.assign(values, { box: scene.title(picked), score: scene.scores[picked].toFixed(2) });
      this.spotlight = { boxes: [[picked, fates.of(picked, stop) === KEPT ? "kept" : "ignored"]] };
    }
    if (rival !== undefined) {
      shared = overlapOf(app, picked, rival, stop, kind === "goes" ? this.trace.overlap[rival] : undefined);
      Object.assign(values, { rival: scene.title(rival), overlap: shared.overlap });
      Object.assign(this.spotlight, shared).boxes.push([rival, kind === "goes" ? "removed" : "plain"]);
    }
    if (removed) {
      let left = 0;
      for (let i = picked; i < fates.passing; i++) left += this.waiting(i);
      const names = removed.length > 4 ? counted(removed.length, "box", "boxes") : removed.map((i) => scene.title(i)).join(", ");
      Object.assign(values, { removed: names, left: whole(left) });
    }
    write(this.sentence, sentence(data.words.steps[kind], app, stop, values));
    write(this.division, shared?.written ?? "");
    write(this.where, picked === undefined ? (round ? "Done" : "Sort") : `Round ${whole(round)} of ${whole(picks.length)}`);
    Object.assign(this.scrubber, { max: picks.length + 1, value: round });
    this.scrubber.style.setProperty("--at", round / (picks.length + 1));
    this.playing.ariaLabel = this.playing.title = this.timer ? "Pause" : "Play";
    rebuild(this.playing, Boolean(this.timer), () => [icon(this.timer ? "pause" : "play")]);
    const lines = data.words.code.map((line) => sentence(line, app, stop, { scope: data.byClass ? ", same class" : "" }));
    rebuild(this.code, [lines, LINES[kind]], () =>
      lines.map((line, at) => h("code", at === LINES[kind] ? { "aria-current": "step" } : {}, line)));
  }
}
