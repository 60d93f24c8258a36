"""From what the user gave to truths and candidates that can be compared."""

from collections.abc import Mapping

from nmsviz.core.dataset import Dataset
from nmsviz.sources.truths import as_truths, scored_labels
from nmsviz.tuning.class_map import aligned
from nmsviz.tuning.pairing import Paired, joined, paired


def line_up(
    truth: Dataset,
    candidates: Dataset | None = None,
    classes: str | Mapping[str, str] | None = None,
) -> Paired:
    for dataset in filter(None, (truth, candidates)):
        dataset.require_sound()
    apart = candidates is not None and candidates is not truth
    labels = scored_labels(truth)
    if apart and not truth.boxes.truth.any() and "COCO results" not in truth.formats:
        labels = ~truth.boxes.truth  # they were given as the truth
    truth, notes = as_truths(truth, labels), []
    if labels.any():
        notes.append(f"Labels that carry a score ({labels.sum():,}) count as truths too.")
    if candidates is not None and apart:
        if left_out := int((~truth.boxes.truth).sum()):
            notes.append(
                f"The candidates that lie among the truth's files ({left_out:,}) are left out."
            )
        truth = joined(truth, candidates)
    together = paired(truth)
    dataset, on_classes = aligned(together.dataset, classes)
    return Paired(dataset, together.judged, notes + together.notes + on_classes)
