"""The pytest plugin that pyproject.toml loads for every folder. Fixtures: the back ends, and the real scans."""

import os
from pathlib import Path

import numpy as np
import pytest

import medvox

pytest_plugins = ["selection", "standin_hooks"]

# JAX would take three quarters of a GPU's memory at its first use.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
# Streams that share one of the GPU's queues wait for each other, which could hide a missing wait.
os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "32")


class Backend:
    """Puts arrays where a back end reads them in place. A call on device arrays runs on their GPU."""

    def __init__(self, name):
        self.name = name

    def put(self, array):
        """The same values with the same strides."""
        return medvox.DeviceArray.from_host(array) if self.name == "cuda" else array

    def get(self, array):
        return array.to_host() if self.name == "cuda" else np.asarray(array)


@pytest.fixture
def cuda():
    if len(medvox.devices()) == 1:
        (pytest.fail if os.environ.get("MEDVOX_REQUIRE_GPU") else pytest.skip)("there is no GPU and no stand-in driver")
    return Backend("cuda")


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    return request.getfixturevalue("cuda") if request.param == "cuda" else Backend("cpu")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("MEDVOX_DATA"):
        pytest.skip("MEDVOX_DATA does not name a folder of real scans")
    return Path(os.environ["MEDVOX_DATA"])


@pytest.fixture(scope="session")
def scan(data):
    """Reads a NIfTI file of the data folder as a C-order (z, y, x) array and its spacing."""
    nibabel = pytest.importorskip("nibabel")

    def read(name, dtype=np.uint8):
        file = nibabel.load(data / f"{name}.nii.gz")
        spacing = tuple(float(step) for step in file.header.get_zooms()[::-1])
        return np.ascontiguousarray(np.asanyarray(file.dataobj).T, dtype), spacing

    return read
