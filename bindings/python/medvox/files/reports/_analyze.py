"""The report of a dataset's statistics."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import median_high, median_low

import numpy as np

from ..._stats.datastats import Row, grouped, per_axis
from ..._table import Table
from .._columns import label_text
from .._results import Analysis
from ._html import OUTLIER_RULE, Markup, Sample, Scale, listing, outliers, page, section, table, tag

_MOST_CASES = 10
_GEOMETRY = {"shape": "Voxels along {}", "spacing": "Spacing along {} (mm)", "size": "Extent along {} (mm)"}
_POOLED = {"count": "Voxels", "min": "Min", "p0.5": "0.5%", "median": "Median", "p99.5": "99.5%", "max": "Max"} | {
    "mean": "Mean",
    "stdev": "Std. dev.",
    "nan_count": "NaN voxels",
}

Series = dict[str, list[Sample]]


def _case_series(result: Analysis) -> Series:
    series: Series = defaultdict(list)
    for name, case in zip(result.finished, result.cases, strict=True):
        (geometry,) = case.geometry
        for field, title in _GEOMETRY.items():
            for axis, value in zip("xyz", per_axis(geometry, field), strict=False):
                series[title.format(axis)].append((name, value))
        for kind, rows in ("image (cropped)", case.crop), ("foreground", case.foreground):
            for row in rows:
                channel = f", channel {row['channel']}" * (geometry["channels"] > 1)
                series[f"Mean of the {kind}{channel}"].append((name, row["mean"]))
    return series


def _median(values: Iterable[float]) -> float:
    """The median, which stays a whole number if it can."""
    low, high = median_low(values := list(values)), median_high(values)
    return low if low == high else (low + high) / 2


def _spreads(series: Series) -> Markup:
    lines = []
    for title, samples in series.items():
        scale = Scale(value for _, value in samples)
        if shown := [value for _, value in samples if scale.shows(value)]:
            lines.append((title, _median(shown), scale.low, scale.strip(samples), scale.high))
    note = "Axes are in RAS order. Each dot is a case, and names it when pointed at; boxes span the quartiles."
    return section("Geometry and intensity", note, table(("", "Median", "Least", "By case", "Greatest"), lines))


def _pooled(pooled: Table) -> Markup:
    lines = [(row["channel"], *(row[column] for column in _POOLED)) for row in pooled]
    note = "All voxels under a label above 0, of all cases together."
    return section("Pooled foreground", note, table(("Channel", *_POOLED.values()), lines))


def _histograms(histogram: Table) -> Markup:
    charts = []
    for channel, bins in grouped(histogram, "channel").items():
        most = max(row["count"] for row in bins) or 1
        steps = "".join(f"V{100 - 100 * row['count'] / most:.2f}h1" for row in bins)
        shape = f'viewBox="0 0 {len(bins)} 100" preserveAspectRatio="none"'
        ends = (bins[0]["low"], f"channel {channel}; the tallest bin holds {most:,} voxels", bins[-1]["high"])
        charts.append(Markup(f'<svg class="histogram" {shape}><path d="M0 100{steps}V100z"/></svg>'))
        charts.append(tag("div", *(tag("span", end) for end in ends), style="ends"))
    return section("Histogram", "", *charts)


def _by_label(result: Analysis, rows: list[Row], names: Mapping[int, str], unit: str) -> tuple[Markup, Series]:
    """The plots, and what they show by the name of its label and figure."""
    volumes = {row["label"]: row["median"] for row in result.summary.label_geometry if row["field"] == "volume"}
    means = {row["label"]: row for row in result.summary.labels if row["channel"] == 0}
    scales = {"volume": Scale((row["volume"] for row in rows), log=True), "mean": Scale(row["mean"] for row in rows)}
    series: Series = {}
    lines = []
    for label, own in sorted(grouped(rows, "label").items()):
        text = label_text(label, names.get(label, ""))
        size, mean = ([(row["case"], row[column]) for row in own] for column in scales)
        series |= {f"Size of label {text} ({unit})": size, f"Mean of label {text}": mean}
        plots = scales["volume"].strip(size), scales["mean"].strip(mean)
        lines.append((text, len(own), volumes[label], plots[0], means[label]["mean"], plots[1], means[label]["stdev"]))
    by_case = [scale.heading("by case") for scale in scales.values()]
    headings = ("Label", "Cases", f"Median size ({unit})", by_case[0], "Mean intensity", by_case[1], "Std. dev.")
    note = "Intensities are those of the first channel, averaged over the cases that hold the label."
    return section("By label", note, table(headings, lines)), series


def _components(result: Analysis, rows: list[Row], names: Mapping[int, str], unit: str) -> tuple[Markup, Series]:
    """The plots, and what they show, as `_by_label`."""
    labels, volumes = (
        np.concatenate([case.components[name] for case in result.cases if len(case.components)])
        for name in ("label", "volume")
    )
    series: Series = {}
    lines = []
    for label, own in sorted(grouped(rows, "label").items()):
        text, sizes = label_text(label, names.get(label, "")), volumes[labels == label]
        series[f"Components of label {text}"] = counts = [(row["case"], row["components"]) for row in own]
        plot = Scale(count for _, count in counts).with_ends(counts)
        lines.append(
            (text, len(sizes), _median(count for _, count in counts), plot, *np.percentile(sizes, (0, 50, 100)))
        )
    headings = ("Label", "Components", "Median in a case", "by case", f"Smallest ({unit})", "Median", "Largest")
    return section("Components", "The connected parts of each label.", table(headings, lines)), series


def _unusual(result: Analysis, series: Series, rows: list[Row]) -> list[Markup]:
    found = [
        (far, case, title, value, median)
        for title, samples in series.items()
        for far, case, value, median in outliers(samples)
    ]
    lines = [entry[1:] for entry in sorted(found, key=lambda entry: -entry[0])]
    counts, held = Counter(line[0] for line in lines), grouped(rows, "case")
    usual = {label for label, own in grouped(rows, "label").items() if 2 * len(own) > len(result.finished)}
    worst = []
    for name, case in zip(result.finished, result.cases, strict=True):
        absent = sorted(usual - {row["label"] for row in held[name]})
        remarks = ["no foreground"] * (len(case.foreground) > 0 and not any(row["label"] > 0 for row in held[name]))
        remarks += ["NaN voxels"] * any(each["nan_count"].any() for each in (case.crop, case.labels) if len(each))
        remarks += [f"lacks labels that most cases have: {', '.join(map(str, absent))}"] * bool(absent)
        if counts[name] or remarks:
            worst.append((counts[name] + len(absent) + len(remarks), name, counts[name], "; ".join(remarks)))
    cases = [entry[1:] for entry in sorted(worst, key=lambda entry: -entry[0])[:_MOST_CASES]]
    return [
        section("Most unusual cases", "", listing(("Case", "Outliers", "Remarks"), cases, "None stands out.")),
        section("Outliers", OUTLIER_RULE, listing(("Case", "Figure", "Value", "Median"), lines, "None.")),
    ]


def analyze_report(result: Analysis, names: Mapping[int, str], source: str) -> str:
    if not result.cases:
        return page("Dataset statistics", source, result, {}, [])
    series, (counts,) = _case_series(result), result.summary.counts
    sections = [_spreads(series)]
    facts: dict[str, object] = {"channels": max(len(case.crop) for case in result.cases)}
    rows: list[Row] = [
        {"case": name, **row}
        for name, case in zip(result.finished, result.cases, strict=True)
        for row in case.labels
        if row["channel"] == 0 and row["label"] != 0
    ]
    if counts["labelled_cases"]:
        facts |= {"labels": len({row["label"] for row in rows}), "without foreground": counts["empty_cases"]}
    if rows:
        sections.append(_pooled(result.summary.pooled))
        for part in (_by_label, _components)[: 1 + ("components" in rows[0])]:
            plots, more = part(result, rows, names, "mm³" if "shape_2" in result.cases[0].geometry else "mm²")
            sections.append(plots)
            series |= more
    if len(histogram := result.summary.histogram):
        sections.append(_histograms(histogram))
    return page("Dataset statistics", source, result, facts, sections + _unusual(result, series, rows))
