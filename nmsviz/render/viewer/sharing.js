// Taking a view away: its link, or a picture of it with its legend.

import { h } from "./dom.js";

export async function copyLink(app) {
  await app.link.saving;
  const note = app.data.linkNote;
  // Served to a class over plain HTTP, a page may not write to the clipboard.
  const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  app.tell(`${copied ? "The link is copied." : "Copy the link from the address bar."} ${note}`);
}

export function savePicture(app) {
  const { stage: { panes, element }, data } = app, whole = element.getBoundingClientRect(), ratio = 2, LINE = 26;
  const shown = (part) => part.checkVisibility() && part.innerText.trim();
  const captions = [...app.element.querySelectorAll(".count, .sentence, .telling .division, .slider .legend")].filter(shown);
  const marks = [...app.element.querySelectorAll(".key > span, .tally .main")].filter(shown);
  const canvas = h("canvas", { width: ratio * whole.width, height: ratio * (whole.height + 6 * LINE) }), context = canvas.getContext("2d");
  context.scale(ratio, ratio);
  context.fillStyle = "#fff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  Object.assign(context, { font: "15px system-ui, sans-serif", fillStyle: "#1b2430", textBaseline: "middle" });
  for (const pane of panes) {
    const { left, top, width, height } = pane.canvas.getBoundingClientRect();
    context.drawImage(pane.canvas, left - whole.left, top - whole.top, width, height);
    context.fillText(pane.title.textContent, left - whole.left + 8, top - whole.top - 12);
  }
  let x = 8, y = whole.height + LINE / 2 + 4;
  for (const part of [...captions, ...marks]) {
    const swatch = part.querySelector(".swatch"), text = part.innerText.replace(/\s+/g, " ").trim();
    const width = context.measureText(text).width + (swatch ? 22 : 0);
    if (x > 8 && (x + width > whole.width || part === marks[0])) [x, y] = [8, y + LINE];
    context.fillStyle = swatch ? getComputedStyle(swatch).borderTopColor : "transparent";
    context.fillRect(x, y - 6, 16, 12);
    context.fillStyle = "#1b2430";
    context.fillText(text, x + (swatch ? 22 : 0), y);
    x += width + 22;
  }
  const cropped = h("canvas", { width: canvas.width, height: ratio * (y + LINE / 2 + 4) });
  cropped.getContext("2d").drawImage(canvas, 0, 0);
  h("a", { download: `${data.name.replace(/\.\w+$/, "")}.${data.page}.png`, href: cropped.toDataURL() }).click();
}
