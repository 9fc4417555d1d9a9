"""An image and its labels, read onto one grid."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..formats._geometry import Reading, on_one_grid
from ..formats._labels import flattened
from ..formats._read import read_labels, read_volume
from ..formats._volume import Volume
from ._cases import Case
from ._run import together


def read_case(case: Case, reading: Reading) -> tuple[Volume, Volume | None, list[str]]:
    """The image with all its channels, the labels, and the warnings."""
    calls: list[Callable[[], Volume]] = [partial(read_volume, path, reading.max_voxels) for path in case.files]
    if (path := case.labels) is not None:
        calls.append(lambda: flattened(read_labels(path, reading.max_voxels, reading.argmax)))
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
