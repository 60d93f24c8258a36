// What Explore draws on the picture, view by view.

import { KEPT, OVER_CAP, REMOVED } from "./fates.js";
import { DASHED, DOTTED, group, label, outline, photo, shade } from "./paint.js";
import { best, many } from "./raster.js";
import { TRUTH } from "./scene.js";

// Past these many, bold and faint boxes are written as pixels.
const STROKED = 1200, STROKED_FAINT = 300;

export function paintExplore(pane, at, page) {
  const { app, sides } = page, { scene, view } = app, fates = sides[at] ?? sides[0], left = fates.leaving(scene);
  const shown = (fate, side = fates) => side.having(fate).filter((i) => scene.present(i));
  const spotlight = page.why.spotlight(fates) ?? page.steps.spotlight, lit = spotlight?.scene ?? scene;
  photo(pane, app, 0.22);
  // Placed first, so that the other labels make way.
  for (const [i, colour] of spotlight?.boxes ?? []) label(pane, lit.box(i), lit.captions(i), colour, { always: true });
  if (spotlight?.division?.box) label(pane, spotlight.division.box, [spotlight.caption], "changed", { inside: true, always: true });
  const style = spotlight?.pinned ? { alpha: 0.55, labels: false } : {};

  if (page.steps.now) {
    paintStep(pane, page, style);
  } else if (view.name === "before" && at === 0) {
    entering(pane, page, "plain");
  } else if (page.judging) {
    const kept = shown(KEPT), wrong = (i) => fates.verdict(i) === "false";
    const missed = scene.truths.filter((i) => page.isMissed(i, fates));
    for (const i of missed.length <= 12 && !spotlight?.pinned ? missed : []) label(pane, scene.box(i), ["missed"], "changed");
    bold(pane, left, kept.filter((i) => !wrong(i)), "kept", { ...style, labels: kept.length <= 8 && style.labels });
    bold(pane, scene, missed, "changed", { ...style, dash: DOTTED, width: 2.5, labels: false });
    bold(pane, left, kept.filter(wrong), "error", { ...style, dash: DASHED });
  } else if (view.name === "compare") {
    const other = sides[1 - at], kept = shown(KEPT), onlyHere = (i) => other.of(i) !== KEPT, changed = kept.filter(onlyHere);
    bold(pane, left, kept.filter((i) => !onlyHere(i)), "kept", { ...style, labels: !changed.length && style.labels });
    faint(pane, scene, shown(KEPT, other).filter((i) => fates.of(i) !== KEPT), "changed", DOTTED, { alpha: 0.6, labels: false });
    bold(pane, left, changed, "changed", { ...style, width: 3 });
  } else {
    if (view.name !== "before") {
      if (fates.passing > STROKED_FAINT) entering(pane, page, "removed");
      else faint(pane, scene, shown(REMOVED), "removed", DASHED, style);
      if (fates.run.cap !== null) faint(pane, left, shown(OVER_CAP), "ignored", DOTTED, style);
    }
    const kept = shown(KEPT), decayed = (i) => left.scores[i] < scene.scores[i] * 0.8 && fates.soft;
    bold(pane, left, kept.filter((i) => !decayed(i)), "kept", style);
    if (fates.soft) bold(pane, left, kept.filter(decayed), "kept", { width: 1, alpha: 0.8, ...style });
  }
  if (view.truths) bold(pane, scene, scene.truths, "truth", { ...style, dash: DASHED, labels: scene.ranked && scene.truths.length > 8 ? false : style.labels });
  group(pane, scene, scene.drawn, "plain");
  if (spotlight) paintSpotlight(pane, lit, spotlight);
  const hovered = scene.find(app.hovered);
  if (hovered >= 0) {
    const colour = scene.is(hovered, TRUTH) ? "truth" : page.colourOf(hovered, fates);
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

function paintStep(pane, { steps: { now, script } }, style) {
  const { queue = [], going = [], kept = [] } = Object.groupBy(script.entering, (i) => now.state(i) || "gone");
  faint(pane, now.scene, queue, "plain", [], { alpha: now.picked === undefined ? 1 : 0.5 });
  bold(pane, now.scene, going, "removed", { dash: DASHED, width: 1.5, halo: false, labels: going.length < 4 });
  bold(pane, now.scene, kept, "kept", now.rival === undefined ? style : { labels: false });
}

function paintSpotlight(pane, scene, { boxes, division, members = [] }) {
  if (division?.box) shade(pane, division.box, "changed", 0.38);
  outline(pane, members.slice(0, 300), "removed", { width: 1.5, dash: DASHED });
  for (const [i, colour] of boxes.toReversed()) {
    outline(pane, [scene.box(i)], colour, { width: 3, dash: ["removed", "error"].includes(colour) ? DASHED : [] });
  }
}
