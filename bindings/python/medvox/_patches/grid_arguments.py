"""A grid's Python arguments as C values."""

from __future__ import annotations

import ctypes
import numbers
import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import ArgumentError
from .._native.convert import doubles, int64s, listed, per_axis

_POINTERS = {np.dtype(kind): ctypes.POINTER(kind) for kind in (ctypes.c_int64, ctypes.c_double)}


def pointer(values: NDArray[Any]) -> Any:
    """A typed pointer to a C-order array of int64 or float64, which it keeps alive."""
    return values.ctypes.data_as(_POINTERS[values.dtype])


def host_list(name: str, values: Any, kinds: str, dtype: type) -> NDArray[Any]:
    """A few numbers per patch, from any kind of array, as a new C-order NumPy array."""
    try:
        array = np.asarray(values if isinstance(values, np.ndarray) else listed(values))
    except ValueError:
        raise ArgumentError(f"{name} has rows of different lengths", "shape") from None
    if array.size and array.dtype.kind not in kinds:
        raise ArgumentError(f"{name} has type {array.dtype}, but must hold {np.dtype(dtype)} values", "type")
    if dtype is np.int64 and array.size and array.max() > np.iinfo(np.int64).max:
        raise ArgumentError(f"{name} holds {array.max()}, which overflows", "overflow")
    return np.array(array, dtype, order="C", ndmin=1)


def index_list(indices: Any, count: int) -> NDArray[np.int64]:
    """Indices from a sequence, a slice or a mask. A negative one is refused, since C reads -1 as a filler."""
    plain = listed(range(count)[indices] if isinstance(indices, slice) else indices)
    is_mask = len(plain) == count and all(isinstance(item, bool | np.bool_) for item in plain)
    array = host_list("indices", np.flatnonzero(plain) if is_mask else plain, "iu", np.int64)
    if array.ndim != 1:
        raise ArgumentError(f"indices has shape {array.shape}, but must have one axis", "shape")
    if array.size and array.min() < 0:
        raise ArgumentError(f"indices holds {array.min()}, but must not be negative")
    return array


def seed_value(seed: int | None) -> int:
    return secrets.randbits(64) if seed is None else seed


def overlap_options(overlap: Any, axes: int) -> dict[str, Any]:
    """An int counts voxels, and a float is a share of the patch."""
    if overlap is None:
        return {}
    items = per_axis("overlap", overlap, axes)
    return {
        "overlap_voxels": int64s("overlap", [v if isinstance(v, numbers.Integral) else 0 for v in items]),
        "overlap_fraction": doubles("overlap", [0 if isinstance(v, numbers.Integral) else v for v in items]),
    }


def weight_options(weights: Mapping[int, float] | None) -> dict[str, Any]:
    if weights is None:
        return {}
    if not isinstance(weights, Mapping):
        raise ArgumentError(f"weights is {weights!r}, but must map each label to its weight")
    return {"weights": list(weights.values()), "weight_labels": int64s("a label in weights", list(weights))}
