"""Patches on a grid: locate, score, select, extract and stitch them."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import ArgumentError, OutOfMemoryError
from .._native import abi, interrupt, options
from .._native.borrow import is_immutable
from .._native.call import Call
from .._native.convert import choice, flag, int64s, integer, number, per_axis
from .._native.interrupt import Progress
from .._native.library import Handle, checked, lib
from .conversion import clip_pairs, float_type, patch_type
from .grid_arguments import host_list, index_list, overlap_options, pointer, seed_value, weight_options
from .layouts import channel_axis, result_order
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
    #: The stride and offset in use; None for a grid that one of the methods made.
    stride: tuple[int, ...] | None
    offset: tuple[int, ...] | None
    #: (N, ndim): the voxels that `sample` drew; None for any other grid.
    centres: NDArray[np.int64] | None = None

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

    @classmethod
    def windows(
        cls, shape: Any, patch: Any, overlap: Any = 0.5, convention: str = "monai", pad: str = "constant", fill: Any = 0
    ) -> Grid:
        """The sliding windows that "monai" or "nnunet" would give a model. A short axis is padded on both sides.

        `overlap` is a share of the patch: one number, or one per axis.
        """
        lengths, sizes = _extents(shape, patch)
        shares = per_axis("overlap", overlap, len(lengths))
        wanted = options.WINDOWS_OPTIONS.pack(len(lengths), overlap=shares, convention=convention)
        grid = object.__new__(cls)
        grid._adopt(_made("windows", len(lengths), lengths, sizes, wanted), pad, fill)
        grid._recipe = Grid.windows, (grid.shape, grid.patch, shares, convention, pad, fill)
        return grid

    @classmethod
    def sample(
        cls,
        labels: Any,
        patch: Any,
        count: int,
        weights: Mapping[int, float] | None = None,
        seed: int | None = None,
        pad: str = "constant",
        fill: Any = 0,
        *,
        device: object = None,
        threads: int | None = None,
        progress: Progress | None = None,
        stream: object = None,
        max_device_bytes: int | None = None,
    ) -> Grid:
        """`count` patches round voxels of `labels`, which `centres` lists. Each patch is moved into the image.

        A draw takes a label by its entry in `weights`, among those that are present, and then one of its voxels.
        Without weights, 0 and not 0 are equally likely.
        """
        call = Call(device, threads, progress, stream, max_device_bytes)
        tensor, count = call.input("labels", labels), integer("count", count, 0, 2**31 - 1)
        if not 1 <= (axes := len(tensor.shape)) <= 3:
            raise ArgumentError(f"labels has shape {tensor.shape}, but must have 1 to 3 axes and no channels", "shape")
        wanted = options.SAMPLE_OPTIONS.pack(seed=seed_value(seed), **weight_options(weights))
        handle, centres, (_, sizes) = Handle("grid"), _rows(count, np.int64, axes), _extents(tensor.shape, patch)
        call.run("medvox_grid_sample", tensor, axes, sizes, count, wanted, pointer(centres), handle.pointer)
        grid = object.__new__(cls)
        grid._adopt(handle, pad, fill)
        grid.centres, centres.flags.writeable = centres, False
        grid._recipe = Grid.at, (grid.shape, grid.patch, grid.locations, pad, fill), {"centres": centres}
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

    def _describe(self, output: int, *shape: int) -> NDArray[np.int64]:
        values = _rows(len(self), np.int64, *shape)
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
        scores = _rows(len(self), np.float64)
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
        dtype: Any = None,
        clip: Any = None,
        subtract: Any = None,
        divide: Any = None,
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

        In the same pass each voxel is held within `clip`, which is (low, high), has `subtract` taken off, is divided by
        `divide`, and becomes `dtype`. Each number may be given by channel. Those three make `dtype` float32 by default,
        or float64 for float64. The fill is not changed by them.

        `out` is a buffer of the result's shape and type. `pad` and `fill` replace the grid's for this call.
        A new result's spatial axes lie in memory as the array's do, which is fastest, unless `contiguous` asks for
        C order.
        """
        call = Call(device, threads, progress, stream, max_device_bytes)
        grid = self if indices is None else self.subset(indices)
        image = call.input("array", array)
        scaling = {"clip": clip_pairs(clip), "subtract": subtract, "divide": divide}
        is_scaled = any(value is not None for value in scaling.values())
        name = patch_type(dtype, image.dtype, is_scaled)
        converts = is_scaled or dtype is not None
        wanted = options.EXTRACT_OPTIONS.pack(convert=converts, **scaling, **self._padding(pad, fill))
        shape = (len(grid), *channel_axis("array", image.shape, (), self.shape), *self.patch)
        order = None if flag("contiguous", contiguous) else result_order(image, len(self.shape), len(shape))
        patches = call.empty(image, shape, name, order) if out is None else call.output("out", out)
        if dtype is not None and patches.dtype != name:
            raise ArgumentError(f"out has type {patches.dtype}, but dtype is {name}", "type")
        call.run("medvox_grid_extract", grid._handle, image, wanted, patches)
        return call.result(patches)

    def batches(
        self,
        array: Any,
        size: int,
        *,
        dtype: Any = None,
        clip: Any = None,
        subtract: Any = None,
        divide: Any = None,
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
                dtype=dtype,
                clip=clip,
                subtract=subtract,
                divide=divide,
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

        "mean", "gaussian" and the Gaussians of "monai" and "nnunet" give float32, or float64 for float64. `sigma` is a
        share of the patch's size. "crop" takes each voxel from the patch with the nearest centre, and keeps the type.

        With `first`, `patches` is the batch that starts at that index. Pass the batches in order, each with the result
        so far as `out`: the last result equals that of a single call. Any other order gives wrong voxels, and no error.
        A `Stitcher` keeps count of them.
        """
        call = Call(device, threads, progress, stream, max_device_bytes)
        stack = call.input("patches", patches)
        fill = self.fill if fill is None else fill
        wanted = options.STITCH_OPTIONS.pack(blend=blend, first=first, sigma=sigma, fill=fill)
        if first and out is None:
            raise ArgumentError(f"first is {first}, so out must be the result of the batches before it")
        shape = (*channel_axis("patches", stack.shape, ("N",), self.patch), *self.shape)
        dtype = stack.dtype if blend == "crop" else float_type(stack.dtype)
        order = result_order(stack, len(self.shape), len(shape))
        image = call.empty(stack, shape, dtype, order) if out is None else call.output("out", out)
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


def _extents(shape: Any, patch: Any) -> tuple[ctypes.Array[ctypes.c_int64], ctypes.Array[ctypes.c_int64]]:
    lengths = int64s("shape", shape)
    return lengths, int64s("patch", per_axis("patch", patch, len(lengths)))


def _rows(count: int, dtype: type, *shape: int) -> NDArray[Any]:
    try:
        return np.empty((count, *shape), dtype)
    except (MemoryError, ValueError):
        raise OutOfMemoryError(f"out of host memory: cannot list {count} patches", "out_of_memory") from None


def _made(verb: str, *arguments: Any) -> Handle:
    handle = Handle("grid")
    checked(f"medvox_grid_{verb}", *arguments, handle.pointer)
    return handle
