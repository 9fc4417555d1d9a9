"""Patches: grids, padding, extraction, scores and stitching."""
