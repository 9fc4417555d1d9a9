"""What runs do to the tables of their cases: place them in the world, keep them in the journal, and join them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._table import Table, roles_of, with_roles
from ..formats._volume import Volume

_THIRD_INDEX = re.compile(r"(start|stop|centroid|worst_pred|worst_ref)_2")


def in_world(table: Table, point: str, grid: Volume, flat: int | None, shift: float = 0.0) -> Table:
    """Adds a point's RAS coordinates in mm. They are NaN if there is no point, or the file is not placed.

    The point's indices are in `grid`, without its axis `flat`.
    """
    indices = np.array([table[f"{point}_{axis}"] for axis in range(3 if flat is None else 2)], float)
    is_known = (indices[0] >= 0) & grid.placed
    indices = indices + shift if flat is None else np.insert(indices + shift, flat, 0, axis=0)
    # Rounded, so that two formats of one scan give the same digits.
    world = np.where(is_known, np.round(grid.affine[:3, :3] @ indices + grid.affine[:3, 3:], 3) + 0.0, np.nan)
    columns = {f"{point}_{axis}": values for axis, values in zip("xyz", world, strict=True)}
    return with_roles(table.to_dict() | columns, roles_of(table) | dict.fromkeys(columns, "index"))


def stored_table(table: Table) -> dict[str, Any]:
    """In what JSON can hold."""
    return {name: [table.role(name), values.dtype.str, values.tolist()] for name, values in table.to_dict().items()}


def restored_table(stored: dict[str, Any]) -> Table:
    columns = {name: np.array(values, dtype) for name, (_, dtype, values) in stored.items()}
    return with_roles(columns, {name: role for name, (role, _, _) in stored.items()})


def concatenated(tables: Sequence[Table]) -> Table:
    """The rows of all, with every column that any has. A lacking figure is NaN, but a 2D case's third index is -1."""
    widest_first = sorted(tables, key=lambda table: -len(table.columns))
    roles = {name: role for table in widest_first for name, role in roles_of(table).items()}
    lacking = {
        name: "" if role == "key" else -1 if _THIRD_INDEX.fullmatch(name) else np.nan for name, role in roles.items()
    }
    columns = {c: np.concatenate([t[c] if c in t else np.full(len(t), lacking[c]) for t in tables]) for c in roles}
    return with_roles(columns, roles)


def stacked(tables: Sequence[Table], key: str, values: Sequence[str]) -> Table:
    """The rows of all, after a column `key` with a value for each table."""
    rows, keys = concatenated(tables), np.repeat(np.array(values, str), [len(table) for table in tables])
    return with_roles({key: keys, **rows.to_dict()}, roles_of(rows) | {key: "key"})
