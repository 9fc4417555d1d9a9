"""What a dry run cannot reach: the clock, the table of times, and the tools' output. All figures are made up."""

import numpy as np
import pytest

import medvox
from gpukit import text, timing, tools
from gpukit.driver import Driver
from gpukit.events import Mismatch
from gpukit.peers.peer import Answer, Attempt
from gpukit.records import Record
from gpukit.results import Tolerance, difference


class ModelDriver:
    """A host and one stream, each with a clock of its own in ms. Memory moves at a million bytes a ms."""

    def __init__(self):
        self.host, self.idle_at, self.events = 0.0, 0.0, []

    def launch(self, ms):
        self.idle_at = max(self.idle_at, self.host) + ms

    def synchronize(self):
        self.host = max(self.host, self.idle_at)

    def fill(self, address, byte, size):
        self.launch(size / 1e6)

    def copy(self, to, source, size):
        self.launch(2 * size / 1e6)

    def new_event(self):
        self.events.append(None)
        return len(self.events) - 1

    def record(self, event):
        self.events[event] = max(self.idle_at, self.host)

    def has_happened(self, event):
        return self.events[event] <= self.host

    def milliseconds(self, start, stop):
        return self.events[stop] - self.events[start]


@pytest.fixture
def driver(monkeypatch):
    driver = ModelDriver()
    monkeypatch.setattr(timing.time, "perf_counter", lambda: driver.host / 1000)
    return driver


@pytest.mark.parametrize(("waits", "call", "device"), [(False, 0.35, 0.25), (True, 0.4, 0.3)])
def test_the_hosts_lead_does_not_count_against_the_device(driver, waits, call, device):
    def work():
        driver.host += 0.1
        driver.launch(0.25)
        if waits:
            driver.synchronize()
            driver.host += 0.05

    found = timing.Clock(driver, flush_bytes=100_000).measure(work)
    assert found[:4] == (pytest.approx(call), pytest.approx(device), pytest.approx(0.1), waits)


def test_a_slow_call_runs_once(driver):
    found = timing.Clock(driver, flush_bytes=100_000).measure(lambda: driver.launch(2000))
    assert (found.runs, found.device_ms) == (1, pytest.approx(2000)) and driver.host < 4000


def test_the_clock_drives_the_stand_in_and_sees_which_calls_wait(monkeypatch):
    monkeypatch.setattr(Driver, "milliseconds", lambda *_: 1.0)  # the stand-in keeps no time
    monkeypatch.setattr(timing, "SLOW_MS", 0)
    clock, labels = timing.Clock(Driver(), flush_bytes=64), medvox.DeviceArray.from_host(np.eye(4, dtype=np.uint8))
    out = medvox.pad(labels, 1)
    assert not clock.measure(lambda: medvox.pad(labels, 1, out=out)).waits
    assert clock.measure(lambda: medvox.components(labels)).waits
    assert clock.copy_ms(100) == 1


def test_the_copy_moves_as_many_bytes(driver):
    assert timing.Clock(driver, flush_bytes=100_000).copy_ms(500_000) == pytest.approx(0.5)


def test_the_best_peer_is_the_fastest_that_was_right():
    def timed(name, call, outcome="passed", **facts):
        facts = {"call_ms": call, "device_ms": 0.8 * call, "host_ms": 0.2 * call, "waits": False, **facts}
        return name, Record(name, outcome=outcome, facts={"stopped_early": False, **facts})

    records = [
        timed("job/compare", 0.5, waits=True, copy_ms=0.1),
        timed("job/extract", 0.25, copy_ms=0.18),
        timed("job/score", 7.777, "failed", copy_ms=0.1),
        ("kernels/compare", Record("kernels/compare", outcome="passed", facts={"busy_ms": 0.3})),
        timed("torch/compare", 1, "failed"),
        timed("MONAI/compare", 3000, stopped_early=True),
        timed("torch/extract", 0.5),
        timed("CuPy/extract", 0.75),
    ]
    lines = [" ".join(line.split()) for line in text.render("", dict(records)).splitlines()]
    assert "compare 0.500 0.400* 0.100 0.300 0.100 0.25 MONAI >3000 >6000" in lines
    assert "extract 0.250 0.200 0.050 - 0.180 0.90 torch 0.500 2.00" in lines
    assert "extract 0.500 (0.400) 0.750 (0.600) -" in lines
    assert "7.777" not in "".join(lines)


