"""Small scans, and the many ways in which people save them."""

import csv
import gzip
import importlib
import io
import itertools

import numpy as np
import pytest

nibabel, nrrd, itk = map(pytest.importorskip, ("nibabel", "nrrd", "SimpleITK"))
tifffile, pydicom = map(pytest.importorskip, ("tifffile", "pydicom"))
files = importlib.import_module("medvox.files")  # after the packages that it needs, whose absence is a skip

SHAPE, SPACING = (14, 11, 9), (0.5, 0.75, 2.0)
AFFINE = nibabel.affines.from_matvec(np.diag(SPACING), (-12, 30, 7))
LPS = np.diag([-1.0, -1, 1, 1])
ORIENTATIONS = [
    np.column_stack([order, flips])
    for order in itertools.permutations(range(3))
    for flips in itertools.product((1, -1), repeat=3)
]


def label_map(seed, labels=3, shape=SHAPE):
    """Ragged boxes, with no symmetry that could hide a flip."""
    rng, result = np.random.default_rng(seed), np.zeros(shape, np.uint8)
    for label in range(1, labels + 1):
        box = tuple(slice(start := rng.integers(0, max(n - 4, 1)), start + rng.integers(3, 6)) for n in shape)
        result[box][rng.random(result[box].shape) < 0.85] = label
    return result


def image(seed, shape=SHAPE):
    result = np.random.default_rng(seed).integers(-200, 900, shape).astype(np.int16)
    result[:2] = result[:, -1] = -1000
    return result


def nifti(path, array, affine=AFFINE, kind=None, change=None, endian="<"):
    kind = kind or nibabel.Nifti1Image
    file = kind(array, affine, kind.header_class(endianness=endian), dtype=array.dtype)
    if change:
        change(file)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(file.to_bytes(), 1) if path.suffix.lower() == ".gz" else file.to_bytes())
    return path


def patched(path, **fields):
    """Overwrites header fields of a .nii file, past the checks of nibabel."""
    data = path.read_bytes()
    header = nibabel.Nifti1Header(data[:348], check=False)
    for name, value in fields.items():
        header[name] = value
    path.write_bytes(header.binaryblock + data[348:])
    return path


def reoriented(array, orientation, affine=AFFINE):
    turned = nibabel.Nifti1Image(array, affine).as_reoriented(orientation)
    return np.asarray(turned.dataobj), turned.affine


def with_itk(path, array, affine=AFFINE, compress=False):
    file, lps = itk.GetImageFromArray(array.T), LPS @ affine
    spacing = np.linalg.norm(lps[:3, :3], axis=0)
    file.SetSpacing(spacing.tolist())
    file.SetOrigin(lps[:3, 3].tolist())
    file.SetDirection((lps[:3, :3] / spacing).ravel().tolist())
    path.parent.mkdir(parents=True, exist_ok=True)
    lower = path.with_suffix(path.suffix.lower())
    itk.WriteImage(file, str(lower), compress)
    return lower.rename(path)


def with_pynrrd(path, array, affine=AFFINE, **fields):
    header = {"space": "right-anterior-superior", "space directions": affine[:3, :3].T, "space origin": affine[:3, 3]}
    nrrd.write(str(path), array, header | {name.replace("_", " "): value for name, value in fields.items()})
    return path


def slicer(path, layers, segments, affine=AFFINE):
    """`segments` lists (name, layer, value)."""
    lps = LPS @ affine
    header = {"space": "left-posterior-superior", "space directions": lps[:3, :3].T, "space origin": lps[:3, 3]}
    if len(layers) > 1:
        header["space directions"] = np.vstack([[np.nan] * 3, header["space directions"]])
        header["kinds"] = ["list", "domain", "domain", "domain"]
    for number, (name, layer, value) in enumerate(segments):
        header |= {f"Segment{number}_{k}": str(v) for k, v in (("Name", name), ("Layer", layer), ("LabelValue", value))}
    path.parent.mkdir(parents=True, exist_ok=True)
    nrrd.write(str(path), np.stack(layers) if len(layers) > 1 else layers[0], header)
    return path


def cropped_slicer(path, array):
    start = np.argwhere(array).min(axis=0)
    box = tuple(map(slice, start, np.argwhere(array).max(axis=0) + 1))
    affine = AFFINE @ nibabel.affines.from_matvec(np.eye(3), start)
    return slicer(path, [array[box]], [("", 0, value) for value in np.unique(array)[1:]], affine)


def npy(path, array):
    np.save(path, array)
    return path


def pair(path, array):
    nibabel.save(nibabel.Nifti1Pair(array, AFFINE), path)
    return path


def in_units(unit, per_mm):
    affine = np.diag([per_mm] * 3 + [1]) @ AFFINE
    return lambda path, array: nifti(path, array, affine, change=lambda file: file.header.set_xyzt_units(unit))


def qform_only(file):
    file.set_qform(file.affine, 1)
    file.set_sform(None, 0)


def mgh(path, array):
    nibabel.save(nibabel.MGHImage(array, AFFINE), path)
    return path


def npz(path, array):
    np.savez_compressed(path, array)
    return path


def imagej(path, array):
    metadata = {"axes": "ZYX", "spacing": 1000 * SPACING[2], "unit": "micron"}
    resolution = [1 / (1000 * step) for step in SPACING[:2]]
    tifffile.imwrite(path, array.T, imagej=True, resolution=resolution, metadata=metadata)
    return path


