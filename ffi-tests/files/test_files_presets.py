"""Lesion-wise rows, and the rules of challenges."""

import json
import math

import numpy as np
import pytest

import medvox
from lesion_oracle import assert_has, toy
from medvox import files
from medvox.cli import main
from saved_scans import SPACING, folders, label_map, nifti, rows

pytestmark = pytest.mark.filterwarnings("ignore:.*of the cases failed")
GLIOMA = {"tp": 1, "fp": 1, "fn": 1, "lesionwise_dice": 0.235294, "lesionwise_hd95": 250.333333}


def pair(folder, pred, ref, name="case", spacing=(1, 1, 1)):
    nifti(folder / "pred" / f"{name}.nii.gz", pred, np.diag([*spacing, 1]))
    nifti(folder / "ref" / f"{name}.nii.gz", ref, np.diag([*spacing, 1]))
    return folder / "pred", folder / "ref"


@pytest.mark.parametrize(
    ("preset", "wanted"),
    [
        *((f"brats2023-{task}", GLIOMA) for task in ("gli", "ssa", "ped")),
        ("brats2023-men", {"tp": 2, "fp": 2, "fn": 1, "lesionwise_dice": (0.8 + 100 / 175) / 5}),
        ("BraTS2023-met", {"tp": 2, "fp": 2, "fn": 2, "lesionwise_dice": 0.228571, "lesionwise_hd95": 250}),
        ("brats-evaluation", {"tp": 2, "matched_dice": 0.685714, "matched_hd95": 2, "matched_nsd_averaged": 0.895408}),
    ],
)
def test_the_known_values_of_brats(preset, wanted, backend, tmp_path, capsys):
    paths = pair(tmp_path, *(3 * each for each in toy()))
    assert main(["compare", *map(str, paths), "--preset", preset, "--json", "--device", backend.name]) == 0
    document = json.loads(capsys.readouterr().out)
    assert [row["region"] for row in document["rows"]][:3] == ["wt", "tc", "et"]
    for row in *document["rows"][:3], *document["summary"][:3]:
        assert_has(row, wanted)
    assert (document["options"]["preset"], document["medvox"]) == (preset.lower(), medvox.__version__)


def test_kits_is_what_surface_distance_gives(backend, tmp_path):
    library = pytest.importorskip("surface_distance")
    pred, ref = label_map(101), label_map(1)
    pair(tmp_path, pred * (pred == 1), ref * (ref == 1), "healthy", SPACING)
    table = files.compare(*pair(tmp_path, pred, ref, spacing=SPACING), preset="kits23", device=backend.name).table
    rules = ([1, 2, 3], 1.0330772532390826), ([2, 3], 1.1328796488598762), ([2], 1.1498198361434828)
    for row, (labels, tolerance) in zip(table[:3], rules, strict=True):
        a, b = np.isin(ref, labels), np.isin(pred, labels)
        nsd = library.compute_surface_dice_at_tolerance(library.compute_surface_distances(a, b, SPACING), tolerance)
        assert_has(row, {"dice": library.compute_dice_coefficient(a, b), "nsd": nsd, "tolerance": tolerance})
    assert_has(table[5], {"case": "healthy", "region": "tumor", "dice": 1, "nsd": 1})


def test_brats_evaluation_follows_each_spacing_and_scores_no_match_as_a_miss(tmp_path):
    pred, ref = (3 * each for each in toy())
    pair(tmp_path, pred, ref, "a", (2, 0.5, 3))
    result = files.compare(*pair(tmp_path, 0 * pred, ref, "b"), preset="brats-evaluation")
    assert result.table["tolerance"].tolist() == [0.5] * 4 + [1] * 4
    assert_has(result.table[4], {"matched_dice": 0, "matched_hd95": math.inf, "matched_nsd_averaged": 0})
    assert_has(result.table[7], {"region": "rc", "matched_dice": math.nan})
    assert_has(result.summary[0], {"matched_dice": 0.685714 / 2, "lesionwise_scored": 2})


def test_a_label_that_the_preset_does_not_expect_fails_its_case(tmp_path):
    pred, ref = toy()
    pair(tmp_path, pred, ref, "good")
    result = files.compare(*pair(tmp_path, 4 * pred, ref, "old"), preset="brats2023-gli")
    assert (result.finished, result.failed[0].case) == (["good"], "old")
    assert "holds the label 4, but the preset brats2023-gli expects 1, 2, 3" in result.failed[0].message


