"""The analyzers equal MONAI's, but for its faults."""

import copy
import math
import pickle

import numpy as np
import pytest

import medvox
from medvox._stats import datastats as _datastats
from monai_peer import KINDS, assert_same, monai, ours, pick, torch, with_meta

theirs = monai.auto3dseg
yaml = pytest.importorskip("yaml")


def draw(rng, channels, axes, ids=(0, 1, 2)):
    shape = rng.integers(4, 8, axes)
    image = np.pad(rng.normal(50, 200, (channels, *shape)).astype(np.float32), [(0, 0), *[(1, 2)] * axes])
    return {"image": with_meta(image), "label": with_meta(rng.choice(ids, shape + 3).astype(np.float32))}


def case(intensities, channels=(1,)):
    """A volume of ones, in which each label is a row of 4 voxels with its intensity. Each channel is a multiple."""
    image, label = np.ones((4, 4, 4), np.float32), np.zeros((4, 4, 4), np.int64)
    for row, (index, intensity) in enumerate(intensities.items()):
        image[0, row], label[0, row] = intensity, index
    return {"image": with_meta(np.stack([image * factor for factor in channels])), "label": with_meta(label)}


def summarized(*cases, **options):
    summarizer = ours.SegSummarizer("image", "label", **options)
    return summarizer.summarize([summarizer(each) for each in cases])


@pytest.mark.parametrize("seed", range(8))
def test_analyzers_equal_monai(seed):
    rng = np.random.default_rng(seed)
    channels = 1 + seed % 2
    data = draw(rng, channels, 2 + seed // 2 % 2, pick(rng, [(0, 1, 2), (-3, 0, 7), (5, 300), (0,)]))
    if seed == 7:
        data["image"][0, 2, 2, 2] = math.nan
    do_ccp, ranges = seed % 3 > 0, [[-100, 50.5], [0, 0]][:channels]
    bins = pick(
        rng, [{}, {"hist_bins": 7, "hist_range": [-1, 300]}, {"hist_bins": [3, 9][:channels], "hist_range": ranges}]
    )
    results = []
    for package in ours, theirs.analyzer:
        chain = [
            package.ImageStats("image"),
            package.FgImageStats("image", "label", stats_name="front"),
            package.LabelStats("image", "label", do_ccp=do_ccp),
            package.ImageHistogram("image", **bins),
        ]
        results.append(monai.transforms.Compose(chain)(data))
        assert all(
            theirs.verify_report_format(results[-1][one.stats_name], one.get_report_format()) for one in chain[:3]
        )
    assert_same(*results, 1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"average": False, "hist_bins": 5, "hist_range": [-9, 90]},
        {"do_ccp": False, "hist_bins": 0},
        {"histogram_only": True},
        {"label_key": None},
    ],
)
def test_the_summarizer_equals_monai(options):
    rng = np.random.default_rng(len(options))
    cases, results = [draw(rng, 1, 2 + len(options) % 2) for _ in range(3)], []
    for package in ours, theirs:
        summarizer = package.SegSummarizer("image", **{"label_key": "label"} | options)
        if package is ours:
            summarizer = pickle.loads(pickle.dumps(summarizer))
        reports = list(monai.data.Dataset(cases, summarizer))
        results.append([copy.deepcopy(reports), summarizer.summarize(reports), summarizer.summarize([])])
    assert_same(*results, 1e-4)


@pytest.mark.parametrize("average", [True, False])
def test_stored_reports_give_the_summary_of_the_core(average):
    rng = np.random.default_rng(5)
    cases = [draw(rng, channels, 3, ids) for channels, ids in [(2, (0, 9)), (2, (0, 2, 9)), (2, (0,)), (1, (2, 64))]]
    cases[1]["image"][1] = -1
    summarizer, core = ours.SegSummarizer("image", "label", average, hist_bins=0), medvox.Summary()
    reports = [{key: value for key, value in summarizer(each).items() if "stats" in key} for each in cases]
    stored = yaml.safe_load(yaml.safe_dump([{str(key): value for key, value in each.items()} for each in reports]))
    for each in cases:
        core.add(medvox.case_stats(*each.values(), (1.5, 2, 3), components=True, keep_first_axis=True))
    summary = yaml.safe_load(yaml.safe_dump(list(summarizer.summarize(stored).values())))
    for report in *summary, *summary[2]["label"]:
        further = [report.pop(key) for key in list(report) if key.endswith("_by_channel")]
        assert not (average and further)
    wanted = [
        _datastats.image_summary(core, average),
        _datastats.foreground_summary(core),
        _datastats.label_summary(core),
    ]
    assert_same(summary, wanted, 1e-9)


def test_analyzers_and_operations_of_the_caller_run():
    class Voxels(theirs.Analyzer):
        def __call__(self, data):
            return {**data, self.stats_name: data["label"].numel()}

    summarizer = ours.SegSummarizer("image", "label")
    summarizer.add_analyzer(Voxels("voxels", {}), None)
    summarizer.add_analyzer(ours.ImageStats("other", "other_stats"), None)
    result = summarizer(case({1: 5}) | {"other": np.ones((1, 2, 3))})
    assert (result["voxels"], result["other_stats"]["shape"]) == (64, [[2, 3]])
    analyzer, operations = ours.FgImageStats("image", "label"), theirs.SampleOperations()
    operations.update({"sum": torch.sum})
    analyzer.update_ops("intensity", operations)
    assert analyzer(case({1: 5}))["image_foreground_stats"]["intensity"][0]["sum"] == 20


