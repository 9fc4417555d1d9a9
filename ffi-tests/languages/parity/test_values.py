"""C, C++, Python and Julia give the same values, on cases.txt: to the last bit, for arrays in the same memory order."""

import functools
import math
import re
from pathlib import Path

import pytest
from languages import NEEDS_JULIA, SUFFIXES, command
from native import CHECKOUT, run

HERE = Path(__file__).parent
CASES = (HERE / "cases.txt").read_text()
NAMES = re.findall(r"^(?!scene)[a-z_]+ (\w+)", CASES, re.MULTILINE)
# Julia counts these from 1. Its inclusive stop is the same number as C's exclusive one.
INDEX = re.compile(r"channel|locations|centres|(start|centroid|worst_pred|worst_ref)_\d")

# Worked out by hand from the scenes. Each list is the start of a result.
KNOWN = {
    ("monai_2d", "status"): ["ok", "ok", "ref_empty"],
    ("monai_2d", "dice"): [1 / 3, 0, 0],
    ("monai_2d", "hd"): [2 * 0.5, math.hypot(4 * 2, 4 * 0.5), math.inf],
    ("taxicab_2d", "hd"): [2 * 0.5, 4 * 2 + 4 * 0.5, math.inf],
    ("deepmind_2d", "hd"): [2 * 0.5],
    ("medpy_3d", "dice"): [1 / 2, 0],
    ("itk_3d", "hd"): [math.hypot(3, 1.3)],
    ("overlaps_2d", "count"): [35 - 2 - 14 - 2, 6, 5, 3],
    ("lesions_2d", "outcome"): ["found", "missed", "false_positive", "false_positive"],
    ("lesion_scores_2d", "pq"): [3 / 15, 0, 0],
    ("morphological_2d", "distance"): [2],
    ("morphological_half_2d", "distance"): [1],
    ("morphological_empty_2d", "distance"): [math.inf],
    ("morphological_3d", "distance"): [2],
    ("stats_2d", "count"): [24, 9],
    ("stats_2d", "mean"): [(1155 - 222 - 51) / 24, 222 / 9],
    ("stats_3d", "volume"): [36 * 3 * 0.7 * 1.3, 4 * 3 * 0.7 * 1.3],
    ("components_4", "count"): [1, 9, 1],
    ("components_8", "count"): [2, 9],
    ("components_6", "count"): [36, 1, 1, 1, 1],
    ("components_18", "count"): [36, 2, 1, 1],
    ("components_26", "count"): [36, 2, 2],
    ("shapes_2d", "volume"): [9, 2],
    ("shapes_3d", "count"): [36, 4],
    ("largest_2d", "map"): [0, 0, 0, 0, 2, 0, 0, 0, 1, 1, 1, 0, 0, 0],
    ("small_2d", "map"): [0] * 8 + [1, 1, 1, 0, 0, 0],
    ("windows_2d", "locations"): [0, 0, 0, 2, 0, 3, 1, 0],
    ("inside_2d", "map"): [0] * 8 + [0.5, 1, 0.5, 0],
    ("outside_3d", "map"): [math.hypot(2 * 3, 1.3), 2 * 3],
    ("pad_2d", "locations"): [0, 0, 0, 2, 0, 4, 2, 0, 2, 2, 2, 4],
    ("pad_2d", "stitched"): [0, 1, 4 + 0.5, 9 + 0.5, 16 + 1.5, 25 + 1.5, 36 + 2],
    ("drop_2d", "patches"): [10, 11, 14, 20, 21, 24, 14, 19, 26],
    ("drop_2d", "stitched"): [-7] * 7 + [10, 11],
    ("shift_3d", "locations"): [0, 1, 0, 0, 1, 2, 0, 2, 0],
}


def value(word):
    try:
        return float(word)
    except ValueError:
        return word


def within(share, values):
    return [item if isinstance(item, str) else pytest.approx(item, rel=share, abs=0, nan_ok=True) for item in values]


def from_one(columns):
    """A case's results as Julia gives them: the indices, and the axes in the columns' names, count from 1."""
    shifted = {}
    for key, values in columns.items():
        renamed = re.sub(r"(?<=_)\d$", lambda axis: str(int(axis[0]) + 1), key)
        shifted[renamed] = [index + 1 for index in values] if INDEX.fullmatch(key) else values
    return shifted


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """For a language, the values of each key of each case."""

    @functools.cache
    def of(language, *arguments):
        sources = [HERE / f"runner{SUFFIXES[language]}"]
        if language == "c":
            sources.append(CHECKOUT / "ffi-tests/languages/c/harness.c")
        cases = {}
        program = command(language, tmp_path_factory.mktemp("runner"), *sources)
        for line in run(*program, *arguments, input=CASES).splitlines():
            name, key, *words = line.split()
            cases.setdefault(name, {})[key] = [value(word) for word in words]
        assert list(cases) == NAMES
        return cases

    return of


@pytest.mark.parametrize(("name", "key"), KNOWN)
def test_c_gives_the_known_values(results, name, key):
    wanted = KNOWN[name, key]
    assert results("c")[name][key][: len(wanted)] == within(1e-14, wanted)


def assert_identical(given, expected):
    for name, columns in expected.items():
        assert list(given[name]) == list(columns), name
        for key, wanted in columns.items():
            assert wanted, (name, key)
            # As text, NaN equals NaN, and 0.0 differs from -0.0.
            assert list(map(repr, given[name][key])) == list(map(repr, wanted)), (name, key)


@pytest.mark.parametrize("language", ["c++", "python"])
def test_row_major_values_are_those_of_c(results, language):
    assert_identical(results(language), results("c"))


@NEEDS_JULIA
def test_julia_gives_the_column_major_values_of_python(results):
    assert_identical(results("julia"), {name: from_one(columns) for name, columns in results("python", "F").items()})


def test_memory_order_changes_only_the_rounding(results):
    """The library takes the axes in memory order, so its sums and products are taken in another order too."""
    for name, columns in results("c").items():
        for key, wanted in columns.items():
            epsilon = 2.0**-23 if key == "stitched" else 2.0**-52
            assert results("python", "F")[name][key] == within(4 * epsilon, wanted), (name, key)
