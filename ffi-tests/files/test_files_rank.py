"""Methods side by side."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from lesion_oracle import assert_has
from medvox import files
from medvox.cli import main
from medvox.files.runs import _scoring
from pages import Page
from saved_scans import nifti, rows

pytestmark = pytest.mark.filterwarnings("ignore:.*of the cases failed")


def bar(length, shift=0, label=1):
    labels = np.zeros((60, 3, 3), np.uint8)
    labels[shift : shift + length, 1, 1] = label
    return labels


def saved(root, **folders):
    for name, maps in folders.items():
        for case, labels in enumerate(maps):
            nifti(root / name / f"c{case}.nii", labels, np.eye(4))
    return root / "ref", [root / name for name in folders if name != "ref"]


@pytest.fixture
def three(tmp_path):
    lengths = range(20, 36, 2)
    shifts = {"far": [5, 9, 6, 1, 8, 7, 12, 10], "near": [1, 2, 0, 3, 1, 2, 1, 4], "mid": [3, 1, 4, 2, 6, 5, 9, 7]}
    methods = {name: list(map(bar, lengths, own)) for name, own in shifts.items()}
    return saved(tmp_path, ref=list(map(bar, lengths)), **methods)


def ranks(result):
    return {row["method"]: row["rank"] for row in result.ranking}


def test_the_figures_are_numpys_and_scipys(three):
    ref, methods = three
    result = files.rank(ref, methods, scores="dice")
    dice = {path.name: files.compare(path, ref).table["dice"] for path in methods}
    assert ranks(result) == {"near": 1, "mid": 2, "far": 3}
    by_case = stats.rankdata([-dice[name] for name in ranks(result)], axis=0)
    np.testing.assert_allclose(result.ranking["mean_rank"], by_case.mean(axis=1))
    for row in result.summary:
        own = dice[row["method"]]
        wanted = dict(zip(("q1", "median", "q3"), np.percentile(own, (25, 50, 75)), strict=True))
        assert_has(row, wanted | {"mean": own.mean(), "stdev": own.std(ddof=1), "cases": 8, "misses": 0}, rel=1e-12)
        means = np.random.default_rng(1).choice(own, (100_000, 8)).mean(axis=1)
        assert [row["ci_low"], row["ci_high"]] == pytest.approx(np.percentile(means, (2.5, 97.5)), abs=own.std() / 10)
    p = [stats.wilcoxon(dice[row["method_a"]], dice[row["method_b"]]).pvalue for row in result.tests]
    assert result.tests["p"].tolist() == pytest.approx(p) and result.tests["better"].tolist() == ["near", "near", "mid"]
    low, middle, high = sorted(p)
    assert sorted(result.tests["p_holm"]) == pytest.approx(
        [3 * low, max(3 * low, 2 * middle), max(3 * low, 2 * middle, high)]
    )
    with ThreadPoolExecutor(2) as pool:
        assert files.rank(ref, methods[::-1], scores="dice", executor=pool).summary == result.summary


@pytest.mark.parametrize("options", [{}, {"empty": "nan"}, {"empty": 1}, {"skip_misses": True}, {"lesions": True}])
def test_a_miss_never_improves_a_rank(options, tmp_path):
    tried, gave_up = [bar(20), bar(20), bar(20, 5)], [bar(20), bar(20), bar(0)]
    ref, methods = saved(tmp_path, ref=[bar(20)] * 3, gave_up=gave_up, also=gave_up, tried=tried)
    for score in ("matched_dice", "lesionwise_hd95") if "lesions" in options else ("dice", "hd95"):
        result = files.rank(ref, methods, scores=score, **options)
        assert ranks(result) == {"tried": 1, "gave_up": 2, "also": 2}
        assert result.tests["better"].tolist() == ["tried", "tried", ""]
        assert result.summary["misses"].tolist() == [0, 1, 1]
        assert not any(np.isnan(result.summary[name]).any() for name in ("mean", "stdev", "q3", "ci_low", "ci_high"))
    if not options:
        assert_has(result.summary[1], {"mean": math.inf, "stdev": math.inf, "median": 0, "q3": math.inf, "ci_low": 0})


def test_a_label_that_one_method_makes_up_counts_against_it(tmp_path):
    ref, methods = saved(tmp_path, ref=[bar(20)] * 2, wrong=[bar(20) + bar(3, 40, 2), bar(20)], right=[bar(20)] * 2)
    assert ranks(files.rank(ref, methods)) == {"right": 1, "wrong": 2}


def test_kits_ranks_means_and_then_goes_by_the_tumour(tmp_path):
    def kidney(organ, tumour):
        return bar(*organ) + bar(*tumour, label=2)

    # Far specks cost surface Dice more than Dice, and a shift by one voxel the reverse.
    specks = kidney((20, 0), (10, 30))
    specks[55, 1, 1] = 1
    methods = {
        "shifted": [kidney((20, 0), (10, 31))],
        "specks": [specks],
        "twin": [specks],
        "poor": [kidney((9, 0), (4, 30))],
    }
    result = files.rank(*saved(tmp_path, ref=[kidney((20, 0), (10, 30))], **methods), preset="kits23")
    assert ranks(result) == {"specks": 1, "twin": 1, "shifted": 3, "poor": 4}
    assert_has(result.ranking[0], {"rank_dice": 1, "rank_nsd": 2, "mean_dice": (60 / 61 + 2) / 3})
    without_twin = files.rank(tmp_path / "ref", [tmp_path / "shifted", tmp_path / "specks"], preset="kits23")
    assert (without_twin.ranking["mean_rank"].tolist(), ranks(without_twin)) == (
        [1.5, 1.5],
        {"specks": 1, "shifted": 2},
    )


def test_methods_with_different_cases(three):
    ref, methods = three
    (methods[1] / "c2.nii").unlink()
    result = files.rank(ref, methods)
    assert (len(result.finished), result.partial, set(result.summary["cases"])) == (7, True, {7})
    assert result.failed[0].case == "c2" and result.failed[0].message.startswith("method near: no partner")
    assert files.rank(ref, methods, missing="skip").skipped == ("c2",)
    table = files.rank(ref, methods, missing="empty").table
    assert [(row["method"], row["case"]) for row in table if row["status"] != "ok"] == [("near", "c2")]
    for path in methods[0].iterdir():
        if path.name != "c2.nii":
            path.unlink()
    with pytest.raises(files.FileError, match=r"no case .* in common \(far has 1, near has 7, mid has 8\)"):
        files.rank(ref, methods)


def test_each_reference_is_read_once_and_an_interrupted_run_goes_on(three, tmp_path, monkeypatch):
    ref, methods = three
    reads, read = [], _scoring.read_label_source

    def counting(path, **options):
        reads.append(path)
        if path == ref / "c5.nii" and reads.count(path) == 1:
            raise KeyboardInterrupt
        return read(path, **options)

    monkeypatch.setattr(_scoring, "read_label_source", counting)
    with pytest.raises(files.Interrupted):
        files.rank(ref, methods, tmp_path / "r.json", workers=1)
    resumed = files.rank(ref, methods, tmp_path / "r.json", resume=True)
    assert [reads.count(ref / f"c{case}.nii") for case in range(6)] == [1] * 5 + [2]
    assert resumed == files.rank(ref, methods)


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["run1/pred", "run2/pred/", "lr=0.1"], ["run1", "run2", "lr=0.1"]),
        (["ours=run1/pred", "theirs=lr=0.1/{case}.nii", "lr=0.1/{case}.nii"], ["ours", "theirs", "lr=0.1"]),
    ],
)
def test_methods_are_named_after_their_folders_or_as_typed(given, names, tmp_path, monkeypatch):
    saved(tmp_path, **dict.fromkeys(("ref", "run1/pred", "run2/pred", "lr=0.1"), (bar(9),)))
    monkeypatch.chdir(tmp_path)
    assert files.rank("ref", given).ranking["method"].tolist() == names


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("far", "at least two methods"),
        ("far far", "two methods are called 'far'"),
        ("far a=nowhere", "nowhere does not exist"),
        ("far near --figure f.jpg", "must end in .svg, .pdf or .png"),
        ("far near --scores nsd", "'nsd' is no score"),
        ("far near --images ref", "give --report too"),
    ],
)
def test_a_ranking_that_cannot_start(line, cause, three, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["rank", "ref", *line.split()]) == 2
    assert cause in capsys.readouterr().err


def test_the_command_and_its_figures(three, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    name = r"<b>$\oops$ é"
    line = ["rank", "ref", "far", f"{name}=near"]
    assert main([*line, "--json", "--figure", "f.svg", "--report", "r.html", "--images", "ref"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert [(row["method"], row["rank"]) for row in document["ranking"]] == [(name, 1), ("far", 2)]
    assert (len(document["tests"]), len(document["rows"]), document["options"]["ranking"]) == (3, 16, "mean_of_ranks")
    assert {name, "far", "1: HD95 (mm)"} <= set(ElementTree.parse("f.svg").getroot().itertext())
    assert name in Page(tmp_path / "r.html").text
    for figure, start in ("f.pdf", b"%PDF"), ("f.PNG", b"\x89PNG"):
        assert main([*line, "--figure", figure]) == 0
        assert (tmp_path / figure).read_bytes().startswith(start)
        assert len(rows(capsys.readouterr().out)) == 6


def test_no_label_at_all_gives_a_tie_and_a_figure(tmp_path):
    ref, methods = saved(tmp_path, ref=[bar(0)], a=[bar(0)], b=[bar(0)])
    result = files.rank(ref, methods, tmp_path / "r.csv", figure=tmp_path / "f.svg", report=tmp_path / "r.html")
    assert (ranks(result), len(result.summary)) == ({"a": 1, "b": 1}, 0)
    assert "No case has a score" in (tmp_path / "f.svg").read_text()
