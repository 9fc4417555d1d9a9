"""What a MetaTensor knows of its place is kept, or warned of."""

import copy
import pickle

import numpy as np
import pytest

import medvox
from monai_peer import MetaTensor, monai, ours, torch

AFFINE = torch.diag(torch.tensor([2.0, 2, 2, 1]))
PICKINGS = {
    "mask": lambda p: p[torch.tensor([False, True, False, False, True, False])],
    "tensor": lambda p: p[torch.tensor([4, 0, 4])],
    "by value": lambda p: p[p.sum((1, 2, 3)) > 40],
    "sorted": lambda p: p[p.sum((1, 2, 3)).argsort(descending=True)],
    "list": lambda p: p[[5, 1]],
    "one of a list": lambda p: p[[3]],
    "array": lambda p: p[np.array([2, -1])],
    "array mask": lambda p: p[np.arange(6) % 2 == 1],
    "slice": lambda p: p[1::2],
    "slice of one": lambda p: p[4:5],
    "twice": lambda p: p[1:][[3, 0]],
    "with more axes": lambda p: p[[2, 1], :, :1],
    "ellipsis": lambda p: p[..., :1][2:],
    "index_select": lambda p: p.index_select(0, torch.tensor([3, 1])),
    "flip": lambda p: torch.flip(p, [0]),
    "chunk": lambda p: p.chunk(2)[1],
    "after arithmetic": lambda p: (p * 1).float()[[4, 2]],
    "cloned": lambda p: p.clone()[[4, 2]],
    "copied": lambda p: copy.deepcopy(p)[[4, 2]],
    "pickled": lambda p: pickle.loads(pickle.dumps(p))[[4, 2]],
    "collated": lambda p: monai.data.list_data_collate([p, p])[1][[4, 2]],
}


def ramp_patches():
    """Of an image in which (i, j) holds 6i + j, so that a patch's first voxel tells its location."""
    return ours.GridPatch((2, 2))(MetaTensor(torch.arange(24.0).reshape(1, 4, 6)))


@pytest.mark.parametrize("picking", PICKINGS.values(), ids=PICKINGS)
def test_picked_patches_keep_their_locations(picking):
    kept = picking(ramp_patches())
    expected = [list(divmod(int(first), 6)) for first in kept.as_tensor()[:, 0, 0, 0]]
    assert np.transpose(kept.meta["location"]).tolist() == expected
    for patches in kept, monai.data.decollate_batch(kept), [kept[n] for n in range(len(kept))]:
        assert [list(patch.meta["location"]) for patch in patches] == expected


@pytest.mark.parametrize("index", [4, -2, np.int64(4), torch.tensor(4), (4, 0)])
def test_one_patch(index):
    patch = ramp_patches()[index]
    assert (list(patch.meta["location"]), patch.is_batch, patch.affine.shape) == ([2, 2], False, (4, 4))


def test_no_patch():
    assert ramp_patches()[torch.zeros(6, dtype=torch.bool)].meta["location"].shape == (2, 0)


def dots(shape):
    first, second = torch.zeros(2, 1, *shape)
    first[0, 0, 1, 1] = second[0, 2, 1, 1] = 1
    return first, second


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        (ours.HausdorffDistanceMetric(), [2, 6]),
        (ours.SurfaceDistanceMetric(), [2, 6]),
        (ours.SurfaceDiceMetric([3]), [1, 0]),
    ],
)
def test_a_list_takes_a_spacing_for_each_case(metric, expected):
    preds, refs = map(list, zip(dots((4, 4, 4)), dots((5, 3, 6)), strict=True))
    assert metric(preds, refs, spacing=[(1, 1, 1), (3, 1, 1)]).flatten().tolist() == expected
    assert metric(preds, refs, spacing=(3, 1, 1)).flatten().tolist() == [expected[1]] * 2
    with pytest.raises(medvox.ArgumentError, match="3 items"):
        metric(preds, refs, spacing=[(1, 1, 1)] * 3)


@pytest.mark.filterwarnings("error")
def test_a_spacing_that_is_left_unused():
    pred, ref = (MetaTensor(each, AFFINE) for each in dots((4, 4, 4)))
    assert medvox.components(ref[0], spacing=2)["volume"].tolist() == [8]
    for call in lambda: medvox.components(ref[0]), lambda: medvox.label_stats(pred, ref[0]):
        with pytest.warns(UserWarning, match="states the spacing"):
            call()
    with pytest.warns(UserWarning, match="distances count voxels"):
        ours.HausdorffDistanceMetric()([pred], [ref])
