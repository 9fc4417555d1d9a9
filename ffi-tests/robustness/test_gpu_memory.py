"""Device memory beside its other users: what is checked, when it is freed, and who makes room for whom.

tests/gpu_layer.rs has the limits on scratch and pinned memory, for which it needs no kernel.
"""

import contextlib
import gc
import struct
import sys
from ctypes import byref, c_size_t, c_uint64, c_void_p
from types import SimpleNamespace

import numpy as np
import pytest

import medvox
from fake_frameworks import Cupy, CupyDevice, Torch
from gpu_operations import ON_SCRATCH_ALONE, OPERATIONS, Context, arrays, contents
from interop import IMAGE, LABELS, PATCHES, address, halves
from medvox import DeviceArray
from medvox._native.library import checked

pytestmark = pytest.mark.unsanitised

MIB = 1 << 20
GRANULE = 2 * MIB


@contextlib.contextmanager
def reservation(driver, mapped):
    """The address of adjoining granules on cuda:0. Those for which `mapped` is true are filled with ones."""
    start, size, zero = c_uint64(), c_size_t(GRANULE), c_uint64(0)
    properties, access = struct.pack("4i16x", 1, 0, 1, 0), struct.pack("3i", 1, 0, 3)
    with driver.primary_context(), contextlib.ExitStack() as undo:
        driver.call("cuMemAddressReserve", byref(start), c_size_t(len(mapped) * GRANULE), size, zero, zero)
        undo.callback(driver.call, "cuMemAddressFree", start, c_size_t(len(mapped) * GRANULE))
        for index in np.flatnonzero(mapped).tolist():
            at, handle = c_uint64(start.value + index * GRANULE), driver.result("cuMemCreate", size, properties, zero)
            driver.call("cuMemMap", at, size, zero, handle, zero)
            undo.callback(driver.call, "cuMemUnmap", at, size)
            driver.call("cuMemRelease", handle)
            driver.call("cuMemSetAccess", at, size, access, c_size_t(1))
            driver.call("cuMemsetD8Async", at, 1, size, None)
        undo.callback(driver.synchronize)
        yield start.value


def square_at(pointer):
    interface = {"version": 3, "shape": (8, 8), "typestr": "|u1", "data": (pointer, False)}
    return SimpleNamespace(__cuda_array_interface__=interface)


def test_a_tensor_must_be_mapped_and_not_only_reserved(driver):
    with reservation(driver, [True, True, False, True]) as start:
        assert medvox.components(square_at(start + GRANULE - 32))["count"].tolist() == [64]
        with pytest.raises(medvox.ArgumentError, match="labels reaches 24 bytes past"):
            medvox.components(square_at(start + 2 * GRANULE - 40))
        with pytest.raises(medvox.ArgumentError, match="GPU"):
            medvox.components(square_at(start + 2 * GRANULE))
        host = np.empty(3 * GRANULE, np.uint8)
        with pytest.raises(medvox.ArgumentError, match=r"source reaches .* past"):
            checked("medvox_device_copy", host.ctypes.data, start + GRANULE, host.size, None)


@pytest.mark.parametrize("freed", ["input", "output", "source of a copy"])
def test_freeing_waits_for_our_work_even_if_the_driver_does_not(standin, cuda, freed):
    """The fixture that follows each test fails if work reached freed memory."""
    inputs, context = arrays(cuda.put), Context()
    expected = contents(context.run("extract", inputs))
    with standin.setting(free_waits=0), standin.stream() as stream, standin.stream() as other:
        bystander = DeviceArray.empty(1, np.uint8)
        standin.run("cuMemsetD8Async", c_void_p(address(bystander)), 0, c_size_t(1), c_void_p(other))
        result = context.run("extract", inputs, stream)
        if freed == "source of a copy":
            standin.run("cuStreamSynchronize", c_void_p(stream))
            source, result = result, DeviceArray.empty(result.shape, result.dtype)
            checked("medvox_device_copy", address(result), address(source), len(expected), None)
        assert standin["pending"] > 1
        if freed == "input":
            del inputs.ct
        elif freed == "output":
            del result
        else:
            del source
        assert standin["pending"] == 1, "only the other stream's work should be left"
        assert freed == "output" or contents(result) == expected


@pytest.mark.parametrize("operation", ON_SCRATCH_ALONE)
def test_small_copies_are_pinned_and_cost_no_wait(standin, cuda, operation):
    inputs, context = arrays(cuda.put), Context()
    first, again = standin.counting(), standin.counting()
    results = [context.run(operation, inputs, within=counting) for counting in (first, again)]
    assert first.pageable_copies == again.pageable_copies == 0
    assert first.synchronisations == again.synchronisations <= first.downloads
    assert (again.allocations, again.pinned_bytes) == (0, 0)
    assert contents(results[0]) == contents(results[1])


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("lacking", ["pinnable_bytes", "memory_pools"])
def test_pinned_memory_and_memory_pools_are_optional(standin, operation, lacking):
    expected = contents(Context().run(operation, arrays()))
    with standin.setting(**{lacking: 0}):
        assert contents(Context().run(operation, arrays())) == expected


