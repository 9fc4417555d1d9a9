"""The CUDA driver as tests see it, and the hooks of the stand-in driver. Fixtures: `driver` and `standin`."""

import contextlib
import ctypes
import functools
import gc
from ctypes import byref, c_int64, c_size_t, c_void_p

import numpy as np
import pytest

import medvox

OUT_OF_MEMORY, ILLEGAL_ADDRESS, UNKNOWN = 2, 700, 999

# "synchronisations" counts the calls whose purpose is to wait for the device, and the frees that do. "pageable_copies"
# counts the copies at which a real driver may wait too. "pending" is the number of queued operations, which the
# stand-in runs only once the host waits for them. "faults" counts kernels that crashed, and "lost_swaps" each atomicCAS
# that failed because another thread got in between. Pinned host memory counts only in "pinned_bytes".
COUNTERS = (
    *("calls", "launches", "synchronisations", "pending", "faults", "modules", "lost_swaps"),
    *("uploads", "downloads", "bytes_uploaded", "bytes_downloaded", "pageable_copies"),
    *("allocations", "live_allocations", "live_bytes", "live_events", "pinned_bytes"),
)


class Driver:
    """What a host program does with CUDA beside medvox. Works on a GPU too."""

    def __init__(self):
        self.lib = ctypes.CDLL("libcuda.so.1")

    def call(self, name, *arguments):
        status = getattr(self.lib, name)(*arguments)
        assert status == 0, f"{name} returned {status}"

    def result(self, name, *arguments, kind=c_void_p):
        """Calls a function whose first parameter is its result."""
        value = kind()
        self.call(name, byref(value), *arguments)
        return value

    def device_name(self):
        name = ctypes.create_string_buffer(256)
        self.run("cuDeviceGetName", name, len(name), 0)
        return name.value.decode()

    def current_context(self):
        self.call("cuInit", 0)
        return self.result("cuCtxGetCurrent").value

    @contextlib.contextmanager
    def primary_context(self, device=0):
        self.call("cuInit", 0)
        self.call("cuCtxPushCurrent_v2", self.result("cuDevicePrimaryCtxRetain", device))
        try:
            yield
        finally:
            self.result("cuCtxPopCurrent_v2")

    def run(self, name, *arguments, device=0):
        with self.primary_context(device):
            self.call(name, *arguments)

    def synchronize(self, device=0):
        self.run("cuCtxSynchronize", device=device)

    @contextlib.contextmanager
    def stream(self, device=0, blocking=False):
        """The handle, as an int, of a new stream. Only a blocking one is ordered against the default stream."""
        handle = c_void_p()
        self.run("cuStreamCreate", byref(handle), int(not blocking), device=device)
        try:
            yield handle.value
        finally:
            self.run("cuStreamDestroy_v2", handle, device=device)

    @contextlib.contextmanager
    def pinned(self, array):
        """A C-order copy of `array` in page-locked memory, valid inside the block."""
        address = c_void_p()
        self.run("cuMemAllocHost_v2", byref(address), c_size_t(array.nbytes))
        try:
            memory = (ctypes.c_char * array.nbytes).from_address(address.value)
            copy = np.frombuffer(memory, array.dtype).reshape(array.shape)
            copy[...] = array
            yield copy
        finally:
            self.run("cuMemFreeHost", address)


class StandIn(Driver):
    """`standin["launches"]` reads a counter or a setting, and assignment changes a setting.

    docs/standin.md lists the settings. "asan" and "race" are 1 in those builds.
    """

    def __init__(self):
        super().__init__()
        self.lib.standin_get.restype = c_int64
        self.lib.standin_failed_call.restype = ctypes.c_char_p

    def __getitem__(self, name):
        value = self.lib.standin_get(name.encode())
        assert value >= 0, f"the stand-in has no value {name!r}"
        return value

    def __setitem__(self, name, value):
        self.call("standin_set", name.encode(), c_int64(value))

    @contextlib.contextmanager
    def setting(self, **values):
        """Changes settings for the length of a block."""
        before = {name: self[name] for name in values}
        try:
            for name, value in values.items():
                self[name] = value
            yield
        finally:
            for name, value in before.items():
                self[name] = value

    def counting(self):
        """A context manager that, after its block, holds how much each of COUNTERS rose within it."""
        return _Counting(self)

    def failing(self, nth, code=UNKNOWN):
        """Makes the block's `nth` driver call, from 1, return `code`. ILLEGAL_ADDRESS sticks until `recover`.

        Afterwards its `call` is the name of that call, or None if the block made fewer.
        """
        return _Failing(self, nth, code)

    def recover(self):
        """Runs all queued work, then clears sticky errors."""
        self.lib.standin_recover()


class _Counting:
    def __init__(self, hooks):
        self._hooks = hooks

    def __enter__(self):
        gc.disable()  # It could free an earlier test's arrays, and each free counts as a wait.
        self._before = {name: self._hooks[name] for name in COUNTERS}
        return self

    def __exit__(self, *_):
        vars(self).update({name: self._hooks[name] - before for name, before in self._before.items()})
        gc.enable()


class _Failing:
    def __init__(self, hooks, nth, code):
        self._hooks, self._nth, self._code, self.call = hooks, nth, code, None

    def __enter__(self):
        self._hooks["fail_code"], self._hooks["fail_in"] = self._code, self._nth
        return self

    def __exit__(self, *_):
        self.call = None if self._hooks["fail_in"] else self._hooks.lib.standin_failed_call().decode()
        self._hooks["fail_in"] = 0


@functools.cache
def is_standin():
    try:
        return hasattr(Driver().lib, "standin_get")
    except OSError:
        return False


@pytest.fixture
def driver(cuda):
    return Driver()


@pytest.fixture
def standin(cuda):
    if not is_standin():
        pytest.skip("this test needs the stand-in driver's hooks")
    # Evicting the scratch of earlier tests would count as waits.
    medvox.release_memory()
    return StandIn()


@pytest.fixture(autouse=True)
def _recover_after_kernel_fault():
    """Fails the test whose kernel crashed, even in work that it never waited for, and spares the later ones."""
    hooks = StandIn() if is_standin() else None
    faults = hooks and hooks["faults"]
    yield
    if hooks:
        hooks.recover()
        assert hooks["faults"] == faults, "a kernel crashed on the stand-in: see the captured stderr"
