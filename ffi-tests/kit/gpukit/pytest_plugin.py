"""Makes a run of pytest one step, which has passed only if a test passed and none failed."""

from collections import Counter
from collections.abc import Sequence

import pytest

from .events import Event, Facts, assigned_steps


class Tally:
    def __init__(self) -> None:
        (self.step,) = assigned_steps()
        self.outcomes: dict[str, str] = {}  # by test
        self.skips: Counter[str] = Counter()  # by reason
        self.failures: list[str] = []
        self.files: Sequence[str] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._count(report)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.files = list(dict.fromkeys(item.path.stem for item in session.items))
        if not session.config.option.collectonly:
            self.outcomes.update({item.nodeid: "unfinished" for item in session.items})

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        """After a crash or a hang, this is what the supervisor knows."""
        Event(self.step, facts={**self._facts(), "at": nodeid.rpartition("::")[2]}).send()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or not report.passed:
            self._count(report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        event = Event(self.step, "passed", facts={**self._facts(), "at": None})
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK
        if session.config.option.collectonly:
            event.facts["files"] = self.files
        if self.failures:
            event.outcome, event.reason = "failed", f"{len(self.failures)} failed, first {self.failures[0]}"
        elif not (session.config.option.collectonly or "passed" in self.outcomes.values()):
            event.outcome, event.reason = "skipped", "; ".join(self.skips) or "no test was selected"
            event.facts["skipped_tests"] = {}
        event.send()

    def _count(self, report: pytest.CollectReport | pytest.TestReport) -> None:
        self.outcomes[report.nodeid] = report.outcome
        if report.failed:
            message = getattr(getattr(report.longrepr, "reprcrash", None), "message", report.longreprtext[-200:])
            self.failures.append(f"{report.nodeid.rpartition('/')[2]}: {message}")
        elif report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "it is expected to fail"
            self.skips[reason.removeprefix("Skipped: ")] += 1

    def _facts(self) -> Facts:
        return {"tests": dict(Counter(self.outcomes.values())), "skipped_tests": dict(self.skips)}


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Tally())
