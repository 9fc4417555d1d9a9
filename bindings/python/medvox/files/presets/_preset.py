"""Reads and checks a preset. docs/challenges.md gives the form."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._errors import ArgumentError
from ..formats._formats import blaming, printable
from ..formats._volume import PathLike, Refused
from ..layouts._cases import Plan
from ..layouts._documents import read_document

#: A tolerance that stands for each case's shortest voxel edge.
SMALLEST_SPACING = "smallest_spacing"
LESION_OPTIONS = ("instances", "connectivity", "matching", "score", "threshold", "dilation", "min_volume")
RULES = ("mean_of_ranks", "rank_of_means")

_FORMAT = 1
_KEYS = ("format", "description", "regions", "other_labels", "compare", "lesions", "no_match", "scores", "ranking")
_COMPARE_OPTIONS = (
    *("convention", "surface", "pooling", "percentile_rule", "metric"),
    *("percentiles", "tolerance", "ignore", "empty", "both_empty"),
)
_BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.json"))}


@dataclass(frozen=True)
class Preset:
    name: str
    regions: dict[str, list[int]]
    #: Those that a file may hold though no region does.
    other_labels: list[int]
    #: Options of `medvox.compare`.
    compare: dict[str, Any]
    #: Options of `medvox.compare_lesions`, if lesions are compared.
    lesions: dict[str, Any] | None
    #: Whether a mean over no found lesions is the score of a miss, and not NaN.
    no_match_is_miss: bool
    #: The columns that are reported and ranked. If there are none, the usual ones are.
    scores: list[str]
    rule: str
    #: A region and a score.
    tie_break: tuple[str, str] | None


def _mapping(value: Any, where: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise Refused(f"{where} must map names to values, but is {value!r}")
    if keys is not None and (unknown := [key for key in value if key not in keys]):
        raise Refused(f"{where} has the key {unknown[0]!r}, which is none of {', '.join(keys)}")
    return {printable(key): item for key, item in value.items()}


def _list(value: Any, where: str, kind: type, what: str) -> list[Any]:
    """A single value stands for a list of one."""
    items = value if isinstance(value, list) else [value]
    if not all(type(item) is kind for item in items):
        raise Refused(f"{where} must be a list of {what}, but is {value!r}")
    return items


def _one_of(value: Any, where: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise Refused(f"{where} is {value!r}, but must be one of {', '.join(choices)}")
    return value


def _numbers(value: Any) -> Any:
    """YAML reads a number such as 1e-6 as text."""
    if isinstance(value, Mapping):
        return {printable(key): _numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_numbers(item) for item in value]
    try:
        return float(value) if isinstance(value, str) and not value.isalpha() else value
    except ValueError:
        return value


def _preset(name: str, document: Any) -> Preset:
    if (version := _mapping(document, "a preset").get("format")) != _FORMAT:
        raise Refused(f"its 'format' is {version!r}, but this version of medvox reads presets of format {_FORMAT}")
    given = _mapping(document, "the preset", _KEYS)
    regions = {
        region: _list(labels, f"the region {region!r}", int, "whole numbers")
        for region, labels in _mapping(given.get("regions"), "'regions'").items()
    }
    if not regions:
        raise Refused("'regions' is empty, so there is nothing to score")
    ranking, tie_break = _mapping(given.get("ranking", {}), "'ranking'", ("rule", "tie_break")), None
    if "tie_break" in ranking:
        by = _mapping(ranking["tie_break"], "'tie_break'", ("region", "score"))
        tie_break = _one_of(str(by.get("region")), "the region of 'tie_break'", regions), str(by.get("score"))
    return Preset(
        name,
        regions,
        _list(given.get("other_labels", []), "'other_labels'", int, "whole numbers"),
        _numbers(_mapping(given.get("compare", {}), "'compare'", _COMPARE_OPTIONS)),
        _numbers(_mapping(given["lesions"] or {}, "'lesions'", LESION_OPTIONS[1:])) if "lesions" in given else None,
        _one_of(given.get("no_match", "nan"), "'no_match'", ("nan", "miss")) == "miss",
        _list(given.get("scores", []), "'scores'", str, "column names"),
        _one_of(ranking.get("rule", RULES[0]), "the rule of 'ranking'", RULES),
        tie_break,
    )


def read_preset(preset: PathLike, plan: Plan) -> Preset:
    """By the name of a built-in one, or from a JSON or YAML file."""
    name = os.fspath(preset)
    if isinstance(preset, str) and name.lower() in _BUILT_IN:
        name, path = name.lower(), _BUILT_IN[name.lower()]
    elif not (path := Path(name)).is_file():
        raise ArgumentError(f"the preset {name!r} is no file, and none of {', '.join(_BUILT_IN)}")
    document = read_document(path, plan)
    with blaming(path):
        return _preset(printable(name), document)
