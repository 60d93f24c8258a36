// A lesson's words beside the picture, with only the controls that it needs.

import { h, rebuild, reveal } from "./dom.js";

export class Lesson {
  constructor(app) {
    this.app = app;
    this.element = h(".lesson", { role: "region", "aria-label": "Lesson" });
  }

  update() {
    const { app } = this, { data: { lesson }, page, view } = app;
    reveal(this.element, lesson);
    if (!lesson) return;
    const wanted = [page.toolbar.element, ...lesson.controls.flatMap((name) => page.parts[name] ?? [])];
    for (const part of [...page.top, ...page.controls, ...page.status, ...page.side]) part.classList.toggle("unwanted", !wanted.includes(part));
    const focused = app.element.getRootNode().activeElement?.textContent;
    rebuild(this.element, [lesson, view.answer], () => {
      const choose = (answer) => {
        if (lesson.trials.length) app.edit({ op: "adjust", changes: lesson.trials[answer] });
        app.look({ answer });
      };
      const option = (words, answer) => h("button", { "aria-pressed": view.answer === answer, onclick: () => choose(answer) }, words);
      const next = lesson.next && h(`button${lesson.solved ? ".primary" : ""}`, { onclick: () => app.edit({ op: "turn", lesson: lesson.next }) }, "Next lesson");
      return [
        h("h2", {}, lesson.title), ...lesson.text.map((text) => h("p.prose", {}, text)),
        h(`.task${lesson.solved ? ".solved" : ""}`, {},
          h("b", {}, lesson.task), lesson.options.length > 0 && h(".segments", {}, ...lesson.options.map(option)),
          h("p", { "aria-live": "polite" }, lesson.feedback), next),
      ];
    });
    if (!app.element.getRootNode().activeElement) [...this.element.querySelectorAll("button")].find((b) => b.textContent === focused)?.focus();
  }
}
