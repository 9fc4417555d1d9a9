"""Each operation on more than 2^31 voxels. The stand-in is too slow for that, so there the shape is small."""

from ctypes import c_size_t, c_void_p

import numpy as np
import pytest

import medvox
from interop import address
from standin_hooks import is_standin

pytestmark = pytest.mark.unsanitised

SHAPE = (12, 12, 24) if is_standin() else (1030, 1024, 2048)
VOXELS = int(np.prod(SHAPE))
# Everything but zeros lies in the last few planes, all of which start beyond 2^31.
TAIL = (4, *SHAPE[1:])
CORNER = np.subtract(SHAPE, 3).tolist()
NEEDED_BYTES = 16 * VOXELS


def tails():
    pred, ref = np.zeros((2, *TAIL), np.uint8)
    pred[-3:, -3:, -3:] = ref[-3:, -3:, -7:-4] = 5
    return pred, ref


class Volumes:
    """Makes and reads large arrays on the device, with only their last planes passing through the host."""

    def __init__(self, driver):
        self.driver = driver

    def filled(self, byte, dtype):
        array = medvox.DeviceArray.empty(SHAPE, dtype)
        self.driver.run(
            "cuMemsetD8Async", c_void_p(address(array)), byte, c_size_t(VOXELS * array.dtype.itemsize), None
        )
        return array

    def put(self, tail):
        array = self.filled(0, tail.dtype)
        self.driver.run("cuMemcpyHtoD_v2", self._end(array, tail), c_void_p(tail.ctypes.data), c_size_t(tail.nbytes))
        return array

    def tail(self, array):
        tail = np.empty(TAIL, array.dtype)
        self.driver.run("cuMemcpyDtoH_v2", c_void_p(tail.ctypes.data), self._end(array, tail), c_size_t(tail.nbytes))
        return tail

    def _end(self, array, tail):
        return c_void_p(address(array) + VOXELS * tail.itemsize - tail.nbytes)


@pytest.fixture
def volumes(driver):
    with driver.primary_context():
        free = driver.result("cuMemGetInfo_v2", (c_size_t * 1)(), kind=c_size_t).value
    if free < NEEDED_BYTES:
        pytest.skip(f"more than 2^31 voxels need {NEEDED_BYTES >> 30} GiB of free device memory")
    yield Volumes(driver)
    medvox.release_memory()


@pytest.mark.parametrize("convention", ["monai", "deepmind"])
def test_distances(volumes, convention):
    (row,) = medvox.compare(*map(volumes.put, tails()), (1, 1, 0.5), convention=convention)
    (expected,) = medvox.compare(*tails(), (1, 1, 0.5), convention=convention)
    assert (row["label"], row["hd"], row["pred_count"], row["worst_pred_0"]) == (5, 2, 27, CORNER[0])
    assert row["assd"] == pytest.approx(expected["assd"], rel=1e-12)


def test_morphological_distance(volumes):
    assert medvox.morphological_hausdorff(*map(volumes.put, tails()), label=5) == 4


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_statistics(volumes, dtype):
    image, labels = tails()
    background, cube = medvox.label_stats(volumes.put(image.astype(dtype)), volumes.put(labels))
    assert (background["count"], background["median"], background["max"]) == (VOXELS - 27, 0, 5)
    assert background["mean"] == pytest.approx(135 / background["count"], rel=1e-12)
    assert (cube["count"], cube["max"], cube["centroid_0"]) == (27, 0, CORNER[0] + 1)


def test_case_statistics(volumes):
    case = medvox.case_stats(*map(volumes.put, tails()), histogram_bins=2, histogram_range=(0, 8))
    assert case.histogram["count"].tolist() == [VOXELS - 27, 27]
    assert [case.crop[f"start_{axis}"][0] for axis in range(3)] == CORNER


def test_components(volumes):
    pred, out = tails()[0], volumes.filled(9, np.uint8)
    background, cube = medvox.components(volumes.put(pred), background=True, out=out)
    assert (background["count"], cube["count"]) == (VOXELS - 27, 27)
    assert [cube[f"start_{axis}"] for axis in range(3)] == CORNER
    np.testing.assert_array_equal(volumes.tail(out), 1 + (pred > 0))


def test_distance_transform(volumes):
    pred, out = tails()[0], volumes.filled(0xFF, np.float32)
    medvox.distance_transform(volumes.put(pred), to_mask=True, out=out)
    np.testing.assert_array_equal(volumes.tail(out), medvox.distance_transform(pred, to_mask=True, dtype=np.float32))


def test_patches_that_cover_it_all(volumes):
    pred, grid = tails()[0], medvox.Grid(SHAPE, [length // 2 for length in SHAPE])
    image = volumes.put(pred)
    assert grid.score(image).tolist() == [0] * 7 + [135]
    patches = grid.extract(image)
    for blend, dtype in ("crop", np.uint8), ("mean", np.float32):
        np.testing.assert_array_equal(volumes.tail(grid.stitch(patches, blend, out=volumes.filled(0xFF, dtype))), pred)
