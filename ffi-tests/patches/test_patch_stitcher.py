"""The stitcher, and argmax."""

import pickle

import numpy as np
import pytest

import medvox
import patch_oracle as oracle
from interop import run_python
from layouts import LAYOUTS
from medvox import Grid, Stitcher

BLENDS = ["mean", "gaussian", "monai", "nnunet", "crop"]


def fed(stitcher, patches, rng, put=np.asarray):
    """In batches of any size, 0 included."""
    for batch in np.split(patches, np.sort(rng.integers(0, len(patches) + 1, rng.integers(6)))):
        stitcher.add(put(batch))
    return stitcher.finish()


@pytest.mark.parametrize("seed", range(60))
def test_any_batches_give_what_one_call_does(backend, seed):
    case, blend = oracle.case(seed), BLENDS[seed % len(BLENDS)]
    grid, channels = case.grid, int(case.rng.integers(1, 5))
    if seed % 4 == 0 and len(grid):
        grid = grid.subset(case.rng.integers(len(grid), size=len(grid)))
    patches = case.layout(oracle.values(case.rng, (len(grid), channels, *grid.patch), case.image.dtype))
    whole = backend.get(grid.stitch(backend.put(patches), blend, fill=1))
    values = fed(Stitcher(grid, channels, blend, fill=1), patches, case.rng, backend.put)
    oracle.assert_same(backend.get(values), whole)
    labels = fed(Stitcher(grid, channels, blend, "labels", fill=1), patches, case.rng, backend.put)
    oracle.assert_same(backend.get(labels), whole.argmax(0).astype(np.uint8))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("convention", ["monai", "nnunet"])
def test_windows_become_labels_in_a_callers_array(backend, convention, layout):
    rng, grid = np.random.default_rng(1), Grid.windows((41, 5, 37), (8, 8, 16), 0.5, convention)
    patches = rng.normal(size=(len(grid), 3, *grid.patch))
    out = oracle.Guarded(backend, np.full(grid.shape, -1, np.int16), LAYOUTS[layout])
    fed(Stitcher(grid, 3, convention, "labels", out.array), patches, rng, backend.put)
    np.testing.assert_array_equal(
        out.result(), oracle.stitch(patches, grid.shape, grid.locations, convention).argmax(0)
    )


