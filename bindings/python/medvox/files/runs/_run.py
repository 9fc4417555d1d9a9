"""Runs a function on each case, and keeps account of every case whatever happens."""

from __future__ import annotations

import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from tqdm import tqdm

from ..._errors import ArgumentError, Error
from ..._native.convert import integer
from .._results import Interrupted, Problem, Result
from ..formats._read import printable
from ._cases import Case, Plan

_Value = TypeVar("_Value")
_Result = TypeVar("_Result", bound=Result)


def account(result: Result) -> dict[str, Any]:
    """The part that every saved summary has."""
    return {
        "partial": result.partial,
        "interrupted": bool(result.not_run),
        "failed_cases": [{"case": case, "cause": message} for case, message in result.failed],
        "not_run": result.not_run,
        "warnings": [{"case": case, "message": message} for case, message in result.warnings],
    }


@contextmanager
def saving() -> Iterator[list[int]]:
    """Holds back one Ctrl-C, which would lose a whole run just before it is saved. `concluded` takes the list."""
    held: list[int] = []

    def hold(number: int, _: object) -> None:
        if held:
            raise KeyboardInterrupt
        held.append(number)

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    interrupting = [number for number in numbers if signal.getsignal(number) is signal.default_int_handler]
    try:
        for number in interrupting:
            signal.signal(number, hold)
        yield held
    finally:
        for number in interrupting:
            signal.signal(number, signal.default_int_handler)


def concluded(result: _Result, held: list[int]) -> _Result:
    """The last step of a run, once all is saved."""
    if result.not_run or held:
        raise Interrupted(result)
    if result.failed:
        first = result.failed[0]
        warnings.warn(f"{len(result.failed)} of the cases failed, first {first.case}: {first.message}", stacklevel=3)
    return result


def refuse_unknown(function: str, options: Iterable[str], known: Iterable[str]) -> None:
    if unknown := set(options).difference(known):
        raise ArgumentError(f"{min(unknown)} is not an option of medvox.files.{function}")


def worker_count(workers: int | None) -> int:
    """Two at least, so that one reads while the other computes. Eight at most, since each holds a case in memory."""
    if workers is not None:
        return integer("workers", workers, least=1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(max(cores, 2), 8)


def together(calls: Sequence[Callable[[], _Value]]) -> list[_Value]:
    """The results of calls that run side by side, such as those that read the files of one case."""
    with ThreadPoolExecutor(4) as pool:
        others = [pool.submit(call) for call in calls[1:]]
        return [calls[0](), *(other.result() for other in others)]


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"


def _attempt(work: Callable[[Case], tuple[_Value, Sequence[str]]], case: Case) -> tuple[_Value, Sequence[str]] | str:
    """A failure comes back as text: an exception's traceback would keep the case's voxels alive."""
    try:
        return work(case)
    except Exception as error:
        return _cause(error)


def _collect(executor: Executor, work: Any, cases: list[Case], record: Callable[[int, Any], None]) -> None:
    """Submits every case. The executor's workers bound the memory, since a case that waits is only its paths."""
    futures: dict[Future[Any], int] = {}
    done: SimpleQueue[Future[Any]] = SimpleQueue()

    def take(future: Future[Any]) -> None:
        try:
            outcome = future.result()
        except Exception as error:  # a worker was lost for good
            outcome = _cause(error)
        record(futures[future], outcome)

    try:
        for index, case in enumerate(cases):
            try:
                future = executor.submit(_attempt, work, case)
            except Exception as error:
                record(index, _cause(error))
                continue
            futures[future] = index
            future.add_done_callback(done.put)
        left = len(futures)
        while left:
            try:
                take(done.get(timeout=0.2))  # The signal may reach another thread, which would not wake this one.
                left -= 1
            except Empty:
                pass
    except KeyboardInterrupt:
        for future in [future for future in reversed(futures) if not future.cancel() and future.done()]:
            take(future)
        raise


def run(
    work: Callable[[Case], tuple[_Value, Sequence[str]]],
    plan: Plan,
    executor: Executor | None,
    workers: int,
    progress: bool,
) -> tuple[list[tuple[Case, _Value]], Result]:
    """The value of each finished case in the plan's order, and the account. `work` also returns the case's warnings.

    Without an executor the cases run on `workers` threads, or with 0, on the calling one.
    """
    outcomes: dict[int, tuple[_Value, Sequence[str]] | str] = {}
    own = ThreadPoolExecutor(workers) if executor is None and workers else None
    bar = tqdm(total=len(plan.cases), unit="case", leave=False, disable=None if progress else True)

    def record(index: int, outcome: Any) -> None:
        outcomes[index] = outcome
        bar.update(len(outcomes) - bar.n)

    try:
        if chosen := executor or own:
            _collect(chosen, work, plan.cases, record)
        else:
            for index, case in enumerate(plan.cases):
                record(index, _attempt(work, case))
    except KeyboardInterrupt:
        pass  # `concluded` raises it again
    finally:
        bar.close()
        if own:
            own.shutdown(wait=False, cancel_futures=True)

    values, failed, not_run, notes = [], list(plan.failed), [], list(plan.warnings)
    for index, case in enumerate(plan.cases):
        outcome = outcomes.get(index)
        if outcome is None:
            not_run.append(case.name)
        elif isinstance(outcome, str):
            failed.append(Problem(case.name, outcome))
        else:
            values.append((case, outcome[0]))
            notes += [Problem(case.name, message) for message in outcome[1]]
    failed, notes = ([Problem(case, printable(message)) for case, message in each] for each in (failed, notes))
    return values, Result([case.name for case, _ in values], failed, not_run, notes)
