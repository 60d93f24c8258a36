"""Anchor grids, and what training makes of each anchor."""
