"""The library among a host's threads: their priorities, floating-point modes and stacks; and its progress."""

import ctypes
import ctypes.util
import os
import platform
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import medvox
from gpu_operations import OPERATIONS, arrays

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def printed_by(program):
    """In a process of its own, whose first call it makes."""
    start = f"import os, sys, threading\nsys.path[:0] = {sys.path!r}\nimport numpy as np, medvox\n"
    done = subprocess.run([sys.executable, "-c", start + textwrap.dedent(program)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@on_linux
@pytest.mark.parametrize("privileged", [True, False])
def test_helpers_do_not_keep_the_settings_of_the_first_caller(privileged):
    if len(cores := os.sched_getaffinity(0)) < 2:
        pytest.skip("there is one core")
    settings = printed_by(f"""
        import time
        labels = np.ones((128, 128, 128), np.uint8)
        def in_the_background():
            os.sched_setaffinity(0, [{min(cores)}])
            os.nice(19)
            medvox.label_stats(labels, labels)
        if os.getuid() == 0 and not {privileged}:
            os.setuid(65534)
        (thread := threading.Thread(target=in_the_background)).start()
        thread.join()
        medvox.label_stats(labels, labels)
        time.sleep(0.2)  # A helper takes its name and settings as it starts.
        os.chdir("/proc/self/task")
        helpers = [int(t) for t in os.listdir() if open(f"{{t}}/comm").read() == "medvox\\n"]
        print({{(os.getpriority(os.PRIO_PROCESS, t), len(os.sched_getaffinity(t))) for t in helpers}})
    """)
    assert settings == str({(os.nice(0), len(cores))})


@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="it sets MXCSR through glibc")
@pytest.mark.parametrize("bits", [0x8040, 0x4000], ids=["flush to zero", "round up"])
def test_the_callers_floating_point_mode_changes_nothing_and_is_kept(bits):
    libm, before = ctypes.CDLL(ctypes.util.find_library("m")), (ctypes.c_uint32 * 8)()
    grid = medvox.Grid((64, 64, 64), 32, overlap=0.5)
    patches = np.random.default_rng(0).random((len(grid), *grid.patch), np.float32) * np.float32(1e-39)
    expected = grid.stitch(patches, "gaussian", threads=2).tobytes()
    libm.fegetenv(before)
    odd, after = (ctypes.c_uint32 * 8)(*before[:7], before[7] | bits), (ctypes.c_uint32 * 8)()
    libm.fesetenv(odd)
    try:
        # With 2 threads the helpers have started already, and with 7 they start now.
        results = [grid.stitch(patches, "gaussian", threads=n, progress=lambda _: libm.fesetenv(odd)) for n in (2, 7)]
        libm.fegetenv(after)
    finally:
        libm.fesetenv(before)
    assert [result.tobytes() == expected for result in results] == [True, True]
    assert after[7] & bits == bits


def test_every_operation_fits_the_stated_stack():
    assert "128 KiB" in (Path(__file__).parents[2] / "docs/guarantees.md").read_text()
    program = """
        from gpu_operations import OPERATIONS, arrays
        def run_all():
            for operation in OPERATIONS.values():
                operation(arrays(), threads=1)
            noise = np.random.default_rng(0).integers(0, 3, (40, 64, 64), np.uint8)
            for dtype in "u1", "i2", "i4", "i8", "f2", "f4", "f8":
                image = np.random.default_rng(1).normal(60, 9, noise.shape).astype(dtype)
                summary = medvox.Summary([medvox.case_stats(image, noise, components=True, threads=1)])
                summary.pooled, summary.label_geometry, medvox.label_stats(image, noise, threads=1)
            medvox.compare(noise, noise[::-1], 1, convention="deepmind", threads=1)
            print("done")
        threading.stack_size(128 << 10)
        threading.Thread(target=run_all).start()
    """
    assert printed_by(program) == "done"


@pytest.mark.parametrize("name", OPERATIONS)
def test_progress_rises_to_1(backend, name):
    shares = []
    OPERATIONS[name](arrays(backend.put), progress=shares.append)
    assert (shares, shares[-1]) == (sorted(shares), 1)


def long_calls():
    rng = np.random.default_rng(0)
    noise, scores = rng.integers(0, 200, (64, 96, 96), np.uint8), rng.random(1 << 20)
    grid, summary = medvox.Grid((len(scores),), 1), medvox.Summary([medvox.case_stats(noise, noise, components=True)])
    return (
        {
            "ranked": lambda **call: grid.select(scores, order="highest", **call).indices.tolist(),
            "random": lambda **call: grid.select(order="random", seed=1, **call).indices.tolist(),
            "label_geometry": lambda **call: summary.table("label_geometry", **call),
            "components": lambda **call: medvox.components(np.asfortranarray(noise), **call),
            "surface_points": lambda **call: medvox.surface_points(noise < 99, noise > 50, 1, **call),
        },
        summary,
        scores,
    )


@pytest.mark.parametrize("name", ["ranked", "random", "label_geometry", "components", "surface_points"])
def test_serial_work_reports_and_can_be_cancelled(name):
    (calls, summary, scores), shares = long_calls(), []

    def cancel_on_the_way(share):
        len(summary)  # A callback may use what the call is reading.
        if 0 < share < 1:
            raise InterruptedError

    result = calls[name](progress=shares.append)
    assert (shares, shares[-1]) == (sorted(shares), 1)
    assert name != "ranked" or result == np.argsort(-scores).tolist()
    with pytest.raises(InterruptedError):
        calls[name](progress=cancel_on_the_way)
