"""The tables of a case or a summary as the nested dicts of MONAI's analyzers. Nothing here computes a statistic.

The tables need the default percentiles. A figure of no voxels is NaN, where MONAI writes 0.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .._table import Table
from .case import CaseStats
from .summary import Summary

Row = Mapping[str, Any]
Block = dict[str, Any]

_FIGURES = ("max", "mean", "median", "min", "stdev")
_PERCENTILES = {
    "percentile_00_5": "p0.5",
    "percentile_10_0": "p10",
    "percentile_90_0": "p90",
    "percentile_99_5": "p99.5",
}
_WHOLE_FIELDS = {"shape", "channels", "cropped_shape", "components", "component_shape"}
_WHOLE_COLUMNS = {"max", "min", *_PERCENTILES.values()}
_ALL = -1  # in a summary's `channel` and `axis`


def grouped(rows: Iterable[Row], column: str) -> defaultdict[Any, list[Row]]:
    groups: defaultdict[Any, list[Row]] = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def per_axis(row: Row, name: str) -> list[Any]:
    return [row[column] for axis in range(3) if (column := f"{name}_{axis}") in row]


def block(figure: Callable[[str], Any], listed: bool = True) -> Block:
    """MONAI's statistics block. `figure` gives the value for a column name. Intensity summaries are not `listed`."""
    result = {name: figure(name) for name in _FIGURES}
    if listed:
        result["percentile"] = [figure(column) for column in _PERCENTILES.values()]
    return result | {key: figure(column) for key, column in _PERCENTILES.items()}


def _blocks(rows: Iterable[Row]) -> list[Block]:
    return [block(row.__getitem__) for row in rows]


def image_stats(case: CaseStats) -> Block:
    """What ImageStats reports."""
    (geometry,), crop = case.geometry, list(case.crop)
    return {
        "shape": [per_axis(geometry, "shape") for _ in crop],
        "channels": geometry["channels"],
        "cropped_shape": [per_axis(row, "shape") for row in crop],
        "spacing": [*per_axis(geometry, "spacing"), 1.0][:3],
        "sizemm": per_axis(geometry, "size"),
        "intensity": _blocks(crop),
    }


def foreground_stats(case: CaseStats) -> Block:
    """What FgImageStats reports."""
    return {"intensity": _blocks(case.foreground)}


def label_stats(case: CaseStats) -> Block:
    """What LabelStats reports, with `shape` and `ncomponents` if the case has components."""
    labels, components = grouped(case.labels, "label"), grouped(case.components, "label")
    entries = []
    for label, rows in labels.items():
        entry: Block = {"image_intensity": _blocks(rows)}
        if "components" in rows[0]:
            entry["shape"] = [per_axis(row, "shape") for row in components[label]]
            entry["ncomponents"] = rows[0]["components"]
        entries.append(entry | {"foreground_percentage": rows[0]["fraction"]})
    return {"labels": list(labels), "image_intensity": _blocks(case.foreground), "label": entries}


def histogram(table: Table) -> list[Block]:
    """What ImageHistogram reports, from the histogram of a case or of a summary."""
    return [
        {"counts": [row["count"] for row in bins], "bin_edges": [bins[0]["low"], *(row["high"] for row in bins)]}
        for bins in grouped(table, "channel").values()
    ]


def _spread(rows: list[Row], by_channel: bool = False) -> Block:
    """The block of one field of a geometry table: numbers, a list by axis, or lists by channel and axis."""
    channels = grouped(rows, "channel") if "channel" in rows[0] else {_ALL: rows}

    def along_axes(axes: list[Row], column: str) -> Any:
        field = axes[0]["field"]
        whole = field in _WHOLE_FIELDS and column in _WHOLE_COLUMNS
        values = [int(row[column]) if whole and row["count"] else row[column] for row in axes]
        if field == "spacing":  # MONAI lists three in 2D as well
            return [*values, 0.0 if column == "stdev" else 1.0][:3]
        return values[0] if axes[0]["axis"] == _ALL else values

    if by_channel:
        return block(lambda column: [along_axes(axes, column) for key, axes in channels.items() if key != _ALL])
    return block(lambda column: along_axes(channels[_ALL], column))


def _intensity(rows: Iterable[Row]) -> Block:
    return block(next(row for row in rows if row["channel"] == _ALL).__getitem__, listed=False)


def image_summary(summary: Summary, average: bool = True) -> Block:
    """What ImageStatsSumm reports. Without `average`, the two shapes keep a channel dimension."""
    fields = grouped(summary.geometry, "field")
    return {
        "shape": _spread(fields["shape"], not average),
        "channels": _spread(fields["channels"]),
        "cropped_shape": _spread(fields["cropped_shape"], not average),
        "spacing": _spread(fields["spacing"]),
        "sizemm": _spread(fields["size"]),
        "intensity": _intensity(summary.crop),
    }


def foreground_summary(summary: Summary) -> Block:
    """What FgImageStatsSumm reports."""
    return {"intensity": _intensity(summary.foreground)}


def label_summary(summary: Summary) -> Block:
    """What LabelStatsSumm reports. The list `label` runs parallel to `labels`."""
    labels, geometry = grouped(summary.labels, "label"), grouped(summary.label_geometry, "label")
    keys = {"fraction": "foreground_percentage", "components": "ncomponents", "component_shape": "shape"}
    entries = []
    for label, rows in labels.items():
        fields = grouped(geometry[label], "field")
        entry = {key: _spread(fields[field]) for field, key in keys.items() if field in fields}
        entries.append(entry | {"image_intensity": _intensity(rows)})
    return {"labels": list(labels), "image_intensity": _intensity(summary.foreground), "label": entries}


def histogram_summary(summary: Summary) -> Block:
    """What ImageHistogramSumm reports."""
    return {"histogram": histogram(summary.histogram)}


def further_summary(summary: Summary) -> Block:
    """The figures that MONAI lacks, under keys of their own: by channel, and pooled over all foreground voxels."""

    def by_channel(rows: Iterable[Row]) -> list[Block]:
        return [block(row.__getitem__, listed=False) for row in rows if row["channel"] != _ALL]

    (counts,) = summary.counts
    channels: Block = {"image_intensity": by_channel(summary.crop)}
    if not counts["labelled_cases"]:
        return {"by_channel": channels}
    labels = grouped(summary.labels, "label")
    channels["foreground_intensity"] = by_channel(summary.foreground)
    if len(channels["image_intensity"]) > 1:
        channels["label_intensity"] = [by_channel(rows) for rows in labels.values()]
    more = ("count", "nan_count", "percentile_error")
    return {
        "n_empty_cases": counts["empty_cases"],
        "n_cases_by_label": [rows[0]["cases"] for rows in labels.values()],
        "pooled_foreground": [
            block(row.__getitem__, listed=False) | {name: row[name] for name in more} for row in summary.pooled
        ],
        "by_channel": channels,
    }
