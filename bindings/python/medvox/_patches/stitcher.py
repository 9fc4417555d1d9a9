"""A model's batches in, values or labels out."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from .._errors import ArgumentError
from .._native import options, outputs
from .._native.arrays import Tensor
from .._native.call import Call
from .._native.convert import integer
from .._native.interrupt import Progress
from .._native.library import Handle, checked
from .argmax import label_type
from .conversion import float_type
from .grid import Grid
from .layouts import result_order


class Stitcher:
    """Takes the patches of `grid` batch by batch, in the grid's order, and keeps count of them.

    Args:
        channels: Of each patch.
        blend, sigma, fill: As for `Grid.stitch`.
        output: "values" for their blend, or "labels" for its `argmax`. Labels are finished slab by slab, so that only
            one patch's depth of logits is held.
        out: An array for the result. By default it is of the first batch's kind, and on its device.

    The other keywords hold for each `add`.
    """

    def __init__(
        self,
        grid: Grid,
        channels: int,
        blend: str = "gaussian",
        output: str = "values",
        out: Any = None,
        *,
        sigma: float = 0.125,
        fill: Any = None,
        device: object = None,
        threads: int | None = None,
        progress: Progress | None = None,
        stream: object = None,
        max_device_bytes: int | None = None,
    ) -> None:
        if not isinstance(grid, Grid):
            raise ArgumentError(f"grid is a {type(grid).__name__}, but must be a Grid", "type")
        self._grid, self._channels = grid, integer("channels", channels, least=1)
        self._blend, self._makes_labels = blend, output == "labels"
        fill = grid.fill if fill is None else fill
        wanted = options.STITCHER_OPTIONS.pack(blend=blend, output=output, sigma=sigma, fill=fill)
        self._handle = Handle("stitcher")
        checked("medvox_stitcher_new", grid._handle, self._channels, wanted, self._handle.pointer)
        self._new_call = partial(Call, device, threads, progress, stream, max_device_bytes)
        self._out = None if out is None else self._new_call().output("out", out)
        # The first batch, if its library must take over the result.
        self._model: Tensor | None = None
        self._is_begun = False

    def add(self, patches: Any) -> None:
        """The next patches, of shape (N, C, *patch). A batch that is refused leaves the stitcher as it was."""
        call = self._new_call()
        stack = call.input("patches", patches)
        out = self._new_output(call, stack) if self._out is None else call.hold(self._out)
        call.run("medvox_stitcher_add", self._handle, stack, out)
        if self._out is None and stack.kind == "other":
            self._model = stack
        self._out, self._is_begun = out, True

    def finish(self) -> Any:
        """The values, of shape (C, *shape), or the label map. Every patch must have been added."""
        if not (self._is_begun or len(self._grid)):
            self.add(np.empty((0, self._channels, *self._grid.patch), np.float32))
        checked("medvox_stitcher_finish", self._handle)
        assert self._out is not None
        return self._out.array if self._model is None else outputs.adopt(self._model, self._out)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Stitcher cannot be pickled or copied")

    def _new_output(self, call: Call, stack: Tensor) -> Tensor:
        shape = self._grid.shape if self._makes_labels else (self._channels, *self._grid.shape)
        if len(stack.shape) != len(self._grid.shape) + 2:
            wanted = ", ".join(map(str, ("N", self._channels, *self._grid.patch)))
            raise ArgumentError(f"patches has shape {stack.shape}, but the stitcher needs ({wanted})", "shape")
        values = stack.dtype if self._blend == "crop" else float_type(stack.dtype)
        dtype = label_type(self._channels) if self._makes_labels else values
        return call.empty(stack, shape, dtype, result_order(stack, len(self._grid.shape), len(shape)))
