"""Any result as named arrays on the host, and where two results differ."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import medvox

Array = NDArray[Any]
Columns = Mapping[str, Array]

ARRAY = "array"  # the name of a result that is no table
CASE_TABLES = ("geometry", "crop", "foreground", "labels", "components", "histogram")


class Tolerance(NamedTuple):
    """Relative, for float64. Every other type must be equal."""

    float64: float = 1e-9  # sums may be taken in another order than on the CPU


BIT_EQUAL = Tolerance(0.0)


def columns(result: Any) -> Columns:
    if isinstance(result, medvox.CaseStats):
        return {f"{t}.{name}": array for t in CASE_TABLES for name, array in columns(getattr(result, t)).items()}
    if isinstance(result, medvox.Table):
        return {name: np.asarray(result[name]) for name in result.columns}
    return {ARRAY: result.to_host() if isinstance(result, medvox.DeviceArray) else np.asarray(result)}


def unequal(got: Array, want: Array, relative: float = 0.0, absolute: float = 0.0) -> str:
    """Says how many values differ, and which is the first. Empty if none does."""
    if got.shape != want.shape:
        return f"has shape {got.shape}, not {want.shape}"
    got, want = np.atleast_1d(got, want)
    wrong = got != want
    if want.dtype.kind == "f" and wrong.any():
        wrong[wrong] = ~np.isclose(got[wrong], want[wrong], relative, absolute, equal_nan=True)
    if not wrong.any():
        return ""
    first = np.unravel_index(np.argmax(wrong), wrong.shape)
    place = ", ".join(map(str, first))
    return f"differs in {wrong.sum()} of {wrong.size}, first at [{place}]: {got[first]}, not {want[first]}"


def difference(got: Columns, want: Columns, tolerance: Tolerance) -> str:
    """Describes the first column that differs, and names the others. Empty if none does."""
    if set(got) != set(want):
        return f"only one of the two has {', '.join(sorted({*got} ^ {*want}))}"
    faults = {}
    for name, array in want.items():
        if got[name].dtype != array.dtype:
            faults[name] = f"has type {got[name].dtype}, not {array.dtype}"
        elif fault := unequal(got[name], array, tolerance._asdict().get(array.dtype.name, 0.0)):
            faults[name] = fault
    if not faults:
        return ""
    first, *others = faults
    return f"{first} {faults[first]}" + (f" (also {', '.join(others)})" if others else "")
