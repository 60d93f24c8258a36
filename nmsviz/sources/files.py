"""Paths, folders, archives and uploads, as one flat list of lazily read files."""

import gzip
import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from nmsviz.core import limits
from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError, quoted

_STRAY = re.compile(r"(^|/)(__MACOSX/|\.[^/.]|(thumbs\.db|desktop\.ini)$)", re.IGNORECASE)
_READ_ERRORS = (
    OSError,
    EOFError,
    zlib.error,
    zipfile.BadZipFile,
    RuntimeError,
    ValueError,
    MemoryError,
)


def in_memory(name: str, data: bytes) -> File:
    return File(name.replace("\\", "/"), lambda: data)


def base_name(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]


def suffix(name: str) -> str:
    """The lower-case extension with its dot, looking through `.gz`."""
    _, dot, extension = base_name(name).lower().removesuffix(".gz").rpartition(".")
    return dot + extension if dot else ""


def text(file: File) -> str:
    """Unicode only: short files in legacy code pages cannot be told apart."""
    data = file.read()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        place = f"line {data.count(10, 0, error.start) + 1}"
        message = 'this is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").'
        raise InputError(message, file.name, place) from None


def common_folder(files: Iterable[File]) -> str:
    folders = {file.name.rpartition("/")[0] for file in files}
    return "/".join(os.path.commonprefix([folder.split("/") for folder in folders]))  # noqa: RUF071


def on_disk(path: Path) -> Iterator[File]:
    """A file, or every file below a folder."""
    if not path.exists():
        raise InputError("no such file or folder. Check the path.", str(path))
    if not path.is_dir():
        yield _stored(path.as_posix())
        return
    seen = set()
    for folder, folders, names in os.walk(path, followlinks=True):  # "images" is often a link
        real = os.path.realpath(folder)
        folders[:] = sorted(
            name for name in folders if not _STRAY.search(name + "/") and real not in seen
        )
        prefix = (Path(folder).as_posix() + "/").removeprefix("./")
        if real not in seen:
            yield from (_stored(prefix + name) for name in sorted(names) if not _STRAY.search(name))
        seen.add(real)


def unpacked(files: Iterable[File]) -> Iterator[File]:
    """Open zips and gzipped files. Nothing is written to disk, so no member can escape."""
    for file in files:
        for member in _members(file) if file.name[-4:].lower() == ".zip" else [file]:
            if member.name[-3:].lower() == ".gz":
                yield _guarded(member.name, partial(_gunzip, member))
            else:
                yield member


def _stored(path: str) -> File:
    name = path.encode("utf-8", "replace").decode()  # a file's name need not be valid text
    return File(
        name, partial(_checked, name, _read, path, -1), partial(_checked, name, _read, path, 8192)
    )


def _read(path: str, most: int) -> bytes:
    with io.FileIO(path) as stream:
        return stream.read(most)


def _checked(name: str, read: Callable[..., bytes], *arguments: object) -> bytes:
    try:
        return read(*arguments)
    except InputError:
        raise
    except _READ_ERRORS as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read ({reason}). Copy it again.", name) from None


def _guarded(name: str, read: Callable[[], bytes]) -> File:
    return File(name, partial(_checked, name, read))


def _members(file: File) -> Iterator[File]:
    data = file.read()
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _READ_ERRORS as error:
        raise InputError(f"not a readable zip ({error}). Zip it again.", file.name) from None
    entries = [entry for entry in archive.infolist() if entry.filename[-1:] not in "/"]
    if len(entries) > limits.UNPACKED_FILES:
        raise _too_large(file, f"{limits.UNPACKED_FILES:,} files")
    if sum(entry.file_size for entry in entries) > limits.UNPACKED_BYTES:
        raise _too_large(file)
    for entry in sorted(entries, key=lambda entry: entry.filename):
        name = entry.filename.replace("\\", "/")
        if ".." in name.split("/"):
            raise InputError(
                f"{quoted(name)} climbs out of its folder. Zip the folder itself.", file.name
            )
        if not _STRAY.search(name):
            yield _guarded(f"{file.name}/{name}", partial(archive.read, entry))


def _gunzip(file: File) -> bytes:
    data, size = file.read(), 0
    with gzip.open(io.BytesIO(data)) as stream:
        # Deflate swells at most 1,032 times. Measure first, keeping nothing, if that could be too
        # much.
        while len(data) * 1032 > limits.UNPACKED_BYTES and (chunk := stream.read(1 << 22)):
            if (size := size + len(chunk)) > limits.UNPACKED_BYTES:
                raise _too_large(file)
        stream.seek(0)
        return stream.read()


def _too_large(file: File, limit: str = f"{limits.UNPACKED_BYTES / 1e9:g} GB") -> InputError:
    return InputError(f"unpacks to more than {limit}. Unpack it and open the folder.", file.name)
