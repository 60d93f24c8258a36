// What Explore draws on the picture, view by view.

import { FATE_COLOURS, KEPT, OVER_CAP, REMOVED } from "./fates.js";
import { DASHED, DOTTED, group, label, outline, photo, shade } from "./paint.js";
import { best, many } from "./raster.js";
import { TRUTH } from "./scene.js";

// Past these many, bold and faint boxes are written as pixels.
const STROKED = 1200, STROKED_FAINT = 300;

export function paintExplore(pane, at, page) {
  const { app, fates, stops } = page, { scene, view } = app, stop = stops[at] ?? stops[0];
  const shown = (fate, where = stop) => fates.having(fate, where).filter((i) => scene.present(i));
  const spotlight = page.why.spotlight(stop) ?? page.steps.spotlight;
  photo(pane, app, 0.22);
  // Placed first, so that the other labels make way.
  for (const [i, colour] of spotlight?.boxes ?? []) label(pane, scene.box(i), scene.captions(i), colour, { always: true });
  if (spotlight?.division?.box) label(pane, spotlight.division.box, [spotlight.caption], "changed", { inside: true, always: true });
  const style = spotlight?.pinned ? { alpha: 0.55, labels: false } : {};

  if (page.steps.now) {
    paintStep(pane, page, style);
  } else if (page.judging && !(view.name === "before" && at === 0)) {
    const kept = shown(KEPT), wrong = (i) => fates.judged(i, stop) === "false";
    const missed = scene.truths.filter((i) => page.isMissed(i, stop));
    for (const i of missed.length <= 12 && !spotlight?.pinned ? missed : []) label(pane, scene.box(i), ["missed"], "changed");
    bold(pane, scene, kept.filter((i) => !wrong(i)), "kept", { ...style, labels: kept.length <= 8 && style.labels });
    bold(pane, scene, missed, "changed", { ...style, dash: DOTTED, width: 2.5, labels: false });
    bold(pane, scene, kept.filter(wrong), "error", { ...style, dash: DASHED });
  } else if (view.name === "compare") {
    const kept = shown(KEPT), onlyHere = (i) => fates.of(i, stops[1 - at]) !== KEPT;
    const changed = kept.filter(onlyHere);
    bold(pane, scene, kept.filter((i) => !onlyHere(i)), "kept", { ...style, labels: !changed.length && style.labels });
    faint(pane, scene, shown(KEPT, stops[1 - at]).filter((i) => fates.of(i, stop) !== KEPT), "changed", DOTTED, { alpha: 0.6, labels: false });
    bold(pane, scene, changed, "changed", { ...style, width: 3 });
  } else if (view.name === "before" && at === 0) {
    entering(pane, page, "plain");
  } else {
    if (view.name !== "before") {
      if (fates.passing > STROKED_FAINT) entering(pane, page, "removed");
      else faint(pane, scene, shown(REMOVED), "removed", DASHED, style);
      if (app.data.cap !== null) faint(pane, scene, shown(OVER_CAP), "ignored", DOTTED, style);
    }
    bold(pane, scene, shown(KEPT), "kept", style);
  }
  if (view.truths) bold(pane, scene, scene.truths, "truth", { ...style, dash: DASHED, labels: scene.ranked && scene.truths.length > 8 ? false : style.labels });
  group(pane, scene, scene.drawn, "plain");
  if (spotlight) paintSpotlight(pane, scene, spotlight);
  const hovered = scene.find(app.hovered);
  if (hovered >= 0) {
    const colour = scene.is(hovered, TRUTH) ? "truth" : FATE_COLOURS[fates.of(hovered, stop)];
    shade(pane, scene.box(hovered), colour, 0.18);
    outline(pane, [scene.box(hovered)], colour, { width: 3 });
  }
}

function bold(pane, scene, positions, colour, style) {
  if (positions.length <= STROKED) return group(pane, scene, positions, colour, style);
  // So many would paint the picture over: the best stand out, and the rest let it through.
  many(pane, scene.xyxy, positions, colour, 0.4 * (style.alpha ?? 1));
  group(pane, scene, positions.slice(0, 60), colour, { ...style, labels: false });
}

function faint(pane, scene, positions, colour, dash, { alpha = 1, labels } = {}) {
  if (scene.ranked <= 12) group(pane, scene, positions, colour, { dash, alpha, labels });
  else if (positions.length > STROKED_FAINT) many(pane, scene.xyxy, positions, colour, 0.4 * alpha);
  else outline(pane, positions.map((i) => scene.box(i)), colour, { width: 1, halo: false, dash, alpha: 0.85 * alpha });
}

/** Every box that enters NMS. It does not depend on the threshold, so it is drawn once. */
function entering(pane, { app: { scene }, fates: { passing } }, colour) {
  if (passing <= STROKED_FAINT) {
    return faint(pane, scene, Array.from({ length: passing }, (_, i) => i).filter((i) => scene.present(i)), colour, []);
  }
  pane.layer("entering", `${scene.version} ${passing} ${colour}`, () => best(pane, scene, passing, colour, passing < 3000 ? 0.5 : 0.22));
}

function paintStep(pane, { app: { scene }, fates, steps, stops: [stop] }, style) {
  const queue = [], kept = [], going = [];
  for (let i = 0; i < fates.passing; i++) {
    if (steps.waiting(i)) queue.push(i);
    else if (fates.of(i, stop) === KEPT) kept.push(i);
    else if (steps.trace.remover[i] === steps.now.picked) going.push(i);
  }
  faint(pane, scene, queue, "plain", [], { alpha: steps.now.picked === undefined ? 1 : 0.5 });
  bold(pane, scene, going, "removed", { dash: DASHED, width: 1.5, halo: false, labels: going.length < 4 });
  bold(pane, scene, kept, "kept", steps.now.rival === undefined ? style : { labels: false });
}

function paintSpotlight(pane, scene, { boxes, division }) {
  if (division?.box) shade(pane, division.box, "changed", 0.38);
  for (const [i, colour] of boxes.toReversed()) {
    outline(pane, [scene.box(i)], colour, { width: 3, dash: colour === "removed" ? DASHED : [] });
  }
}
