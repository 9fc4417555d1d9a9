"""What is known of each step, and the verdict that follows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from .events import Facts, Outcome

Verdict = Literal["passed", "failed", "incomplete"]

# `needed`: a failure, or a lack of time, decides the verdict. `setup`: the same, but passing shows nothing about
# medvox. `extra`: peers and the like, which are listed and decide nothing.
Role = Literal["needed", "setup", "extra"]


@dataclass
class Record:
    name: str  # "group/subject", as in "job/compare"
    role: Role = "needed"
    outcome: Outcome = "unfinished"
    reason: str = "it did not start"
    seconds: float = 0.0
    facts: Facts = field(default_factory=dict)

    @property
    def group(self) -> str:
        return self.name.partition("/")[0]

    @property
    def subject(self) -> str:
        return self.name.partition("/")[2]

    def end(self, outcome: Outcome, reason: str) -> None:
        self.outcome, self.reason = outcome, reason


def verdict(records: Iterable[Record]) -> Verdict:
    """A run has passed only if each group of needed steps has one that passed, and none that failed or did not end."""
    deciding = [record for record in records if record.role != "extra"]
    outcomes = {record.outcome for record in deciding}
    if "failed" in outcomes:
        return "failed"
    needed = {record.group for record in deciding if record.role == "needed"}
    shown = {record.group for record in deciding if record.role == "needed" and record.outcome == "passed"}
    return "passed" if needed and shown == needed and "unfinished" not in outcomes else "incomplete"
