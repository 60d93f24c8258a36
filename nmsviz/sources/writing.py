"""Writing files: never over another, and never half."""

import io
import re
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError

Tree = Mapping[str, bytes | File]


def safe(name: str) -> str:
    """A relative path that stays inside its folder, on any system."""
    parts = [re.sub(r'[<>:"|?*\x00-\x1f]', "_", part)[-200:] for part in re.split(r"[/\\]", name)]
    return "/".join(part for part in parts if part.strip(". ")) or "unnamed"


def content_of(item: bytes | File) -> bytes:
    return item.read() if isinstance(item, File) else item


def _zip(tree: Tree, stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, item in tree.items():
            stored = zipfile.ZIP_STORED if name.lower().endswith((".jpg", ".png")) else None
            archive.writestr(safe(name), content_of(item), stored)


def zipped(tree: Tree) -> bytes:
    _zip(tree, buffer := io.BytesIO())
    return buffer.getvalue()


def require_new(path: Path) -> None:
    if path.is_symlink() or (path.exists() and not (path.is_dir() and not any(path.iterdir()))):
        raise InputError(
            "already exists, and is never written over. Choose another name.", str(path)
        )


def write_new(path: Path, content: bytes | Tree) -> None:
    """A file; or a tree of files, as a zip or a folder. It gets its name only when it is whole."""
    require_new(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".nmsviz-", dir=path.parent) as scratch:
            draft = Path(scratch, "draft")
            if isinstance(content, bytes):
                draft.write_bytes(content)
            elif path.suffix.lower() == ".zip":
                with draft.open("wb") as stream:
                    _zip(content, stream)
            else:
                draft.mkdir()
                for name, item in content.items():
                    (draft / safe(name)).parent.mkdir(parents=True, exist_ok=True)
                    (draft / safe(name)).write_bytes(content_of(item))
            require_new(path)
            if path.is_dir():
                path.rmdir()
            draft.rename(path)
    except OSError as error:
        raise InputError(
            f"cannot be written ({error.strerror}). Choose another place.", str(path)
        ) from None