OWN = {"format": 1, "regions": {"rein é": [1, 2]}, "other_labels": [3], "lesions": {"threshold": 1e-6}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["own.json", "own.yaml"])
def test_an_organiser_writes_a_preset(name, encoding, tmp_path):
    pred, ref, _ = folders(tmp_path, 1)
    (tmp_path / name).write_text(json.dumps(OWN, ensure_ascii=False), encoding)
    result = files.compare(pred, ref, preset=tmp_path / name)
    assert result.table == files.compare(pred, ref, regions=OWN["regions"], threshold=1e-6).table
    with pytest.raises(files.FileError, match=r"would replace the input|not \.yaml"):
        files.compare(pred, ref, tmp_path / name, preset=tmp_path / name)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "reads presets of format 1"),
        ({"region": {}}, "has the key 'region', which is none of"),
        ({"regions": {"a": [1.5]}}, "the region 'a' must be a list of whole numbers"),
        ({"regions": {}}, "nothing to score"),
        ({"compare": {"device": "cuda"}}, "'compare' has the key 'device'"),
        ({"compare": {"convention": "mine"}}, "own.json: convention is 'mine'"),
        ({"compare": {"tolerance": {"liver": 1}}}, "liver"),
        ({"lesions": {"dilation": 2}}, "needs matching"),
        ({"scores": ["nsd"]}, "'nsd' is no score that these options give"),
        ({"ranking": {"rule": "vote"}}, "must be one of mean_of_ranks"),
        ({"ranking": {"tie_break": {"region": "x", "score": "dice"}}}, "the region of 'tie_break'"),
    ],
)
def test_a_bad_preset_is_refused_with_its_cause(change, cause, tmp_path):
    (tmp_path / "own.json").write_text(json.dumps(OWN | change))
    with pytest.raises(medvox.Error, match=cause):
        files.compare(*folders(tmp_path, 1)[:2], preset=tmp_path / "own.json")


def test_an_unknown_preset_and_an_option_against_a_preset_are_refused(tmp_path):
    paths = folders(tmp_path, 1)[:2]
    with pytest.raises(medvox.ArgumentError, match=r"'kits' is no file, and none of .*kits23"):
        files.compare(*paths, preset="kits")
    for options in {"convention": "monai"}, {"labels": [1]}, {"regions": {"a": [1]}}:
        with pytest.raises(medvox.ArgumentError, match=f"kits23 sets {next(iter(options))} itself"):
            files.compare(*paths, preset="kits23", **options)
    assert "f1" in files.compare(*paths, preset="kits23", convention="deepmind", lesions=True).table


def test_lesions_are_saved_beside_the_rows_with_every_option(tmp_path):
    paths = [str(path) for path in pair(tmp_path, *toy())]
    line = ["compare", *paths, "-o", str(tmp_path / "s.csv"), "--summary", str(tmp_path / "t.csv")]
    assert main([*line, "--matching", "zones", "--dilation", "3", "--min-volume", "50", "--ignore", "8,9"]) == 0
    lesions = rows((tmp_path / "s_lesions.csv").read_text())
    assert [row["outcome"] for row in lesions] == ["found", "missed", "too_small", "false_positive"]
    assert float(lesions[1]["centroid_z"]) == 28
    options = json.loads((tmp_path / "s_summary.json").read_text())["options"]
    wanted = {"dilation": 3, "ignore": [8, 9], "convention": "monai", "statistic": "mean", "mismatch": "fail"}
    assert options.items() >= wanted.items()
    (total,) = rows((tmp_path / "t.csv").read_text())
    assert (json.loads(total["options"]), total["medvox"], total["fn"]) == (options, medvox.__version__, "1")


def test_instances_have_one_row_whatever_their_ids(tmp_path):
    ref = np.array([[7, 7, 0, 3, 3, 5], [7, 7, 0, 0, 0, 5]], np.uint8)
    pred = np.array([[1, 1, 0, 2, 2, 2], [1, 0, 0, 0, 0, 0]], np.uint8)
    result = files.compare(*pair(tmp_path, pred, ref), instances=True, ignore=5, report=tmp_path / "r.html")
    assert_has(result.table[0], {"label": 1, "tp": 2, "fn": 0, "dice": 10 / 11, "sq": 0.875})
    assert (len(result.table), result.lesions["ref_id"].tolist(), result.warnings) == (1, [3, 7], [])


def test_the_summary_shows_the_number_that_a_mean_is_over(tmp_path, capsys):
    pair(tmp_path, *toy(), "a")
    assert main(["compare", *map(str, pair(tmp_path, *(0 * each for each in toy()), "b")), "--labels", "1"]) == 0
    heading, figures = (line.split() for line in capsys.readouterr().err.splitlines()[1:3])
    assert (heading[:2], figures[:2]) == (["label", "scored"], ["1", "1"])
