"""A run's results as JSON, YAML and CSV."""

from __future__ import annotations

import json
from typing import Any

import yaml

from ..._table import Table
from ..._table_json import json_value
from .._results import Result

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


def account(result: Result) -> dict[str, Any]:
    """The part that every saved summary has."""
    return {
        "partial": result.partial,
        "interrupted": bool(result.not_run),
        "failed_cases": [{"case": case, "cause": message} for case, message in result.failed],
        "not_run": result.not_run,
        "skipped": list(result.skipped),
        "warnings": [{"case": case, "message": message} for case, message in result.warnings],
    }
