"""Dataset statistics from folders and datalists, against MONAI's own."""

import importlib
import inspect
import json

import numpy as np
import pytest

import medvox
import saved_scans as saved
from medvox import files
from saved_scans import SPACING, folders, image, label_map, nifti

yaml = pytest.importorskip("yaml")
pytestmark = pytest.mark.filterwarnings("ignore:.*of the cases failed")


def datalist(cases=3):
    items = [{"image": f"images/case_{n}.nii.gz", "label": f"ref/case_{n}.nii.gz", "fold": n} for n in range(cases)]
    return {"testing": [{"image": "images/case_0.nii.gz"}], "training": [*items, {"image": "unused.nii", "fold": -1}]}


def assert_holds(ours, theirs, where="datastats"):
    """Every key of MONAI's is there, in order, with its type, shape and value."""
    if isinstance(theirs, dict):
        assert list(ours)[: len(theirs)] == list(theirs), where
        for key in theirs:
            assert_holds(ours[key], theirs[key], f"{where}.{key}")
    elif isinstance(theirs, list):
        for place, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_holds(*pair, f"{where}[{place}]")
    elif isinstance(theirs, str):
        assert ours == theirs, where
    else:
        assert type(ours) is type(theirs), where
        assert ours == pytest.approx(theirs, rel=1e-5, abs=1e-3), where  # MONAI computes in float32


@pytest.fixture
def analyzers():
    """Ours and MONAI's."""
    theirs = pytest.importorskip("monai.apps.auto3dseg").DataAnalyzer
    return importlib.import_module("medvox.monai").DataAnalyzer, theirs


@pytest.mark.filterwarnings("ignore:.*was resized to match", "ignore::FutureWarning")
@pytest.mark.parametrize("options", [{}, {"do_ccp": True, "average": False}, {"label_key": "None"}])
@pytest.mark.framework("monai")
def test_data_analyzer_writes_what_monais_writes(options, analyzers, tmp_path):
    for case, orientation in enumerate(saved.ORIENTATIONS[::17]):
        affine = saved.AFFINE @ np.diag([1 + case, 1, 1, 1])
        shape = (14 + case, 11, 9)
        nifti(tmp_path / f"images/case_{case}.nii.gz", *saved.reoriented(image(case, shape), orientation, affine))
        labels = label_map(case, shape=(14, 11, 9 + case))  # which MONAI stretches
        nifti(tmp_path / f"ref/case_{case}.nii.gz", *saved.reoriented(labels, orientation, affine))
    results = []
    for name, analyzer in zip("ab", analyzers, strict=True):
        path = str(tmp_path / f"{name}.yaml")
        results.append(
            analyzer(datalist(), str(tmp_path), path, worker=0, device="cpu", **options).get_all_case_stats()
        )
    for ending in ".yaml", "_by_case.yaml":
        assert_holds(*(yaml.safe_load((tmp_path / f"{name}{ending}").read_text()) for name in "ab"))
    assert results[0] == yaml.safe_load((tmp_path / "a_by_case.yaml").read_text())


@pytest.mark.framework("monai")
def test_data_analyzer_has_monais_signature(analyzers):
    for method in "__init__", "get_all_case_stats":
        ours, theirs = (inspect.signature(getattr(analyzer, method)).parameters.values() for analyzer in analyzers)
        assert [(p.name, p.default, p.kind) for p in ours] == [(p.name, p.default, p.kind) for p in theirs]


@pytest.mark.framework("monai")
def test_data_analyzer_takes_transforms(analyzers, tmp_path):
    transforms = pytest.importorskip("monai.transforms")
    folders(tmp_path)
    steps = [transforms.LoadImaged(["image", "label"], ensure_channel_first=True), transforms.ScaleIntensityd("image")]
    ours, theirs = (
        analyzer(datalist(), str(tmp_path), "", worker=0, device="cpu").get_all_case_stats(transform_list=steps)
        for analyzer in analyzers
    )
    assert_holds(ours, theirs)
    assert ours["stats_summary"]["image_stats"]["intensity"]["max"] == 1


@pytest.mark.parametrize("label_key", ["label", None])
@pytest.mark.framework("monai")
def test_data_analyzer_writes_histograms_alone_and_json(label_key, analyzers, tmp_path):
    folders(tmp_path)
    options = {"label_key": label_key, "hist_bins": 4, "hist_range": [0, 400], "histogram_only": True, "fmt": "json"}
    analyzers[0](datalist(), str(tmp_path), str(tmp_path / "d.json"), **options).get_all_case_stats()
    written = json.loads((tmp_path / "d_by_case.json").read_text())
    counts = [np.histogram(image(case), 4, (0, 400))[0] for case in range(3)]
    assert [case["image_histogram"][0]["counts"] for case in written["stats_by_cases"]] == np.array(counts).tolist()
    assert written["stats_summary"]["image_histogram"]["histogram"][0]["counts"] == sum(counts).tolist()
    assert "image_stats" not in written["stats_summary"]


@pytest.mark.framework("monai")
def test_data_analyzer_saves_the_good_cases_and_then_raises(analyzers, tmp_path):
    nifti(folders(tmp_path)[1] / "case_1.nii.gz", label_map(1, shape=(20, 11, 9)))
    with pytest.raises(RuntimeError, match="case case_1 failed: the geometry differs"):
        analyzers[0](datalist(), str(tmp_path), str(tmp_path / "d.yaml")).get_all_case_stats()
    assert yaml.safe_load((tmp_path / "d.yaml").read_text())["stats_summary"]["n_cases"] == 2


