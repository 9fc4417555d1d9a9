"""The names that both the supervisor and the workers know."""

# The timed jobs, most important first: where time runs out, it is the last that are left undone.
JOBS = (
    *("compare", "stats-int16", "extract", "stitch-mean", "stats-f32", "stitch-gaussian", "score", "transform"),
    *("components", "morphological", "case-stats", "compare-odd", "compare-batch", "compare-deepmind"),
    *("compare-failed", "windows-to-labels", "argmax", "extract-scaled", "keep-largest", "sample", "shapes"),
    *("overlaps", "lesions"),
)

# Every public function that can run on a GPU.
OPERATIONS = (
    *("compare", "surface_points", "label_stats", "case_stats", "components", "distance_transform"),
    *("morphological_hausdorff", "morphological_table", "morphological_map", "pad", "overlaps", "compare_lesions"),
    *("Grid.extract", "Grid.batches", "Grid.score", "Grid.stitch", "Grid.write_back", "Grid.sample"),
    *("Stitcher", "argmax", "keep_largest", "remove_small", "fill_holes", "label_shapes"),
)

PEERS = ("torch", "CuPy", "MONAI")
# In a dry run, the code for CuPy runs on NumPy and SciPy, under a name that says so.
DRY_RUN_PEERS = ("torch", "SciPy", "MONAI")
