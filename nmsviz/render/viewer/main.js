// The entry: mounts the right page in `parent`, and hands it each reply.

import { Anchors } from "./anchors.js";
import { App } from "./app.js";
import { h } from "./dom.js";
import { Edges } from "./edges.js";
import { Explore } from "./explore.js";
import { Link, NoLink } from "./link.js";
import { unpack } from "./packet.js";
import { STYLES } from "./styles.js"; // render/bundle.py makes it from the CSS files

const PAGES = { explore: Explore, anchors: Anchors, edges: Edges };
let link, active; // both outlive a page switch

document.addEventListener("keydown", (event) => {
  const ours = event.target === document.body || event.composedPath().includes(active?.element);
  if (ours && active?.element.isConnected) active.key(event);
});

/** Files dropped on the picture go to the page's own drop zone. */
function forwardDrops(element) {
  element.ondragover = (event) => event.preventDefault();
  element.ondrop = (event) => {
    event.preventDefault();
    const input = document.querySelector('input[type="file"]');
    if (!input || !event.dataTransfer.files.length) return;
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  };
}

export function show(parent, bytes, send) {
  const data = unpack(bytes);
  link ??= send ? new Link(() => active?.refresh()) : new NoLink();
  const ready = link.receive(data, send);
  if (!parent.querySelector(".holder")) parent.append(h("style", {}, STYLES), h(".holder"));
  const holder = parent.querySelector(".holder");
  if (!PAGES[data.page]) return; // a page without a picture only keeps the backup current
  if (!ready) {
    if (!holder.app) holder.replaceChildren(h(".viewer.restoring", {}, "Bringing back your work…"));
    return;
  }
  if (holder.app?.data.page !== data.page || holder.app.data.lesson?.key !== data.lesson?.key) {
    holder.app = new App(link, PAGES[data.page], data);
    holder.replaceChildren(holder.app.element);
    forwardDrops(holder);
  }
  active = holder.app;
  active.receive(data);
}
