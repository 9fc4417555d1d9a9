"""Files as people save them give the result of clean ones, and broken ones are refused by name."""

import re

import numpy as np
import pytest

import medvox
import saved_scans as saved
from medvox import files
from medvox._stats import datastats as _datastats
from saved_scans import AFFINE, FORMS, SPACING, failure, label_map, nibabel, nifti, patched, png, scores, scores_of

PRED, REF = label_map(1), label_map(2)


@pytest.fixture
def ref(tmp_path):
    return nifti(tmp_path / "ref.nii.gz", REF)


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_result_of_the_arrays(name, tmp_path, ref):
    path = FORMS[name](tmp_path / name, PRED)
    assert scores(path, ref, tolerance=1) == medvox.compare(PRED, REF, SPACING, tolerance=1)
    assert scores(ref, path) == medvox.compare(REF, PRED, SPACING)

    result = files.analyze(FORMS[name](tmp_path / name, saved.image(0)), ref)
    expected = medvox.case_stats(saved.image(0), REF, SPACING)
    assert not result.warnings
    assert result.cases[0].geometry == expected.geometry
    for table in "labels", "crop":
        for column, values in getattr(expected, table).to_dict().items():
            np.testing.assert_allclose(getattr(result.cases[0], table)[column], values, rtol=1e-12)


def test_no_orientation_of_either_file_changes_any_column(tmp_path):
    expected = medvox.compare(PRED, REF, SPACING, convention="deepmind", tolerance=1)
    stats = _datastats.label_stats(medvox.case_stats(saved.image(0), REF, SPACING, components=True))
    for number, orientation in enumerate(saved.ORIENTATIONS):
        pred = nifti(tmp_path / "pred.nii", *saved.reoriented(PRED, orientation))
        image = nifti(tmp_path / "image.nii", *saved.reoriented(saved.image(0), orientation))
        ref = nifti(tmp_path / "ref.nii", *saved.reoriented(REF, saved.ORIENTATIONS[number * 7 % 48]))
        assert scores(pred, ref, convention="deepmind", tolerance=1) == expected
        assert files.analyze(image, ref, components=True).datastats["stats_by_cases"][0]["label_stats"] == stats


def test_an_oblique_pair_whose_affines_differ_by_rounding(tmp_path):
    oblique = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.3, 0.1, -0.2)) @ AFFINE
    pred, ref = nifti(tmp_path / "p.nii", PRED, oblique.round(4)), nifti(tmp_path / "r.nii", REF, oblique)
    assert scores(pred, ref) == medvox.compare(PRED, REF, SPACING)


def test_voxels_keep_the_files_order_and_type(ref):
    scan = files.read(ref)
    assert scan.array.flags.f_contiguous
    assert (scan.array.dtype, scan.spacing) == (np.uint8, SPACING)
    np.testing.assert_array_equal(scan.affine, AFFINE)


@pytest.mark.parametrize("most", [7, 117])
def test_labels_saved_as_scaled_bytes_are_rounded(most, tmp_path):
    labels = np.arange(240, dtype=np.float32).reshape(4, 6, 10) % (most + 1)
    path = nifti(tmp_path / "scaled.nii", labels, change=lambda file: file.set_data_dtype(np.uint8))
    assert most != 7 or files.read(path).array[0, 0, 1] == pytest.approx(0.988, abs=1e-3)
    np.testing.assert_array_equal(files.read(path, labels=True).array, labels)


@pytest.mark.parametrize(("value", "cause"), [(0.5, "0.5, but labels must be whole"), (np.nan, "NaN"), (1e30, "1e")])
def test_other_floats_are_not_labels(value, cause, tmp_path):
    labels = REF.astype(np.float32)
    labels[-1, -1, -1] = value
    with pytest.raises(files.FileError, match=f"soft.nii: .*{cause}"):
        files.read(nifti(tmp_path / "soft.nii", labels), labels=True)


