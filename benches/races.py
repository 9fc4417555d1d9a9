"""medvox beside its peers. Each race first checks that both give the same result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

import hard_inputs
import medvox
import reference
from reference import Array, Row
from timing import Result, Work, race
from workloads import Workloads

TOLERANCE_MM = 2.0
PATCH = (96, 96, 96)


def _check(table: medvox.Table, rows: Mapping[int, Row], tolerance: float = 1e-6) -> None:
    ours = {row["label"]: row for row in table}
    for label, row in rows.items():
        for column, value in row.items():
            np.testing.assert_allclose(ours[label][column], value, tolerance, tolerance, err_msg=f"{label} {column}")


def _shared_labels(pred: Array, ref: Array) -> list[int]:
    return [int(label) for label in np.intersect1d(pred, ref) if label]


def _beside_scipy(name: str, pred: Array, ref: Array, spacing: tuple[float, ...]) -> Result:
    ours = partial(medvox.compare, pred, ref, spacing, tolerance=TOLERANCE_MM)
    scipy = partial(reference.compare, pred, ref, spacing, TOLERANCE_MM)
    _check(ours(), scipy())
    return race(f"distances, {name}", ours, {"tuned SciPy": scipy}, pred, ref)


def distance(work: Workloads) -> Iterator[Result]:
    for name, pair in work.pairs.items():
        yield _beside_scipy(name, *pair)


def hard(work: Workloads) -> Iterator[Result]:
    from scipy.ndimage import distance_transform_edt

    for name, (pred, ref) in {"nuclei": hard_inputs.nuclei(4000), "vessels": hard_inputs.vessels(500)}.items():
        yield _beside_scipy(name, pred.view(np.uint8), ref.view(np.uint8), (1.0,) * ref.ndim)

    outside, spacing = work.body.ref == 0, work.body.spacing
    ours, scipy = (
        partial(medvox.distance_transform, outside, spacing),
        partial(distance_transform_edt, outside, spacing),
    )
    np.testing.assert_allclose(ours(), scipy(), rtol=1e-6)
    yield race("distance transform", ours, {"SciPy": scipy}, outside)


def conventions(work: Workloads) -> Iterator[Result]:
    import SimpleITK
    import surface_distance as sd
    import torch
    from medpy.metric.binary import hd95
    from monai.metrics.hausdorff_distance import compute_hausdorff_distance

    pred, ref, spacing = work.pairs["spine"]
    labels = _shared_labels(pred, ref)
    sitk: Any = SimpleITK

    def monai(label: int) -> Row:
        a, b = (torch.from_numpy(labels == label)[None, None] for labels in (pred, ref))
        return {"hd95": compute_hausdorff_distance(a, b, percentile=95, spacing=spacing).item()}

    def medpy(label: int) -> Row:
        return {"hd95": hd95(pred == label, ref == label, spacing)}

    def deepmind(label: int) -> Row:
        found = sd.compute_surface_distances(ref == label, pred == label, spacing)
        return {"hd95": sd.compute_robust_hausdorff(found, 95)}

    def itk(label: int) -> Row:
        images = [sitk.GetImageFromArray((labels == label).view(np.uint8)) for labels in (pred, ref)]
        for image in images:
            image.SetSpacing(spacing[::-1])
        found = sitk.HausdorffDistanceImageFilter()
        found.Execute(*images)
        return {"hd": found.GetHausdorffDistance(), "assd": found.GetAverageHausdorffDistance()}

    for peer, row in {"MONAI": monai, "MedPy": medpy, "surface-distance": deepmind, "SimpleITK": itk}.items():
        ours = partial(medvox.compare, pred, ref, spacing, convention=row.__name__)
        theirs = partial(lambda row: {label: row(label) for label in labels}, row)
        _check(ours(), theirs(), 1e-5)
        yield race(f"`{row.__name__}` convention, spine", ours, {peer: theirs}, pred, ref)


def stats(work: Workloads) -> Iterator[Result]:
    import cc3d
    import SimpleITK

    sitk: Any = SimpleITK
    labels = work.body.ref
    for image in (work.image16, work.body.image):
        ours = partial(medvox.label_stats, image, labels)
        peers: dict[str, Work] = {
            "NumPy": partial(reference.label_stats, image, labels),
            "SimpleITK": partial(
                sitk.LabelStatisticsImageFilter().Execute, *map(sitk.GetImageFromArray, (image, labels))
            ),
        }
        _check(ours(), peers["NumPy"]())
        yield race(f"label statistics, {image.dtype}", ours, peers, image, labels)

    def sizes() -> Any:
        return cc3d.statistics(cc3d.connected_components(labels))["voxel_counts"][1:]

    np.testing.assert_array_equal(np.sort(medvox.components(labels)["count"]), np.sort(sizes()))
    yield race("components", lambda: medvox.components(labels), {"cc3d": sizes}, labels)


def case(work: Workloads) -> Iterator[Result]:
    import monai

    api: Any = monai
    image, labels = work.image16, work.body.ref
    data = {"image": api.data.MetaTensor(image[None].astype(np.float32)), "label": api.data.MetaTensor(labels)}
    analyzers = [api.auto3dseg.ImageStats("image"), api.auto3dseg.FgImageStats("image", "label")]
    analyzers += [api.auto3dseg.LabelStats("image", "label"), api.auto3dseg.analyzer.ImageHistogram("image")]
    ours = partial(medvox.case_stats, image, labels, components=True, histogram_bins=100, keep_first_axis=True)
    # MONAI takes minutes, so the timed run is also the one that is checked.
    result = race(
        "full case with components", ours, {"MONAI": lambda: [data.update(a(data)) for a in analyzers]}, image, labels
    )
    theirs = zip(data["label_stats"]["labels"], data["label_stats"]["label"], strict=True)
    rows = {
        label: {"components": row["ncomponents"], "median": row["image_intensity"][0]["median"]}
        for label, row in theirs
    }
    _check(ours().labels, rows)
    yield result


def patch(work: Workloads) -> Iterator[Result]:
    import monai
    import torch

    api: Any = monai
    image = work.body.image[None]
    tensor, shape = torch.from_numpy(image), image.shape[1:]

    inner = medvox.Grid(shape, PATCH, stride=72, border="drop")
    expected = api.transforms.GridPatch(PATCH, overlap=0.25)(tensor).as_tensor().contiguous()
    buffer = torch.zeros_like(expected)
    np.testing.assert_array_equal(inner.extract(image, out=buffer.numpy()), expected)
    copy = {"a plain copy": lambda: buffer.copy_(expected)}
    yield race("extraction into a buffer", lambda: inner.extract(image, out=buffer.numpy()), copy)

    padded, padding = medvox.Grid(shape, PATCH), api.transforms.GridPatch(PATCH, pad_mode="constant")
    np.testing.assert_array_equal(padded.extract(image), padding(tensor))
    yield race("extraction with padding", lambda: padded.extract(image), {"MONAI": lambda: padding(tensor)})

    for name, border, pad_mode in (("padded", "trailing", "constant"), ("unpadded", "drop", None)):
        ours = partial(top_tenth, image, border)
        kept = ours()
        theirs = partial(
            api.transforms.GridPatch(PATCH, num_patches=len(kept), overlap=0.25, sort_fn="max", pad_mode=pad_mode),
            tensor,
        )
        np.testing.assert_array_equal(kept, theirs())
        yield race(f"top 10% of patches, {name}", ours, {"MONAI": theirs}, image)

    covering = medvox.Grid(shape, PATCH, stride=72, border="shift")
    patches = covering.extract(image)

    def merge() -> Any:
        merger = api.inferers.AvgMerger(merged_shape=(1, *image.shape))
        for values, location in zip(torch.from_numpy(patches), covering.locations.tolist(), strict=True):
            merger.aggregate(values[None], location)
        return merger.finalize()

    np.testing.assert_allclose(covering.stitch(patches), merge()[0], rtol=1e-6)
    yield race("stitching", lambda: covering.stitch(patches), {"MONAI": merge}, patches, image)


def top_tenth(image: Array, border: str = "trailing") -> Any:
    grid = medvox.Grid(image.shape[1:], PATCH, stride=72, border=border)
    return grid.select(grid.score(image), len(grid.locations) // 10, "highest").extract(image)
