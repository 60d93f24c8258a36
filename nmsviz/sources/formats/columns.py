"""What the columns of a table mean, from their names or, failing that, their values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nmsviz.core.arrays import Floats
from nmsviz.core.errors import InputError
from nmsviz.core.layout import Order
from nmsviz.sources import numbers
from nmsviz.sources.pictures import SUFFIXES

# A normalised box may hang over the edge, but no pixel box is this small throughout.
NORMALISED_MAX = 1.5
ADD_HEADER = "Add a header row such as x1,y1,x2,y2,score,class."

_LEFT, _TOP = "x1 xmin minx left xtl startx xstart", "y1 ymin miny top ytl starty ystart"
_RIGHT, _BOTTOM = "x2 xmax maxx right xbr endx xend", "y2 ymax maxy bottom ybr endy yend"
_CENTRE = ("cx xc xcenter xcentre centerx centrex", "cy yc ycenter ycentre centery centrey")
_SIZE = ("w width", "h height")
_BOX_NAMES: tuple[tuple[Order | None, tuple[str, ...]], ...] = (
    (Order.CORNERS, ("x0", "y0", "x1", "y1")),
    (Order.CORNERS, (_LEFT, _TOP, _RIGHT, _BOTTOM)),
    (Order.CENTRE_SIZE, (*_CENTRE, *_SIZE)),
    (Order.CORNER_SIZE, (_LEFT + " x0", _TOP + " y0", *_SIZE)),
    (None, ("x", "y", *_SIZE)),
)  # fmt: skip
_ROLE_NAMES = {
    "score": "score scores confidence conf confidences prob probability objectness",
    "label": "classname labelname categoryname class label category classes labels name celltype "
    "type cls classid labelid categoryid species objecttype objectname object tag",
    "image": "filename image imagename imagefile file img imgname imagepath imgpath filepath path "
    "imageid photo picture frame",
    "video": "video videoid videoname sequence sequenceid seq clip camera",
    "width": "imagewidth imgwidth imgw originalwidth xsize width",
    "height": "imageheight imgheight imgh originalheight ysize height",
    "crowd": "iscrowd crowd isgroupof",
    "kind": "kind",
    "split": "split subset",
}
# Where no name is an exact match.
_ROLE_PATTERNS = {
    "score": re.compile("score|conf|prob"),
    "label": re.compile("class|label|categor"),
    "image": re.compile(
        "^(image|img|photo|picture|frame|file)(n[or]|num(ber)?|id|name|i(nde|d)x)$"
    ),
}
BOX_LIST = re.compile(r"(pred|bounding|detection)?b?box(es)?|xyxy|coords?|coordinates|rects?")
_PREFIX = re.compile(r"^(boundingbox|bndbox|bbox|box|bb)(?=.)")
_UNIT = re.compile(r"(?<=.)(px|pixels?|normali[sz]ed|norm|rel)$")


@dataclass(frozen=True)
class Columns:
    """Positions in a row."""

    box: tuple[int, ...]
    order: Order | None  # None where the names do not say
    roles: dict[str, int]
    assumed: bool = False


def plain(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).casefold())


def by_name(header: Sequence[Any]) -> Columns | None:
    """None unless the names include a box's four numbers."""
    at: dict[str, int] = {}
    names = [plain(name) for name in header]
    for position, name in enumerate(names):
        short = _UNIT.sub("", _PREFIX.sub("", name))
        if short not in at or _PREFIX.match(name):  # bbox_width beats the image's width
            at[short] = position
    for order, wanted in _BOX_NAMES:
        found = [next((at[name] for name in names.split() if name in at), -1) for names in wanted]
        if -1 not in found:
            return Columns(
                tuple(found), order or Order.CORNER_SIZE, roles_of(header, found), not order
            )
    if all(str(k) in at for k in range(4)) and any(map(_PREFIX.match, names)):
        found = [at[str(k)] for k in range(4)]  # a list under "bbox", spread over four columns
        return Columns(tuple(found), None, roles_of(header, found), assumed=True)
    return None


