"""Statistics on a GPU against those on the CPU, and how often the host waits for them."""

import numpy as np
import pytest

import medvox
from stats_oracle import CASE_TABLES, assert_rows, blobs, intensities


def assert_as_on_the_cpu(cuda, image, labels, **options):
    options = {"histogram_bins": 100} | options
    on_gpu = medvox.case_stats(cuda.put(image), cuda.put(labels), **options)
    on_cpu = medvox.case_stats(image, labels, **options)
    for name in CASE_TABLES:
        assert_rows(getattr(on_gpu, name), list(getattr(on_cpu, name)))
    # These percentiles come from the foreground's cells, and `percentile_error` tells whether all lie on an edge.
    assert_rows(medvox.Summary([on_gpu]).pooled, list(medvox.Summary([on_cpu]).pooled))


@pytest.mark.parametrize(
    ("image", "labels"),
    [("abdomen_image", "abdomen_ref"), ("abdomen_image", "abdomen_pred"), ("body_image", "body_labels")],
)
@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_real_scans(cuda, scan, image, labels, dtype):
    (image, spacing), (labels, _) = scan(f"ct/{image}", dtype), scan(f"ct/{labels}")
    if dtype == "float32":
        image = (image - np.float32(40.5)) / np.float32(310)
    assert_as_on_the_cpu(cuda, image, labels, spacing=spacing)


LARGEST = float(np.finfo(np.float32).max)
FOREGROUNDS = {
    "int8": [-128, -1, 0, 127],
    "uint16": [60_000, 65_535, 57_344],
    "int16": [-32_768, -1000, 40, 32_767],
    "int32": [-(2**31), 3, 2**30],
    "uint64": [2**63, 2**64 - 1, 2**63 + 2**40],
    "float16": [-0.0, 0.1, 6e-8, 65_504, np.inf],
    "float32 on edges": [1e6, 1e6 + 0.0625, 1e6 + 0.5],
    "float32 off edges": [-1000, 0.1, 3000, np.nan],
    "float32 lowest": [-LARGEST, 0],
    "float32 largest": [0, LARGEST, -np.inf],
    "float32 subnormal": [-1e-45, 0, 4e-45],
    "float64": [-np.finfo(np.float64).max, -np.inf, 1e308],
}


@pytest.mark.parametrize("kind", FOREGROUNDS)
def test_the_foreground_falls_in_the_same_cells(cuda, kind):
    rng, shape = np.random.default_rng(0), (5, 20, 70)
    image = rng.choice(np.array(FOREGROUNDS[kind], kind.split()[0]), shape)
    assert_as_on_the_cpu(
        cuda, image, blobs(rng, shape, [-1, 0, 1, 2], 10).astype(np.int8), percentiles=range(0, 101, 5)
    )


@pytest.mark.framework("torch")
def test_bfloat16(cuda):
    torch = pytest.importorskip("torch")
    rng, shape = np.random.default_rng(0), (5, 20, 70)
    image, labels = torch.from_numpy(intensities(rng, shape, "float32")).bfloat16(), blobs(rng, shape, [0, 1, 2])
    on_gpu = medvox.case_stats(image, labels, histogram_bins=10, device="cuda")
    widened = medvox.case_stats(image.float().numpy(), labels, histogram_bins=10)
    for name in CASE_TABLES:
        assert_rows(getattr(on_gpu, name), list(getattr(widened, name)))


@pytest.mark.parametrize(
    ("call", "dtype", "outlier", "waits"),
    [
        (medvox.label_stats, "int16", 0, 2),
        (medvox.label_stats, "int16", 30_000, 3),
        (medvox.label_stats, "float32", 0, 2),
        (medvox.case_stats, "int16", 0, 2),
        (medvox.case_stats, "float32", 0, 3),
    ],
)
def test_waits(cuda, standin, call, dtype, outlier, waits):
    rng, shape = np.random.default_rng(0), (5, 20, 70)
    image = intensities(rng, shape, dtype)
    image[0, 0, 0] = outlier
    inputs = cuda.put(image), cuda.put(blobs(rng, shape, [0, 1, 2]))
    medvox.release_memory()
    with standin.counting() as counted:
        call(*inputs)
    assert counted.synchronisations == waits


def test_more_voxels_than_strips_can_be_numbered_for(cuda):
    huge = np.broadcast_to(np.uint8(0), (2**12,) * 3)
    with pytest.raises(medvox.ArgumentError, match="a GPU takes at most") as caught:
        medvox.label_stats(huge, huge, device="cuda")
    assert caught.value.status == "overflow"
