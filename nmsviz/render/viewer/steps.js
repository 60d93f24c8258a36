// Playing a script: round by round, and within a round phase by phase.

import { clamp, counted, h, icon, iconButton, rebuild, reveal, whole, write } from "./dom.js";
import { scriptFor } from "./scripts.js";
import { sentence } from "./wording.js";

export const STATE_COLOURS = { queue: "plain", kept: "kept", going: "removed" };
const REST_MS = 500; // Python hears of the step only for the link's sake, so there is no hurry

export class Steps {
  round = 0; // 0 is the sorting; after the last round comes the result
  phase = 0;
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

  get lastPhase() {
    return this.round && this.round <= this.script.picks.length ? this.script.phases(this.round - 1) - 1 : 0;
  }

  place(round, phase) {
    this.round = clamp(round, 0, this.script.picks.length + 1);
    this.phase = clamp(phase, 0, this.lastPhase);
  }

  go(round, phase = 0) {
    const { app } = this, key = String(app.data.key);
    if (!this.now) return;
    this.place(round, phase);
    app.selected = null;
    clearTimeout(this.resting);
    const tell = () => !this.timer && this.element.isConnected && key === String(app.data.key) && app.look({ step: [this.round, this.phase] });
    this.resting = setTimeout(tell, REST_MS);
    app.refresh();
  }

  step(by) {
    if (!this.now) return;
    const phase = this.phase + by;
    if (phase < 0) this.go(this.round - 1, Infinity);
    else if (phase > this.lastPhase) this.go(this.round + 1);
    else this.go(this.round, phase);
  }

  toggle() {
    if (this.timer || !this.now) return this.pause();
    if (this.now.kind === "done") this.go(0);
    const tick = () => {
      if (!this.now || this.round > this.script.picks.length || !this.element.isConnected) return this.pause();
      this.step(1);
      const onRival = this.phase > 0 && this.phase < this.lastPhase;
      this.timer = setTimeout(tick, onRival ? clamp(5000 / this.lastPhase, 40, 1600) : 1400);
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
      PageDown: () => this.step(1), PageUp: () => this.step(-1), // what a presenter's clicker sends
      Home: () => this.go(0), End: () => this.go(Infinity),
    };
    if (!this.now || !(moves[event.key] || event.key === " ")) return false;
    if (event.key === " ") this.toggle();
    else { this.pause(); moves[event.key](); }
    return true;
  }

  update() {
    const { app, page: { fates } } = this, on = app.view.name === "steps";
    reveal(this.element, on);
    reveal(this.code, on && app.selected === null);
    if (String(app.data.key) !== this.scene) [this.scene, [this.round, this.phase]] = [String(app.data.key), app.view.step];
    const made = [on, fates, fates.stop, fates.cut, app.scene];
    if (made.some((part, k) => part !== this.made?.[k])) this.script = on ? scriptFor(app.scene, fates) : null;
    this.made = made;
    this.now = this.spotlight = null;
    if (!this.script) { // the picture shows the result meanwhile
      const waiting = !app.data.readOnly ? "Let go to see the steps at this setting." : `This page has the steps for ${fates.run.words.dial[0]} ${fates.run.stop / 100}.`;
      write(this.sentence, fates.passing ? waiting : "No boxes enter NMS, so there are no steps.");
      return write(this.division, "");
    }
    this.place(this.round, this.phase);
    const inRound = this.round > 0 && this.round <= this.script.picks.length;
    this.now = inRound ? this.script.at(this.round - 1, this.phase) : this.script.ends(this.round > 0);
    this.show(fates);
  }

  show(fates) {
    const { round, script: { picks } } = this, { words, byClass } = fates.run;
    const { kind, line, picked, rival, shared, state, scene } = this.now;
    const values = { count: counted(fates.passing, "box", "boxes"), kept: whole(fates.count()), overlap: shared?.overlap, ...this.now.words };
    if (picked !== undefined) {
      Object.assign(values, { box: scene.title(picked), score: scene.scores[picked].toFixed(2), rival: rival >= 0 && scene.title(rival) });
      const boxes = [picked, rival].filter((i) => i >= 0).map((i) => [i, STATE_COLOURS[state(i)] ?? "ignored"]);
      this.spotlight = { ...shared, boxes, scene };
    }
    write(this.sentence, sentence(words.steps[kind], fates, values));
    write(this.division, shared?.written ?? "");
    write(this.where, picked === undefined ? (round ? "Done" : "Sort") : `Round ${whole(round)} of ${whole(picks.length)}`);
    Object.assign(this.scrubber, { max: picks.length + 1, value: round });
    this.scrubber.style.setProperty("--at", round / (picks.length + 1));
    this.playing.ariaLabel = this.playing.title = this.timer ? "Pause" : "Play";
    rebuild(this.playing, Boolean(this.timer), () => [icon(this.timer ? "pause" : "play")]);
    const lines = words.code.map((text) => sentence(text, fates, { scope: byClass ? ", same class" : "" }));
    rebuild(this.code, [lines, line], () => lines.map((text, at) => h("code", at === line ? { "aria-current": "step" } : {}, text)));
  }
}
