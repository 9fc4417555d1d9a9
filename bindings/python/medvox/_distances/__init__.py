"""Distances: between surfaces, to a mask, and in dilations."""
