"""The transforms that follow a model. Whatever medvox does not speed up goes to MONAI's own code."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from monai import transforms
from monai.data.meta_obj import get_track_meta
from monai.utils.type_conversion import convert_to_dst_type, convert_to_tensor, get_equivalent_dtype

from .._errors import ArgumentError
from .._labels.clean_up import keep_largest
from .._labels.components import components
from .._patches.argmax import argmax as largest_channel
from ._tensors import blank, is_readable, like, plain

# By the number of axes, and the most on which two neighbours may differ.
_NEIGHBOURS = {2: {1: 4, 2: 8, None: 8}, 3: {1: 6, 2: 18, 3: 26, None: 26}}


class AsDiscrete(transforms.AsDiscrete):
    """MONAI's transform, with the argmax over the first axis taken by medvox."""

    def __call__(
        self,
        img: Any,
        argmax: bool | None = None,
        to_onehot: int | None = None,
        threshold: float | None = None,
        rounding: str | None = None,
    ) -> Any:
        is_usual = self.kwargs.get("dim", 0) == 0 and self.kwargs.get("keepdim", True)
        if (self.argmax if argmax is None else argmax) and is_usual:
            logits = img if isinstance(img, torch.Tensor) else convert_to_tensor(img)
            if is_readable(logits) and 2 <= logits.ndim <= 4:
                labels = torch.empty((1, *logits.shape[1:]), dtype=torch.int32, device=logits.device)
                largest_channel(logits, labels[0])
                img, argmax = like(logits, labels), False
        classes = self.to_onehot if to_onehot is None else to_onehot
        is_last_step = all(step is None for step in (threshold, rounding, self.threshold, self.rounding))
        if is_usual and is_last_step and type(classes) is int and not (self.argmax if argmax is None else argmax):
            labels = convert_to_tensor(img, track_meta=get_track_meta())
            if is_readable(labels) and labels.shape[:1] == (1,) and classes > 0:
                return self._one_hot(labels, classes)
        return super().__call__(img, argmax, to_onehot, threshold, rounding)

    def _one_hot(self, labels: torch.Tensor, classes: int) -> Any:
        dtype = get_equivalent_dtype(self.kwargs.get("dtype", torch.float), torch.Tensor)
        masks = blank((classes, *labels.shape[1:]), dtype, labels.device).zero_()
        return convert_to_dst_type(masks.scatter_(0, plain("img", labels).long(), 1), labels, dtype)[0]


class AsDiscreted(transforms.AsDiscreted):
    """`AsDiscrete` for each of `keys`."""

    def __init__(
        self,
        keys: Any,
        argmax: Sequence[bool] | bool = False,
        to_onehot: Sequence[int | None] | int | None = None,
        threshold: Sequence[float | None] | float | None = None,
        rounding: Sequence[str | None] | str | None = None,
        allow_missing_keys: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(keys, argmax, to_onehot, threshold, rounding, allow_missing_keys, **kwargs)
        self.converter = AsDiscrete(**kwargs)


class KeepLargestConnectedComponent(transforms.KeepLargestConnectedComponent):
    """Keeps the largest components of each label or channel. Like MONAI's, it changes its input."""

    def __call__(self, img: Any) -> Any:
        tensor = convert_to_tensor(img, track_meta=get_track_meta())
        is_usual = (
            self.independent and self.num_components > 0 and self.connectivity in _NEIGHBOURS.get(tensor.ndim - 1, {})
        )
        is_onehot = len(tensor) > 1 if self.is_onehot is None else self.is_onehot
        if not (is_usual and is_readable(tensor) and (is_onehot or len(tensor) == 1)):
            return super().__call__(img)
        maps = plain("img", tensor)
        try:
            tied = self._clean_channels(maps) if is_onehot else self._clean(maps[0], self.applied_labels)
        except ArgumentError as error:
            if error.status != "label":
                raise
            return super().__call__(img)
        if not tied:
            return tensor
        # MONAI's choice among equals is that of an unstable sort, which only its own code repeats.
        rest = copy.copy(self)
        rest.applied_labels = tuple(tied)
        return transforms.KeepLargestConnectedComponent.__call__(rest, tensor)

    def _clean_channels(self, maps: torch.Tensor) -> list[int]:
        tied = []
        for channel in range(1, len(maps)) if self.applied_labels is None else self.applied_labels:
            kept = (before := maps[channel] > 0).clone()
            tied += [channel] * len(self._clean(kept, None))
            maps[channel].masked_fill_(before != kept, 0)
        return tied

    def _clean(self, labels: torch.Tensor, applied: Sequence[int] | None) -> list[int]:
        """Cleans a label map in place, but for the labels that it returns: their last kept component has an equal."""
        neighbours, count = _NEIGHBOURS[labels.ndim][self.connectivity], self.num_components
        found = components(labels, neighbours)
        order = np.lexsort((-found["count"], found["label"]))
        ids, sizes = found["label"][order], found["count"][order]
        present, firsts, totals = np.unique(ids, return_index=True, return_counts=True)
        crowded = (totals > count) & (applied is None or np.isin(present, applied))
        is_tied = sizes[firsts[crowded] + count - 1] == sizes[firsts[crowded] + count]
        if not is_tied.all():
            keep_largest(labels, count, labels=present[crowded][~is_tied].tolist(), connectivity=neighbours, out=labels)
        return list(present[crowded][is_tied].tolist())


class KeepLargestConnectedComponentd(transforms.KeepLargestConnectedComponentd):
    """`KeepLargestConnectedComponent` for each of `keys`."""

    def __init__(
        self,
        keys: Any,
        applied_labels: Sequence[int] | int | None = None,
        is_onehot: bool | None = None,
        independent: bool = True,
        connectivity: int | None = None,
        num_components: int = 1,
        allow_missing_keys: bool = False,
    ) -> None:
        super().__init__(keys, allow_missing_keys=allow_missing_keys)
        self.converter = KeepLargestConnectedComponent(
            applied_labels, is_onehot, independent, connectivity, num_components
        )