def test_channels_of_a_label_file(tmp_path, ref):
    one_hot = np.eye(4, dtype=np.float32)[PRED]
    expected = medvox.compare(PRED, REF, SPACING)
    assert scores(nifti(tmp_path / "hot.nii", one_hot[:, :, :, None]), ref) == expected
    soft = nifti(tmp_path / "soft.nii", 0.6 * one_hot + 0.1)
    assert "--argmax" in failure(soft, ref)
    assert scores(soft, ref, argmax=True) == expected


@pytest.mark.parametrize(("unit", "step"), [("micron", 500), ("meter", 0.0005), ("mm", 0.5), ("unknown", 0.5)])
def test_spacing_is_in_mm(unit, step, tmp_path):
    path = nifti(tmp_path / "a.nii", REF, np.diag([step] * 3 + [1]), change=lambda f: f.header.set_xyzt_units(unit))
    assert files.read(path).spacing == pytest.approx([0.5] * 3)


def test_a_header_in_conflict_is_read_with_a_warning(tmp_path):
    scan = files.read(patched(nifti(tmp_path / "scale.nii", REF, np.diag([2, 2, 2, 1])), pixdim=np.ones(8)))
    assert scan.spacing == (2, 2, 2)
    assert re.search(r"scale.nii: .*sform \(spacing 2 x 2 x 2\) .* pixdim \(1 x 1 x 1\); the sform is", *scan.warnings)

    sheared = np.eye(4)
    sheared[0, 1] = 0.001
    scan = files.read(nifti(tmp_path / "shear.nii", REF, sheared))
    assert scan.spacing == pytest.approx([1, 1, 1], abs=1e-6)
    assert re.search("shear.nii: its sform has a shear of 0.001; the sform", *scan.warnings)

    scan = files.read(patched(nifti(tmp_path / "zero.nii", REF), srow_x=np.zeros(4), qform_code=1))
    np.testing.assert_array_equal(scan.affine, AFFINE)
    assert "sform is not a valid transform" in scan.warnings[0]


@pytest.mark.parametrize("shape", [(12, 12), (12, 12, 1), (1, 12, 12), (12, 1, 12), (12, 12, 1, 1)])
def test_a_file_of_one_slice_is_2d(shape, tmp_path):
    square = np.zeros((12, 12), np.uint8)
    square[1:10, 1:10] = 1
    paths = [nifti(tmp_path / f"{n}.nii", np.roll(square, n, 0).reshape(shape), np.eye(4)) for n in (0, 1)]
    assert scores(*paths)["assd"].tolist() == [0.5]
    assert files.analyze(*paths).datastats["stats_by_cases"][0]["image_stats"]["shape"] == [[12, 12]]


def with_palette(picture):
    picture.putpalette([0, 0, 0, 200, 0, 0, 0, 200, 0, 0, 0, 200])
    return picture


@pytest.mark.parametrize(
    "change", [lambda p: p, with_palette, *(lambda p, m=mode: p.convert(m) for mode in ("RGB", "RGBA", "LA", "I;16"))]
)
def test_png_masks(change, tmp_path):
    pred, ref = label_map(1, shape=(12, 12)), label_map(2, shape=(12, 12))
    expected, path = medvox.compare(pred, ref, (0.5, 2)), png(tmp_path / "pred.PNG", pred, change)
    assert scores(path, png(tmp_path / "ref.png", ref), spacing=(0.5, 2)) == expected
    assert scores(path, saved.npy(tmp_path / "rows.npy", ref.T), spacing=(2, 0.5))["hd"].tolist() == [*expected["hd"]]
    assert "--spacing" in failure(path, tmp_path / "ref.png")


def test_a_png_of_one_bit(tmp_path):
    mask = label_map(1, shape=(12, 9)) > 0
    np.testing.assert_array_equal(files.read(png(tmp_path / "a.png", mask), labels=True).array, mask.astype(int))


