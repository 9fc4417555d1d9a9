"""Prints a line for each column of each case of test_python.jl. The arrays come on stdin, in Julia's order."""

import sys

import numpy as np

import medvox

SHAPE, SPACING = (7, 6, 5), (0.7, 1.3, 2.9)
volumes = np.frombuffer(sys.stdin.buffer.read(), np.uint8).reshape((*SHAPE, 4), order="F")
volumes = np.ascontiguousarray(np.moveaxis(volumes, -1, 0))
pred, ref, image = volumes[0], volumes[1], volumes[2:]

case = medvox.case_stats(image, ref, SPACING, components=True, histogram_bins=3)
summary = medvox.Summary([case])
grid = medvox.Grid(SHAPE, 3, max_offset=2, seed=5).select(count=4, order="random", seed=6)
tables = {
    **{c: medvox.compare(pred, ref, SPACING, tolerance=1, convention=c) for c in ("monai", "medpy", "deepmind", "itk")},
    "points": medvox.surface_points(pred, ref, SPACING, [1], convention="deepmind"),
    "components": medvox.components(ref, 6),
    "morphological": medvox.morphological_table(pred, ref),
    "grid": {f"start_{axis}": starts for axis, starts in enumerate(grid.locations.T)},
    **{f"case_{name}": getattr(case, name) for name in ("geometry", "crop", "labels", "components", "histogram")},
    **{f"summary_{name}": getattr(summary, name) for name in ("geometry", "pooled", "labels", "label_geometry")},
}
for name, table in tables.items():
    for column, values in (table if isinstance(table, dict) else table.to_dict()).items():
        print(name, column, *values)
