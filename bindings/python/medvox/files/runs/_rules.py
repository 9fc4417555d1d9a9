"""How the cases of a run are scored: its options, those of lesions, and its preset."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..._distances import compare as arrays
from ..._distances.lesions import compare_lesions
from ..._errors import ArgumentError
from ..._native import convert
from .._columns import has_direction, usual_scores
from ..formats._geometry import Reading
from ..layouts._dataset_json import Naming
from ..presets._preset import LESION_OPTIONS, SMALLEST_SPACING, Preset
from ._run import refuse_unknown
from ._texts import plain, recorded

_OPTIONS = inspect.signature(arrays.compare).parameters.keys() - {"pred", "ref", "spacing", "channels", "batch"}


@dataclass(frozen=True)
class Rules:
    #: Those of `medvox.compare`, with `regions` always among them, and `ignore` as a list.
    options: dict[str, Any]
    #: The further ones of `medvox.compare_lesions`, if lesions are compared.
    lesions: dict[str, Any] | None
    preset: Preset | None

    @property
    def has_instances(self) -> bool:
        return self.lesions is not None and bool(self.lesions.get("instances"))

    @property
    def tolerance_varies(self) -> bool:
        """From case to case."""
        return isinstance(tolerance := self.options.get("tolerance"), str) and tolerance == SMALLEST_SPACING

    def options_at(self, spacing: Sequence[float]) -> dict[str, Any]:
        return self.options | {"tolerance": min(spacing)} if self.tolerance_varies else self.options

    def scores(self, columns: Sequence[str], chosen: Any = None) -> list[str]:
        """The columns to plot and rank by: those that are `chosen`, else the preset's, else the usual ones."""
        preset, tie_break = (self.preset.scores, self.preset.tie_break) if self.preset else ([], None)
        scores = list(dict.fromkeys(convert.listed(chosen) if chosen is not None else preset)) or usual_scores(columns)
        known = [column for column in columns if has_direction(column)]
        if unknown := [score for score in (*scores, *(tie_break or ())[1:]) if score not in known]:
            raise ArgumentError(f"{unknown[0]!r} is no score that these options give; they give {', '.join(known)}")
        return scores

    def record(self, reading: Reading) -> dict[str, Any]:
        """For saved summaries."""
        function = arrays.compare if self.lesions is None else compare_lesions
        values = recorded(function, self.options | (self.lesions or {}), reading)
        if self.lesions is not None and values["threshold"] is None:
            values["threshold"] = 0.5
        return {"preset": self.preset and self.preset.name, "lesions": self.lesions is not None, **plain(values)}


def _listed(options: dict[str, Any]) -> dict[str, Any]:
    """Every case reads the options, so an iterator would not do."""
    names = [name for name in ("labels", "percentiles", "ignore") if options.get(name) is not None]
    lists: dict[str, Any] = {name: convert.listed(options[name]) for name in names}
    if isinstance(options.get("regions"), Mapping):
        lists["regions"] = {name: convert.listed(group) for name, group in options["regions"].items()}
    return options | lists


def with_preset(function: str, options: Mapping[str, Any], preset: Preset | None) -> dict[str, Any]:
    """All the options of a run. None may change what the preset says, or the scores would carry a false name."""
    refuse_unknown(function, options, {*_OPTIONS, *LESION_OPTIONS})
    if preset is None:
        return {"regions": None, **options}
    fixed = {"regions": preset.regions, **preset.compare, **(preset.lesions or {})}
    given = _listed({name: value for name, value in options.items() if value is not None})
    if clashes := [name for name in given if name == "labels" or given[name] != _listed(fixed).get(name, given[name])]:
        raise ArgumentError(f"the preset {preset.name} sets {clashes[0]} itself: for other rules, write a preset file")
    return given | fixed


def rules_of(options: Mapping[str, Any], lesions: bool, preset: Preset | None, naming: Naming) -> Rules:
    """`options` are those of `with_preset`. Any option of lesions asks for lesions too."""
    of_lesions = {name: options[name] for name in LESION_OPTIONS if options.get(name) is not None}
    own = {name: value for name, value in options.items() if name not in LESION_OPTIONS}
    if own.get("labels") is None and own["regions"] is None and not of_lesions.get("instances"):
        own["regions"] = naming.regions
    if own.get("ignore") is None:
        own["ignore"] = [] if naming.ignore is None else naming.ignore
    has_lesions = (
        convert.flag("lesions", lesions) or any(of_lesions.values()) or (preset and preset.lesions is not None)
    )
    return Rules(_listed(own), of_lesions if has_lesions else None, preset)
