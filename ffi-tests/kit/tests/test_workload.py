"""Reading scans, choosing among them, and building the body."""

import os
from pathlib import Path

import nibabel
import numpy as np
import pytest
from scipy import ndimage

import body
from gpukit import nifti, workload
from gpukit.jobs import JOBS
from gpukit.scans import Folder


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize(
    ("name", "order", "stored"), [("a.nii", "<", "f4"), ("a.nii.gz", ">", "f8"), ("a.nii", ">", "i2")]
)
def test_a_file_reads_as_with_nibabel(save, kind, name, order, stored):
    path = save(name, np.random.default_rng(0).normal(50, 9, (3, 4, 5)), (3, 0.5, 2), kind, order, stored)
    header = nifti.read_header(path)
    assert header.spacing == (3, 0.5, 2)
    np.testing.assert_allclose(nifti.read_voxels(header), nibabel.load(path).get_fdata().T, rtol=1e-7)


def test_the_largest_case_is_found_with_its_own_partners(save, organs, tmp_path):
    for number in range(1, 9):
        save(f"labelsTr/liver_{number}.nii.gz", organs.ref * np.float32(number))
        save(f"imagesTr/liver_{number}_0000.nii.gz", organs.image + np.int16(number))
        save(f"predictions/liver_{number}.nii", organs.pred * np.uint8(number))
    save("a_small_mask.nii", organs.ref[:6])
    save("larger_without_labels.nii", np.tile(organs.image, 2))
    save("cut_label.nii", np.tile(organs.ref, 3)).open("r+b").truncate(400)
    (tmp_path / "scans" / "text.nii.gz").write_text("no scan")
    ref, pred, image, _ = Folder(tmp_path / "scans").largest_case()
    assert ref.dtype == np.uint8
    for got, want in (ref, organs.ref), (pred, organs.pred), (image, organs.image + 1):
        np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("planes", [3, 12])
def test_every_job_can_be_made_of_a_thin_scan_with_wide_ids(save, organs, tmp_path, planes):
    save("seg.nii", organs.ref[6 - planes // 2 :][:planes] * np.int32(1000))
    work = workload.from_scans(tmp_path / "scans", dry_run=False)
    assert work.main.ref.max() >= 1000 and (work.float32 % 1).all()
    for make in JOBS.values():
        job = make(work)
        assert job.call(*job.arrays) is not None


def test_named_files_give_the_body_and_the_other_pairs(save, organs, tmp_path):
    for name, array in {"ct/body_image": organs.image, "ct/body_labels": organs.ref}.items():
        save(f"{name}.nii.gz", array)
    for name, planes in ("ct/abdomen", 9), ("brain/failed", 10):
        save(f"{name}_pred.nii.gz", organs.pred[:planes]), save(f"{name}_ref.nii.gz", organs.ref[:planes])
    workload.from_scans(tmp_path / "scans", dry_run=False).save(tmp_path)
    work = workload.Workload.load(tmp_path)
    assert work.description.startswith("body: 24 x 64 x 240 voxels of 1.5 x 0.75 x 0.75 mm")
    np.testing.assert_array_equal(work.main.pred, body.body(organs.image, organs.ref).pred)
    np.testing.assert_array_equal(work.small.pred, organs.pred[:9])
    np.testing.assert_array_equal(work.failed.ref, organs.ref[:10])


def test_zooming_equals_scipys(organs):
    expected = ndimage.zoom(organs.image.astype(np.float32), body.ZOOM, order=1, grid_mode=True, mode="nearest")
    np.testing.assert_array_equal(body.zoomed(organs.image), expected)


@pytest.mark.skipif(not os.environ.get("MEDVOX_DATA"), reason="MEDVOX_DATA does not name a folder of real scans")
def test_the_body_is_the_one_that_published_times_are_for():
    description = workload.from_scans(Path(os.environ["MEDVOX_DATA"], "ct"), dry_run=True).description
    assert description.startswith("body: 224 x 404 x 488 voxels of 1.5 x 0.75 x 0.75 mm, 61 labels, checksum fd5180d5")
