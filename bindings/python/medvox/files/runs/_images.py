"""An image and its labels, read onto one grid."""

from __future__ import annotations

from collections.abc import Callable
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


def read_case(case: Case, reading: Reading, numbering: Numbering) -> tuple[Volume, Volume | None, list[str]]:
    """The image with all its channels, the labels, and the warnings."""
    calls: list[Callable[[], Volume]] = [
        partial(read_image, path, reading.max_voxels, reading.in_colour and len(case.files) == 1) for path in case.files
    ]
    if (path := case.labels) is not None:
        calls.append(lambda: flattened(*numbering.applied([read_label_source(path, case.name, reading, numbering)])))
    volumes = on_one_grid(together(calls), reading)
    notes = [message for volume in volumes for message in volume.warnings]
    if not volumes[0].spaced:
        notes.append(f"{volumes[0].path} holds no spacing, so 1 mm is taken (give it with --spacing)")
    labels = None if case.labels is None else volumes.pop()
    image = volumes[0]
    if len(volumes) > 1:
        # Joined channel after channel, each with x fastest as files have it.
        parts = [volume.voxels.transpose(0, 3, 2, 1) for volume in volumes]
        joined = np.empty((sum(map(len, parts)), *parts[0].shape[1:]), np.result_type(*parts))
        image = replace(image, voxels=np.concatenate(parts, out=joined).transpose(0, 3, 2, 1))
    return image, labels, notes
