"""DICOM series and DICOM-SEG."""

import numpy as np
import pytest

import medvox
import saved_scans as saved
from medvox import files
from saved_scans import AFFINE, LPS, SPACING, block, itk, nibabel, nifti, pydicom, said, scores, two_blocks

IMAGE = saved.image(0)
OBLIQUE = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.3, 0.1, -0.2)) @ AFFINE


def item(**fields):
    dataset = pydicom.Dataset()
    dataset.update(fields)
    return dataset


def numbers(values):
    return [round(float(value), 6) for value in values]


def plane(affine):
    return numbers(((LPS @ affine)[:3, :2] / SPACING[:2]).T.flat)


def corner(affine, place):
    return numbers((LPS @ affine @ [0, 0, place, 1])[:3])


def save(path, kind, pixels, bits, **fields):
    dataset = item(SOPClassUID=kind, SOPInstanceUID=pydicom.uid.generate_uid(), SeriesInstanceUID="2.25.2")
    dataset.update({"Rows": pixels.shape[-2], "Columns": pixels.shape[-1], "SamplesPerPixel": 1})
    dataset.update({"BitsAllocated": bits, "BitsStored": bits, "HighBit": bits - 1})
    dataset.update({"PixelRepresentation": int(pixels.dtype.kind == "i"), "PhotometricInterpretation": "MONOCHROME2"})
    dataset.PixelData = (np.packbits(pixels, bitorder="little") if bits == 1 else pixels).tobytes()
    dataset.update(fields)
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.file_meta = pydicom.dataset.FileMetaDataset(item(TransferSyntaxUID=pydicom.uid.ExplicitVRLittleEndian))
    dataset.save_as(path, enforce_file_format=True)
    return path


def series(folder, array=IMAGE, affine=AFFINE, ending=".dcm", own=lambda place: {}):
    """The files' names are in no order."""
    for name, place in enumerate(np.random.default_rng(0).permutation(array.shape[2])):
        fields = {"ImagePositionPatient": corner(affine, place), "ImageOrientationPatient": plane(affine)}
        fields |= {"PixelSpacing": list(SPACING[1::-1]), "SliceThickness": 5, "Modality": "CT", **own(place)}
        save(folder / f"1.2.{name}{ending}", pydicom.uid.CTImageStorage, array[..., place].T, 16, **fields)
    return folder


def seg(path, masks, kind="BINARY", affine=AFFINE, **measures):
    """`masks` maps names to masks, or for a label map, to the same array. Empty frames are left out."""
    owned = list(enumerate(masks.values(), 1))[: 1 if kind == "LABELMAP" else None]
    frames = [(n, k, mask[..., k].T) for n, mask in owned for k in reversed(range(mask.shape[2])) if mask[..., k].any()]
    measures = {"PixelSpacing": list(SPACING[1::-1]), "SpacingBetweenSlices": SPACING[2]} | measures
    return save(
        path,
        pydicom.uid.SegmentationStorage,
        np.array([pixels for *_, pixels in frames], np.uint8),
        1 if kind == "BINARY" else 8,
        Modality="SEG",
        SegmentationType=kind,
        NumberOfFrames=len(frames),
        SegmentSequence=[item(SegmentNumber=n, SegmentLabel=name) for n, name in enumerate(masks, 1)],
        SharedFunctionalGroupsSequence=[
            item(
                PixelMeasuresSequence=[item(**measures)],
                PlaneOrientationSequence=[item(ImageOrientationPatient=plane(affine))],
            )
        ],
        PerFrameFunctionalGroupsSequence=[
            item(
                PlanePositionSequence=[item(ImagePositionPatient=corner(affine, place))],
                SegmentIdentificationSequence=[item(ReferencedSegmentNumber=number)],
            )
            for number, place, _ in frames
        ],
        **({"MaximumFractionalValue": 255} if kind == "FRACTIONAL" else {}),
    )


@pytest.mark.parametrize(("affine", "ending"), [(AFFINE, ".dcm"), (OBLIQUE, "")])
def test_a_series_is_sorted_by_position(tmp_path, affine, ending):
    folder = series(tmp_path / "scan", affine=affine, ending=ending)
    image = itk.ReadImage(itk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))
    (folder / "notes.txt").write_text("clutter")
    (folder / "copy.dcm").write_bytes((folder / f"1.2.0{ending}").read_bytes())
    seg(folder / "seg.dcm", {"a": block()}, affine=affine)
    scan = files.read(folder)
    np.testing.assert_array_equal(scan.array, IMAGE)
    for expected in affine, saved.affine_of(image):
        np.testing.assert_allclose(scan.affine, expected, atol=1e-5)
    assert not scan.warnings
    assert files.analyze(folder, folder).cases[0].labels["count"].tolist()[1:] == [18]


def test_each_slice_has_its_own_scale(tmp_path):
    folder = series(tmp_path, own=lambda place: {"RescaleSlope": 1 + place / 2, "RescaleIntercept": -3})
    np.testing.assert_array_equal(files.read(folder).array, IMAGE * (1 + np.arange(9) / 2) - 3)


def test_a_tilted_gantry(tmp_path):
    tilted = AFFINE.copy()
    tilted[1, 2] = 0.5
    scan = files.read(series(tmp_path, affine=tilted))
    np.testing.assert_allclose(scan.affine, tilted)
    assert "shear" in said(scan)


