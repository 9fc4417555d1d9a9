"""Random crops round the foreground and the background, with MONAI's draws but without its lists of voxels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from monai import transforms
from monai.transforms.utils import check_non_lazy_pending_ops

from .._patches.grid import Grid
from ._tensors import is_readable, plain


class _Voxels:
    """Stands in for the list of the flat indices at which a mask is not 0, or else is. Only its planes are counted."""

    def __init__(self, mask: torch.Tensor, counts: Any, is_set: bool) -> None:
        self._mask, self._is_set, self._plane = mask, is_set, math.prod(mask.shape[1:])
        self._before = np.cumsum([0, *(counts if is_set else self._plane - counts)])

    def __len__(self) -> int:
        return int(self._before[-1])

    def __getitem__(self, rank: int) -> int:
        plane = int(np.searchsorted(self._before, rank, "right")) - 1
        members = torch.nonzero(self._mask[plane].bool().flatten() == self._is_set)
        return plane * self._plane + int(members[rank - self._before[plane]])


def _counts(mask: torch.Tensor) -> Any:
    """The voxels of each plane that are not 0."""
    shares = Grid(mask.shape, (1, *mask.shape[1:])).score(mask, "foreground")
    return np.rint(shares * math.prod(mask.shape[1:])).astype(np.int64)


def _tensor(array: Any) -> Any:
    return plain("the array", array) if isinstance(array, torch.Tensor | np.ndarray) else array


class RandCropByPosNegLabel(transforms.RandCropByPosNegLabel):
    """MONAI's transform, with the same crops for a seed."""

    def randomize(self, label: Any = None, fg_indices: Any = None, bg_indices: Any = None, image: Any = None) -> None:
        has_lists = all(
            given is not None or own is not None
            for given, own in ((fg_indices, self.fg_indices), (bg_indices, self.bg_indices))
        )
        classes, scan = _tensor(label), _tensor(image)
        is_usual = is_readable(classes) and classes.ndim in (3, 4)
        if (
            is_usual
            and not has_lists
            and (image is None or (is_readable(scan) and scan.shape[1:] == classes.shape[1:]))
        ):
            for array in label, image:
                check_non_lazy_pending_ops(array, name="map_binary_to_indices")
            # Of several channels, the first is the background's.
            foreground = classes[-1] if len(classes) <= 2 else classes[1:].any(0)
            counts = _counts(foreground)
            fg_indices, bg_indices = _Voxels(foreground, counts, True), _Voxels(foreground, counts, False)
            if image is not None:
                bright = (scan > self.image_threshold).to(foreground.device)
                background = (bright[0] if len(bright) == 1 else bright.any(0)) & ~foreground.bool()
                bg_indices = _Voxels(background, _counts(background), True)
        super().randomize(label, fg_indices, bg_indices, image)


class RandCropByPosNegLabeld(transforms.RandCropByPosNegLabeld):
    """`RandCropByPosNegLabel`, with the same crops of each of `keys`."""

    def __init__(
        self,
        keys: Any,
        label_key: str,
        spatial_size: Sequence[int] | int,
        pos: float = 1.0,
        neg: float = 1.0,
        num_samples: int = 1,
        image_key: str | None = None,
        image_threshold: float = 0.0,
        fg_indices_key: str | None = None,
        bg_indices_key: str | None = None,
        allow_smaller: bool = False,
        allow_missing_keys: bool = False,
        lazy: bool = False,
    ) -> None:
        drawing = pos, neg, num_samples
        others = image_key, image_threshold, fg_indices_key, bg_indices_key, allow_smaller, allow_missing_keys, lazy
        arguments = (keys, label_key, spatial_size, *drawing, *others)
        super().__init__(*arguments)
        self.cropper = RandCropByPosNegLabel(
            spatial_size, None, *drawing, image_threshold=image_threshold, allow_smaller=allow_smaller, lazy=lazy
        )
