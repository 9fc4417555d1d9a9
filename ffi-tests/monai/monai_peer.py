"""MONAI and its drop-in side by side. Importing this skips a test module where MONAI is missing."""

import math

import numpy as np
import pytest

torch = pytest.importorskip("torch")
monai = pytest.importorskip("monai")
ours = __import__("medvox.monai").monai
MetaTensor = monai.data.MetaTensor

AFFINE = np.array([[0, 2.0, 0, 5], [1.5, 0, 0, -7], [0, 0, 3.0, 9], [0, 0, 0, 1]])


def with_meta(array):
    meta = {"filename_or_obj": "scan.nii", "pixdim": np.arange(8.0)}
    return MetaTensor(torch.from_numpy(array), affine=torch.tensor(AFFINE), meta=meta)


KINDS = [np.asarray, torch.from_numpy, with_meta]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def assert_same(got, wanted, tolerance=0.0, path="result"):
    """Nested dicts, lists and arrays agree in their types, keys, shapes and values."""
    assert type(got) is type(wanted) or (isinstance(got, dict) and isinstance(wanted, dict)), path
    if isinstance(wanted, dict):
        assert set(got) == set(wanted), path
        for key in wanted:
            assert_same(got[key], wanted[key], tolerance, f"{path}.{key}")
    elif isinstance(wanted, list | tuple):
        assert len(got) == len(wanted), path
        for index, pair in enumerate(zip(got, wanted, strict=True)):
            assert_same(*pair, tolerance, f"{path}[{index}]")
    elif isinstance(wanted, np.ndarray | torch.Tensor):
        if wanted.dtype == object:
            assert got.tolist() == wanted.tolist(), path
        else:
            np.testing.assert_allclose(np.asarray(got), np.asarray(wanted), tolerance, strict=True, err_msg=path)
        if isinstance(wanted, MetaTensor):
            assert got.is_batch == wanted.is_batch, path
            assert_same(got.meta, wanted.meta, path=f"{path}.meta")
    elif isinstance(wanted, float):
        both_nan = math.isnan(got) and math.isnan(wanted)
        assert both_nan or math.isclose(got, wanted, rel_tol=tolerance, abs_tol=tolerance), (path, got, wanted)
    else:
        assert got == wanted, path
