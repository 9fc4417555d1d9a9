"""The frames of DICOM files: what each states, its pixels, and its place in a stack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import pixels, uid

from . import _dicom_codecs
from ._streams import cut_short, most_padding, too_long
from ._volume import LPS_TO_RAS, Refused, Volume, figures, placed_at, unplaced

Vector = NDArray[np.float64]

#: Frames that are nearer than this, in mm, lie in one slice.
SAME_SLICE = 1e-3
_ASTRAY = 0.1  # of the step between slices: how far a frame may lie from its place in an even stack
_CM = 3  # the code of that unit in an ultrasound region

_dicom_codecs.register()


def open_dataset(path: Path) -> Any:
    """Its pixels are read when they are first used."""
    dataset: Any = pydicom.dcmread(path, defer_size=4096, force=True)
    if "SOPClassUID" not in dataset and "Rows" not in dataset and "FileSetID" not in dataset:
        raise Refused(f"{path.name} is cut short, or is no DICOM file")
    if "TransferSyntaxUID" not in dataset.file_meta:  # old files have no preamble
        implicit = dataset.original_encoding[0]
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
    return dataset


def frame_count(dataset: Any) -> int:
    return int(dataset.get("NumberOfFrames") or 1)


def decoded(dataset: Any) -> Iterator[NDArray[Any]]:
    """Each frame's stored values, as (row, column) or (row, column, sample)."""
    if not any(name in dataset for name in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
        raise Refused(f"{Path(dataset.filename).name} is cut short: it has no pixels")
    if "PixelData" in dataset and not dataset.file_meta.TransferSyntaxUID.is_compressed:
        found, wanted = len(dataset.PixelData or b""), pixels.utils.get_expected_length(dataset)
        if not wanted <= found <= wanted + max(most_padding(wanted), 1):
            raise cut_short(wanted) if found < wanted else too_long(wanted)
    if frame_count(dataset) == 1:
        yield pixels.pixel_array(dataset)
    elif dataset.BitsAllocated == 1 and dataset.Rows * dataset.Columns % 8:  # pydicom finds frames at whole bytes only
        yield from pixels.pixel_array(dataset).reshape(-1, dataset.Rows, dataset.Columns)
    else:
        yield from pixels.iter_pixels(dataset)
    dataset.pop("PixelData", None)


class Frame(NamedTuple):
    dataset: Any
    number: int

    def stated(self, group: str, name: str) -> Any:
        """From the frame's own functional group, else the shared one, else the file. None if it is blank."""
        own = self.dataset.get("PerFrameFunctionalGroupsSequence") or []
        shared = self.dataset.get("SharedFunctionalGroupsSequence") or []
        places = [item for groups in (*own[self.number : self.number + 1], *shared) for item in groups.get(group) or ()]
        places += [self.dataset, *(self.dataset.get("DetectorInformationSequence") or ())]  # as in SPECT
        return next((value for place in places if (value := place.get(name)) not in (None, "", [])), None)

    def length(self, name: str) -> float | None:
        """SliceThickness or SpacingBetweenSlices."""
        return abs(float(self.stated("PixelMeasuresSequence", name) or 0)) or None

    def in_plane(self) -> list[float] | None:
        """The spacing as (x, y). DICOM gives that between rows first."""
        for name in "PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing":
            if (steps := self.stated("PixelMeasuresSequence", name)) is not None:
                return [float(steps[1]), float(steps[0])]
        for region in self.dataset.get("SequenceOfUltrasoundRegions") or ():
            if region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == _CM:
                return [10 * region.PhysicalDeltaX, 10 * region.PhysicalDeltaY]
        return None

    def directions(self) -> Vector | None:
        """Those of x, of y, and of the normal to both, as rows."""
        if (cosines := self.stated("PlaneOrientationSequence", "ImageOrientationPatient")) is None:
            return None
        x, y = (each / np.linalg.norm(each) for each in np.array(cosines, float).reshape(2, 3))
        return np.array([x, y, np.cross(x, y)])

    def position(self, normal: Vector) -> Vector | None:
        if (corner := self.stated("PlanePositionSequence", "ImagePositionPatient")) is None:
            return None
        # Doses and SPECT scans state the first frame's position alone.
        offset = 0.0
        if self.number and "PerFrameFunctionalGroupsSequence" not in self.dataset:
            if offsets := self.dataset.get("GridFrameOffsetVector"):
                offset = float(offsets[self.number]) - float(offsets[0])
            else:
                offset = self.number * float(self.dataset.get("SpacingBetweenSlices") or 0)
        return np.asarray(np.array(corner, float) + offset * normal)


def frames_of(datasets: Sequence[Any]) -> list[Frame]:
    """All must be of one size and spacing, and parallel."""
    first, *others = frames = [Frame(each, number) for each in datasets for number in range(frame_count(each))]

    def plane(frame: Frame) -> Vector:
        directions = frame.directions()
        size = frame.dataset.Rows, frame.dataset.Columns, frame.dataset.get("SamplesPerPixel", 1)
        return np.array(
            [*size, *(frame.in_plane() or (0, 0)), *(np.zeros(9) if directions is None else directions.flat)]
        )

    usual = plane(first)
    for frame in others:
        if not np.allclose(plane(frame), usual, 0, 1e-3):
            names = " and ".join(dict.fromkeys(Path(each.dataset.filename).name for each in (first, frame)))
            raise Refused(f"the slices of {names} differ in size, spacing or direction: move any localizer away")
    return frames


class Stack(NamedTuple):
    """Parallel frames that say where they lie."""

    frame: Frame
    directions: Vector
    positions: Vector

    @classmethod
    def of(cls, frames: Sequence[Frame]) -> Stack | None:
        if (directions := frames[0].directions()) is None or frames[0].in_plane() is None:
            return None
        positions = [frame.position(directions[2]) for frame in frames]
        return None if any(each is None for each in positions) else cls(frames[0], directions, np.array(positions))

    def gaps(self) -> Vector:
        """The distances between neighbouring slices that have a frame."""
        gaps: Vector = np.diff(np.sort(self.positions @ self.directions[2]))
        return gaps[gaps > SAME_SLICE]

    def slices(self, step: float) -> NDArray[np.intp] | None:
        """The slice of each frame, if all lie on an even stack of about this step."""
        heights = self.positions @ self.directions[2]
        order, places = np.argsort(heights), np.zeros(len(heights), np.intp)
        counts = np.diff(heights[order]) / step
        places[order[1:]] = np.cumsum(np.rint(counts))
        origin, advance = self._line(places, step)
        astray = np.linalg.norm(self.positions - origin - np.outer(places, advance), axis=1)
        return places if max([astray.max() / step, *np.abs(counts - np.rint(counts))]) <= _ASTRAY else None

    def uneven(self) -> Refused:
        gaps = figures(np.unique(self.gaps().round(3))[[0, -1]].tolist(), " to ") if len(self.gaps()) else "0"
        return Refused(f"its slices do not form an even stack: they lie {gaps} mm apart, so one may be missing")

    def _line(self, places: NDArray[np.intp], step: float) -> tuple[Vector, Vector]:
        """The first slice's corner, and the way to the next. That leans where the gantry was tilted."""
        first, last = self.positions[places.argmin()], self.positions[places.argmax()]
        return first, (last - first) / places.max() if places.max() else step * self.directions[2]

    def volume(self, path: Path, voxels: NDArray[Any], places: NDArray[np.intp], step: float) -> Volume:
        origin, advance = self._line(places, step)
        steps = np.column_stack([self.directions[:2].T * np.array(self.frame.in_plane()), advance])
        return placed_at(path, voxels, steps, origin.tolist(), LPS_TO_RAS)


def without_position(path: Path, voxels: NDArray[Any], frame: Frame) -> Volume:
    """A radiograph, an ultrasound picture or a screen capture."""
    in_plane, step = frame.in_plane(), 1.0 if voxels.shape[3] == 1 else frame.length("SpacingBetweenSlices")
    return unplaced(path, voxels, 3, None if in_plane is None or step is None else [*in_plane, step])
