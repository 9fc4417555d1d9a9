"""How each kind of option is checked and written into its C struct. `options.py` gives each field its kind."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from typing import Any, Protocol

from .._errors import ArgumentError
from . import convert

Fields = dict[str, Any]
_LIMITS: dict[Any, tuple[int, int]] = {
    ctypes.c_int32: (-(2**31), 2**31 - 1),
    ctypes.c_int64: (-(2**63), 2**63 - 1),
    ctypes.c_uint64: (0, 2**64 - 1),
}


def _number(c_type: Any, name: str, value: Any) -> float:
    if c_type is ctypes.c_double:
        return convert.number(name, value)
    least, most = _LIMITS[c_type]
    return convert.integer(name, value, least, most)


def _array(c_type: Any, name: str, values: Any) -> Any:
    """A caller that knows the list by another name converts it first, so that an error has that name."""
    if isinstance(values, ctypes.Array) and values._type_ is c_type:
        return values
    items = [_number(c_type, name, value) for value in convert.listed(values)]
    return (c_type * len(items))(*items)


class Kind(Protocol):
    def write(self, fields: Fields, name: str, value: Any, axes: int) -> None:
        """Adds the C fields that hold the option. A field that is left out is zero."""


class Flag:
    def write(self, fields: Fields, name: str, value: Any, axes: int) -> None:
        fields[name] = convert.flag(name, value)


class Choice:
    """One of some names. If none of them stands for 0, then None does."""

    def __init__(self, names: Mapping[str, int]) -> None:
        self._codes: dict[str | None, int] = {} if 0 in names.values() else {None: 0}
        self._codes.update(names.items())

    def write(self, fields: Fields, name: str, value: Any, axes: int) -> None:
        fields[name] = convert.choice(name, value, self._codes)


class Number:
    """It may be None if it has a `presence` field, which is 1 if it is given."""

    def __init__(self, c_type: Any, presence: str | None = None, zero_is_default: bool = False) -> None:
        self._type, self._presence, self._zero_is_default = c_type, presence, zero_is_default

    def write(self, fields: Fields, name: str, value: Any, axes: int) -> None:
        if self._presence:
            if value is None:
                return
            fields[self._presence] = 1
        fields[name] = _number(self._type, name, value)
        if self._zero_is_default and fields[name] == 0:
            raise ArgumentError(f"{name} is 0, but must be above 0")


class List:
    """Entries of `width` numbers, given flat. None is NULL if the list is `optional`, and otherwise no entries."""

    def __init__(self, c_type: Any, count: str, width: int, optional: bool) -> None:
        self._type, self._count, self._width, self._optional = c_type, count, width, optional

    def write(self, fields: Fields, name: str, value: Any, axes: int) -> None:
        if value is None and self._optional:
            return
        fields[name] = values = _array(self._type, name, () if value is None else value)
        # Lists that share a count must agree, or the library would read past the end of one.
        wanted = fields.setdefault(self._count, len(values) // self._width) * self._width
        if len(values) != wanted:
            raise ArgumentError(f"{name} has {len(values)} values, but needs {wanted}", "shape")


class PerAxis:
    """None, one number for all spatial axes, or one for each."""

    def __init__(self, c_type: Any) -> None:
        self._type = c_type

    def write(self, fields: Fields, name: str, value: Any, axes: int) -> None:
        if value is not None:
            fields[name] = _array(self._type, name, convert.per_axis(name, value, axes))


class Fill:
    """Two fields whose sum is exactly the value."""

    def write(self, fields: Fields, name: str, value: Any, axes: int) -> None:
        value = value.tolist() if hasattr(value, "tolist") else value
        fields["fill"] = real = convert.number(name, value)
        fields["fill_integer"] = value - int(real) if isinstance(value, int) and abs(value) < 2**65 else 0


class Regions:
    """None, or each name's labels. They take the place of `labels`, which must have been written first."""

    def write(self, fields: Fields, name: str, value: Any, axes: int) -> None:
        if value is None:
            return
        if "labels" in fields or not isinstance(value, Mapping):
            raise ArgumentError("regions must map each name to its labels, and cannot be given with labels")
        groups = [convert.listed(group) for group in value.values()]
        fields["labels"] = convert.int64s("labels", [label for group in groups for label in group])
        fields["label_count"] = len(fields["labels"])
        fields["region_sizes"] = (ctypes.c_size_t * len(groups))(*map(len, groups))
        fields["region_names"] = (ctypes.c_char_p * len(groups))(*(str(key).encode() for key in value))
        fields["region_count"] = len(groups)


class Options:
    """An options struct, and the kind of each option in it."""

    def __init__(self, struct: type[ctypes.Structure], /, **kinds: Kind) -> None:
        self._struct, self._size = struct, ctypes.sizeof(struct)
        self._writers = [(name, kind.write) for name, kind in kinds.items()]

    def pack(self, axes: int = 0, /, **values: Any) -> ctypes.Structure:
        """The C struct, which keeps its lists alive. An option that is left out has the library's default.

        `axes` is the number of spatial axes, for the options that have a value for each.
        """
        fields: Fields = {}
        for name, write in self._writers:
            if name in values:
                write(fields, name, values.pop(name), axes)
        if values:
            raise TypeError(f"{self._struct.__name__} has no option {next(iter(values))}")
        return self._struct(self._size, **fields)
