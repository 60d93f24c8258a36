"""The region proposal network's loss (Ren et al. 2015, equation 1), anchor by anchor."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nmsviz.anchors import sample
from nmsviz.anchors.assign import Assignment, Label
from nmsviz.anchors.coder import encode
from nmsviz.anchors.network import Predictions
from nmsviz.core.arrays import Flags, Floats, Ints

Weighting = Literal["paper", "code"]


@dataclass(frozen=True)
class Weights:
    beta: float  # where smooth L1 turns from square to linear
    balance: float  # λ
    classified: int  # what the classification sum is divided by
    regressed: int

    @classmethod
    def of(cls, weighting: Weighting, found: Assignment, sampled: int) -> "Weights":
        if weighting == "code":  # py-faster-rcnn and torchvision agree
            return cls(1 / 9, 1, max(sampled, 1), max(sampled, 1))
        return cls(1, 10, sample.SIZE, sum(lv.rows * lv.columns for lv in found.grid.levels))


@dataclass(frozen=True, eq=False)
class Loss:
    """A row for each sampled anchor. Anchors outside the sample add nothing."""

    anchors: Ints
    positive: Flags  # p*
    log_loss: Floats
    targets: Floats  # (K, 4); 0 for negatives
    smooth_l1: Floats  # (K, 4), already multiplied by p*
    weights: Weights

    @property
    def classification(self) -> Floats:
        return self.log_loss / self.weights.classified

    @property
    def regression(self) -> Floats:
        return np.asarray(
            self.smooth_l1.sum(axis=1) * self.weights.balance / self.weights.regressed
        )


def targets_of(found: Assignment, anchors: Ints) -> Floats:
    """The offsets that turn each anchor into the truth that it overlaps most."""
    truths = found.truths[found.truth[anchors]]
    return encode(truths, found.grid.boxes(anchors), found.preset.extra)


def loss(found: Assignment, sampled: Ints, said: Predictions, weighting: Weighting) -> Loss:
    weights = Weights.of(weighting, found, len(sampled))
    positive, logits = found.labels[sampled] == Label.POSITIVE, said.logits[sampled]
    targets = np.zeros((len(sampled), 4))
    targets[positive] = targets_of(found, sampled[positive])
    error, beta = np.abs(said.offsets[sampled] - targets), weights.beta
    smooth = np.where(error < beta, error**2 / (2 * beta), error - beta / 2) * positive[:, None]
    log_loss = np.logaddexp(0, np.where(positive, -logits, logits))
    return Loss(sampled, positive, log_loss, targets, smooth, weights)
