"""MONAI's metrics, patching, inference and analyzers under MONAI's own names, computed by medvox.

Importing this package imports MONAI and torch: install them with the extra `medvox[monai]`.
"""

from ._analyzers import FgImageStats, ImageHistogram, ImageStats, LabelStats
from ._crop import RandCropByPosNegLabel, RandCropByPosNegLabeld
from ._data_analyzer import DataAnalyzer
from ._dice import DiceMetric
from ._grid_patch import GridPatch, GridPatchd, RandGridPatch, RandGridPatchd
from ._inferers import SlidingWindowInferer, sliding_window_inference
from ._iter_patch import GridPatchDataset, PatchIter, PatchIterd, iter_patch
from ._metric_classes import (
    HausdorffDistanceMetric,
    MorphologicalHausdorffDistanceMetric,
    SurfaceDiceMetric,
    SurfaceDistanceMetric,
)
from ._metrics import compute_average_surface_distance, compute_hausdorff_distance, compute_surface_dice
from ._post import AsDiscrete, AsDiscreted, KeepLargestConnectedComponent, KeepLargestConnectedComponentd
from ._summarizer import SegSummarizer

AsDiscreteD = AsDiscreteDict = AsDiscreted
GridPatchD = GridPatchDict = GridPatchd
KeepLargestConnectedComponentD = KeepLargestConnectedComponentDict = KeepLargestConnectedComponentd
RandCropByPosNegLabelD = RandCropByPosNegLabelDict = RandCropByPosNegLabeld
RandGridPatchD = RandGridPatchDict = RandGridPatchd

__all__ = [
    "AsDiscrete",
    "AsDiscreteD",
    "AsDiscreteDict",
    "AsDiscreted",
    "DataAnalyzer",
    "DiceMetric",
    "FgImageStats",
    "GridPatch",
    "GridPatchD",
    "GridPatchDataset",
    "GridPatchDict",
    "GridPatchd",
    "HausdorffDistanceMetric",
    "ImageHistogram",
    "ImageStats",
    "KeepLargestConnectedComponent",
    "KeepLargestConnectedComponentD",
    "KeepLargestConnectedComponentDict",
    "KeepLargestConnectedComponentd",
    "LabelStats",
    "MorphologicalHausdorffDistanceMetric",
    "PatchIter",
    "PatchIterd",
    "RandCropByPosNegLabel",
    "RandCropByPosNegLabelD",
    "RandCropByPosNegLabelDict",
    "RandCropByPosNegLabeld",
    "RandGridPatch",
    "RandGridPatchD",
    "RandGridPatchDict",
    "RandGridPatchd",
    "SegSummarizer",
    "SlidingWindowInferer",
    "SurfaceDiceMetric",
    "SurfaceDistanceMetric",
    "compute_average_surface_distance",
    "compute_hausdorff_distance",
    "compute_surface_dice",
    "iter_patch",
    "sliding_window_inference",
]
