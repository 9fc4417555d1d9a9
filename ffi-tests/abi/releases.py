"""The folders that releases have left here, and the checks of what they stored."""

import importlib
import json
import math
import pickle
from pathlib import Path

import pytest

RELEASES = sorted(Path(__file__).resolve().parent.glob("release-*"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def each_pickle(group):
    files = [file for release in RELEASES for file in sorted((release / group).glob("*.pickle"))]
    assert files
    return pytest.mark.parametrize("file", files, ids=lambda file: f"{file.parents[1].name}-{file.stem}")


def stored(file):
    return json.loads(file.read_text())


def differences(old, new, path=""):
    """Where `new` lacks or has changed a value of `old`. Keys may be added, and sums may round otherwise."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from differences(value, new[key], f"{path}/{key}") if key in new else [f"{path}/{key} is gone"]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}/{place}")
    elif isinstance(old, float) and isinstance(new, float):
        if not (math.isclose(old, new, rel_tol=1e-12, abs_tol=1e-12) or (math.isnan(old) and math.isnan(new))):
            yield f"{path} was {old}, is {new}"
    elif type(old) is not type(new) or old != new:
        yield f"{path} was {old!r}, is {new!r}"


def check_pickle(file, samples):
    """It does what it did in its release and what a fresh object does, and it can be pickled again."""
    loaded, fresh = pickle.loads(file.read_bytes()), samples.SAMPLES[file.stem]()
    assert type(loaded) is type(fresh)
    again = pickle.loads(pickle.dumps(loaded))
    expected = stored(file.with_suffix(".json"))
    for name, thing in {"stored": loaded, "pickled again": again, "fresh": fresh}.items():
        assert not list(differences(expected, samples.observe(thing))), name


def check_names(file):
    """Each class or function, pickled by reference, is the one that its public name gives today."""
    for path, thing in pickle.loads(file.read_bytes()).items():
        module, _, name = path.rpartition(".")
        assert thing is getattr(importlib.import_module(module), name), path