@pytest.mark.parametrize(
    ("got", "want", "tolerance", "fault"),
    [
        ([np.nan, np.inf, 1 + 1e-12], [np.nan, np.inf, 1.0], Tolerance(), ""),
        ([1.0, np.nan], [1.0, 2.0], Tolerance(), "x differs in 1 of 2, first at [1]: nan, not 2.0"),
        ([2**60], [2**60 + 1], Tolerance(), "x differs"),
        (np.float32([1 + 2**-23]), np.float32([1]), Tolerance(), "x differs"),
        ([1], [1.0], Tolerance(), "x has type int64, not float64"),
        ([1], [1, 1], Tolerance(), "x has shape (1,), not (2,)"),
    ],
)
def test_results_are_held_to_the_cpus(got, want, tolerance, fault):
    found = difference({"x": np.asarray(got)}, {"x": np.asarray(want)}, tolerance)
    assert found.startswith(fault) and bool(found) == bool(fault)


@pytest.mark.parametrize("wrong", [Answer({"hd": 3.0}, {"label": 2}), Answer({"hd": 3.0}, {"label": 9})])
def test_a_peers_answer_is_held_to_its_own_row(wrong):
    attempt = Attempt(iter, {"label": np.array([1, 2]), "hd": np.array([3.0, 4.0])}, np.asarray)
    attempt.check([Answer({"hd": 3.0}, {"label": 1}), Answer({"hd": [3.0, 4.0]})])
    with pytest.raises(Mismatch, match="hd"):
        attempt.check([wrong])


BANNER = "========= COMPUTE-SANITIZER\n"
FINDING = ".========= Invalid __global__ read of size 4 bytes\n=========     at some_kernel+0x70 in some.cu:12\n"


@pytest.mark.parametrize(
    ("before", "output", "after", "reason"),
    [
        ("passed", "========= ERROR SUMMARY: 0 errors\n", "passed", ""),
        ("passed", "========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)\n", "passed", ""),
        ("failed", "========= ERROR SUMMARY: 0 errors\n", "failed", ""),
        ("passed", "========= RACECHECK SUMMARY: 1 hazard displayed (0 errors, 1 warning)\n", "failed", "1 hazard"),
        ("failed", FINDING + "========= ERROR SUMMARY: 3 errors\n", "failed", "size 4 bytes; at some_kernel"),
        ("unfinished", FINDING, "failed", "some.cu:12"),
        ("passed", "========= 1 passed =========\n", "failed", "no summary"),
        ("failed", "========= Error: Device not supported. Please refer\n", "skipped", "does not support"),
    ],
)
def test_a_sanitizer_must_say_that_it_found_nothing(before, output, after, reason):
    record = Record("memcheck/compare", outcome=before, reason="")
    tools.review_sanitizer(record, BANNER + output)
    assert record.outcome == after and reason in record.reason


NCU = """==PROF== Connected to process 7
"ID","Kernel Name","Section Name","Metric Name","Metric Unit","Metric Value","Rule Name"
"0","short","GPU Speed Of Light Throughput","Duration","ns","5,000",
"1","long","GPU Speed Of Light Throughput","Duration","ns","1,420,832",
"1","long","GPU Speed Of Light Throughput","DRAM Throughput","%","61.92",
"1","long","SpeedOfLight","","","","SOLBottleneck"
"1","long","Occupancy","Achieved Occupancy","%","n/a",
"""


def test_a_profile_lists_the_longest_launches():
    record = Record("profile/compare", outcome="passed")
    tools.review_ncu(record, NCU)
    lines = [line.split() for line in text.render("", {record.name: record}).splitlines()[-2:]]
    assert lines == [["compare:", "long", "1421", "62", "-", "-", "-"], ["compare:", "short", "5", "-", "-", "-", "-"]]


@pytest.mark.parametrize("review", [tools.review_ncu, tools.review_nsys])
@pytest.mark.parametrize("output", ["", "==ERROR== ERR_NVGPUCTRPERM"])
def test_a_profile_of_nothing_is_no_pass(review, output):
    record = Record("profile/compare", outcome="passed")
    review(record, output)
    assert record.outcome == "failed"
