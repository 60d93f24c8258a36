// The counts: a line for each label, which hides it on the map, and beneath it one for each reason.

import { h, rebuild, whole, write } from "./dom.js";

const NAMES = ["positive", "negative", "ignored"];
const SWITCHES = { THRESHOLD: ["threshold_rule", "thresholdRule"], BEST_ANCHOR: ["best_anchor_rule", "bestAnchorRule"] };

export class Tally {
  hidden = new Set();

  constructor(app, page) {
    Object.assign(this, { app, page });
    this.element = h(".tally");
  }

  line(name, tag, ...children) {
    const parts = { name, words: h("span.grow"), count: h("span") };
    parts.element = h(tag, {}, ...children, parts.words, parts.count);
    this.lines.push(parts);
    return parts.element;
  }

  build() {
    const { app, page, hidden } = this;
    this.lines = [];
    return NAMES.flatMap((name) => {
      const main = Object.assign(this.line(name, `button.main.${name}`, h("i.swatch.filled")), {
        title: "Hide or show on the map",
        onclick: () => { hidden.delete(name) || hidden.add(name); app.refresh(); },
      });
      const reasons = app.data.possible.filter((reason) => page.labels.named[reason].label === name).map((reason) => {
        if (!SWITCHES[reason]) return this.line(reason, ".reason");
        const box = h("input", { type: "checkbox", onchange: () => page.rule({ [SWITCHES[reason][0]]: box.checked }) });
        return this.line(reason, "label.reason.rule", box, h(`i.swatch.kept.${reason.toLowerCase()}`));
      });
      return [main, ...reasons];
    });
  }

  update() {
    const { app, page: { labels } } = this;
    rebuild(this.element, app.data.possible, () => this.build());
    for (const { name, words, count, element } of this.lines) {
      write(words, labels.named[name] ? this.page.words(labels.named[name].words) : name[0].toUpperCase() + name.slice(1));
      write(count, whole(labels.count(name)));
      if (SWITCHES[name] && !app.pending("rule").length) element.firstChild.checked = app.data[SWITCHES[name][1]];
      if (NAMES.includes(name)) element.ariaPressed = String(!this.hidden.has(name));
    }
  }
}
