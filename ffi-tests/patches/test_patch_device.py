"""What patching asks of the CUDA driver, and host arrays on a GPU."""

import numpy as np
import pytest

import medvox
import patch_oracle as oracle
from layouts import LAYOUTS
from patch_oracle import assert_same

IMAGE = oracle.values(np.random.default_rng(0), (2, 20, 30, 40), "f4")


@pytest.mark.parametrize("patch", [16, 4])
@pytest.mark.unsanitised
def test_calls_on_device_arrays_only_enqueue(cuda, standin, patch):
    grid = medvox.Grid(IMAGE.shape[1:], patch, overlap=0.25, pad="reflect")
    image, out, padded = cuda.put(IMAGE), cuda.put(np.zeros_like(IMAGE)), cuda.put(np.pad(IMAGE, 1))
    patches = grid.extract(image)
    calls = [
        lambda: grid.extract(image, out=patches),
        lambda: medvox.pad(image, 1, "wrap", out=padded),
        lambda: grid.write_back(patches, out),
        *(lambda blend=blend: grid.stitch(patches, blend, out=out) for blend in ("mean", "gaussian", "crop")),
    ]
    for call in calls:
        with standin.counting() as used:
            call()
        assert (used.launches, used.synchronisations, used.downloads) == (1, 0, 0)
    assert_same(cuda.get(out), IMAGE)


def test_a_regular_grid_or_a_small_batch_uploads_nothing(cuda, standin):
    grid, image = medvox.Grid(IMAGE.shape[1:], 4, stride=3), cuda.put(IMAGE)
    with standin.counting() as used:
        grid.stitch(grid.extract(image))
        grid.score(image)
        grid.extract(image, range(100, 132))
    assert (used.launches, used.uploads) == (4, 0)


def test_the_tables_of_a_listed_grid_grow_with_its_patches(cuda, standin):
    where = np.array([(0, 0), (299, 399), (150, 7), (150, 7)])
    grid, patches = medvox.Grid.at((300, 400), 1, where), np.arange(1, 5, dtype="f4").reshape(4, 1, 1)
    on_device = cuda.put(patches)
    with standin.counting() as used:
        stitched = grid.stitch(on_device)
    assert used.bytes_uploaded < 2000
    assert_same(cuda.get(stitched), oracle.stitch(patches, grid.shape, where, "mean").astype("f4"))


def test_a_selection_brings_back_no_voxels(cuda, standin):
    grid, image = medvox.Grid(IMAGE.shape[1:], 16), cuda.put(IMAGE)
    with standin.counting() as used:
        kept = grid.select(grid.score(image), 3, "highest")
        patches = kept.extract(image)
        stitched = kept.stitch(patches)
    assert (used.launches, used.synchronisations, used.downloads) == (3, 1, 1)
    assert used.bytes_downloaded == 24 * len(grid)
    assert_same(cuda.get(stitched), grid.select(grid.score(IMAGE), 3, "highest").stitch(cuda.get(patches)))


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_host_arrays_are_staged_and_released(cuda, layout):
    grid, image = medvox.Grid(IMAGE.shape[1:], 16, overlap=4), layout(IMAGE)
    patches = grid.extract(image, device="cuda")
    assert_same(patches, grid.extract(image))
    assert_same(grid.extract(cuda.put(image), out=layout(np.zeros_like(patches))), patches)
    np.testing.assert_allclose(grid.score(image, device="cuda"), grid.score(image), rtol=1e-12)
    out = layout(np.zeros_like(IMAGE))
    for first in range(0, len(grid), 7):
        grid.stitch(cuda.put(patches[first : first + 7]), "gaussian", first=first, out=out)
    assert_same(out, IMAGE)
    medvox.release_memory()
    assert medvox.device_bytes() == 0
