"""A repaired copy of a dataset, with its list of changes."""

from pathlib import Path

from nmsviz.auditing.repair import Change, Repair
from nmsviz.core.dataset import File
from nmsviz.core.spreadsheet import to_csv
from nmsviz.render.audit_words import short
from nmsviz.render.captions import counted
from nmsviz.sources.converting import BY_EXTENSION, convert
from nmsviz.sources.patching import patched
from nmsviz.sources.writing import Tree, require_new, write_new

CHANGES = "nmsviz-changes.csv"


def changes_csv(made: Repair) -> bytes:
    return to_csv(
        Change._fields, (change._replace(file=short(change.file)) for change in made.changes)
    )


def repaired_copy(made: Repair, pictures: bool = True) -> tuple[dict[str, bytes | File], list[str]]:
    """The dataset's files with the list of changes beside them, and notes on what was not kept."""
    tree, notes = patched(made.revision, pictures)
    return tree | {CHANGES: changes_csv(made)}, notes


def write_repair(made: Repair, out: Path) -> list[str]:
    """A folder or a zip of everything; or, for a .json or .csv name, the labels alone."""
    to, listing = BY_EXTENSION.get(out.suffix.lower()), out / CHANGES
    content: bytes | Tree
    if not to:
        content, notes = repaired_copy(made)
    else:
        listing = out.with_suffix(".changes.csv")
        require_new(listing)
        opened = made.revision.opened
        if (
            to == "coco"
            and opened.formats == ["COCO"]
            and len({s.file for s in opened.sources}) == 1
        ):
            tree, notes = patched(made.revision, pictures=False)
            original = opened.sources[0].file.removesuffix(".gz")
            own = (
                tree["labels.json"]
                if notes
                else next(tree[name] for name in tree if original.endswith(name))
            )
            content = own.read() if isinstance(own, File) else own
        else:
            content, notes = convert(made.revision.revised, to)
    write_new(out, content)
    if to:
        write_new(listing, changes_csv(made))
    return [
        f"Wrote {out}, with {counted(len(made.changes), 'change')} listed in {listing}.",
        *notes,
    ]
