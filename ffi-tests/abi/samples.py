"""Objects to pickle, and what each does when it is used. A release has stored these: add samples, but change none."""

from pathlib import Path

import nibabel
import numpy as np

import medvox
import medvox.files

SPACING = (0.5, 1.0, 2.5)
IMAGE = (np.arange(120, dtype=np.float32).reshape(6, 5, 4) * 37) % 101 - 20
REF = np.zeros(IMAGE.shape, np.uint8)
REF[1:4, 1:3, :2], REF[4:, 3:, 2:] = 1, 2
PRED = np.roll(REF, 1, axis=1)
CASE_TABLES = "geometry", "crop", "foreground", "labels", "components", "histogram"
SUMMARY_TABLES = "counts", "geometry", "crop", "foreground", "pooled", "labels", "label_geometry", "histogram"


def write_scans():
    """Into the current folder. The prediction of case b is broken."""
    for folder, voxels in ("images", IMAGE), ("labels", REF), ("pred", PRED):
        Path(folder).mkdir()
        for name in "ab":
            nibabel.save(nibabel.Nifti1Image(voxels, np.diag([*SPACING, 1])), f"{folder}/{name}.nii")
    Path("pred/b.nii").write_bytes(b"no scan")


def raised(function, *arguments):
    try:
        function(*arguments)
    except medvox.Error as error:
        return error
    raise AssertionError(f"{function} did not fail")


def grid():
    return medvox.Grid(IMAGE.shape, (4, 3, 3), (2, 3, 2), (1, 0, 0), "trailing", "constant", -7)


def case(image=IMAGE):
    return medvox.case_stats(image, REF, SPACING, components=True, histogram_bins=4, histogram_range=(-20, 80))


def comparison():
    return medvox.files.compare("pred", "labels", tolerance=1)


SAMPLES = {
    "table": lambda: medvox.Table({"id": [1, -(2**62)], "value": [np.nan, np.inf], "name": ["liver", "größe"]}),
    "table-compare": lambda: medvox.compare(PRED, REF, SPACING, regions={"all": [1, 2], "none": [3]}, tolerance=1),
    "table-label-stats": lambda: medvox.label_stats(IMAGE, REF, SPACING),
    "table-empty": lambda: medvox.components(REF * 0),
    "grid": grid,
    "grid-random": lambda: medvox.Grid(IMAGE.shape, 3, pad="reflect", overlap=1, max_offset=2, seed=5),
    "grid-at": lambda: medvox.Grid.at(IMAGE.shape, 2, [[-1, 0, 0], [5, 4, 3]], "edge"),
    "grid-subset": lambda: grid().subset([5, 0, 3]),
    "grid-subset-twice": lambda: grid().subset([5, 0, 3]).subset([2, 0]),
    "grid-fillers": lambda: grid().subset([1, 2]).select(count=4, fill_up=True),
    "case": case,
    "case-unlabelled": lambda: medvox.case_stats(IMAGE, spacing=SPACING),
    "summary": lambda: medvox.Summary([case(), case(IMAGE + 3)]),
    "device-array": lambda: medvox.DeviceArray.from_host(np.asfortranarray(IMAGE)),
    "error": lambda: medvox.Error("stopped", "cancelled"),
    "error-argument": lambda: raised(medvox.compare, PRED, REF[1:], SPACING),
    "error-memory": lambda: medvox.OutOfMemoryError("no room"),
    "files-error": lambda: raised(medvox.files.read, "pred/b.nii"),
    "files-scan": lambda: medvox.files.read("images/a.nii"),
    "files-problem": lambda: medvox.files.Problem("a", "no partner"),
    "files-result": lambda: medvox.files.Result(["a"], [], ["b"], [medvox.files.Problem("a", "no spacing")]),
    "files-comparison": comparison,
    "files-analysis": lambda: medvox.files.analyze("images", "labels"),
    "files-patches": lambda: medvox.files.patches("images/a.nii", 4, "patches"),
    "files-interrupted": lambda: medvox.files.Interrupted(comparison()),
}


def attributes(thing, *names):
    return {name: getattr(thing, name) for name in names}


def public_state(thing):
    return {name: value for name, value in vars(thing).items() if not name.startswith("_")}


def _shown(thing):
    """What a caller can get from one of medvox's objects."""
    match thing:
        case medvox.Table():
            return {name: thing[name] for name in thing.columns} | {"rows": len(list(thing))}
        case medvox.Grid():
            names = "shape", "patch", "stride", "offset", "pad", "fill", "locations", "valid", "indices", "filler"
            return attributes(thing, *names) | {"sums": thing.score(IMAGE), "last": thing.extract(IMAGE)[-1]}
        case medvox.CaseStats():
            return attributes(thing, *CASE_TABLES) | {"summed": medvox.Summary([thing]).foreground}
        case medvox.Summary():
            return attributes(thing, *SUMMARY_TABLES) | {"doubled": medvox.Summary().merge(thing).merge(thing).counts}
        case medvox.DeviceArray():
            return attributes(thing, "shape", "strides", "device") | {"voxels": thing.to_host()}
        case medvox.Error():
            return {"status": thing.status, "has a message": bool(str(thing))}
        case medvox.files.Problem():
            return {"case": thing.case, "has a message": bool(thing.message)}
        case medvox.files.Scan():
            return thing._asdict()
        case medvox.files.Comparison():
            return public_state(thing) | {"partial": thing.partial, "median": median_of(thing.table)}
        case medvox.files.Result() | medvox.files.Interrupted():
            return public_state(thing)
    raise TypeError(f"there is no way to look at a {type(thing).__name__}")


def median_of(table):
    return medvox.aggregate([table], statistic="median")


def observe(thing):
    """`thing` as JSON's types."""
    if type(thing).__module__.startswith("medvox"):
        return {"class": type(thing).__name__, "shows": observe(_shown(thing))}
    if isinstance(thing, dict):
        return {str(key): observe(value) for key, value in thing.items()}
    if isinstance(thing, list | tuple):
        return [observe(value) for value in thing]
    if isinstance(thing, np.ndarray | np.generic):
        return thing.tolist()
    if isinstance(thing, str) and Path(thing).is_absolute():  # Each run has its scans in another folder.
        return "/".join(Path(thing).parts[-2:])
    return thing
