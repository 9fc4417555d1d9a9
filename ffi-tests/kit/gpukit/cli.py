"""The command line."""

import argparse
import resource
import signal
import tempfile
from pathlib import Path

from . import layout
from .commands import COMMANDS, Options, survey
from .report import Report
from .runner import Runner

EXIT_STATUS = {"passed": 0, "failed": 1, "incomplete": 3}
QUICK_MINUTES, OTHER_MINUTES = 5, 9
CLOSING_SECONDS = 10  # of the deadline, to stop the last process and write the report


def _parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:12}{command.summary}" for name, command in COMMANDS.items())
    parser = argparse.ArgumentParser(
        description=f"Checks and times medvox on this machine's first GPU.\n\ncommands:\n{listing}",
        epilog="The exit status is 0 if the run passed, 1 if a step failed, and 3 if it is incomplete.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("commands", nargs="*", metavar="COMMAND", help="by default quick; several share the time")
    add("--scans", type=Path, metavar="FOLDER", help="NIfTI scans and label maps, in place of the phantom")
    add("--out", type=Path, metavar="FOLDER", default=Path("gpu-kit-report"), help="default: %(default)s")
    add("--minutes", type=float, help=f"the deadline; {QUICK_MINUTES} for quick alone, else {OTHER_MINUTES}")
    add("--only", nargs="+", metavar="NAME", default=[], help="the jobs, operations or test files to run")
    add("--cases", default="3", help="cases of each test under a sanitizer, or 'all'; default: %(default)s")
    add("--processes", type=int, default=4, help="test files to run at once; default: %(default)s")
    return parser


def main() -> int:
    parser = _parser()
    arguments = parser.parse_intermixed_args()
    names = list(dict.fromkeys(arguments.commands)) or ["quick"]
    minutes = arguments.minutes
    if minutes is None:
        minutes = QUICK_MINUTES if names == ["quick"] else OTHER_MINUTES
    for is_wrong, message in [
        (not set(names) <= set(COMMANDS), f"the commands are {', '.join(COMMANDS)}"),
        (arguments.scans and not arguments.scans.is_dir(), f"--scans: {arguments.scans} is not a folder"),
        (not minutes * 60 > CLOSING_SECONDS, f"--minutes must allow more than {CLOSING_SECONDS} seconds"),
        (not (arguments.cases == "all" or arguments.cases.isdecimal()), "--cases must be a number or 'all'"),
        (arguments.processes < 1, "--processes must be at least 1"),
        (not layout.LIBRARY.exists(), f"there is no {layout.LIBRARY}: run the kit that `make gpu-kit` builds"),
    ]:
        if is_wrong:
            parser.error(message)
    try:
        report = Report(arguments.out, names, arguments.only)
    except OSError as error:
        parser.error(f"--out: {error}")
    options = Options(
        arguments.scans and arguments.scans.resolve(), arguments.only, arguments.cases, arguments.processes
    )

    # Dumping the core of a process that has used a GPU can take minutes.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with tempfile.TemporaryDirectory(prefix="medvox-kit-", ignore_cleanup_errors=True) as work:
        runner = Runner(report, Path(work), minutes * 60 - CLOSING_SECONDS)
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            signal.signal(number, lambda *_: runner.interrupted.set())
        _run(runner, names, options)
    report.end()
    print(f"\n{report.text()}\nSaved as {report.stem}.txt, .json and .log")
    return EXIT_STATUS[report.verdict()]


def _run(runner: Runner, names: list[str], options: Options) -> None:
    if not survey(runner):
        return
    deadline = runner.deadline
    for index, name in enumerate(names):
        runner.deadline = runner.part(1 / (len(names) - index))
        COMMANDS[name].run(runner, options)
        runner.deadline = deadline
