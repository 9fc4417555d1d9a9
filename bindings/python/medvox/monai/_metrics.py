"""MONAI's three surface metrics, as functions of batches that are one-hot or hold label maps."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from monai.metrics.utils import ignore_background
from numpy.typing import NDArray

from .._distances.compare import compare, surface_points
from .._errors import ArgumentError
from .._native import convert
from .._native.doubts import geometry_of
from .._table import Table
from ._tensors import plain

Array = NDArray[Any] | torch.Tensor


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)


def _scored_voxels(y: torch.Tensor, ignore_index: int) -> torch.Tensor:
    """(B, 1, ...). An index that is no channel stands for the voxels that belong to no class."""
    if y.shape[1] == 1:
        return y != ignore_index
    if 0 <= ignore_index < y.shape[1]:
        return y[:, ignore_index, None] == 0
    return y.bool().any(1, keepdim=True)


def _one_hot(side: torch.Tensor, count: int) -> torch.Tensor:
    return side if side.shape[1] > 1 else torch.cat([side == index for index in range(count)], 1)


def _is_within_0_and_1(values: torch.Tensor) -> bool:
    """False also where torch cannot tell: it has no maximum for wide unsigned types."""
    if values.dtype == torch.bool or not values.numel():
        return True
    if values.dtype == torch.uint8:
        return bool(values.amax() <= 1)
    return values.is_signed() and bool((values.amin() >= 0) & (values.amax() <= 1))


def _run_ends(masks: torch.Tensor) -> torch.Tensor:
    """1D masks as 2D masks of one row. All their voxels are edges, so only the 1D edges are kept."""
    ends = masks.clone()
    ends[..., 1:-1] &= ~(masks[..., :-2] & masks[..., 2:])
    return ends[:, :, None]


def _steps(spacing: Any, items: int, axes: int) -> list[list[float]]:
    each = convert.listed(spacing)
    if not any(map(np.iterable, each)):
        each = [spacing] * items
    if len(each) != items:
        raise ArgumentError(f"spacing has {len(each)} items, but the batch has {items}", "spacing")
    steps = [list(convert.spacing(item, axes)) for item in each]
    if not all(0 < step < math.inf for item in steps for step in item):
        raise ArgumentError(f"spacing is {spacing!r}, but must be finite and above 0", "spacing")
    return steps


class _Batch:
    """The arguments that the three metrics share, as `compare` takes them."""

    def __init__(
        self,
        y_pred: Array,
        y: Array,
        include_background: bool,
        metric: str,
        spacing: Any,
        ignore_index: int | None,
        num_classes: int | None,
    ) -> None:
        pred, ref = plain("y_pred", y_pred).detach(), plain("y", y).detach()
        shapes = f"y_pred has shape {tuple(pred.shape)} and y has {tuple(ref.shape)}"
        if not 3 <= pred.ndim == ref.ndim <= 5:
            raise ArgumentError(f"{shapes}, but both need a batch axis, a class axis and 1 to 3 spatial axes", "shape")
        count = 1 if num_classes is None else convert.integer("num_classes", num_classes, least=1)
        if num_classes is not None and not {pred.shape[1], ref.shape[1]} <= {1, count}:
            raise ArgumentError(f"{shapes}, but with num_classes={count} each needs 1 channel or {count}", "shape")
        scored = None if ignore_index is None else _scored_voxels(ref, ignore_index)
        self.are_maps = count > 1 and pred.shape[1] == ref.shape[1] == 1 and pred.ndim > 3 and scored is None
        if count > 1 and not self.are_maps:
            pred, ref = _one_hot(pred, count), _one_hot(ref, count)
        if not (include_background or self.are_maps):
            pred, ref = ignore_background(pred, ref)
        if pred.shape != ref.shape:
            raise ArgumentError(f"{shapes}, but they must be the same", "shape")

        self.device, self.axes, first = pred.device, pred.ndim - 2, int(not include_background)
        self.classes = np.arange(first, count if self.are_maps else first + pred.shape[1])
        self.shape = torch.Size([len(pred), len(self.classes)])
        self.rows: dict[str, Any] = {
            "batch": True,
            **({"labels": self.classes} if self.are_maps else {"channels": True}),
        }
        self.metric, self.ignore_index = metric, ignore_index
        self.masks = [pred[:, 0], ref[:, 0]] if self.are_maps else [pred, ref]
        if scored is not None:
            self.masks = [torch.where(scored.to(masks.device), masks, masks.new_zeros(())) for masks in self.masks]
        if self.axes == 1 or not (self.are_maps or all(map(_is_within_0_and_1, self.masks))):
            self._keep_ones()
        self.spacing = _steps(spacing, len(pred), self.axes)
        if spacing is None and (own := geometry_of(y)) is not None and not np.allclose(own.spacing[:, : self.axes], 1):
            _warn("y states a spacing, but none is given, so distances count voxels, as in MONAI")
        if self.axes == 1:
            self.masks = [_run_ends(masks) for masks in self.masks]
            self.spacing = [[1.0, step] for (step,) in self.spacing]
        self.counts_steps = metric in ("taxicab", "chessboard") and bool(np.any(np.not_equal(self.spacing, 1)))
        if self.counts_steps:
            _warn(f"{metric} distances count voxels, as in MONAI, so they do not use the spacing; medvox.compare does")

    def _keep_ones(self) -> None:
        values, self.masks = self.masks, [masks == 1 for masks in self.masks]
        for name, given, masks in zip(("y_pred", "y"), values, self.masks, strict=True):
            if (given.bool() != masks).any():
                _warn(
                    f"{name} is not binary, and only its value 1 counts, as in MONAI; for label maps, give num_classes"
                )

    def compare(self, percentiles: Sequence[float] = (), **options: Any) -> Table:
        spacing = None if self.counts_steps or not self.spacing else self.spacing
        options |= {"percentiles": percentiles, "metric": self.metric, **self.rows}
        try:
            table = compare(self.masks[0], self.masks[1], spacing, **options)
        except ArgumentError as error:
            if error.status != "label" or self.are_maps:
                raise
            self._keep_ones()  # the core found a fraction, for which a pass of our own would slow every call
            table = compare(self.masks[0], self.masks[1], spacing, **options)
        for side, column in ("ground truth", "ref_count"), ("prediction", "pred_count"):
            for index in self.classes[(table[column].reshape(self.shape) == 0).any(0)]:
                if index != self.ignore_index:
                    _warn(f"the {side} of class {index} is all 0, so its distances are inf or NaN")
        return table

    def area_within(self, tolerances: Sequence[float]) -> NDArray[np.float64]:
        """Surface Dice with areas in mm and distances in voxels, a mix that `compare` does not offer."""
        points, areas = (
            surface_points(self.masks[0], self.masks[1], spacing, metric=self.metric, surface="elements", **self.rows)
            for spacing in (None, self.spacing)
        )
        places = points["label"] - self.are_maps * self.classes[0]
        rows, near = points["item"] * self.shape[1] + places, np.take(tolerances, places)
        part, whole = (
            np.bincount(rows, areas["weight"] * chosen, self.shape.numel())
            for chosen in (points["distance"] <= near, 1)
        )
        return np.divide(part, whole, out=np.zeros(len(whole)), where=whole > 0)

    def result(self, column: NDArray[Any]) -> torch.Tensor:
        return torch.tensor(column.reshape(self.shape), dtype=torch.float32, device=self.device)


def compute_hausdorff_distance(
    y_pred: Array,
    y: Array,
    include_background: bool = False,
    distance_metric: str = "euclidean",
    percentile: float | None = None,
    directed: bool = False,
    spacing: Any = None,
    ignore_index: int | None = None,
    *,
    num_classes: int | None = None,
) -> torch.Tensor:
    """The Hausdorff distance of each case and class: float32 (B, C), inf if one mask is empty and NaN if both are.

    Args:
        y_pred, y: The prediction and the ground truth, one-hot, of shape (B, C, *spatial).
        include_background: Whether to score channel 0. A single channel is always scored.
        distance_metric: "euclidean", "taxicab" or "chessboard".
        percentile: From 0 to 100, in place of the maximum.
        directed: Measure from the prediction to the ground truth only.
        spacing: A number, one per spatial axis, or a list of those for each case.
        ignore_index: Both masks are cleared wherever the ground truth has this class, which itself scores NaN.
        num_classes: Makes a side that has one channel a label map, with the classes from 0 to below this.
    """
    batch = _Batch(y_pred, y, include_background, distance_metric, spacing, ignore_index, num_classes)
    table = batch.compare([] if percentile is None else [percentile])
    name = "hd" if percentile is None else f"hd{abs(convert.number('percentile', percentile)):g}"  # -0.0 gives hd0
    distances = table[f"{name}_pred_to_ref" if directed else name].reshape(batch.shape)
    return batch.result(np.where(batch.classes == ignore_index, np.nan, distances))


def compute_average_surface_distance(
    y_pred: Array,
    y: Array,
    include_background: bool = False,
    symmetric: bool = False,
    distance_metric: str = "euclidean",
    spacing: Any = None,
    ignore_index: int | None = None,
    *,
    num_classes: int | None = None,
) -> torch.Tensor:
    """The mean distance from the prediction's surface to the ground truth's, or with `symmetric` of both directions.

    The other arguments and the result are as in `compute_hausdorff_distance`.
    """
    batch = _Batch(y_pred, y, include_background, distance_metric, spacing, ignore_index, num_classes)
    return batch.result(batch.compare()["assd" if symmetric else "asd_pred_to_ref"])


def _float32_reach(threshold: float) -> float:
    """The largest distance that is within `threshold` once both are rounded to float32, as MONAI compares them.

    Only surface elements need this: the library compares theirs in float64, as DeepMind does, and edges' as MONAI does.
    """
    rounded = np.float32(min(threshold, float(np.finfo(np.float32).max) / 2))
    return math.nextafter(float(rounded) + float(np.spacing(rounded)) / 2, 0)


def compute_surface_dice(
    y_pred: Array,
    y: Array,
    class_thresholds: Sequence[float],
    include_background: bool = False,
    distance_metric: str = "euclidean",
    spacing: Any = None,
    use_subvoxels: bool = False,
    ignore_index: int | None = None,
    *,
    num_classes: int | None = None,
) -> torch.Tensor:
    """The share of both surfaces within a threshold of the other: 0 if one mask is empty and NaN if both are.

    `class_thresholds` has one distance for each scored class. `use_subvoxels` weighs surface elements by their area,
    in place of counting edge voxels. The other arguments and the result are as in `compute_hausdorff_distance`.
    """
    batch = _Batch(y_pred, y, include_background, distance_metric, spacing, ignore_index, num_classes)
    thresholds = list(convert.doubles("class_thresholds", class_thresholds))
    if batch.axes == 1:
        raise ArgumentError(f"y_pred has shape {tuple(y_pred.shape)}, but needs 2 or 3 spatial axes", "shape")
    if len(thresholds) != len(batch.classes) or not all(0 <= threshold < math.inf for threshold in thresholds):
        wanted = f"one finite number, at least 0, for each of {len(batch.classes)} classes"
        raise ArgumentError(f"class_thresholds is {thresholds}, but must hold {wanted}")
    tolerances = list(map(_float32_reach, thresholds)) if use_subvoxels else thresholds
    scores = batch.compare(tolerance=tolerances, surface="elements" if use_subvoxels else "edges")["nsd"]
    if use_subvoxels and batch.counts_steps:
        scores = np.where(np.isnan(scores), np.nan, batch.area_within(tolerances))
    return batch.result(scores)
