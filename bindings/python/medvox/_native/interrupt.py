"""Runs the progress callback and signal handlers during a call, so that their exceptions and Ctrl-C cancel it."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable, Generator
from types import GeneratorType

from .._errors import ArgumentError, Error
from . import abi
from .library import checked

Progress = Callable[[float], object]

# A handler's exception surfaces at the first bytecode that runs. In a function that is before any `try`, and ctypes
# would print the exception and drop it. A generator resumes inside its `try`, so the callback is `data.send(share)`.
_resume = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.py_object, ctypes.c_double)(GeneratorType.send)
_PROGRESS = ctypes.cast(_resume, abi.medvox_progress)
_CALL_SIZE = ctypes.sizeof(abi.medvox_call)


def _watch(progress: Progress | None, raised: list[BaseException]) -> Generator[int, float, None]:
    """Takes each share done, and yields whether to cancel."""
    is_reporting = False
    try:
        share = yield 0
        while True:
            if progress is not None:
                is_reporting = True
                progress(share)
                is_reporting = False
            share = yield 0
    except BaseException as error:
        if isinstance(error, GeneratorExit) and not is_reporting:  # the call is over
            return
        raised.append(error)
    while True:
        yield 1


def callback(progress: Progress | None) -> Progress | None:
    if progress is not None and not callable(progress):
        raise ArgumentError(f"progress is {progress!r}, but must be a function of the share done", "type")
    return progress


def run(function: str, arguments: tuple[object, ...], stream: int, progress: Progress | None = None) -> None:
    """Calls `function(*arguments, call, error)`, and raises whatever `progress` or a signal handler raised."""
    # Handlers run on the main thread alone.
    if progress is None and threading.get_ident() != threading.main_thread().ident:
        checked(function, *arguments, abi.medvox_call(_CALL_SIZE, stream))
        return
    raised: list[BaseException] = []
    watcher = _watch(progress, raised)
    if not next(watcher):
        call = abi.medvox_call(_CALL_SIZE, stream, _PROGRESS, id(watcher))
        try:
            checked(function, *arguments, call)
        except Error:
            if not raised:
                raise
    if raised:
        raise raised.pop()
