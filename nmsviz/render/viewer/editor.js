// The pointer on the picture: select, draw, move, resize, pan and zoom.

import { area, handles, ordered, touch } from "./geometry.js";
import { DASHED, grips, outline } from "./paint.js";

const LIVE_BOXES = 3000; // up to here, Python answers quickly enough to follow a dragged box
const CURSORS = { "0,1": "nwse", "2,3": "nwse", "2,1": "nesw", "0,3": "nesw", "0,": "ew", "2,": "ew" };

export class Editor {
  pointers = new Map();
  gesture = null;

  constructor(app) {
    this.app = app;
    const on = (type, handle, options) =>
      app.stage.element.addEventListener(type, (event) => {
        const pane = app.stage.panes.find(({ canvas }) => canvas === event.target);
        if (pane) handle.call(this, event, pane);
      }, options);
    on("pointerdown", this.down);
    on("pointermove", this.move);
    on("pointerup", this.up);
    on("pointercancel", this.cancel);
    on("pointerout", () => app.hover(null));
    on("contextmenu", (event) => event.preventDefault());
    on("wheel", (event, pane) => {
      event.preventDefault();
      const pace = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
      app.stage.zoom(Math.exp(-event.deltaY * pace), pane.point(event));
    }, { passive: false });
  }

  /** The boxes under a point, the likeliest meant first. */
  stack(pane, [x, y], reach) {
    const { scene, page } = this.app, found = [];
    for (let i = 0; i < scene.count; i++) {
      const { xyxy } = scene, far = reach / pane.scale;
      if (x + far < Math.min(xyxy[4 * i], xyxy[4 * i + 2]) || x - far > Math.max(xyxy[4 * i], xyxy[4 * i + 2])) continue;
      const hit = scene.present(i) && touch(scene.box(i), x, y, far);
      const weight = hit && page.prominence(i, pane);
      if (weight) found.push({ i, weight, onEdge: hit.onEdge, size: Math.abs(area(scene.box(i))) });
    }
    found.sort((a, b) => b.weight - a.weight || b.onEdge - a.onEdge || a.size - b.size);
    return found.map(({ i }) => i);
  }

  /** What a press here would take hold of. */
  target(event, pane) {
    const { app } = this, point = pane.point(event), reach = event.pointerType === "touch" ? 14 : 6;
    const selected = app.scene.find(app.selected), stack = this.stack(pane, point, reach - 2);
    if (selected >= 0 && app.editable && app.page.hasHandles !== false) {
      const distance = ({ x, y }) => Math.hypot(x - point[0], y - point[1]) * pane.scale;
      const [handle] = handles(app.scene.box(selected)).sort((a, b) => distance(a) - distance(b));
      if (distance(handle) <= reach && app.tool === "select") return { stack, i: selected, handle };
      if (touch(app.scene.box(selected), ...point, 0)) return { stack, i: selected };
    }
    // A finger on a box that is not selected is more likely to be panning.
    return { stack, i: event.pointerType === "touch" || !app.editable ? undefined : stack[0] };
  }

  down(event, pane) {
    pane.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, event);
    if (this.pointers.size > 1) return this.abandon();
    const { app } = this, { stack, i, handle } = this.target(event, pane);
    const grabs = i !== undefined && !event.shiftKey;
    const kind = event.button ? "pan" : app.tool !== "select" ? "draw" : grabs ? "change" : "pan";
    this.gesture = { kind, stack, handle, event, start: pane.point(event), moved: false };
    if (kind === "change") {
      Object.assign(this.gesture, { id: app.scene.ids[i], before: app.scene.box(i), number: Date.now() });
    }
  }

  move(event, pane) {
    const { app, gesture, pointers } = this, last = pointers.get(event.pointerId);
    if (!last) return this.point(event, pane);
    pointers.set(event.pointerId, event);
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (pointers.size === 2) {
      const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
      const apart = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
      app.stage.zoom(apart(event) / apart(last), pane.point(other));
      return app.stage.pan(dx / 2, dy / 2);
    }
    if (!gesture) return;
    gesture.moved ||= Math.hypot(event.clientX - gesture.event.clientX, event.clientY - gesture.event.clientY) > 4;
    if (!gesture.moved) return;
    if (gesture.kind === "pan") return app.stage.pan(dx, dy);
    gesture.box = this.dragged(pane.point(event), pane.scale);
    if (gesture.kind === "change") {
      app.selected = gesture.id;
      if (app.scene.count < LIVE_BOXES && !app.link.pending.length) this.send();
    }
    app.refresh();
  }

  dragged([x, y], scale) {
    const { kind, start, handle, before } = this.gesture;
    const digits = Math.max(Math.ceil(Math.log10(scale)), 0); // no finer than the pointer is
    const shift = [x - start[0], y - start[1]].map((value) => Number(value.toFixed(digits)));
    if (kind === "draw") return ordered([...start, x, y].map((value) => Number(value.toFixed(digits))));
    const moves = (at) => !handle || at === handle.xAt || at === handle.yAt;
    const box = before.map((value, at) => (moves(at) ? Number((value + shift[at % 2]).toFixed(8)) : value));
    return handle ? ordered(box) : box;
  }

  send() {
    const { id, box, number } = this.gesture;
    this.gesture.sent = true;
    this.app.edit({ op: "change", id, box, gesture: number });
  }

  up(event, pane) {
    const { app, gesture } = this;
    this.pointers.delete(event.pointerId);
    if (gesture && !gesture.moved && !event.button) {
      // Clicking again reaches the next box underneath.
      const { stack } = gesture, next = stack.indexOf(app.scene.find(app.selected)) + 1;
      const ids = [...stack.slice(next), ...stack.slice(0, next)].map((i) => app.scene.ids[i]);
      const again = this.clicked && Math.hypot(event.clientX - this.clicked.clientX, event.clientY - this.clicked.clientY) < 8;
      if (!again && stack.length) ids.unshift(app.scene.ids[stack[0]]);
      this.clicked = event;
      app.page.click(ids, event, pane);
    } else if (gesture?.box && gesture.kind === "change") {
      this.send();
    } else if (gesture?.box && area(gesture.box) > 0) {
      app.draw(gesture.box);
    }
    this.gesture = null;
    app.refresh();
  }

  cancel(event) {
    this.pointers.delete(event.pointerId);
    this.abandon();
  }

  /** Put back whatever is being dragged. */
  abandon() {
    if (this.gesture?.sent) {
      this.gesture.box = this.gesture.before;
      this.send();
    }
    this.gesture = null;
    this.app.refresh();
  }

  point(event, pane) {
    const { app } = this, { stack, i, handle } = this.target(event, pane);
    const resize = handle && `${CURSORS[[handle.xAt, handle.yAt]] ?? "ns"}-resize`;
    const held = i !== undefined && app.scene.ids[i] === app.selected;
    const selecting = resize || (held ? "move" : stack.length ? "pointer" : "grab");
    pane.canvas.style.cursor = app.tool === "select" ? selecting : "crosshair";
    app.hover(app.tool === "select" && stack.length ? app.scene.ids[stack[0]] : null);
  }

  paint(pane) {
    const { app, gesture } = this, selected = app.scene.find(app.selected);
    if (gesture?.kind === "draw" && gesture.box) {
      outline(pane, [gesture.box], app.tool === "truth" ? "truth" : "plain", { dash: DASHED });
    } else if (selected >= 0 && app.editable && app.tool === "select" && app.page.hasHandles !== false) {
      const box = gesture?.box ?? app.scene.box(selected);
      if (gesture?.box) outline(pane, [box], "plain");
      grips(pane, box);
    }
  }
}