@pytest.mark.parametrize("compressor", ["JPEG", "JPEG2000"])
def test_compressed_slices(tmp_path, compressor):
    itk.WriteImage(itk.GetImageFromArray(IMAGE[..., 0].T), tmp_path / "a.dcm", True, -1, compressor=compressor)
    assert pydicom.dcmread(tmp_path / "a.dcm").file_meta.TransferSyntaxUID.is_compressed
    np.testing.assert_array_equal(files.read(tmp_path / "a.dcm").array, IMAGE[..., :1])


def test_a_file_of_many_frames(tmp_path):
    scan = files.read(saved.with_itk(tmp_path / "a.dcm", unsigned := (IMAGE + 1000).astype(np.uint16)))
    np.testing.assert_array_equal(scan.array, unsigned)
    np.testing.assert_allclose(scan.affine, AFFINE)
    fields = {"ImagePositionPatient": corner(AFFINE, 0), "ImageOrientationPatient": plane(AFFINE), "NumberOfFrames": 9}
    fields |= {
        "PixelSpacing": list(SPACING[1::-1]),
        "GridFrameOffsetVector": list(range(0, 18, 2)),
        "DoseGridScaling": 0.5,
    }
    scan = files.read(save(tmp_path / "dose.dcm", pydicom.uid.RTDoseStorage, IMAGE.T, 16, Modality="RTDOSE", **fields))
    np.testing.assert_array_equal(scan.array, IMAGE / 2)
    np.testing.assert_allclose(scan.affine, AFFINE)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"SeriesInstanceUID": "2.25.3"}, "several DICOM series"),
        ({"ImagePositionPatient": corner(AFFINE, 3)}, "9 images lie in 8 slices"),
        ({"ImagePositionPatient": corner(AFFINE, 9)}, "2 to 4 mm apart"),
        ({"ImagePositionPatient": corner(AFFINE, 4.3)}, "even stack"),
        ({"ImageOrientationPatient": [0, 1, 0, 0, 0, 1]}, "differ in size, spacing or direction"),
        ({"PixelData": bytes(10)}, "cut short"),
        ({"PixelData": bytes(1000)}, "too long"),
    ],
)
def test_a_series_that_is_no_even_stack(tmp_path, change, cause):
    with pytest.raises(files.FileError, match=cause):
        files.read(series(tmp_path, own=lambda place: change if place == 4 else {}))


@pytest.mark.filterwarnings("ignore::UserWarning:pydicom")
def test_any_slice_that_is_cut_short_fails_the_series(tmp_path):
    for path in sorted(series(tmp_path, IMAGE[..., :3]).iterdir()):
        whole = path.read_bytes()
        for length in range(0, len(whole), 23):
            path.write_bytes(whole[:length])
            with pytest.raises(files.FileError):
                files.read(tmp_path)
        path.write_bytes(whole)


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
def test_a_segmentation_with_slices_left_out(tmp_path, kind):
    labels, pred = two_blocks(), saved.label_map(1, 2)
    masks = {"liver": labels, "tumour": labels}
    if kind != "LABELMAP":
        masks = {name: (labels == n) * (255 if kind == "FRACTIONAL" else 1) for n, name in enumerate(masks, 1)}
    paths = nifti(tmp_path / "pred.nii", pred), seg(tmp_path / "ref.dcm", masks, kind)
    assert files.read(paths[1], labels=True).array.shape[2] == 6
    assert scores(*paths) == medvox.compare(pred, labels, SPACING)
    assert files.compare(*paths).table["name"].tolist() == ["liver", "tumour"]


def test_overlapping_segments_are_matched_by_name(tmp_path):
    ref = seg(tmp_path / "ref.dcm", {"whole": two_blocks() > 0, "core": block()})
    pred = seg(tmp_path / "pred.dcm", {"core": block(shift=1), "whole": two_blocks() > 0})
    assert {row["name"]: row["dice"] for row in files.compare(pred, ref).table} == {"whole": 1, "core": 0.5}


def test_segments_in_one_slice_are_3d(tmp_path):
    masks = np.zeros((2, *saved.SHAPE), np.uint8)
    masks[0, 2:9, 2:9, 4] = masks[1, 3:10, 2:9, 4] = 1
    got = scores(*(seg(tmp_path / f"{n}.dcm", {"a": mask}) for n, mask in enumerate(masks)))
    np.testing.assert_allclose(got["assd"], medvox.compare(*masks, SPACING)["assd"])


def test_a_step_that_is_not_stated_is_warned_of(tmp_path):
    scan = files.read(seg(tmp_path / "a.dcm", {"a": two_blocks() > 0}, SpacingBetweenSlices=None), labels=True)
    assert (scan.spacing, "2 mm is taken" in said(scan)) == (SPACING, True)


def test_folders_of_series_and_of_segmentations(tmp_path):
    for case in "ab":
        series(tmp_path / "images" / case / "study" / "series")
        seg(tmp_path / "labels" / f"{case}.dcm", {"liver": block()})
        seg(tmp_path / "each" / case / "1.dcm", {"liver": block()})
        seg(tmp_path / "each" / case / "2.dcm", {"tumour": two_blocks() == 2})
    for folder, counts in ("labels", [18]), ("each", [18, 8]):
        result = files.analyze(tmp_path / "images", tmp_path / folder)
        assert (result.finished, result.cases[1].labels["count"].tolist()[1:]) == (["a", "b"], counts)
