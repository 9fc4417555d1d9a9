"""Each format's own units, axes and precedence, and a word wherever something is assumed."""

import bz2
import gzip
import locale

import numpy as np
import pytest

import saved_scans as saved
from medvox import files
from saved_scans import AFFINE, SPACING, block, itk, label_map, nibabel, nifti, patched, said, scores, tifffile

VOXELS = label_map(0, shape=(4, 3, 6)) + np.arange(6, dtype=np.uint8)
RAW = VOXELS.tobytes("F")
NRRD = "NRRD0005\ntype: uchar\ndimension: 3\nsizes: 4 3 6\n"
META = "NDims = 3\nDimSize = 4 3 6\nElementType = MET_UCHAR\n"
SPACE = "space: LPS\nspace directions: (2,0,0) (0,3,0) (0,0,4)\n"


def written(path, text, data=b""):
    path.write_bytes(text.encode() + data)
    return path


@pytest.fixture
def folder(tmp_path):
    """It holds the voxels whole, gzipped, and slice by slice."""
    written(tmp_path / "all.raw", "", RAW)
    written(tmp_path / "packed.raw.gz", "", gzip.compress(RAW))
    for number in range(6):
        written(tmp_path / f"s{number + 1:02}.raw", "", RAW[12 * number :][:12])
    return tmp_path


SLICES = "".join(f"s{number:02}.raw\n" for number in range(1, 7))


@pytest.mark.parametrize(
    ("name", "text", "data"),
    [
        ("a.nrrd", NRRD + "Spacings: 2 3 4\nencoding: RAW\n\n", RAW),
        ("a.nrrd", NRRD + SPACE + "encoding: hex\n\n", RAW.hex("\n", 9).encode()),
        ("a.nrrd", NRRD + SPACE.replace(",", ", ") + "encoding: raw\n\n", RAW),
        ("a.nrrd", NRRD + SPACE + "encoding: gzip\nbyte skip: 3\n\n", gzip.compress(b"abc" + RAW)),
        ("a.nhdr", NRRD + SPACE + "encoding: raw\ndata file: LIST\n" + SLICES, b""),
        ("a.nhdr", NRRD + SPACE + "encoding: raw\ndata file: s%02d.raw 1 6 1\n", b""),
        ("a.mhd", META + "ElementSpacing = 2 3 4\nElementDataFile = packed.raw\n", b""),
        ("a.mhd", META.replace(" =", ":") + "ElementSpacing: 2 3 4\nElementDataFile: all.raw\n", b""),
        ("a.mhd", META + "ElementSpacing = 2 3 4\nElementDataFile = LIST\n" + SLICES, b""),
        ("a.mhd", META + "ElementSpacing = 2 3 4\nElementDataFile = s%02d.raw 1 6 1\n", b""),
    ],
)
def test_spellings_that_simpleitk_reads(folder, name, text, data):
    path = written(folder / name, text, data)
    scan, image = files.read(path), itk.ReadImage(path)
    np.testing.assert_array_equal(scan.array, VOXELS)
    np.testing.assert_array_equal(itk.GetArrayFromImage(image).T, VOXELS)
    assert (scan.spacing, image.GetSpacing(), scan.warnings) == ((2, 3, 4), (2, 3, 4), ())


@pytest.mark.parametrize(
    ("name", "text", "spacing", "warning"),
    [
        ("a.nrrd", NRRD + SPACE + 'space units: "um" "um" "mm"\nencoding: raw\n\n', (0.002, 0.003, 4), ""),
        ("a.nrrd", NRRD + 'spacings: 2 3 4\nunits: "Microns" "cm" "m"\nencoding: raw\n\n', (0.002, 30, 4000), ""),
        ("a.nrrd", NRRD + SPACE + 'space units: "mm" "mm" "ells"\nencoding: raw\n\n', (2, 3, 4), "'ells'"),
        ("a.mha", META + "ElementSpacing = 2 3 4\nDistanceUnits = cm\nElementDataFile = LOCAL\n", (20, 30, 40), ""),
        ("a.mha", META + "ElementDataFile = LOCAL\n", (1, 1, 1), "states no spacing"),
    ],
)
def test_units(tmp_path, name, text, spacing, warning):
    scan = files.read(written(tmp_path / name, text, RAW))
    assert scan.spacing == pytest.approx(spacing)
    assert warning in said(scan) if warning else not scan.warnings


