"""Checks and times one job, by medvox or by a peer. Nothing is timed before its result has proved right."""

import time
from collections import defaultdict
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import medvox

from . import peers
from .driver import Driver, is_standin
from .events import Facts, Mismatch, Skip
from .jobs import JOBS, Job
from .peers.peer import Answer, Attempt, Peer, imported
from .results import ARRAY, BIT_EQUAL, Columns, Tolerance, columns, difference
from .timing import Clock, Work, address
from .workload import Workload, from_phantom

# A peer that works label by label is stopped at the first label after this, and its time is then a lower bound.
PEER_SECONDS = 3.0


class Bench:
    def __init__(self, folder: Path) -> None:
        self._folder, self._dry_run = folder, is_standin()
        self._driver = Driver()
        self._peers: dict[str, Peer] = {}

    @cached_property
    def _clock(self) -> Clock:
        return Clock(self._driver)

    def _job(self, name: str) -> Job:
        return JOBS[name](Workload.load(self._folder))

    def _on_device(self, job: Job, want: Columns) -> Work:
        """The job's call on device arrays. An output starts as NaN, so that a voxel which is never written shows."""
        call = partial(job.call, *map(medvox.DeviceArray.from_host, job.arrays))
        if not job.takes_out:
            return call
        out = medvox.DeviceArray.empty(want[ARRAY].shape, want[ARRAY].dtype)
        self._driver.fill(address(out), 0xFF, want[ARRAY].nbytes)
        return partial(call, out=out)

    def _warm(self, name: str) -> Work:
        job = self._job(name)
        work = self._on_device(job, columns(job.call(*job.arrays)) if job.takes_out else {})
        work()
        self._driver.synchronize()
        return work

    def time_medvox(self, name: str, facts: Facts) -> None:
        job = self._job(name)
        want = columns(job.call(*job.arrays))
        work = self._on_device(job, want)
        first = columns(work())
        if fault := difference(first, want, Tolerance()):
            raise Mismatch(f"not as on the CPU: {fault}")
        read = job.bytes_read or sum(array.nbytes for array in job.arrays)
        facts.update(bytes=read + sum(array.nbytes for array in want.values()), kept_bytes=medvox.device_bytes())
        if not self._dry_run:
            facts.update(self._clock.measure(work)._asdict(), copy_ms=self._clock.copy_ms(facts["bytes"]))
        if fault := difference(columns(work()), first, BIT_EQUAL):
            raise Mismatch(f"not as in its first run: {fault}")

    def profile(self, name: str, _: Facts) -> None:
        """One call, for a profiler that waits to be started."""
        work = self._warm(name)
        self._driver.call("cuProfilerStart")
        work()
        self._driver.synchronize()
        self._driver.call("cuProfilerStop")

    def kernels(self, name: str, facts: Facts) -> None:
        """The time of each kernel and copy, from torch's profiler, which sees all of a process's work on the GPU."""
        if self._dry_run:
            raise Skip("torch's profiler needs NVIDIA's driver")
        torch = imported("torch")
        peers.require_gpu(torch)
        work = self._warm(name)
        runs = sorted((self._trace(torch, work) for _ in range(3)), key=lambda run: sum(run.values()))
        if not runs[1]:
            raise Skip("torch's profiler saw no work on the GPU")
        facts.update(busy_ms=sum(runs[1].values()), kernel_ms=runs[1])

    def _trace(self, torch: Any, work: Work) -> dict[str, float]:
        self._clock.flush()
        self._driver.synchronize()
        activities = [torch.profiler.ProfilerActivity.CPU, torch.profiler.ProfilerActivity.CUDA]
        with torch.profiler.profile(activities=activities) as trace:
            # The profiler drops work that seems to lie outside its window, and the two clocks differ a little.
            time.sleep(0.005)
            work()
            self._driver.synchronize()
            time.sleep(0.005)
        milliseconds: dict[str, float] = defaultdict(float)
        for event in trace.events():
            if event.device_type == torch.autograd.DeviceType.CUDA:
                milliseconds[event.name] += event.time_range.elapsed_us() / 1000
        return dict(milliseconds)

    def peer(self, title: str, name: str, facts: Facts) -> None:
        """A peer is held to the CPU path's result, to which the job's own step holds the GPU's."""
        if title not in self._peers:
            self._peers[title] = peers.load(title, self._dry_run)
        peer = self._peers[title]
        if not self._dry_run:
            # Compiling and loading its kernels must not count against it, so it first does a tiny case.
            list(peer.prepare(JOBS[name](from_phantom(dry_run=True))).answers())
        job = self._job(name)
        attempt = peer.prepare(job)
        answers, stopped_at_ms = self._try(attempt)
        if stopped_at_ms:
            # Some kernels serve large arrays alone, and were still being compiled.
            answers, stopped_at_ms = self._try(attempt)
        if not answers:
            raise Skip("no label is in both maps")
        attempt.check(answers)
        facts.update(answers_checked=len(answers), note=peer.note(job), stopped_early=bool(stopped_at_ms))
        del answers
        if stopped_at_ms:
            facts["call_ms"] = stopped_at_ms
        elif not self._dry_run:
            facts.update(self._clock.measure(lambda: list(attempt.answers()))._asdict())

    def _try(self, attempt: Attempt) -> tuple[list[Answer], float | None]:
        """The answers that come in time, and how long they took if the peer was stopped."""
        answers, began = [], time.perf_counter()
        for answer in attempt.answers():
            answers.append(answer)
            took = time.perf_counter() - began
            if took > PEER_SECONDS and not answer.is_whole() and not self._dry_run:
                return answers, 1000 * took
        return answers, None
