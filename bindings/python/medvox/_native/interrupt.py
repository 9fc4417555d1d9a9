"""Lets signal handlers run during a call, so that Ctrl-C cancels it."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Iterator

from .._errors import Error
from . import abi
from .convert import options
from .library import checked

# A handler's exception surfaces at the first bytecode that runs. In a function that is before any `try`, and ctypes
# would print the exception and drop it. A generator resumes inside its `try`, so the callback is `next(data, share)`.
_resume = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.py_object, ctypes.c_double)(next)
_PROGRESS = ctypes.cast(_resume, abi.medvox_progress)


def _watch(raised: list[BaseException]) -> Iterator[int]:
    try:
        yield 0
        while True:
            yield 0
    except GeneratorExit:
        return
    except BaseException as error:
        raised.append(error)
    while True:
        yield 1


def run(function: str, arguments: tuple[object, ...], stream: int) -> None:
    """Calls `function(*arguments, call, error)`, and raises whatever a signal handler raised meanwhile."""
    if threading.get_ident() != threading.main_thread().ident:  # handlers run on the main thread alone
        checked(function, *arguments, options(abi.medvox_call, stream=stream))
        return
    raised: list[BaseException] = []
    watcher = _watch(raised)
    if not next(watcher):
        call = options(abi.medvox_call, stream=stream, progress=_PROGRESS, progress_data=id(watcher))
        try:
            checked(function, *arguments, call)
        except Error:
            if not raised:
                raise
    if raised:
        raise raised.pop()
