"""The real kit's kernels have line numbers, which the kit under test leaves out to spare compiling them again."""

import ctypes
import os
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[3]


@pytest.mark.skipif("NVCC" not in os.environ, reason="NVCC names no compiler")
def test_the_standin_finds_a_kernel_that_has_line_numbers(tmp_path):
    fatbin = tmp_path / "fatbin"
    options = ["--fatbin", "-std=c++17", "-arch=sm_90", "-lineinfo", "-Xfatbin=--ident=patches_argmax"]
    subprocess.run([os.environ["NVCC"], *options, "cuda/patches_argmax.cu", "-o", fatbin], cwd=CHECKOUT, check=True)
    driver, image = ctypes.CDLL("libcuda.so.1"), ctypes.create_string_buffer(fatbin.read_bytes())
    context, module, function = (ctypes.c_void_p() for _ in range(3))
    assert driver.cuInit(0) == 0
    assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver.cuCtxPushCurrent_v2(context) == 0
    try:
        assert driver.cuModuleLoadData(ctypes.byref(module), image) == 0
        assert driver.cuModuleGetFunction(ctypes.byref(function), module, b"argmax") == 0
    finally:
        driver.cuCtxPopCurrent_v2(ctypes.byref(context))
