"""Running a program in any of the four languages."""

import os
import sys

import pytest
from native import CHECKOUT, build

JULIA = os.environ.get("JULIA")
NEEDS_JULIA = pytest.mark.skipif(not JULIA, reason="there is no julia: set JULIA, or fetch one with 'make julia'")
SUFFIXES = {"c": ".c", "c++": ".cpp", "python": ".py", "julia": ".jl"}


def command(language, folder, *sources):
    """What runs the sources, which are first compiled into `folder` if the language needs that."""
    if language == "python":
        return [sys.executable, *sources]
    if language == "julia":
        return [JULIA, "--startup-file=no", f"--project={CHECKOUT}/bindings/julia", "--compile=min", "-O0", *sources]
    return [build(language, folder / "program", *sources)]
