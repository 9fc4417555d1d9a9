"""MONAI's DataAnalyzer."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from monai.auto3dseg.utils import datafold_read
from monai.transforms.compose import Compose

from .._errors import ArgumentError, Error
from .._native.context import devices
from .._stats.case import case_stats
from ._tensors import plain

_NOT_HISTOGRAMS = ("image_stats", "image_foreground_stats", "label_stats", "by_channel", "pooled_foreground")


class _CasesFailed(Error, RuntimeError):
    """MONAI raises RuntimeError for a case that it cannot load."""


def _transformed(
    transform: Callable[[Any], Any],
    items: Mapping[int, Any],
    keys: tuple[str, str | None],
    options: Mapping[str, Any],
    case: Any,
) -> tuple[dict[str, Any], list[str]]:
    """Measures what the caller's own transforms load: channel-first tensors, with the image's affine."""
    from ..files.runs._measuring import stored

    loaded = transform(items[id(case)])
    image, labels = loaded[keys[0]], None if case.labels is None else loaded[keys[1]]
    axes = image.ndim - 1
    affine = np.asarray(image.affine.cpu()) if hasattr(image, "affine") else np.eye(axes + 1)
    if labels is not None:
        labels = labels.argmax(0) if len(labels) > 1 else labels[0]
    spacing = np.linalg.norm(affine[:-1, :axes], axis=0)
    arrays = plain("image", image), None if labels is None else plain("label", labels)
    return stored(case_stats(*arrays, np.where(spacing > 0, spacing, 1), spatial_axes=axes, **options)), []


class DataAnalyzer:
    """`medvox.files.analyze` under MONAI's signature. It needs the extra `medvox[cli]`.

    As in MONAI, the first axis is not cropped, affines are not required to agree, and labels within
    `allowed_shape_difference` voxels (5) of the image's shape are stretched to fit, with a warning. Without a GPU that
    can run the kernels, it runs on the CPU. If a case fails, the others are saved, and a RuntimeError then names it.
    """

    def __init__(
        self,
        datalist: str | dict[str, Any],
        dataroot: str = "",
        output_path: str = "./datastats.yaml",
        average: bool = True,
        do_ccp: bool = False,
        device: object = "cuda",
        worker: int = 4,
        image_key: str = "image",
        label_key: str | None = "label",
        hist_bins: list[int] | int | None = 0,
        hist_range: list[Any] | None = None,
        fmt: str = "yaml",
        histogram_only: bool = False,
        **extra_params: Any,
    ) -> None:
        if output_path and os.path.isfile(output_path):
            warnings.warn(f"File {output_path} already exists and will be overwritten.", stacklevel=2)
        self.datalist, self.dataroot, self.output_path, self.fmt = datalist, dataroot, output_path, fmt
        self.average, self.do_ccp, self.device, self.worker = average, do_ccp, device, worker
        self.image_key, self.label_key = image_key, None if label_key == "None" else label_key
        self.hist_bins, self.hist_range = hist_bins, [-500, 500] if hist_range is None else hist_range
        self.histogram_only, self.extra_params = histogram_only, extra_params

    def _options(self) -> dict[str, Any]:
        bins = 100 if self.hist_bins is None else self.hist_bins or None
        no_gpu = str(self.device).startswith("cuda") and len(devices()) == 1
        return {
            "components": bool(self.do_ccp),
            "histogram_bins": bins,
            "histogram_range": self.hist_range,
            "keep_first_axis": True,
            "device": "cpu" if no_gpu else self.device,
        }

    def _by_case_path(self) -> str:
        path, ending = os.fspath(self.output_path), f".{self.fmt}"
        return f"{path.removesuffix(ending)}_by_case{ending}" if path.endswith(ending) else f"{path}.by_case{ending}"

    def _items(self, key: str, cases: list[Any]) -> dict[int, Any]:
        """Each case's entry in the datalist, with its further keys and its full paths."""
        entries = datafold_read(self.datalist, self.dataroot, -1, key)[0]
        if len(entries) != len(cases):
            raise ArgumentError(f"with transform_list, each entry under {key!r} needs the paths of its files")
        return {id(case): entry for case, entry in zip(cases, entries, strict=True)}

    def get_all_case_stats(self, key: str = "training", transform_list: list[Any] | None = None) -> dict[str, Any]:
        """Measures the cases under `key`, writes both files, and returns `stats_summary` and `stats_by_cases`.

        `transform_list` replaces the loading of each case by MONAI transforms.
        """
        # Here, so that the rest of medvox.monai works without the packages that read files.
        from ..files._results import Interrupted
        from ..files.formats import _geometry
        from ..files.layouts._datalist import Keys, from_datalist
        from ..files.runs import _datastats, _journal, _measuring, _outputs, _run, _save

        if self.fmt.lower() not in ("yaml", "yml", "json"):
            raise ArgumentError(f"fmt is {self.fmt!r}, but must be 'yaml' or 'json'")
        options = self._options()
        _measuring.check_options(options, remote=False)
        plan, _ = from_datalist(self.datalist, self.dataroot, Keys(key, self.image_key, self.label_key), True)
        if self.output_path:
            _outputs.check_name(self.output_path, "YAML", "JSON")
            _outputs.prepare(plan, self.output_path, self._by_case_path())
        work: Any
        if transform_list is None:
            allowed = self.extra_params.get("allowed_shape_difference", 5)
            reading = _geometry.Reading(
                mismatch="ignore", argmax=True, allowed_shape_difference=allowed, always_turn=True
            )
            work, workers = _measuring.Measurer(reading, options), self.worker
        else:
            transform = Compose(transform_list)
            keys = self.image_key, self.label_key
            work, workers = partial(_transformed, transform, self._items(key, plan.cases), keys, options), 0
        with _journal.journal_at(None, None, False, plan) as journal:
            finished, outcome = _run.Runner(journal, None, workers, progress=True).run(work, plan)
            result = _datastats.analysis(journal, finished, outcome, self.average)

        datastats = result.datastats
        for entry in (datastats["stats_summary"], *datastats["stats_by_cases"]) if self.histogram_only else ():
            for name in _NOT_HISTOGRAMS:
                entry.pop(name, None)
        if self.output_path:
            _save.save(
                _datastats.contents(datastats, self.output_path, self._by_case_path(), self.fmt.lower() == "json")
            )
        for warning in result.warnings:
            warnings.warn(warning.message, stacklevel=2)
        if result.not_run:
            raise Interrupted(result)
        if result.failed:
            raise _CasesFailed("; ".join(f"case {case} failed: {cause}" for case, cause in result.failed), "file")
        return datastats
