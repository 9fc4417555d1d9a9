"""The real scans and the samples of each format."""

import numpy as np
import pytest

import medvox
from medvox import files
from saved_scans import affine_of, itk, nibabel, nrrd, scores_of

REFUSED = {
    **dict.fromkeys(("analyze.hdr", "nifti1.hdr", "nifti2.hdr"), "img, is missing"),
    **dict.fromkeys(("test1d_ascii.nrrd", "test_customFields.nrrd"), "needs 2 or 3 spatial axes"),
    "BallBinary30x30x30_byteskip_minus_five.nhdr": "byte skip below -1",
    "BallBinary30x30x30_nifti.nhdr": "too long",
}


def in_ras(path):
    stored = nibabel.load(path)
    file = nibabel.as_closest_canonical(stored)
    order = np.argsort(nibabel.io_orientation(stored.affine)[:, 0])
    return np.asarray(file.dataobj), [float(stored.header.get_zooms()[axis]) for axis in order]


def test_every_sample_reads_as_its_own_library_reads_it(data):
    paths = [
        path
        for path in (data / "formats").glob("*/*")
        if path.name.endswith((".nii", ".nii.gz", ".hdr", ".nrrd", ".nhdr", ".mha", ".mhd"))
    ]
    assert len(paths) > 40
    for path in paths:
        if path.name in REFUSED:
            with pytest.raises(files.FileError, match=f"{path.name}.*{REFUSED[path.name]}"):
                files.read(path)
            continue
        if ".nii" in path.name:
            expected = nibabel.load(path).get_fdata()
            expected = np.moveaxis(expected, 3, 0) if expected.ndim == 4 else expected
        elif path.suffix in (".nrrd", ".nhdr"):
            expected = nrrd.read(str(path))[0]
        else:
            image = itk.ReadImage(path)
            expected = itk.GetArrayFromImage(image).T
            expected = np.moveaxis(expected, 3, 0) if image.GetDimension() == 4 else expected
        np.testing.assert_allclose(files.read(path).array.squeeze(), expected.squeeze(), rtol=1e-7, err_msg=path.name)
        assert files.analyze(path).finished


def test_every_sample_lies_where_its_own_library_puts_it(data):
    paths = [path for path in (data / "formats").glob("*/*") if path.name not in REFUSED]
    for path in (path for path in paths if path.name.endswith((".nii", ".nii.gz", ".mgz", ".mnc"))):
        scan, file = files.read(path), nibabel.load(path)
        np.testing.assert_allclose(scan.affine, file.affine, atol=1e-5, err_msg=path.name)
        voxels = np.moveaxis(scan.array, 0, 3) if scan.array.ndim == 4 else scan.array
        np.testing.assert_allclose(voxels, file.get_fdata(), rtol=1e-7, err_msg=path.name)
    for path in (path for path in paths if path.suffix in (".mha", ".mhd", ".nrrd") and "pynrrd" not in path.parts):
        if (image := itk.ReadImage(path)).GetDimension() == 3 and (affine := files.read(path).affine) is not None:
            np.testing.assert_allclose(affine, affine_of(image), atol=1e-9, err_msg=path.name)


def test_dicom_samples(data):
    folder = data / "formats/dcmqi"
    image = itk.ReadImage(itk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder / "series")))
    scan = files.read(folder / "series")
    np.testing.assert_array_equal(scan.array, itk.GetArrayFromImage(image).T)
    np.testing.assert_allclose(scan.affine, affine_of(image), atol=1e-6)
    for seg, twin in ("label.seg", "label.nrrd"), ("labelmap.dcm", "labelmap.nrrd"):
        ours, theirs = (files.read(folder / name, labels=True) for name in (seg, twin))
        np.testing.assert_array_equal(ours.array, theirs.array)
        np.testing.assert_allclose(ours.affine, theirs.affine, atol=1e-5)
    assert not files.analyze(folder / "series", folder / "label.seg").partial


@pytest.mark.parametrize("name", ["mask2d.tif", "mask3d.tif"])
def test_tiff_samples(data, name):
    scan = files.read(path := data / "formats/stardist" / name, labels=True)
    np.testing.assert_array_equal(scan.array, itk.GetArrayFromImage(itk.ReadImage(path)).T)
    assert (scan.spacing, scan.affine, scan.warnings) == (None, None, ())


def test_no_zeroed_block_of_the_spine_goes_unnoticed(data, tmp_path):
    whole = (data / "spine/ref.nii.gz").read_bytes()
    for start in range(4096, len(whole) - 512, len(whole) // 24):  # Earlier blocks inflate to zeros either way.
        (tmp_path / "bad.nii.gz").write_bytes(whole[:start] + bytes(512) + whole[start + 512 :])
        with pytest.raises(files.FileError, match=r"damaged|cut short"):
            files.read(tmp_path / "bad.nii.gz")


def test_one_volume_in_four_files(data):
    names = ".nii", ".nrrd", ".nhdr", "_compressed.nhdr"
    first, *others = (files.read(data / f"formats/panimg/image10x11x12{name}") for name in names)
    for other in others:
        np.testing.assert_array_equal(other.array, first.array)
        np.testing.assert_allclose(other.affine, first.affine, atol=1e-6)


def test_slicers_own_files(data):
    folder = data / "formats/slicerio"
    table = files.compare(folder / "Segmentation.seg.nrrd", folder / "SegmentationOverlapping.seg.nrrd").table
    assert table["dice"].tolist() == [1] * 7 + [0]
    assert (table["name"][0], table["name"][7], table["status"][7]) == ("ribs", "overlapping sphere", "pred_empty")
    result = files.analyze(folder / "CTChest4.nrrd", folder / "Segmentation.seg.nrrd")
    assert result.datastats["stats_summary"]["label_stats"]["labels"] == list(range(8))


@pytest.mark.parametrize("pattern", ["ct/abdomen_{}.nii.gz", "spine/{}.nii.gz"])
@pytest.mark.parametrize("convention", ["monai", "deepmind"])
def test_scores_equal_those_of_the_arrays(data, pattern, convention):
    paths = [data / pattern.format(side) for side in ("pred", "ref")]
    result = files.compare(*paths, convention=convention, tolerance=2)
    (pred, _), (ref, spacing) = map(in_ras, paths)
    assert scores_of(result) == medvox.compare(pred, ref, spacing, convention=convention, tolerance=2)
    assert not result.warnings


@pytest.mark.parametrize("names", [("ct/abdomen_image", "ct/abdomen_ref"), ("spleen/image", "spleen/labels")])
def test_statistics_equal_those_of_the_arrays(data, names):
    paths = [data / f"{name}.nii.gz" for name in names]
    (image, spacing), (labels, _) = map(in_ras, paths)
    assert files.analyze(*paths).cases[0].labels == medvox.label_stats(image, labels, spacing)
