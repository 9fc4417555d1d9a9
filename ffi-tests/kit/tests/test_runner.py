"""The supervisor, with small scripts as its workers."""

import json
import sys
import threading
import time
from pathlib import Path

import pytest

from gpukit.commands import PYTEST
from gpukit.report import Report
from gpukit.runner import Batch, Runner

# Each step's name says what it does.
WORKER = """
import atexit, os, subprocess, sys, time
from gpukit import events, worker

def task(subject, facts):
    facts["process"] = os.getpid()
    if subject == "crash": os.abort()
    if subject == "quit": os._exit(0)
    if subject == "raise": raise RuntimeError("lost")
    if subject == "wrong": raise events.Mismatch("4, not 5")
    if subject == "skip": raise events.Skip("no torch")
    if subject == "crash-at-exit": atexit.register(os.abort)
    if subject == "hang":
        print("helper", subprocess.Popen(["sleep", "600"]).pid)
        time.sleep(600)

worker._task = lambda *_: task
worker.main("", "")
"""


def batch(*subjects, limit=60, **options):
    return Batch([f"try/{subject}" for subject in subjects], [sys.executable, "-c", WORKER], limit, **options)


@pytest.fixture
def runner(tmp_path):
    return Runner(Report(tmp_path, ["try"]), tmp_path, 120)


def finished(runner, *batches):
    runner.run(batches)
    runner.report.end()
    return {record.subject: record for record in runner.report.records.values()}


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("crash", "signal 6"), ("quit", "status 0"), ("raise", "RuntimeError: lost"), ("wrong", "4, not 5")],
)
def test_a_fault_ends_one_step(runner, fault, reason):
    before, faulty, after = finished(runner, batch("before", fault, "after")).values()
    assert (before.outcome, faulty.outcome, after.outcome) == ("passed", "failed", "passed")
    assert reason in faulty.reason and reason in runner.report.text()
    assert (before.facts["process"] == after.facts["process"]) == (fault == "wrong")
    assert runner.report.verdict() == "failed"


def test_a_hang_is_stopped_with_its_helpers_and_shows_where(runner):
    steps = finished(runner, batch("before", "hang", "after", limit=2, start_up=60))
    assert [step.outcome for step in steps.values()] == ["passed", "failed", "passed"]
    assert steps["hang"].reason == "it was stopped after 2 s"
    log = runner.report.stem.with_suffix(".log").read_text()
    assert "in task" in log
    helper = Path(f"/proc/{log.split('helper ')[1].split()[0]}/status")
    assert not helper.exists() or "zombie" in helper.read_text()


def test_a_crash_at_exit_fails_the_last_step(runner):
    assert finished(runner, batch("crash-at-exit"))["crash-at-exit"].outcome == "failed"


def test_the_deadline_leaves_steps_unfinished(runner):
    runner.deadline = time.monotonic() + 2
    steps = finished(runner, batch("hang", "after"), batch("later"))
    assert {(step.outcome, step.reason) for step in steps.values()} == {("unfinished", "the time ran out")}
    assert runner.report.verdict() == "incomplete"


def test_the_report_is_saved_while_a_step_runs(runner):
    thread = threading.Thread(target=runner.run, args=[[batch("before", "hang", "after")]])
    thread.start()
    path, outcomes = runner.report.stem.with_suffix(".json"), []
    while thread.is_alive() and "passed" not in outcomes:
        time.sleep(0.02)
        saved = json.loads(path.read_text()) if path.exists() else {"steps": []}
        outcomes = [step["outcome"] for step in saved["steps"]]
    runner.interrupted.set()
    thread.join()
    assert (saved["format"], saved["verdict"], outcomes) == (1, "incomplete", ["passed", "unfinished", "unfinished"])
    assert "the run was interrupted: try/hang, after" in runner.report.stem.with_suffix(".txt").read_text()


def test_skips_alone_are_no_pass(runner):
    finished(runner, batch("skip"))
    assert runner.report.verdict() == "incomplete"
    assert "- no torch: try/skip" in runner.report.text() and "passed" not in runner.report.text().lower()


def test_an_extra_step_decides_nothing(runner):
    finished(runner, batch("needed"), batch("crash", role="extra"))
    assert runner.report.verdict() == "passed" and "try/crash" in runner.report.text()


def test_output_that_cannot_be_read_ends_one_step(runner):
    steps = finished(runner, batch("odd", review=lambda *_: {}["ID"]), batch("after"))
    assert (steps["odd"].reason, steps["after"].outcome) == ("its output cannot be read: KeyError('ID')", "passed")


@pytest.mark.parametrize(("program", "outcome"), [("true", "passed"), ("false", "failed"), ("./absent", "failed")])
def test_a_plain_program_is_judged_by_its_status(runner, program, outcome):
    assert finished(runner, Batch(["try/it"], [program], 60, sends_events=False))["it"].outcome == outcome


PASS, SKIP = "def test_a(): pass\n", "def test_b(): pytest.skip('no CuPy')\n"


@pytest.mark.parametrize(
    ("source", "outcome", "shown"),
    [
        (PASS + SKIP, "passed", "- no CuPy: try/file (1)"),
        (SKIP, "skipped", "- no CuPy: try/file"),
        ("pytest.importorskip('absent')\n" + PASS, "skipped", "No module named 'absent'"),
        ("", "skipped", "no test was selected"),
        (PASS + "def test_c(): assert 4 == 5", "failed", "test_c: assert 4 == 5"),
        (PASS + "def test_d(): os.abort()", "failed", "try/file (at test_d)"),
        ("import absent", "failed", "No module named 'absent'"),
    ],
    ids=["some skip", "all skip", "the file skips", "empty", "failure", "crash", "bad import"],
)
def test_a_file_of_tests_passes_only_if_one_ran_and_none_failed(runner, tmp_path, source, outcome, shown):
    path = tmp_path / "test_file.py"
    path.write_text("import os, pytest\n" + source)
    assert finished(runner, Batch(["try/file"], [*PYTEST, str(path)], 60))["file"].outcome == outcome
    assert shown in " ".join(runner.report.text().split())