@pytest.mark.parametrize(("rows", "waits"), [(4, 0), (1025, 1)], ids=["small", "large"])
def test_a_pageable_input_has_been_read_when_an_unfinished_call_returns(standin, rows, waits):
    image, out = np.ones((rows, 1024), np.uint8), DeviceArray.empty((rows, 1024), np.uint8)
    with standin.counting() as rise:
        medvox.pad(image, 0, out=out)
    image[...] = 0
    assert (rise.synchronisations, rise.pageable_copies) == (waits, waits)
    assert out.to_host().all()


class CachingTorch(Torch):
    def __init__(self):
        super().__init__()
        self.cache = []
        self.cuda.empty_cache = self.cache.clear

    def empty_strided(self, shape, strides, *, dtype, device):
        if not self.has_room():
            raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 MiB")
        return super().empty_strided(shape, strides, dtype=dtype, device=device)


class CachingCupy(Cupy):
    def __init__(self):
        super().__init__()
        self.cache = []
        self.cuda.Device = lambda number: CupyDevice(self, number)

    def get_default_memory_pool(self):
        """It frees the blocks of the current device alone."""

        def free_all_blocks():
            self.cache[:] = [block for block in self.cache if block.device != f"cuda:{self.current}"]

        return SimpleNamespace(free_all_blocks=free_all_blocks)

    def empty(self, shape, dtype):
        if not self.has_room():
            raise MemoryError("Out of memory allocating 512 bytes")
        return super().empty(shape, dtype)


@pytest.fixture(params=[CachingTorch, CachingCupy])
def framework(request, monkeypatch, standin):
    fake = request.param()
    fake.has_room = lambda: standin["live_bytes"] < standin["memory_bytes"]
    monkeypatch.setitem(sys.modules, fake.name, fake)
    gc.collect()
    return fake


def full(standin):
    return standin.setting(memory_bytes=standin["live_bytes"])


@pytest.mark.parametrize("device", ["cuda:0", "cuda:1"])
@pytest.mark.parametrize("need", ["scratch", "staging", "array"])
def test_a_frameworks_cache_makes_room_for_medvox(standin, framework, need, device):
    labels, expected = DeviceArray.from_host(LABELS, device), medvox.components(LABELS)
    framework.cache.append(DeviceArray.empty(16 * MIB, np.uint8, device))
    with full(standin):
        if need == "array":
            assert np.array_equal(DeviceArray.from_host(IMAGE, device).to_host(), IMAGE)
        else:
            assert medvox.components(labels if need == "scratch" else LABELS, device=device) == expected
    assert not framework.cache


def test_a_frameworks_cache_is_kept_while_there_is_room(framework, cuda):
    framework.cache.append(DeviceArray.empty(1, np.uint8))
    halves(framework.wrap(cuda.put(IMAGE)))
    assert framework.cache


def test_scratch_makes_room_for_a_frameworks_output(standin, framework, cuda):
    image = framework.wrap(cuda.put(IMAGE))
    medvox.pad(np.zeros((256, 256), np.uint8), 0, device="cuda")
    assert medvox.device_bytes()
    with full(standin):
        assert np.array_equal(halves(image).held.to_host(), PATCHES)


def test_one_contexts_scratch_makes_room_for_anothers(standin):
    image = np.ones((256, 256), np.uint8)
    medvox.pad(image, 0, device="cuda", threads=1)
    with full(standin):
        assert medvox.pad(image, 0, device="cuda", threads=2).all()


def test_a_gpu_that_stays_full_gives_a_status_and_the_process_goes_on(standin, framework, cuda):
    image = framework.wrap(cuda.put(IMAGE))
    with full(standin):
        for call, words in [
            (lambda: halves(image), "no room for a result of 96 bytes"),
            (lambda: medvox.components(image), r"out of device memory.* bytes on cuda:0"),
            (lambda: cuda.put(IMAGE), r"out of device memory.* 96 bytes on cuda:0"),
        ]:
            with pytest.raises(medvox.OutOfMemoryError, match=words):
                call()
    assert np.array_equal(halves(image).held.to_host(), PATCHES)


@pytest.mark.framework("torch")
def test_the_real_torch_is_asked_for_its_cache_without_starting_cuda(standin):
    torch = pytest.importorskip("torch")
    with pytest.raises(medvox.OutOfMemoryError):
        DeviceArray.empty(2**50, np.uint8)
    assert not torch.cuda.is_initialized()
