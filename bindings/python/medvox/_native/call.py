"""One call into the library: its context, its stream, and the arrays on loan."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

from .._errors import OutOfMemoryError
from .._table import Table, read_table
from . import cuda, interrupt, outputs
from .arrays import DEFAULT_STREAM, Tensor
from .borrow import borrow
from .context import context, default_gpu, parse_device
from .device_array import DeviceArray, lend
from .library import quick
from .room import with_room

_free_table = quick("medvox_table_free")


class Call:
    """Borrow the arrays, `run` the function, then take `result` of each output."""

    def __init__(
        self,
        device: object,
        threads: int | None,
        progress: interrupt.Progress | None = None,
        stream: object = None,
        max_device_bytes: int | None = None,
    ) -> None:
        self._choice, self._number = parse_device(device)
        self._threads, self._max_device_bytes, self._progress = threads, max_device_bytes, interrupt.callback(progress)
        self._stream = None if stream is None else cuda.stream_handle(stream)
        self._cancelled_by: OutOfMemoryError | None = None
        self._on_gpu: list[Tensor] = []
        self._models: dict[Tensor, Tensor] = {}

    def input(self, name: str, array: Any) -> Tensor:
        return self.hold(lend(array) if isinstance(array, DeviceArray) else borrow(name, array))

    def output(self, name: str, array: Any) -> Tensor:
        """The caller's own array, to write into."""
        return self.hold(lend(array) if isinstance(array, DeviceArray) else borrow(name, array, writable=True))

    def empty(
        self, like: Tensor, shape: Sequence[int], dtype: str | None = None, order: Sequence[int] | None = None
    ) -> Tensor:
        """A new output of `like`'s kind and device, and by default of its type.

        `order` asks for a layout, as the axes from slowest to fastest in memory. The default is C order.
        """
        output = self.hold(outputs.empty(like, shape, dtype or like.dtype, order))
        self._models[output] = like
        return output

    def result(self, output: Tensor) -> Any:
        """The array to return for an output, after `run`."""
        return outputs.adopt(self._models[output], output) if output in self._models else output.array

    def run(self, function: str, *arguments: Any) -> None:
        """Calls `function(context, *arguments, call, error)`.

        The work goes on the caller's stream, else on that of the first torch or CuPy array, else on that of the first
        device array. Any other stream of an array is ordered before it and after it, so that the array's owner may
        reuse the memory at once.
        """
        gpu = self._on_gpu[0].gpu if self._on_gpu else None
        named = 0
        if self._choice == "cuda":
            named = self._number if self._number is not None else gpu if gpu is not None else default_gpu()
        arguments = (context(self._choice, named, self._threads, self._max_device_bytes), *arguments)
        stream = self._stream or DEFAULT_STREAM
        # A second attempt is sound, since an operation that adds to its output has all its memory before it starts to.
        if gpu is not None:
            with_room(gpu, lambda: self._run_on_streams(gpu, function, arguments))
        elif self._choice == "cuda":
            with_room(named, lambda: self._attempt(function, arguments, stream))
        else:
            self._attempt(function, arguments, stream)

    def _run_on_streams(self, gpu: int, function: str, arguments: tuple[Any, ...]) -> None:
        # The library refuses arrays on a second GPU.
        tensors = sorted((t for t in self._on_gpu if t.gpu == gpu), key=lambda tensor: tensor.kind == "other")
        streams = [self._stream, *(tensor.stream for tensor in tensors)]
        stream, *others = dict.fromkeys(s for s in streams if s is not None) or [DEFAULT_STREAM]
        for other in others:
            cuda.follow(gpu, stream, other)
        try:
            self._attempt(function, arguments, stream)
        finally:
            if any(tensor.must_wait for tensor in tensors):
                cuda.synchronize(gpu, stream)
            else:
                for other in others:
                    cuda.follow(gpu, other, stream)

    def _attempt(self, function: str, arguments: tuple[Any, ...], stream: int) -> None:
        if self._cancelled_by is not None:
            raise self._cancelled_by
        interrupt.run(function, arguments, stream, None if self._progress is None else self._report)

    def _report(self, share: float) -> None:
        """A callback that runs out of memory earns the call no second attempt: it may have added to its output."""
        try:
            if self._progress is not None:
                self._progress(share)
        except OutOfMemoryError as error:
            self._cancelled_by = error
            raise

    def table(self, function: str, *arguments: Any) -> Table:
        """As `run`, for a function whose last output is a table."""
        return self.tables(1, function, *arguments)[0]

    def tables(self, count: int, function: str, *arguments: Any) -> list[Table]:
        """The same for a function whose last outputs are `count` tables."""
        handles = [ctypes.c_void_p() for _ in range(count)]
        try:
            self.run(function, *arguments, *handles)
            return [read_table(handle) for handle in handles]
        finally:
            for handle in handles:
                _free_table(handle)

    def hold(self, tensor: Tensor) -> Tensor:
        """Makes the call respect the tensor's GPU and stream."""
        if tensor.gpu is not None:
            self._on_gpu.append(tensor)
        return tensor
