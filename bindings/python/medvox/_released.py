"""Pickles name the module that defined a class or function, so a module that a release had keeps its name for good."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Mapping


def keep_names(package: str, moved: Mapping[str, str]) -> None:
    """`moved` maps each former module of `package` to where it is now."""
    for former, current in moved.items():
        sys.modules[f"{package}.{former}"] = importlib.import_module(f"{package}.{current}")
