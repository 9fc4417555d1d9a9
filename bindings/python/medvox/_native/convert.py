"""Python arguments as C values. ctypes wraps and truncates in silence, so every number goes through here."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from .._errors import ArgumentError

_Struct = TypeVar("_Struct", bound=ctypes.Structure)
_Value = TypeVar("_Value")
# The usual arguments, which are told by their type: asking NumPy about a scalar takes a microsecond.
_PLAIN_NUMBERS = (int, float)


def options(kind: type[_Struct], **fields: Any) -> _Struct:
    """An options struct with its size set. It keeps the ctypes arrays among `fields` alive."""
    return kind(struct_size=ctypes.sizeof(kind), **fields)


def listed(values: Any) -> list[Any]:
    """The items of a sequence, array or tensor. A scalar is a list of one."""
    if type(values) in _PLAIN_NUMBERS:
        return [values]
    if type(values) in (list, tuple):
        return list(values)
    values = values.tolist() if hasattr(values, "tolist") else values
    return list(values) if np.iterable(values) and not isinstance(values, str | bytes) else [values]


def number(name: str, value: Any) -> float:
    if type(value) is float:
        return value
    try:
        if not isinstance(value, str | bytes | complex):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ArgumentError(f"{name} is {value!r}, but must be a number")


def integer(name: str, value: Any, least: int = -(2**63), most: int = 2**63 - 1) -> int:
    try:
        whole = int(value)
    except (TypeError, ValueError, OverflowError):
        whole = None
    if whole is None or whole != value:
        raise ArgumentError(f"{name} is {value!r}, but must be a whole number")
    if not least <= whole <= most:
        bound = f"at least {least}" if whole < least else f"at most {most}"
        raise ArgumentError(f"{name} is {whole}, but must be {bound}", "overflow" if whole > most else "argument")
    return whole


def flag(name: str, value: Any) -> bool:
    """None counts as False. Any text would count as True, so only what equals 0 or 1 is taken."""
    try:
        if value in (False, True, None):
            return bool(value)
    except (TypeError, ValueError, RuntimeError):  # an array of several values
        pass
    raise ArgumentError(f"{name} is {value!r}, but must be True or False")


def doubles(name: str, values: Any) -> ctypes.Array[ctypes.c_double]:
    items = [number(name, value) for value in listed(values)]
    return (ctypes.c_double * len(items))(*items)


def int64s(name: str, values: Any) -> ctypes.Array[ctypes.c_int64]:
    items = [integer(name, value) for value in listed(values)]
    return (ctypes.c_int64 * len(items))(*items)


def per_axis(name: str, values: Any, axes: int, status: str = "shape") -> list[Any]:
    """One value for each of `axes`, from that many or from a scalar."""
    if type(values) in _PLAIN_NUMBERS:
        return [values] * axes
    plain = values.tolist() if hasattr(values, "tolist") else values
    items = listed(plain) * (1 if np.iterable(plain) else axes)
    if len(items) != axes:
        raise ArgumentError(f"{name} is {values!r}, but must be one number or {axes}, one per spatial axis", status)
    return items


def spacing(values: Any, axes: int) -> ctypes.Array[ctypes.c_double]:
    return doubles("spacing", per_axis("spacing", 1.0 if values is None else values, axes, "spacing"))


def choice(name: str, value: Any, choices: Mapping[Any, _Value]) -> _Value:
    try:
        return choices[value]
    except (KeyError, TypeError):
        raise ArgumentError(f"{name} is {value!r}, but must be one of {', '.join(map(repr, choices))}") from None
