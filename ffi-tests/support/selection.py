"""Hooks that say which tests run where: the markers of pyproject.toml, and two environment variables.

MEDVOX_KERNEL_CASES keeps only the GPU tests that suit the slow memory and race checks: "all" of their cases, or so many
of each test, evenly spread. "scans" keeps the GPU's tests on real scans instead.

MEDVOX_REQUIRE_PACKAGES turns a skip for a missing package into a failure.
"""

import os
import re
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parents[1]
# The other folders test the bindings. Merely to import them under a sanitizer would take long.
KERNEL_FOLDERS = [TESTS / name for name in ("distances", "stats", "patches", "labels", "robustness")]
MISSING = "could not import"  # as pytest.importorskip words it


def pytest_ignore_collect(collection_path):
    if os.environ.get("MEDVOX_KERNEL_CASES", "") in ("", "scans") or not collection_path.is_file():
        return None
    return not any(map(collection_path.resolve().is_relative_to, KERNEL_FOLDERS)) or None


def kernel_cases(gpu_items, most):
    if most == "scans":
        return [item for item in gpu_items if "data" in item.fixturenames]
    tests = defaultdict(list)
    for item in gpu_items:
        if "data" not in item.fixturenames and not item.get_closest_marker("unsanitised"):
            tests[item.path, item.originalname].append(item)
    kept = []
    for cases in tests.values():
        is_whole = most == "all" or cases[0].get_closest_marker("every_case")
        count = len(cases) if is_whole else min(int(most), len(cases))
        kept += [cases[index * len(cases) // count] for index in range(count)]
    return kept


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Makes `-k cuda` select every test that uses the GPU, and `-m framework` the whole of the folder `monai`."""
    gpu_items = [item for item in items if "cuda" in item.fixturenames or re.search(r"\[.*\bcuda\b", item.name)]
    for item in gpu_items:
        item.extra_keyword_matches.add("cuda")
    for item in items:
        if item.path.resolve().parent == TESTS / "monai":
            item.add_marker(pytest.mark.framework("torch", "monai"))
    if most := os.environ.get("MEDVOX_KERNEL_CASES"):
        items[:] = kernel_cases(gpu_items, most)
    return (yield)


def pytest_runtest_setup(item):
    for marker in item.iter_markers("framework"):
        for name in marker.args:
            if not find_spec(name):
                pytest.skip(f"{MISSING} {name!r}")


def _require_packages(report):
    reason = report.longrepr[2] if report.skipped and isinstance(report.longrepr, tuple) else ""
    if MISSING in reason and os.environ.get("MEDVOX_REQUIRE_PACKAGES"):
        report.outcome = "failed"
        report.longrepr = (
            f"{reason.removeprefix('Skipped: ')}. Add the package to a file in requirements/. "
            "A test that needs one of frameworks.txt takes the marker `framework`."
        )
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _require_packages((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _require_packages((yield))
