"""The real scans and the samples of each format."""

import numpy as np
import pytest

import medvox
from medvox import files
from saved_scans import itk, nibabel, nrrd, scores_of

REFUSED = {
    **dict.fromkeys(("analyze.hdr", "nifti1.hdr", "nifti2.hdr"), "img, is missing"),
    **dict.fromkeys(("test1d_ascii.nrrd", "test_customFields.nrrd"), "needs 2 or 3 spatial axes"),
    **dict.fromkeys(("BallBinary30x30x30_byteskip_minus_five.nhdr", "BallBinary30x30x30_nifti.nhdr"), "damaged"),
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
