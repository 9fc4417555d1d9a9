"""Each build of the stand-in catches the faults that it exists for, and passes sound kernels."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import medvox

pytestmark = pytest.mark.every_case

RUNNER = Path(__file__).parents[1] / "standin" / "run_planted.py"


def run(kernel, lose_swaps=1):
    environment = {**os.environ, "STANDIN_LOSE_SWAPS": str(lose_swaps)}
    command = [sys.executable, "-S", RUNNER, kernel]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("kernel", ["sound_sharing", "sound_swaps", "sound_indirection", "sound_intrinsics"])
def test_a_sound_kernel_passes(standin, kernel):
    result = run(kernel)
    assert (result.stdout, result.stderr) == ("0\n", "")


@pytest.mark.parametrize(
    ("build", "kernel", "report"),
    [
        (None, "far_overrun", "block"),
        (None, "misaligned_vector", "misaligned access"),
        (None, "divergent_barrier", "different barriers"),
        (None, "absent_lane", "other lanes of its mask never reach"),
        (None, "wide_shift", "shift by"),
        (None, "uninitialised_shared", "__trap()"),
        ("asan", "overrun_by_one", "AddressSanitizer: use-after-poison"),
        ("asan", "shared_overrun", "AddressSanitizer: global-buffer-overflow"),
        ("race", "overrun_by_one", "outside device memory"),
        ("race", "host_pointer", "outside device memory"),
        ("race", "missing_atomic", "race in device memory"),
        ("race", "missing_barrier", "of another warp"),
        ("race", "missing_syncwarp", "of another lane"),
    ],
)
def test_a_planted_fault_is_caught_by_its_build(standin, build, kernel, report):
    result = run(kernel)
    if build is None or standin[build]:
        assert result.stdout != "0\n"
        assert report in result.stderr
        assert kernel in result.stderr
    elif not (standin["asan"] or standin["race"]):
        assert result.stdout == "0\n", "the plain build was expected to miss this"


@pytest.mark.parametrize("kernel", ["swap_without_retry", "stale_store"])
def test_a_kernel_that_ignores_contention_is_caught_by_giving_way(standin, kernel):
    assert "__trap()" in run(kernel).stderr
    assert run(kernel, lose_swaps=0).stdout == "0\n"


@pytest.mark.parametrize("lose_swaps", [0, 1])
def test_the_librarys_kernels_lose_swaps_and_stay_right(standin, cuda, lose_swaps):
    pred, ref = np.random.default_rng(0).integers(0, 3, (2, 8, 16, 40)) * 1_000_003
    with standin.setting(lose_swaps=lose_swaps), standin.counting() as rise:
        assert medvox.components(cuda.put(ref)) == medvox.components(ref)
        for job in lambda a, b: medvox.label_stats(a, b)["count"], lambda a, b: medvox.compare(a, b, 1)["dice"]:
            assert np.array_equal(job(cuda.put(pred), cuda.put(ref)), job(pred, ref))
    assert bool(rise.lost_swaps) == bool(lose_swaps)


def test_the_environment_chooses_the_shape(standin):
    script = "import ctypes as c; d, n = c.CDLL('libcuda.so.1'), c.c_int(); d.cuInit(0)\n"
    script += "d.cuDeviceGetAttribute(c.byref(n), 16, 0); print(n.value)"
    environment = {**os.environ, "STANDIN_MULTIPROCESSORS": "132"}
    assert subprocess.check_output([sys.executable, "-S", "-c", script], env=environment, text=True) == "132\n"
