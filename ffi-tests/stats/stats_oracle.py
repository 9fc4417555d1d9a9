"""Statistics by brute force, in NumPy alone."""

import math

import numpy as np

PERCENTILES = (0.5, 10, 90, 99.5)
CASE_TABLES = ("geometry", "crop", "foreground", "labels", "components", "histogram")
SUMMARY_TABLES = ("counts", "geometry", "crop", "foreground", "pooled", "labels", "label_geometry", "histogram")


def percentile(ordered, q):
    rank = q / 100 * (len(ordered) - 1)
    low, high, share = float(ordered[math.floor(rank)]), float(ordered[math.ceil(rank)]), rank - math.floor(rank)
    if low == high or math.isinf(high - low):
        return low if low == high else low * (1 - share) + high * share
    return low + (high - low) * share


def block(values, percentiles=PERCENTILES):
    values = np.asarray(values, np.float64).ravel()
    ordered = np.sort(values[~np.isnan(values)])
    counts = {"count": values.size, "nan_count": values.size - ordered.size}
    if not ordered.size:
        return counts | dict.fromkeys(
            ["min", "max", "mean", "stdev", "median", *(f"p{q:g}" for q in percentiles)], np.nan
        )
    # Long doubles neither overflow nor lose the digits that are being checked.
    wide = ordered.astype(np.longdouble)
    with np.errstate(invalid="ignore"):
        moments = {"mean": float(wide.mean()), "stdev": float((wide - wide[wide.size // 2]).std())}
    ranks = {"min": ordered[0], "max": ordered[-1], "median": ordered[(ordered.size - 1) // 2]}
    return counts | moments | ranks | {f"p{q:g}": percentile(ordered, q) for q in percentiles}


def per_axis(**columns):
    return {f"{name}_{axis}": value for name, values in columns.items() for axis, value in enumerate(values)}


def label_rows(image, labels, spacing=1.0, percentiles=PERCENTILES, ignore=None):
    rows, ids = [], labels.astype(np.int64)
    for label in np.unique(ids).tolist():
        inside = ids == label
        where = np.argwhere(inside)
        place = per_axis(start=where.min(0), stop=where.max(0) + 1, centroid=where.mean(0))
        place |= {"volume": len(where) * np.prod(np.broadcast_to(spacing, labels.ndim)), "fraction": inside.mean()}
        for channel, values in enumerate(image.reshape(-1, *labels.shape)):
            rows.append({"label": label, "channel": channel} | block(values[inside], percentiles) | place)
    return [row for row in rows if row["label"] != ignore]


def assert_rows(table, rows):
    """Each given column is equal, but for sums of floats, which agree to 1e-12."""
    assert len(table) == len(rows)
    for name in rows[0] if rows else ():
        expected = np.array([row[name] for row in rows])
        if name == "mean":
            spread = np.nan_to_num([row.get("stdev", 0.0) for row in rows])
            for got, mean, stdev in zip(table[name], expected, spread, strict=True):
                assert np.isclose(got, mean, rtol=1e-12, atol=1e-14 * stdev, equal_nan=True), f"mean: {got}, not {mean}"
        elif name in ("stdev", "volume"):
            np.testing.assert_allclose(table[name], expected, rtol=1e-12, err_msg=name)
        else:
            np.testing.assert_array_equal(table[name], expected, err_msg=name)


def assert_same(table, other):
    assert table.columns == other.columns
    for name in table.columns:
        np.testing.assert_array_equal(table[name], other[name], err_msg=name)


def blobs(rng, shape, ids, size=5):
    """A label map of boxes."""
    coarse = rng.choice(ids, [-(-n // size) for n in shape])
    return coarse[np.ix_(*(np.arange(n) // size for n in shape))]


def intensities(rng, shape, dtype):
    if np.dtype(dtype).kind == "f":
        return rng.normal(40, 300, shape).astype(dtype)
    limits = np.iinfo(dtype)
    return rng.integers(max(limits.min, -1024), min(limits.max, 3071), shape, dtype, endpoint=True)


def crop_row(channel):
    where = np.argwhere(channel > 0)
    start, stop = where.min(0), where.max(0) + 1
    return block(channel[tuple(map(slice, start, stop))]) | per_axis(start=start, stop=stop, shape=stop - start)


def rows_where(table, **keys):
    return [row for row in table if keys.items() <= row.items()]
