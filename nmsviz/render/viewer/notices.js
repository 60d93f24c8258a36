// What stands above the picture: an error, and how each file was read.

import { h, iconButton, rebuild, reveal, segments, write } from "./dom.js";

const UNSAVED = "This browser would not store a backup, so a reload would lose your edits. Export the scene to keep them.";

export class Notices {
  constructor(app) {
    this.app = app;
    this.message = h("span");
    this.error = h(".alert", { role: "alert", hidden: true }, this.message,
      iconButton("close", "Dismiss", () => app.edit({ op: "dismiss" })));
    this.sources = h(".sources");
    const answer = (wanted) => () => { app.link.answerOffer(wanted); app.refresh(); };
    this.offer = h(".offer", { hidden: true }, h("span", {}, "This browser holds boxes that you edited in another tab."),
      h("button.link", { onclick: answer(true) }, "Bring them back"), h("button.link", { onclick: answer(false) }, "No thanks"));
    this.element = h(".notices", {}, this.error, this.offer, this.sources);
  }

  update() {
    const { data, link, editable } = this.app;
    const error = link.pending.length ? "" : data.error;
    write(this.message, error || (link.unsaved ? UNSAVED : ""));
    reveal(this.offer, link.earlier.length && !data.lesson);
    reveal(this.error, this.message.textContent);
    rebuild(this.sources, [data.key, data.sources, editable], () =>
      editable ? data.sources.map((source, at) => this.source(source, at)) : []);
  }

  source({ file, format, order, normalised, truths, candidates, assumed }, source) {
    if (!truths && !candidates) return null;
    const { app } = this;
    const reread = (changes) => app.edit({ op: "reread", source, order, normalised, ...changes });
    return h(".source", {},
      h("span.file", { title: file }, h("b", {}, file), ` (${format})`),
      h("span.quiet", {}, assumed ? "guessed to be" : "read as"),
      segments(`Layout of ${file}`, app.data.orders, (chosen) => reread({ order: chosen })).show(order),
      segments(`Unit of ${file}`, { false: "pixels", true: "normalised" },
        (chosen) => reread({ normalised: chosen === "true" })).show(normalised),
      segments(`Kind of ${file}`, { false: "candidates", true: "truths" },
        (chosen) => app.edit({ op: "kind", source, truth: chosen === "true" })).show(truths && candidates ? "" : truths > 0));
  }
}
