"""Times medvox beside its peers and beside itself, and prints Markdown tables. Run it while nothing else runs."""

from __future__ import annotations

import argparse
import logging
import os
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import races
import scaling
from chart import chart
from lesion_races import lesions
from loop_races import inference, shapes
from timing import CORES, Result
from workloads import Workloads


def files(work: Workloads) -> Iterator[Result]:
    import analyze

    with tempfile.TemporaryDirectory() as folder:
        ours, reading, theirs = analyze.race(work.image16, work.body.ref, work.body.spacing, Path(folder))
    yield Result(f"`analyze`, 10 cases ({reading / ours:.0%} reading)", ours, "MONAI", theirs)


RACES = {
    job.__name__: job
    for job in (
        *(races.distance, races.hard, races.conventions, lesions, races.stats, shapes, races.case),
        *(races.patch, inference, files),
    )
}
RATIOS = {job.__name__: job for job in (scaling.layouts, scaling.threads, scaling.growth, scaling.memory)}


def milliseconds(time: float) -> str:
    return f"{time * 1e3:,.{int(time < 0.1)}f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(RACES | RATIOS)}; all by default")
    parser.add_argument("--data", type=Path, default=os.environ.get("MEDVOX_DATA") or None, help="real scans")
    parser.add_argument("--chart", type=Path, help="also write the races to this SVG file")
    args = parser.parse_args()
    if unknown := set(args.groups) - set(RACES | RATIOS):
        parser.error(f"no such group: {', '.join(unknown)}")
    warnings.simplefilter("ignore")
    logging.disable(logging.INFO)  # MONAI logs to standard output
    work, groups = Workloads(args.data), args.groups or [*RACES, *RATIOS]
    print(f"Workload: {work.name}, {work.body.ref.shape}, on {CORES} cores.")

    results: list[Result] = []
    for row in (row for group in groups if group in RACES for row in RACES[group](work)):
        if not results:
            print("\n| job | medvox | peer | peer's time | ratio | over the floor |\n|---|--:|---|--:|--:|--:|")
        results.append(row)
        gain = row.theirs / row.ours
        cells = [row.name, milliseconds(row.ours), row.peer, milliseconds(row.theirs)]
        cells += [f"{gain:,.{(gain < 2) + (gain < 10)}f}x", f"{row.ours / row.floor:.1f}x" if row.floor else ""]
        print(f"| {' | '.join(cells)} |", flush=True)
    if args.chart:
        args.chart.write_text(chart(results))

    figures = (figure for group in groups if group in RATIOS for figure in RATIOS[group](work))
    for position, (name, value) in enumerate(figures):
        if position == 0:
            print("\n| measure | ratio |\n|---|--:|")
        print(f"| {name} | {value:.2f} |", flush=True)


if __name__ == "__main__":
    main()
