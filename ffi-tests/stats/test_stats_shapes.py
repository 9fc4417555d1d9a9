"""Shapes against the IBSI's phantom, brute force, scikit-image and SimpleITK."""

import math

import numpy as np
import pytest

import medvox
from interop import run_python
from layouts import LAYOUTS

AXES = ["axis_major", "axis_minor", "axis_least"]


def vertices(mask, axes):
    """The midpoints between a voxel of the mask and a neighbour outside it, along these axes."""
    framed = np.pad(mask, 1)
    return np.concatenate([np.argwhere(np.diff(framed, axis=axis)) + np.eye(mask.ndim)[axis] / 2 for axis in axes])


def widest(points):
    return max(np.linalg.norm(points - point, axis=1).max() for point in points)


def by_brute_force(mask, spacing, slice_axis):
    centres = np.argwhere(mask) * spacing
    spread = np.linalg.eigvalsh(np.cov(centres.T))[::-1] if len(centres) > 1 else np.zeros(mask.ndim)
    expected = dict(zip(AXES, 4 * np.sqrt(np.maximum(spread, 0)), strict=False))
    expected |= {
        "volume": mask.sum() * math.prod(spacing),
        "diameter": widest(vertices(mask, range(mask.ndim)) * spacing),
    }
    expected |= {f"centroid_{axis}": mean for axis, mean in enumerate(np.argwhere(mask).mean(0))}
    if slice_axis is not None:
        points = vertices(mask, {0, 1, 2} - {slice_axis})
        slices = [points[points[:, slice_axis] == index] for index in np.unique(points[:, slice_axis])]
        expected["slice_diameter"] = max(widest(each * spacing) for each in slices)
    return expected


def assert_has(row, expected, **tolerance):
    assert {name: row[name] for name in expected} == pytest.approx(expected, nan_ok=True, **tolerance)