@pytest.mark.parametrize("seed", range(20))
def test_labels_of_long_rows(backend, seed):
    """Some grids hang over the image's ends, and some leave gaps."""
    rng, blend = np.random.default_rng(seed), BLENDS[seed % len(BLENDS)]
    shape = (*rng.integers(3, 9, 1 + seed % 2), [97, 128, 150, 1100][seed % 4])
    patch = [*(rng.integers(1, n + 2) for n in shape[:-1]), rng.integers(20, 60) if shape[-1] < 999 else 1040]
    grid = Grid(shape, patch, [rng.integers(size // 2 + 1, size + 3) for size in patch], offset=-1)
    patches = list(LAYOUTS.values())[seed // 4](rng.normal(size=(len(grid), 3, *patch)))
    labels = fed(Stitcher(grid, 3, blend, "labels"), patches, rng, backend.put)
    np.testing.assert_array_equal(backend.get(labels), oracle.stitch(patches, shape, grid.locations, blend).argmax(0))


@pytest.mark.parametrize("seed", range(48))
def test_labels_of_wide_volumes_follow_the_last_bit_of_their_values(backend, seed):
    """The CPU keeps these in strips. The channels are within rounding of each other, so any other arithmetic shows."""
    rng, blend = np.random.default_rng(seed), BLENDS[seed % 4]
    shape = (rng.integers(3, 9), rng.integers(2, 90 if seed % 6 == 0 else 9), rng.integers(64, 140))
    patch = [rng.integers(1, 5), rng.integers(shape[1] // 2, shape[1] + 2), rng.integers(3, shape[2] + 9)]
    steps = [rng.integers(size // 3 + 1, size + 2) for size in patch]
    grid = Grid(shape, patch, steps, offset=-rng.integers(2))
    common = rng.uniform(-2, -1, (len(grid), 1, *patch)).astype(np.float32)
    patches = common + np.spacing(common) * rng.integers(-1, 2, (len(grid), 5, *patch)).astype(np.float32)
    for odd in np.nan, np.inf, -np.inf:
        patches[rng.random(patches.shape) < 0.002] = odd
    patches = patches.astype(np.float16 if seed % 8 == 7 else np.float32)
    expected = backend.get(grid.stitch(backend.put(patches), blend, fill=0)).argmax(0)
    if seed % 3 == 1:
        patches = np.moveaxis(np.ascontiguousarray(np.moveaxis(patches, 1, -1)), -1, 1)
    out = oracle.Guarded(backend, np.full(shape, -1, np.int16), list(LAYOUTS.values())[seed % len(LAYOUTS)])
    fed(Stitcher(grid, 5, blend, "labels", out.array, threads=1 + seed % 3), patches, rng, backend.put)
    np.testing.assert_array_equal(out.result(), expected)


@pytest.mark.parametrize("shape", [(5, 70, 9), (3, 4200, 2)])
def test_labels_of_wide_volumes_with_their_last_axes_swapped(backend, shape):
    rng, grid = np.random.default_rng(3), Grid.windows(shape, (2, shape[1] - 21, shape[2] // 2))
    patches = rng.normal(size=(len(grid), 3, *grid.patch)).astype(np.float32)
    swapped = np.ascontiguousarray(patches.swapaxes(-1, -2)).swapaxes(-1, -2)
    labels = fed(Stitcher(grid, 3, "monai", "labels"), swapped, rng, backend.put)
    np.testing.assert_array_equal(backend.get(labels), oracle.stitch(patches, shape, grid.locations, "monai").argmax(0))


@pytest.mark.parametrize("output", ["values", "labels"])
def test_a_refused_batch_changes_nothing(backend, output):
    grid = Grid.windows((12, 6), 4)
    patches = np.random.default_rng(0).normal(size=(len(grid), 3, 4, 4)).astype(np.float32)
    stitcher = Stitcher(grid, 3, output=output)
    for start, stop in (0, 3), (3, 10):
        too_many = np.concatenate([patches[start:], patches[:1]])
        for wrong, word in (patches[:1, :2], "channels"), (patches[:1, :, :3], "shape"), (too_many, "10"):
            with pytest.raises(medvox.ArgumentError, match=word):
                stitcher.add(backend.put(wrong))
        with pytest.raises(medvox.ArgumentError, match=f"{start} of"):
            stitcher.finish()
        stitcher.add(backend.put(patches[start:stop]))
    with pytest.raises(medvox.ArgumentError, match="10"):
        stitcher.add(backend.put(patches[:1]))
    whole = backend.get(grid.stitch(backend.put(patches), "gaussian"))
    np.testing.assert_array_equal(backend.get(stitcher.finish()), whole if output == "values" else whole.argmax(0))


def test_on_a_gpu_later_batches_only_enqueue(standin, cuda):
    grid = Grid.windows((24, 9, 9), 8)
    batch, stitcher = cuda.put(np.ones((4, 3, 8, 8, 8), np.float32)), Stitcher(grid, 3, "monai", "labels")
    stitcher.add(batch)
    with standin.counting() as rise:
        for _ in range(len(grid) // 4 - 1):
            stitcher.add(batch)
    assert (rise.downloads, rise.synchronisations) == (0, 0)
    assert not cuda.get(stitcher.finish()).any()


def test_a_cancelled_batch_never_leads_to_a_result():
    grid, is_cancelled = Grid.windows((64, 64), 16), False

    def progress(share):
        if is_cancelled and share > 0:
            raise KeyboardInterrupt

    patches, stitcher = np.ones((len(grid), 2, 16, 16), np.float32), Stitcher(grid, 2, progress=progress)
    stitcher.add(patches[:3])
    is_cancelled = True
    with pytest.raises(KeyboardInterrupt):
        stitcher.add(patches[3:9])
    with pytest.raises(medvox.Error):
        stitcher.finish()


def test_what_a_stitcher_refuses():
    grid = Grid.windows((8, 8), 4)
    with pytest.raises(medvox.ArgumentError, match="channels"):
        Stitcher(grid, 0)
    with pytest.raises(medvox.ArgumentError, match="output"):
        Stitcher(grid, 2, output="logits")
    with pytest.raises(medvox.ArgumentError, match="out"):
        Stitcher(grid, 300, output="labels", out=np.empty((8, 8), np.uint8)).add(np.zeros((1, 300, 4, 4)))
    with pytest.raises(TypeError, match="pickled"):
        pickle.dumps(Stitcher(grid, 2))


def test_labels_take_under_a_fifth_of_the_logits():
    run_python("""
        import resource
        import numpy as np
        import medvox

        grid = medvox.Grid.windows((512, 128, 128), 64)
        batch = np.ones((1, 40, 64, 64, 64), np.float32)
        batch[0, 7] = 2
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        stitcher = medvox.Stitcher(grid, 40, output="labels")
        for _ in range(len(grid)):
            stitcher.add(batch)
        labels = stitcher.finish()
        extra = 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
        assert (labels == 7).all() and extra < 40 * 512 * 128 * 128 * 4 / 5, extra
    """)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", oracle.TYPES)
def test_argmax_is_numpys(backend, dtype, layout):
    rng = np.random.default_rng(2)
    for shape in (1, 5), (3, 700), (5, 9, 67), (14, 3, 5, 130):
        logits = oracle.values(rng, shape, dtype)
        logits[rng.random(shape) < 0.3] = logits.max()
        if logits.dtype.kind == "f":
            for odd in np.nan, np.inf, -np.inf, -0.0:
                logits[rng.random(shape) < 0.03] = odd
        got = backend.get(medvox.argmax(backend.put(LAYOUTS[layout](logits))))
        oracle.assert_same(got, logits.argmax(0).astype(np.uint8))


def test_argmax_has_the_narrowest_type(backend):
    for channels, dtype in (256, np.uint8), (257, np.uint16):
        got = backend.get(medvox.argmax(backend.put(np.eye(channels, dtype=np.float32))))
        oracle.assert_same(got, np.arange(channels, dtype=dtype))
    with pytest.raises(medvox.ArgumentError, match="labels"):
        medvox.argmax(backend.put(np.eye(257)), backend.put(np.empty(257, np.uint8)))
    with pytest.raises(medvox.ArgumentError, match="no channels"):
        medvox.argmax(backend.put(np.empty((0, 4))))
