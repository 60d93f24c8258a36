"""How long work says how far it has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# What is being done, how much is done, and out of how much.
Progress = Callable[[str, int, int], None]


def silent(doing: str, done: int, total: int) -> None:
    pass


@contextmanager
def in_terminal() -> Iterator[Progress]:
    """A bar on standard error, if somebody is watching it."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Working", total=None)
        yield lambda doing, done, total: bar.update(
            task, description=doing, completed=done, total=total
        )
