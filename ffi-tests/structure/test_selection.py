"""The markers and variables of support/selection.py choose the tests that they promise."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

SETTINGS = Path(__file__).resolve().parents[2] / "pyproject.toml"


@pytest.fixture
def outcomes(tmp_path):
    """Runs a test module under the project's settings, and gives the outcome of each test that ran."""

    def run(source, **variables):
        (tmp_path / "test_planted.py").write_text(f"import pytest\n{source}")
        command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", "-c", SETTINGS, "test_planted.py"]
        environment = {**os.environ, "MEDVOX_REQUIRE_PACKAGES": "", **variables}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        return done.returncode, dict(re.findall(r"::(test_\S+) ([A-Z]+)", done.stdout))

    return run


ABSENT = """
@pytest.mark.framework("absent")
def test_marked(): pass
def test_unmarked(): pytest.importorskip("absent")
def test_other(): pytest.skip("for another reason")
"""


def test_a_missing_package_is_a_skip_unless_packages_are_required(outcomes):
    skipped = dict.fromkeys(["test_marked", "test_unmarked", "test_other"], "SKIPPED")
    assert outcomes(ABSENT) == (0, skipped)
    failed = {**skipped, "test_marked": "ERROR", "test_unmarked": "FAILED"}
    assert outcomes(ABSENT, MEDVOX_REQUIRE_PACKAGES="1") == (1, failed)
    assert outcomes("pytest.importorskip('absent')", MEDVOX_REQUIRE_PACKAGES="1") == (pytest.ExitCode.INTERRUPTED, {})


KERNELS = """
@pytest.fixture
def cuda(): pass
def test_on_the_cpu(): pass
@pytest.mark.parametrize("case", range(4))
def test_memory(cuda, case): pass
@pytest.mark.unsanitised
def test_large(cuda): pass
@pytest.mark.every_case
@pytest.mark.parametrize("case", range(3))
def test_fault(cuda, case): pass
"""


def test_markers_and_not_names_pick_the_tests_that_are_sanitised(outcomes):
    _, ran = outcomes(KERNELS, MEDVOX_KERNEL_CASES="2")
    assert list(ran) == ["test_memory[0]", "test_memory[2]", "test_fault[0]", "test_fault[1]", "test_fault[2]"]
