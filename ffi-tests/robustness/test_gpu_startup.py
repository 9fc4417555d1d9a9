"""No driver, an unfit one, and fork. The driver starts once per process, so each case runs in a new one."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from standin_hooks import is_standin

pytestmark = pytest.mark.unsanitised

PRELUDE = """
import os, numpy, medvox
labels = numpy.eye(4, dtype="u1")

def outcome(device="cuda"):
    try:
        return f"{len(medvox.components(labels, device=device))} found"
    except medvox.Error as error:
        return f"{error.status}: {error}"

def in_child(work):
    if os.fork() == 0:
        try:
            work()
        finally:
            os._exit(0)
    assert os.wait()[1] == 0
"""
HOOKS = "from standin_hooks import StandIn; standin = StandIn()\n"


def lines(script, prelude="", **environment):
    path = os.pathsep.join([str(Path(__file__).parents[1] / "support"), os.environ.get("PYTHONPATH", "")])
    result = subprocess.run(
        [sys.executable, "-u", "-W", "ignore", "-c", PRELUDE + prelude + textwrap.dedent(script)],
        env={**os.environ, "PYTHONPATH": path, **environment},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.splitlines()


REPORT = "print(outcome(), outcome(None), medvox.devices(), sep='\\n')"


def test_the_same_library_runs_with_no_driver(cuda):
    if not is_standin() or Path("/proc/driver/nvidia").exists():
        pytest.skip("this machine has a real driver")
    refusal, *rest = lines(REPORT, LD_LIBRARY_PATH="")
    assert refusal.startswith("no_gpu: ") and "no NVIDIA driver" in refusal
    assert rest == ["1 found", "['cpu']"]


def build_library(path, source=""):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    command = ["cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-x", "c", "-", "-o", path]
    subprocess.run(command, input=source, text=True, check=True)


def test_a_driver_that_lacks_a_function_is_refused(cuda, tmp_path):
    build_library(tmp_path / "libcuda.so.1")
    refusal, *rest = lines(REPORT, LD_LIBRARY_PATH=str(tmp_path))
    assert refusal.startswith("no_gpu: the NVIDIA driver is too old: it has no cu")
    assert rest == ["1 found", "['cpu']"]


def test_the_toolkits_stub_hides_the_driver_neither_from_medvox_nor_from_others(cuda, tmp_path):
    """Like the toolkit's, this stub has the driver's SONAME, so loading it would also answer a later dlopen."""
    build_library(tmp_path / "libcuda.so", "int cuInit(unsigned flags) { return 34; }")
    script = f"""
        import ctypes
        print(outcome(), ctypes.CDLL("libcuda.so.1").cuInit(0), {str(tmp_path)!r} in open("/proc/self/maps").read())
    """
    path = os.pathsep.join([str(tmp_path), os.environ.get("LD_LIBRARY_PATH", "")])
    assert lines(script, LD_LIBRARY_PATH=path) == ["1 found 0 False"]


def test_cpu_calls_do_not_load_the_driver(cuda):
    script = """
        from gpu_operations import OPERATIONS, arrays
        for operation in OPERATIONS.values():
            operation(arrays())
        medvox.release_memory()
        print(medvox.device_bytes(), "libcuda" in open("/proc/self/maps").read())
    """
    assert lines(script) == ["0 False"]


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [
        ("devices", 0, ["no GPU"]),
        ("driver_version", 11080, ["too old", "CUDA 11.8", "rebuild with NVCC"]),
    ],
)
def test_an_unfit_driver_is_explained(standin, setting, value, words):
    refusal, on_cpu, _ = lines(f"standin[{setting!r}] = {value}; {REPORT}", HOOKS)
    assert refusal.startswith("no_gpu: ") and all(word in refusal for word in words), refusal
    assert on_cpu == "1 found"


def capabilities(first, second):
    return {"STANDIN_COMPUTE_CAPABILITY_0": str(first), "STANDIN_COMPUTE_CAPABILITY_1": str(second)}


@pytest.mark.parametrize(("capability", "advice"), [(70, "70 in MEDVOX_CUDA_ARCHS.*nvcc 12"), (61, "need 70 or later")])
def test_a_gpu_without_kernels_is_not_listed_and_is_explained(standin, capability, advice):
    count = "medvox._native.library.lib.medvox_gpu_count()"
    refusal, *rest = lines(f"{REPORT}; print({count})", **capabilities(capability, 70))
    assert re.match(f"no_gpu: medvox has no kernel that cuda:0 can run.*{advice}", refusal)
    assert rest == ["1 found", "['cpu']", "0"]


def test_defaults_pass_over_a_gpu_without_kernels(standin):
    script = """
        print(medvox.devices(), outcome(), medvox.DeviceArray.from_host(labels).device)
        print(outcome("cuda:0"))
        labels = medvox.DeviceArray.from_host(labels, "cuda:0")
        print(outcome(None))
    """
    defaults, *refusals = lines(script, **capabilities(70, 90))
    assert defaults == "['cpu', 'cuda:1'] 1 found cuda:1"
    assert [refusal.split(".")[0] for refusal in refusals] == ["no_gpu: medvox has no kernel that cuda:0 can run"] * 2


@pytest.mark.framework("monai", "nibabel")
def test_the_analyzer_and_the_command_pass_over_a_gpu_without_kernels(standin, tmp_path):
    script = f"""
        import contextlib, io, nibabel, medvox.cli, medvox.monai
        file = {str(tmp_path / "a.nii")!r}
        nibabel.save(nibabel.Nifti1Image(numpy.stack([labels] * 4), numpy.eye(4)), file)

        def attempt():
            with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                cases = dict(training=[dict(image=file, label=file)])
                found = medvox.monai.DataAnalyzer(cases, output_path="", worker=0).get_all_case_stats()
                on_gpu = standin["launches"] > 0
                status = medvox.cli.main(["compare", file, file, "--device", "cuda"])
            print(len(found["stats_by_cases"]), on_gpu, status == 0)

        for standin["compute_capability_1"] in 70, 90:
            in_child(attempt)
    """
    assert lines(script, HOOKS, **capabilities(70, 70)) == ["1 False False", "1 True True"]


def test_a_later_gpu_runs_the_ptx(standin):
    assert lines("print(outcome())", **capabilities(120, 120)) == ["1 found"]


def test_a_gpu_that_does_not_exist_is_named(cuda):
    assert lines("print(outcome('cuda:99'))")[0].startswith("no_gpu: there is no cuda:99")


def test_each_call_of_the_start_can_fail_once(standin, tmp_path):
    script = """
        def attempt():
            with standin.failing(nth) as failing:
                first = outcome("cuda:0")
            print(failing.call, first.split(":")[0], outcome(), sep=";")
            if failing.call == "cuLaunchKernel":
                open(last, "w").close()
        nth = 0
        while not os.path.exists(last):
            nth += 1
            in_child(attempt)
    """
    printed = lines(script, f"{HOOKS}last = {str(tmp_path / 'last')!r}\n")
    calls, first, second = zip(*(line.split(";") for line in printed), strict=True)
    assert {"cuInit", "cuDevicePrimaryCtxRetain", "cuModuleLoadData", "cuModuleGetFunction"} <= set(calls)
    survived = {call for call, status in zip(calls, first, strict=True) if status != "driver"}
    assert survived <= {"cuThreadExchangeStreamCaptureMode"}, "only restoring the mode is tried again"
    assert set(second) == {"1 found"}


@pytest.mark.parametrize(
    "parent", ["held = medvox.DeviceArray.from_host(labels); outcome()", "held = driver.cuInit(0)"]
)
def test_cuda_inherited_through_fork_is_refused(cuda, parent):
    script = f"""
        import ctypes
        driver = ctypes.CDLL("libcuda.so.1")
        {parent}
        def child():
            global held
            print(outcome(), outcome(None), sep="\\n")
            del held
            medvox.release_memory()
            medvox._native.context._contexts.clear()
            print(medvox.device_bytes(), medvox.devices())
        in_child(child)
        print(outcome())
    """
    refusal, *rest = lines(script)
    assert refusal.startswith("no_gpu: ") and "forked" in refusal and "spawn" in refusal
    assert rest == ["1 found", "0 ['cpu']", "1 found"]


def test_a_child_forked_before_any_gpu_call_can_use_the_gpu(cuda):
    assert lines("outcome(None); in_child(lambda: print(outcome()))") == ["1 found"]
