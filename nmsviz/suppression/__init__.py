"""Greedy non-maximum suppression: at one threshold, at all of them, and explained."""
