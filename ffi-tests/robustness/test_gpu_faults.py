"""A failing driver, or too little memory, gives a status, leaks nothing and leaves the context usable."""

import contextlib
import ctypes
import gc
import itertools
import os

import numpy as np
import pytest

import medvox
from gpu_operations import OPERATIONS, Context, arrays, contents, staged_copy
from medvox._native.library import checked, lib
from standin_hooks import ILLEGAL_ADDRESS, UNKNOWN

pytestmark = pytest.mark.unsanitised

every_operation = pytest.mark.parametrize("operation", OPERATIONS)
# medvox has another way round each of these, so their failure need not fail the call.
AVOIDABLE = {"cuEventCreate", "cuEventRecord", "cuEventQuery", "cuEventDestroy_v2", "cuCtxPopCurrent_v2"}
# These fail the call where it starts, but not where it cleans up.
AVOIDABLE |= {"cuCtxPushCurrent_v2", "cuThreadExchangeStreamCaptureMode"}


@contextlib.contextmanager
def no_leak(standin):
    gc.collect()
    with standin.counting() as rise:
        yield
        gc.collect()
    assert (rise.live_allocations, rise.live_bytes, rise.live_events, rise.pinned_bytes) == (0, 0, 0, 0)


def fail_call(standin, context, operation, inputs, nth, code):
    """The name of the driver call that failed, the error's status or None, and the result."""
    failing = standin.failing(nth, code)
    try:
        result = context.run(operation, inputs, within=failing)
    except medvox.Error as error:
        assert failing.call in str(error) or (code == ILLEGAL_ADDRESS and failing.call in AVOIDABLE)
        return failing.call, error.status, None
    return failing.call, None, result


@every_operation
@pytest.mark.parametrize("inputs_on", ["device", "host"])
def test_each_driver_call_can_fail(standin, cuda, operation, inputs_on):
    with no_leak(standin):
        inputs = arrays(cuda.put if inputs_on == "device" else np.asfortranarray)
        expected, failed = contents(Context().run(operation, inputs)), set()
        for nth in itertools.count(1):
            context = Context()
            call, status, result = fail_call(standin, context, operation, inputs, nth, UNKNOWN)
            assert standin.current_context() is None, call
            if status is None:
                assert call is None or call in AVOIDABLE
            else:
                assert status == "driver", call
                result = context.run(operation, inputs)
            assert contents(result) == expected, call
            del context, result
            if call is None:
                break
            failed.add(call)
        del inputs
    assert "cuLaunchKernel" in failed


@every_operation
def test_the_device_can_be_lost_at_each_driver_call(standin, cuda, operation):
    inputs, context = arrays(cuda.put), Context()
    context.run(operation, inputs)
    for nth in itertools.count(1):
        call, status, result = fail_call(standin, context, operation, inputs, nth, ILLEGAL_ADDRESS)
        if call is None:
            break
        assert status == "device_lost" or (status is None and call in AVOIDABLE), call
        if call != "cuCtxPushCurrent_v2":  # before it, the stand-in has no context to lose
            with pytest.raises(medvox.Error, match="restart the process") as raised:
                context.run(operation, inputs)
            assert raised.value.status == "device_lost"
        assert standin.current_context() is None
        standin.recover()
        del result
    assert nth > 3


def test_a_lost_device_lets_go_of_its_scratch(standin, cuda):
    inputs, context = arrays(cuda.put), Context()
    context.run("components", inputs)
    assert fail_call(standin, context, "components", inputs, 2, ILLEGAL_ADDRESS)[1] == "device_lost"
    context.release()
    assert context.bytes() == 0
    standin.recover()


def test_a_failed_release_can_be_repeated(standin, cuda):
    with no_leak(standin):
        for nth in itertools.count(1):
            inputs, context = arrays(cuda.put), Context()
            result = context.run(staged_copy, inputs)
            with standin.failing(nth) as failing, contextlib.suppress(medvox.Error):
                context.release()
            context.release()
            assert context.bytes() == 0
            del inputs, context, result
            if failing.call is None:
                break
    assert nth > 3


def test_a_failed_free_can_be_repeated(standin):
    with no_leak(standin):
        for nth in itertools.count(1):
            pointer = ctypes.c_void_p()
            checked("medvox_device_alloc", 0, 16, pointer)
            checked("medvox_device_copy", pointer.value, pointer.value + 8, 8, None)
            with standin.failing(nth) as failing:
                status = lib.medvox_device_free(pointer, None)
            if status:
                checked("medvox_device_free", pointer)
            if failing.call is None:
                break
    assert nth > 3


def test_a_code_that_the_bindings_do_not_know_is_reported(standin, cuda):
    with pytest.raises(medvox.Error, match=r"an unknown error \(54321\)") as raised:
        Context().run("extract", arrays(cuda.put), within=standin.failing(1, 54321))
    assert raised.value.status == "driver"


@every_operation
def test_the_scratch_cap_holds(cuda, operation):
    inputs = arrays()
    expected = contents(Context().run(operation, inputs))
    for cap in (int(1.5**power) for power in range(12, 60)):
        context = Context(cap)
        try:
            assert contents(context.run(operation, inputs)) == expected
            break
        except medvox.OutOfMemoryError as error:
            assert f"max_device_bytes is {cap}" in str(error)
        finally:
            assert context.bytes() <= cap
    else:
        pytest.fail("no cap was large enough")
    assert cap > 1000, "the host inputs alone should have been too much for the smallest caps"
    assert contents(context.run(operation, inputs)) == expected


@every_operation
def test_a_full_device_is_reported_and_survived(standin, operation):
    inputs, total = arrays(), standin["memory_bytes"]
    expected = contents(Context().run(operation, inputs))
    with no_leak(standin):
        context, room = Context(), 256
        try:
            while True:
                standin["memory_bytes"] = standin["live_bytes"] - context.bytes() + room
                try:
                    assert contents(context.run(operation, inputs)) == expected
                    break
                except medvox.OutOfMemoryError as error:
                    assert "out of device memory" in str(error)
                    room += room // 2
        finally:
            standin["memory_bytes"] = total
        del context
    assert room > 1000


def heap_bytes():
    class Info(ctypes.Structure):
        _fields_ = [("fields", ctypes.c_size_t * 10)]

    query = ctypes.CDLL(None).mallinfo2
    query.restype = Info
    fields = query().fields
    return fields[4] + fields[7]  # in mappings of their own, and in arenas


@every_operation
def test_memory_is_flat_over_many_calls(standin, cuda, operation):
    """A host array beside device arrays, and the reverse. `make gpu-soak` raises the number of calls."""

    def run(calls, host, device):
        for inputs in itertools.islice(itertools.cycle([host, device]), calls):
            context.run(operation, inputs)
        standin.synchronize()
        return context.bytes(), standin["live_bytes"], standin["pinned_bytes"]

    with no_leak(standin):
        context, host, device = Context(), arrays(), arrays(cuda.put)
        host.ref, device.ref = device.ref, host.ref
        (*held, _), heap = run(4, host, device), heap_bytes()
        *later, pinned = run(int(os.environ.get("MEDVOX_SOAK_CALLS", "10")), host, device)
        assert later == held and pinned <= 32 << 20
        assert heap_bytes() - heap < 128 << 10
        context.release()
        assert context.bytes() == 0
        del host, device
