"""The few calls of the CUDA driver that timing needs, so that it needs no framework."""

import ctypes
from ctypes import byref, c_float, c_int, c_size_t, c_void_p
from typing import Any

NOT_READY = 600
MULTIPROCESSORS, CAPABILITY_MAJOR, CAPABILITY_MINOR = 16, 75, 76


class DriverError(Exception):
    pass


def load() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise DriverError(f"there is no NVIDIA driver: {error}") from None


def is_standin() -> bool:
    return hasattr(load(), "standin_get")


class Driver:
    """Works in the first GPU's primary context and on its default stream, as medvox, torch and CuPy do."""

    def __init__(self) -> None:
        self._library = load()
        self.call("cuInit", 0)
        self._device = self._get(c_int, "cuDeviceGet", 0)
        self.call("cuCtxSetCurrent", self._get(c_void_p, "cuDevicePrimaryCtxRetain", self._device))

    def call(self, function: str, *arguments: object) -> None:
        self._check(function, getattr(self._library, function)(*arguments))

    def _check(self, function: str, status: int) -> None:
        if status:
            name = ctypes.c_char_p()
            self._library.cuGetErrorName(status, byref(name))
            raise DriverError(f"{function} returned {status} ({(name.value or b'unknown').decode()})")

    def _get(self, kind: Any, function: str, *arguments: object) -> Any:
        """Calls a function whose first parameter is its result."""
        value = kind()
        self.call(function, byref(value), *arguments)
        return value

    def card(self) -> str:
        name, free, total = ctypes.create_string_buffer(256), c_size_t(), c_size_t()
        self.call("cuDeviceGetName", name, len(name), self._device)
        self.call("cuMemGetInfo_v2", byref(free), byref(total))
        count, major, minor = (
            self._get(c_int, "cuDeviceGetAttribute", attribute, self._device).value
            for attribute in (MULTIPROCESSORS, CAPABILITY_MAJOR, CAPABILITY_MINOR)
        )
        memory = f"{free.value / 2**30:.1f} of {total.value / 2**30:.1f} GiB free"
        return f"{name.value.decode()}, sm_{major}{minor}, {count} multiprocessors, {memory}"

    def cuda_version(self) -> str:
        version = self._get(c_int, "cuDriverGetVersion").value
        return f"{version // 1000}.{version % 1000 // 10}"

    def synchronize(self) -> None:
        self.call("cuCtxSynchronize")

    def fill(self, address: int, byte: int, size: int) -> None:
        self.call("cuMemsetD8Async", c_void_p(address), ctypes.c_ubyte(byte), c_size_t(size), None)

    def copy(self, to: int, source: int, size: int) -> None:
        self.call("cuMemcpyDtoDAsync_v2", c_void_p(to), c_void_p(source), c_size_t(size), None)

    def new_event(self) -> c_void_p:
        event: c_void_p = self._get(c_void_p, "cuEventCreate", 0)
        return event

    def record(self, event: c_void_p) -> None:
        self.call("cuEventRecord", event, None)

    def has_happened(self, event: c_void_p) -> bool:
        status = self._library.cuEventQuery(event)
        if status != NOT_READY:
            self._check("cuEventQuery", status)
        return bool(status != NOT_READY)

    def milliseconds(self, start: c_void_p, stop: c_void_p) -> float:
        return float(self._get(c_float, "cuEventElapsedTime", start, stop).value)
