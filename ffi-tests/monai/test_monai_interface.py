"""The drop-ins have MONAI's names and signatures, and pickle."""

import inspect
import pickle
import subprocess
import sys

import pytest

from monai_peer import monai, ours, torch

PACKAGES = [
    monai.metrics,
    monai.transforms,
    monai.inferers,
    monai.data,
    monai.auto3dseg,
    monai.auto3dseg.analyzer,
    monai.apps.auto3dseg,
]
NAMES = [name for name in ours.__all__ if name != "MorphologicalHausdorffDistanceMetric"]


def parameters(function):
    return [(item.name, item.kind, item.default) for item in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("name", NAMES)
def test_signatures_equal_monai(name):
    got, wanted = getattr(ours, name), next(getattr(package, name) for package in PACKAGES if hasattr(package, name))
    assert got is not wanted
    own = [("num_classes", inspect.Parameter.KEYWORD_ONLY, None)]
    assert parameters(got) in (parameters(wanted), parameters(wanted) + own)
    for method in "__call__", "aggregate", "randomize", "set_random_state", "set_data", "summarize":
        if inspect.isfunction(getattr(wanted, method, None)):
            assert parameters(getattr(got, method)) == parameters(getattr(wanted, method))


def test_the_morphological_signature():
    found = [(name, default) for name, _, default in parameters(ours.MorphologicalHausdorffDistanceMetric)]
    assert found == [("compare_values", inspect.Parameter.empty), ("percent", 1.0), ("to_invert_dims", False)]


def test_a_pickled_transform_goes_on_with_the_same_draws():
    transform = ours.RandGridPatchd("image", (3, 3), num_patches=2, sort_fn="random").set_random_state(3)
    data = {"image": torch.arange(121).reshape(1, 11, 11)}
    restored = pickle.loads(pickle.dumps(transform))
    patches = pickle.loads(pickle.dumps(restored(data)["image"]))
    assert torch.equal(patches, transform(data)["image"])
    assert patches[1].affine.shape == (4, 4)


def test_importing_medvox_imports_no_monai():
    code = "import sys, medvox; assert not {'monai', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
