// One viewer: the state that its parts share, and the frame in which they all redraw.

import { clamp, h, rebuild, write } from "./dom.js";
import { Editor } from "./editor.js";
import { Lesson } from "./lesson.js";
import { Notices } from "./notices.js";
import { colours, writeLabels } from "./paint.js";
import { Scene, TRUTH } from "./scene.js";
import { Stage } from "./stage.js";

const BOX_EDITS = ["add", "change", "remove"];

export class App {
  tool = "select";
  selected = null; // box ids, like `hovered`
  hovered = null;
  bitmap = null;

  constructor(link, Page, data) {
    Object.assign(this, { link, data });
    Object.assign(colours, data.colours);
    this.element = h(`.viewer.${data.page}`);
    for (const [name, colour] of Object.entries(colours)) this.element.style.setProperty(`--${name}`, colour);
    this.stage = new Stage(() => this.refresh());
    this.editor = new Editor(this);
    this.notices = new Notices(this);
    this.lesson = new Lesson(this);
    this.page = new Page(this);
    const { top, controls, status, side } = this.page;
    this.classes = h("datalist", { id: "classes" });
    this.invitation = h(".invitation");
    this.credit = h(".credit");
    this.notes = h(".notes");
    this.element.append(
      this.notices.element, h(".top", {}, ...top),
      h(".stage", {}, this.stage.element, this.invitation, this.credit),
      h(".controls", {}, ...controls), h(".summary", {}, this.lesson.element, ...status, this.notes), h(".side", {}, ...side), this.classes);
  }

  get editable() {
    const { readOnly, lesson } = this.data;
    return !readOnly && (lesson ? lesson.controls.includes("editing") : !this.view?.presenting);
  }

  /** Say something over the picture, for a few seconds. */
  tell(words) {
    this.told = words;
    clearTimeout(this.telling);
    if (words) this.telling = setTimeout(() => this.tell(""), 2500 + 50 * words.length);
    this.refresh();
  }

  receive(data) {
    const before = this.scene && this.data;
    this.data = data;
    const changed = (pick) => !before || JSON.stringify(pick(before)) !== JSON.stringify(pick(data));
    if (changed(({ key }) => key)) this.selected = this.hovered = null;
    const framing = ({ key, width, height, sources }) => [key, width, height, sources.map((s) => [s.order, s.normalised])];
    if (changed(framing)) this.stage.fit(data.frame);
    if (changed(({ picture }) => picture)) this.bitmap = null;
    if (!this.bitmap) {
      this.link.pictures.get(data.picture)?.then((bitmap) => {
        if (this.data.picture === data.picture) this.bitmap = bitmap;
        this.refresh();
      });
    }
    this.overlay();
    if (changed(({ key, view }) => [key, view.focus]) && this.scene.find(data.view.focus) >= 0) {
      this.selected = data.view.focus;
      this.stage.closeIn(this.scene.box(this.scene.find(this.selected)));
      this.look({ focus: null }); // or every page would open closed in on it
    }
  }

  /** Unanswered edits of this kind, for this scene. */
  pending(...ops) {
    return this.link.pending.filter(({ op, scene }) => ops.includes(op) && String(scene) === String(this.data.key));
  }

  overlay() {
    this.scene = new Scene(this.data, this.pending(...BOX_EDITS));
    this.view = Object.assign({ ...this.data.view }, ...this.pending("look").map(({ changes }) => changes));
    this.refresh();
  }

  edit(edit) {
    const made = this.link.push((n) => ({ scene: this.data.key, ...(edit.op === "add" && { id: -n }), ...edit }));
    this.overlay();
    return made;
  }

  look(changes) {
    this.edit({ op: "look", changes });
  }

  /** A new box takes the class of the last one used, and a score a little under the last drawn. */
  draw(box) {
    const { scene } = this, selected = scene.find(this.selected), truth = this.tool === "truth";
    const label = scene.count ? scene.label(Math.max(selected, 0)) : "object";
    const drawn = scene.ids.filter((id, i) => id < 0 && !scene.is(i, TRUTH)).length;
    const score = clamp((90 - 5 * (drawn % 12)) / 100, this.page.lowestScore ?? 0, Infinity);
    this.select(this.edit({ op: "add", box, label, ...(!truth && { score }) }).id);
  }

  choose(tool) {
    this.tool = tool;
    if (tool === "truth" && !this.view.truths) this.look({ truths: true });
    this.refresh();
  }

  select(id) {
    this.selected = id;
    if (this.view.pair) this.look({ pair: null });
    this.refresh();
  }

  hover(id) {
    if (id === this.hovered) return;
    this.hovered = id;
    this.refresh();
  }

  key(event) {
    const target = event.composedPath()[0];
    const typing = target.tagName === "INPUT" && target.type === "text";
    const ownsKey = (target.type === "range" && /^(Arrow|Home|End|Page)/.test(event.key))
      || ([" ", "Enter"].includes(event.key) && target.matches("button, summary, input") && !target.matches(".segments [aria-pressed=true]"));
    if (typing || ownsKey) return event.stopPropagation();
    if (this.page.key?.(event) || this.page.toolbar.key(event)) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  refresh() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.scene && this.element.isConnected) this.render();
    });
  }

  render() {
    const { data, page, scene } = this;
    this.element.classList.toggle("presenting", this.view.presenting);
    this.element.classList.toggle("teaching", Boolean(data.lesson));
    this.notices.update();
    this.lesson.update();
    page.toolbar.update();
    const titles = page.update();
    this.stage.prepare(titles).forEach((pane, at) => {
      if (!pane.width || !pane.height) return;
      pane.large = this.view.presenting && pane.width > 600;
      page.paint(pane, at);
      writeLabels(pane);
      this.editor.paint(pane);
    });
    write(this.invitation, this.told || (this.editor.gesture ? "" : page.invitation));
    const wanted = data.wantsPicture ? `No photo yet. Drop ${data.name.includes(".") ? data.name : "one"} here to put it under the boxes.` : "";
    write(this.credit, wanted || data.credit);
    this.credit.title = this.credit.textContent;
    rebuild(this.notes, data.notes, () => data.notes.map((note) => h("p", {}, note)));
    rebuild(this.classes, scene.names, () => scene.names.slice(0, 2000).map((value) => h("option", { value })));
    // Says that the screen shows Python's answer to everything asked so far.
    this.element.ariaBusy = String((this.link.pending.length > 0 && !data.readOnly) || Boolean(data.picture && !this.bitmap));
  }
}
