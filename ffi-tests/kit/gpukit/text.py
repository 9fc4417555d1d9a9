"""The report as text that is short enough to paste. The JSON and the log have what it leaves out."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from .catalogue import PEERS
from .events import Facts
from .records import Record

WIDTH = 120
MOST_REASON_LENGTH = 300
Records = Mapping[str, Record]

TIMES_LEGEND = """\
Medians, in ms. call: from an idle GPU until it is idle again. device: between two events. With *, the GPU waits for
the host in between, and that counts too. host: call less device. busy: the sum of the kernels and copies.
copy: a device copy that moves as many bytes. rate: copy over device. gain: the best peer's call over medvox's."""


def render(heading: str, records: Records) -> str:
    sections = [
        [heading, *_setting(records)],
        _counts(records),
        _times(records),
        _peers(records),
        _profiles(records),
        *(_listed(records, outcome) for outcome in ("failed", "unfinished", "skipped")),
    ]
    return "\n\n".join("\n".join(lines) for lines in map(list, sections) if lines) + "\n"


def tally(outcomes: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))


def _wrapped(line: str) -> str:
    return textwrap.fill(line, WIDTH, subsequent_indent="    ", break_on_hyphens=False)


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *cells in rows:
        yield "  ".join([first.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if value < 10 else f"{value:.1f}" if value < 1000 else f"{value:.0f}"


def _passed(records: Records, step: str) -> Facts:
    """The time of a wrong result is of no use, so only a step that passed has figures."""
    return records[step].facts if step in records and records[step].outcome == "passed" else {}


def _setting(records: Records) -> Iterator[str]:
    machine = records["setup/machine"].facts if "setup/machine" in records else {}
    workload = _passed(records, "setup/scans") or _passed(records, "setup/phantom")
    for title in "GPU", "driver", "medvox", "host":
        yield _wrapped(f"{title}: {machine.get(title.lower(), 'unknown')}")
    if packages := machine.get("packages"):
        yield _wrapped("packages: " + ", ".join(f"{name} {version}" for name, version in packages.items()))
    if workload:
        yield _wrapped(f"workload: {workload['description']}")
    if machine.get("dry_run"):
        yield "This was the stand-in driver, with small inputs. It shows nothing about a GPU, and nothing was timed."
        yield "Any peers ran on the CPU, with NumPy and SciPy in CuPy's place."


def _counts(records: Records) -> Iterator[str]:
    steps: dict[str, Counter[str]] = defaultdict(Counter)
    tests: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records.values():
        steps[record.group][record.outcome] += 1
        tests[record.group].update(record.facts.get("tests", {}))
    for group in steps:
        yield f"{group}: {tally(steps[group])}" + (f" (single tests: {tally(tests[group])})" if tests[group] else "")


def _peer_times(records: Records, job: str) -> dict[str, Facts]:
    found = {peer: _passed(records, f"{peer}/{job}") for peer in PEERS}
    return {peer: facts for peer, facts in found.items() if "call_ms" in facts}


def _at_least(peer: Facts) -> str:
    return ">" if peer["stopped_early"] else ""


def _best_peer(peers: Mapping[str, Facts], call_ms: float) -> list[str]:
    """A peer that was stopped early may have been the best, so its lower bound takes part."""
    if not peers:
        return ["-", "-", "-"]
    name, best = min(peers.items(), key=lambda peer: peer[1]["call_ms"])
    gain = best["call_ms"] / call_ms
    return [name, _at_least(best) + _number(best["call_ms"]), f"{_at_least(best)}{gain:.{2 if gain < 10 else 0}f}"]


def _times(records: Records) -> Iterator[str]:
    rows = [["job", "call", "device ", "host", "busy", "copy", "rate", "best peer", "its call", "gain"]]
    for record in records.values():
        if record.group == "job" and "call_ms" in (ours := _passed(records, record.name)):
            busy = _passed(records, f"kernels/{record.subject}").get("busy_ms")
            rows.append(
                [
                    record.subject,
                    _number(ours["call_ms"]),
                    _number(ours["device_ms"]) + ("*" if ours["waits"] else " "),
                    *map(_number, (ours["host_ms"], busy, ours["copy_ms"])),
                    f"{ours['copy_ms'] / ours['device_ms']:.2f}",
                    *_best_peer(_peer_times(records, record.subject), ours["call_ms"]),
                ]
            )
    if rows[1:]:
        yield from _table(rows)
        yield TIMES_LEGEND


def _peers(records: Records) -> Iterator[str]:
    rows = [["peers: call (device)", *PEERS]]
    for job in (record.subject for record in records.values() if record.group == "job"):
        if peers := _peer_times(records, job):
            cells = {
                name: _at_least(peer)
                + _number(peer["call_ms"])
                + ("" if peer["stopped_early"] else f" ({_number(peer['device_ms'])}{'*' * peer['waits']})")
                for name, peer in peers.items()
            }
            rows.append([job, *(cells.get(name, "-") for name in PEERS)])
    if rows[1:]:
        yield from _table(rows)
        yield "With >, the peer was stopped for taking long, and its time is a lower bound."
    notes = defaultdict(list)
    for record in records.values():
        if note := _passed(records, record.name).get("note"):
            notes[record.group, note].append(record.subject)
    for (peer, note), jobs in notes.items():
        yield _wrapped(f"{peer} {note} ({', '.join(jobs)})")


def _profiles(records: Records) -> Iterator[str]:
    columns = ("us", "DRAM %", "SM %", "occupancy %", "registers")
    rows = [["job: its longest launches", *columns]]
    for record in records.values():
        launches = _passed(records, record.name).get("launches", [])
        for launch in sorted(launches, key=lambda launch: -launch.get("us", 0))[:3]:
            figures = (f"{launch[column]:.0f}" if column in launch else "-" for column in columns)
            rows.append([f"{record.subject}: {launch['kernel'][:40]}", *figures])
    if rows[1:]:
        yield from _table(rows)


def _listed(records: Records, outcome: str) -> Iterator[str]:
    """Every step with this outcome, and every skipped test, by reason."""
    names = defaultdict(list)
    for record in records.values():
        if record.outcome == outcome:
            names[record.reason].append(record.name + (f" (at {at})" if (at := record.facts.get("at")) else ""))
        if outcome == "skipped":
            for reason, count in record.facts.get("skipped_tests", {}).items():
                names[reason].append(f"{record.name} ({count})")
    if names:
        yield f"{outcome.capitalize()}:"
    for reason, steps in names.items():
        short = " ".join(reason.split())
        short = short if len(short) <= MOST_REASON_LENGTH else short[:MOST_REASON_LENGTH] + "..."
        yield _wrapped(f"- {short}: {_abridged(steps)}")


def _abridged(steps: Sequence[str]) -> str:
    """Names each group once."""
    subjects = defaultdict(list)
    for step in steps:
        group, _, subject = step.partition("/")
        subjects[group].append(subject)
    return "; ".join(f"{group}/{', '.join(listed)}" for group, listed in subjects.items())
