"""Per-label results as named NumPy columns."""

from __future__ import annotations

import ctypes
import importlib
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _table_json
from ._errors import ArgumentError
from ._native import abi
from ._native.library import Handle, checked, lib, quick

if TYPE_CHECKING:
    import pandas

_NUMBERS: dict[int, np.dtype[Any]] = {
    abi.MEDVOX_COLUMN_INT64: np.dtype(np.int64),
    abi.MEDVOX_COLUMN_FLOAT64: np.dtype(np.float64),
}
_ROLES = {
    abi.MEDVOX_ROLE_KEY: "key",
    abi.MEDVOX_ROLE_INDEX: "index",
    abi.MEDVOX_ROLE_SCORE: "score",
    abi.MEDVOX_ROLE_SETTING: "setting",
}
_ROLE_CODES: dict[str | None, int] = {role: code for code, role in _ROLES.items()}
#: Of a pickle's state. Version 1 has no roles, and does not state its version.
_PICKLE_VERSION = 2
_MOST_ROWS_SHOWN, _ROWS_AT_EACH_END = 100, 10

_row_count, _column_count, _column, _read_roles = (
    quick(f"medvox_table_{name}") for name in ("row_count", "column_count", "column", "roles")
)


class Table:
    """Named columns of equal length. `table["hd95"]` is a NumPy array, and iterating gives each row as a dict.

    `table[table["dice"] > 0]`, `table[:3]` and `table[[2, 0]]` are tables of those rows, and `table[0]` is one row.

    Two tables are equal if they have the same columns in the same order, with NaN equal to NaN. Roles are not compared.
    """

    def __init__(self, columns: Mapping[str, ArrayLike]) -> None:
        self._columns = {name: np.asarray(values) for name, values in columns.items()}
        self._roles: dict[str, str | None] = {}
        shapes = {values.shape for values in self._columns.values()}
        if len(shapes) > 1 or any(len(shape) != 1 for shape in shapes):
            raise ArgumentError(f"columns must be 1D and of one length, but have shapes {sorted(shapes)}", "shape")

    @property
    def columns(self) -> list[str]:
        """The column names, in order."""
        return list(self._columns)

    def role(self, name: str) -> str | None:
        """What a column is for: "key", "index", "score" or "setting". None for the columns that you give to `Table`."""
        self[name]  # raises if there is no such column
        return self._roles.get(name)

    def __len__(self) -> int:
        return next((len(values) for values in self._columns.values()), 0)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    @overload
    def __getitem__(self, name: str) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, name: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, name: slice | Sequence[int] | NDArray[Any]) -> Table: ...
    def __getitem__(self, name: Any) -> Any:
        if isinstance(name, str):
            if name not in self._columns:
                raise KeyError(f"the table has no column {name!r}; it has {', '.join(self._columns)}")
            return self._columns[name]
        if isinstance(name, int | np.integer) and not isinstance(name, bool):
            return next(iter(self[[int(name)]]))
        if not isinstance(name, slice):
            name = np.asarray(name) if len(np.atleast_1d(name)) else np.zeros(0, int)
            if name.ndim != 1 or name.dtype.kind not in "biu":
                raise KeyError(f"a table takes a column's name, or rows as a slice, a mask or numbers, not {name!r}")
        return with_roles({column: values[name] for column, values in self._columns.items()}, self._roles)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        lists = [values.tolist() for values in self._columns.values()]
        return (dict(zip(self._columns, row, strict=True)) for row in zip(*lists, strict=True))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table):
            return NotImplemented
        return self.columns == other.columns and all(
            np.array_equal(values, other[name], equal_nan=values.dtype.kind == other[name].dtype.kind == "f")
            for name, values in self._columns.items()
        )

    def __repr__(self) -> str:
        rows, count = len(self), len(self._columns)
        columns, end_rows = self._columns, 0
        if rows > _MOST_ROWS_SHOWN:
            # Only the ends are copied, and one more row, which the library replaces by dots.
            end_rows = _ROWS_AT_EACH_END
            columns = {name: values[np.r_[: end_rows + 1, -end_rows:0]] for name, values in columns.items()}
        numerals = [values.dtype.kind in "iuf" for values in columns.values()]
        text = _spelled("medvox_table_to_text", columns, numerals, end_rows, shutil.get_terminal_size((120, 0)).columns)
        return f"{text}[{rows} row{'s' * (rows != 1)}, {count} column{'s' * (count != 1)}]"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_version": _PICKLE_VERSION}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        attributes = {"_roles": {}, **state}
        if (version := attributes.pop("_version", 1)) > _PICKLE_VERSION:
            raise ArgumentError(f"the pickled table has version {version}, which needs a later medvox")
        vars(self).update(attributes)

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """The columns by name, without a copy."""
        return dict(self._columns)

    def to_pandas(self) -> pandas.DataFrame:
        """A copy as a data frame. This imports pandas."""
        frame: pandas.DataFrame = importlib.import_module("pandas").DataFrame(self._columns)
        return frame

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        """The table as CSV, also written to `path` if one is given.

        Numbers keep every digit, and may be `inf`, `-inf` or `nan`. Text that a spreadsheet would run as a formula gets
        an apostrophe in front.
        """
        numerals = [_has_numbers(values) for values in self._columns.values()]
        return _saved(_spelled("medvox_table_to_csv", self._columns, numerals), path)

    def to_json(self, path: str | os.PathLike[str] | None = None) -> str:
        """The table as a JSON list with one object per row, also written to `path` if one is given.

        JSON has no inf or NaN, so they become the strings "Infinity", "-Infinity" and "NaN".
        """
        return _saved(_table_json.as_json(self), path)


