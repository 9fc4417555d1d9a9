"""MONAI's analyzers of one case."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import torch
from monai import auto3dseg
from monai.auto3dseg import analyzer
from monai.data.meta_tensor import MetaTensor
from monai.data.utils import affine_to_spacing

from .._errors import ArgumentError
from .._stats import datastats
from .._stats.case import CaseStats, case_stats
from .._stats.per_label import label_stats
from ._picklable import Picklable
from ._tensors import plain

Data = Mapping[Hashable, Any]

#: While a SegSummarizer runs, this key of the data maps its analyzers to a function that measures the case once.
SHARED = "medvox_shared_case"


def _spacing(image: Any) -> list[float]:
    return affine_to_spacing(image.affine).tolist() if isinstance(image, MetaTensor) else [1.0] * 3


def measure(image: Any, labels: Any = None, **options: Any) -> CaseStats:
    """`case_stats` by MONAI's rules, for a (C, *spatial) image."""
    shape, axes = tuple(image.shape), image.ndim - 1
    if axes not in (2, 3):
        raise ArgumentError(f"the image has shape {shape}, but needs a channel axis and 2 or 3 spatial axes", "shape")
    if labels is not None and tuple(labels.shape) != shape[1:]:
        raise ArgumentError(f"the label has shape {tuple(labels.shape)}, but the image needs {shape[1:]}", "shape")
    if isinstance(image, torch.Tensor) and isinstance(labels, torch.Tensor) and image.is_cuda and labels.is_cuda:
        labels = labels.to(image.device)
    spacing = _spacing(image)[:axes]
    return case_stats(image, labels, spacing, nan="propagate", keep_first_axis=True, spatial_axes=axes, **options)


def _case(asker: Any, data: Data, label_key: str | None = None, **options: Any) -> CaseStats:
    if shared := data.get(SHARED, {}).get(asker):
        case: CaseStats = shared(data)
        return case
    return measure(data[asker.image_key], None if label_key is None else data[label_key], **options)


def _is_customised(asker: Any) -> bool:
    """Whether `update_ops` has put in operations of the caller's own, which only MONAI can run."""
    usual = auto3dseg.SampleOperations()

    def differs(ops: Any) -> bool:
        if isinstance(ops, auto3dseg.Operations):
            return type(ops) is not type(usual) or repr(vars(ops)) != repr(vars(usual))
        return any(map(differs, ops.values() if isinstance(ops, dict) else ops))

    return differs(asker.ops.config)


def _foreground(case: CaseStats) -> list[datastats.Block]:
    """MONAI reports zeros for a case without foreground."""
    return [datastats.block(row.__getitem__ if row["count"] or row["nan_count"] else _zero) for row in case.foreground]


def _zero(_: str) -> float:
    return 0.0


def _whole(crop: Any) -> datastats.Block:
    voxels = plain("nda_croppeds", crop).reshape(1, -1)
    (row,) = label_stats(voxels, torch.zeros_like(voxels, dtype=torch.uint8), nan="propagate")
    return datastats.block(row.__getitem__)


class FilenameStats(Picklable, analyzer.FilenameStats):
    """MONAI's own."""


class ImageStats(Picklable, analyzer.ImageStats):
    """Adds the image's shape and spacing, and the intensities in the box of its voxels above 0, under `stats_name`."""

    def __call__(self, data: Any) -> Any:
        if _is_customised(self):
            return super().__call__(data)
        if not isinstance(data, Mapping):
            raise TypeError(f"data is a {type(data).__name__}, but must be a dict")
        image = data[self.image_key]
        if not isinstance(image, np.ndarray | torch.Tensor):
            raise TypeError(f"{self.image_key!r} is a {type(image).__name__}, but must be a tensor or a NumPy array")
        report = datastats.image_stats(_case(self, data)) | {"spacing": _spacing(image)}
        if "nda_croppeds" in data:
            crops = data["nda_croppeds"]
            if not isinstance(crops, list | tuple) or len(crops) != len(image):
                raise ArgumentError(f"nda_croppeds must list one crop for each of {len(image)} channels")
            report |= {"cropped_shape": [list(crop.shape) for crop in crops], "intensity": list(map(_whole, crops))}
        return {**data, self.stats_name: report}


class FgImageStats(Picklable, analyzer.FgImageStats):
    """Adds the intensities under the labels above 0, under `stats_name`. The label has no channel axis."""

    def __call__(self, data: Data) -> Any:
        if _is_customised(self):
            return super().__call__(data)
        return {**data, self.stats_name: {"intensity": _foreground(_case(self, data, self.label_key))}}


class LabelStats(Picklable, analyzer.LabelStats):
    """Adds each label's intensities, share of the image and, with `do_ccp`, components, under `stats_name`."""

    def __call__(self, data: Data) -> Any:
        if _is_customised(self):
            return super().__call__(data)
        case = _case(self, data, self.label_key, components=bool(self.do_ccp))
        return {**data, self.stats_name: datastats.label_stats(case) | {"image_intensity": _foreground(case)}}


class ImageHistogram(Picklable, analyzer.ImageHistogram):
    """Adds each channel's `counts` and `bin_edges` under `stats_name`."""

    def __call__(self, data: Data) -> Any:
        image = data[self.image_key]
        if getattr(image, "ndim", 0) not in (3, 4):  # a histogram needs no geometry
            voxels = plain(self.image_key, np.asarray(image) if isinstance(image, list | tuple) else image)
            image = voxels.reshape(len(voxels), 1, -1)
        options = {"percentiles": (), "histogram_bins": self.hist_bins, "histogram_range": self.hist_range}
        case = _case(self, {**data, self.image_key: image}, None, **options)
        return {**data, self.stats_name: datastats.histogram(case.histogram)}
