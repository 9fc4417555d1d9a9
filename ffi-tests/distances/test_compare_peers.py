"""Each convention against its own library."""

import os
from unittest import mock

import numpy as np
import pytest

import medvox

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
TOLERANCE = 3.0


def monai(pred, ref, spacing):
    metrics, torch = pytest.importorskip("monai.metrics"), pytest.importorskip("torch")
    masks = torch.from_numpy(pred)[None, None], torch.from_numpy(ref)[None, None]
    # Given MONAI's float32 distances, torch 2.13 finds the rank in float32 too, which costs the fifth digit.
    quantile = torch.quantile
    with mock.patch.object(torch, "quantile", lambda distances, q: quantile(distances.double(), q)):
        hd95 = metrics.compute_hausdorff_distance(*masks, percentile=95, spacing=spacing).item()
    return {
        "hd95": hd95,
        "assd": metrics.compute_average_surface_distance(*masks, symmetric=True, spacing=spacing).item(),
        "nsd": metrics.compute_surface_dice(*masks, [TOLERANCE], spacing=spacing).item(),
    }


def medpy(pred, ref, spacing):
    binary = pytest.importorskip("medpy.metric.binary")
    return {
        "dice": binary.dc(pred, ref),
        "hd95": binary.hd95(pred, ref, spacing),
        "assd": binary.assd(pred, ref, spacing),
    }


def deepmind(pred, ref, spacing):
    library = pytest.importorskip("surface_distance")
    found = library.compute_surface_distances(ref, pred, spacing)
    return {
        "hd": library.compute_robust_hausdorff(found, 100),
        "hd95": library.compute_robust_hausdorff(found, 95),
        "nsd": library.compute_surface_dice_at_tolerance(found, TOLERANCE),
        **dict(
            zip(("asd_ref_to_pred", "asd_pred_to_ref"), library.compute_average_surface_distance(found), strict=True)
        ),
    }


def itk(pred, ref, spacing):
    sitk = pytest.importorskip("SimpleITK")
    images = [sitk.GetImageFromArray(mask.astype(np.uint8)) for mask in (pred, ref)]
    for image in images:
        image.SetSpacing(spacing[::-1])
    found = sitk.HausdorffDistanceImageFilter()
    found.Execute(*images)
    return {"hd": found.GetHausdorffDistance(), "assd": found.GetAverageHausdorffDistance()}


PEERS = pytest.mark.parametrize(
    "peer", [pytest.param(monai, marks=pytest.mark.framework("monai")), medpy, deepmind, itk]
)


def check(backend, peer, pred, ref, spacing):
    table = medvox.compare(backend.put(pred), backend.put(ref), spacing, tolerance=TOLERANCE, convention=peer.__name__)
    rows = [row for row in table if row["status"] == "ok"]
    assert [row["label"] for row in rows] == [label for label in np.intersect1d(pred, ref) if label]
    for row in rows:
        a, b = pred == row["label"], ref == row["label"]
        # Cropping saves the peers time. The margin keeps the image's border where it was.
        box = tuple(slice(max(at.min() - 1, 0), at.max() + 2) for at in np.nonzero(a | b))
        expected = peer(a[box].copy(), b[box].copy(), spacing)
        assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-5, abs=1e-7), row["label"]


@PEERS
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(18, 19, 20), (40, 70)])
def test_noise_holds_every_corner_code(backend, peer, shape, order):
    pred, ref = np.random.default_rng(0).random((2, *shape)) < np.reshape([0.5, 0.02], (2, *[1] * len(shape)))
    check(backend, peer, pred.copy(order), ref.copy(order), (2.1, 0.6, 1.3)[: len(shape)])


@PEERS
@pytest.mark.parametrize("spacing", [(3.0, 3.0, 3.0), (2.5, 0.7, 1.1)])
def test_the_abdomen(backend, scan, peer, spacing):
    check(backend, peer, scan("ct/abdomen_pred")[0], scan("ct/abdomen_ref")[0], spacing)


@PEERS
@pytest.mark.parametrize("pair", ["spine/", "spine/instances_", "brain/", "brain/failed_"])
def test_the_larger_pairs(backend, scan, peer, pair):
    if (backend.name, pair) != ("cpu", "spine/") and not os.environ.get("MEDVOX_SLOW"):
        pytest.skip("takes minutes: set MEDVOX_SLOW=1")
    check(backend, peer, scan(f"{pair}pred")[0], *scan(f"{pair}ref"))