def test_spacing_goes_with_the_files_own_axes(tmp_path):
    paths = [saved.npy(tmp_path / f"{n}.npy", array) for n, array in enumerate((PRED, REF))]
    assert scores(*paths, spacing=SPACING) == medvox.compare(PRED, REF, SPACING)
    assert "--spacing has 2 values" in failure(*paths, spacing=(1, 2))
    turned = [saved.reoriented(array, np.array([[2, 1], [0, -1], [1, 1]])) for array in (PRED, REF)]
    result = files.compare(*(nifti(tmp_path / f"{n}.nii", *each) for n, each in enumerate(turned)), spacing=(2, 3, 1))
    assert scores_of(result) == medvox.compare(PRED, REF, (1, 2, 3))
    assert "--spacing replaces" in result.warnings[0].message


def test_an_array_whose_shape_cannot_tell_its_axis_order_gets_a_warning(tmp_path):
    cube = label_map(0, shape=(9, 9, 9))
    (warning,) = files.compare(saved.npy(tmp_path / "a.npy", cube), nifti(tmp_path / "a.nii", cube)).warnings
    assert "x first" in warning.message


def test_slicer_segmentations_that_are_cropped(tmp_path, ref):
    pred, expected = saved.cropped_slicer(tmp_path / "p.seg.nrrd", PRED), medvox.compare(PRED, REF, SPACING)
    assert files.read(pred).array.size < PRED.size
    assert scores(pred, ref) == expected
    both = scores(pred, saved.cropped_slicer(tmp_path / "r.seg.nrrd", REF))
    assert both["assd"].tolist() == expected["assd"].tolist()


def test_slicer_segments_are_matched_by_name(tmp_path):
    ref = saved.slicer(tmp_path / "r.seg.nrrd", [REF], [("liver", 0, 1), ("spleen", 0, 2), ("aorta", 0, 3)])
    swapped = np.array([0, 2, 1, 3], np.uint8)[PRED]
    pred = saved.slicer(tmp_path / "p.seg.nrrd", [swapped], [("spleen", 0, 1), ("liver", 0, 2), ("aorta", 0, 3)])
    assert scores(pred, ref) == medvox.compare(PRED, REF, SPACING)
    ref.write_bytes(ref.read_bytes().replace(b"liver", "fígado".encode()))
    assert files.compare(ref, ref).table["name"].tolist() == ["fígado", "spleen", "aorta"]


def test_overlapping_segments_are_each_scored_whole(tmp_path):
    segments, over = [("a", 0, 1), ("b", 0, 2), ("c", 0, 3), ("over", 1, 1)], label_map(2, 1) | (PRED > 0)
    pred = saved.slicer(tmp_path / "p.seg.nrrd", [PRED, over], segments)
    ref = saved.slicer(tmp_path / "r.seg.nrrd", [REF, (REF > 0).astype(np.uint8)], segments)
    masks = [np.stack([m < 0, m == 1, m == 2, m == 3, o]) for m, o in ((PRED, over > 0), (REF, REF > 0))]
    for options in {}, {"tolerance": {1: 2.0, 4: 1.0}}, {"ignore": 2}, {"labels": [4, 1], "tolerance": [1, 2]}:
        wanted = {"labels": [n for n in (1, 2, 3, 4) if n != options.get("ignore")], **options}
        assert scores(pred, ref, **options) == medvox.compare(*masks, SPACING, channels=True, **wanted)
    regions = {"both": [1, 4]}
    assert scores(pred, ref, regions=regions) == medvox.compare(*masks, SPACING, channels=True, regions=regions)
    assert "'over' overlaps" in files.read(pred, labels=True).warnings[0]