def roles_of(header: Sequence[Any], box: Sequence[int] = ()) -> dict[str, int]:
    names = [plain(name) for name in header]
    free = {
        name: position for position, name in reversed(list(enumerate(names))) if position not in box
    }
    roles: dict[str, int] = {}
    for role, known in _ROLE_NAMES.items():
        found = [free[name] for name in known.split() if name in free]
        if pattern := _ROLE_PATTERNS.get(role):
            found += [
                at for name, at in free.items() if pattern.search(name) and at not in roles.values()
            ]
        if found:
            roles[role] = found[0]
    return roles


def by_value(rows: Sequence[Sequence[Any]]) -> Columns:
    """The meaning of columns without names; `rows` are equally long."""
    table = list(zip(*rows[:2000], strict=True))
    numeric = [
        k
        for k, column in enumerate(table)
        if 2 * sum(map(numbers.is_number, column)) >= len(column)
    ]
    roles = {}
    for k in set(range(len(table))) - set(numeric):
        if not all(map(numbers.is_blank, table[k])):
            roles["image" if str(table[k][0]).lower().endswith(SUFFIXES) else "label"] = k
    if not numeric:
        raise InputError("holds no rows of numbers.")
    if not 4 <= len(numeric) <= 6:
        raise InputError(
            f"rows hold {len(numeric)} numbers; a box needs 4, then perhaps a score and a class. "
            + ADD_HEADER
        )
    values = numbers.parse([cell for k in numeric for cell in table[k]])[0].reshape(
        len(numeric), -1
    )
    pattern, order = _pattern(values, named="label" in roles)
    found = dict(zip(pattern, numeric, strict=True))
    roles |= {role: found[key] for key, role in (("s", "score"), ("c", "label")) if key in found}
    return Columns(tuple(found[key] for key in "1234"), order, roles, assumed=True)


def _pattern(values: Floats, named: bool) -> tuple[str, Order | None]:
    """Which numeric column is the box (1234), the score (s) and the class (c)."""
    known = [column[np.isfinite(column)] for column in values]
    whole = [bool((column % 1 == 0).all()) for column in known]
    small = [bool((np.abs(column) <= NORMALISED_MAX).all()) for column in known]
    scorelike = [is_small and not is_whole for is_small, is_whole in zip(small, whole, strict=True)]
    if len(values) == 4:
        return "1234", None
    if not named and whole[0] and all(small[1:5]) and not all(whole[1:4]) and scorelike[-1]:
        return "c1234s"[: len(values)], Order.CENTRE_SIZE  # YOLO
    if len(values) == 5:
        if scorelike[0] and not small[4]:
            return "s1234", None
        if named or not whole[4] or (known[4] == 1).all():
            return "1234s", None
    elif whole[0] and scorelike[1] and not small[4] and not scorelike[5]:
        return "cs1234", None
    elif whole[5] and (small[4] or not whole[4]):
        return "1234sc", None
    elif scorelike[5] and whole[4]:
        return ("1234cs" if _ordered(values[:4].T) or not whole[0] else "c1234s"), None
    raise InputError(
        f"cannot tell which numbers are the box, the score and the class. {ADD_HEADER}"
    )


def _ordered(written: Floats) -> bool:
    """Whether nearly all rows could be corners."""
    backwards = (written[:, 2:] < written[:, :2]).any(axis=1).sum()
    return bool(backwards <= max(len(written) / 4, len(written) > 1))


def likely_order(written: Floats) -> Order:
    return Order.CORNERS if _ordered(written) else Order.CORNER_SIZE


def looks_normalised(written: Floats) -> bool:
    small = (np.abs(written) <= NORMALISED_MAX).all(axis=1)
    return bool(len(written) and small.mean() > 0.9 and (written % 1 != 0).any())
