"""A table of each structure of a cohort."""

import json
import math
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import medvox
from medvox import files
from medvox.cli import main
from medvox.files.runs import _measure
from saved_scans import cropped_slicer, nifti, npy, reoriented, rows, slicer, with_itk

pytestmark = pytest.mark.filterwarnings("ignore:.*of the cases failed")

AFFINE = np.array([[0.5, 0, 0, -10], [0, 2, 0, 20], [0, 0, 3, 5], [0, 0, 0, 1]])
IMAGE = np.arange(20 * 12 * 9, dtype=np.int16).reshape(20, 12, 9)


def kidneys(length=4):
    """Label 1 twice, the smaller first, and label 2 as a column from edge to edge."""
    labels = np.zeros(IMAGE.shape, np.uint8)
    labels[2:4, 2, 2], labels[8 : 8 + length, 5:7, 4], labels[6, 10, :] = 1, 1, 2
    return labels


@pytest.fixture
def cohort(tmp_path):
    for case in range(3):
        nifti(tmp_path / "images" / f"c{case}_0000.nii.gz", IMAGE + case, AFFINE)
        nifti(tmp_path / "labels" / f"c{case}.nii.gz", kidneys(4 + case), AFFINE)
    return tmp_path / "images", tmp_path / "labels"


def assert_has(row, **expected):
    assert {name: row[name] for name in expected} == pytest.approx(expected, nan_ok=True)


def test_a_row_for_each_case_and_structure(cohort, tmp_path):
    (tmp_path / "dataset.json").write_text(json.dumps({"labels": {"background": 0, "kidney": 1, "=aorta": 2}}))
    assert main(["measure", *map(str, cohort), "-o", str(tmp_path / "table.csv"), "-q"]) == 0
    table = files.measure(*cohort).table
    assert [(row["case"], row["label"]) for row in table] == [(f"c{case}", n) for case in range(3) for n in (1, 2)]
    column = IMAGE[6, 10] + 1
    assert_has(table[3], name="=aorta", volume=27, diameter=27, slice_diameter=2, touches_edge=1, mean=column.mean())
    assert_has(table[3], centroid_x=-7, centroid_y=40, centroid_z=17, p90=np.percentile(column, 90))
    assert_has(table[0], name="kidney", volume=30, touches_edge=0, max=IMAGE[11, 6, 4])
    saved = rows((tmp_path / "table.csv").read_text())
    assert [float(row["area"]) for row in saved] == table["area"].tolist() and saved[1]["name"] == "'=aorta"
    assert json.loads((tmp_path / "table_summary.json").read_text())["n_cases"] == 3


def test_labels_alone_give_no_intensities(cohort, capsys):
    assert main(["measure", str(cohort[1]), "--json", "--labels", "2,7"]) == 0
    present, absent, *_ = json.loads(capsys.readouterr().out)["rows"]
    assert present["volume"] == 27 and "mean" not in present
    assert (absent["label"], absent["volume"], absent["touches_edge"]) == (7, 0, 0)


def test_components_are_numbered_by_size_within_their_label(cohort):
    table = files.measure(*cohort, components=True).table[:3]
    assert [(row["label"], row["component"], row["count"]) for row in table] == [(1, 1, 8), (1, 2, 2), (2, 1, 9)]
    assert_has(table[1], mean=IMAGE[2:4, 2, 2].mean(), centroid_x=-8.75, slice_diameter=math.hypot(0.5, 2))


def test_regions_and_ignored_labels(cohort):
    table = files.measure(*cohort, regions={"all": [1, 2], "none": 5}).table
    assert_has(table[0], name="all", count=19, mean=IMAGE[kidneys() > 0].mean())
    assert_has(table[1], name="none", count=0, mean=math.nan, centroid_x=math.nan)
    assert files.measure(*cohort, ignore=1).table["label"].tolist() == [2, 2, 2]
    parts = files.measure(*cohort, regions={"all": [1, 2], "none": 5}, components=True, ignore=2).table
    assert parts["count"].tolist()[:2] == [8, 2]


@pytest.mark.parametrize(
    "orientation", [[[0, -1], [1, -1], [2, 1]], [[2, 1], [1, 1], [0, 1]], [[2, -1], [0, -1], [1, -1]]]
)
def test_the_files_axes_and_format_change_nothing(cohort, tmp_path, orientation):
    turned = with_itk(tmp_path / "c0.mha", *reoriented(kidneys(), orientation, AFFINE))
    image = cohort[0] / "c0_0000.nii.gz"
    for images in image, None:
        expected = files.measure(images, cohort[1] / "c0.nii.gz", components=True).table
        for row, wanted in zip(files.measure(images, turned, components=True).table, expected, strict=True):
            assert row == pytest.approx(wanted, nan_ok=True, abs=1e-6)


