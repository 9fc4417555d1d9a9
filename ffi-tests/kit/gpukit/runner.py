"""Runs steps in other processes, against the clock.

A process is given a list of steps, since starting CUDA or importing torch takes seconds. If it crashes, hangs or gives
up, the step that it was at has failed, and a new process takes the rest of the list.
"""

import signal
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from .child import Child
from .records import Record, Role
from .report import Report

POLL_SECONDS = 0.02
LEAST_SECONDS = 1.0  # with less time left, no process is started


@dataclass(frozen=True)
class Batch:
    """Steps that may share a process."""

    steps: Sequence[str]
    command: Sequence[str]
    limit: float  # seconds for each step
    start_up: float = 0  # more seconds for the first step of each process
    role: Role = "needed"
    variables: Mapping[str, str] = field(default_factory=dict)
    sends_events: bool = True  # if not, the exit status is the outcome
    review: Callable[[Record, str], None] | None = None  # amends a process's last step, given the whole output


class Runner:
    def __init__(self, report: Report, work: Path, seconds: float) -> None:
        self.report, self.work = report, work
        self.deadline = time.monotonic() + seconds
        self.interrupted = threading.Event()

    def plan(self, batches: Sequence[Batch]) -> None:
        """Lists steps in the report before they run, so that a run which is cut short shows what it left out."""
        self.report.put(Record(step, batch.role) for batch in batches for step in batch.steps)

    def skip(self, batches: Sequence[Batch], reason: str) -> None:
        self.report.put(Record(step, batch.role, "skipped", reason) for batch in batches for step in batch.steps)

    def part(self, share: float) -> float:
        """The time at which `share` of what is left will have passed."""
        now = time.monotonic()
        return now + share * (self.deadline - now)

    def run(self, batches: Sequence[Batch], share: float = 1.0, processes: int = 1) -> None:
        """Takes at most `share` of the time that is left, with so many processes at once."""
        self.plan(batches)
        end = self.part(share)
        with ThreadPoolExecutor(processes) as pool:
            list(pool.map(lambda batch: self._run_batch(batch, end), batches))

    def _run_batch(self, batch: Batch, end: float) -> None:
        left = list(batch.steps)
        while left and not self.interrupted.is_set() and time.monotonic() + LEAST_SECONDS < end:
            left = left[self._run_process(batch, left, end) :]
        self.report.put(Record(step, batch.role, reason=self._why_stopped()) for step in left)

    def _run_process(self, batch: Batch, steps: Sequence[str], end: float) -> int:
        """Returns how many of the steps it has dealt with, which is at least one."""
        try:
            child = Child(batch.command, steps, batch.variables, self.work)
        except OSError as error:
            self._publish(Record(steps[0], batch.role, "failed", f"its process cannot start: {error}"))
            return 1
        try:
            for count, step in enumerate(steps, start=1):
                record = Record(step, batch.role, reason="it had not ended")
                self.report.put([Record(step, batch.role, reason=record.reason)])
                start, limit = time.monotonic(), batch.limit + (batch.start_up if count == 1 else 0)
                goes_on = self._follow(child, record, min(start + limit, end))
                record.seconds = round(time.monotonic() - start, 2)
                if not goes_on or count == len(steps):
                    break
                self._publish(record)
            status = child.status()
        finally:
            child.stop()
        output = child.output()
        if status is not None:
            _judge_exit(record, status, output, batch.sends_events)
        elif record.seconds >= limit:
            record.end("failed", f"it was stopped after {limit:.0f} s")
        elif record.outcome != "failed":
            record.end("unfinished", self._why_stopped())
        if batch.review:
            try:
                batch.review(record, output)
            except Exception as error:  # another version of a tool may print anything
                record.end("failed", f"its output cannot be read: {error!r}")
        self.report.log(", ".join(steps[:count]), output)
        self._publish(record)
        return count

    def _follow(self, child: Child, record: Record, end: float) -> bool:
        """Waits until the child turns to its next step (true), or has exited, or the time is up."""
        while True:
            # In this order, no event of a child that has exited is missed.
            has_exited, event = child.status() is not None, child.inbox.take()
            if event:
                record.facts.update(event.facts)
                if event.outcome != "unfinished":
                    record.end(event.outcome, event.reason)
                if event.goes_on:
                    return True
            elif has_exited or time.monotonic() >= end or self.interrupted.wait(POLL_SECONDS):
                return False

    def _why_stopped(self) -> str:
        return "the run was interrupted" if self.interrupted.is_set() else "the time ran out"

    def _publish(self, record: Record) -> None:
        self.report.put([record])
        print(f"{record.outcome:10} {record.name}", flush=True)


def _judge_exit(record: Record, status: int, output: str, sends_events: bool) -> None:
    """A process that ends badly fails its last step, even one that had passed."""
    if record.outcome == "failed" or (status == 0 and record.outcome != "unfinished"):
        return
    if status == 0 and not sends_events:
        record.end("passed", "")
    elif status < 0:
        record.end("failed", f"its process was killed by signal {-status} ({signal.strsignal(-status)})")
    else:
        last_line = output.strip().rpartition("\n")[2]
        record.end("failed", f"its process ended with status {status}: {last_line or 'no message'}")
