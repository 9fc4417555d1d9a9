"""medvox keeps to the caller's stream and CUDA context, and checks the pointers and streams that it is given."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from ctypes import byref, c_size_t, c_void_p
from types import SimpleNamespace

import numpy as np
import pytest

import medvox
from gpu_operations import ON_SCRATCH_ALONE, OPERATIONS, Context, arrays, contents
from stream_delay import Delay

pytestmark = pytest.mark.unsanitised

every_operation = pytest.mark.parametrize("operation", OPERATIONS)


def address(array):
    return c_void_p(array.__cuda_array_interface__["data"][0])


def described(pointer, shape):
    interface = {"version": 3, "shape": shape, "typestr": "|u1", "data": (pointer.value, False)}
    return SimpleNamespace(__cuda_array_interface__=interface)


@every_operation
def test_a_call_follows_the_work_on_its_stream(driver, cuda, operation):
    source, late = arrays(cuda.put), arrays(lambda array: cuda.put(np.zeros_like(array)))
    context, on_host = Context(), arrays()
    # It is kept, or its memory might become the next result's, with the right values in it.
    first = context.run(operation, source)
    expected = contents(first)
    driver.synchronize()
    with driver.stream() as stream:
        delay = Delay(driver, stream)
        for name, array in vars(on_host).items():
            to, origin = address(getattr(late, name)), address(getattr(source, name))
            driver.run("cuMemcpyDtoDAsync_v2", to, origin, c_size_t(array.nbytes), c_void_p(stream))
        assert delay.is_pending()
        result = context.run(operation, late, stream)
        driver.run("cuStreamSynchronize", c_void_p(stream))
        assert contents(result) == expected


@pytest.mark.parametrize("operation", ON_SCRATCH_ALONE)
def test_a_repeated_call_allocates_nothing_and_waits_for_no_other_stream(standin, cuda, operation):
    inputs, context, marker = arrays(cuda.put), Context(), medvox.DeviceArray.empty(1, np.uint8)
    results = [context.run(operation, inputs)]
    standin.synchronize()
    with standin.stream() as stream:
        standin.run("cuMemsetD8Async", address(marker), 0, c_size_t(1), None)
        counting = standin.counting()
        results.append(context.run(operation, inputs, stream, within=counting))
        standin.run("cuStreamSynchronize", c_void_p(stream))
        assert (counting.allocations, standin["pending"]) == (0, 1)


@pytest.mark.parametrize("capped", [False, True])
def test_scratch_that_is_busy_on_another_stream_is_avoided_or_fenced(standin, cuda, capped):
    inputs, probe = arrays(cuda.put), Context()
    expected, needed = contents(probe.run("stitch", inputs)), probe.bytes()
    assert needed > 0
    context = Context(2 * needed - 1 if capped else 0)
    standin.synchronize()
    with standin.stream() as first, standin.stream() as second:
        with standin.counting() as rise:
            results = [context.run("stitch", inputs, stream) for stream in (first, second)]
        assert rise.synchronisations == 0
        standin.run("cuStreamSynchronize", c_void_p(second))
        assert (standin["pending"] == 0) == capped, "only a fence makes the second stream wait for the first"
    assert [contents(result) for result in results] == [expected] * 2


def test_sixteen_threads_share_a_context(driver, cuda):
    inputs, context, names = arrays(cuda.put), Context(), list(OPERATIONS)
    expected = {name: contents(context.run(name, inputs)) for name in names}
    driver.synchronize()

    def work(thread):
        with driver.stream() as stream:
            for name in (names[(thread + step) % len(names)] for step in range(5)):
                result = context.run(name, inputs, stream)
                driver.run("cuStreamSynchronize", c_void_p(stream))
                assert contents(result) == expected[name], name

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(work, range(16)))
    context.release()
    assert context.bytes() == 0


def test_pinned_input_has_been_read_when_an_unfinished_call_returns(driver):
    labels, out = arrays().ref, medvox.DeviceArray.empty(arrays().ref.shape, np.float64)
    with driver.pinned(labels) as pinned:
        medvox.distance_transform(pinned, 2.0, out=out)
        Delay(driver, None)
        medvox.distance_transform(pinned, 1.0, out=out)
        pinned[...] = 0
        np.testing.assert_allclose(out.to_host(), medvox.distance_transform(labels, 1.0, dtype=np.float64), rtol=1e-12)


def test_managed_memory_is_used_in_place(driver):
    labels, pointer = arrays().ref, c_void_p()
    driver.run("cuMemAllocManaged", byref(pointer), c_size_t(labels.nbytes), 1)
    driver.run("cuMemcpyHtoD_v2", pointer, c_void_p(labels.ctypes.data), c_size_t(labels.nbytes))
    assert medvox.components(described(pointer, labels.shape)) == medvox.components(labels)
    driver.run("cuMemFree_v2", pointer)


def test_the_callers_context_stays_current(driver, cuda):
    inputs, context = arrays(cuda.put), Context()
    with ExitStack() as stack:
        own = driver.result("cuCtxCreate_v2", 0, 0)
        stack.callback(driver.call, "cuCtxDestroy_v2", own)
        for operation in OPERATIONS:
            contents(context.run(operation, inputs))
            assert driver.current_context() == own.value, operation
        with pytest.raises(medvox.ArgumentError, match=r"0\.5"):
            medvox.components(cuda.put(np.full((3, 3), 0.5)))
        context.release()
        assert driver.current_context() == own.value

        with pytest.raises(medvox.ArgumentError, match="primary context of cuda:0"):
            context.run("components", inputs, driver.result("cuStreamCreate", 1).value)


def test_a_capturing_stream_is_refused(driver, cuda):
    inputs, context = arrays(cuda.put), Context()
    with driver.stream() as stream:
        driver.run("cuStreamBeginCapture_v2", c_void_p(stream), 2)
        with pytest.raises(medvox.ArgumentError, match="captured"):
            context.run("components", inputs, stream)
        driver.run("cuStreamEndCapture", c_void_p(stream), byref(c_void_p()))


def test_a_tensor_that_overruns_its_allocation_is_refused(standin, cuda):
    labels = cuda.put(np.zeros((8, 8), np.uint8))
    with pytest.raises(medvox.ArgumentError, match="labels reaches 8 bytes past"):
        medvox.components(described(address(labels), (9, 8)))


@every_operation
def test_each_gpu_works_alone(cuda, operation):
    if "cuda:1" not in medvox.devices():
        pytest.skip("there is one GPU")
    first, second = arrays(cuda.put), arrays(lambda array: medvox.DeviceArray.from_host(array, "cuda:1"))
    assert contents(OPERATIONS[operation](second)) == contents(OPERATIONS[operation](first))
    with pytest.raises(medvox.ArgumentError, match=r"cuda:1.*cuda:0"):
        OPERATIONS[operation](second, device="cuda:0")


def test_two_gpus_in_one_call_are_refused(standin, cuda):
    inputs = arrays(cuda.put)
    with pytest.raises(medvox.ArgumentError, match=r"cuda:1.*cuda:0"):
        medvox.morphological_hausdorff(inputs.pred, medvox.DeviceArray.from_host(arrays().ref, "cuda:1"))
    with standin.stream(device=1) as stream, pytest.raises(medvox.ArgumentError, match="primary context of cuda:0"):
        Context().run("components", inputs, stream)
