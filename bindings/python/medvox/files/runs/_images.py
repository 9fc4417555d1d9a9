"""An image and its labels, read onto one grid."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ..formats._formats import family_by_name
from ..formats._geometry import Reading, on_one_grid
from ..formats._numbering import Numbering
from ..formats._pictures import may_have_colour
from ..formats._read import read_image
from ..formats._segments import flattened
from ..formats._volume import Volume
from ..layouts._cases import Case, Plan
from ._label_files import read_label_source
from ._run import together


def has_colour(plan: Plan, max_voxels: int) -> bool:
    """Whether any image is a picture in colour. Grey ones must then have the same channels."""
    for path in (case.files[0] for case in plan.cases if len(case.files) == 1):
        with suppress(Exception):  # A damaged file fails its case when that is read.
            may_have = family_by_name(path) == "picture" and may_have_colour(path)
            if may_have and len(read_image(path, max_voxels).voxels) >= 3:
                return True
    return False


def read_channels(case: Case, reading: Reading, labels: Callable[[], Volume] | None) -> list[Volume]:
    """Each of the image's files, and last what `labels` reads, on one grid."""
    calls: list[Callable[[], Volume]] = [
        partial(read_image, path, reading.max_voxels, reading.in_colour and len(case.files) == 1) for path in case.files
    ]
    return on_one_grid(together(calls if labels is None else [*calls, labels]), reading)


def joined(volumes: Sequence[Volume]) -> Volume:
    """Channel after channel, each with x fastest as files have it."""
    if len(volumes) == 1:
        return volumes[0]
    parts = [volume.voxels.transpose(0, 3, 2, 1) for volume in volumes]
    voxels = np.empty((sum(map(len, parts)), *parts[0].shape[1:]), np.result_type(*parts))
    return replace(volumes[0], voxels=np.concatenate(parts, out=voxels).transpose(0, 3, 2, 1))


def read_numbered(case: Case, reading: Reading, numbering: Numbering) -> Volume:
    """The case's labels, under the run's numbers. Its segments may overlap."""
    assert case.labels is not None
    return numbering.applied([read_label_source(case.labels, case.name, reading, numbering)])[0]


def read_case(case: Case, reading: Reading, numbering: Numbering) -> tuple[Volume, Volume | None, list[str]]:
    """The image with all its channels, one label for each voxel, and the warnings."""
    read_labels = None if case.labels is None else lambda: flattened(read_numbered(case, reading, numbering))
    volumes = read_channels(case, reading, read_labels)
    notes = [message for volume in volumes for message in volume.warnings]
    if not volumes[0].spaced:
        notes.append(f"{volumes[0].path} holds no spacing, so 1 mm is taken (give it with --spacing)")
    labels = None if case.labels is None else volumes.pop()
    return joined(volumes), labels, notes
