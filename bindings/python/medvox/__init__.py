"""Label statistics, grid patching and surface distances for medical images, on the CPU or an NVIDIA GPU.

Every function and method that reads voxels also takes these keywords:

    device: "cpu", "cuda" or "cuda:N". By default, wherever the inputs are.
    threads: CPU threads. By default, every core.
    progress: A function of the share done, from 0 to 1. If it raises, the call stops and raises that exception.
    stream: A CUDA stream's handle, or a stream of torch or CuPy. By default, that of the arrays.
    max_device_bytes: A cap on the call's scratch memory on the GPU.
"""

from ._distances.compare import aggregate, compare, surface_points
from ._distances.lesions import LesionComparison, compare_lesions, overlaps
from ._distances.morphological import morphological_hausdorff, morphological_map, morphological_table
from ._distances.transform import distance_transform
from ._errors import ArgumentError, Error, OutOfMemoryError
from ._labels.clean_up import fill_holes, keep_largest, remove_small
from ._labels.components import components
from ._native.context import device_bytes, devices, release_memory
from ._native.device_array import DeviceArray
from ._native.library import VERSION as __version__
from ._patches.argmax import argmax
from ._patches.grid import Grid
from ._patches.pad import pad
from ._patches.stitcher import Stitcher
from ._released import keep_names as _keep_names
from ._stats.case import CaseStats, case_stats
from ._stats.per_label import label_stats
from ._stats.shapes import label_shapes
from ._stats.summary import Summary
from ._table import Table

__all__ = [
    "ArgumentError",
    "CaseStats",
    "DeviceArray",
    "Error",
    "Grid",
    "LesionComparison",
    "OutOfMemoryError",
    "Stitcher",
    "Summary",
    "Table",
    "__version__",
    "aggregate",
    "argmax",
    "case_stats",
    "compare",
    "compare_lesions",
    "components",
    "device_bytes",
    "devices",
    "distance_transform",
    "fill_holes",
    "keep_largest",
    "label_shapes",
    "label_stats",
    "morphological_hausdorff",
    "morphological_map",
    "morphological_table",
    "overlaps",
    "pad",
    "release_memory",
    "remove_small",
    "surface_points",
]

_keep_names(
    __name__,
    {
        "_case": "_stats.case",
        "_compare": "_distances.compare",
        "_components": "_labels.components",
        "_context": "_native.context",
        "_device_array": "_native.device_array",
        "_grid": "_patches.grid",
        "_morphological": "_distances.morphological",
        "_pad": "_patches.pad",
        "_summary": "_stats.summary",
        "_transform": "_distances.transform",
    },
)
