"""The metrics as classes that gather cases. Buffers and reductions are MONAI's own."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from monai import metrics
from monai.metrics.utils import do_metric_reduction
from monai.utils.enums import MetricReduction

from .._distances.morphological import morphological_hausdorff
from .._errors import ArgumentError
from .._native import convert
from ._metrics import compute_average_surface_distance, compute_hausdorff_distance, compute_surface_dice


def _shared(metric: Any, call: dict[str, Any]) -> dict[str, Any]:
    names = "include_background", "distance_metric", "ignore_index", "num_classes"
    return {"spacing": call.get("spacing"), **{name: getattr(metric, name) for name in names}}


class _CaseByCase(metrics.CumulativeIterationMetric):
    """The cases of a list may differ in shape, and have a spacing each."""

    #: Also for an object that was pickled without one.
    num_classes: int | None = None

    def _compute_list(self, y_pred: Any, y: Any = None, **kwargs: Any) -> torch.Tensor:
        if y is None or len(y) != len(y_pred):
            raise ArgumentError(f"y_pred has {len(y_pred)} cases, and y must have as many", "shape")
        spacing = kwargs.pop("spacing", None)
        each = convert.listed(spacing)
        if not any(map(np.iterable, each)) or len(each) == 1:
            each = [each[0] if len(each) == 1 else spacing] * len(y)
        if len(each) != len(y):
            raise ArgumentError(f"spacing has {len(each)} items, but the list has {len(y)} cases", "spacing")
        cases = zip(y_pred, y, each, strict=True)
        scores: list[Any] = [self._compute_tensor(p[None], r[None], spacing=own, **kwargs) for p, r, own in cases]
        return torch.cat(scores)


class HausdorffDistanceMetric(_CaseByCase, metrics.HausdorffDistanceMetric):
    """`compute_hausdorff_distance` for each call, which may give `spacing=`. `aggregate` reduces them."""

    def __init__(
        self,
        include_background: bool = False,
        distance_metric: str = "euclidean",
        percentile: float | None = None,
        directed: bool = False,
        reduction: MetricReduction | str = MetricReduction.MEAN,
        get_not_nans: bool = False,
        ignore_index: int | None = None,
        *,
        num_classes: int | None = None,
    ) -> None:
        super().__init__(
            include_background, distance_metric, percentile, directed, reduction, get_not_nans, ignore_index
        )
        self.num_classes = num_classes

    def _compute_tensor(self, y_pred: torch.Tensor, y: Any = None, **kwargs: Any) -> torch.Tensor:
        options = _shared(self, kwargs)
        return compute_hausdorff_distance(y_pred, y, percentile=self.percentile, directed=self.directed, **options)


class SurfaceDistanceMetric(_CaseByCase, metrics.SurfaceDistanceMetric):
    """`compute_average_surface_distance` for each call, which may give `spacing=`. `aggregate` reduces them."""

    def __init__(
        self,
        include_background: bool = False,
        symmetric: bool = False,
        distance_metric: str = "euclidean",
        reduction: MetricReduction | str = MetricReduction.MEAN,
        get_not_nans: bool = False,
        ignore_index: int | None = None,
        *,
        num_classes: int | None = None,
    ) -> None:
        super().__init__(include_background, symmetric, distance_metric, reduction, get_not_nans, ignore_index)
        self.num_classes = num_classes

    def _compute_tensor(self, y_pred: torch.Tensor, y: Any = None, **kwargs: Any) -> torch.Tensor:
        return compute_average_surface_distance(y_pred, y, symmetric=self.symmetric, **_shared(self, kwargs))


class SurfaceDiceMetric(_CaseByCase, metrics.SurfaceDiceMetric):
    """`compute_surface_dice` for each call, which may give `spacing=`. `aggregate` reduces them."""

    def __init__(
        self,
        class_thresholds: list[float],
        include_background: bool = False,
        distance_metric: str = "euclidean",
        reduction: MetricReduction | str = MetricReduction.MEAN,
        get_not_nans: bool = False,
        use_subvoxels: bool = False,
        ignore_index: int | None = None,
        *,
        num_classes: int | None = None,
    ) -> None:
        super().__init__(
            class_thresholds, include_background, distance_metric, reduction, get_not_nans, use_subvoxels, ignore_index
        )
        self.num_classes = num_classes

    def _compute_tensor(self, y_pred: torch.Tensor, y: Any = None, **kwargs: Any) -> torch.Tensor:
        options = _shared(self, kwargs)
        return compute_surface_dice(y_pred, y, self.class_thresholds, use_subvoxels=self.use_subvoxels, **options)


class MorphologicalHausdorffDistanceMetric(metrics.CumulativeIterationMetric):
    """`medvox.morphological_hausdorff` of two label volumes, or of two lists of them, as float32 (cases, 1).

    Args:
        compare_values: The label: a number, or a tensor that holds one.
        percent: The share of voxels to cover, above 0 and at most 1.
        to_invert_dims: Has no effect: any memory layout is read in place.
    """

    def __init__(self, compare_values: Any, percent: float = 1.0, to_invert_dims: bool = False) -> None:
        super().__init__()
        self.compare_values, self.percent, self.to_invert_dims = compare_values, percent, to_invert_dims

    def _compute_tensor(self, y_pred: torch.Tensor, y: Any = None, **kwargs: Any) -> torch.Tensor:
        values = torch.as_tensor(self.compare_values).flatten().tolist()
        if len(values) != 1:
            raise ArgumentError(f"compare_values is {values}, but must be one label")
        if y is None:
            raise ArgumentError("y must be a tensor of y_pred's shape", "type")
        distance = morphological_hausdorff(y_pred, y, convert.integer("compare_values", values[0]), self.percent)
        return torch.full((1, 1), distance, dtype=torch.float32, device=y_pred.device)

    def _compute_list(self, y_pred: Any, y: Any = None, **kwargs: Any) -> torch.Tensor:
        if y is None or len(y) != len(y_pred):
            raise ArgumentError(f"y_pred has {len(y_pred)} volumes, and y must have as many", "shape")
        return torch.cat([self._compute_tensor(*pair) for pair in zip(y_pred, y, strict=True)])

    def aggregate(self, reduction: str | None = None) -> torch.Tensor:
        """Reduces the cases so far by one of MONAI's reductions, by default their mean."""
        cases = self.get_buffer()
        if cases is None:
            raise ArgumentError("there are no cases to aggregate")
        return do_metric_reduction(cases, reduction or "mean")[0]
