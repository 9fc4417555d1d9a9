"""How a process tells the supervisor about its steps: lines of JSON in a file, which survive a crash."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

FILE_VARIABLE, STEPS_VARIABLE = "MEDVOX_KIT_EVENTS", "MEDVOX_KIT_STEPS"

Outcome = Literal["passed", "failed", "skipped", "unfinished"]
Facts = dict[str, Any]
# Takes a step's subject, and fills in its facts. These reach the report even if it then raises.
Task = Callable[[str, Facts], None]


class Skip(Exception):
    """The step cannot run here. The message says why."""


class Mismatch(Exception):
    """A result is wrong, but the process is sound."""


@dataclass
class Event:
    step: str
    outcome: Outcome = "unfinished"
    reason: str = ""
    facts: Facts = field(default_factory=dict)  # added to those of the step's earlier events
    goes_on: bool = False  # whether the process takes its next step, rather than exit

    def send(self) -> None:
        with open(os.environ[FILE_VARIABLE], "a", encoding="utf-8") as file:
            file.write(json.dumps(asdict(self)) + "\n")


def assigned_steps() -> list[str]:
    """The steps that this process is to take, in order."""
    return list(json.loads(os.environ[STEPS_VARIABLE]))


class Inbox:
    def __init__(self, path: Path) -> None:
        path.touch()
        self.path, self._offset = path, 0

    def take(self) -> Event | None:
        """The next event, if all of it has been written."""
        with self.path.open("rb") as file:
            file.seek(self._offset)
            line = file.readline()
        if not line.endswith(b"\n"):
            return None
        self._offset += len(line)
        return Event(**json.loads(line))
