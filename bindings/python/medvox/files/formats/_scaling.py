"""Stored numbers, a slope and an intercept."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


def scaled(array: NDArray[Any], slope: float, inter: float) -> NDArray[Any]:
    """The true values: whole numbers stay integers, and floats are no wider than the stored precision needs."""
    if array.dtype.kind in "iu" and array.itemsize <= 4 and slope.is_integer() and inter.is_integer():
        ends = [int(end) * int(slope) for end in (array.min(), array.max(), 1)]
        reach = max(map(abs, [*ends, *(end + int(inter) for end in ends), int(inter)]))
        if reach < 2**31:
            result: NDArray[Any] = array.astype(np.int16 if reach < 2**15 else np.int32)
            result *= int(slope)
            result += int(inter)
            return result
    narrow = array.itemsize <= 2 or (array.dtype.kind, array.itemsize) == ("f", 4)
    result = np.empty_like(array, np.float32 if narrow else np.float64)
    for index in np.ndindex(array.shape[2:]):
        result[(..., *index)] = array[(..., *index)].astype(np.float64) * slope + inter
    return result
