"""How NVIDIA's tools are started, and what their output means for a step."""

import csv
import re
from pathlib import Path

from .events import Facts
from .records import Record

NCU_SECTIONS = ("SpeedOfLight", "LaunchStats", "Occupancy", "MemoryWorkloadAnalysis", "WarpStateStats")
# By a metric's name in ncu's output: its column in the report, and the factor from ncu's base unit.
NCU_COLUMNS = {
    "Duration": ("us", 1e-3),
    "DRAM Throughput": ("DRAM %", 1),
    "Compute (SM) Throughput": ("SM %", 1),
    "Achieved Occupancy": ("occupancy %", 1),
    "Registers Per Thread": ("registers", 1),
}
# pytest's headings have runs of "=" too, but longer ones, or a second at their end.
SANITIZER_LINE = re.compile(r"(?<!=)={9} +(\S.*[^=\n])$", re.MULTILINE)


def sanitizer_command(program: str, tool: str) -> list[str]:
    # The tests provoke driver errors on purpose, and Python may take long to reach its first CUDA call.
    options = ["--error-exitcode", "1", "--report-api-errors", "no", "--launch-timeout", "600"]
    return [program, "--tool", tool, *options, "--print-limit", "20", "--show-backtrace", "device"]


def review_sanitizer(record: Record, output: str) -> None:
    """A step has passed only if the tool says that it found nothing."""
    said = [line for line in SANITIZER_LINE.findall(output) if line != "COMPUTE-SANITIZER"]
    counts = [int(count) for line in said for count in re.findall(r"SUMMARY: (\d+)", line)]
    if any("Device not supported" in line for line in said):
        record.end("skipped", "compute-sanitizer does not support this device")
    elif any(counts) or (not counts and any(re.search(r"\.cuh?:\d", line) for line in said)):
        # The first finding and its source line. A process that was stopped has findings but no summary.
        record.end("failed", "; ".join(said[:2]))
    elif not counts and record.outcome == "passed":
        record.end("failed", "compute-sanitizer gave no summary")


def ncu_command(program: str) -> list[str]:
    sections = [word for section in NCU_SECTIONS for word in ("--section", section)]
    options = ["--clock-control", "none", "--profile-from-start", "off", "--csv", "--print-units", "base"]
    return [program, *options, *sections]


def review_ncu(record: Record, output: str) -> None:
    """Keeps each launch's metrics, and the few that the text shows as numbers."""
    launches: dict[str, Facts] = {}
    for row in csv.DictReader(line for line in output.splitlines() if line.startswith('"')):
        if not (metric := row.get("Metric Name")):
            continue
        value = (row["Metric Value"] or "").replace(",", "")
        launch = launches.setdefault(row["ID"], {"kernel": row["Kernel Name"], "metrics": {}})
        launch["metrics"][f"{metric} ({row['Metric Unit']})"] = value
        if metric in NCU_COLUMNS and re.fullmatch(r"\d+(\.\d*)?", value):
            column, factor = NCU_COLUMNS[metric]
            launch[column] = float(value) * factor
    record.facts["launches"] = list(launches.values())
    if not launches and (refusal := re.search(r"==ERROR== +(.*)", output)):
        record.end("failed", f"ncu: {refusal[1]}")
    elif not launches and record.outcome == "passed":
        record.end("failed", "ncu measured no kernel")


def nsys_command(program: str, work: Path) -> list[str]:
    options = ["--trace=cuda", "--sample=none", "--capture-range=cudaProfilerApi", "--capture-range-end=stop"]
    return [program, "profile", *options, "--stats=true", "--force-overwrite=true", f"--output={work / 'nsys'}"]


def review_nsys(record: Record, output: str) -> None:
    """Its tables are in the log."""
    if record.outcome == "passed" and not re.search(r"kern_?sum.*\s+Time", output):
        record.end("failed", "nsys printed no summary of the kernels")
