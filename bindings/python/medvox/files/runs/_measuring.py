"""Measures one case on disk."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._stats.case import CaseStats, case_stats
from ..formats._geometry import Reading
from ..formats._grids import to_ras
from ..formats._numbering import Numbering
from ..layouts._cases import Case
from ..layouts._dataset_json import Naming
from ._images import read_case
from ._run import refuse_unknown

_OPTIONS = {
    *("ignore", "nan", "components", "connectivity", "histogram_bins", "histogram_range", "keep_first_axis"),
    *("device", "threads"),
}

_HIGHEST_USUAL_LABEL = 15000  # FreeSurfer's reach 14175


def check_options(options: Mapping[str, Any], remote: bool) -> None:
    """Bad options raise here, once, and not in every case. The GPU may be the remote workers' alone."""
    refuse_unknown("analyze", options, _OPTIONS)
    channels = max(np.size(options.get("histogram_bins", 1)), np.size(options.get("histogram_range", ())) // 2, 1)
    voxels = np.zeros((channels, 1, 1, 1), np.uint8)
    here: Mapping[str, Any] = {**options, "device": None} if remote else options
    case_stats(voxels, voxels[0], **here)


def stored(stats: CaseStats, looks_like_labels: bool = False) -> dict[str, Any]:
    """A case's value in the journal."""
    return {
        "stats": base64.b64encode(stats.to_bytes()).decode(),
        "is_2d": "shape_2" not in stats.geometry,
        "looks_like_labels": looks_like_labels,
    }


def _looks_like_labels(voxels: NDArray[Any], stats: CaseStats) -> bool:
    """Whole numbers on a ground of 0, most of which equal their neighbour. A scan's have noise."""
    if len(voxels) > 1 or not 0 <= stats.crop["min"][0] <= stats.crop["max"][0] <= _HIGHEST_USUAL_LABEL:
        return False
    line = voxels.ravel("K")
    inside = line[1:] != 0
    flat = np.count_nonzero(inside & (line[1:] == line[:-1]))
    return bool(2 * flat > np.count_nonzero(inside) and line.min() == 0 and not (line[1:][inside] % 1).any())


@dataclass(frozen=True)
class Measurer:
    """It measures in RAS order."""

    reading: Reading
    options: Mapping[str, Any]
    #: Whether a file of one slice is 2D.
    flattens: bool = False
    naming: Naming = field(default_factory=Naming)
    numbering: Numbering = field(default_factory=Numbering)

    def __call__(self, case: Case) -> tuple[dict[str, Any], list[str]]:
        image, labels, notes = read_case(case, self.reading, self.numbering)
        turned = to_ras(image)
        flat = turned.flat_axis if self.flattens or turned.rank == 2 else None
        voxels, spacing = turned.squeezed(flat)
        label_map = None if labels is None else to_ras(labels).squeezed(flat)[0][0]
        stats = case_stats(voxels, label_map, spacing, spatial_axes=len(spacing), **self.options)
        notes += self.naming.doubts_of_channels(len(voxels))
        if labels is None:
            return stored(stats, _looks_like_labels(image.voxels, stats)), notes
        return stored(stats), notes + self.naming.doubts_of_labels(labels.path, stats.labels["label"].tolist())
