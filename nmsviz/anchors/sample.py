"""The anchors that one training step looks at."""

import numpy as np

from nmsviz.anchors.assign import Assignment, Label
from nmsviz.core.arrays import Ints

SIZE = 256


def sample(found: Assignment, rng: np.random.Generator) -> Ints:
    """Ascending anchor numbers: at most half positive, the rest negative while there are any."""

    def drawn(label: Label, most: int) -> Ints:
        pool = np.flatnonzero(found.labels == label)
        return rng.choice(pool, min(most, len(pool)), replace=False)

    positives = drawn(Label.POSITIVE, SIZE // 2)
    return np.sort(np.append(positives, drawn(Label.NEGATIVE, SIZE - len(positives))))