def test_given_crops_equal_monai():
    data = case({1: 5}) | {"nda_croppeds": [torch.arange(6.0).reshape(1, 2, 3)]}
    assert_same(ours.ImageStats("image")(data), theirs.ImageStats("image")(data), 1e-6)


def test_s1_s6_labels_are_joined_by_id_and_sorted():
    summary = summarized(case({1: 200, 64: 10}), case({64: 10, 8: 3}))["label_stats"]
    assert summary["labels"] == [0, 1, 8, 64]
    assert [entry["image_intensity"]["mean"] for entry in summary["label"]] == [1, 200, 3, 10]


@pytest.mark.parametrize("average", [True, False])
def test_s2_every_channel_counts(average):
    summary = summarized(case({1: 40}, channels=(1, 100)), average=average)
    assert summary["image_stats"]["intensity"]["max"] == summary["label_stats"]["image_intensity"]["max"] == 4000
    if not average:
        assert [block["max"] for block in summary["image_foreground_stats"]["intensity_by_channel"]] == [40, 4000]


def test_s3_the_first_axis_is_not_cropped():
    image = np.pad(np.full((1, 1, 1), 7.0), 2)[None]
    report = ours.ImageStats("image")({"image": image})["image_stats"]
    assert (report["cropped_shape"], report["intensity"][0]["mean"]) == ([[5, 1, 1]], pytest.approx(1.4))


def test_s4_summing_histograms_leaves_the_cases_alone():
    summarizer = ours.SegSummarizer("image", "label")
    reports = [summarizer(case({1: 5})) for _ in range(2)]
    total = summarizer.summarize(reports)["image_histogram"]["histogram"]
    assert [sum(each[0]["counts"]) for each in (total, *(report["image_histogram"] for report in reports))] == [
        128,
        64,
        64,
    ]
    reports[1]["image_histogram"][0]["bin_edges"][3] += 1
    with pytest.raises(ValueError, match="bin edges"):
        summarizer.summarize(reports)


def test_s5_a_case_without_foreground_is_left_out():
    summary = summarized(case({1: 100}), case({}))
    for block in summary["image_foreground_stats"]["intensity"], summary["label_stats"]["image_intensity"]:
        assert block["mean"] == block["min"] == 100
    assert math.isnan(summarized(case({}))["image_foreground_stats"]["intensity"]["mean"])


def test_s7_a_channel_without_a_positive_voxel():
    dark = case({1: 5}, channels=(-1,))
    report = ours.ImageStats("image")(dark)["image_stats"]
    assert report["cropped_shape"] == [[0, 0, 0]] and math.isnan(report["intensity"][0]["mean"])
    assert summarized(dark, case({1: 5}))["image_stats"]["intensity"]["max"] == 5


def test_s8_labels_keep_their_ids():
    data = case({40000: 2, 65536: 3})
    assert ours.LabelStats("image", "label")(data)["label_stats"]["labels"] == [0, 40000, 65536]
    for analyzer in ours.FgImageStats, ours.LabelStats:
        with pytest.raises(ValueError, match=r"0\.5"):
            analyzer("image", "label")(data | {"label": torch.full((4, 4, 4), 0.5)})


@pytest.mark.parametrize("shape", [(1, 4, 4), (1, 4, 4, 4), (4, 4)])
def test_s9_a_label_is_never_stretched(shape):
    with pytest.raises(ValueError, match="the label has shape"):
        ours.LabelStats("image", "label")(case({}) | {"label": torch.ones(shape)})


def test_s10_a_histogram_without_labels():
    summarizer = ours.SegSummarizer("image", None, hist_bins=2)
    assert summarizer.summarize([summarizer(case({1: -5}))])["image_histogram"]["histogram"][0]["counts"] == [4, 60]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dtype", [np.int16, np.float16])
def test_s11_any_type_and_kind_of_array(kind, dtype):
    data = {key: kind(value.numpy().astype(dtype)) for key, value in case({1: 5}).items()}
    assert ours.ImageStats("image")(data)["image_stats"]["intensity"][0]["mean"] == 1.25
    assert ours.LabelStats("image", "label")(data)["label_stats"]["image_intensity"][0]["mean"] == 5


def test_s11_cases_with_different_channels():
    summary = summarized(case({1: 5}), case({1: 5}, channels=(1, 2)))
    assert [sum(channel["counts"]) for channel in summary["image_histogram"]["histogram"]] == [128, 64]
    assert summary["image_stats"]["channels"]["mean"] == 1.5


def test_s12_coordinates_above_32767():
    image = np.zeros((1, 1, 40000), np.float32)
    image[..., 39990:] = 1
    assert ours.ImageStats("image")({"image": image})["image_stats"]["cropped_shape"] == [[1, 10]]


def test_bad_data_raises_what_monai_raises():
    for data, error in (
        ([1], TypeError),
        ({}, KeyError),
        ({"image": "a"}, TypeError),
        ({"image": np.ones(3)}, ValueError),
    ):
        with pytest.raises(error):
            ours.ImageStats("image")(data)
    with pytest.raises(ValueError):
        ours.ImageHistogram("image", hist_bins=[2, 3], hist_range=[[0, 1], [0, 2]])(case({}, channels=(1, 2, 3)))
