"""Class names that are probably one class."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable


def gist(name: str) -> str:
    """A name without its case, spacing and punctuation: "Traffic_Light." gives "trafficlight"."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    # Between digits, or as a sign, punctuation tells classes apart: 1-11 and 11-1, A+ and A-.
    return re.sub(r"(?<!\d)[\s_.-]+(?=[^\W\d])|[\s_]+(?!\d)|(?<!\d)[\s_]+|\.$", "", folded)


def look_alikes(names: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[gist(name)].append(name)
    return [group for group in groups.values() if len(group) > 1]
