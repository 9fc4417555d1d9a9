"""Runs a function on each case, and keeps account of every case whatever happens."""

from __future__ import annotations

import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from tqdm import tqdm

from ..._errors import ArgumentError, Error
from ..._native.convert import integer
from .._results import Interrupted, Problem, Result
from ..formats._formats import printable
from ..layouts._cases import Case, Plan
from ._journal import Journal

_Value = TypeVar("_Value")
_Result = TypeVar("_Result", bound=Result)

#: Gives a case's value, made of what JSON can hold, and its warnings.
Work = Callable[[Case], tuple[Any, Sequence[str]]]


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


def _attempt(work: Work, case: Case) -> tuple[Any, Sequence[str]] | str:
    """A failure comes back as text: an exception's traceback would keep the case's voxels alive."""
    try:
        return work(case)
    except Exception as error:
        return _cause(error)


def _collect(executor: Executor, work: Work, cases: dict[int, Case], record: Callable[[int, Any], None]) -> None:
    """Submits every case. The executor's workers bound the memory, since a case that waits is only its paths."""
    futures: dict[Future[Any], int] = {}
    done: SimpleQueue[Future[Any]] = SimpleQueue()

    def take(future: Future[Any]) -> None:
        try:
            outcome = future.result()
        except Exception as error:  # a worker was lost for good
            outcome = _cause(error)
        record(futures[future], outcome)
        del futures[future]

    try:
        for index, case in cases.items():
            try:
                future = executor.submit(_attempt, work, case)
            except Exception as error:
                record(index, _cause(error))
                continue
            futures[future] = index
            future.add_done_callback(done.put)
        while futures:
            with suppress(Empty):
                take(done.get(timeout=0.2))  # The signal may reach another thread, which would not wake this one.
    except KeyboardInterrupt:
        for future in [future for future in reversed(futures) if not future.cancel() and future.done()]:
            take(future)
        raise
    finally:
        for future in futures:
            future.cancel()


@dataclass(frozen=True)
class Runner:
    """Without an executor the cases run on `workers` threads, or with 0, on the calling one."""

    journal: Journal
    executor: Executor | None
    workers: int
    progress: bool

    def _work_off(self, work: Work, cases: dict[int, Case], record: Callable[[int, Any], None]) -> None:
        own = ThreadPoolExecutor(self.workers) if self.executor is None and self.workers else None
        try:
            if chosen := self.executor or own:
                _collect(chosen, work, cases, record)
            else:
                for index, case in cases.items():
                    record(index, _attempt(work, case))
        except KeyboardInterrupt:
            self.journal.is_needed = True  # `concluded` raises it again
        finally:
            if own:
                own.shutdown(wait=False, cancel_futures=True)

    def run(
        self,
        work: Work,
        plan: Plan,
        step: str = "",
        still_holds: Callable[[Any], bool] | None = None,
        check: Callable[[Case, Any], None] | None = None,
    ) -> tuple[list[tuple[Case, str]], Result]:
        """Each finished case in the plan's order, with its key in the journal; and the account.

        Args:
            step: Tells apart two passes over one case.
            still_holds: Whether a value of an earlier run can be taken up.
            check: Sees each new value, and may end the run with an error.
        """
        journal, keys = self.journal, [self.journal.key(case, step) for case in plan.cases]
        notes: dict[int, Sequence[str]] = {}
        causes: dict[int, str] = {}
        for index, key in enumerate(keys):
            if key in journal:
                value, messages = journal.entry(key)
                if still_holds is None or still_holds(value):
                    notes[index] = messages
        bar = tqdm(
            total=len(keys), initial=len(notes), unit="case", leave=False, disable=None if self.progress else True
        )

        def record(index: int, outcome: Any) -> None:
            if isinstance(outcome, str):
                causes[index] = outcome
            else:
                if check is not None:
                    check(plan.cases[index], outcome[0])
                journal.add(keys[index], *outcome)
                notes[index] = outcome[1]
            bar.update(len(notes) + len(causes) - bar.n)

        with bar:
            self._work_off(work, {index: case for index, case in enumerate(plan.cases) if index not in notes}, record)
        return [(plan.cases[index], keys[index]) for index in sorted(notes)], _account(plan, notes, causes)


def _account(plan: Plan, notes: dict[int, Sequence[str]], causes: dict[int, str]) -> Result:
    names = [case.name for case in plan.cases]
    failed = [*plan.failed, *((names[index], causes[index]) for index in sorted(causes))]
    warned = [*plan.warnings, *((names[index], message) for index in sorted(notes) for message in notes[index])]
    return Result(
        finished=[names[index] for index in sorted(notes)],
        failed=[Problem(case, printable(message)) for case, message in failed],
        not_run=[name for index, name in enumerate(names) if index not in notes and index not in causes],
        warnings=[Problem(case, printable(message)) for case, message in warned],
        skipped=tuple(plan.skipped),
    )
