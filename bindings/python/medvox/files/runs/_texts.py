"""A run's results as JSON, YAML and CSV."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import yaml

from ..._native import convert
from ..._native.library import VERSION
from ..._table import Table
from ..._table_json import json_value
from .._results import Result
from ..formats._geometry import Reading

_NOT_RECORDED = {"device", "threads", "progress", "stream", "max_device_bytes", "channels", "batch"}
_BaseDumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class _Dumper(_BaseDumper):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    return [_strict(item) for item in value] if isinstance(value, list) else json_value(value)


def as_json(document: dict[str, Any]) -> str:
    return json.dumps(_strict(document), indent=1, allow_nan=False) + "\n"


def as_yaml(document: dict[str, Any]) -> str:
    return str(yaml.dump(document, Dumper=_Dumper, default_flow_style=None, sort_keys=False))


def as_csv(table: Table, result: Result) -> str:
    """A CSV file has no other place to say that it lacks cases than a column."""
    if not result.partial:
        return table.to_csv()
    lacking = len(result.failed) + len(result.not_run) + len(result.skipped)
    mark = f"{len(result.finished)} of {len(result.finished) + lacking} cases"
    return Table({**table.to_dict(), "partial": [mark] * len(table)}).to_csv()


def summary_csv(summary: Table, result: Result) -> str:
    """With the version and the options in each row."""
    record = {"medvox": VERSION, "options": json.dumps(_strict(result.options))}
    return as_csv(Table(summary.to_dict() | {name: [text] * len(summary) for name, text in record.items()}), result)


def plain(value: Any) -> Any:
    """An option in what JSON can hold."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    if value is None or isinstance(value, str | int | float):
        return value
    return [plain(item) for item in convert.listed(value)] if isinstance(value, Iterable) else str(value)


def reading_options(reading: Reading) -> dict[str, Any]:
    """Those that can change a result."""
    return {"spacing": plain(reading.spacing), "mismatch": reading.mismatch, "argmax": plain(reading.argmax)}


def recorded(function: Callable[..., Any], options: Mapping[str, Any], reading: Reading) -> dict[str, Any]:
    """Each option of `function` that can change a result, as given or by default, and those of reading files."""
    defaults = {name: each.default for name, each in inspect.signature(function).parameters.items()}
    values = {
        name: options.get(name, value) for name, value in defaults.items() if value is not inspect.Parameter.empty
    }
    values |= reading_options(reading)
    return {name: plain(value) for name, value in values.items() if name not in _NOT_RECORDED}


def account(result: Result) -> dict[str, Any]:
    """The part that every saved summary has."""
    return {
        "partial": result.partial,
        "interrupted": bool(result.not_run),
        "failed_cases": [{"case": case, "cause": message} for case, message in result.failed],
        "not_run": result.not_run,
        "skipped": list(result.skipped),
        "warnings": [{"case": case, "message": message} for case, message in result.warnings],
        "medvox": VERSION,
        **({} if result.options is None else {"options": result.options}),
    }