@pytest.mark.parametrize(
    ("name", "text", "data"),
    [
        ("a.nrrd", NRRD + "encoding: raw\n\n", VOXELS.astype("<u2").tobytes("F")),
        ("a.nrrd", NRRD + "encoding: raw\n\n", RAW + bytes(4)),
        ("a.nrrd", NRRD + "encoding: gzip\n\n", gzip.compress(bytes(1 << 20)) * 1024),
        ("a.nrrd", NRRD + "encoding: bzip2\n\n", bz2.compress(bytes(1 << 20)) * 1024),
        ("a.nrrd", NRRD + "encoding: gzip\nbyte skip: -1\n\n", gzip.compress(bytes(1 << 20)) * 1024),
        ("a.mha", META + "ElementDataFile = LOCAL\n", RAW * 2),
        ("a.mha", META + "CompressedData = True\nElementDataFile = LOCAL\n", gzip.compress(RAW * 2)),
    ],
    ids=range(7),
)
def test_data_that_is_too_long(tmp_path, name, text, data):
    with pytest.raises(files.FileError, match="too long for the 72 bytes"):
        files.read(written(tmp_path / name, text, data))


def test_what_may_follow_the_voxels_of_a_nifti_file(tmp_path):
    whole = nifti(tmp_path / "a.nii", block()).read_bytes()
    assert "padding" in said(files.read(written(tmp_path / "a.nii", "", whole + bytes(16))))
    for surplus in b"\1", bytes(block().size):
        with pytest.raises(files.FileError, match="too long"):
            files.read(written(tmp_path / "a.nii.gz", "", gzip.compress(whole + surplus)))


@pytest.mark.parametrize("name", ["UPPER.NII.GZ", "itk.nrrd", "bzip2.nrrd", "aseg.mgz", "packed é.mha"])
def test_a_wrong_or_missing_checksum(tmp_path, name):
    whole = (path := saved.FORMS[name](tmp_path / name, saved.image(0))).read_bytes()
    for data in whole[:-3] + bytes([whole[-3] ^ 1]) + whole[-2:], whole[:-4]:
        with pytest.raises(files.FileError, match=r"damaged|cut short"):
            files.read(written(path, "", data))


def test_what_nifti1_h_says_of_scales_and_quaternions(tmp_path):
    colours = np.zeros((4, 3, 6), [(name, "u1") for name in "RGB"])
    colours["G"] = VOXELS
    np.testing.assert_array_equal(files.read(patched(nifti(tmp_path / "a.nii", colours), scl_slope=2)).array[1], VOXELS)
    path = patched(nifti(tmp_path / "a.nii", VOXELS), scl_slope=2, scl_inter=np.nan)
    np.testing.assert_array_equal(files.read(path).array, 2 * VOXELS)
    scan = files.read(patched(path, sform_code=0, qform_code=1, quatern_b=0, quatern_c=0.707107, quatern_d=0.707107))
    np.testing.assert_allclose(scan.affine[:3, :3], np.array([[-1, 0, 0], [0, 0, 1], [0, 1, 0]]) * SPACING, atol=1e-5)
    assert not scan.warnings
    assert "code 5" in said(files.read(patched(path, xyzt_units=5)))


@pytest.mark.parametrize("qform_code", [0, 1])
def test_an_sform_of_unit_steps_yields_to_pixdim(tmp_path, qform_code):
    for name, array in ("ref", block()), ("pred", block(shift=2)):
        image = nibabel.Nifti1Image(array, None)
        image.header.set_qform(np.diag([-1.5, -1.5, 10, 1]), qform_code)
        image.header.set_sform(np.diag([-1, -1, 1, 1]), 2)
        nibabel.save(image, tmp_path / f"{name}.nii.gz")
    itk.WriteImage(itk.ReadImage(tmp_path / "pred.nii.gz"), tmp_path / "itk.nii.gz")
    for name in "pred", "itk":
        assert scores(tmp_path / f"{name}.nii.gz", tmp_path / "ref.nii.gz")["hd"].tolist() == [20]


def test_a_valid_file_that_cannot_be_read_is_not_called_damaged(tmp_path):
    np.savez(tmp_path / "two.npz", data=VOXELS, seg=VOXELS)
    for path, cause in (
        (written(tmp_path / "a.nrrd", NRRD + "encoding: zrl\n\n", RAW), "encoding 'zrl'.*save it as"),
        (patched(nifti(tmp_path / "a.nii", VOXELS), datatype=1), "type binary: save it as"),
        (nifti(tmp_path / "c.nii", VOXELS.astype(np.complex64)), "must be real numbers"),
        (tmp_path / "two.npz", r"2 arrays \(data, seg\)"),
        (written(tmp_path / "a.doc", "text"), "none of the formats"),
    ):
        with pytest.raises(files.FileError, match=cause) as caught:
            files.read(path)
        assert "damaged" not in str(caught.value)


