"""Runs on files and folders of scans: the functions behind the `medvox` command. Needs the extra `medvox[cli]`."""

from importlib.util import find_spec as _find_spec

if _missing := [
    name
    for name in ("nibabel", "nrrd", "PIL", "pydicom", "SimpleITK", "tifffile", "tqdm", "yaml")
    if not _find_spec(name)
]:
    raise ModuleNotFoundError(
        f"reading scans needs packages that are not installed ({', '.join(_missing)}): pip install 'medvox[cli]'",
        name=_missing[0],
    )

from .._released import keep_names as _keep_names
from ._results import Analysis, Comparison, Interrupted, Measurements, Patches, Problem, Ranking, Result
from .formats._read import Scan, read
from .formats._volume import FileError
from .runs._analyze import analyze
from .runs._compare import compare
from .runs._measure import measure
from .runs._patches import patches
from .runs._rank import rank

__all__ = [
    "Analysis",
    "Comparison",
    "FileError",
    "Interrupted",
    "Measurements",
    "Patches",
    "Problem",
    "Ranking",
    "Result",
    "Scan",
    "analyze",
    "compare",
    "measure",
    "patches",
    "rank",
    "read",
]

_keep_names(
    __name__,
    {
        "_analyze": "runs._analyze",
        "_compare": "runs._compare",
        "_patches": "runs._patches",
        "_read": "formats._read",
        "_run": "runs._run",
        "_volume": "formats._volume",
    },
)
