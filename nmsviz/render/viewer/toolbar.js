// The drawing tools, their menu and the keyboard.

import { h, icon, iconButton, press, reveal, segments } from "./dom.js";
import { copyLink, savePicture } from "./sharing.js";

const SHORTCUTS = [
  ["V, B, T", "select, draw a candidate, draw a truth"],
  ["Enter", "with a drawing tool: a box in the middle"],
  ["Click again", "the next box underneath"],
  ["Shift-click", "a second kept box: why did both stay?"],
  ["[ and ]", "select the box before, or after"],
  ["Arrows", "move the selected box (Shift: further; Alt: resize); step, in Steps"],
  ["Delete", "delete the selected box"],
  ["Ctrl+Z, Ctrl+Y", "undo, redo"],
  ["Wheel, pinch, + −", "zoom; 0 fits the picture"],
  ["Right-drag", "pan; so does dragging empty space"],
];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Toolbar {
  /** `kinds` are the boxes that can be drawn on this page. */
  constructor(app, kinds) {
    const candidates = kinds.includes("candidate");
    Object.assign(this, { app, kinds, names: { v: "select", ...(candidates && { b: "candidate" }), t: "truth" } });
    const words = { select: "Select", candidate: "Draw candidate", truth: "Draw truth" };
    const options = Object.values(this.names).map((name) => [name, [icon(name), h("span.word", {}, words[name])]]);
    this.tools = segments("Tool", Object.fromEntries(options), (tool) => {
      app.choose(tool);
      if (tool !== "select" && innerWidth <= 860 && app.scene.count) app.tell(`Drag to draw a ${tool}.`); // the buttons have no words here
    });
    Object.entries(this.names).forEach(([key, name], k) =>
      Object.assign(this.tools.children[k], { title: `${words[name]} (${key.toUpperCase()})`, ariaLabel: words[name] }));
    const act = (op, more) => () => { this.menu.open = false; app.edit({ op, ...more }); };
    this.undo = iconButton("undo", "Undo", act("undo"));
    this.redo = iconButton("redo", "Redo", act("redo"));
    this.reset = h("button", { onclick: act("reset") }, "Back to the scene as opened");
    this.menu = h("details.menu", {},
      h("summary.square", { title: "More", "aria-label": "More" }, icon("more")),
      h(".sheet", {},
        h("button", { onclick: () => { this.menu.open = false; savePicture(app); } }, "Save this view as a PNG"),
        (this.clearing = h(".clearing", {},
          ...kinds.map((kind) => h("button", { onclick: act("clear", { truth: kind === "truth" }) }, `Delete all ${kind}s`)), this.reset)),
        h("dl", {}, ...SHORTCUTS.flatMap(([keys, what]) => [h("dt", {}, keys), h("dd", {}, what)]))));
    this.scatter = candidates && h("button", {
      title: "Scatter simulated candidates around the truths", "aria-label": "Scatter",
      onclick: () => { app.edit({ op: "scatter" }); app.choose("select"); app.select(null); app.page.listing = "candidates"; },
    }, icon("scatter"), h("span.word", {}, "Scatter"));
    this.editing = h(".row.editing", {}, this.tools, this.scatter, this.undo, this.redo);
    const fit = iconButton("fit", "Fit the picture", () => app.stage.fit(app.data.frame));
    const share = !app.data.readOnly && h(".share", {}, iconButton("link", "Copy a link to this view", () => copyLink(app)));
    this.present = iconButton("present", "Present", () => app.look({ presenting: !app.view.presenting }));
    this.element = h(".row.tools", {}, this.editing, fit, share, this.present, this.menu);
    app.element.addEventListener("pointerdown", (event) => {
      if (!this.menu.contains(event.target)) this.menu.open = false;
    });
  }

  get draws() {
    return this.app.editable && this.kinds.length > 0 && !this.app.data.lesson;
  }

  update() {
    const { data, tool, link } = this.app;
    this.tools.show(tool);
    this.undo.disabled = !data.canUndo && !link.pending.length;
    this.redo.disabled = !data.canRedo;
    this.reset.disabled = !data.canReset;
    for (const part of [this.editing, this.clearing]) reveal(part, this.draws);
    press(this.present, Boolean(this.app.view.presenting));
  }

  /** Whether the key meant something. */
  key(event) {
    const { app } = this, { scene, stage } = app, key = event.key.toLowerCase();
    const i = scene.find(app.selected), id = app.selected;
    if (event.ctrlKey || event.metaKey) {
      if (!app.editable || (key !== "z" && key !== "y")) return false;
      app.edit({ op: key === "z" && !event.shiftKey ? "undo" : "redo" });
    } else if (key === "escape") {
      this.menu.open = false;
      app.editor.abandon();
      app.choose("select");
      app.select(null);
      if (app.view.presenting) app.look({ presenting: false });
    } else if (["+", "=", "-"].includes(key)) {
      stage.zoom(key === "-" ? 0.8 : 1.25);
    } else if (key === "0") {
      stage.fit(app.data.frame);
    } else if ((key === "[" || key === "]") && scene.count) {
      const first = this.names.b ? 0 : scene.ranked, count = scene.count - first;
      const next = i < first ? 0 : (i - first + (key === "]" ? 1 : count - 1)) % count;
      app.select(scene.ids[first + next] ?? null);
    } else if (!app.editable) {
      return false;
    } else if (this.names[key] && this.draws) {
      app.choose(this.names[key]);
    } else if (key === "enter" && this.draws && app.tool !== "select") {
      const [{ width, height, scale }] = stage.panes, half = Math.min(width, height) / scale / 6, { x, y } = stage.camera;
      app.draw([x - half, y - half, x + half, y + half].map((value) => Number(value.toPrecision(4))));
    } else if (i >= 0 && this.draws && (key === "delete" || key === "backspace")) {
      app.edit({ op: "remove", id });
    } else if (i >= 0 && ARROWS[event.key]) {
      const far = event.shiftKey ? 10 : 1;
      const box = scene.box(i).map((value, at) => value + (event.altKey && at < 2 ? 0 : far * ARROWS[event.key][at % 2]));
      if (!event.repeat) this.nudge = Date.now();
      app.edit({ op: "change", id, box, gesture: this.nudge });
    } else {
      return false;
    }
    return true;
  }
}