def test_other_formats_of_simpleitk_say_what_is_assumed(tmp_path):
    path, before = saved.with_itk(tmp_path / "a.vtk", VOXELS), locale.setlocale(locale.LC_ALL, "")
    scan = files.read(path)
    assert (scan.spacing, locale.setlocale(locale.LC_ALL)) == (SPACING, before)
    assert "taken as mm" in said(scan)
    scan = files.read(saved.with_itk(tmp_path / "a.mrc", VOXELS))
    assert (scan.spacing, scan.affine) == (pytest.approx(np.multiply(SPACING, 1e-7)), None)


def test_minc_2_is_in_ras(tmp_path):
    """ITK writes its own LPS numbers unless it is told otherwise, so nibabel is the judge of the position."""
    path = saved.with_itk(tmp_path / "a.mnc", VOXELS)
    scan = files.read(path, labels=True)
    np.testing.assert_array_equal(scan.array, VOXELS.T)
    np.testing.assert_allclose(scan.affine, nibabel.load(path).affine)
    assert scan.spacing == SPACING[::-1]


def test_an_mgh_file_without_a_position(tmp_path):
    data = bytearray(saved.mgh(tmp_path / "a.mgh", VOXELS).read_bytes())
    np.testing.assert_allclose(files.read(tmp_path / "a.mgh").affine, AFFINE)
    data[28:30] = bytes(2)
    assert files.read(written(tmp_path / "a.mgh", "", data))[1:3] == (None, None)


def test_the_spacing_of_tiff_files(tmp_path):
    stack, flat = tmp_path / "cell_0000.tif", tmp_path / "flat.tif"
    tifffile.imwrite(stack, VOXELS.T, photometric="minisblack", resolution=(300, 300))
    assert files.read(stack).spacing is None
    written(tmp_path / "cell.json", '{"spacing": [5, 3, 2]}')
    assert files.read(stack).spacing == (2, 3, 5)
    tifffile.imwrite(flat, VOXELS[..., 0], resolution=(72, 72))
    assert files.read(flat).spacing is None
    tifffile.imwrite(flat, VOXELS[..., 0], resolution=(20, 40), resolutionunit="centimeter")
    assert (files.read(flat).spacing, "for printing" in said(files.read(flat))) == ((0.5, 0.25), True)


def test_tiff_stacks_of_other_shapes(tmp_path, capfd):
    for page in VOXELS.T:
        tifffile.imwrite(tmp_path / "appended.tif", page, append=True)
    np.testing.assert_array_equal(files.read(tmp_path / "appended.tif").array, VOXELS)
    tifffile.imwrite(
        tmp_path / "two.tif", np.stack([VOXELS.T, VOXELS.T + 1], 1), imagej=True, metadata={"axes": "ZCYX"}
    )
    np.testing.assert_array_equal(files.read(tmp_path / "two.tif").array, [VOXELS, VOXELS + 1])
    rows = saved.npy(tmp_path / "rows.npy", VOXELS.T)
    assert set(scores(rows, tmp_path / "appended.tif", spacing=1)["dice"]) == {1}

    whole = (tmp_path / "appended.tif").read_bytes()
    for length in range(1, len(whole) - 1, 37):
        with pytest.raises(files.FileError):
            files.read(written(tmp_path / "cut.tif", "", whole[:length]))
    assert capfd.readouterr() == ("", "")


def test_ignored_geometry(tmp_path):
    """Headers that disagree widely are not trusted for their directions. Those that nearly agree are."""
    ref = nifti(tmp_path / "ref.nii", block(), np.diag([-1.0, -1, 2, 1]))
    assert scores(nifti(tmp_path / "pred.nii", block(), np.eye(4)), ref, mismatch="ignore")["dice"].tolist() == [1]
    flipped, affine = saved.reoriented(block(), saved.ORIENTATIONS[4], np.diag([-1.0, -1, 2, 1]))
    affine[:3, 3] += 0.8
    assert scores(nifti(tmp_path / "pred.nii", flipped, affine), ref, mismatch="ignore")["dice"].tolist() == [1]


def test_a_reference_without_its_empty_slices_keeps_false_positives(tmp_path):
    pred = nifti(tmp_path / "pred.nii", block() + block(shift=5))
    ref = nifti(tmp_path / "ref.nii", block()[:, :, 1:3], AFFINE @ nibabel.affines.from_matvec(np.eye(3), [0, 0, 1]))
    got = scores(pred, ref, mismatch="resample")
    assert (got["dice"].tolist(), got["hd"].tolist()) == ([pytest.approx(2 / 3)], [10])
