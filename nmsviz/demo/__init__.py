"""Bundled scenes and simulated detector output."""
