"""What the reports show."""

import base64
import io
import json
import os
import re

import numpy as np
import pytest

import saved_scans as saved
from medvox import files
from pages import Page
from saved_scans import folders, label_map, nifti, rows

Image = pytest.importorskip("PIL.Image")
pytestmark = pytest.mark.filterwarnings("ignore:.*of the cases failed")


def test_names_stay_text(tmp_path):
    pred, ref, images = folders(tmp_path, 1)
    case, name = "=1+1<img src=x onerror=alert(1)>", '@SUM(A1)</td><script>alert("é")</script>'
    for folder in pred, ref, images:
        (folder / "case_0.nii.gz").rename(folder / f"{case}.nii.gz")
    nifti(ref / os.fsdecode(b"<script>\xe9.nii"), label_map(0))
    (tmp_path / "dataset.json").write_text(json.dumps({"labels": {name: 1}}))
    files.compare(pred, ref, tmp_path / "s.csv", report=tmp_path / "c.html")
    files.analyze(images, ref, tmp_path / "d.yaml", report=tmp_path / "a.html")
    first = rows((tmp_path / "s.csv").read_text())[0]
    assert (first["case"], first["name"]) == ("'" + case, "'" + name)
    for page in Page(tmp_path / "c.html"), Page(tmp_path / "a.html"):
        assert case in page.text
        assert name in page.text
        assert not {"script", "img", "link"} & {tag for tag, _ in page.tags}
        assert not any({"src", "href"} & attributes.keys() for _, attributes in page.tags)


@pytest.mark.parametrize(("convention", "ends"), [("monai", [30 - 27.5, 30 - 6.5]), ("deepmind", [30 - 28, 30 - 7])])
def test_the_slice_passes_through_the_worst_point(convention, ends, tmp_path):
    ref = np.zeros((30, 8, 5), np.uint8)
    ref[2:7, 2:6, 1:4] = 1
    pred = ref.copy()
    pred[27, 3, 2] = 1
    paths = nifti(tmp_path / "p.nii", pred, np.eye(4)), nifti(tmp_path / "r.nii", ref, np.eye(4))
    files.compare(*paths, report=tmp_path / "r.html", convention=convention)
    page = Page(tmp_path / "r.html")
    assert "HD 21.00 mm" in page.text
    assert "axial slice 2" in page.text
    assert page.having("ref edge")[0]["d"] == "M2 2v4M7 2v4M2 2h5M2 6h5"
    assert "M27 3v1M28 3v1" in page.having("pred edge")[0]["d"]
    assert sorted(map(float, re.findall(r"[ML]([\d.]+)", page.having("gap")[0]["d"]))) == ends


def test_a_contour_in_no_slice_of_the_worst_point_is_drawn_from_its_own(tmp_path):
    maps = np.zeros((2, 9, 9, 9), np.uint8)
    maps[0, 1, 1, 1] = maps[1, 5, 6, 2] = 1
    files.compare(*(nifti(tmp_path / f"{n}.nii", maps[n], np.eye(4)) for n in (0, 1)), report=tmp_path / "r.html")
    page = Page(tmp_path / "r.html")
    assert page.having("pred edge")[0]["d"].startswith("M1 1v1")
    assert page.having("ref elsewhere edge")[0]["d"].startswith("M5 6v1")


def test_reports_name_the_outlier(tmp_path):
    for case in range(6):
        labels = label_map(0, 1)
        nifti(tmp_path / f"ref/c{case}.nii", labels)
        nifti(tmp_path / f"pred/c{case}.nii", np.roll(labels, 3 * (case == 4), 0))
        nifti(tmp_path / f"images/c{case}.nii", saved.image(0) * np.int16(10 if case == 2 else 1))
    files.compare(tmp_path / "pred", tmp_path / "ref", report=tmp_path / "c.html")
    files.analyze(tmp_path / "images", tmp_path / "ref", report=tmp_path / "a.html", histogram_bins=8)
    for page, case in ("c.html", "c4"), ("a.html", "c2"):
        assert set(re.findall(r"\bc\d", Page(tmp_path / page).text.rpartition("Outliers|")[2])) == {case}


def report(folder, pred, ref, affine=None, **options):
    affine = np.eye(4) if affine is None else affine
    result = files.compare(
        nifti(folder / "p.nii", pred, affine), nifti(folder / "r.nii", ref, affine), report=folder / "r.html", **options
    )
    assert not result.failed
    return Page(folder / "r.html"), result


def captions(page):
    return re.findall(r"\|((?:Missed|False positive): [^|]*|HD [^|]*mm[^|]*)", page.text)


def kidney():
    """Label 1 is an organ, 2 a tumour that sticks out of it, and 3 two cysts in it."""
    ref = np.zeros((40, 30, 12), np.uint8)
    ref[5:20, 5:20, 2:10], ref[20:28, 8:14, 4:7], ref[7:9, 7:9, 3], ref[12:15, 15:18, 8] = 1, 2, 3, 3
    return ref


def test_a_missed_tumour_is_drawn_first_and_once_for_all_its_regions(tmp_path):
    ref = kidney()
    page, _ = report(tmp_path, ref * (ref != 2), ref, regions={"all": [1, 2, 3], "tumour": [2], "again": [2]})
    assert captions(page) == ["Missed: 144.00 mm³, axial slice 4; also in again"]
    assert page.text.index("Missed: ") < page.text.index("By label")
    assert page.having("ref edge")[0]["d"] and len(page.having("frame")) == 1