def blobs(rng, shape):
    """Some labels in blocks, some as noise."""
    coarse = rng.integers(0, 4, [n // 4 + 1 for n in shape])
    labels = coarse[np.ix_(*(np.arange(n) // 4 for n in shape))]
    return np.where(rng.random(shape) < 0.05, rng.integers(0, 6, shape), labels)


@pytest.mark.parametrize("seed", range(30))
def test_axes_and_diameters_against_brute_force(backend, seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(1, [30, 140] if seed % 3 == 0 else rng.permutation([7, 11, 75])))
    labels = (blobs(rng, shape) * (1 if seed % 2 else -1000)).astype("u1" if seed % 2 else ["i4", "f4"][seed % 4 // 2])
    spacing, slice_axis = rng.uniform(0.3, 4, len(shape)), None if len(shape) == 2 else int(rng.integers(3))
    given = backend.put(list(LAYOUTS.values())[seed % 5](labels))
    table = medvox.label_shapes(given, spacing, diameter=True, slice_axis=slice_axis)
    assert table["label"].tolist() == [label for label in np.unique(labels) if label]
    for row in table:
        assert_has(row, by_brute_force(labels == row["label"], spacing, slice_axis), rel=1e-9, abs=1e-5)


def test_the_ibsi_phantom(backend, scan):
    mask, spacing = scan("ibsi/mask")
    (row,) = medvox.label_shapes(backend.put(mask), spacing, diameter=True, slice_axis=0)
    published = {"volume": 592, "mesh_volume": 556, "area": 388, "sphericity": 0.843, "diameter": 13.1}
    published |= dict(zip(AXES, (11.4, 9.31, 8.54), strict=True)) | {"elongation": 0.816, "flatness": 0.749}
    assert {name: float(f"{row[name]:.3g}") for name in published} == published
    assert round(row["slice_diameter"], 2) == 11.66


def test_a_box_has_its_edges_and_corners_cut_off(backend):
    a, b, c = 3, 4, 70
    (row,) = medvox.label_shapes(backend.put(np.ones((a, b, c), bool)), 1)
    edges, faces = a + b + c - 3, (a - 1) * (b - 1) + (b - 1) * (c - 1) + (a - 1) * (c - 1)
    volume, area = a * b * c - edges / 2 - 5 / 6, 2 * faces + 2 * math.sqrt(2) * edges + math.sqrt(3)
    assert_has(row, {"mesh_volume": volume, "area": area, "sphericity": (36 * math.pi * volume**2) ** (1 / 3) / area})
    (row,) = medvox.label_shapes(backend.put(np.ones((a, b), bool)), (2, 1))
    area, perimeter = 2 * (a * b - 1 / 2), 4 * (a - 1) + 2 * (b - 1) + 2 * math.sqrt(5)
    expected = {"mesh_volume": area, "area": perimeter, "sphericity": math.sqrt(4 * math.pi * area) / perimeter}
    assert_has(row, expected | {"axis_least": math.nan, "flatness": math.nan})


def test_a_voxel_a_sheet_and_an_absent_label(backend):
    labels = np.zeros((4, 5, 6), np.uint8)
    labels[0, 0, 0], labels[2] = 1, 2
    voxel, sheet, absent = medvox.label_shapes(backend.put(labels), (3, 1, 1), False, True, 0, ids=[1, 2, 9])
    assert_has(voxel, {"mesh_volume": 0.5, "axis_major": 0, "elongation": math.nan, "diameter": 3, "slice_diameter": 1})
    assert (sheet["axis_least"], sheet["flatness"]) == (0, 0)
    assert_has(absent, {"count": 0, "volume": 0, "area": 0, "sphericity": math.nan, "diameter": math.nan})
    for empty in np.zeros((0, 3, 3), np.uint8), np.zeros((3, 3), np.uint8):
        assert len(medvox.label_shapes(backend.put(empty), 1, components=True, diameter=True)) == 0


def figures(row):
    return {name: value for name, value in row.items() if name not in ("label", "region", "component")}


@pytest.mark.parametrize("seed", range(4))
def test_regions_and_components_are_measured_as_their_masks(backend, seed):
    ndimage, labels = pytest.importorskip("scipy.ndimage"), blobs(np.random.default_rng(seed), (6, 9, 21))
    regions, given = {"two": [1, 3], "one": 2, "with 0": [0, 1]}, backend.put(labels)

    def of(mask):
        return figures(medvox.label_shapes(mask, (2, 1, 3), diameter=True)[0])

    whole = medvox.label_shapes(given, (2, 1, 3), diameter=True, regions=regions)
    parts = medvox.label_shapes(given, (2, 1, 3), True, True, regions=regions, connectivity=6)
    for row, members in zip(whole, regions.values(), strict=True):
        assert_has(row, of(np.isin(labels, members)), abs=1e-6)
        numbers, count = ndimage.label(np.isin(labels, members))
        own = parts[parts["region"] == row["region"]]
        assert own["component"].tolist() == list(range(1, count + 1))
        for part in own:
            assert_has(part, of(numbers == part["component"]), abs=1e-6)
    every, listed = medvox.label_shapes(given, 1, components=True), medvox.components(labels)
    assert all(np.array_equal(every[name], listed[name]) for name in listed.columns)


def test_threads_change_no_bit():
    labels = blobs(np.random.default_rng(0), (40, 50, 90))
    one, many = (medvox.label_shapes(labels, (0.7, 1.1, 3), False, True, 2, threads=threads) for threads in (1, 5))
    assert one == many


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ({"slice_axis": 3}, "slice_axis"),
        ({"ids": [1], "regions": {"a": 1}}, "ids"),
        ({"connectivity": 4}, "connectivity"),
    ],
)
def test_bad_options_are_named(options, word):
    with pytest.raises(medvox.ArgumentError, match=word):
        medvox.label_shapes(np.ones((2, 2, 2), np.uint8), 1, **options)


def test_extra_memory_is_less_than_the_map():
    run_python("""
        import resource
        import numpy as np
        import medvox

        z, y, x = (np.abs(np.arange(n) % 100 - 50).astype(np.int16) ** 2 for n in (200, 400, 400))
        labels = np.empty((200, 400, 400), np.uint8)
        for k, plane in enumerate(labels):
            plane[:] = (z[k] + y[:, None] + x < 45**2) * (1 + np.arange(400) // 100)
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        table = medvox.label_shapes(labels, 1, diameter=True, slice_axis=0)
        extra = 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
        assert len(table) == 4 and extra < labels.nbytes, extra
    """)


@pytest.mark.unsanitised
def test_real_organs_against_simpleitk(backend, scan):
    itk, (labels, spacing) = pytest.importorskip("SimpleITK"), scan("ct/abdomen_ref")
    image, peer = itk.GetImageFromArray(labels), itk.LabelShapeStatisticsImageFilter()
    image.SetSpacing(spacing[::-1])
    peer.ComputeFeretDiameterOn()
    peer.Execute(image)
    for row in medvox.label_shapes(backend.put(labels), spacing, diameter=True):
        label, count = row["label"], row["count"]
        assert row["volume"] == pytest.approx(peer.GetPhysicalSize(label))
        centroid = [row[f"centroid_{axis}"] * spacing[axis] for axis in (2, 1, 0)]
        assert centroid == pytest.approx(peer.GetCentroid(label))
        # ITK divides by n. Its diameter runs between voxel centres, which lie within half a step of a vertex.
        moments = [(row[name] / 4) ** 2 * (count - 1) / count for name in AXES[::-1]]
        assert moments == pytest.approx(peer.GetPrincipalMoments(label), rel=1e-6, abs=1e-6)
        assert 0 < row["diameter"] - peer.GetFeretDiameter(label) <= max(spacing) + 1e-9


def has_ambiguous_face(mask):
    """Whether two voxels meet at an edge alone. Tables of marching cubes differ in whether they join those."""
    for plane in (np.moveaxis(mask, axis, -1) for axis in range(3)):
        a, b, c, d = plane[1:, 1:], plane[:-1, :-1], plane[1:, :-1], plane[:-1, 1:]
        if ((a == b) & (c == d) & (a != c)).any():
            return True
    return False


@pytest.mark.framework("skimage")
def test_real_structures_against_scikit_image(backend, scan):
    measure, (labels, spacing) = pytest.importorskip("skimage.measure"), scan("ct/abdomen_ref")
    hull = pytest.importorskip("scipy.spatial").ConvexHull
    table = medvox.label_shapes(backend.put(labels), spacing, diameter=True, slice_axis=0)
    meshes = 0
    for row, region in zip(table, measure.regionprops(labels, spacing=spacing), strict=True):
        mask = np.pad(region.image, 1)
        points, faces, _, _ = measure.marching_cubes(mask, 0.5, spacing=spacing, method="lorensen")
        volume = abs(np.linalg.det(points[faces].astype(float)).sum()) / 6
        contours = [np.concatenate(found) for plane in mask if (found := measure.find_contours(plane, 0.5))]
        in_slice = max(widest(each[hull(each).vertices] * spacing[1:]) for each in contours)
        assert_has(row, {"diameter": widest(points[hull(points).vertices]), "slice_diameter": in_slice}, rel=1e-6)
        scale = math.sqrt(16 / 20 * row["count"] / max(row["count"] - 1, 1))
        assert_has(row, {"volume": region.area, "axis_major": scale * region.axis_major_length}, rel=1e-6)
        if not has_ambiguous_face(mask):
            assert_has(row, {"mesh_volume": volume, "area": measure.mesh_surface_area(points, faces)}, rel=1e-5)
            meshes += 1
    assert meshes > 0
