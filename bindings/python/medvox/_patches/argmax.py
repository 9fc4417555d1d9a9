"""From a value for each class to a label map."""

from __future__ import annotations

from typing import Any

from .._errors import ArgumentError
from .._native.call import Call
from .._native.interrupt import Progress
from .layouts import result_order


def label_type(channels: int) -> str:
    """The narrowest unsigned type that holds the number of each channel."""
    return "uint8" if channels <= 1 << 8 else "uint16" if channels <= 1 << 16 else "uint32"


def argmax(
    logits: Any,
    out: Any = None,
    *,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Any:
    """The number of each voxel's largest channel, in the narrowest unsigned type. `logits` has the shape (C, *spatial).

    The first channel wins a tie, and NaN counts as the largest, as in NumPy. `out` may have any integer type.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    tensor = call.input("logits", logits)
    if not 1 <= (axes := len(tensor.shape) - 1) <= 3:
        raise ArgumentError(f"logits has shape {tensor.shape}, but needs channels and 1 to 3 more axes", "shape")
    dtype, order = label_type(tensor.shape[0]), result_order(tensor, axes, axes)
    labels = call.empty(tensor, tensor.shape[1:], dtype, order) if out is None else call.output("out", out)
    call.run("medvox_argmax", tensor, labels)
    return call.result(labels)
