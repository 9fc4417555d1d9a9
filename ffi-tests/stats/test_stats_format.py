"""The stored form of a summary: every format stays readable, and damaged bytes are refused."""

import pickle
import zlib
from pathlib import Path

import numpy as np
import pytest

import medvox
from stats_oracle import SUMMARY_TABLES, assert_rows, assert_same


@pytest.fixture(params=[1, 2])
def saved(request):
    """`fixture_cases`, as the first release of each format wrote them. These files must never be written again."""
    return (Path(__file__).parent.parent / "abi" / f"summary-format-{request.param}.bin").read_bytes()


def fixture_cases():
    ramp = np.arange(48, dtype=np.int16).reshape(2, 2, 3, 4) - 5
    labels = np.array([0, 1, 0, 70000] * 6).reshape(2, 3, 4)
    odd = np.array([0.1, 0.7, np.nan, np.inf, -2.5, 3], np.float32).reshape(1, 1, 2, 3)
    return [
        medvox.case_stats(ramp, labels, (2, 1, 0.5), components=True, histogram_bins=[4, 2], histogram_range=(0, 40)),
        medvox.case_stats(odd, np.array([[[1, 1, 1], [1, -4, 0]]])),
        medvox.case_stats(-np.ones((1, 2, 2, 2)), np.zeros((2, 2, 2)), nan="propagate"),
        medvox.case_stats(np.ones((1, 2, 2, 2))),
    ]


def test_every_format_opens_whole(saved):
    stored, fresh = medvox.Summary.from_bytes(saved), medvox.Summary(fixture_cases())
    for name in SUMMARY_TABLES:
        assert len(getattr(stored, name)) > 0
        if name != "pooled":
            assert_same(getattr(stored, name), getattr(fresh, name))
    # Format 1 kept one width of cells for all cases, and so is less sharp.
    assert stored.pooled.columns == fresh.pooled.columns
    for name in set(fresh.pooled.columns) - {"percentile_error"}:
        np.testing.assert_allclose(stored.pooled[name], fresh.pooled[name], rtol=0, atol=2**-12)
    assert_rows(stored.counts, [{"cases": 4, "labelled_cases": 3, "empty_cases": 1}])
    assert_rows(
        stored.pooled,
        [
            {"count": 16, "nan_count": 1, "min": -4, "median": 6 + 2**-12 if saved[8] == 1 else 6},
            {"count": 12, "nan_count": 0, "min": 20, "median": 30},
        ],
    )
    assert stored.histogram["count"].tolist() == [10, 9, 0, 0, 1, 21]
    assert len(pickle.loads(pickle.dumps(stored)).merge(fresh)) == 8


def assert_refused(data, words=None):
    with pytest.raises(medvox.ArgumentError, match=words) as caught:
        medvox.Summary.from_bytes(data)
    assert caught.value.status == "format"


def changed(saved, at, byte):
    return saved[:at] + bytes([byte]) + saved[at + 1 :]


def resealed(data):
    return data[:-4] + zlib.crc32(data[:-4]).to_bytes(4, "little")


def test_damaged_bytes_are_refused(saved):
    for at in range(len(saved)):
        assert_refused(saved[:at])
        assert_refused(changed(saved, at, saved[at] ^ 1 << at % 8))
    assert_refused(resealed(saved + b"\0"), "length")
    assert_refused(resealed(changed(saved, 8, 3)), "format 3")
    assert_refused(fixture_cases()[0].to_bytes(), "does not hold a medvox summary")
    assert_refused(resealed(saved[:12] + b"\0" + b"\xff" * 8 + b"\x7f" + bytes(4)), "too short")


def test_wrong_bytes_with_a_right_checksum_are_refused_or_usable(saved):
    rng, opened = np.random.default_rng(0), 0
    for at in range(12, len(saved) - 4):
        try:
            summary = medvox.Summary.from_bytes(resealed(changed(saved, at, rng.choice([0, 1, 0x7F, 0x80, 0xFF]))))
        except medvox.ArgumentError as error:
            assert error.status == "format"
            continue
        opened += 1
        assert len(medvox.Summary.from_bytes(summary.merge(summary).to_bytes())) == 8
        assert len(getattr(summary, SUMMARY_TABLES[at % len(SUMMARY_TABLES)])) > 0
    assert 0 < opened < len(saved) - 16
