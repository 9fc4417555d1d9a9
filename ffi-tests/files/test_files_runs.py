"""Folders, bad cases, executors and outputs."""

import json
import os
import unicodedata
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import medvox
import saved_scans as saved
from medvox import files
from saved_scans import SPACING, folders, label_map, nifti, rows, scores_of

pytestmark = pytest.mark.filterwarnings("ignore:.*of the cases failed")


def test_folders_are_matched_by_case_name_and_clutter_is_passed_over(tmp_path):
    pred, ref, _ = folders(tmp_path, 1)
    saved.with_itk(pred / "case 10.v2.MHA", label_map(110))
    saved.cropped_slicer(pred / f"{unicodedata.normalize('NFD', 'casé')}.seg.nrrd", label_map(102))
    saved.with_itk(ref / "case 10.v2.nhdr", label_map(10))
    nifti(ref / "casé.NII", label_map(2))
    for name in ".DS_Store", "._case_0.nii.gz", "notes.txt", "case_0.pkl", "case_0.npz", "case_0.png", "plot.png":
        (pred / name).write_bytes(b"clutter")
    (ref / "old.nii").mkdir()

    result = files.compare(pred, ref)
    seeds = {"case 10.v2": 10, "case_0": 0, "casé": 2}
    tables = [medvox.compare(label_map(100 + seed), label_map(seed), SPACING) for seed in seeds.values()]
    assert (result.finished, result.partial) == (list(seeds), False)
    assert result.table.columns == ["case", *tables[0].columns, *saved.WORLD_COLUMNS]
    assert result.table["hd95"].tolist() == [value for table in tables for value in table["hd95"]]
    assert saved.Close(result.summary) == medvox.aggregate(tables)
    assert [warning.case for warning in result.warnings] == ["plot"]


def test_bad_cases_are_listed_and_the_others_saved(tmp_path):
    pred, ref, _ = folders(tmp_path, 8)
    (pred / "case_0.nii.gz").write_bytes((pred / "case_0.nii.gz").read_bytes()[:200])
    (pred / "case_1.nii.gz").unlink()
    (ref / "case_2.nii.gz").unlink()
    nifti(pred / "case_3.nii.gz", label_map(3), saved.AFFINE @ np.diag([3, 3, 3, 1]))
    nifti(pred / "case_4.nii", label_map(4))
    (pred / "case_5.nii.gz").unlink()
    (pred / "case_5.nii.gz").symlink_to("gone")
    nifti(pred / "case_7.nii.gz", label_map(7, 2))

    with pytest.warns(UserWarning, match="6 of the cases failed"):
        files.compare(pred, ref, tmp_path / "out" / "scores.csv", report=tmp_path / "out" / "report.html")
    assert sorted(os.listdir(tmp_path / "out")) == ["report.html", "scores.csv", "scores_summary.json"]
    assert {row["case"] for row in rows((tmp_path / "out/scores.csv").read_text())} == {"case_6", "case_7"}
    summary = json.loads((tmp_path / "out/scores_summary.json").read_text())
    causes = {entry["case"]: entry["cause"] for entry in summary["failed_cases"]}
    expected = "cut short", "no prediction", "no reference", "geometry differs", "several files", "No such file"
    for number, cause in enumerate(expected):
        assert cause in causes[f"case_{number}"]
        assert f"case_{number}.nii" in (tmp_path / "out/report.html").read_text()
    assert (summary["partial"], summary["n_cases"]) == (True, 2)
    assert [(row["misses"], row["hd"] == "Infinity") for row in summary["summary"]] == [(0, False)] * 2 + [(1, True)]


def test_2d_and_3d_and_empty_cases_share_a_table(tmp_path):
    pred, ref, _ = folders(tmp_path, 1)
    for folder in pred, ref:
        nifti(folder / "a.nii", label_map(0, shape=(9, 9)))
        nifti(folder / "b.nii", label_map(0) * 0)
    result = files.compare(pred, ref, report=tmp_path / "report.html")
    assert result.finished == ["a", "b", "case_0"]
    assert {row["case"] for row in result.table if row["worst_ref_2"] == -1} == {"a"}
    assert [warning.case for warning in result.warnings] == ["b"]


