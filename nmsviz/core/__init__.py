"""Boxes, overlap, datasets, errors and limits: what every other floor shares."""
