"""The steps round a model, and shapes. The model is left out: both sides are handed the same finished logits."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import ndimage

import medvox
from reference import Array
from timing import Result, race
from workloads import Workloads

CLASSES, LOGITS_SHAPE, WINDOW, PATCH = 14, (128, 192, 192), 64, 96


def _logits(labels: Array) -> Array:
    """For the middle of the map. Each class is 1 above the noise where the map has its labels."""
    starts = [max(length - side, 0) // 2 for length, side in zip(labels.shape, LOGITS_SHAPE, strict=True)]
    classes = labels[tuple(slice(at, at + side) for at, side in zip(starts, LOGITS_SHAPE, strict=True))] % CLASSES
    noise = np.random.default_rng(0).random((CLASSES, *classes.shape), np.float32) / 2
    return np.asarray(noise + (classes == np.arange(CLASSES).reshape(-1, 1, 1, 1)))


def _largest(labels: Array) -> Array:
    import cc3d

    numbers, kept = cc3d.connected_components(labels), np.zeros_like(labels)
    sizes = cc3d.statistics(numbers)["voxel_counts"]
    for label, box in enumerate(ndimage.find_objects(labels), start=1):
        if box is not None:
            own = np.unique(numbers[box][labels[box] == label])
            kept[box][numbers[box] == own[sizes[own].argmax()]] = label
    return kept


def _validation(logits: Any, *modules: Any) -> Any:
    """MONAI's usual steps for one case, with each name taken from the first module that has it."""
    import torch

    def named(name: str) -> Any:
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    output = named("sliding_window_inference")(logits[None], WINDOW, 2, torch.clone, 0.5, "gaussian")
    labels = named("KeepLargestConnectedComponent")()(named("AsDiscrete")(argmax=True)(output[0]))
    pred, ref = (named("AsDiscrete")(to_onehot=CLASSES)(each)[None] for each in (labels, labels.roll(2, -1)))
    scores = named("DiceMetric")(False), named("HausdorffDistanceMetric")(percentile=95)
    return torch.cat([score(pred, ref) for score in scores])


def inference(work: Workloads) -> Iterator[Result]:
    import torch
    from monai import inferers, metrics, transforms

    import medvox.monai

    image, labels = work.image16, work.body.ref
    arrays: Any = image[None], labels[None]  # it is faster on these than on tensors
    crop = partial(transforms.RandCropByPosNegLabel([PATCH] * 3, num_samples=4), *arrays)
    yield race(
        "4 sampled patches", lambda: medvox.Grid.sample(labels, PATCH, 4).extract(image), {"MONAI": crop}, labels
    )

    pred = work.body.pred
    np.testing.assert_array_equal(medvox.keep_largest(pred), _largest(pred))
    yield race("keep largest", partial(medvox.keep_largest, pred), {"cc3d and NumPy": partial(_largest, pred)}, pred)

    tensor = torch.from_numpy(logits := _logits(labels))
    np.testing.assert_array_equal(medvox.argmax(logits), expected := logits.argmax(0))
    yield race("argmax", partial(medvox.argmax, logits), {"torch's `max`": partial(tensor.max, 0)}, logits)

    grid = medvox.Grid.windows(logits.shape[1:], WINDOW)
    windows = grid.extract(logits)

    def to_labels() -> Any:
        stitcher = medvox.Stitcher(grid, CLASSES, "monai", "labels")
        for window in windows:
            stitcher.add(window[None])
        return stitcher.finish()

    def by_monai() -> Any:
        each = iter(torch.from_numpy(windows))
        blend = inferers.sliding_window_inference(
            tensor[None, :1], WINDOW, 1, lambda _: next(each)[None].clone(), 0.5, "gaussian"
        )
        return blend[0].max(0).indices

    np.testing.assert_array_equal([to_labels(), by_monai()], [expected] * 2)
    yield race("windows to labels", to_labels, {"MONAI": by_monai}, windows)

    ours, theirs = (
        partial(_validation, tensor, medvox.monai),
        partial(_validation, tensor, inferers, metrics, transforms),
    )
    np.testing.assert_allclose(ours(), theirs(), 1e-4)
    yield race("a validation loop, by imports alone", ours, {"MONAI": theirs})


def shapes(work: Workloads) -> Iterator[Result]:
    import SimpleITK

    itk: Any = SimpleITK
    labels, spacing = work.body.ref, work.body.spacing
    image, peer = itk.GetImageFromArray(labels), itk.LabelShapeStatisticsImageFilter()
    image.SetSpacing(spacing[::-1])
    peer.Execute(image)
    elongations = [1 / peer.GetElongation(label) for label in peer.GetLabels()]
    np.testing.assert_allclose(medvox.label_shapes(labels, spacing)["elongation"], elongations, 1e-6, 1e-6)
    peers = {"SimpleITK": partial(peer.Execute, image)}
    yield race("shapes", partial(medvox.label_shapes, labels, spacing), peers, labels)
    with_diameters = partial(medvox.label_shapes, labels, spacing, diameter=True, slice_axis=0)
    yield race("shapes with both diameters", with_diameters, {"SimpleITK, with none": peers["SimpleITK"]}, labels)
