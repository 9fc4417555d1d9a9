"""Finds a scan, a reference and a prediction that belong together in a folder of NIfTI files."""

import math
import re
import zlib
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .nifti import Header, read_header, read_voxels
from .results import Array

# Bounds on the time and memory that a whole dataset can take.
MOST_FILES, MOST_READ_OF_A_SHAPE, MOST_VOXELS, MOST_LABELS = 1000, 6, 2**27, 1000
LABELS_HINT = re.compile(r"label|seg|mask|ref|truth|(?<![a-z])gt(?![a-z])")
UNREADABLE = (ValueError, OSError, EOFError, zlib.error)


class Case(NamedTuple):
    ref: Array
    pred: Array | None
    image: Array | None
    spacing: tuple[float, ...]


def as_labels(voxels: Array) -> Array | None:
    """The voxels in the narrowest type, if they look like a label map: few ids, and mostly in long runs."""
    changes = voxels[..., 1:] != voxels[..., :-1]
    if not 0 <= voxels.min() < voxels.max() < 2**15 or changes.mean() > 0.25:
        return None
    labels = voxels.astype(np.uint8 if voxels.max() < 2**8 else np.int16)
    is_whole = np.array_equal(labels, voxels)
    return labels if is_whole and len(np.unique(labels[..., 1:][changes])) <= MOST_LABELS else None


class Folder:
    """File names go to the log alone, since a report is public and they may name patients."""

    def __init__(self, path: Path) -> None:
        self._path, self.headers = path, list[Header]()
        for file in sorted(path.rglob("*.nii*"))[:MOST_FILES]:
            try:
                self.headers.append(read_header(file))
            except UNREADABLE as error:
                print(f"{file} is left out: {error}")

    def named(self, *stems: str) -> list[Header]:
        """A file for each stem, or none unless all are there and of one shape."""
        by_stem = {header.path.name.partition(".")[0]: header for header in self.headers}
        found = [by_stem[stem] for stem in stems if stem in by_stem]
        return found if len(found) == len(stems) and len({header.shape for header in found}) == 1 else []

    def largest_case(self) -> Case:
        shapes = {header.shape for header in self.headers if math.prod(header.shape) <= MOST_VOXELS}
        for shape in sorted(shapes, key=lambda shape: (math.prod(shape), shape), reverse=True):
            if case := self._case([header for header in self.headers if header.shape == shape]):
                return case
        raise ValueError(f"the folder has no 3D NIfTI label map of at most {MOST_VOXELS} voxels")

    def _name(self, header: Header) -> str:
        return str(header.path.relative_to(self._path)).lower()

    def _is_prediction(self, header: Header) -> bool:
        return "pred" in self._name(header)

    def _read(self, headers: Sequence[Header]) -> Iterator[tuple[Header, Array, Array | None]]:
        for header in headers[:MOST_READ_OF_A_SHAPE]:
            try:
                voxels = read_voxels(header)
            except UNREADABLE as error:
                print(f"{header.path} is left out: {error}")
            else:
                yield header, voxels, as_labels(voxels)

    def _case(self, headers: Sequence[Header]) -> Case | None:
        """The reference's partners have the same first number in their names, and otherwise the most similar."""
        likeliest = sorted(headers, key=lambda h: (self._is_prediction(h), not LABELS_HINT.search(self._name(h))))
        found = next(((header, labels) for header, _, labels in self._read(likeliest) if labels is not None), None)
        if not found:
            return None
        own, ref = found
        print(f"reference: {own.path}")

        def unlikeness(header: Header) -> tuple[bool, float]:
            mine, other = self._name(own), self._name(header)
            is_other_case = re.findall(r"\d+", mine)[:1] != re.findall(r"\d+", other)[:1]
            return is_other_case, -SequenceMatcher(None, mine, other).ratio()

        pred = image = None
        for header, voxels, labels in self._read(sorted((h for h in headers if h != own), key=unlikeness)):
            if labels is None and image is None:
                print(f"image: {header.path}")
                image = voxels
            elif labels is not None and pred is None and self._is_prediction(header):
                print(f"prediction: {header.path}")
                pred = labels
        return Case(ref, pred, image, own.spacing)
