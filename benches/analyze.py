"""From .nii.gz files to datastats.yaml: `medvox analyze` against MONAI's DataAnalyzer."""

from __future__ import annotations

import importlib
import math
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from medvox import files
from medvox.files.runs._run import worker_count


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _save(arrays: dict[str, NDArray[Any]], spacing: Sequence[float], folder: Path, cases: int) -> list[dict[str, str]]:
    """Every case is a copy of the first, which costs as much to read as any other."""
    nibabel = importlib.import_module("nibabel")
    items = [{key: str(folder / f"{key}_{case}.nii.gz") for key in arrays} for case in range(cases)]
    for key, array in arrays.items():
        nibabel.save(nibabel.Nifti1Image(array.T, np.diag([*spacing[::-1], 1.0])), items[0][key])
        for item in items[1:]:
            shutil.copyfile(items[0][key], item[key])
    return items


def _check(ours: Path, theirs: Path) -> None:
    """The two summaries must agree, within the rounding of MONAI's float32."""
    summaries = [yaml.safe_load(path.read_text())["stats_summary"] for path in (ours, theirs)]
    assert summaries[0]["n_cases"] == summaries[1]["n_cases"]
    assert summaries[0]["label_stats"]["labels"] == sorted(summaries[1]["label_stats"]["labels"])
    for part in "image_stats", "image_foreground_stats":
        for name, value in summaries[1][part]["intensity"].items():
            assert math.isclose(summaries[0][part]["intensity"][name], value, rel_tol=1e-4, abs_tol=1e-2), (part, name)


def race(
    image: NDArray[Any], labels: NDArray[Any], spacing: Sequence[float], folder: Path, cases: int = 10
) -> tuple[float, float, float]:
    """The seconds of our analyze, of our reading alone on as many threads, and of MONAI's. Arrays are (z, y, x).

    Both sides run once, on the CPU, on files in the page cache, with DataAnalyzer's default options. Imports are not
    timed.
    """
    items = _save({"image": image, "label": labels}, spacing, folder, cases)
    datalist, workers = {"training": items}, worker_count(None)
    ours = _seconds(lambda: files.analyze(datalist=datalist, output=folder / "ours.yaml", keep_first_axis=True))
    with ThreadPoolExecutor(workers) as pool:
        paths = [path for item in items for path in item.values()]
        reading = _seconds(lambda: list(pool.map(lambda path: files.read(path).spacing, paths)))
    analyzer = importlib.import_module("monai.apps.auto3dseg").DataAnalyzer
    theirs = _seconds(
        analyzer(datalist, "", str(folder / "monai.yaml"), device="cpu", worker=workers).get_all_case_stats
    )
    _check(folder / "ours.yaml", folder / "monai.yaml")
    return ours, reading, theirs
