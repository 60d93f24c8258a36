"""A CSV or TSV file with some rows changed, and its other rows and columns as they were."""

import csv
import io
from codecs import BOM_UTF8

import numpy as np

from nmsviz.core.dataset import File
from nmsviz.core.spreadsheet import guarded
from nmsviz.sources.files import text
from nmsviz.sources.formats import delimited, table
from nmsviz.sources.patchers.revision import Patch, Revision
from nmsviz.sources.writers.common import plain


def can_patch(file: File) -> bool:
    """Not a table split at spaces, nor one with a whole box in one cell."""
    return delimited.parse(text(file), file.name).separator is not None


def patched(file: File, patch: Patch, revision: Revision) -> bytes:
    content, opened, revised = text(file), revision.opened, revision.revised
    parsed = delimited.parse(content, file.name)
    (found, width), separator = table.columns_of(parsed, file.name), str(parsed.separator)
    layout = next(source.layout for source in revised.sources if source.file == file.name)
    mark = (
        ","
        if any("," in "".join(row[at : at + 1]) for row in parsed.rows for at in found.box)
        else "."
    )
    reader = csv.reader(io.StringIO(content, None), delimiter=separator, skipinitialspace=True)
    records: dict[int, list[str]] = {}
    for cells in reader:
        records[reader.line_num] = cells
    if (named := found.roles.get("image")) is not None:  # a dropped row may hold a merged cell
        for row, filled in zip(parsed.places, table.unmerged(parsed, found), strict=True):
            records[row][named : named + 1] = filled[named : named + 1]

    rows = patch.rows | dict(enumerate(patch.added, reader.line_num + 1))
    for row, box in rows.items():
        if box < 0:
            del records[row]
            continue
        cells, image, old = records.setdefault(row, []), revised.image[box], revision.origin[box]
        cells += [""] * (width - len(cells))
        size, label = revised.images.sizes[image], revised.boxes.label(box)
        values = layout.written(revised.boxes.xyxy[[box]], np.nan_to_num(size, nan=1))[0].round(10)
        for at, value in zip(found.box, values.tolist(), strict=True):
            cells[at] = str(plain(value)).replace(".", mark)
        known = {"label": guarded(label)} if old < 0 or label != opened.boxes.label(old) else {}
        if old < 0:
            truth = revised.boxes.truth[box]
            known |= {"image": revised.images.names[image], "split": revised.images.splits[image]}
            known |= {"kind": "truth"} if truth else {"score": str(revised.boxes.scores[box])}
            if not np.isnan(size[0]):
                known |= {"width": f"{size[0]:.0f}", "height": f"{size[1]:.0f}"}
        for role in known.keys() & found.roles.keys():
            cells[found.roles[role]] = known[role]

    buffer, ending = io.StringIO(), "\r\n" if "\r\n" in content else "\n"
    csv.writer(buffer, delimiter=separator, lineterminator=ending).writerows(records.values())
    return buffer.getvalue().encode("utf-8-sig" if file.read()[:3] == BOM_UTF8 else "utf-8")
