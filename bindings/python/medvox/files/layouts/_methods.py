"""Several methods' predictions for one set of references, and the scans that go with those."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..._errors import ArgumentError
from .._results import Problem
from ..formats._formats import case_name, split_name
from ..formats._volume import FileError, PathLike
from ._cases import Case, Plan
from ._listing import top_folder
from ._pairing import match


def _names_after_folders(places: list[PathLike]) -> list[str]:
    """Each is the last part of its path in which the paths differ: run1/pred and run2/pred give run1 and run2."""
    paths = [Path(os.path.normpath(top_folder(where))) for where in places]
    parts = [(*path.parent.parts, split_name(path)[0] if path.is_file() else path.name) for path in paths]
    names = []
    for own in parts:
        rivals = [other for other in parts if other[-1] == own[-1] and other != own]
        telling = [n for n in range(1, len(own) + 1) if all(other[-n:][:1] != own[-n:][:1] for other in rivals)]
        names.append(case_name(own[-telling[0]] if telling else "/".join(own[1:])))
    return names


def named_methods(methods: Mapping[str, PathLike] | Iterable[PathLike]) -> dict[str, PathLike]:
    """A method is a path, or NAME=PATH unless that text is a path itself, such as a folder lr=0.1."""
    if isinstance(methods, Mapping):
        entries = [(str(name), where) for name, where in methods.items()]
    else:
        entries = []
        for method in [methods] if isinstance(methods, str | os.PathLike) else methods:
            name, sign, where = os.fspath(method).partition("=")
            is_path = top_folder(method).exists() and "=" in str(top_folder(method)).removeprefix(os.getcwd())
            is_named = isinstance(method, str) and bool(sign and name and where) and not is_path
            entries.append((case_name(name), os.path.expanduser(where)) if is_named else ("", method))
        usual = iter(_names_after_folders([where for name, where in entries if not name]))
        entries = [(name or next(usual), where) for name, where in entries]
    names = [name for name, _ in entries]
    if len(names) < 2:
        raise ArgumentError(f"a ranking needs at least two methods, but has {len(names)}")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ArgumentError(f"two methods are called {repeated[0]!r}: name each, as in NAME=FOLDER")
    return dict(entries)


def _by_case(problems: Iterable[tuple[str, Problem]]) -> list[Problem]:
    """One problem for each case, from those of the methods."""
    messages: dict[str, list[str]] = {}
    for method, (case, message) in problems:
        messages.setdefault(case, []).append(f"method {method}: {message}")
    return [Problem(case, "; ".join(each)) for case, each in messages.items()]


def match_methods(methods: Mapping[str, PathLike], ref: PathLike, missing: str) -> Plan:
    """The cases that every method has. Each of the others has failed or is skipped, for all methods."""
    plans = {method: match(where, ref, missing=missing) for method, where in methods.items()}
    plan = Plan(failed=_by_case((method, each) for method, own in plans.items() for each in own.failed))
    failed = {case for case, _ in plan.failed}
    plan.skipped = list(dict.fromkeys(case for own in plans.values() for case in own.skipped if case not in failed))
    for method, own in plans.items():
        plan.inputs += own.inputs
        plan.warnings += [Problem(case, f"method {method}: {message}") for case, message in own.warnings]
    by_reference = [{case.labels: case for case in own.cases} for own in plans.values()]
    for reference, case in by_reference[0].items():
        if all(reference in cases for cases in by_reference):
            files = [cases[reference].files for cases in by_reference]
            absent = tuple(position for position, own in enumerate(files) if not own)
            plan.cases.append(Case(case.name, tuple(path for own in files for path in own), reference, absent))
    if not plan.cases:
        counts = ", ".join(f"{method} has {len(own.cases)}" for method, own in plans.items())
        raise FileError(f"the methods have no case of {ref} in common ({counts}); --missing empty scores them all")
    return plan


def add_backdrops(plan: Plan, images: PathLike, ref: PathLike) -> None:
    """Gives each case the first channel of its scan. One that has none is still scored."""
    scans = match(images, ref, channels=True)
    plan.inputs += scans.inputs
    by_reference, causes = {case.labels: case.files[0] for case in scans.cases}, dict(scans.failed)
    for position, case in enumerate(plan.cases):
        plan.cases[position] = case._replace(backdrop=by_reference.get(case.labels))
        if case.labels not in by_reference:
            plan.warn(f"it is drawn without its scan: {causes.get(case.name, f'{images} has none')}", case.name)
