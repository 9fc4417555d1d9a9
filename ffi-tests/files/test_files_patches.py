"""Patch files hold the right voxels at the right place."""

import numpy as np
import pytest

import medvox
import saved_scans as saved
from medvox import files
from saved_scans import image, itk, label_map, nibabel, nifti, rows

OBLIQUE = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.3, 0.1, -0.2)) @ saved.AFFINE


def test_each_patch_lies_where_it_was_cut(tmp_path):
    stored, affine = saved.reoriented(image(0), saved.ORIENTATIONS[29], OBLIQUE)
    labels = saved.reoriented(label_map(0), saved.ORIENTATIONS[29])[0]
    source = saved.with_itk(tmp_path / "scan.mha", stored, affine)
    in_ras = nifti(tmp_path / "labels.nii", label_map(0), OBLIQUE)
    files.patches(source, (4, 6, 5), tmp_path / "out", labels=in_ras, stride=(4, 5, 5), fill=-1000)

    index = rows((tmp_path / "out/index.csv").read_text())
    starts = [[int(row[f"start_{axis}"]) for axis in range(3)] for row in index]
    assert starts == medvox.Grid(stored.shape, (4, 6, 5), (4, 5, 5)).locations.tolist()
    for row, start in zip(index, starts, strict=True):
        box = tuple(slice(first, first + size) for first, size in zip(start, (4, 6, 5), strict=True))
        origin = itk.ReadImage(source).TransformIndexToPhysicalPoint(start)
        for column, whole, fill in ("image", stored, -1000), ("labels", labels, 0):
            patch = itk.ReadImage(tmp_path / "out" / row[column])
            expected = np.pad(whole, (0, 6), constant_values=fill)[box]
            np.testing.assert_array_equal(itk.GetArrayFromImage(patch).T, expected, strict=True)
            np.testing.assert_allclose(patch.GetOrigin(), origin, atol=1e-4)
            np.testing.assert_allclose(patch.GetDirection(), itk.ReadImage(source).GetDirection(), atol=1e-6)
        assert [float(row[f"origin_{axis}"]) for axis in "xyz"] == pytest.approx(np.multiply(origin, (-1, -1, 1)))
        assert float(row["foreground"]) == pytest.approx(np.mean(expected > 0))


def test_folders_channels_and_a_least_foreground(tmp_path):
    for case in range(2):
        nifti(tmp_path / f"labels/c{case}.nii", label_map(case))
        for channel in range(2):
            nifti(tmp_path / f"images/c{case}_{channel:04}.nii", image(channel))
    options = {"labels": tmp_path / "labels", "border": "drop", "format": "npy"}
    every = files.patches(tmp_path / "images", 4, tmp_path / "all", **options).index
    kept = files.patches(tmp_path / "images", 4, tmp_path / "out", min_foreground=0.1, **options).index
    assert 0 < len(kept) < len(every)
    assert list(kept) == [row for row in every if row["foreground"] >= 0.1]
    assert len(list((tmp_path / "out").glob("*.npy"))) == len(kept)
    for row in kept:
        box = tuple(slice(row[f"start_{axis}"], row[f"stop_{axis}"]) for axis in range(3))
        np.testing.assert_array_equal(np.load(tmp_path / "out" / row["image"]), [image(0)[box], image(1)[box]])


@pytest.mark.parametrize("size", [2, (2, 2), (2, 2, 1)])
def test_a_2d_file(size, tmp_path):
    plane = np.arange(8, dtype=np.uint8).reshape(4, 2)
    index = files.patches(saved.npy(tmp_path / "a.npy", plane), size, tmp_path, spacing=(0.5, 3)).index
    second = nibabel.load(tmp_path / index["image"][1])
    assert (len(index), second.get_fdata().tolist(), second.affine[0, 3]) == (2, plane[2:].tolist(), 1)


@pytest.mark.filterwarnings("ignore:.*of the cases failed")
@pytest.mark.parametrize(("options", "cause"), [({"fill": -1}, "fill"), ({"size": 5000}, "--max-voxels")])
def test_patches_that_cannot_be(options, cause, tmp_path):
    result = files.patches(nifti(tmp_path / "a.nii", label_map(0)), **{"size": 8, "output": tmp_path, **options})
    assert cause in result.failed[0].message
