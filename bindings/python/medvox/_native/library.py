"""Loads libmedvox and calls into it. MEDVOX_LIBRARY names a file to load in place of the packaged one."""

from __future__ import annotations

import ctypes
import os
import platform
import weakref
from pathlib import Path
from typing import Any

from .._errors import from_status
from . import abi

_PACKAGED = Path(__file__).parent.with_name("medvox.dll" if os.name == "nt" else "libmedvox.so")


def _refusal(problem: str) -> ImportError:
    if os.environ.get("MEDVOX_LIBRARY"):
        advice = "MEDVOX_LIBRARY names it: unset that to use the package's own, or name the library of this release"
    else:
        advice = "Install the wheel for this machine, or build the library with `make` and name it in MEDVOX_LIBRARY"
    return ImportError(f"medvox cannot load its library: {problem}. {advice}.")


def _load() -> ctypes.CDLL:
    path = os.environ.get("MEDVOX_LIBRARY") or str(_PACKAGED)
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        # Of a file for another processor, the system too says that there is no such file.
        if os.path.isfile(path):
            machine = f"{platform.system()} on {platform.machine()}"
            raise _refusal(
                f"{path} is damaged, or was built for another machine than this {machine} ({error})"
            ) from None
        raise _refusal(f"{path} is missing") from None
    if not hasattr(library, "medvox_abi_version"):
        raise _refusal(f"{path} is not medvox's")
    if (version := library.medvox_abi_version()) < abi.MEDVOX_ABI_VERSION:
        raise _refusal(f"{path} is too old: it has ABI {version}, and this package needs {abi.MEDVOX_ABI_VERSION}")
    for name, (result, *arguments) in abi.FUNCTIONS.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


lib = _load()
VERSION: str = lib.medvox_version().decode()


def quick(function: str) -> Any:
    """A function that returns at once, called with the GIL held: beside a busy thread, getting it back takes 5 ms."""
    result, *arguments = abi.FUNCTIONS[function]
    return ctypes.PYFUNCTYPE(result, *arguments)((function, lib))  # type: ignore[arg-type]


def checked(function: str, *arguments: Any) -> None:
    """Calls a function whose last parameter is the error, and raises its failure."""
    error = abi.medvox_error()
    status = getattr(lib, function)(*arguments, error)
    if status:
        raise from_status(lib.medvox_status_name(status).decode(), error.message.decode(errors="replace"))


class Handle:
    """Owns a `medvox_<kind> *`. Pass `.pointer` to the function that makes it, and the handle itself afterwards."""

    def __init__(self, kind: str) -> None:
        self.pointer = self._as_parameter_ = ctypes.c_void_p()
        # At exit, daemon threads may still be inside a call that uses the handle.
        weakref.finalize(self, getattr(lib, f"medvox_{kind}_free"), self.pointer).atexit = False
