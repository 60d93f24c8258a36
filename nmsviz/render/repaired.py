"""A repaired copy of a dataset, with its list of changes."""

from pathlib import Path

from nmsviz.auditing.repair import Change, Repair
from nmsviz.core.dataset import File
from nmsviz.core.spreadsheet import to_csv
from nmsviz.render.audit_words import short
from nmsviz.render.captions import counted
from nmsviz.sources.converting import BY_EXTENSION, convert
from nmsviz.sources.patching import patched
from nmsviz.sources.writing import Tree, content_of, require_new, write_new

CHANGES = "nmsviz-changes.csv"


def changes_csv(made: Repair) -> bytes:
    return to_csv(
        Change._fields, (change._replace(file=short(change.file)) for change in made.changes)
    )


def repaired_copy(made: Repair, pictures: bool = True) -> tuple[dict[str, bytes | File], list[str]]:
    """The dataset's files with the list of changes beside them, and notes on what was not kept."""
    tree, notes = patched(made.revision, pictures)
    return tree | {CHANGES: changes_csv(made)}, notes


def still_wrong(made: Repair) -> list[str]:
    listed = ", ".join(f"{title.lower()} ({count:,})" for title, count in made.left.items())
    return [f"The copy still has these errors, which need you: {listed}."] if listed else []


def write_repair(made: Repair, out: Path) -> list[str]:
    """A folder or a zip of everything; or, for a .json or .csv name, the labels alone."""
    if to := BY_EXTENSION.get(out.suffix.lower()):
        listing = out.with_suffix(".changes.csv")
        require_new(listing)
        content, notes = _labels_alone(made, to)
        write_new(out, content)
        write_new(listing, changes_csv(made))
    else:
        listing, (tree, notes) = out / CHANGES, repaired_copy(made)
        write_new(out, tree)
    wrote = f"Wrote {out}, with {counted(len(made.changes), 'change')} listed in {listing}."
    return [wrote, *notes, *still_wrong(made)]


def _labels_alone(made: Repair, to: str) -> tuple[bytes | Tree, list[str]]:
    """The one label file, patched, if it is in the format asked for; else a conversion."""
    opened = made.revision.opened
    files = {source.file.removesuffix(".gz") for source in opened.sources}
    if len(files) == 1 and opened.formats == [{"coco": "COCO", "csv": "table"}[to]]:
        tree, notes = patched(made.revision, pictures=False)
        if not notes:
            return content_of(tree[max(filter(files.pop().endswith, tree), key=len)]), []
    content, notes = convert(made.revision.revised, to)
    return content, [
        "The labels are written anew, with only their boxes, classes and sizes.",
        *notes,
    ]
