// Box arithmetic for display and for the pointer. Nothing here decides a box's fate.

export const area = (box, extra = 0) => (box[2] - box[0] + extra) * (box[3] - box[1] + extra);

export const ordered = ([x1, y1, x2, y2]) =>
  [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];

/** The intersection of two boxes, and the division that gives their overlap. */
export function division(a, b, extra = 0, measure = "IoU") {
  const box = [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];
  const meet = box[2] - box[0] + extra > 0 && box[3] - box[1] + extra > 0;
  const shared = meet ? area(box, extra) : 0;
  const areas = [area(a, extra), area(b, extra)];
  const total = measure === "IoS" ? Math.min(...areas) : areas[0] + areas[1] - shared;
  const apart = Math.hypot(a[0] + a[2] - b[0] - b[2], a[1] + a[3] - b[1] - b[3]) / 2;
  const diagonal = Math.hypot(Math.max(a[2], b[2]) - Math.min(a[0], b[0]), Math.max(a[3], b[3]) - Math.min(a[1], b[1]));
  const penalty = measure === "DIoU" && diagonal ? (apart / diagonal) ** 2 : 0;
  return { box: meet ? box : null, shared, total, penalty, value: (meet ? shared / total : 0) - penalty };
}

/** How a point lies to a box: null outside, else whether it is within `reach` of an edge. */
export function touch(box, x, y, reach) {
  const [x1, y1, x2, y2] = ordered(box);
  const depth = Math.min(x - x1, x2 - x, y - y1, y2 - y);
  return depth < -reach ? null : { onEdge: depth < reach };
}

/** Each handle: where it is, and which of the box's four numbers it moves. */
export function handles(box) {
  const along = (low, high) => [[box[low], low], [(box[low] + box[high]) / 2, null], [box[high], high]];
  return along(0, 2)
    .flatMap(([x, xAt]) => along(1, 3).map(([y, yAt]) => ({ x, y, xAt, yAt })))
    .filter(({ xAt, yAt }) => xAt !== null || yAt !== null);
}
