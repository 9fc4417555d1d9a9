"""Runs cases.txt through the Python package. The argument F makes the arrays column-major."""

import math
import re
import sys
from functools import partial

import numpy as np

import medvox

ORDER = sys.argv[1] if len(sys.argv) > 1 else "C"
words = iter(re.sub(r"#.*", "", sys.stdin.read()).split())


def read(*kinds):
    return [kind(next(words)) for kind in kinds]


def read_scene():
    [axes] = read(int)
    shape, spacing = read(*[int] * axes), read(*[float] * axes)
    volumes = [np.array(read(*[float] * math.prod(shape)), dtype) for dtype in (np.uint8, np.uint8, np.float32)]
    return *(volume.reshape(shape).copy(ORDER) for volume in volumes), spacing


def patch_and_stitch(image):
    border, pad, fill, blend = read(str, str, float, str)
    patch, stride, offset = (read(*[int] * image.ndim) for _ in range(3))
    grid = medvox.Grid(image.shape, patch, stride, offset, border, pad, fill)
    patches = grid.extract(image)
    raised = np.empty_like(patches)
    for i, one in enumerate(patches):
        raised[i] = one + i
    stitched = grid.stitch(raised, blend, out=np.empty_like(image))
    return {"locations": grid.locations, "patches": patches, "stitched": stitched}


def run_case(operation, pred, ref, image, spacing):
    out = np.empty_like(ref, np.int32)
    if operation == "compare":
        convention, metric, percentile, tolerance = read(str, str, float, float)
        return medvox.compare(pred, ref, spacing, None, [percentile], tolerance, convention, metric).to_dict()
    if operation == "overlaps":
        return medvox.overlaps(pred, ref, read(int)).to_dict()
    if operation == "lesions":
        matching, threshold, tolerance, table = read(str, float, float, str)
        result = medvox.compare_lesions(pred, ref, spacing, matching=matching, threshold=threshold, tolerance=tolerance)
        return getattr(result, table).to_dict()
    if operation == "label_stats":
        return medvox.label_stats(image, ref, spacing, read(float), *read(int)).to_dict()
    if operation == "defaults":
        function, first = (medvox.compare, pred) if next(words) == "compare" else (medvox.label_stats, image)
        return function(first, ref, spacing).to_dict()
    if operation == "morphological":
        return {**medvox.morphological_table(pred, ref, *read(int, float), out=out).to_dict(), "map": out}
    if operation == "components":
        return {**medvox.components(ref, *read(int), spacing=spacing, out=out).to_dict(), "map": out}
    if operation == "transform":
        label, metric, to_mask = read(int, str, int)
        return {"map": medvox.distance_transform(ref, spacing, label=label, metric=metric, to_mask=bool(to_mask))}
    if operation == "shapes":
        return medvox.label_shapes(ref, spacing, diameter=True).to_dict()
    if operation == "clean_up":
        rules = {"largest": medvox.keep_largest, "small": partial(medvox.remove_small, min_voxels=3)}
        return {"map": rules.get(next(words), medvox.fill_holes)(ref, connectivity=int(next(words)))}
    if operation == "windows":
        return {"locations": medvox.Grid.windows(ref.shape, read(*[int] * ref.ndim)).locations}
    if operation == "sample":
        seed, *patch = read(int, *[int] * ref.ndim)
        grid = medvox.Grid.sample(ref, patch, 5, seed=seed)
        return {"centres": grid.centres, "locations": grid.locations}
    if operation == "grid":
        return patch_and_stitch(image)
    raise ValueError(f"unknown operation {operation}")


for word in words:
    if word == "scene":
        scene = read_scene()
    else:
        name = next(words)
        for key, values in run_case(word, *scene).items():
            print(name, key, *values.ravel().tolist())
