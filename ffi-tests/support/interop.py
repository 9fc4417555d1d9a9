"""What the tests of Python's array handling share: a tiny job, a fresh process, and arrays that speak one protocol."""

import subprocess
import sys
import textwrap

import numpy as np

import medvox

IMAGE = np.arange(1, 49, dtype=np.int16).reshape(2, 4, 6)
LABELS = (IMAGE % 3).astype(np.uint8)
MEANS = [IMAGE[label == LABELS].mean() for label in range(3)]
PATCHES = np.stack([IMAGE[..., :3], IMAGE[..., 3:]])


def halves(array, **keywords):
    """Gives PATCHES for IMAGE. On device arrays it only enqueues."""
    return medvox.Grid(IMAGE.shape, PATCHES.shape[1:]).extract(array, **keywords)


def means(image, labels, **keywords):
    return medvox.label_stats(image, labels, **keywords)["mean"].tolist()


def run_python(source):
    """Runs a script in a fresh process, which must end cleanly. Returns what it printed."""
    prelude = f"import sys; sys.path += {sys.path!r}\n"
    command = [sys.executable, "-c", prelude + textwrap.dedent(source)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0 and "Exception ignored" not in done.stderr, done.stderr
    return done.stdout


class DLPackOnly:
    """Another library's array. `requests` lists the keywords of each export."""

    def __init__(self, array):
        self.array, self.requests = array, []

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **keywords):
        self.requests.append(keywords)
        return self.array.__dlpack__(**keywords)


class OldDLPackOnly(DLPackOnly):
    """From before DLPack 1.0."""

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


class InterfaceOnly:
    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = {**array.__cuda_array_interface__, **changes}


def address(array):
    return array.__cuda_array_interface__["data"][0]
