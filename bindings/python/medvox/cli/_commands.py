"""What each command calls and shows."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from .. import files
from .._errors import ArgumentError
from .._table import Table
from ..files._columns import is_of_lesions, mask_scores
from ..files.runs import _compare as comparing
from ..files.runs import _measure as measuring
from ..files.runs import _rank as ranking
from ..files.runs._scoring_run import whole_json
from ..files.runs._texts import as_csv

_MOST_WARNINGS = 20

Arguments = dict[str, Any]


def tell(text: str) -> None:
    """File names may hold control characters, which a terminal would obey."""
    print("medvox:", "".join(c if c.isprintable() else repr(c)[1:-1] for c in text), file=sys.stderr)


def _chosen(table: Table, *columns: str) -> Table:
    return Table({name: table[name] for name in columns if name in table})


def _main_columns(result: files.Comparison) -> tuple[list[str], list[str]]:
    """Those that say what a figure is over, and the figures."""
    options = result.options or {}
    scores = options["scores"] if options["preset"] or options["lesions"] else mask_scores(result.table.columns)
    if options["lesions"]:
        return ["lesionwise_scored" if is_of_lesions(scores[0]) else "scored"], ["tp", "fp", "fn", *scores]
    return ["scored", "misses"], scores


def _outcome(function: Callable[..., Any], arguments: Arguments, quiet: bool) -> Any:
    try:
        return function(**arguments, progress=not quiet)
    except files.Interrupted as interruption:
        return interruption.result


def _regions(given: list[tuple[str, list[int]]]) -> dict[str, list[int]]:
    names = [name for name, _ in given]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ArgumentError(f"--region {repeated[0]} is given twice: give each a name of its own")
    return dict(given)


def _prepare_rows(arguments: Arguments) -> bool:
    """Turns the flags of `compare`, `rank` and `measure` into their keywords. Says whether JSON is to be printed."""
    json, tolerance = arguments.pop("json", False), arguments.get("tolerance")
    if arguments.get("output") == "-":
        del arguments["output"]
    if "regions" in arguments:
        arguments["regions"] = _regions(arguments["regions"])
    if isinstance(tolerance, dict) and not arguments.keys() & {"regions", "preset"}:
        arguments["tolerance"] = {int(k) if k.lstrip("-").isdecimal() else k: mm for k, mm in tolerance.items()}
    if json and not arguments.get("output", ".json").lower().endswith(".json"):
        raise ArgumentError("--json is for standard output; give -o a name that ends in .json")
    return bool(json) and "output" not in arguments


def _compare(arguments: Arguments, quiet: bool) -> files.Result:
    json = _prepare_rows(arguments)
    result: files.Comparison = _outcome(files.compare, arguments, quiet)
    (counts, scores), saved, shown = _main_columns(result), "output" in arguments, False
    if json:
        sys.stdout.write(whole_json(comparing.document(result), result.table, result.lesions))
    elif not saved and not sys.stdout.isatty():
        sys.stdout.write(as_csv(result.table, result))
    elif not saved and len(result.table):
        print(_chosen(result.table, "case", "label", "region", "name", "status", *scores))
        shown = True
    if not quiet and len(result.summary) and (saved or len(result.finished) > 1):
        by_label = _chosen(result.summary, "label", "region", "name", *counts, *scores)
        title = f"{arguments.get('statistic', 'mean').capitalize()} by label:"
        sys.stdout.flush()
        print("\n" * shown + f"{title}\n{by_label}", file=sys.stderr)
    return result


def _rank(arguments: Arguments, quiet: bool) -> files.Result:
    json = _prepare_rows(arguments)
    result: files.Ranking = _outcome(files.rank, arguments, quiet)
    is_shown = not json and "output" not in arguments and sys.stdout.isatty()
    if json:
        sys.stdout.write(whole_json(ranking.document(result), result.table, result.lesions))
    elif "output" not in arguments and not is_shown:
        sys.stdout.write(as_csv(result.summary, result))
    if (is_shown or not quiet) and len(result.summary):
        label = ["region"] if "region" in result.summary else ["label", "name"]
        figures = arguments.get("statistic", "mean"), "stdev", "ci_low", "ci_high", "cases", "misses"
        parts = {
            "Scores": _chosen(result.summary, *label, "score", "method", *figures),
            "Wilcoxon's tests": _chosen(result.tests, *label, "score", "method_a", "method_b", "better", "p", "p_holm"),
            "Ranking": result.ranking,
        }
        sys.stdout.flush()
        text = "\n\n".join(f"{title}:\n{table}" for title, table in parts.items())
        print(text, file=sys.stdout if is_shown else sys.stderr)
    return result


def _analyze(arguments: Arguments, quiet: bool) -> files.Result:
    arguments.setdefault("output", "datastats.yaml")
    result: files.Analysis = _outcome(files.analyze, arguments, quiet)
    if not quiet and result.cases and len(pooled := result.summary.pooled):
        columns = ("channel", "count", "min", "p0.5", "median", "p99.5", "max", "mean", "stdev")
        print(f"Pooled foreground:\n{Table({name: pooled[name] for name in columns})}", file=sys.stderr)
    return result


def _measure(arguments: Arguments, quiet: bool) -> files.Result:
    json = _prepare_rows(arguments)
    result: files.Measurements = _outcome(files.measure, arguments, quiet)
    if json:
        sys.stdout.write(whole_json(measuring.document(result), result.table, None))
    elif "output" not in arguments and not sys.stdout.isatty():
        sys.stdout.write(as_csv(result.table, result))
    elif "output" not in arguments and len(result.table):
        figures = "volume", "slice_diameter", "sphericity", "touches_edge", "mean"
        print(_chosen(result.table, "case", "label", "name", "component", *figures))
    return result


def _patches(arguments: Arguments, quiet: bool) -> files.Result:
    result: files.Patches = _outcome(files.patches, arguments, quiet)
    if not quiet:
        tell(f"{len(result.index)} patches written")
    return result


def execute(command: str, arguments: Arguments, quiet: bool) -> files.Result:
    commands = {"compare": _compare, "rank": _rank, "analyze": _analyze, "measure": _measure, "patches": _patches}
    result = commands[command](arguments, quiet)
    sys.stdout.flush()
    for case, message in result.warnings[:_MOST_WARNINGS]:
        tell(f"warning: {case}: {message}" if case else f"warning: {message}")
    if len(result.warnings) > _MOST_WARNINGS:
        tell(f"{len(result.warnings) - _MOST_WARNINGS} more warnings are listed in the saved summary")
    for case, message in result.failed:
        tell(f"case {case} failed: {message}")
    count = len(result.finished) + len(result.failed) + len(result.not_run) + len(result.skipped)
    done = f"{len(result.finished)} of {count} case{'s' * (count != 1)} finished"
    if result.partial:
        stopped = f", {len(result.not_run)} not run (interrupted; --resume goes on)" * bool(result.not_run)
        skipped = f", {len(result.skipped)} skipped" * bool(result.skipped)
        tell(f"partial result: {done}, {len(result.failed)} failed{skipped}{stopped}")
    elif not quiet and (count > 1 or command != "compare"):
        tell(f"{done}; saved in {arguments['output']}" if "output" in arguments else done)
    return result
