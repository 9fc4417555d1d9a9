"""The steps of each command, in order, with their limits in seconds."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from . import layout, tools
from .catalogue import DRY_RUN_PEERS, JOBS, OPERATIONS, PEERS
from .records import Role
from .runner import Batch, Runner

PYTEST = (sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "-p", "gpukit.pytest_plugin")

# Each gets a process, since frameworks hold on to memory and choose their allocator once.
FRAMEWORKS = ("allocator", "jax", "numba", "cupy", "torch")
FRAMEWORK_FILE = "test_python_gpu_frameworks"
STREAM_FILES = ("test_gpu_streams", "test_python_streams", "test_gpu_scale", "test_monai_gpu")


@dataclass(frozen=True)
class Options:
    scans: Path | None
    only: Sequence[str]
    cases: str
    processes: int

    def chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.only or name in self.only]


def _worker(
    runner: Runner, task: str, steps: Sequence[str], limit: float, start_up: float = 0, role: Role = "needed"
) -> Batch:
    command = (sys.executable, "-m", "gpukit.worker", task, str(runner.work))
    return Batch(steps, command, limit, start_up, role)


def _under(tool: Sequence[str], batch: Batch) -> Batch:
    return replace(batch, command=(*tool, *batch.command))


def _pytest(step: str, file: str, *arguments: str, limit: float) -> Batch:
    return Batch([step], (*PYTEST, str(layout.test_file(file)), *arguments), limit)


def survey(runner: Runner) -> bool:
    """Whether there is a GPU, and the library loads."""
    runner.run([_worker(runner, "machine", ["setup/machine"], 90, role="setup")])
    return runner.report.has_passed("setup/machine")


def _prepare_workload(runner: Runner, options: Options) -> None:
    """Scans that cannot be used fail the run, but the phantom still gives it times."""
    if options.scans and "setup/scans" not in runner.report.records:
        batch = _worker(runner, "scans", ["setup/scans"], 90, role="setup")
        runner.run([replace(batch, command=(*batch.command, str(options.scans)))], share=0.5)
    if not (runner.report.has_passed("setup/scans") or runner.report.has_passed("setup/phantom")):
        runner.run([_worker(runner, "phantom", ["setup/phantom"], 60, role="setup")], share=0.5)


def quick(runner: Runner, options: Options) -> None:
    jobs = options.chosen(JOBS)
    checks = [_worker(runner, "check", [f"check/{name}" for name in options.chosen(OPERATIONS)], 20, 15)]
    timings = [_worker(runner, "job", [f"job/{name}"], 35) for name in jobs]
    kernels = [_worker(runner, "kernels", [f"kernels/{name}" for name in jobs], 10, 60, "extra")]
    titles = DRY_RUN_PEERS if runner.report.is_dry_run() else PEERS
    peers = [_worker(runner, title, [f"{title}/{name}" for name in jobs], 30, 60, "extra") for title in titles]
    runner.plan([*checks, *timings, *kernels, *peers])
    runner.run(checks, share=0.3)
    _prepare_workload(runner, options)
    runner.run(timings)
    runner.run(kernels, share=0.3)
    for index, peer in enumerate(peers):
        runner.run([peer], share=1 / (len(peers) - index))


def _collect(runner: Runner, group: str, variables: dict[str, str]) -> list[str]:
    """The files that have tests for the GPU."""
    step = f"setup/{group}"
    command = (*PYTEST, "-qq", "--collect-only", "-k", "cuda or gpu")
    runner.run([Batch([step], command, 180, role="setup", variables=variables)], share=0.5)
    return list(runner.report.facts(step).get("files", []))


def tests(runner: Runner, options: Options) -> None:
    files = [file for file in _collect(runner, "tests", {}) if file not in (FRAMEWORK_FILE, *STREAM_FILES)]
    batches = [_pytest(f"tests/{file}", file, "-k", "cuda or gpu", limit=300) for file in options.chosen(files)]
    runner.run(batches, processes=options.processes)


def frameworks(runner: Runner, options: Options) -> None:
    batches = [_pytest(f"frameworks/{file}", file, limit=150) for file in options.chosen(STREAM_FILES)]
    for index, word in enumerate(FRAMEWORKS):
        # The last takes whatever is left, so each test runs exactly once.
        terms = [f"not {earlier}" for earlier in FRAMEWORKS[:index]] + [word] * (word != FRAMEWORKS[-1])
        if options.chosen([word, FRAMEWORK_FILE]):
            batches.append(_pytest(f"frameworks/{word}", FRAMEWORK_FILE, "-k", " and ".join(terms), limit=150))
    examples = _examples(runner, options)
    runner.plan([*batches, *examples])
    if runner.report.is_dry_run():
        runner.skip(examples, "the CUDA runtime needs NVIDIA's driver")
    else:
        runner.run(examples, share=0.2)
    runner.run(batches)


def _examples(runner: Runner, options: Options) -> list[Batch]:
    # They ask for the library by its soname. The link is made here, since not every way of copying a kit keeps one.
    os.symlink(layout.LIBRARY, runner.work / "libmedvox.so.1")
    variables = {"LD_LIBRARY_PATH": layout.prepended("LD_LIBRARY_PATH", runner.work)}
    return [
        Batch([f"frameworks/{path.name}"], [str(path)], 30, variables=variables, sends_events=False)
        for path in sorted(layout.KIT.glob("examples/*"))
        if options.chosen([path.name])
    ]


def _why_not(runner: Runner, tool: str, path: str | None) -> str:
    if runner.report.is_dry_run():
        return f"{tool} needs NVIDIA's driver"
    return "" if path else f"{tool} is not on PATH, nor in CUDA_HOME"


def sanitize(tool: str, runner: Runner, options: Options) -> None:
    """The checks of `quick`, and then a few cases of each test of the kernels."""
    program = layout.find_tool("compute-sanitizer")
    variables = {"MEDVOX_EXACT_SCRATCH": "1", "MEDVOX_KERNEL_CASES": options.cases}

    def watched(batch: Batch) -> Batch:
        batch = _under(tools.sanitizer_command(program or "", tool), batch)
        return replace(batch, variables=variables, review=tools.review_sanitizer)

    checks = [watched(_worker(runner, "check", [f"{tool}/{name}"], 120)) for name in options.chosen(OPERATIONS)]
    if reason := _why_not(runner, "compute-sanitizer", program):
        runner.skip([Batch([f"{tool}/everything"], [], 0)], reason)
        return
    runner.run(checks, share=0.5, processes=options.processes)
    files = options.chosen(_collect(runner, tool, variables))
    runner.run([watched(_pytest(f"{tool}/{file}", file, limit=240)) for file in files], processes=options.processes)


def profile(runner: Runner, options: Options) -> None:
    """One call of each job, under Nsight Compute or else Nsight Systems."""
    batches = [_worker(runner, "profile", [f"profile/{name}"], 90) for name in options.chosen(JOBS)]
    ncu, nsys = layout.find_tool("ncu"), layout.find_tool("nsys")
    if reason := _why_not(runner, "ncu or nsys", ncu or nsys):
        runner.skip(batches, reason)
        return
    runner.plan(batches)
    _prepare_workload(runner, options)
    if ncu:
        command, review = tools.ncu_command(ncu), tools.review_ncu
    else:
        command, review = tools.nsys_command(nsys or "", runner.work), tools.review_nsys
    runner.run([replace(_under(command, batch), review=review) for batch in batches])


class Command(NamedTuple):
    run: Callable[[Runner, Options], None]
    summary: str


COMMANDS = {
    "quick": Command(quick, "check every operation against the CPU, and time the jobs beside their peers"),
    "tests": Command(tests, "the library's tests that use the GPU"),
    "frameworks": Command(frameworks, "streams, torch, CuPy, JAX, Numba, MONAI, allocators, 2^31 voxels, examples"),
    **{
        tool: Command(partial(sanitize, tool), f"the kernels under compute-sanitizer's {tool}")
        for tool in ("memcheck", "racecheck", "synccheck", "initcheck")
    },
    "profile": Command(profile, "each job's kernels under ncu, or else nsys"),
}
