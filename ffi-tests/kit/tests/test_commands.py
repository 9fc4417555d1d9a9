"""The kit as a user runs it, as a dry run on the stand-in."""

import inspect
import json

import pytest

import medvox
from gpukit import catalogue, checks, jobs

OPTIONAL = ("torch", "scipy", "cupy", "nibabel", "pytest")
NUMPY_ALONE = {name: f"raise ModuleNotFoundError(name={name!r})" for name in OPTIONAL}


def outcomes(run, group):
    return {name.partition("/")[2]: step.outcome for name, step in run.steps.items() if name.startswith(f"{group}/")}


def test_the_catalogue_has_every_function_that_takes_a_device():
    functions = {name: getattr(medvox, name) for name in medvox.__all__}
    functions.update({f"Grid.{name}": getattr(f, "__func__", f) for name, f in vars(medvox.Grid).items()})
    functions["Stitcher"] = medvox.Stitcher.__init__
    on_gpu = {
        name for name, f in functions.items() if inspect.isfunction(f) and "device" in inspect.signature(f).parameters
    }
    assert on_gpu == set(catalogue.OPERATIONS) == set(checks.OPERATIONS)
    assert set(catalogue.JOBS) == set(jobs.JOBS)


@pytest.mark.framework("torch")
def test_a_dry_run_checks_everything_with_every_peer_and_times_nothing(kit):
    run = kit("--minutes", "9")
    assert (run.status, run.document["verdict"], run.document["dry_run"]) == (0, "passed", True), run.text
    assert outcomes(run, "check") == dict.fromkeys(catalogue.OPERATIONS, "passed")
    assert outcomes(run, "job") == dict.fromkeys(catalogue.JOBS, "passed")
    assert outcomes(run, "SciPy") == outcomes(run, "job") | dict.fromkeys(("sample", "shapes", "lesions"), "skipped")
    for peer, least in ("torch", 12), ("MONAI", 10):
        found = list(outcomes(run, peer).values())
        assert found.count("passed") >= least and set(found) == {"passed", "skipped"}, run.text
    assert "DRY RUN" in run.text and "pads each transform to a cube" in run.text
    assert "_ms" not in json.dumps(run.document) and " ms" not in run.text
    assert len(run.text) < 4000


def test_numpy_alone_is_enough_and_the_skips_are_listed(kit):
    run = kit("--only", "compare", modules=NUMPY_ALONE)
    assert run.status == 0, run.text
    assert [name for name, step in run.steps.items() if step.outcome == "passed" and step.role == "needed"] == [
        "check/compare",
        "job/compare",
    ]
    assert "- torch is not installed: torch/compare; MONAI/compare" in run.text
    assert "- scipy is not installed: SciPy/compare" in run.text


SABOTAGE = """
    import ctypes, os, sys
    if "gpukit.worker" in sys.orig_argv:
        import medvox
        components, pad = medvox.components, medvox.pad

        def lose_the_device(labels, *arguments, **options):
            if isinstance(labels, medvox.DeviceArray):
                for name, value in (b"fail_code", 700), (b"fail_in", 3):
                    ctypes.CDLL("libcuda.so.1").standin_set(name, ctypes.c_int64(value))
            return components(labels, *arguments, **options)

        medvox.components = lose_the_device
        medvox.pad = lambda *arguments, fill, device: pad(*arguments, fill=fill + (device == "cuda"), device=device)
        extract = medvox.Grid.extract
        medvox.Grid.extract = lambda grid, image, out=None: extract(grid, image) if out is None else out
"""


def test_a_lost_device_a_wrong_result_and_a_crashing_peer_each_end_one_step(kit):
    modules = {"sitecustomize": SABOTAGE, **NUMPY_ALONE, "torch": "import os; os.abort()"}
    run = kit("--only", "components", "pad", "Grid.score", "extract", "morphological", modules=modules)
    assert (run.status, run.document["verdict"]) == (1, "failed")
    assert outcomes(run, "check") == {"components": "failed", "pad": "failed", "Grid.score": "passed"}
    assert outcomes(run, "job") == {"extract": "failed", "components": "failed", "morphological": "passed"}
    assert "ILLEGAL_ADDRESS" in run.steps["check/components"].reason
    assert "first at [0, 0, 0]: 6, not 5" in run.steps["check/pad"].reason
    assert "nan, not" in run.steps["job/extract"].reason
    assert "signal 6" in run.steps["torch/morphological"].reason and "Traceback" in run.log


def test_no_gpu_is_a_failure(kit):
    no_devices = "import ctypes; ctypes.CDLL('libcuda.so.1').standin_set(b'devices', ctypes.c_int64(0))"
    run = kit(modules={"sitecustomize": no_devices})
    assert (run.status, list(run.steps)) == (1, ["setup/machine"])
    assert "CUDA_ERROR_NO_DEVICE" in run.text and "commit" in run.text


def test_scans_come_from_a_folder(kit, tmp_path, save, organs):
    save("labels.nii.gz", organs.ref, (3, 2, 1))
    run = kit("--scans", tmp_path / "scans", "--only", "stats-f32", modules=NUMPY_ALONE)
    assert run.status == 0 and run.steps["job/stats-f32"].outcome == "passed"
    assert "synthetic prediction and image: 12 x 16 x 60 voxels of 3 x 2 x 1 mm" in " ".join(run.text.split())


def test_unusable_scans_fail_the_run_but_the_phantom_is_still_tried(kit, tmp_path):
    run = kit("--scans", tmp_path, "--only", "score", modules=NUMPY_ALONE)
    assert run.status == 1 and "no 3D NIfTI label map" in run.steps["setup/scans"].reason
    assert run.steps["job/score"].outcome == "passed" and "workload: the phantom" in run.text


def test_the_tools_are_skipped_on_the_stand_in_and_that_is_no_pass(kit):
    run = kit("memcheck", "initcheck", "profile")
    assert (run.status, run.document["verdict"]) == (3, "incomplete")
    assert "compute-sanitizer needs NVIDIA's driver: memcheck/everything; initcheck/everything" in run.text


@pytest.mark.parametrize(("command", "file"), [("tests", "test_python_device_array"), ("frameworks", "test_gpu_scale")])
def test_the_suite_runs_inside_the_kit(kit, command, file):
    run = kit(command, "--only", file, "jax", modules={"torch": NUMPY_ALONE["torch"]})
    assert run.status == 0, run.text
    assert run.steps[f"{command}/{file}"].facts["tests"]["passed"] > 0
    assert ("need a real GPU: frameworks/jax" if command == "frameworks" else "'torch'") in run.text
