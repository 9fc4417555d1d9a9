"""A DICOM file, or a folder that holds a series, through pydicom. Axes are (column, row, slice)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray

from ._dicom_frames import Frame, Stack, decoded, frame_count, frames_of, open_dataset, without_position
from ._dicom_seg import is_segmentation, listed_segments, read_segmentation
from ._scaling import scaled
from ._volume import Refused, Segment, Volume, checked_count

EXTENSIONS = "dcm", "dicom", "ima"


def is_dicom(path: Path) -> bool:
    """DICOM files often have no extension."""
    if path.suffix[1:].lower() in EXTENSIONS:
        return True
    with suppress(OSError):
        return path.is_file() and pydicom.misc.is_dicom(path)
    return False


def dicom_files(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if not p.name.startswith(".") and p.name != "DICOMDIR" and is_dicom(p))


def holds_segmentation(path: Path) -> bool:
    return is_segmentation(open_dataset(path))


def is_series(files: Sequence[Path]) -> bool:
    """Whether these are the slices of a scan, and not a case each, as radiographs and segmentations are."""
    seen = set()
    for path in files:
        with suppress(Exception):  # A damaged file fails its case when that is read.
            dataset = open_dataset(path)
            if "ImagePositionPatient" in dataset and frame_count(dataset) == 1 and not is_segmentation(dataset):
                if (series := dataset.get("SeriesInstanceUID")) in seen:
                    return True
                seen.add(series)
    return False


def _is_image(dataset: Any) -> bool:
    """By its class too, so that a slice that is cut short is not passed over as a report would be."""
    kind = dataset.file_meta.get("MediaStorageSOPClassUID") or dataset.get("SOPClassUID")
    return "Rows" in dataset or (kind is not None and "Image Storage" in kind.name)


def _one_series(datasets: list[Any]) -> list[Any]:
    """The images, without the segmentations, doses and reports that may lie beside them, and without copies."""
    images = [each for each in datasets if _is_image(each) and not is_segmentation(each)]
    images = [each for each in images if each.get("Modality") != "RTDOSE"] or images
    if not images:
        kinds = ", ".join(sorted({str(each.get("Modality") or "unknown") for each in datasets}))
        raise Refused(f"it holds DICOM objects without voxels ({kinds}): convert contours to DICOM-SEG or NIfTI")
    for each in images:
        if "Columns" not in each:
            raise Refused(f"{Path(each.filename).name} is cut short within its header")
    series = Counter((each.get("SeriesInstanceUID"), each.get("SeriesDescription") or "unnamed") for each in images)
    if len({identity for identity, _ in series}) > 1:
        listed = ", ".join(f"{name}: {count} files" for (_, name), count in series.items())
        raise Refused(f"it holds several DICOM series ({listed}): give each a folder of its own")
    keys = ((each.get("SOPInstanceUID") or each.filename, str(each.get("ImagePositionPatient"))) for each in images)
    return list(dict(zip(keys, images, strict=True)).values())


def _true_values(frame: Frame, stored: NDArray[Any]) -> NDArray[Any]:
    """Each frame may have a scale of its own, as in PET."""
    if frame.dataset.get("ModalityLUTSequence"):
        return np.asarray(pydicom.pixels.apply_modality_lut(stored, frame.dataset))
    slope, intercept = (frame.stated("PixelValueTransformationSequence", f"Rescale{n}") for n in ("Slope", "Intercept"))
    slope, intercept = float(slope or frame.dataset.get("DoseGridScaling") or 1), float(intercept or 0)
    return stored if (slope, intercept) == (1, 0) else scaled(stored, slope, intercept)


def _stacked(datasets: list[Any], frames: list[Frame], places: NDArray[np.intp]) -> NDArray[Any]:
    first = datasets[0]
    voxels = np.empty((len(frames), first.Rows, first.Columns, first.get("SamplesPerPixel", 1)), bool)
    stored = (values for dataset in datasets for values in decoded(dataset))
    for frame, place, values in zip(frames, places, stored, strict=True):
        values = _true_values(frame, values)
        voxels = voxels.astype(np.promote_types(voxels.dtype, values.dtype), copy=False)
        voxels[place] = values.reshape(voxels.shape[1:])
    return voxels.T


def _read_series(path: Path, datasets: list[Any], max_voxels: int) -> Volume:
    first, count = datasets[0], sum(map(frame_count, datasets))
    checked_count((first.Columns, first.Rows, count, first.get("SamplesPerPixel", 1)), max_voxels)
    frames = frames_of(datasets)
    if (stack := Stack.of(frames)) is None:
        if len(datasets) > 1:
            raise Refused("its DICOM files do not say where they lie, so they form no stack: name them one by one")
        return without_position(path, _stacked(datasets, frames, np.arange(count)), frames[0])
    if len(gaps := stack.gaps()) < count - 1:
        raise Refused(
            f"its {count} images lie in {len(gaps) + 1} slices: give each phase, echo or b-value a folder of its own"
        )
    lone = frames[0].length("SpacingBetweenSlices") or frames[0].length("SliceThickness") or 1.0
    step = float(np.median(gaps)) if len(gaps) else lone
    if (places := stack.slices(step)) is None or sorted(places) != list(range(count)):
        raise stack.uneven()
    return stack.volume(path, _stacked(datasets, frames, places), places, step)


def read_dicom(path: Path, max_voxels: int) -> Volume:
    datasets = [open_dataset(each) for each in dicom_companions(path)]
    if not datasets:
        raise Refused("it is a folder that holds no DICOM file")
    if len(datasets) == 1 and is_segmentation(datasets[0]):
        return read_segmentation(path, datasets[0], max_voxels)
    volume = _read_series(path, _one_series(datasets), max_voxels)
    return replace(volume, colours=len(volume.voxels) == 3)


def dicom_segments(path: Path) -> tuple[Segment, ...]:
    return listed_segments(dataset) if path.is_file() and is_segmentation(dataset := open_dataset(path)) else ()


def dicom_companions(path: Path) -> list[Path]:
    return dicom_files(path) if path.is_dir() else [path]
