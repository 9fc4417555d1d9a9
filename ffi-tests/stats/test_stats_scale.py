"""Many labels, memory, and what a call asks of a GPU."""

import subprocess
import sys

import numpy as np
import pytest

import medvox
from stats_oracle import CASE_TABLES, assert_rows, assert_same, blobs, intensities, label_rows

pytestmark = pytest.mark.unsanitised


def instances(count, voxels):
    """Each label is one run, and the ids are sparse and shuffled."""
    ids = np.random.default_rng(0).permutation(count).astype(np.int32) * 7 - 70
    return np.repeat(ids, voxels).reshape(10, -1, 100 * voxels)


# The second is more labels than a GPU's first count of them has room for.
@pytest.mark.parametrize(("count", "voxels"), [(100_000, 3), (140_000, 1)])
def test_a_hundred_thousand_instances(backend, count, voxels):
    labels = instances(count, voxels)
    image = intensities(np.random.default_rng(1), labels.shape, "int16")
    table = medvox.label_stats(backend.put(image), backend.put(labels), percentiles=())
    order = np.argsort(labels.ravel()[::voxels])
    values = np.sort(image.reshape(count, voxels)[order])
    np.testing.assert_array_equal(table["label"], np.arange(count) * 7 - 70)
    np.testing.assert_array_equal(table["start_2"], order % 100 * voxels)
    np.testing.assert_array_equal([table["min"], table["median"], table["max"]], values[:, [0, voxels // 2, -1]].T)
    np.testing.assert_allclose([table["mean"], table["stdev"]], [values.mean(1), values.std(1)], rtol=1e-12, atol=1e-12)


PEAK = """
import re, sys, numpy as np, medvox
kib = lambda name: int(re.search(name + r":\\s+(\\d+)", open("/proc/self/status").read())[1])
labels = np.load(sys.argv[1])
image = np.random.default_rng(0).integers(-1024, 3072, labels.shape, np.int16)
before = kib("VmRSS")
table = medvox.label_stats(image, labels, threads=4)
result = sum(table[name].nbytes for name in table.columns)
print(1024 * (kib("VmHWM") - before) - result, image.nbytes + labels.nbytes + result)
"""


def assert_memory_is_bounded(labels, folder):
    np.save(folder / "labels.npy", labels)
    extra, allowed = map(int, subprocess.check_output([sys.executable, "-c", PEAK, folder / "labels.npy"]).split())
    assert extra < allowed


def test_host_memory_with_many_instances(tmp_path):
    cubes = np.arange(100_000, dtype=np.int32).reshape(40, 50, 50)
    assert_memory_is_bounded(cubes.repeat(4, 0).repeat(4, 1).repeat(4, 2), tmp_path)


def test_the_atlas(backend, data, tmp_path):
    labels = pytest.importorskip("nrrd").read(str(data / "atlas" / "labels.nrrd"))[0]
    ids, counts = np.unique(labels, return_counts=True)
    table = medvox.label_stats(backend.put(labels), backend.put(labels))
    assert len(ids) > 300
    np.testing.assert_array_equal(
        [table["label"], table["p10"], table["mean"], table["count"]], [ids, ids, ids, counts]
    )
    if backend.name == "cpu":
        assert_memory_is_bounded(labels, tmp_path)


def test_device_memory_with_many_labels(cuda):
    labels = instances(3000, 400)
    on_device = cuda.put(labels.astype(np.int16)), cuda.put(labels)
    medvox.release_memory()
    before = medvox.device_bytes()
    medvox.label_stats(*on_device)
    assert 0 < medvox.device_bytes() - before < labels.size * 6


@pytest.mark.parametrize("on_device", ["image", "labels", "neither"])
def test_host_and_device_inputs_mix(cuda, on_device):
    rng = np.random.default_rng(2)
    inputs = {"image": intensities(rng, (5, 6, 20), "float32"), "labels": blobs(rng, (5, 6, 20), [0, 1, 2])}
    mixed = {name: cuda.put(array) if name == on_device else array for name, array in inputs.items()}
    options = {"components": True, "histogram_bins": 5}
    case, expected = medvox.case_stats(**mixed, **options, device="cuda"), medvox.case_stats(**inputs, **options)
    assert_rows(case.labels, label_rows(**inputs))
    for name in CASE_TABLES:
        assert_rows(getattr(case, name), list(getattr(expected, name)))


def test_device_memory_is_flat_over_1000_calls(cuda):
    image, labels = np.arange(6, dtype=np.uint8).reshape(2, 3), np.array([[0, 1, 1], [0, 2, 2]], np.uint8)
    mixes, expected = [(cuda.put(image), labels), (image, cuda.put(labels))], medvox.label_stats(image, labels)
    medvox.release_memory()
    held = []
    for call in range(1000):
        table = medvox.label_stats(*mixes[call % 2])
        held.append(medvox.device_bytes())
        if call < 2:
            assert_rows(table, list(expected))
            first = table
    assert_same(table, first)
    assert len(set(held[2:])) == 1
    medvox.release_memory()
    assert medvox.device_bytes() == 0


@pytest.mark.parametrize("call", [medvox.label_stats, medvox.case_stats])
def test_launches_and_waits_do_not_grow_with_the_labels(cuda, standin, call):
    rng, counted = np.random.default_rng(3), set()
    image = cuda.put(intensities(rng, (20, 64, 64), "int16"))
    for ids in ([1, 2], range(40), range(3000)):
        labels = cuda.put(blobs(rng, (20, 64, 64), ids, 3).astype(np.int32))
        call(image, labels)
        with standin.counting() as n:
            call(image, labels)
        counted.add((n.launches, n.synchronisations))
    assert len(counted) == 1
