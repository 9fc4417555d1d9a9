"""medvox leaves a graph capture alone, whichever thread makes it."""

import contextlib
import gc
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_int, c_size_t, c_void_p

import numpy as np
import pytest

import medvox
from gpu_operations import OPERATIONS, Context, arrays, contents, staged_copy
from interop import IMAGE, halves, run_python

pytestmark = pytest.mark.unsanitised

GLOBAL_MODE, THREAD_LOCAL_MODE = 0, 1
INVALIDATED = 901


@contextlib.contextmanager
def capture(driver, elsewhere=True, blocking=False, ends_with=0):
    """A capture in the strictest mode, which is PyTorch's default. Ending it must return `ends_with`."""

    def end():
        with driver.primary_context():
            return driver.lib.cuStreamEndCapture(c_void_p(stream), byref(c_void_p()))

    with ThreadPoolExecutor(1) as thread, driver.stream(blocking=blocking) as stream:
        run = (lambda *call: thread.submit(*call).result()) if elsewhere else (lambda work, *rest: work(*rest))
        run(driver.run, "cuStreamBeginCapture_v2", c_void_p(stream), GLOBAL_MODE)
        try:
            yield
        finally:
            status = run(end)
        assert status == ends_with


@pytest.mark.parametrize(
    "call",
    [
        ("cuCtxSynchronize",),
        ("cuStreamSynchronize", None),
        ("cuMemAlloc_v2", byref(c_void_p()), c_size_t(1)),
        ("cuMemFree_v2", None),
    ],
    ids=lambda call: call[0],
)
def test_a_careless_call_invalidates_a_capture_on_the_stand_in(standin, call):
    with standin.primary_context(), capture(standin, ends_with=INVALIDATED):
        assert getattr(standin.lib, call[0])(*call[1:])


@pytest.mark.parametrize("blocking", [False, True])
@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize("memory_pools", [0, 1])
def test_arrays_and_scratch_are_freed_beside_a_capture(standin, cuda, memory_pools, elsewhere, blocking):
    """The collector can run a finaliser on any thread, the capturing one included."""
    gc.collect()
    with standin.setting(memory_pools=memory_pools), standin.counting() as rise:
        inputs, released, dropped = arrays(cuda.put), Context(), Context()
        results = [context.run(staged_copy, inputs) for context in (released, dropped)]
        assert standin["pending"] and released.bytes()
        with capture(standin, elsewhere, blocking):
            released.release()
            del inputs, results, dropped
            gc.collect()
    assert (rise.live_bytes, rise.live_events, rise.pinned_bytes) == (0, 0, 0)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_an_operation_runs_beside_a_capture(driver, cuda, operation):
    expected = contents(Context().run(operation, arrays(cuda.put)))
    with capture(driver):
        assert contents(Context().run(operation, arrays(cuda.put))) == expected
        assert contents(Context().run(operation, arrays())) == expected


def test_the_first_call_of_a_process_runs_beside_a_capture(cuda):
    run_python("""
        from standin_hooks import Driver
        from test_gpu_capture import *
        with capture(Driver()):
            assert len(medvox.components(np.eye(4, dtype="u1"), device="cuda")) == 1
    """)


def test_the_default_stream_is_refused_while_a_blocking_stream_is_captured(driver, cuda):
    image = cuda.put(IMAGE)
    with capture(driver, blocking=True), pytest.raises(medvox.ArgumentError, match=r"default stream .* captured"):
        halves(image)


def test_the_threads_capture_mode_is_restored(driver, cuda):
    mode = c_int(THREAD_LOCAL_MODE)
    driver.run("cuThreadExchangeStreamCaptureMode", byref(mode))
    try:
        halves(cuda.put(IMAGE)).to_host()
        with pytest.raises(medvox.ArgumentError):
            medvox.components(cuda.put(np.full((3, 3), 0.5)))
    finally:
        driver.run("cuThreadExchangeStreamCaptureMode", byref(mode))
    assert mode.value == THREAD_LOCAL_MODE
