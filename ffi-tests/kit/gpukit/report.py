"""The three files of a run. The text and the JSON are whole after every step, however the run ends."""

import json
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime, timezone
from pathlib import Path

from . import text
from .events import Facts
from .records import Record, Verdict, verdict

# Raised when a field goes or changes its meaning, not when one is added.
FORMAT_VERSION = 1
MOST_LOG_LENGTH = 200_000  # for each process


class Report:
    def __init__(self, folder: Path, commands: Sequence[str], only: Sequence[str] = ()) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.stem, self._commands, self._only = folder / "-".join(commands), commands, only
        self.stem.with_suffix(".log").write_text("")
        self.records: dict[str, Record] = {}
        self._date, self._start = datetime.now(timezone.utc).isoformat(timespec="seconds"), time.monotonic()
        self._has_ended = False
        self._lock = threading.Lock()

    def facts(self, step: str) -> Facts:
        return self.records[step].facts if step in self.records else {}

    def has_passed(self, step: str) -> bool:
        return step in self.records and self.records[step].outcome == "passed"

    def is_dry_run(self) -> bool:
        return bool(self.facts("setup/machine").get("dry_run"))

    def put(self, records: Iterable[Record]) -> None:
        with self._lock:
            self.records.update({record.name: record for record in records})
            self._save()

    def log(self, heading: str, output: str) -> None:
        if len(output) > MOST_LOG_LENGTH:
            output = f"{output[: MOST_LOG_LENGTH // 2]}\n[...]\n{output[-MOST_LOG_LENGTH // 2 :]}"
        with self._lock:
            self._write(".log", f"==== {heading}\n{output}\n")

    def end(self) -> None:
        self._has_ended = True
        self.put([])

    def verdict(self) -> Verdict:
        found = verdict(self.records.values())
        return "incomplete" if found == "passed" and not self._has_ended else found

    def text(self) -> str:
        title = " ".join([*self._commands, *(["--only", *self._only] if self._only else [])])
        outcome = "DRY RUN " * self.is_dry_run() + self.verdict().upper()
        steps = text.tally(Counter(record.outcome for record in self.records.values()))
        seconds = time.monotonic() - self._start
        heading = f"medvox GPU kit, {title}: {outcome}\nsteps: {steps}\ndate: {self._date}, in {seconds:.0f} s"
        return text.render(heading, self.records)

    def _save(self) -> None:
        document = {
            "format": FORMAT_VERSION,
            "commands": self._commands,
            "only": self._only,
            "dry_run": self.is_dry_run(),
            "date": self._date,
            "verdict": self.verdict(),
            "steps": [asdict(record) for record in self.records.values()],
        }
        self._write(".json", json.dumps(document, indent=1) + "\n")
        self._write(".txt", self.text())

    def _write(self, suffix: str, content: str) -> None:
        """Appends to the log, or replaces another file. A full disk ends nothing: the report is also printed."""
        path = self.stem.with_suffix(suffix)
        try:
            if suffix == ".log":
                with path.open("a", encoding="utf-8", errors="replace") as file:
                    file.write(content)
            else:
                partial = path.with_suffix(".partial")
                partial.write_text(content, encoding="utf-8", errors="replace")
                partial.replace(path)
        except OSError as error:
            print(f"cannot save {path}: {error}", file=sys.stderr)
