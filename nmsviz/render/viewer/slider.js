// A slider with 101 stops. Moving it only redraws; Python hears of it on release.

import { h, reveal, svg, write } from "./dom.js";

export class Slider {
  /** `ends` say what each end does; `release(stop)` is called once a drag is over. */
  constructor(app, { name, ends, release }) {
    this.dragged = null;
    this.input = h("input", {
      type: "range", min: 0, max: 1, step: 0.01, "aria-label": name,
      oninput: () => {
        this.dragged = Math.round(this.input.value * 100);
        app.refresh();
      },
      onchange: () => {
        this.dragged = null;
        release(Math.round(this.input.value * 100));
      },
      // A drag that ends where it began fires no change.
      onpointerup: () => setTimeout(() => { this.dragged = null; app.refresh(); }),
    });
    this.value = h("b.value");
    this.path = svg("path", {});
    this.mark = h(".mark");
    this.curve = h(".curve", { title: "Boxes kept at each threshold", hidden: true },
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true }, this.path), this.mark);
    this.name = h("span", {}, name);
    this.ends = [h("span.end", {}, ends[0]), h("span.end.high", {}, ends[1])];
    this.element = h(".slider", {},
      h(".legend", {}, this.name, this.value),
      this.ends[0], h(".track", {}, this.curve, this.input), this.ends[1]);
  }

  /** The stop in force: the one under the thumb during a drag, else `settled`. */
  at(settled) {
    return this.dragged ?? settled;
  }

  rename(name, ends) {
    if (this.input.ariaLabel !== name) this.input.ariaLabel = name;
    [this.name, ...this.ends].forEach((element, at) => write(element, [name, ...ends][at]));
  }

  show(stop, text, counts) {
    if (Math.round(this.input.value * 100) !== stop) this.input.value = stop / 100;
    this.input.style.setProperty("--at", stop / 100);
    write(this.value, text);
    reveal(this.curve, counts);
    if (!counts) return;
    const most = Math.max(...counts, 1), height = (count) => 100 - (96 * count) / most;
    const outline = `M0 100${Array.from(counts, (count, k) => `L${k} ${height(count).toFixed(1)}`).join("")}V100`;
    if (outline !== this.outline) this.path.setAttribute("d", (this.outline = outline));
    Object.assign(this.mark.style, { left: `${stop}%`, top: `${height(counts[stop])}%` });
  }
}
