// Inputs that edit one value of one box, for the table and the card.

import { h } from "./dom.js";

export const CORNERS = ["x1", "y1", "x2", "y2"];

function shown(scene, i, name) {
  if (name === "class") return scene.label(i);
  if (name === "score") return String(Number(scene.scores[i].toPrecision(3)));
  return String(Number(scene.box(i)[CORNERS.indexOf(name)].toFixed(1)));
}

/** `name` is "class", "score" or a corner. The result's `show(i)` points it at a box. */
export function field(app, name) {
  let id, text;
  const input = h(`input.${name === "class" ? "name" : "number"}`, {
    inputMode: name === "class" ? "text" : "decimal", spellcheck: false,
    oninput: () => { input.typing = true; input.setCustomValidity(""); },
    onblur: () => { commit(); input.typing = false; input.value = text; app.refresh(); },
    onkeydown: ({ key }) => {
      if (key === "Escape") input.typing = false;
      if (key === "Escape" || (key === "Enter" && commit())) input.blur();
    },
  });
  if (name === "class") input.setAttribute("list", "classes");

  function commit() {
    const i = app.scene.find(id), typed = input.value.trim();
    if (!input.typing || i < 0) return true;
    const number = typed ? Number(typed.replace(",", ".").replace("−", "-")) : NaN;
    if (name !== "class" && !Number.isFinite(number)) {
      input.setCustomValidity("Type a number, such as 0.75.");
      return input.reportValidity();
    }
    input.typing = false;
    const change = name === "class" ? { label: typed } : name === "score" ? { score: number }
      : { box: app.scene.box(i).with(CORNERS.indexOf(name), number) };
    app.edit({ op: "change", id, ...change });
    return true;
  }

  input.show = (i) => {
    const { scene } = app;
    if (input.typing && scene.ids[i] === id) return;
    if (input.typing) commit();
    [id, text] = [scene.ids[i], shown(scene, i, name)];
    if (input.readOnly === app.editable) input.readOnly = !app.editable;
    if (input.value !== text) input.value = text;
    const label = `${name} of ${scene.title(i)}`;
    if (input.ariaLabel !== label) input.ariaLabel = label;
  };
  return input;
}
