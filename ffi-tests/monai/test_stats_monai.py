"""Real scans against MONAI's analyzers, where those are right."""

import numpy as np
import pytest

import medvox
from stats_oracle import assert_rows, label_rows, rows_where

SCANS = {"ct": ("ct/abdomen_image", "ct/abdomen_ref"), "spleen": ("spleen/image", "spleen/labels")}
NAMES = {name: name for name in ("min", "max", "mean", "stdev", "median")}
NAMES |= {"p0.5": "percentile_00_5", "p10": "percentile_10_0", "p90": "percentile_90_0", "p99.5": "percentile_99_5"}


@pytest.fixture(scope="module", params=SCANS)
def analysed(request, scan):
    analyzers, torch = pytest.importorskip("monai.auto3dseg"), pytest.importorskip("torch")
    from monai.data import MetaTensor

    (image, spacing), (labels, _) = scan(SCANS[request.param][0], np.float32), scan(SCANS[request.param][1])
    affine = torch.diag(torch.tensor([*spacing, 1], dtype=torch.float64))
    found = {"image": MetaTensor(image[None], affine), "label": MetaTensor(labels, affine)}
    for analyzer in (
        analyzers.ImageStats("image"),
        analyzers.FgImageStats("image", "label"),
        analyzers.LabelStats("image", "label", do_ccp=True),
        analyzers.analyzer.ImageHistogram("image"),
    ):
        found = analyzer(found)
    return image, labels, spacing, found


def assert_block(row, theirs):
    """MONAI computes in float32, and rounds a percentile's rank to it as well."""
    for name, key in NAMES.items():
        assert row[name] == pytest.approx(theirs[key], rel=1e-5 if name[0] == "p" else 1e-6, abs=1e-4), name


def axes(row, name):
    return [row[f"{name}_{axis}"] for axis in range(3)]


def test_a_case_matches_monai(backend, analysed):
    image, labels, spacing, theirs = analysed
    options = {"components": True, "histogram_bins": 100, "keep_first_axis": True}
    case = medvox.case_stats(backend.put(image), backend.put(labels), spacing, **options)
    (geometry,), (crop,), (foreground,), whole = case.geometry, case.crop, case.foreground, theirs["image_stats"]
    assert [axes(geometry, "shape"), axes(crop, "shape")] == [whole["shape"][0], whole["cropped_shape"][0]]
    assert [axes(geometry, "spacing"), axes(geometry, "size")] == [whole["spacing"], whole["sizemm"]]
    assert_block(crop, whole["intensity"][0])
    assert_block(foreground, theirs["image_foreground_stats"]["intensity"][0])
    assert case.labels["label"].tolist() == theirs["label_stats"]["labels"]
    for row, label in zip(case.labels, theirs["label_stats"]["label"], strict=True):
        assert_block(row, label["image_intensity"][0])
        assert row["fraction"] == pytest.approx(label["foreground_percentage"], rel=1e-6)
        assert row["components"] == label["ncomponents"]
        assert [axes(part, "shape") for part in rows_where(case.components, label=row["label"])] == label["shape"]
    (histogram,) = theirs["image_histogram"]
    assert case.histogram["count"].tolist() == histogram["counts"]
    assert [*case.histogram["low"], case.histogram["high"][-1]] == histogram["bin_edges"]


def test_the_real_pair_as_two_cases(backend, scan):
    image, spacing = scan("ct/abdomen_image", np.int16)
    maps = [scan(f"ct/abdomen_{name}")[0] for name in ("ref", "pred")]
    cases = [medvox.case_stats(backend.put(image), backend.put(labels), spacing) for labels in maps]
    assert_rows(cases[0].labels, label_rows(image, maps[0], spacing))
    summary = medvox.Summary(cases)
    rows = rows_where(summary.labels, channel=0)
    assert len(rows) == 42
    for row in rows:
        means = [image[labels == row["label"]].mean() for labels in maps if (labels == row["label"]).any()]
        assert (row["cases"], row["mean"]) == (len(means), pytest.approx(np.mean(means), rel=1e-12))
    pooled = np.concatenate([image[labels > 0] for labels in maps])
    assert summary.pooled["percentile_error"].tolist() == [0]
    assert summary.pooled["p99.5"] == pytest.approx([np.percentile(pooled, 99.5)], rel=1e-12)
