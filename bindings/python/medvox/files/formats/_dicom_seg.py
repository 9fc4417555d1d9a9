"""DICOM-SEG: a frame for each segment and slice, or label maps. Empty frames are mostly left out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dicom_frames import Frame, Stack, decoded, frames_of, without_position
from ._segments import layered
from ._volume import Refused, Segment, Volume, checked_count


def is_segmentation(dataset: Any) -> bool:
    return "SegmentSequence" in dataset or dataset.get("Modality") == "SEG"


def listed_segments(dataset: Any) -> tuple[Segment, ...]:
    names = {int(item.SegmentNumber): str(item.get("SegmentLabel") or "") for item in dataset.SegmentSequence}
    return tuple(Segment(number, name, 0, number) for number, name in names.items() if number != 0)


def _slices(stack: Stack) -> tuple[NDArray[np.intp], float, list[str]]:
    """Each frame's slice, the step and the warnings. With slices left out, the gaps alone cannot prove the step."""
    stated, thickness, gaps = (
        stack.frame.length("SpacingBetweenSlices"),
        stack.frame.length("SliceThickness"),
        stack.gaps(),
    )
    least = float(gaps.min()) if len(gaps) else None
    repeats = least is not None and np.isclose(gaps, least, 0.01).sum() > 1
    for step in (stated, least, thickness) if repeats else (stated, thickness, least or 1.0):
        if step is not None and (places := stack.slices(step)) is not None:
            is_sure = step == stated or (least is not None and np.isclose(least, thickness or 0, 0.01))
            return (
                places,
                step,
                [f"it states no spacing that fits its slices, so {step:.6g} mm is taken"] * (not is_sure),
            )
    raise stack.uneven()


def _owner(frame: Frame) -> int:
    if (number := frame.stated("SegmentIdentificationSequence", "ReferencedSegmentNumber")) is None:
        raise Refused(f"frame {frame.number + 1} of this DICOM-SEG names no segment")
    return int(number)


def _label_map(dataset: Any, places: NDArray[np.intp], shape: tuple[int, ...]) -> NDArray[Any]:
    if len(set(places.tolist())) < len(places):
        raise Refused("this DICOM-SEG has several label maps for one slice")
    voxels = np.zeros((1, *shape), np.uint8 if dataset.BitsAllocated <= 8 else np.uint16, order="F")
    for place, values in zip(places, decoded(dataset), strict=True):
        voxels[0, :, :, place] = values.T
    return voxels


def _layers(
    frames: list[Frame], places: NDArray[np.intp], shape: tuple[int, ...]
) -> tuple[NDArray[Any], tuple[Segment, ...], list[str]]:
    dataset = frames[0].dataset
    segments, whole = listed_segments(dataset), int(dataset.get("MaximumFractionalValue") or 1)
    packed: dict[int, dict[int, NDArray[np.uint8]]] = {segment.label: {} for segment in segments}
    soft = False
    for frame, place, values in zip(frames, places.tolist(), decoded(dataset), strict=True):
        if (owner := _owner(frame)) not in packed:
            raise Refused(f"a frame of this DICOM-SEG is of segment {owner}, which it does not list")
        if place in packed[owner]:
            raise Refused(f"segment {owner} of this DICOM-SEG has several frames for one slice")
        packed[owner][place] = np.packbits(values >= (whole + 1) // 2)
        soft = soft or (whole > 1 and bool((values % whole).any()))

    def masks() -> Iterator[tuple[int, str, NDArray[np.bool_]]]:
        for segment in segments:
            inside = np.zeros(shape[::-1], bool)
            for place, bits in packed[segment.label].items():
                inside[place].flat = np.unpackbits(bits, count=inside[place].size)
            yield segment.label, segment.name, inside.T

    notes = ["its segments are fractional; a voxel counts if it is at least half full"] * soft
    return *layered(masks(), shape), notes


def read_segmentation(path: Path, dataset: Any, max_voxels: int) -> Volume:
    if "SegmentSequence" not in dataset or "Rows" not in dataset:
        raise Refused("this DICOM-SEG is cut short, or holds surfaces and not voxels")
    frames = frames_of([dataset])
    stack = Stack.of(frames)
    places, step, notes = (np.zeros(len(frames), np.intp), 1.0, []) if stack is None else _slices(stack)
    shape = dataset.Columns, dataset.Rows, int(places.max()) + 1
    checked_count(shape, max_voxels)
    if dataset.get("SegmentationType") == "LABELMAP":
        voxels, segments = _label_map(dataset, places, shape), listed_segments(dataset)
    else:
        voxels, segments, more = _layers(frames, places, shape)
        notes += more
    volume = without_position(path, voxels, frames[0]) if stack is None else stack.volume(path, voxels, places, step)
    return replace(volume, segments=segments, cropped=True).warned(*notes)
