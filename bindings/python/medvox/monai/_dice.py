"""Dice from exact counts of overlapping voxels. Whatever medvox does not speed up goes to MONAI's own code."""

from __future__ import annotations

import math

import torch
from monai import metrics

from .._distances.lesions import overlaps
from .._errors import ArgumentError
from .._table import Table
from ._tensors import is_readable, plain


class DiceMetric(metrics.DiceMetric):
    """MONAI's metric. Each side is one-hot, or with one channel a label map, which is read once for all classes."""

    def _compute_tensor(self, y_pred: torch.Tensor, y: torch.Tensor) -> torch.Tensor:  # type: ignore[override]
        is_usual = not self.per_component and self.ignore_index is None and is_readable(y_pred) and is_readable(y)
        if is_usual and y_pred.ndim >= 3 and (len(y_pred), y_pred.shape[2:]) == (len(y), y.shape[2:]):
            pred, ref = plain("y_pred", y_pred), plain("y", y)
            count = pred.shape[1] if self.num_classes is None else self.num_classes
            if {pred.shape[1], ref.shape[1]} <= {1, count}:
                classes = range(0 if self.include_background else 1, count) if count > 1 else range(1, 2)
                try:
                    scores = [self._of_case(*case, classes) for case in zip(pred, ref, strict=True)]
                    return torch.tensor(scores, dtype=torch.float32, device=pred.device)
                except ArgumentError as error:
                    if error.status != "label":  # MONAI weighs fractions
                        raise
        return super()._compute_tensor(y_pred, y)

    def _of_case(self, pred: torch.Tensor, ref: torch.Tensor, classes: range) -> list[float]:
        tables: dict[tuple[int, int], Table] = {}
        scores = []
        for index in classes:
            channels = index if len(pred) > 1 else 0, index if len(ref) > 1 else 0
            if channels not in tables:
                tables[channels] = overlaps(pred[channels[0]], ref[channels[1]])
            table = tables[channels]
            predicted = table["pred_label"] != 0 if len(pred) > 1 else table["pred_label"] == index
            weights = table["count"] * (table["ref_label"] if len(ref) > 1 else table["ref_label"] == index)
            in_pred, in_ref = table["count"][predicted].sum(), weights.sum()
            if in_ref > 0:
                scores.append(2 * weights[predicted].sum() / (in_pred + in_ref))
            else:
                scores.append(math.nan if self.ignore_empty else float(in_pred + in_ref <= 0))
        return scores
