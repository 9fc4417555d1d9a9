"""Connected components by brute force: every voxel takes the lowest index among its neighbours until none changes."""

import itertools

import numpy as np

STEPS = {4: 1, 8: 2, 6: 1, 18: 2, 26: 3}


def component_map(labels, connectivity=None, background=False, ignore=None):
    """Each voxel's component, numbered from 1 by first voxel in C order, or 0."""
    kept = np.ones(labels.shape, bool) if background else labels != 0
    if ignore is not None:
        kept &= labels != ignore
    index = np.arange(labels.size).reshape(labels.shape)
    pairs = []
    for step in itertools.product((-1, 0, 1), repeat=labels.ndim):
        if 0 < np.count_nonzero(step) <= STEPS.get(connectivity, 3):
            here = tuple(slice(max(s, 0), n + min(s, 0)) for s, n in zip(step, labels.shape, strict=True))
            there = tuple(slice(max(-s, 0), n + min(-s, 0)) for s, n in zip(step, labels.shape, strict=True))
            same = kept[here] & (labels[here] == labels[there])
            pairs.append((index[here][same], index[there][same]))
    a, b = np.concatenate(pairs, axis=1)
    lowest = np.arange(labels.size)
    while len(a):
        np.minimum.at(lowest, lowest[a], lowest[b])
        while (lowest != lowest[lowest]).any():
            lowest = lowest[lowest]
        apart = lowest[a] != lowest[b]
        a, b = a[apart], b[apart]
    return numbered(np.where(kept, lowest.reshape(labels.shape) + 1, 0))


def numbered(ids):
    """A map of small ids, renumbered from 1 by first voxel in C order. 0 stays."""
    inside = ids[ids != 0]
    first = np.full(int(ids.max(initial=0)) + 1, len(inside))
    np.minimum.at(first, inside, np.arange(len(inside)))
    numbers = np.argsort(np.argsort(first)) + 1
    numbers[0] = 0
    return numbers[ids]


def columns(labels, numbers):
    """The table of a component map, with a spacing of 1."""
    where = np.nonzero(numbers)
    rows = numbers[where] - 1
    count = np.bincount(rows)
    label = np.zeros(len(count), np.int64)
    label[rows] = labels[where]
    table = {"label": label, "component": np.arange(len(count)) + 1, "count": count, "volume": count}
    for axis, positions in enumerate(where):
        table[f"start_{axis}"], table[f"stop_{axis}"] = np.full(len(count), labels.size), np.zeros_like(count)
        np.minimum.at(table[f"start_{axis}"], rows, positions)
        np.maximum.at(table[f"stop_{axis}"], rows, positions + 1)
    return table


def assert_table(table, expected):
    assert sorted(table.columns) == sorted(expected)
    for name, values in expected.items():
        np.testing.assert_array_equal(table[name], values, err_msg=name)
