"""MONAI's patch sizes, starts, overlaps and pad options in the core's terms."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from monai.utils.misc import ensure_tuple_size

from .._errors import ArgumentError
from .._native import convert
from .._native.arrays import unsupported_type
from .._patches.grid import Grid
from .._patches.pad import MAPPED_MODES, pad
from ._tensors import moved

_HOST_MODES = ("minimum", "maximum", "mean", "median", "linear_ramp")
_NUMPY_NAMES = {"replicate": "edge", "circular": "wrap"}


class Axis(NamedTuple):
    """The patches along one axis. One that is not `cut` is never padded."""

    length: int
    size: int
    starts: range
    cut: bool

    @property
    def overhang(self) -> tuple[int, int]:
        """How far the patches reach before and after the image."""
        if not (self.cut and self.starts):
            return 0, 0
        return max(-self.starts[0], 0), max(self.starts[-1] + self.size - self.length, 0)


@functools.lru_cache(typed=True)
def _step(size: int, overlap: Any) -> int:
    """A share below 1 always leaves a step, however small the patch."""
    is_share = 0 < convert.number("overlap", overlap) < 1
    try:
        (step,) = Grid([size], size, overlap=min(overlap, 1 - 1 / max(size, 1)) if is_share else overlap).stride or ()
    except ArgumentError:
        raise ArgumentError(f"overlap is {overlap!r}, which leaves no step between patches of {size}") from None
    return step


def tile(shape: Sequence[int], patch_size: Any, start_pos: Any, overlap: Any, padded: bool) -> list[Axis]:
    """A size that is 0, None or missing takes the whole axis, and no size is larger than its axis."""
    sizes, firsts = ensure_tuple_size(patch_size, len(shape)), ensure_tuple_size(start_pos, len(shape))
    overlaps, axes = convert.per_axis("overlap", overlap, len(shape)), []
    for length, wanted, given, shared in zip(shape, sizes, firsts, overlaps, strict=True):
        size = min(length, convert.integer("patch_size", wanted or length, least=1))
        first = convert.integer("a patch's start", given)
        if first < 0 and not (padded and wanted):
            raise ArgumentError(f"a patch starts at {first}, before the image, which needs a pad mode and a patch size")
        step = _step(size, convert.listed(shared)[0] if wanted else 0)
        axes.append(Axis(length, size, range(first, length if padded else length - size + 1, step), bool(wanted)))
    return axes


def cast(value: Any, dtype: torch.dtype) -> Any:
    """The fill that MONAI stores: a C cast, so 2.7 is 2 in an integer image."""
    if dtype.is_complex:
        raise unsupported_type("the image", dtype)
    if dtype.is_floating_point or dtype == torch.bool:
        return torch.tensor(float(value), dtype=torch.float64).to(dtype).item()
    return torch.tensor(int(value)).to(dtype).item()


class Padding:
    """A pad mode with its options, which are those of `numpy.pad` and torch's `value`."""

    def __init__(self, mode: Any, options: Mapping[str, Any]) -> None:
        self.mode = "constant" if not mode or mode == "empty" else getattr(mode, "value", mode)
        self.options = dict(options) if mode else {}
        if self.mode == "constant":
            value = self.options.pop("value", None)
            self.options.setdefault("constant_values", value or 0)
        elif self.mode not in (*MAPPED_MODES, *_HOST_MODES):
            raise ArgumentError(f"the pad mode is {mode!r}, but must be one of NumPy's or torch's")
        rest = dict(self.options)
        self.fill = rest.pop("constant_values") if self.mode == "constant" else 0
        self._is_simple = not rest and np.ndim(self.fill) == 0
        #: Whether a padded voxel is the fill or a copy of one voxel, whatever the width.
        self.is_mapped = self._is_simple and self.mode in MAPPED_MODES

    def widths(self, axes: Sequence[Axis]) -> list[tuple[int, int]]:
        """MONAI pads by a whole patch, and the values of a ramp depend on that."""
        if self.is_mapped:
            return [axis.overhang for axis in axes]
        return [(max(axis.size, axis.overhang[0]), axis.size) if axis.cut else (0, 0) for axis in axes]

    def apply(self, image: torch.Tensor, widths: Sequence[tuple[int, int]]) -> torch.Tensor:
        """A padded copy."""
        if self.is_mapped:
            return moved(lambda array, fill: pad(array, widths, self.mode, fill), image, cast(self.fill, image.dtype))
        if image.is_cuda:
            warnings.warn(f"{self.mode} padding with {self.options} copies the image to the host", stacklevel=3)
        host = image.detach().cpu()
        if self._is_simple:
            padded: torch.Tensor = pad(host, widths, self.mode)
        else:
            mode: Any = _NUMPY_NAMES.get(self.mode, self.mode)
            padded = torch.from_numpy(np.pad(host.numpy(), widths, mode, **self.options))
        return padded.to(image.device)
