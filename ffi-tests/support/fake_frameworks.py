"""The few parts of CUDA torch and of CuPy that medvox touches, over DeviceArray, for machines without a GPU.

Each has a current device, and a current stream per device.
"""

import contextlib
from types import SimpleNamespace

import numpy as np

from interop import address
from medvox import DeviceArray


class Framework:
    def __init__(self):
        self.streams, self.current = {0: 0, 1: 0}, 0


class TorchTensor:
    layout, is_nested, requires_grad = "strided", False, False

    def __init__(self, held):
        self.held, self.shape, self.dtype = held, held.shape, f"torch.{held.dtype}"
        self.device = SimpleNamespace(type="cuda", index=held.__dlpack_device__()[1])

    def data_ptr(self):
        return address(self.held)

    def stride(self):
        return tuple(stride // self.held.dtype.itemsize for stride in self.held.strides)

    def is_neg(self):
        return False

    def is_inference(self):
        return True


class Torch(Framework):
    name, Tensor, strided, int16 = "torch", TorchTensor, "strided", "torch.int16"

    def __init__(self):
        super().__init__()
        self.cuda = SimpleNamespace(current_stream=lambda on: SimpleNamespace(cuda_stream=self.streams[on.index]))

    def wrap(self, held):
        return TorchTensor(held)

    def empty_strided(self, shape, strides, *, dtype, device):
        array = TorchTensor(DeviceArray.empty(shape, dtype.removeprefix("torch."), device))
        assert array.stride() == strides
        return array


class CupyDevice(contextlib.AbstractContextManager):
    def __init__(self, cupy, number):
        self.cupy, self.id = cupy, number

    def __enter__(self):
        self.before, self.cupy.current = self.cupy.current, self.id

    def __exit__(self, *_):
        self.cupy.current = self.before


class CupyArray:
    def __init__(self, cupy, held):
        self.held, self.shape, self.strides, self.dtype = held, held.shape, held.strides, held.dtype
        self.data, self.device = SimpleNamespace(ptr=address(held)), CupyDevice(cupy, held.__dlpack_device__()[1])

    def transpose(self, axes):
        assert np.array_equal(axes, range(len(self.shape)))
        return self


class Cupy(Framework):
    name, ndarray = "cupy", CupyArray

    def __init__(self):
        super().__init__()
        self.cuda = SimpleNamespace(get_current_stream=lambda: SimpleNamespace(ptr=self.streams[self.current]))

    def wrap(self, held):
        return CupyArray(self, held)

    def empty(self, shape, dtype):
        return self.wrap(DeviceArray.empty(shape, dtype, f"cuda:{self.current}"))
