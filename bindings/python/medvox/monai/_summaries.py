"""Summaries of the analyzers' reports.

They start from dicts, which may have been stored or edited, so `medvox.Summary` cannot serve. These classes choose the
cases and channels that belong together, and MONAI's own operations reduce them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from monai.auto3dseg import SampleOperations, SummaryOperations, analyzer

from .._errors import ArgumentError
from .._stats.datastats import Block
from ._picklable import Picklable

Cases = list[dict[Any, Any]]


def _by_channel(cases: Iterable[Sequence[Any]]) -> list[list[Any]]:
    """The cases' values for each channel. Cases may differ in their channels, and None is left out."""
    channels: defaultdict[int, list[Any]] = defaultdict(list)
    for case in cases:
        for channel, value in enumerate(case):
            channels[channel] += [] if value is None else [value]
    return list(channels.values())


def _spread(values: list[Any]) -> Block:
    if len({np.size(value) for value in values}) > 1:
        raise ArgumentError("the cases mix 2D and 3D images", "shape")
    return SampleOperations().evaluate(np.array(values), dim=0)


def _shapes(cases: list[list[Any]], average: bool | None) -> Block:
    def without_empty(shapes: list[Any]) -> Block:
        return _spread([shape for shape in shapes if all(shape)] or [[np.nan] * len(shapes[0])])

    if average:
        return without_empty([shape for case in cases for shape in case])
    channels = list(map(without_empty, _by_channel(cases)))
    merged = {key: [channel[key] for channel in channels] for key in channels[0]}
    return merged | {"percentile": [list(shapes) for shapes in zip(*merged["percentile"], strict=True)]}


def _reduced(blocks: list[Block]) -> Block:
    operations = SummaryOperations()
    return operations.evaluate({key: np.array([block[key] for block in blocks] or [np.nan]) for key in operations})


def _intensity(name: str, cases: Iterable[Sequence[Block | None]], average: bool | None) -> Block:
    """Over all channels, and without `average` also for each of several."""
    channels = _by_channel(cases)
    report: Block = {name: _reduced([block for channel in channels for block in channel])}
    if not average and len(channels) > 1:
        report[f"{name}_by_channel"] = list(map(_reduced, channels))
    return report


def _with_foreground(data: Cases) -> Cases:
    return [case for case in data if max(case.get("label_stats", {}).get("labels", [1]), default=0) > 0]


class ImageSummary(Picklable, analyzer.ImageStatsSumm):
    def __call__(self, data: Cases) -> Block:
        cases, average = [case[self.stats_name] for case in data], self.summary_average
        report = {}
        for key in "shape", "channels", "cropped_shape", "spacing", "sizemm":
            values = [case[key] for case in cases]
            report[key] = _shapes(values, average) if key.endswith("shape") else _spread(values)
        crops = (zip(case["intensity"], case["cropped_shape"], strict=True) for case in cases)
        blocks = ([block if all(shape) else None for block, shape in crop] for crop in crops)
        return report | _intensity("intensity", blocks, average)


class ForegroundSummary(Picklable, analyzer.FgImageStatsSumm):
    def __call__(self, data: Cases) -> Block:
        cases = (case[self.stats_name]["intensity"] for case in _with_foreground(data))
        return _intensity("intensity", cases, self.summary_average)


class LabelSummary(Picklable, analyzer.LabelStatsSumm):
    def __call__(self, data: Cases) -> Block:
        by_id = defaultdict(list)
        for case in data:
            for label, entry in zip(case[self.stats_name]["labels"], case[self.stats_name]["label"], strict=True):
                by_id[label].append(entry)
        labels, foreground = sorted(by_id), self._intensity(case[self.stats_name] for case in _with_foreground(data))
        return {"labels": labels, **foreground, "label": [self._label(by_id[label]) for label in labels]}

    def _intensity(self, entries: Iterable[Block]) -> Block:
        return _intensity("image_intensity", (entry["image_intensity"] for entry in entries), self.summary_average)

    def _label(self, entries: list[Block]) -> Block:
        report = {"foreground_percentage": _spread([entry["foreground_percentage"] for entry in entries])}
        if self.do_ccp:
            report["ncomponents"] = _spread([entry["ncomponents"] for entry in entries])
            report["shape"] = _shapes([entry["shape"] for entry in entries], average=True)
        return report | self._intensity(entries)


class HistogramSummary(Picklable, analyzer.ImageHistogramSumm):
    def __call__(self, data: Cases) -> Block:
        totals = []
        for channel, cases in enumerate(_by_channel(case[self.stats_name] for case in data)):
            edges = list(cases[0]["bin_edges"])
            if any(list(case["bin_edges"]) != edges for case in cases):
                raise ArgumentError(f"the cases' histograms of channel {channel} have different bin edges")
            totals.append({"counts": np.sum([case["counts"] for case in cases], 0).tolist(), "bin_edges": edges})
        return {"histogram": totals}
