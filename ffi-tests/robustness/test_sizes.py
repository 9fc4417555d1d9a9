"""More than 2^31 voxels on the CPU, and refusals past the limits. Pages of zeros that are only read cost no memory."""

import os
import subprocess
import sys

import numpy as np
import pytest

import medvox

SHAPE = (1030, 1024, 2048)


@pytest.fixture(scope="module")
def maps():
    pred, ref = np.zeros(SHAPE, np.uint8), np.zeros(SHAPE, np.uint8)
    pred[-3:, -3:, -3:] = ref[-3:, -3:, -7:-4] = 5
    return pred, ref


def test_distances_past_two_billion_voxels(maps):
    (row,) = medvox.compare(*maps, (1, 1, 0.5))
    assert (row["label"], row["hd"], row["pred_count"], row["worst_pred_0"]) == (5, 2, 27, 1027)
    assert medvox.morphological_hausdorff(*maps, label=5) == 4


def test_statistics_past_two_billion_voxels(maps):
    background, cube = medvox.label_stats(*maps)
    assert (background["count"], background["max"]) == (np.prod(SHAPE) - 27, 5)
    assert background["mean"] == pytest.approx(135 / background["count"], rel=1e-12)
    assert (cube["count"], cube["max"], cube["centroid_0"]) == (27, 0, 1028)


def test_patches_past_two_billion_voxels(maps):
    grid = medvox.Grid(SHAPE, 8, border="shift")
    np.testing.assert_array_equal(grid.extract(maps[0], [len(grid) - 1])[0], maps[0][-8:, -8:, -8:])


UNDER_A_CAP = """
import resource, numpy as np, medvox
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + (150 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
wide, vast, past = (np.broadcast_to(np.uint8(1), shape) for shape in [(2**23, 2**18), (2**18, 2**18), (10**5,) * 3])
for call in (
    lambda: medvox.compare(wide, wide, 1),
    lambda: medvox.compare(vast, vast, 1),
    lambda: medvox.label_stats(past, past),
    lambda: medvox.components(past),
    lambda: medvox.distance_transform(vast),
    lambda: medvox.Grid(wide.shape, 1).locations,
    lambda: medvox.Grid((2**40, 2**40), 1),
    lambda: medvox.Grid(wide.shape, 2).extract(wide),
    lambda: medvox.case_stats(wide[:2, :2], histogram_bins=2**40),
):
    try:
        call()
    except (medvox.Error, MemoryError) as error:
        print(error)
"""


def test_sizes_past_the_limits_are_refused_under_a_memory_cap():
    few_threads = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP], capture_output=True, text=True, env=few_threads)
    assert (done.returncode, done.stderr, len(done.stdout.splitlines())) == (0, "", 9), done.stdout
