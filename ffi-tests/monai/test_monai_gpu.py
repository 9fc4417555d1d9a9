"""The drop-ins give the CPU's results for tensors on a GPU, and leave them there. This needs torch with a real GPU."""

import numpy as np
import pytest

from monai_peer import assert_same, ours, torch, with_meta

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")


def on_both(run):
    rng = np.random.default_rng(0)
    image, label = with_meta(rng.normal(0, 99, (1, 9, 10, 11))), with_meta(rng.integers(0, 3, (9, 10, 11)))
    return run(image.cuda(), label.cuda()), run(image, label)


@pytest.mark.parametrize(
    "run",
    [
        lambda image, label: ours.compute_hausdorff_distance(image[None] > 0, (label == 1).float()[None, None]),
        lambda image, label: ours.compute_surface_dice(image[None] > 0, (label == 1).cpu()[None, None], [1]),
        lambda image, label: ours.MorphologicalHausdorffDistanceMetric(1)(label, label.flip(0)),
        lambda image, _: ours.GridPatch((4, 4, 4), num_patches=30, sort_fn="max", pad_mode="constant")(image),
        lambda image, _: next(ours.iter_patch(image, (0, 4, 4, 4), (0, -2)))[0],
    ],
)
def test_tensors_stay_on_the_gpu(cuda, run):
    got, wanted = on_both(run)
    assert got.is_cuda
    assert_same(got.cpu(), wanted, 1e-6)


def test_statistics_with_the_label_on_the_host(cuda):
    chain = ours.SegSummarizer("image", "label")
    assert_same(*on_both(lambda image, label: chain({"image": image, "label": label.cpu()})["label_stats"]), 1e-9)
