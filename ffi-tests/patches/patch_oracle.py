"""Patching by brute force, with NumPy alone, and the seeded cases that the tests share."""

import itertools
from types import SimpleNamespace

import numpy as np

import medvox
from layouts import LAYOUTS

TYPES = ["bool", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]
BORDERS = ["pad", "drop", "shift", "trailing"]
MAPPED = ["constant", "edge", "wrap", "reflect", "symmetric"]


def starts(length, size, stride, offset, border):
    if border == "drop":
        return list(range(offset, length - size + 1, stride))
    found = list(range(offset, length, stride))
    if border == "trailing" or not found:
        return found
    if border == "pad":
        return [start for start in found if start == offset or start - stride + size < length]
    if size > length:
        return [0]
    return [*range(offset, length - size, stride), length - size]


def locations(shape, patch, stride, offset, border):
    per_axis = [starts(*axis, border) for axis in zip(shape, patch, stride, offset, strict=True)]
    return np.array(list(itertools.product(*per_axis)), np.int64).reshape(-1, len(shape))


def extract(array, patch, where, mode="constant", fill=0):
    channels = array.shape[: array.ndim - len(patch)]
    margins = np.maximum(-where, where + patch - array.shape[len(channels) :]).max(axis=0, initial=0)
    wide = np.pad(
        array,
        [(0, 0)] * len(channels) + [(margin, margin) for margin in margins],
        mode,
        **({"constant_values": np.array(fill, array.dtype)} if mode == "constant" else {}),
    )
    boxes = [(..., *map(slice, start + margins, start + margins + patch)) for start in where]
    return np.array([wide[box] for box in boxes], array.dtype).reshape(len(where), *channels, *patch)


def overlaps(shape, patch, where):
    """For each patch, the slices of the image and of the patch that are the same voxels."""
    for start in where:
        low, high = np.clip(start, 0, shape), np.clip(start + patch, 0, shape)
        inner = np.clip(low - start, 0, patch)
        yield (..., *map(slice, low, high)), (..., *map(slice, inner, inner + high - low))


def weight_of(blend, patch, sigma=0.125):
    """A patch's weights, as each tool defines its Gaussian."""
    centres = [size // 2 if blend == "nnunet" else (size - 1) / 2 for size in patch]
    exponent = sum(((i - c) / (sigma * n)) ** 2 for i, c, n in zip(np.indices(patch), centres, patch, strict=True))
    weight = np.exp(-exponent / 2)
    if blend == "nnunet":
        weight = (10 * weight).astype(np.float16).astype(float)
        return np.where(weight > 0, weight, weight[weight > 0].min())
    return {"mean": np.ones(patch), "gaussian": weight, "monai": np.maximum(weight, 1e-3)}[blend]


def stitch(patches, shape, where, blend, fill=0, sigma=0.125):
    patch = patches.shape[-len(shape) :]
    full = (*patches.shape[1 : -len(shape)], *shape)
    offsets = np.meshgrid(*(np.arange(size) - (size - 1) / 2 for size in patch), indexing="ij")
    pairs = list(zip(patches, overlaps(shape, patch, where), strict=True))
    if blend == "crop":
        out, nearest, distance = np.full(full, fill, patches.dtype), np.full(shape, np.inf), sum(d**2 for d in offsets)
        for values, (outer, inner) in pairs:
            np.copyto(out[outer], values[inner], where=distance[inner] < nearest[outer])
            nearest[outer] = np.minimum(nearest[outer], distance[inner])
        return out
    weight = weight_of(blend, patch, sigma)
    total, weights = np.zeros(full), np.zeros(shape)
    for values, (outer, inner) in pairs:
        total[outer] += values[inner] * weight[inner]
        weights[outer] += weight[inner]
    return np.divide(total, weights, out=np.full(full, float(fill)), where=weights > 0)


def values(rng, shape, dtype):
    """Integers over their whole range, and floats of a few digits."""
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    return rng.random(shape) < 0.5 if dtype.kind == "b" else rng.normal(0, 100, shape).astype(dtype)


def case(seed, covering=False):
    """An image and a grid. Lengths are chosen so that some rows span several vectors, and some patches the image."""
    rng = np.random.default_rng(seed)

    def pick(choices):
        return choices[rng.integers(len(choices))]

    axes = pick([1, 2, 2, 3, 3, 3])
    longest = {1: 300, 2: 70, 3: 24}[axes]
    shape = tuple(int(pick([1, 2, *rng.integers(3, longest, 8)])) for _ in range(axes))
    patch = tuple(int(pick([16, rng.integers(1, n + 4), rng.integers(1, n + 4)])) for n in shape)
    stride = tuple(int(rng.integers(size // 3 + 1, size + (1 if covering else 3))) for size in patch)
    offset = tuple(int(pick([0, rng.integers(-4, 1 if covering else 4)])) for _ in shape)
    border, pad = pick([name for name in BORDERS if name != "drop" or not covering]), pick(MAPPED)
    dtype, layout = TYPES[seed % len(TYPES)], pick(list(LAYOUTS.values()))
    image, fill = layout(values(rng, (*pick([(), (1,), (3,)]), *shape), dtype)), values(rng, 1, dtype)[0]
    where = locations(shape, patch, stride, offset, border)
    grid = medvox.Grid(shape, patch, stride, offset, border, pad, fill)
    return SimpleNamespace(
        rng=rng, image=image, grid=grid, where=where, pad=pad, fill=fill, layout=pick(list(LAYOUTS.values()))
    )


def assert_same(got, expected):
    """The same shape, type and bits."""
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(got.view(f"u{got.itemsize}"), expected.view(f"u{got.itemsize}"))


class Guarded:
    """An output in the middle of a larger array, to show that a call writes nothing else."""

    def __init__(self, backend, initial, layout=np.ascontiguousarray, margin=16):
        self.backend, self.inner = backend, (slice(1, -1),) + (slice(None),) * (initial.ndim - 1)
        if margin and initial.ndim > 1:
            self.inner = (*self.inner[:-1], slice(margin, -margin))
        widths = [(part.start or 0,) * 2 for part in self.inner]
        self.before = layout(np.pad(initial, widths, constant_values=1))
        self.whole = backend.put(layout(self.before.copy()))
        self.array = self.whole[self.inner] if backend.name == "cpu" else self
        if backend.name == "cuda":
            strides, interface = self.whole.strides, self.whole.__cuda_array_interface__
            address = interface["data"][0] + sum(w[0] * step for w, step in zip(widths, strides, strict=True))
            self.__cuda_array_interface__ = interface | {
                "data": (address, False),
                "shape": initial.shape,
                "strides": strides,
            }

    def result(self):
        after = self.backend.get(self.whole).copy()
        inner, after[self.inner] = after[self.inner].copy(), self.before[self.inner]
        assert_same(after, self.before)
        return inner