@pytest.mark.framework("monai")
def test_monais_bundle_code_reads_our_file(tmp_path):
    parser_type = pytest.importorskip("monai.bundle").ConfigParser
    _, ref, images = folders(tmp_path)
    files.analyze(images, ref, tmp_path / "datastats.yaml")
    parser = parser_type(globals=False)
    parser.read_config(tmp_path / "datastats.yaml")
    # What the algorithm templates of Auto3DSeg look up.
    assert parser["stats_summary#image_stats#spacing#median"] == list(SPACING)
    assert parser["stats_summary#image_stats#shape#percentile_99_5"] == list(saved.SHAPE)
    assert parser["stats_summary#image_stats#channels#max"] == 1
    assert parser.get_parsed_content("stats_summary#label_stats#labels") == [0, 1, 2, 3]
    lowest = np.mean([np.percentile(image(case)[label_map(case) > 0], 0.5) for case in range(3)])
    assert parser["stats_summary#image_foreground_stats#intensity#percentile_00_5"] == pytest.approx(lowest)
    by_case = parser_type.load_config_file(tmp_path / "datastats_by_case.yaml")
    assert (parser["stats_summary#n_cases"], parser["stats_by_cases"], len(by_case["stats_by_cases"])) == (3, [], 3)


def test_labels_are_joined_by_id_and_an_empty_case_invents_no_zeros(tmp_path):
    for name, values in {"a": {1: 100, 2: 200}, "b": {2: 400}, "c": {}}.items():
        scan, labels = np.ones((4, 4, 4), np.int16), np.zeros((4, 4, 4), np.uint8)
        for label, value in values.items():
            scan[label, 0], labels[label, 0] = value, label
        nifti(tmp_path / f"images/{name}.nii", scan)
        nifti(tmp_path / f"labels/{name}.nii", labels)
    files.analyze(tmp_path / "images", tmp_path / "labels", tmp_path / "d.json", report=tmp_path / "d.html")
    summary = json.loads((tmp_path / "d.json").read_text(), parse_constant=pytest.fail)["stats_summary"]
    assert [entry["image_intensity"]["mean"] for entry in summary["label_stats"]["label"]] == [1, 100, 300]
    assert (summary["n_cases_by_label"], summary["n_empty_cases"]) == ([3, 1, 2], 1)
    assert summary["image_foreground_stats"]["intensity"]["mean"] == 275
    assert summary["pooled_foreground"][0]["mean"] == pytest.approx(700 / 3)


def test_an_image_with_nothing_above_0_has_no_crop(tmp_path):
    result = files.analyze(nifti(tmp_path / "dark.nii", -abs(image(0))), report=tmp_path / "d.html")
    assert np.isnan(result.datastats["stats_summary"]["image_stats"]["cropped_shape"]["max"]).all()


def test_nnunet_channel_files(tmp_path):
    for case in range(3):
        nifti(tmp_path / f"labels/t_{case:04}.nii.gz", label_map(case))
        nifti(tmp_path / f"images/t_{case:04}_0000.nii.gz", image(case))
        if case < 2:
            second = saved.reoriented(image(9) / np.float32(8), saved.ORIENTATIONS[20])
            nifti(tmp_path / f"images/t_{case:04}_0001.nii.gz", *second)
    for labels in None, tmp_path / "labels":
        result = files.analyze(tmp_path / "images", labels)
        assert result.finished == ["t_0000", "t_0001"]
        assert "lacks the channel t_0002_0001" in result.failed[0].message
    assert result.cases[1].labels == medvox.label_stats(np.stack([image(1), image(9) / 8]), label_map(1), SPACING)


def test_numbered_cases_are_not_channels(tmp_path):
    for case in range(3):
        nifti(tmp_path / f"images/t_{case:04}.nii", image(case))
    assert len(files.analyze(tmp_path / "images").finished) == 3
    nifti(tmp_path / "labels/t_0001.nii", label_map(1))
    result = files.analyze(tmp_path / "images", tmp_path / "labels")
    assert (result.finished, [problem.case for problem in result.failed]) == (["t_0001"], ["t_0000", "t_0002"])


def test_a_case_of_one_slice_stays_3d_among_3d_cases(tmp_path):
    _, ref, images = folders(tmp_path, 1)
    nifti(images / "thin.nii", image(0)[..., :1])
    nifti(ref / "thin.nii", label_map(0)[..., :1])
    nifti(images / "flat.nii", image(0)[..., 0])
    nifti(ref / "flat.nii", label_map(0)[..., 0])
    result = files.analyze(images, ref)
    assert result.datastats["stats_summary"]["image_stats"]["shape"]["min"] == [14, 11, 1]
    assert [problem.case for problem in result.failed] == ["flat"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_datalist_as_windows_saves_it(encoding, tmp_path):
    _, ref, images = folders(tmp_path / "données")
    text = json.dumps(datalist(), indent=1).replace("images/", "données\\\\images\\\\").replace("ref/", "données/ref/")
    (tmp_path / "list.json").write_text(text, encoding, newline="\r\n")
    assert files.analyze(datalist=tmp_path / "list.json").datastats == files.analyze(images, ref).datastats


def test_bad_entries_of_a_datalist_fail_alone(tmp_path):
    folders(tmp_path)
    entries = datalist(2)["training"] + [{"image": "images/case_2.nii.gz"}, {"label": 5}, {"image": "a", "label": "b"}]
    result = files.analyze(datalist={"training": entries}, root=tmp_path)
    assert (result.finished, [p.case for p in result.failed]) == (["case_0", "case_1"], ["case_2", "entry 4", "a"])
    with pytest.raises(files.FileError, match="no list of cases under 'validation'; its keys are testing, training"):
        files.analyze(datalist=datalist(), key="validation")