def with_roles(columns: Mapping[str, ArrayLike], roles: Mapping[str, str | None]) -> Table:
    """A table whose columns have those of `roles` that name them."""
    table = Table(columns)
    table._roles = {name: roles.get(name) for name in columns}
    return table


def roles_of(table: Table) -> dict[str, str | None]:
    return {name: table.role(name) for name in table.columns}


def _has_numbers(values: NDArray[Any]) -> bool:
    if values.dtype.kind == "O":
        return any(isinstance(value, int | float) for value in values)
    return values.dtype.kind in "iuf"


def _c_text(value: object) -> str:
    """Spells out what UTF-8 that ends in a zero byte cannot hold."""
    return str(value).encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def _spelled(function: str, columns: Mapping[str, NDArray[Any]], numerals: Sequence[bool], *limits: int) -> str:
    """What a printer of the library makes of columns. Values that are no int64 or float64 go to it as text."""
    held: dict[str, Any] = {}
    for name, values in columns.items():
        fits = values.dtype.kind == "f" or (values.dtype.kind in "iu" and np.can_cast(values.dtype, np.int64))
        held[_c_text(name)] = values if fits else np.array([_c_text(value) for value in values.tolist()], object)
    text = ctypes.c_char_p()
    try:
        checked(function, write_table(Table(held)), _int32s(numerals), *limits, text)
        return (text.value or b"").decode()
    finally:
        lib.medvox_text_free(text)


def _int32s(values: Iterable[int]) -> ctypes.Array[ctypes.c_int32]:
    items = list(values)
    return (ctypes.c_int32 * len(items))(*items)


def _saved(text: str, path: str | os.PathLike[str] | None) -> str:
    if path is not None:
        Path(path).write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
    return text


def read_table(handle: Handle | ctypes.c_void_p) -> Table:
    """A copy of a C table. A small call spends much of its time here, so all columns are copied into one block."""
    rows, count = _row_count(handle), _column_count(handle)
    column, kinds, parts = abi.medvox_column(), {}, []
    cells = (ctypes.c_char * (8 * rows)).from_address
    for index in range(count):
        _column(handle, index, column, None)
        kinds[column.name.decode()] = column.kind
        parts.append(cells(column.values))
    block = np.ndarray((count, rows), np.int64, bytearray().join(parts))
    views = {kind: block.view(dtype) for kind, dtype in _NUMBERS.items()}
    table = object.__new__(Table)
    table._columns = {
        name: views[kind][index] if kind in views else _words(block[index])
        for index, (name, kind) in enumerate(kinds.items())
    }
    codes: Any = (ctypes.c_int32 * count)()
    _read_roles(handle, codes, count, None)
    table._roles = dict(zip(kinds, map(_ROLES.get, codes[:]), strict=True))
    return table


def _words(addresses: NDArray[np.int64]) -> NDArray[np.str_]:
    """Equal words share an address, so a long column has few to decode."""
    rows: slice | NDArray[np.intp] = slice(None)
    if len(addresses) > 1000:
        distinct = np.unique(addresses)
        addresses, rows = distinct, np.searchsorted(distinct, addresses)
    words: Any = (ctypes.c_char_p * len(addresses)).from_buffer(addresses.data)
    return np.array([word.decode() for word in words[:]], np.str_)[rows]


def write_table(table: Table) -> Handle:
    """A C copy of a table."""
    described, alive = (abi.medvox_column * len(table.columns))(), []
    for column, name in zip(described, table.columns, strict=True):
        values: Any = table[name]
        column.name = name.encode()
        if values.dtype.kind in "biuf":
            column.kind = abi.MEDVOX_COLUMN_FLOAT64 if values.dtype.kind == "f" else abi.MEDVOX_COLUMN_INT64
            values = np.ascontiguousarray(values, _NUMBERS[column.kind])
            column.values = values.ctypes.data
        else:
            values = (ctypes.c_char_p * len(values))(*(str(word).encode() for word in values))
            column.kind, column.values = abi.MEDVOX_COLUMN_TEXT, ctypes.addressof(values)
        alive.append(values)
    handle = Handle("table")
    roles = _int32s(_ROLE_CODES.get(table.role(name), abi.MEDVOX_ROLE_NONE) for name in table.columns)
    checked("medvox_table_new_with_roles", described, roles, len(described), len(table), handle.pointer)
    return handle
