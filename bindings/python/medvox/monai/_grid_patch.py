"""The transforms that stack an image's patches. Patches are scored in place, and only the chosen ones are copied."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from monai import transforms
from monai.data.meta_tensor import MetaTensor
from monai.utils.misc import ensure_tuple_rep
from numpy.typing import NDArray

from .._errors import ArgumentError
from .._native import convert
from .._patches.grid import Grid
from ._patch_meta import PatchMeta
from ._picking import follow_pickings
from ._tensors import moved, plain
from ._tiling import Padding, cast, tile

Indices = NDArray[np.int64]


class _Patches:
    """Every patch of one image, not yet copied: a `grid` over a `source`."""

    def __init__(self, settings: GridPatch, array: Any) -> None:
        source, overlap = plain("the image", array), settings.overlap
        if source.ndim < 2:
            raise ArgumentError(f"the image has shape {tuple(source.shape)}, but needs a channel axis first", "shape")
        if len(convert.listed(overlap)) == source.ndim:  # MONAI wants an entry for the channel axis
            overlap = convert.listed(overlap)[1:]
        axes = tile(source.shape[1:], settings.patch_size, settings.offset, overlap, bool(settings.pad_mode))
        if not all(axis.starts for axis in axes):
            wanted = f"no patch of size {settings.patch_size} from offset {settings.offset}"
            raise ArgumentError(f"the image has shape {tuple(source.shape)}, which holds {wanted}", "shape")
        self.locations = np.stack(np.meshgrid(*(axis.starts for axis in axes), indexing="ij"), -1).reshape(
            -1, len(axes)
        )
        size = [axis.size if axis.cut else axis.length - axis.starts[0] for axis in axes]
        self.shape, starts = (len(source), *size), self.locations

        padding = Padding(settings.pad_mode, settings.pad_kwargs)
        if padding.is_mapped and len(axes) <= 3:
            mode, fill = padding.mode, cast(padding.fill, source.dtype)
        else:
            widths, mode, fill = padding.widths(axes), "constant", 0
            source, starts = padding.apply(source, [(0, 0), *widths]), starts + [before for before, _ in widths]
        if len(axes) > 3:  # more than a grid takes, so the patches are laid end to end
            boxes = ((slice(None), *map(slice, start, start + size)) for start in starts)
            source, size = torch.cat([source[box].flatten(1) for box in boxes], 1), [math.prod(size)]
            starts = np.arange(len(starts))[:, None] * size[0]
        self.source, self.grid = source, Grid.at(source.shape[1:], size, starts, mode, fill)

    def take(self, indices: Indices, count: int, filler: Any) -> torch.Tensor:
        """The patches at `indices`, and then fillers up to `count`."""
        grid = self.grid if np.array_equal(indices, np.arange(len(self.grid))) else self.grid.subset(indices)
        if count > len(indices):
            grid = grid.select(count=count, fill_up=True)
        patches = moved(lambda source, fill: grid.extract(source, contiguous=True, fill=fill), self.source, grid.fill)
        if count > len(indices):
            patches[len(indices) :] = cast(filler, patches.dtype)
        return patches.reshape(count, *self.shape)


class GridPatch(transforms.GridPatch):
    """Stacks the patches of a (C, *spatial) image into a MetaTensor (N, C, *patch_size).

    Args:
        patch_size: By spatial axis. 0 or None takes the whole axis, and no patch is larger than the image.
        offset: Where the first patch starts.
        num_patches: How many to keep. Without a threshold, too few are filled up with patches of `constant_values`.
        overlap: A share of the patch (a float) or a number of voxels (an int), or one of those for each axis.
        sort_fn: With `num_patches`, "min" or "max" keeps the patches with the lowest or highest sums.
        threshold: Keep the patches whose sum is below it.
        pad_mode: A pad mode of NumPy or torch. With None, only the patches that fit are cut.
        pad_kwargs: The options of that mode.
    """

    _orders: Mapping[str | None, str] = {None: "grid", "min": "lowest", "max": "highest"}

    def __call__(self, array: Any) -> MetaTensor:
        patches = _Patches(self, array)
        return self._stack(array, patches, self._choose(patches))

    @property
    def _order(self) -> str:
        name = self.sort_fn.lower() if self.sort_fn and self.num_patches else None
        return convert.choice("sort_fn", name, self._orders)

    def _choose(self, patches: _Patches) -> Indices:
        grid, order = patches.grid, self._order
        chosen = np.arange(len(grid))
        if self.threshold is not None or order in ("lowest", "highest"):
            scores = grid.score(patches.source)
            chosen = grid.select(scores, order="grid" if order == "random" else order, below=self.threshold).indices
        return self._shuffled(chosen)[: self.num_patches or None]

    def _shuffled(self, indices: Indices) -> Indices:
        return indices

    def _stack(self, array: Any, patches: _Patches, chosen: Indices) -> MetaTensor:
        count = max(len(chosen), (self.num_patches or 0) if self.threshold is None else 0)
        meta = dict(array.meta) if isinstance(array, MetaTensor) else {}
        meta["location"] = np.zeros((patches.locations.shape[1], count), np.int64)
        meta["location"][:, : len(chosen)] = patches.locations[chosen].T
        meta["count"] = count
        meta["spatial_shape"] = np.repeat([self.patch_size], count, 0).T
        meta["offset"] = self.offset
        stack = MetaTensor(patches.take(chosen, count, self.pad_kwargs.get("constant_values", 0)))
        stack.meta = PatchMeta({**stack.meta, **meta})
        stack.affine = stack.affine.clone()
        stack.is_batch = True
        follow_pickings(stack)
        return stack

    def _together(self, data: Mapping[Hashable, Any], keys: Sequence[Hashable]) -> dict[Hashable, Any]:
        """Patches each key. Where the choice depends on the values or on chance, the first key decides for all."""
        result, leader = dict(data), None
        for key in keys:
            patches = _Patches(self, data[key])
            if leader is None or (self._order == "grid" and self.threshold is None):
                leader, chosen = patches, self._choose(patches)
            elif not np.array_equal(patches.locations, leader.locations):
                shapes = f"{key!r} has shape {tuple(data[key].shape)} and {keys[0]!r} {tuple(data[keys[0]].shape)}"
                raise ArgumentError(f"{shapes}, so the same patches cannot be chosen from both", "shape")
            elif self._order == "random":
                self._choose(patches)  # MONAI draws for each key, and later calls must find the same random state
            result[key] = self._stack(data[key], patches, chosen)
        return result


class RandGridPatch(transforms.RandGridPatch, GridPatch):
    """`GridPatch` from a random offset, and with the further `sort_fn` "random". A seed gives MONAI's patches.

    Each axis draws its offset from `min_offset` (0) to `max_offset` (its length modulo the patch size), both included.
    """

    _orders: Mapping[str | None, str] = {**GridPatch._orders, "random": "random"}

    def randomize(self, array: Any) -> None:
        """Draws the offset."""
        axes = len(self.patch_size)
        lows, highs = ensure_tuple_rep(self.min_offset, axes), ensure_tuple_rep(self.max_offset, axes)
        offset = []
        for length, size, low, high in zip(array.shape[1:], self.patch_size, lows, highs, strict=False):
            drawn = self.R.randint(low or 0, (length % (size or length) if high is None else high) + 1)
            # The default range of a patch larger than the image holds offsets that leave no patch.
            last = length - 1 if self.pad_mode else length - min(size or length, length)
            offset.append(min(drawn, last) if high is None else drawn)
        self.offset = tuple(offset)

    def _shuffled(self, indices: Indices) -> Indices:
        return indices[self.R.permutation(len(indices))] if self._order == "random" else indices


class GridPatchd(transforms.GridPatchd):
    """`GridPatch` for the `keys` of a dict. All keys get the patches that the first one chooses."""

    patcher: GridPatch

    def __init__(
        self,
        keys: Any,
        patch_size: Sequence[int],
        offset: Sequence[int] | None = None,
        num_patches: int | None = None,
        overlap: Sequence[float] | float = 0.0,
        sort_fn: str | None = None,
        threshold: float | None = None,
        pad_mode: str | None = None,
        allow_missing_keys: bool = False,
        **pad_kwargs: Any,
    ) -> None:
        super().__init__(keys, patch_size, allow_missing_keys=allow_missing_keys)
        self.patcher = GridPatch(patch_size, offset, num_patches, overlap, sort_fn, threshold, pad_mode, **pad_kwargs)

    def __call__(self, data: Mapping[Hashable, Any]) -> dict[Hashable, Any]:
        return self.patcher._together(data, list(self.key_iterator(data)))


class RandGridPatchd(transforms.RandGridPatchd):
    """`RandGridPatch` for the `keys` of a dict. All keys get the offset and the patches of the first one."""

    patcher: RandGridPatch

    def __init__(
        self,
        keys: Any,
        patch_size: Sequence[int],
        min_offset: Sequence[int] | int | None = None,
        max_offset: Sequence[int] | int | None = None,
        num_patches: int | None = None,
        overlap: Sequence[float] | float = 0.0,
        sort_fn: str | None = None,
        threshold: float | None = None,
        pad_mode: str | None = None,
        allow_missing_keys: bool = False,
        **pad_kwargs: Any,
    ) -> None:
        super().__init__(keys, patch_size, allow_missing_keys=allow_missing_keys)
        choice = num_patches, overlap, sort_fn, threshold, pad_mode
        self.patcher = RandGridPatch(patch_size, min_offset, max_offset, *choice, **pad_kwargs)

    def __call__(self, data: Mapping[Hashable, Any]) -> dict[Hashable, Any]:
        keys = list(self.key_iterator(data))
        if keys:
            self.patcher.randomize(data[keys[0]])
        return self.patcher._together(data, keys)
