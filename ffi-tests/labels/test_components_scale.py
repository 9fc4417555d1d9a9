"""Connected components on real scans and at large sizes, and what they cost in memory and launches."""

import subprocess
import sys

import numpy as np
import pytest

import medvox
from components_oracle import assert_table, columns, component_map, numbered

pytestmark = pytest.mark.unsanitised

# Prints how far one call raises the peak of resident memory, and its number of rows.
PEAK_SCRIPT = """
import re, sys, numpy, medvox
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
labels = numpy.load(sys.argv[1])
medvox.components(labels[:2, :2, :2])
before = peak()
rows = len(medvox.components(labels, threads=32))
print(peak() - before, rows)
"""
ROW_BYTES = 80


def instances(size):
    """100,000 cubes, each with an id of its own."""
    ids = np.random.default_rng(0).permutation(100_000).astype(np.int32).reshape(40, 50, 50) + 1
    return ids.repeat(size, 0).repeat(size, 1).repeat(size, 2)


@pytest.fixture(params=["instances", "atlas"])
def many_labels(request):
    if request.param == "instances":
        return instances(3)
    return pytest.importorskip("nrrd").read(str(request.getfixturevalue("data") / "atlas/labels.nrrd"))[0]


@pytest.mark.parametrize(
    ("name", "connectivity"),
    [("ct/abdomen_ref", 6), ("ct/abdomen_pred", 18), ("ct/body_labels", 26), ("spine/pred", 26)],
)
def test_real_scans_match_cc3d(backend, scan, name, connectivity):
    cc3d = pytest.importorskip("cc3d")
    labels = scan(name)[0]
    numbers = numbered(cc3d.connected_components(labels, connectivity=connectivity))
    out = backend.put(np.empty(labels.shape, np.uint32))
    assert_table(medvox.components(backend.put(labels), connectivity, out=out), columns(labels, numbers))
    np.testing.assert_array_equal(backend.get(out), numbers)


def test_many_labels_match_cc3d(backend, many_labels):
    numbers = numbered(pytest.importorskip("cc3d").connected_components(many_labels))
    assert_table(medvox.components(backend.put(many_labels)), columns(many_labels, numbers))


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_host_memory_stays_under_the_input_plus_the_result(many_labels, tmp_path):
    np.save(tmp_path / "labels.npy", many_labels)
    printed = subprocess.check_output([sys.executable, "-c", PEAK_SCRIPT, tmp_path / "labels.npy"], text=True)
    rise, rows = map(int, printed.split())
    result = rows * ROW_BYTES
    assert rise - result < many_labels.nbytes + result


def test_device_memory_stays_under_the_input_plus_the_result(cuda, many_labels):
    labels = cuda.put(many_labels)
    medvox.release_memory()
    before = medvox.device_bytes()
    rows = len(medvox.components(labels))
    assert 0 < medvox.device_bytes() - before < many_labels.nbytes + rows * ROW_BYTES


def test_launches_and_waits_do_not_grow_with_the_labels(cuda, standin):
    for count in (2, 4000):
        labels = cuda.put(np.arange(8000).reshape(20, 20, 20) % count)
        medvox.components(labels)
        with standin.counting() as made:
            medvox.components(labels)
        assert (made.launches, made.synchronisations) == (7, 2)


@pytest.mark.parametrize("labels_on_device", [False, True])
@pytest.mark.parametrize("map_on_device", [False, True])
def test_each_mix_of_host_and_device_arrays(cuda, labels_on_device, map_on_device):
    host = np.random.default_rng(0).integers(0, 4, (6, 7, 40))[:, ::-1, ::2]
    labels, out = cuda.put(host) if labels_on_device else host, np.empty(host.shape, np.int16, order="F")
    out = cuda.put(out) if map_on_device else out
    assert_table(medvox.components(labels, 6, out=out, device="cuda"), columns(host, component_map(host, 6)))
    np.testing.assert_array_equal(cuda.get(out) if map_on_device else out, component_map(host, 6))


def test_device_memory_is_flat_over_1000_calls(cuda):
    labels = np.eye(5, dtype=np.uint8)
    held = set()
    for _ in range(1000):
        assert len(medvox.components(labels, 4, device="cuda")) == 5
        held.add(medvox.device_bytes())
    assert len(held) == 1


@pytest.mark.parametrize("shape", [(1025, 2048, 2048), (1, 1, 2**32 + 70)])
def test_more_than_2_to_the_32_voxels(shape):
    labels = np.zeros(shape, np.uint8)  # pages that are only read cost no memory
    labels[-1, -1, -3:] = 7
    background, blob = medvox.components(labels, background=True)
    assert (background["label"], background["count"]) == (0, labels.size - 3)
    assert (blob["label"], blob["count"], blob["stop_2"]) == (7, 3, shape[2])
    assert [blob[f"start_{axis}"] for axis in range(3)] == [shape[0] - 1, shape[1] - 1, shape[2] - 3]
