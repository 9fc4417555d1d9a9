"""Times work on the default stream, with the device's part and the host's apart.

Two events round a call also count the time that the host takes to reach its first launch. So the device is first given
a few milliseconds of other work, a head start, during which the host enqueues the first event and the call's launches.
The events then span the device's work alone, unless the call waits for the device on its way.
"""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

import medvox

from .driver import Driver

Work = Callable[[], object]

# Several times any GPU's L2 cache, so that filling it leaves no input there.
FLUSH_BYTES = 256 << 20
HEAD_START_MS = 3.0
# An idle GPU lowers its clocks. This is some 40 ms of work for the fastest.
WAKING_FLUSHES = 500
# A series ends at this many runs, or once it has taken this long.
MOST_RUNS, ENOUGH_SECONDS = 25, 0.3
# Beside a call this long, the host's lead is nothing.
SLOW_MS = 100


class Run(NamedTuple):
    call_ms: float
    device_ms: float
    waits: bool  # whether the device had reached the call's work by the time that it returned


class Timing(NamedTuple):
    call_ms: float
    device_ms: float
    host_ms: float
    waits: bool
    least_call_ms: float
    most_call_ms: float
    runs: int


def address(array: medvox.DeviceArray) -> int:
    return int(array.__cuda_array_interface__["data"][0])


class Clock:
    def __init__(self, driver: Driver, flush_bytes: int = FLUSH_BYTES) -> None:
        self._driver, self._start, self._stop = driver, driver.new_event(), driver.new_event()
        self._buffer = medvox.DeviceArray.empty(flush_bytes, "uint8")
        self._flush_address, self._flush_bytes = address(self._buffer), flush_bytes
        for _ in range(WAKING_FLUSHES):
            self.flush()

    def flush(self) -> None:
        self._driver.fill(self._flush_address, 1, self._flush_bytes)

    def measure(self, work: Work) -> Timing:
        """Medians. `work` must have run before, so that its kernels are loaded and its memory is at hand."""
        plain = self._series(work, head_start=0)
        calls = [run.call_ms for run in plain]
        call_ms = statistics.median(calls)
        led = plain if call_ms > SLOW_MS else self._series(work, self._flushes_for_head_start())
        device_ms = statistics.median(run.device_ms for run in led)
        waits = 2 * sum(run.waits for run in led) > len(led)
        return Timing(call_ms, device_ms, max(call_ms - device_ms, 0), waits, min(calls), max(calls), len(calls))

    def copy_ms(self, moved: int) -> float:
        """The device's time for a copy that reads and writes `moved` bytes in all."""
        size = max(moved // 2, 1)
        to, source = (medvox.DeviceArray.empty(size, "uint8") for _ in range(2))
        ends = address(to), address(source)
        self._driver.fill(ends[1], 1, size)
        self._driver.copy(*ends, size)
        return self.measure(lambda: self._driver.copy(*ends, size)).device_ms

    def _flushes_for_head_start(self) -> int:
        one = min(self._run(self.flush, head_start=1).device_ms for _ in range(2))
        return min(int(HEAD_START_MS / max(one, 1e-3)) + 1, 100)

    def _series(self, work: Work, head_start: int) -> list[Run]:
        runs: list[Run] = []
        end = time.perf_counter() + ENOUGH_SECONDS
        while not runs or (len(runs) < MOST_RUNS and time.perf_counter() < end):
            runs.append(self._run(work, head_start))
        return runs

    def _run(self, work: Work, head_start: int) -> Run:
        """`head_start` counts flushes. With one, the host's time includes them, and is of no use."""
        driver = self._driver
        self.flush()
        driver.synchronize()
        for _ in range(head_start):
            self.flush()
        driver.record(self._start)
        began = time.perf_counter()
        result = work()
        driver.record(self._stop)
        waits = driver.has_happened(self._start)
        driver.synchronize()
        call_ms = 1000 * (time.perf_counter() - began)
        del result  # only now, since freeing it may wait for the device
        return Run(call_ms, driver.milliseconds(self._start, self._stop), waits)