def test_overlapping_structures_keep_all_their_voxels(tmp_path):
    organ, tumour = kidneys() == 1, np.zeros(IMAGE.shape, bool)
    tumour[9:15, 5, 4] = True
    for name, array in {"image": IMAGE, "segmentations/organ": organ, "segmentations/tumour": tumour}.items():
        nifti(tmp_path / "data" / "s1" / f"{name}.nii.gz", array.astype(np.int16), AFFINE)
    for images in tmp_path / "data", None:
        table = files.measure(images, tmp_path / "data").table
        assert [(row["case"], row["name"], row["count"]) for row in table] == [("s1", "organ", 10), ("s1", "tumour", 6)]
    layers = np.stack([organ, tumour]).astype(np.uint8)
    file = slicer(tmp_path / "one.seg.nrrd", layers, [("organ", 0, 1), ("tumour", 1, 1)], AFFINE)
    table = files.measure(tmp_path / "data" / "s1" / "image.nii.gz", file, components=True).table
    assert [(row["name"], row["count"]) for row in table] == [("organ", 8), ("organ", 2), ("tumour", 6)]
    assert table["mean"][2] == IMAGE[tumour].mean()


def test_a_file_cut_to_its_segments_cannot_tell_the_edge(tmp_path):
    result = files.measure(None, cropped_slicer(tmp_path / "cut.seg.nrrd", (kidneys() == 2).astype(np.uint8)))
    assert_has(result.table[0], touches_edge=-1, spatial_axes=3, count=9)
    assert "only its image tells" in result.warnings[0].message


def test_each_channel_has_its_columns(cohort):
    for case in range(3):
        nifti(cohort[0] / f"c{case}_0001.nii.gz", -IMAGE, AFFINE)
    assert_has(files.measure(*cohort).table[1], min_channel_0=IMAGE[6, 10, 0], min_channel_1=-IMAGE[6, 10, -1])


def test_a_slice_is_measured_in_2d_and_needs_a_spacing(cohort, tmp_path):
    file = npy(tmp_path / "flat.npy", kidneys()[:, :, 4])
    assert "--spacing" in files.measure(None, file).failed[0].message
    assert_has(files.measure(None, file, spacing=2).table[0], volume=32, spatial_axes=2, centroid_x=math.nan)
    nifti(cohort[1] / "flat.nii", kidneys()[:, :, 4:5], AFFINE)
    result = files.measure(None, cohort[1])
    assert result.table["spatial_axes"].tolist() == [3] * 6 + [2] * 2
    assert [problem.case for problem in result.warnings] == ["flat"]
    assert_has(result.table[-1], start_2=-1, stop_2=-1, centroid_z=5)


def test_labels_that_do_not_fit_fail_their_case_alone(cohort, tmp_path, capsys):
    nifti(cohort[1] / "c1.nii.gz", kidneys()[1:], AFFINE)
    nifti(cohort[1] / "c2.nii.gz", 0 * kidneys(), AFFINE)
    assert main(["measure", *map(str, cohort), "-o", str(tmp_path / "t.csv")]) == 1
    said = capsys.readouterr().err
    assert "case c1 failed: the geometry differs" in said and "nothing to measure" in said
    assert [(row["case"], row["partial"]) for row in rows((tmp_path / "t.csv").read_text())] == [
        ("c0", "2 of 3 cases")
    ] * 2


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ({"connectivity": 6}, "components"),
        ({"components": True, "connectivity": 5}, "connectivity"),
        ({"percentiles": 101}, "percentile"),
        ({"ids": [1], "regions": {"a": [1]}}, "regions"),
        ({"output": "table.xlsx"}, "CSV"),
    ],
)
def test_bad_options_stop_the_run_at_once(cohort, options, word):
    with pytest.raises(medvox.Error, match=word):
        files.measure(*cohort, **options)


def test_an_interrupted_run_goes_on(cohort, tmp_path, monkeypatch):
    whole, work, seen = files.measure(*cohort).table, _measure._Work.__call__, []

    def interrupted_once(self, case):
        seen.append(case.name)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return work(self, case)

    monkeypatch.setattr(_measure._Work, "__call__", interrupted_once)
    with pytest.raises(files.Interrupted):
        files.measure(*cohort, tmp_path / "t.csv", workers=1)
    assert files.measure(*cohort, tmp_path / "t.csv", resume=True).table == whole
    assert seen == ["c0", "c1", "c2", "c2"]


def test_other_processes_and_the_gpu_give_the_same_table(cohort, cuda):
    whole = files.measure(*cohort, components=True).table
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert files.measure(*cohort, components=True, executor=executor).table == whole
    for row, wanted in zip(files.measure(*cohort, components=True, device="cuda").table, whole, strict=True):
        assert row == pytest.approx(wanted, nan_ok=True)


def test_the_report_marks_the_case_that_lies_far_out(tmp_path):
    for case, length in {"a": 3, "b": 3, "c": 4, "d": 4, "e": 3, "f": 4, "<big>": 11}.items():
        nifti(tmp_path / "labels" / f"{case}.nii", kidneys(length) * ((kidneys(length) == 1) | (case != "b")), AFFINE)
    files.measure(None, tmp_path / "labels", report=tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text()
    assert 'class="far"><title>&lt;big&gt;: 72' in text and "<big>" not in text
    assert "<td>&lt;big&gt;</td><td>1</td><td>Volume (mm³)</td>" in text and "<td>b</td><td>2</td>" in text
