"""The JSON and YAML files that describe a dataset."""

from __future__ import annotations

import codecs
import json
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from ..formats._formats import blaming
from ..formats._volume import Refused
from ._cases import Plan, absolute


def _decoded(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:  # as older Windows programs save it
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252")


def read_document(path: Path, plan: Plan) -> Any:
    """The file becomes one of the plan's inputs."""

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                plan.warn(f"{path} gives the key {key!r} {count} times; the last is taken")
        return dict(pairs)

    plan.inputs.append(absolute(path))
    with blaming(path):
        text = _decoded(path.read_bytes()).rstrip("\x1a")
        try:
            if path.suffix.lower() in (".yaml", ".yml"):
                return yaml.safe_load(text)
            return json.loads(text, object_pairs_hook=mapping)
        except json.JSONDecodeError as error:
            cause = f"{error}, at {text[error.pos : error.pos + 20]!r}; JSON allows no comments or trailing commas"
            raise Refused(f"it is not JSON: {cause}" if text.strip() else "it is empty") from None
        except yaml.YAMLError as error:
            raise Refused(f"it is not YAML: {' '.join(str(error).split())}") from None