# The last bytes of a TIFF file hold tags that are repeated for each page.
@pytest.mark.parametrize("name", [*(name for name in FORMS if name != "fiji.tif"), "a.png"])
def test_a_file_cut_short_anywhere_is_an_error_that_names_it(name, tmp_path):
    path = FORMS[name](tmp_path / name, saved.image(0)) if name in FORMS else png(tmp_path / name, REF[..., 4])
    for part in tmp_path.iterdir():
        whole = part.read_bytes()
        in_one_file = len(list(tmp_path.iterdir())) == 1 or part != path
        for length in {0, 3, len(whole) // 50, len(whole) // 2} | {len(whole) - 12 if in_one_file else 0}:
            part.write_bytes(whole[:length])
            with pytest.raises(files.FileError, match=re.escape(name)):
                files.read(path)
        part.write_bytes(whole)


@pytest.mark.parametrize("name", ["UPPER.NII.GZ", "itk.nrrd", "packed é.mha"])
def test_a_damaged_byte_in_compressed_voxels_is_noticed(name, tmp_path):
    path = FORMS[name](tmp_path / name, saved.image(0))
    data = bytearray(path.read_bytes())
    data[-500] ^= 0x10
    path.write_bytes(data)
    with pytest.raises(files.FileError, match=name):
        files.read(path)


@pytest.mark.parametrize("name", ["plain.nii", "itk.nrrd", "bzip2.nrrd", "packed é.mha", "c.npy", "a.png"])
def test_the_limit_on_voxels(name, tmp_path):
    path = FORMS[name](tmp_path / name, REF) if name in FORMS else png(tmp_path / name, REF.reshape(14, -1))
    assert files.read(path, max_voxels=REF.size).array.size == REF.size
    with pytest.raises(files.FileError, match=f"{REF.size} voxels, more than the limit of {REF.size - 1}"):
        files.read(path, max_voxels=REF.size - 1)


@pytest.mark.parametrize(("length", "cause"), [(30000, "--max-voxels"), (1000, "cut short"), (-4, "holds no voxels")])
def test_a_header_that_claims_too_much(length, cause, tmp_path):
    with pytest.raises(files.FileError, match=cause):
        files.read(patched(nifti(tmp_path / "a.nii", REF), dim=[3, length, length, length, 1, 1, 1, 1]))


def test_geometry_that_really_differs(tmp_path, ref):
    def moved(matrix=None, shift=(0, 0, 0)):
        return AFFINE @ nibabel.affines.from_matvec(np.eye(3) if matrix is None else matrix, shift)

    def message(array, affine):
        return failure(nifti(tmp_path / "pred.nii", array, affine), ref)

    assert re.search(
        "pred.nii .*1.5 x 2.25 x 6 mm.*ref.nii.gz .*0.5 x 0.75 x 2 mm", message(PRED, moved(3 * np.eye(3)))
    )
    assert re.search("14 x 11 x 10.*14 x 11 x 9", message(np.pad(PRED, ((0, 0), (0, 0), (0, 1))), AFFINE))
    assert re.search(r"\(-12, 30, 8\).*\(-12, 30, 7\)", message(PRED, moved(shift=(0, 0, 0.5))))
    assert "(-11.5, 30, 7)" in message(PRED, moved(shift=(1, 0, 0)))
    assert "axes LAS" in message(PRED, moved(np.diag([-1, 1, 1])))
    assert "tilted by" in message(PRED, moved(nibabel.eulerangles.euler2mat(0.02)))
    assert scores(tmp_path / "pred.nii", ref, mismatch="ignore") == medvox.compare(PRED, REF, SPACING)


def test_resampling_on_request_equals_that_of_itk(tmp_path, ref):
    matrix = nibabel.eulerangles.euler2mat(0.2, 0.1) * [0.71, 1.33, 0.93]
    pred = saved.with_itk(
        tmp_path / "pred.mha", PRED, nibabel.affines.from_matvec(matrix @ AFFINE[:3, :3], (-11.7, 28.8, 7.7))
    )
    # The prediction reaches past the reference, which has to grow.
    images = saved.itk.ReadImage(pred), saved.itk.ConstantPad(saved.itk.ReadImage(ref), [9] * 3, [9] * 3)
    resampled = saved.itk.Resample(*images, saved.itk.Transform(), saved.itk.sitkNearestNeighbor)
    expected = saved.itk.GetArrayFromImage(resampled).T
    assert 0 < np.count_nonzero(expected[9:-9, 9:-9, 9:-9]) < np.count_nonzero(expected)
    got, wanted = scores(pred, ref, mismatch="resample"), medvox.compare(expected, np.pad(REF, 9), SPACING)
    for name in "pred_count", "dice", "hd", "assd":
        np.testing.assert_allclose(got[name], wanted[name], rtol=1e-12)