@pytest.mark.parametrize(
    "options", [{"percentiles": [200]}, {"spacing": 0}, {"statistic": "sum"}, {"batch": True}, {"workers": 0}]
)
def test_a_bad_option_fails_before_any_case(options, tmp_path):
    with pytest.raises(medvox.ArgumentError, match=next(iter(options))):
        files.compare(*folders(tmp_path, 1)[:2], tmp_path / "scores.csv", **options)
    assert not (tmp_path / "scores.csv").exists()


def test_a_scan_is_never_overwritten(tmp_path):
    pred, ref, _ = folders(tmp_path, 1)
    with pytest.raises(files.FileError, match="it names a scan"):
        files.compare(pred, ref, ref / "case_0.nii.gz")


def test_a_failed_write_leaves_the_old_output(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    pred, ref, _ = folders(tmp_path, 1)
    output = tmp_path / "scores.json"
    output.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(files.FileError, match=r"cannot write .*scores\.json: No space"):
        files.compare(pred, ref, output)
    assert output.read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["images", "pred", "ref", "scores.json"]


@pytest.mark.parametrize(
    "labels", [{"background": 0, "liver": 1, "rate é": 2}, {"0": "background", "1": "liver", "2": "rate é"}]
)
def test_label_names_come_from_a_dataset_json_beside_the_folder(labels, tmp_path):
    pred, ref, images = folders(tmp_path, 1)
    (tmp_path / "dataset.json").write_text(json.dumps({"labels": labels}, ensure_ascii=False), "utf-8-sig")
    result = files.compare(pred, ref)
    assert result.table["name"].tolist() == result.summary["name"].tolist() == ["liver", "rate é", ""]
    assert files.analyze(images, ref).datastats["stats_summary"]["label_names"] == ["background", "liver", "rate é", ""]


def test_a_dataset_json_that_is_asked_for_gives_regions_and_the_ignore_label(tmp_path):
    pred, ref, _ = folders(tmp_path, 1)
    path, regions = tmp_path / "d.json", {"whole": [1, 2], "core": [2]}
    path.write_text(json.dumps({"labels": {"background": 0, "whole": [1, 2], "core": 2, "ignore": 3}}))
    result = files.compare(pred, ref, dataset_json=path, report=tmp_path / "report.html")
    assert scores_of(result) == medvox.compare(label_map(100), label_map(0), SPACING, regions=regions, ignore=3)


def test_any_executor_gives_the_serial_result(tmp_path):
    pred, ref, images = folders(tmp_path)
    (pred / "case_1.nii.gz").write_bytes(b"junk")
    scores, stats = files.compare(pred, ref, workers=1), files.analyze(images, ref, workers=1)
    for executor in ThreadPoolExecutor(3), ProcessPoolExecutor(1, get_context("spawn")):
        with executor:
            assert files.compare(pred, ref, executor=executor, report=tmp_path / "r.html") == scores
            assert files.analyze(images, ref, executor=executor).datastats == stats.datastats
            assert len(files.patches(images, 0, tmp_path / "patches", executor=executor).index) == 3
        assert len(files.compare(pred, ref, executor=executor).failed) == 3  # it has been shut down


def test_a_gpu_gives_the_result_of_the_cpu(cuda, tmp_path):
    pred, ref, images = folders(tmp_path, 2)
    on_gpu, on_cpu = (files.compare(pred, ref, device=device).table for device in ("cuda", "cpu"))
    np.testing.assert_allclose(on_gpu["assd"], on_cpu["assd"], rtol=1e-12)
    on_gpu, on_cpu = (files.analyze(images, ref, device=device).summary.labels for device in ("cuda", "cpu"))
    np.testing.assert_array_equal(on_gpu["median"], on_cpu["median"])
    files.patches(images, 8, tmp_path / "gpu", labels=ref, device="cuda")
    for path in files.patches(images, 8, tmp_path / "cpu", labels=ref).index["image"]:
        assert (tmp_path / "gpu" / path).read_bytes() == (tmp_path / "cpu" / path).read_bytes()
