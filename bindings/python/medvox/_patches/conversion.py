"""The arguments of `extract` that change the values, as C options and a type."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._errors import ArgumentError
from .._native.arrays import TYPES, type_name, unsupported_type
from .._native.convert import listed


def float_type(dtype: str) -> str:
    """For the results of arithmetic on elements of `dtype`."""
    return "float64" if dtype == "float64" else "float32"


def patch_type(dtype: Any, image_type: str, is_scaled: bool) -> str:
    """`dtype` is None, a name, or a type of NumPy or torch."""
    if dtype is None:
        return float_type(image_type) if is_scaled else image_type
    if (name := str(dtype).removeprefix("torch.")) in TYPES:
        return name
    try:
        return type_name("dtype", np.dtype(dtype))
    except TypeError:
        raise unsupported_type("dtype", dtype) from None


def clip_pairs(clip: Any) -> list[Any] | None:
    """The low and high end of each channel in turn. Each end is None, a number, or one for each channel."""
    if clip is None:
        return None
    if len(ends := listed(clip)) != 2:
        raise ArgumentError(f"clip is {clip!r}, but must be (low, high), each a number or one for each channel")
    lows, highs = (listed(far if end is None else end) for end, far in zip(ends, (-math.inf, math.inf), strict=True))
    count = max(len(lows), len(highs))
    if not {len(lows), len(highs)} <= {1, count} or not count:
        raise ArgumentError(f"clip has {len(lows)} low ends and {len(highs)} high ones", "shape")
    return [side[channel % len(side)] for channel in range(count) for side in (lows, highs)]
