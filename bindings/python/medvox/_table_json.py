"""Tables as JSON."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping


def json_value(value: object) -> object:
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def as_json(rows: Iterable[Mapping[str, object]]) -> str:
    lines = [json.dumps({name: json_value(value) for name, value in row.items()}, allow_nan=False) for row in rows]
    return "[\n" + ",\n".join(lines) + "\n]\n" if lines else "[]\n"
