"""The report of a cohort's structures."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median

from ..._stats.datastats import Row
from .._columns import label_text
from .._results import Measurements
from ._html import OUTLIER_RULE, Faults, Markup, Sample, Scale, listing, outliers, page, section, table

#: The rows that hold a voxel, by the title of their structure.
Structures = Mapping[str, Sequence[Row]]


def _figures(result: Measurements) -> dict[str, str]:
    """The columns in which outliers are looked for, and their titles."""
    is_3d = 3 in result.table["spatial_axes"]
    titles = {
        "volume": "Volume (mm³)" if is_3d else "Area (mm²)",
        "slice_diameter": "Axial diameter (mm)" if is_3d else "Diameter (mm)",
        "sphericity": "Sphericity",
        "mean": "Mean intensity",
        "mean_channel_0": "Mean of channel 0",
    }
    return {column: title for column, title in titles.items() if column in result.table}


def _structures(result: Measurements) -> Structures:
    has_regions = (result.options or {}).get("regions") is not None
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in sorted((row for row in result.table if row["count"]), key=lambda row: row["label"]):
        rows[row["name"] if has_regions else label_text(row["label"], row["name"])].append(row)
    return rows


def _subject(row: Row) -> str:
    return f"{row['case']}, component {row['component']}" if "component" in row else str(row["case"])


def _samples(rows: Sequence[Row], column: str) -> list[Sample]:
    return [(_subject(row), row[column]) for row in rows if math.isfinite(row[column])]


def _spreads(structures: Structures, figures: Mapping[str, str]) -> Markup:
    lines = []
    for title, rows in structures.items():
        line: list[object] = [title, len({row["case"] for row in rows})]
        line.append(Faults(len({row["case"] for row in rows if row["touches_edge"] == 1})))
        for column in figures:
            samples = _samples(rows, column)
            values, far = [value for _, value in samples], {subject for _, subject, _, _ in outliers(samples)}
            line += [median(values or [math.nan]), Scale(values).with_ends(samples, far)]
        lines.append(line)
    headings = ["Structure", "Cases", "At the edge", *(each for title in figures.values() for each in (title, ""))]
    note = (
        "The numbers are medians. Each dot names its case when pointed at, boxes span the quartiles, and outliers are "
        "red. A structure at the scan's edge may be cut off."
    )
    return section("By structure", note, table(headings, lines))


def _outliers(structures: Structures, figures: Mapping[str, str]) -> Markup:
    found = []
    for title, rows in structures.items():
        cut = {_subject(row) for row in rows if row["touches_edge"] == 1}
        for column, figure in figures.items():
            for far, subject, value, usual in outliers(_samples(rows, column)):
                found.append((far, subject, title, figure, value, usual, "touches the edge" * (subject in cut)))
    lines = [entry[1:] for entry in sorted(found, key=lambda entry: -entry[0])]
    headings = ("Case", "Structure", "Figure", "Value", "Median", "Remark")
    return section("Outliers", OUTLIER_RULE, listing(headings, lines, "None."))


def _absences(structures: Structures, cases: Sequence[str]) -> Markup:
    holders = {title: {row["case"] for row in rows} for title, rows in structures.items()}
    usual = {title: held for title, held in holders.items() if 2 * len(held) > len(cases)}
    lacking = {case: [title for title, held in usual.items() if case not in held] for case in cases}
    lines = [(case, ", ".join(titles)) for case, titles in lacking.items() if titles]
    return section("Absent structures", "Those that most cases have.", listing(("Case", "Lacks"), lines, "None."))


def measure_report(result: Measurements, source: str) -> str:
    structures, figures = _structures(result), _figures(result)
    facts: dict[str, object] = {"structures": len(structures), "rows": len(result.table)}
    # The page has room for three plots in a row.
    plotted = {column: title for column, title in figures.items() if column != "sphericity"}
    sections = [_spreads(structures, plotted), _outliers(structures, figures), _absences(structures, result.finished)]
    return page("Structures", source, result, facts, sections if structures else [])