def test_one_fault_of_nested_regions_fills_one_panel(tmp_path):
    ref, regions = kidney(), {"all": [1, 2, 3], "mass": [2, 3], "tumour": [2]}
    pred = ref.copy()
    pred[35:39, 25:29, 8:11], pred[36:38, 26:28, 9] = 1, 2
    (caption,) = captions(report(tmp_path, pred, ref, regions=regions)[0])
    assert caption.endswith("; also in mass, tumour")


def test_with_lesions_each_miss_and_false_positive_is_shown(tmp_path):
    ref = kidney()
    pred = np.where(ref == 3, 1, ref)
    pred[35, 25, 1] = 2
    page, _ = report(tmp_path, pred, ref, regions={"mass": [2, 3]}, lesions=True)
    found = [
        "Missed: 9.00 mm³, axial slice 8",
        "Missed: 4.00 mm³, axial slice 3",
        "False positive: 1.000 mm³, axial slice 1",
    ]
    assert captions(page) == found
    assert "missed lesions|2|" in page.text and "|13.00, 16.00, 8.00|" in page.text


@pytest.mark.parametrize("seed", range(12))
def test_the_mask_has_a_voxel_at_the_mark_of_a_surface_element(seed, tmp_path):
    pred, ref = np.random.default_rng(seed).random((2, 20, 20, 20)) < 0.004
    page, result = report(tmp_path, pred.astype(np.uint8), ref.astype(np.uint8), convention="deepmind")
    row = result.table[0]
    side = "pred" if row["hd_pred_to_ref"] >= row["hd_ref_to_pred"] else "ref"
    plane, index = re.search(r"(sagittal|coronal|axial) slice (\d+)", page.text).groups()
    box = [slice(max(row[f"worst_{side}_{axis}"] - 1, 0), row[f"worst_{side}_{axis}"] + 1) for axis in range(3)]
    box[["sagittal", "coronal", "axial"].index(plane)] = int(index)
    assert {"pred": pred, "ref": ref}[side][tuple(box)].any()


@pytest.mark.parametrize("flip", [1, -1])
def test_the_patients_right_is_on_the_left_and_marked_and_has_its_world_coordinates(flip, tmp_path):
    ref = np.zeros((30, 8, 5), np.uint8)
    ref[2:7, 2:6, 1:4] = 1
    pred = ref.copy()
    pred[27, 3, 2] = 1
    affine = np.array([[2.0 * flip, 0, 0, 10], [0, 1, 0, -5], [0, 0, 3, 100], [0, 0, 0, 1]])
    page, result = report(tmp_path, pred, ref, affine)
    stray, organ = map(float, re.findall(r"[ML]([\d.]+)", page.having("gap")[0]["d"]))
    assert (stray < organ) == (flip == 1) and "|R|L|" in page.text
    assert [result.table[f"worst_pred_{axis}"][0] for axis in "xyz"] == [10 + 54 * flip, -2, 106]
    assert result.table["worst_ref_x"][0] == 10 + 12 * flip


def test_the_scan_lies_under_the_contours_however_it_is_stored(tmp_path):
    ref = kidney()
    turned = np.array([[0, -1, 0, 39], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
    image = nifti(tmp_path / "i.nii", (100 * (ref == 2)).astype(np.int16)[::-1].swapaxes(0, 1), turned)
    page, result = report(tmp_path, ref * (ref != 2), ref, images=image)
    (link,) = (attributes["href"] for tag, attributes in page.tags if tag == "image")
    bright = np.asarray(Image.open(io.BytesIO(base64.b64decode(link.partition(",")[2])))).T > 0
    (x, y), (last_x, last_y) = np.argwhere(bright)[[0, -1]]
    assert page.having("ref edge")[0]["d"] == f"M{x} {y}v6M{last_x + 1} {y}v6M{x} {y}h8M{x} {last_y + 1}h8"
    assert not result.warnings


def test_a_scan_that_is_absent_or_unfit_costs_no_score(tmp_path):
    pred, ref, images = folders(tmp_path)
    (images / "case_0.nii.gz").unlink()
    nifti(images / "case_1.nii.gz", np.zeros((3, 3, 3), np.int16))
    result = files.compare(pred, ref, report=tmp_path / "r.html", images=images)
    assert (len(result.finished), [case for case, _ in result.warnings]) == (3, ["case_0", "case_1"])
    assert "data:image/png" in (tmp_path / "r.html").read_text()
    with pytest.raises(files.FileError, match="it names a scan"):
        files.compare(pred, ref, report=images / "case_2.nii.gz", images=images)


def test_each_plot_has_an_axis_that_fits_its_data(tmp_path):
    for case in range(2):
        ref = kidney()
        pred = np.roll(ref, case, 0)
        pred[38 + case, 29, 11] = 2
        nifti(tmp_path / f"ref/c{case}.nii", ref)
        nifti(tmp_path / f"pred/c{case}.nii", pred)
    files.compare(tmp_path / "pred", tmp_path / "ref", report=tmp_path / "r.html", labels=[1, 2], percentiles=100)
    places = [
        attributes["cx"]
        for tag, attributes in Page(tmp_path / "r.html").tags
        if tag == "circle" and attributes["r"] == "3"
    ]
    assert places[:4] == places[6:10] == ["154", "6", "6", "154"]


def test_the_analysis_has_medians_and_components(tmp_path):
    for case, step in enumerate((1, 2, 7)):
        nifti(tmp_path / f"ref/c{case}.nii", kidney(), np.diag([step, 1, 1, 1]))
    files.analyze(tmp_path / "ref", tmp_path / "ref", report=tmp_path / "a.html", components=True)
    text = Page(tmp_path / "a.html").text
    assert "Spacing along x (mm)|2.00|" in text and "Voxels along x|40|" in text
    assert re.search(r"\|3\|6\|2\|.*\|4\.00\|13\.50\|63\.00\|", text.partition("Components|")[2])
