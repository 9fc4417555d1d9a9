"""Pad modes, and padding a whole array."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._errors import ArgumentError
from .._native import options
from .._native.call import Call
from .._native.convert import choice, int64s, integer, listed
from .._native.interrupt import Progress

# The library's name for each mode, and for torch's names.
_MODES = {**{name: name for name in options.PAD}, "replicate": "edge", "circular": "wrap"}
#: The modes that compute no values, which are those that a grid can use.
MAPPED_MODES = {name: mode for name, mode in _MODES.items() if options.PAD[mode] <= options.PAD["symmetric"]}


def _width_pairs(widths: Any, axes: int) -> list[list[int]]:
    rows = [listed(row) for row in listed(widths)]
    if not any(np.iterable(row) for row in listed(widths)):
        rows = [listed(widths)]
    if len(rows) not in (1, axes) or any(len(row) not in (1, 2) for row in rows):
        raise ArgumentError(f"widths is {widths!r}, but must be a number, a pair, or {axes} pairs", "shape")
    pairs = [[integer("widths", row[0]), integer("widths", row[-1])] for row in rows]
    return pairs * axes if len(pairs) == 1 else pairs


def pad(
    array: Any,
    widths: Any,
    mode: str = "constant",
    fill: Any = 0,
    *,
    out: Any = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Any:
    """`array` with a border, as `numpy.pad` gives it, of the same type and on the same device.

    `widths` is a number, a pair (before, after), or a pair for each axis. A negative width crops.
    `mode` is "constant", "edge" or "replicate", "wrap" or "circular", "reflect" or "symmetric". On the CPU it may also
    be "minimum", "maximum", "mean", "median" or "linear_ramp", which do not crop. `fill` is the constant, and the value
    at which a ramp ends.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    image = call.input("array", array)
    pairs = _width_pairs(widths, len(image.shape))
    shape = tuple(length + sum(pair) for length, pair in zip(image.shape, pairs, strict=True))
    if any(length < 0 for length in shape):
        raise ArgumentError(f"widths is {widths!r}, which crops more than the shape {image.shape}", "shape")
    wanted = options.PAD_OPTIONS.pack(pad=choice("mode", mode, _MODES), fill=fill)
    padded = call.empty(image, shape) if out is None else call.output("out", out)
    if padded.shape != shape:
        raise ArgumentError(f"out has shape {padded.shape}, but the padded array has {shape}", "shape")
    call.run("medvox_pad", image, int64s("widths", [pair[0] for pair in pairs]), wanted, padded)
    return call.result(padded)
