"""A process that takes steps: `python -m gpukit.worker TASK WORK [SCANS]`, with its steps in the environment."""

import faulthandler
import signal
import sys
import traceback
from pathlib import Path

from .events import Event, Mismatch, Skip, Task, assigned_steps


def _task(name: str, work: Path, scans: list[str]) -> Task:
    """The survey must get as far as it can without NumPy or medvox, so each task imports what it needs."""
    if name == "machine":
        from .machine import survey

        return lambda _, facts: survey(facts)
    from . import tasks

    return tasks.find(name, work, Path(*scans))


def main(name: str, work: str, *scans: str) -> None:
    faulthandler.enable()
    faulthandler.register(signal.SIGTERM, chain=True)
    steps = assigned_steps()
    task = _task(name, Path(work), list(scans))
    for step in steps:
        print(f"-- {step}")
        event = Event(step, "passed", goes_on=step != steps[-1])
        try:
            task(step.partition("/")[2], event.facts)
        except Skip as skip:
            event.outcome, event.reason = "skipped", str(skip)
        except Mismatch as mismatch:
            print(mismatch)
            event.outcome, event.reason = "failed", str(mismatch)
        except Exception as error:
            # The device may be lost, or full, so a new process takes the other steps.
            traceback.print_exc()
            event.outcome, event.reason, event.goes_on = "failed", f"{type(error).__name__}: {error}", False
        event.send()
        if not event.goes_on:
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
