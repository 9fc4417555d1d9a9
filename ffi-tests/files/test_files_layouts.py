"""The ways in which datasets are laid out and described."""

import json
from pathlib import Path

import numpy as np
import pytest

import saved_scans as saved
from medvox import files
from saved_scans import block, nifti, said, two_blocks

pytestmark = pytest.mark.filterwarnings("ignore:.*of the cases failed")

CASES = ["s_01", "s_02"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lay_out(*patterns, value=1):
    """Each case has its block in a place of its own, so that a wrong pairing shows."""
    for pattern in patterns:
        for number, case in enumerate(CASES):
            nifti(Path(pattern.format(case=case) + ".nii.gz"), block(value, 3 * number))


def described(**document):
    Path("dataset.json").write_text(json.dumps(document))
    return "dataset.json"


@pytest.mark.parametrize(
    ("pred", "ref"),
    [
        ("{case}_pred", "{case}_seg"),
        ("{case}", "{case}-gt"),
        ("{case}_pred_fold0", "{case}_label"),
        ("pred_{case}", "segmentation-{case}"),
        ("{case}", "{case}/segmentation"),
        ("{case}/out", "{case}/anat/{case}_drawn"),
        ("{case}/{case}_pred", "{case}/{case}-seg"),
    ],
)
def test_names_pair_up(pred, ref):
    lay_out(f"pred/{pred}", f"ref/{ref}")
    result = files.compare("pred", "ref")
    assert (result.finished, result.table["dice"].tolist(), result.warnings) == (CASES, [1, 1], [])


def test_suffixes_that_tell_nothing():
    lay_out("left/{case}_left", "right/{case}_right", "ref/{case}")
    assert "{case}_left is paired with {case}" in said(files.compare("left", "ref"))
    result = files.compare("left", "right")
    assert not result.finished
    assert "a pattern such as" in result.failed[0].message


def test_patterns():
    lay_out("all [1]/{case}/{case}", "all [1]/{case}/{case}_gt", "flat/{case}", "flat/{case}_gt")
    for start in "all [1]/{case}/{case}", "flat/{case}":
        result = files.compare(f"{start}.nii.gz", f"{start}_gt.nii.gz")
        assert (result.finished, result.partial, result.table["dice"].tolist()) == (CASES, False, [1, 1])
    with pytest.raises(files.FileError, match="nothing matches"):
        files.compare("flat", "flat/{case}.nrrd")


def test_images_and_labels_in_the_folder_of_their_case():
    lay_out("kits/{case}/segmentation", "brats/{case}/{case}_seg", "total/{case}/segmentations/liver")
    lay_out("kits/{case}/imaging", "brats/{case}/{case}_flair", "total/{case}/ct", value=100)
    lay_out("brats/{case}/{case}_t1", value=200)
    for folder, means in ("kits", [100]), ("total", [100]), ("brats", [100, 200]):
        result = files.analyze(folder, folder)
        assert (result.finished, result.summary.pooled["mean"].tolist()) == (CASES, means)
    Path("brats/s_02/s_02_t1.nii.gz").unlink()
    assert "most cases have flair, t1" in files.analyze("brats", "brats").failed[0].message


def test_channel_files_beside_labels_with_a_suffix():
    lay_out("images/{case}_0000", "images/{case}_0001", "labels/{case}_seg")
    assert [len(case.crop) for case in files.analyze("images", "labels").cases] == [2, 2]


@pytest.fixture
def structures():
    for case in CASES:
        for name, mask in ("spleen", two_blocks() == 2), ("liver", block()), ("body", 255 * (two_blocks() > 0)):
            nifti(Path(f"ref/{case}/{name}.nii.gz"), mask.astype(np.uint8))


def test_a_file_for_each_structure(structures):
    for case in CASES:
        nifti(Path(f"pred/{case}/liver.nii.gz"), block(shift=1))
    nifti(Path("pred/s_02/Spleen.nii"), np.uint8(two_blocks() == 2))
    result = files.compare("pred", "ref")
    assert {row["name"]: row["dice"] for row in result.summary} == {"body": 0, "liver": 0.5, "spleen": 0.5}
    assert "s_01 has no file for body, spleen" in said(result)
    nifti(Path("ref/s_01/all.nii"), two_blocks())
    assert "holds the labels 1, 2" in files.compare("pred", "ref").failed[0].message


def test_structures_against_a_label_map_need_its_names(structures):
    for case in CASES:
        nifti(Path(f"pred/{case}.nii.gz"), two_blocks(4, 1))
    assert "--dataset-json" in files.compare("pred", "ref").failed[0].message
    result = files.compare("pred", "ref", dataset_json=described(labels={"spleen": 1, "body": 2, "liver": 4}))
    assert {row["name"]: row["dice"] for row in result.summary} == {"body": 0, "liver": 1, "spleen": 1}


def test_a_missing_prediction():
    lay_out("pred/{case}", "ref/{case}")
    Path("pred/s_02.nii.gz").unlink()
    failed, empty, skipped = (files.compare("pred", "ref", missing=rule) for rule in ("fail", "empty", "skip"))
    assert (len(failed.failed), failed.partial) == (1, True)
    assert (empty.table["status"][1], empty.summary["dice"][0], empty.partial) == ("pred_empty", 0.5, False)
    assert (skipped.skipped, skipped.failed, skipped.summary["dice"][0], skipped.partial) == (("s_02",), [], 1, True)


def test_folders_of_any_format_and_their_clutter():
    for folder in "pred", "ref":
        Path(folder).mkdir()
        for name, save in ("a.tif", saved.imagej), ("b.tif", saved.imagej):
            save(Path(folder, name), block())
    saved.png(Path("pred/plot.png"), block()[..., 1])
    result = files.compare("pred", "ref")
    assert (result.finished, result.partial, [each.case for each in result.warnings]) == (["a", "b"], False, ["plot"])
    saved.npz(Path("pred/c.npz"), block())
    saved.mgh(Path("ref/c.mgz"), block())
    assert files.compare("pred", "ref").table["dice"].tolist() == [1] * 3


@pytest.mark.parametrize(
    ("document", "warning"),
    [
        ({"labels": {"whole": [2, 3], "core": 3}}, "holds the labels 1, which dataset.json does not declare"),
        ({"labels": {"a": 1, "b": 1}}, "the same labels, 1, to 'a' and 'b'"),
        ({"labels": {"1": "a", "2": "a"}}, "the name 'a' to 1 and to 2"),
        ({"labels": {"background": 2, "a": 1}}, "only 0 is taken"),
        ({"labels": {"a": 1, "b": 7}}, "declares the labels 7, which no case holds"),
        ({"labels": {"a": [1, 2], "ignore": 2}}, "puts the ignore label"),
        ({"labels": {"a": [1, 2], "b": 1}, "regions_class_order": [1]}, "regions_class_order"),
        ({"labels": {"a": 1}, "numTraining": 3}, "as 3, but there are 2 cases"),
        ({"labels": {"a": 1}, "channel_names": {"0": "CT", "1": "PET"}}, "1 channels, but dataset.json names 2"),
    ],
)
def test_a_dataset_json_is_checked(document, warning):
    lay_out("ref/{case}")
    assert warning in said(files.analyze("ref", "ref", dataset_json=described(**document)))


def test_a_dataset_json_in_compare():
    lay_out("ref/{case}")
    assert not files.compare("ref", "ref", dataset_json=described(labels={"background": 0, "a": 1})).warnings
    assert "does not declare" in said(files.compare("ref", "ref", dataset_json=described(labels={"a": [2, 3]})))
    described(labels={"a": 1, "ignore": 2})
    assert "the ignore label 2, but only its names are used" in said(files.compare("ref", "ref"))
    assert not files.compare("ref", "ref", ignore=2).warnings
    Path("dataset.json").write_text('{"labels": {"a": 2, "a": 1}}')
    assert "the key 'a' 2 times" in said(files.compare("ref", "ref"))


def test_large_labels_stay_exact():
    nifti(Path("a.nii"), block().astype(np.int64) * (large := 2**53 + 1))
    files.compare("a.nii", "a.nii", "out.json", dataset_json=described(labels={"a": large}))
    assert [(row["label"], row["name"]) for row in json.loads(Path("out.json").read_text())["rows"]] == [(large, "a")]
    with pytest.raises(files.FileError, match="exact whole numbers"):
        files.compare("a.nii", "a.nii", dataset_json=described(labels={"a": float(large)}))


def test_a_datalist_is_checked():
    lay_out("{case}/anat/T1w", "{case}/anat/mask")
    entries = [{"image": f"{case}/anat/T1w.nii.gz", "label": f"{case}/anat/mask.nii.gz"} for case in CASES]
    result = files.analyze(datalist={"training": [*entries, entries[0]]})
    assert result.finished == ["s_01/anat/T1w", "s_02/anat/T1w"]
    assert "counted once" in said(result)
    entries[1]["label"] = entries[0]["label"]
    assert "s_01/anat/mask.nii.gz for" in said(files.analyze(datalist={"training": entries}))


def test_a_datalist_that_leaves_out_the_channel_suffix():
    lay_out("imagesTr/{case}_0000", "labelsTr/{case}")
    lay_out("imagesTr/{case}_0001", value=9)
    entries = [{"image": f"./imagesTr/{case}.nii.gz", "label": f"./labelsTr/{case}.nii.gz"} for case in CASES]
    result = files.analyze(datalist=described(labels={"0": "background", "1": "x"}, training=entries, numTraining=3))
    assert result.summary.pooled["mean"].tolist() == [1, 9]
    assert result.datastats["stats_summary"]["label_names"] == ["background", "x"]
    assert "as 3, but lists 2" in said(result)
