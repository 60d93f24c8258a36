"""What a path says about an image. Names are only compared, never opened."""

import re
from functools import lru_cache

from nmsviz.sources.pictures import SUFFIXES

_SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:ing|id|idation)?(?![a-z])")


def parts(name: str) -> list[str]:
    return name.casefold().replace("\\", "/").split("/")


def stem(name: str) -> str:
    """What two names of one image share: "C:\\x\\0007.JPG" and 7 both give "7"."""
    base = parts(name)[-1] if "/" in name or "\\" in name else name.casefold()
    if base.endswith(SUFFIXES):
        base = base.rpartition(".")[0]
    return base.lstrip("0") or "0" if base.isdigit() else base


def parent(name: str) -> str:
    """The last folder, which tells one video's frame 7 from another's."""
    return parts(name)[-2] if "/" in name or "\\" in name else ""


def folder(name: str) -> str:
    return name.rpartition("/")[0]


@lru_cache(maxsize=1024)
def split_in(path: str) -> str:
    """The last of train, val and test that it names, if any."""
    found = _SPLIT.findall(path.casefold())
    return str(found[-1]) if found else ""
