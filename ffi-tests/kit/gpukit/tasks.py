"""What a worker does for each task's name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import checks, workload
from .bench import Bench
from .catalogue import DRY_RUN_PEERS, PEERS
from .driver import is_standin
from .events import Facts, Task


def _save(make: Callable[[bool], workload.Workload], work: Path, _: str, facts: Facts) -> None:
    made = make(is_standin())
    made.save(work)
    facts["description"] = made.description


def find(name: str, work: Path, scans: Path) -> Task:
    if name == "phantom":
        return partial(_save, workload.from_phantom, work)
    if name == "scans":
        return partial(_save, partial(workload.from_scans, scans), work)
    if name == "check":
        return partial(checks.check, checks.cases(checks.DRY_RUN_SHAPE if is_standin() else checks.SHAPE))
    bench = Bench(work)
    if name in (*PEERS, *DRY_RUN_PEERS):
        return partial(bench.peer, name)
    return {"job": bench.time_medvox, "kernels": bench.kernels, "profile": bench.profile}[name]
