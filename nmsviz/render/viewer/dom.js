// Building elements and wording numbers. Text only ever enters the page as text.

/** h("button.primary", { onclick }, "Label"). Names with a dash, and "role", are attributes. */
export function h(spec, properties = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const ICONS = {
  select: "M5 3l10 7-4.5 1L8 16z",
  candidate: "M3 5h14v10H3z",
  truth: "M3 8V5h3M14 5h3v3M17 12v3h-3M6 15H3v-3M9 5h2M9 15h2",
  scatter: "M3 7h10v9H3zM6 7V4h11v9h-4",
  undo: "M7 4L3 8l4 4M3 8h9a4 4 0 010 8H9",
  redo: "M13 4l4 4-4 4M17 8H8a4 4 0 000 8h3",
  fit: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
  more: "M4 10h.5M10 10h.5M16 10h.5",
  link: "M8.5 11.5l3-3M7 9.5L5 11.5a2.5 2.5 0 003.5 3.5l2-2M13 10.5l2-2A2.5 2.5 0 0011.5 5l-2 2",
  present: "M3 4h14v9H3zM7 17l3-4 3 4",
  close: "M5 5l10 10M15 5L5 15",
  first: "M5 4v12M15 4l-7 6 7 6z",
  back: "M13 4l-6 6 6 6",
  play: "M6 4l10 6-10 6z",
  pause: "M7 4v12M13 4v12",
  forward: "M7 4l6 6-6 6",
  last: "M15 4v12M5 4l7 6-7 6z",
};

export const icon = (name) =>
  svg("svg", { viewBox: "0 0 20 20", class: `icon ${name}`, "aria-hidden": true },
    svg("path", { d: ICONS[name] }));

export const iconButton = (name, label, onclick) =>
  h("button.square", { title: label, "aria-label": label, onclick }, icon(name));

/** Buttons of which one is pressed. `options` maps a value to its label. */
export function segments(label, options, choose) {
  const buttons = Object.entries(options).map(([value, content]) =>
    h("button", { value, onclick: () => choose(value) }, ...[content].flat()));
  const element = h(".segments", { role: "group", "aria-label": label }, ...buttons);
  element.show = (chosen) => {
    for (const button of buttons) press(button, button.value === String(chosen));
    return element;
  };
  return element;
}

export function checkbox(label, change) {
  const input = h("input", { type: "checkbox", onchange: () => change(input.checked) });
  const element = h("label.check", {}, input, ...[label].flat());
  element.show = (checked) => { input.checked = checked; };
  return element;
}

// Writing a value that is already there still costs a layout, and these run on every frame.
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function press(button, pressed) {
  if (button.ariaPressed !== String(pressed)) button.ariaPressed = String(pressed);
}

export function reveal(element, shown) {
  if (element.hidden !== !shown) element.hidden = !shown;
}

/** Replace an element's children, but only when `key` has changed. */
export function rebuild(element, key, build) {
  const text = JSON.stringify(key);
  if (element.builtFor === text) return;
  element.builtFor = text;
  element.replaceChildren(...build().filter(Boolean));
}

export const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
export const whole = (value) => WHOLE.format(value);
export const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
export const stopText = (stop) => (stop / 100).toFixed(2);
export const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** With as many digits as it takes not to read as "0.40 > 0.40". */
export function beside(value, ...thresholds) {
  let digits = 2;
  const confusable = (other) => other !== value && Number(value.toFixed(digits)) === other;
  while (digits < 10 && thresholds.some(confusable)) digits++;
  return value.toFixed(digits);
}
