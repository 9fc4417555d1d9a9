"""Patches on a grid: locate, score, select, extract and stitch them."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import ArgumentError, OutOfMemoryError
from .._native import abi, interrupt, options
from .._native.arrays import Tensor
from .._native.borrow import is_immutable
from .._native.call import Call
from .._native.convert import choice, flag, int64s, integer, number, per_axis
from .._native.interrupt import Progress
from .._native.library import Handle, checked, lib
from .grid_arguments import host_list, index_list, overlap_options, pointer, seed_value
from .pad import MAPPED_MODES


class Grid:
    """An immutable list of patches of one size, for images of one spatial `shape` with 1 to 3 axes.

    `patch`, `stride`, `offset`, `overlap` and `max_offset` are each a number or one per axis. A size of 0 takes the
    whole axis. In place of `stride`, `overlap` is a share of the patch (a float) or a number of voxels (an int).
    With `max_offset`, each offset is drawn by `seed` from `offset` to `max_offset`, both included.

    `border` ends each axis: "pad" with the fewest patches that cover it, "drop" with the last that fits, "shift" with
    one moved back inside, and "trailing" with every patch that starts inside. `pad` and `fill` say what lies outside
    the image: "constant", "edge" or "replicate", "wrap" or "circular", "reflect" or "symmetric".
    """

    shape: tuple[int, ...]
    patch: tuple[int, ...]
    #: The stride and offset in use; None for a grid from `at`, `subset` or `select`.
    stride: tuple[int, ...] | None
    offset: tuple[int, ...] | None

    def __init__(
        self,
        shape: Any,
        patch: Any,
        stride: Any = None,
        offset: Any = 0,
        border: str = "pad",
        pad: str = "constant",
        fill: Any = 0,
        *,
        overlap: Any = None,
        max_offset: Any = None,
        seed: int | None = None,
    ) -> None:
        lengths, sizes = _extents(shape, patch)
        wanted = options.GRID_OPTIONS.pack(
            len(lengths),
            stride=stride,
            offset=offset,
            border=border,
            max_offset=max_offset,
            seed=seed_value(seed),
            **overlap_options(overlap, len(lengths)),
        )
        self._adopt(_made("new", len(lengths), lengths, sizes, wanted), pad, fill)
        self._recipe: tuple[Any, ...] = Grid, (self.shape, self.patch, self.stride, self.offset, border, pad, fill)

    @classmethod
    def at(cls, shape: Any, patch: Any, locations: Any, pad: str = "constant", fill: Any = 0) -> Grid:
        """Patches that start at `locations`, of shape (N, ndim). They may lie partly or wholly outside the image."""
        lengths, sizes = _extents(shape, patch)
        starts = host_list("locations", locations, "iu", np.int64)
        if len(starts) and starts.shape[1:] != (len(lengths),):
            raise ArgumentError(f"locations has shape {starts.shape}, but must have (N, {len(lengths)})", "shape")
        grid = object.__new__(cls)
        grid._adopt(_made("new_at", len(lengths), lengths, sizes, pointer(starts), len(starts)), pad, fill)
        grid._recipe = Grid.at, (grid.shape, grid.patch, starts, pad, fill)
        return grid

    def _adopt(self, handle: Handle, pad: str, fill: Any) -> None:
        self._handle, self.pad, self.fill = handle, pad, fill
        # A bad mode or fill is refused now, and not at its first use.
        choice("pad", pad, MAPPED_MODES)
        number("fill", fill.tolist() if hasattr(fill, "tolist") else fill)
        per_axis_list = ctypes.c_int64 * lib.medvox_grid_spatial_axes(handle)
        lists = [per_axis_list() for _ in range(4)]
        checked("medvox_grid_geometry", handle, *lists)
        self.shape, self.patch, stride, offset = (tuple(values[:]) for values in lists)
        self.stride, self.offset = (stride, offset) if any(stride) else (None, None)

    def _derived(self, handle: Handle) -> Grid:
        grid = object.__new__(type(self))
        grid._adopt(handle, self.pad, self.fill)
        grid._recipe = Grid._take, (self, grid.indices)
        return grid

    def _take(self, indices: NDArray[np.int64]) -> Grid:
        return self._derived(_made("subset", self._handle, pointer(indices), len(indices)))

    def _padding(self, pad: str | None, fill: Any) -> dict[str, Any]:
        mode = choice("pad", self.pad if pad is None else pad, MAPPED_MODES)
        return {"pad": mode, "fill": self.fill if fill is None else fill}

    def _per_patch(self, dtype: type, *shape: int) -> NDArray[Any]:
        try:
            return np.empty((len(self), *shape), dtype)
        except (MemoryError, ValueError):
            raise OutOfMemoryError(f"out of host memory: cannot list {len(self)} patches", "out_of_memory") from None

    def _describe(self, output: int, *shape: int) -> NDArray[np.int64]:
        values = self._per_patch(np.int64, *shape)
        outputs = (pointer(values) if place == output else None for place in range(3))
        checked("medvox_grid_locations", self._handle, 0, len(self), *outputs)
        values.flags.writeable = False
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe

    def __len__(self) -> int:
        return int(lib.medvox_grid_count(self._handle))

    def __repr__(self) -> str:
        return f"<medvox.Grid: {len(self)} patches of {self.patch} in {self.shape}>"

    @cached_property
    def locations(self) -> NDArray[np.int64]:
        """(N, ndim): where each patch starts. The last axis is fastest. A filler has 0."""
        return self._describe(0, len(self.shape))

    @cached_property
    def valid(self) -> NDArray[np.int64]:
        """(N, ndim, 2): the start and stop, within each patch, of the part that is not padding."""
        return self._describe(1, len(self.shape), 2)

    @cached_property
    def indices(self) -> NDArray[np.int64]:
        """(N,): each patch's index in the grid that it was taken from, or -1 for a filler."""
        return self._describe(2)

    @property
    def filler(self) -> NDArray[np.bool_]:
        """(N,): which patches lie nowhere and hold only the fill."""
        return np.asarray(self.indices == abi.MEDVOX_FILLER)

    def subset(self, indices: Any) -> Grid:
        """A grid of the patches at `indices`: a sequence, a slice or a mask."""
        return self._take(index_list(indices, len(self)))

    def score(
        self,
        array: Any,
        score: str = "sum",
        *,
        pad: str | None = None,
        fill: Any = None,
        device: object = None,
        threads: int | None = None,
        progress: Progress | None = None,
        stream: object = None,
        max_device_bytes: int | None = None,
    ) -> NDArray[np.float64]:
        """A number for each patch, found without extracting it.

        "sum" adds all its channels and voxels, padding included. "foreground" is the share of it that lies in the
        image and is not 0.
        """
        call = Call(device, threads, progress, stream, max_device_bytes)
        scores = self._per_patch(np.float64)
        wanted = options.SCORE_OPTIONS.pack(score=score, **self._padding(pad, fill))
        call.run("medvox_grid_score", self._handle, call.input("array", array), wanted, pointer(scores), len(scores))
        return scores

    def select(
        self,
        scores: Any = None,
        count: int | None = None,
        order: str = "grid",
        *,
        below: float | None = None,
        above: float | None = None,
        fill_up: bool = False,
        seed: int | None = None,
        progress: Progress | None = None,
    ) -> Grid:
        """A grid of the patches whose scores are strictly `below` and `above`, put in `order` and cut to `count`.

        `order` is "grid", "lowest", "highest" or "random". Ties keep the grid's order. `fill_up` appends fillers until
        there are `count`. Extract an image and its labels with the one result, and they stay together.
        """
        values = None if scores is None else host_list("scores", scores, "biuf", np.float64)
        given = (None, 0) if values is None else (pointer(values), values.size)
        wanted = options.SELECT_OPTIONS.pack(
            count=count, order=order, below=below, above=above, fill_up=fill_up, seed=seed_value(seed)
        )
        handle, arguments = Handle("grid"), (self._handle, *given, wanted)
        interrupt.run("medvox_grid_select_with", (*arguments, handle.pointer), 0, interrupt.callback(progress))
        return self._derived(handle)

    def extract(
        self,
        array: Any,
        indices: Any = None,
        out: Any = None,
        *,
        contiguous: bool = False,
        pad: str | None = None,
        fill: Any = None,
        device: object = None,
        threads: int | None = None,
        progress: Progress | None = None,
        stream: object = None,
        max_device_bytes: int | None = None,
    ) -> Any:
        """All patches, or those at `indices`, as (N, *patch), or (N, C, *patch) if `array` has a channel axis in front.

        `out` is a buffer of that shape and of the array's type. `pad` and `fill` replace the grid's for this call.
        A new result's spatial axes lie in memory as the array's do, which is fastest, unless `contiguous` asks for
        C order.
        """
        call = Call(device, threads, progress, stream, max_device_bytes)
        grid = self if indices is None else self.subset(indices)
        image = call.input("array", array)
        wanted = options.EXTRACT_OPTIONS.pack(**self._padding(pad, fill))
        shape = (len(grid), *self._channels("array", image.shape, (), self.shape), *self.patch)
        order = None if flag("contiguous", contiguous) else self._order(image, len(shape))
        patches = call.empty(image, shape, order=order) if out is None else call.output("out", out)
        call.run("medvox_grid_extract", grid._handle, image, wanted, patches)
        return call.result(patches)

    def batches(
        self,
        array: Any,
        size: int,
        *,
        contiguous: bool = False,
        pad: str | None = None,
        fill: Any = None,
        device: object = None,
        threads: int | None = None,
        progress: Progress | None = None,
        stream: object = None,
        max_device_bytes: int | None = None,
    ) -> Iterator[tuple[int, Any]]:
        """Yields each batch of `size` patches with its first index. The next batch overwrites it.

        Each batch is a call of its own, so `progress` starts again with each.
        """
        size, patches = integer("size", size, least=1), None
        for first in range(0, len(self), size):
            batch = range(first, min(first + size, len(self)))
            out = patches if len(batch) == size and not is_immutable(patches) else None
            patches = self.extract(
                array,
                batch,
                out,
                contiguous=contiguous,
                pad=pad,
                fill=fill,
                device=device,
                threads=threads,
                progress=progress,
                stream=stream,
                max_device_bytes=max_device_bytes,
            )
            yield first, patches

    def stitch(
        self,
        patches: Any,
        blend: str = "mean",
        *,
        first: int | None = None,
        out: Any = None,
        sigma: float = 0.125,
        fill: Any = None,
        device: object = None,
        threads: int | None = None,
        progress: Progress | None = None,
        stream: object = None,
        max_device_bytes: int | None = None,
    ) -> Any:
        """The image that `patches`, of shape (N, *patch) or (N, C, *patch), make up, with `fill` where none lies.

        "mean" and "gaussian" give float32, or float64 for float64. `sigma` is a share of the patch's size. "crop" takes
        each voxel from the patch with the nearest centre, and keeps the type.

        With `first`, `patches` is the batch that starts at that index. Pass the batches in order, each with the result
        so far as `out`: the last result equals that of a single call. Any other order gives wrong voxels, and no error.
        """
        call = Call(device, threads, progress, stream, max_device_bytes)
        stack = call.input("patches", patches)
        fill = self.fill if fill is None else fill
        wanted = options.STITCH_OPTIONS.pack(blend=blend, first=first, sigma=sigma, fill=fill)
        if first and out is None:
            raise ArgumentError(f"first is {first}, so out must be the result of the batches before it")
        shape = (*self._channels("patches", stack.shape, ("N",), self.patch), *self.shape)
        dtype = stack.dtype if blend == "crop" or stack.dtype == "float64" else "float32"
        image = (
            call.empty(stack, shape, dtype, self._order(stack, len(shape))) if out is None else call.output("out", out)
        )
        call.run("medvox_grid_stitch", self._handle, stack, wanted, image)
        return call.result(image)

    def write_back(
        self,
        patches: Any,
        array: Any,
        *,
        first: int | None = None,
        device: object = None,
        threads: int | None = None,
        progress: Progress | None = None,
        stream: object = None,
        max_device_bytes: int | None = None,
    ) -> None:
        """Writes `patches` over their places in `array`. The last wins, and padding is left out.

        With `first`, `patches` is the batch that starts at that index.
        """
        call = Call(device, threads, progress, stream, max_device_bytes)
        wanted = options.WRITE_BACK_OPTIONS.pack(first=first)
        call.run(
            "medvox_grid_write_back", self._handle, call.input("patches", patches), wanted, call.output("array", array)
        )

    def _order(self, source: Tensor, rank: int) -> list[int]:
        """For a result of `rank` axes: its leading ones first, then the spatial ones in the order of `source`'s."""
        leading, own = rank - len(self.shape), len(source.shape) - len(self.shape)
        spatial = [axis - own for axis in source.order if axis >= own]
        # An axis that does not move has no place in memory, and must not take a C-order source out of C order.
        moving = [axis for axis in spatial if source.shape[own + axis] > 1 and source.strides[own + axis]]
        return [
            *range(leading),
            *(leading + axis for axis in (sorted(spatial) if moving == sorted(moving) else spatial)),
        ]

    @staticmethod
    def _channels(name: str, shape: tuple[int, ...], front: tuple[str, ...], back: tuple[int, ...]) -> tuple[int, ...]:
        """The channel axis, if any, between `front` and `back`. A wrong shape is refused before an output is made."""
        if len(shape) - len(front) - len(back) not in (0, 1) or shape[-len(back) :] != back:
            plain, with_channels = (", ".join(map(str, (*front, *middle, *back))) for middle in ((), ("C",)))
            raise ArgumentError(f"{name} has shape {shape}, but the grid needs ({plain}) or ({with_channels})", "shape")
        return shape[len(front) : -len(back)]


def _extents(shape: Any, patch: Any) -> tuple[ctypes.Array[ctypes.c_int64], ctypes.Array[ctypes.c_int64]]:
    lengths = int64s("shape", shape)
    return lengths, int64s("patch", per_axis("patch", patch, len(lengths)))


def _made(verb: str, *arguments: Any) -> Handle:
    handle = Handle("grid")
    checked(f"medvox_grid_{verb}", *arguments, handle.pointer)
    return handle
