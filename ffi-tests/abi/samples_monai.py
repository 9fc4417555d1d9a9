"""The samples that need torch and MONAI. A release has stored these: add samples, but change none."""

import numpy as np
import samples
import torch
from monai.data import MetaTensor
from samples import IMAGE, PRED, REF, SPACING, raised

import medvox
import medvox.monai as mm

CHANNEL = IMAGE[None]
SIZE = (4, 3, 3)


def case():
    def tensor(voxels, name):
        return MetaTensor(voxels.copy(), torch.diag(torch.tensor([*SPACING, 1])), {"filename_or_obj": name})

    return {"image": tensor(CHANNEL, "image.nii"), "label": tensor(REF, "label.nii")}


def scored(metric):
    """The metric with one more case in its buffer."""
    if isinstance(metric, mm.MorphologicalHausdorffDistanceMetric):
        metric([torch.tensor(PRED)], [torch.tensor(REF)])
    else:
        metric(*(torch.tensor(np.stack([m == label for label in range(3)])[None]) for m in (PRED, REF)))
    return metric


def analyzer(label="labels/b.nii"):
    datalist = {"training": [{"image": "images/a.nii", "label": label}]}
    return mm.DataAnalyzer(datalist, output_path="", do_ccp=True, device="cpu", worker=0, hist_bins=3)


def dataset(**options):
    return mm.GridPatchDataset([CHANNEL], mm.PatchIter(SIZE), progress=False, **options)


SAMPLES = {
    "HausdorffDistanceMetric": lambda: scored(mm.HausdorffDistanceMetric(percentile=90, directed=True)),
    "SurfaceDistanceMetric": lambda: scored(mm.SurfaceDistanceMetric(symmetric=True)),
    "SurfaceDiceMetric": lambda: scored(mm.SurfaceDiceMetric([0.5, 1.0])),
    "MorphologicalHausdorffDistanceMetric": lambda: scored(mm.MorphologicalHausdorffDistanceMetric(2, 0.9)),
    "GridPatch": lambda: mm.GridPatch(SIZE, num_patches=3, sort_fn="max", pad_mode="constant", constant_values=2),
    "GridPatchd": lambda: mm.GridPatchd("image", SIZE, overlap=0.5),
    "RandGridPatch": lambda: mm.RandGridPatch(SIZE, max_offset=1).set_random_state(3),
    "RandGridPatchd": lambda: mm.RandGridPatchd("image", SIZE, max_offset=1).set_random_state(4),
    "patches": lambda: mm.GridPatch(SIZE, overlap=0.5)(case()["image"]),
    "PatchIter": lambda: mm.PatchIter(SIZE, mode="edge"),
    "PatchIterd": lambda: mm.PatchIterd("image", SIZE),
    "GridPatchDataset": dataset,
    "GridPatchDataset-cached": lambda: dataset(cache=True, transform=mm.GridPatch((2, 3, 3))),
    "ImageStats": lambda: mm.ImageStats("image"),
    "FgImageStats": lambda: mm.FgImageStats("image", "label"),
    "LabelStats": lambda: mm.LabelStats("image", "label"),
    "ImageHistogram": lambda: mm.ImageHistogram("image", hist_bins=3, hist_range=[-20, 80]),
    "SegSummarizer": lambda: mm.SegSummarizer("image", "label", hist_bins=3),
    "DataAnalyzer": analyzer,
    "DataAnalyzer-error": lambda: raised(analyzer("pred/b.nii").get_all_case_stats),
}


def _used(thing):
    match thing:
        case medvox.Error():
            return {"status": thing.status, "is a RuntimeError": isinstance(thing, RuntimeError)}
        case MetaTensor():
            meta = {key: thing.meta[key] for key in ("location", "count", "affine")}
            return {"voxels": thing, "meta": meta, "first": thing[0].meta["location"]}
        case mm.GridPatch():
            return _used(thing(case()["image"]))
        case mm.GridPatchd() | mm.RandGridPatchd():
            return _used(thing(case())["image"])
        case mm.PatchIter():
            return list(thing(CHANNEL))
        case mm.PatchIterd():
            return [(patch["image"], box) for patch, box in thing({"image": CHANNEL})]
        case mm.GridPatchDataset():
            return list(thing)
        case mm.SegSummarizer():
            return thing.summarize([thing(case())])
        case mm.DataAnalyzer():
            return thing.get_all_case_stats()["stats_summary"]
        case mm.ImageStats() | mm.FgImageStats() | mm.LabelStats() | mm.ImageHistogram():
            return thing(case())[thing.stats_name]
    return {"mean": scored(thing).aggregate(), "cases": thing.get_buffer()}


def _without_tensors(value):
    if isinstance(value, dict):
        return {key: _without_tensors(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_tensors(item) for item in value]
    return value.tolist() if isinstance(value, torch.Tensor) else value


def observe(thing):
    """What using `thing` gives, as JSON's types. This changes a metric or a random transform."""
    return samples.observe(_without_tensors(_used(thing)))
