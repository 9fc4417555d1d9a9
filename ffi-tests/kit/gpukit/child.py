"""A process that can be ended with all that it started, and whose output and events can be read at any time."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import events, layout

# Of longer output, the start and the end are kept.
MOST_OUTPUT_BYTES = 1 << 24


class Child:
    def __init__(self, command: Sequence[str], steps: Sequence[str], variables: Mapping[str, str], work: Path) -> None:
        folder = Path(tempfile.mkdtemp(dir=work))
        self.inbox, self._output = events.Inbox(folder / "events"), folder / "output"
        own = {events.FILE_VARIABLE: str(self.inbox.path), events.STEPS_VARIABLE: json.dumps(steps)}
        # A file and not a pipe, which would block the child while nobody reads it.
        with self._output.open("wb") as output:
            self._process = subprocess.Popen(
                command,
                cwd=layout.KIT,
                env={**layout.environment(), **variables, **own},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def status(self) -> int | None:
        """None while it runs, and minus the signal's number if one ended it."""
        return self._process.poll()

    def stop(self) -> None:
        """At SIGTERM a worker prints its stack. One that is stuck in the driver may outlive SIGKILL, and is left."""
        for number, patience in (signal.SIGTERM, 1), (signal.SIGKILL, 2):
            with contextlib.suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(self._process.pid, number)
                self._process.wait(patience)

    def output(self) -> str:
        with self._output.open("rb") as file:
            content = file.read(MOST_OUTPUT_BYTES)
            if file.read(1):
                file.seek(-MOST_OUTPUT_BYTES // 2, os.SEEK_END)
                content = content[: MOST_OUTPUT_BYTES // 2] + b"\n[...]\n" + file.read()
        return content.decode(errors="replace")
