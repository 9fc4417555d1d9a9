"""The folder that patches go into. They wait in a hidden one until the run is saved."""

from __future__ import annotations

import csv
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..formats._volume import FileError, PathLike
from ..layouts._cases import Case, Plan, absolute
from ._journal import digest, state_of
from ._outputs import identity, input_files
from ._save import writing

_STALE = "earlier patches that this run would leave stale"
_PATCH = re.compile(r"(?:labels/)?([^/]+)_[0-9]{5,}\.(?:nii\.gz|nii|npy)")


def patch_name(case: str, number: int, kind: str) -> str:
    """A path that begins like a formula would get an apostrophe in the index, and then lead nowhere."""
    return f"{'./' * (case.lstrip()[:1] in '=+-@' or case[0].isspace())}{case}_{number:05}.{kind}"


def files_of(columns: Mapping[str, Sequence[str]]) -> list[str]:
    return [name.removeprefix("./") for column in ("image", "labels") for name in columns.get(column, ())]


def _case_of(name: str) -> str | None:
    match = _PATCH.fullmatch(name)
    return match[1] if match else None


class PatchFolder:
    def __init__(self, path: PathLike, plan: Plan, overwrite: bool) -> None:
        self.path, self._overwrite = absolute(path), overwrite
        self.waiting = self.path / ".patches.resume"
        #: By case, the files that the folder's index lists. Only these are known to be patches.
        self._earlier: dict[str | None, set[str]] = defaultdict(set)
        for name in self._indexed():
            self._earlier[_case_of(name)].add(name)
        self._refuse_inputs(plan)

    def _indexed(self) -> list[str]:
        index = self.path / "index.csv"
        if not index.is_file():
            return []
        with writing(index), index.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            cells = [row.get(column) or "" for row in csv.DictReader(file) for column in ("image", "labels")]
        names = {cell.removeprefix(prefix) for cell in cells for prefix in ("./", "'")}
        return [name for name in names if _case_of(name) and not name.startswith("./") and (self.path / name).is_file()]

    def _refuse_inputs(self, plan: Plan) -> None:
        places = {identity(self.path): "", identity(self.path / "labels"): "labels/"}
        cases = {case.name for case in plan.cases}
        for path in input_files(plan):
            for each in path, Path(os.path.realpath(path)):
                if (place := places.get(identity(each.parent))) is None:
                    continue
                case = _case_of(name := place + each.name)
                if case in cases or name in self._earlier[case]:
                    raise FileError(f"cannot write into {self.path}: a patch could replace the input {path}")

    def refuse_input_folders(self, folders: Iterable[Path], with_labels: bool) -> None:
        """Patches among the scans would be taken for scans by the next run."""
        places = [identity(self.path), *[identity(self.path / "labels")] * with_labels]
        for folder in folders:
            if folder.is_dir() and identity(folder) in places:
                raise FileError(f"cannot write into {self.path}: the patches would lie among the inputs in {folder}")

    def _refuse(self, names: Collection[str], cause: str) -> None:
        if names and not self._overwrite:
            raise FileError(
                f"cannot write into {self.path}: it holds {len(names)} {cause}, such as {min(names)}; "
                "give another folder, or --overwrite"
            )

    def refuse_other_cases(self, cases: Collection[str]) -> None:
        """Those of an earlier run that this one will not replace would lie there unlisted."""
        others = [name for case, names in self._earlier.items() if case not in cases for name in names]
        self._refuse(others, _STALE)

    def check(self, case: Case, value: dict[str, Any]) -> None:
        new, earlier = set(files_of(value["columns"])), self._earlier[case.name]
        self._refuse(earlier - new, _STALE)
        unlisted = [name for name in new - earlier if os.path.lexists(self.path / name)]
        self._refuse(unlisted, "files that have the names of patches, but are not in its index")

    def _current(self, name: str) -> Path:
        """An interrupted run has saved its patches, and a killed one has not."""
        return self.waiting / name if (self.waiting / name).exists() else self.path / name

    def still_holds(self, value: dict[str, Any]) -> bool:
        return bool(digest(state_of(map(self._current, files_of(value["columns"])))) == value["state"])

    def moves(self, names: Collection[str]) -> dict[Path, Path | None]:
        """What puts these patches in place of the earlier ones."""
        stale = set().union(*self._earlier.values()).difference(names)
        self._refuse(stale, _STALE)
        moves: dict[Path, Path | None] = {self.path / name: None for name in stale}
        return moves | {self.path / name: self.waiting / name for name in names if (self.waiting / name).exists()}

    def open(self) -> None:
        with writing(self.waiting):
            (self.waiting / "labels").mkdir(parents=True, exist_ok=True)

    def discard(self) -> None:
        with suppress(OSError):
            shutil.rmtree(self.waiting)
