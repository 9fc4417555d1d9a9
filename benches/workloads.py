"""The arrays that are timed: real scans from a folder laid out as docs/performance.md says, or else the phantom."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from body import body
from phantom import Phantom, phantom
from reference import Array

Pair = tuple[Array, Array, tuple[float, ...]]

REAL_PAIRS = {
    "abdomen": ("ct/abdomen_pred", "ct/abdomen_ref"),
    "brain": ("brain/pred", "brain/ref"),
    "spine": ("spine/pred", "spine/ref"),
    "failed brain": ("brain/failed_pred", "brain/failed_ref"),
}


class Workloads:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.name = "body" if folder else "phantom"

    def _load(self, name: str, dtype: type) -> tuple[Array, tuple[float, ...]]:
        """A (z, y, x) array in C order, with its spacing."""
        import nibabel

        file: Any = nibabel.load(f"{self.folder}/{name}.nii.gz")
        spacing = tuple(float(step) for step in file.header.get_zooms()[::-1])
        return np.ascontiguousarray(np.asanyarray(file.dataobj).T, dtype), spacing

    @cached_property
    def body(self) -> Phantom:
        """A full-size case whose float32 image holds no whole numbers."""
        if self.folder:
            return body(self._load("ct/body_image", np.float32)[0], self._load("ct/body_labels", np.uint8)[0])
        case, rng = phantom(), np.random.default_rng(0)
        return case._replace(image=case.image + rng.uniform(-0.49, 0.49, case.image.shape).astype(np.float32))

    @cached_property
    def image16(self) -> Array:
        return np.asarray(np.rint(self.body.image), np.int16)

    @cached_property
    def pairs(self) -> dict[str, Pair]:
        """Prediction, reference and spacing. Each has a "spine": many labels in a few thick slices."""
        pairs: dict[str, Pair] = {self.name: self.body[1:]}
        if not self.folder:
            return {**pairs, "spine": (*phantom((17, 512, 512), 14)[1:3], (3.3, 0.59, 0.59))}
        for name, (pred, ref) in REAL_PAIRS.items():
            pairs[name] = (self._load(pred, np.uint8)[0], *self._load(ref, np.uint8))
        return pairs
