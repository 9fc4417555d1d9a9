"""Per-label results as named NumPy columns."""

from __future__ import annotations

import ctypes
import importlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _table_text
from ._errors import ArgumentError
from ._native import abi
from ._native.library import Handle, checked, quick

if TYPE_CHECKING:
    import pandas

_NUMBERS: dict[int, np.dtype[Any]] = {
    abi.MEDVOX_COLUMN_INT64: np.dtype(np.int64),
    abi.MEDVOX_COLUMN_FLOAT64: np.dtype(np.float64),
}
_row_count, _column_count, _column = (quick(f"medvox_table_{name}") for name in ("row_count", "column_count", "column"))


class Table:
    """Named columns of equal length. `table["hd95"]` is a NumPy array, and iterating gives each row as a dict.

    Two tables are equal if they have the same columns in the same order, with NaN equal to NaN.
    """

    def __init__(self, columns: Mapping[str, ArrayLike]) -> None:
        self._columns = {name: np.asarray(values) for name, values in columns.items()}
        shapes = {values.shape for values in self._columns.values()}
        if len(shapes) > 1 or any(len(shape) != 1 for shape in shapes):
            raise ArgumentError(f"columns must be 1D and of one length, but have shapes {sorted(shapes)}", "shape")

    @property
    def columns(self) -> list[str]:
        """The column names, in order."""
        return list(self._columns)

    def __len__(self) -> int:
        return next((len(values) for values in self._columns.values()), 0)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            raise KeyError(f"the table has no column {name!r}; it has {', '.join(self._columns)}")
        return self._columns[name]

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
        return _table_text.display(self._columns, len(self))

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
        return _saved(_table_text.as_csv(self._columns), path)

    def to_json(self, path: str | os.PathLike[str] | None = None) -> str:
        """The table as a JSON list with one object per row, also written to `path` if one is given.

        JSON has no inf or NaN, so they become the strings "Infinity", "-Infinity" and "NaN".
        """
        return _saved(_table_text.as_json(self), path)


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
    return table


def _words(addresses: NDArray[np.int64]) -> NDArray[np.str_]:
    words: Any = (ctypes.c_char_p * len(addresses)).from_buffer(addresses.data)
    return np.array([word.decode() for word in words[:]], np.str_)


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
    checked("medvox_table_new", described, len(described), len(table), handle.pointer)
    return handle