def ome(path, array):
    sizes = {f"PhysicalSize{axis}": 1000 * step for axis, step in zip("XYZ", SPACING, strict=True)}
    tifffile.imwrite(path, array.T, compression="lzw", metadata={"axes": "ZYX", **sizes})
    return path


#: A file name, and what saves an array of SHAPE on AFFINE's grid under it. Each is exact for whole numbers.
FORMS = {
    "plain.nii": nifti,
    "UPPER.NII.GZ": nifti,
    "espaço é ü 1.0.nii.gz": nifti,
    "gzipped.nii": lambda p, a: nifti(p.with_suffix(".nii.gz"), a).rename(p),
    "not-gzipped.nii.gz": lambda p, a: nifti(p.with_suffix(""), a).rename(p),
    "nifti2.nii.gz": lambda p, a: nifti(p, a, kind=nibabel.Nifti2Image),
    "big-endian.nii": lambda p, a: nifti(p, a.astype(np.int32), endian=">"),
    "big-endian-float.nii.gz": lambda p, a: nifti(p, a.astype(np.float32), endian=">"),
    "float64.nii": lambda p, a: nifti(p, a.astype(np.float64)),
    "intercept.nii": lambda p, a: patched(nifti(p, a.astype(np.int16) + 1024), scl_slope=1, scl_inter=-1024),
    "halved.nii": lambda p, a: patched(nifti(p, a.astype(np.int16) * 2), scl_slope=0.5, scl_inter=0),
    "singleton.nii": lambda p, a: nifti(p, a[..., None]),
    "vector.nii": lambda p, a: nifti(p, a[..., None, None]),
    "microns.nii": in_units("micron", 1000),
    "qform.nii": lambda p, a: nifti(p, a, change=qform_only),
    "no-forms.nii": lambda p, a: patched(nifti(p, a), sform_code=0, qform_code=0),
    "turned.nii.gz": lambda p, a: nifti(p, *reoriented(a, ORIENTATIONS[29])),
    "pair.hdr": pair,
    "itk.nrrd": lambda p, a: with_itk(p, a, compress=True),
    "detached é.nhdr": with_itk,
    "RAW.NRRD": with_itk,
    "big-endian.nrrd": lambda p, a: with_pynrrd(p, a.astype(">i2")),
    "bzip2.nrrd": lambda p, a: with_pynrrd(p, a, encoding="bzip2"),
    "microns.nrrd": lambda p, a: with_pynrrd(p, a, np.diag([1e3, 1e3, 1e3, 1]) @ AFFINE, space_units=["um"] * 3),
    "packed é.mha": lambda p, a: with_itk(p, a, compress=True),
    "TURNED.MHA": lambda p, a: with_itk(p, *reoriented(a, ORIENTATIONS[35])),
    "detached.mhd": lambda p, a: with_itk(p, a, compress=True),
    "c.npy": npy,
    "one.npz": npz,
    "aseg.mgz": mgh,
    "fiji.tif": imagej,
    "stack.ome.tiff": ome,
    "fortran.npy": lambda p, a: npy(p, np.asfortranarray(a, ">f4")),
}


def folders(root, cases=3):
    """The folders `pred`, `ref` and `images`."""
    for case in range(cases):
        nifti(root / "pred" / f"case_{case}.nii.gz", label_map(100 + case))
        nifti(root / "ref" / f"case_{case}.nii.gz", label_map(case))
        nifti(root / "images" / f"case_{case}.nii.gz", image(case))
    return root / "pred", root / "ref", root / "images"


def without(table, *names):
    return type(table)({name: values for name, values in table.to_dict().items() if name not in names})


class Close:
    """Equal to a table with the same columns, whose floats may differ as those of two memory layouts do."""

    def __init__(self, table):
        self.table = table

    def __eq__(self, other):
        assert self.table.columns == other.columns
        for name, values in self.table.to_dict().items():
            if values.dtype.kind == "f":
                np.testing.assert_allclose(values, other[name], rtol=1e-12, err_msg=name)
            else:
                assert values.tolist() == other[name].tolist(), name
        return True

    def __getitem__(self, name):
        return self.table[name]


WORLD_COLUMNS = [f"worst_{side}_{axis}" for side in ("pred", "ref") for axis in "xyz"]


def scores_of(result):
    return Close(without(result.table, "case", "name", *WORLD_COLUMNS))


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def scores(pred, ref, **options):
    result = files.compare(pred, ref, **options)
    assert not result.failed
    return scores_of(result)


def failure(*arguments, **options):
    with pytest.warns(UserWarning, match="1 of the cases failed"):
        (problem,) = files.compare(*arguments, **options).failed
    return problem.message


def png(path, array, change=lambda picture: picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    change(pytest.importorskip("PIL.Image").fromarray(array.swapaxes(0, 1))).save(path, "PNG")
    return path


def said(result):
    """All the warnings of a run or a scan."""
    return "\n".join(getattr(warning, "message", warning) for warning in result.warnings)


def affine_of(image):
    """That of a 3D image of SimpleITK."""
    return LPS @ nibabel.affines.from_matvec(
        np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing(), image.GetOrigin()
    )


def block(value=1, shift=0):
    """18 voxels off the centre of every axis, moved by `shift` along the last."""
    array = np.zeros(SHAPE, np.uint8)
    array[1:4, 1:4, 1 + shift : 3 + shift] = value
    return array


def two_blocks(first=1, second=2):
    array = block(first)
    array[7:9, 6:8, 5:7] = second
    return array
