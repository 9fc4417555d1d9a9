"""The arrays that are timed. One step makes and saves them, and each job loads those that it needs."""

import json
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from body import body, perturbed
from phantom import Phantom, phantom

from .nifti import read_voxels
from .results import Array
from .scans import Folder, as_labels

DRY_RUN_SHAPE = (14, 20, 26)  # at most
SMALL_SHAPE = (30, 101, 122)  # of a batch's items, at most


class Pair(NamedTuple):
    pred: Array
    ref: Array
    spacing: tuple[float, ...]


class Workload(NamedTuple):
    main: Pair
    int16: Array
    float32: Array  # with no whole numbers
    failed: Pair  # whose surfaces lie far apart
    small: Pair  # an item of a batch
    description: str

    def save(self, folder: Path) -> None:
        pairs = {"main": self.main, "failed": self.failed, "small": self.small}
        for name, pair in pairs.items():
            np.save(folder / f"{name}-pred.npy", pair.pred)
            np.save(folder / f"{name}-ref.npy", pair.ref)
        np.save(folder / "int16.npy", self.int16)
        np.save(folder / "float32.npy", self.float32)
        index = {"description": self.description, **{name: pair.spacing for name, pair in pairs.items()}}
        (folder / "workload.json").write_text(json.dumps(index))

    @staticmethod
    def load(folder: Path) -> "Workload":
        """The arrays are mapped, so only those that are used are read."""
        index = json.loads((folder / "workload.json").read_text())

        def array(name: str) -> Array:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c"))

        def pair(name: str) -> Pair:
            return Pair(array(f"{name}-pred"), array(f"{name}-ref"), tuple(index[name]))

        return Workload(
            pair("main"), array("int16"), array("float32"), pair("failed"), pair("small"), index["description"]
        )


def _thinned(array: Array, shape: tuple[int, ...]) -> Array:
    """Every so many voxels, so that it fits into `shape`."""
    steps = tuple(slice(None, None, -(-length // most)) for length, most in zip(array.shape, shape, strict=True))
    return np.ascontiguousarray(array[steps])


def _thinned_pair(pair: Pair, shape: tuple[int, ...]) -> Pair:
    return Pair(_thinned(pair.pred, shape), _thinned(pair.ref, shape), pair.spacing)


def _size(array: Array) -> str:
    return " x ".join(map(str, array.shape))


def _complete(
    case: Phantom, title: str, dry_run: bool, failed: Pair | None = None, small: Pair | None = None
) -> Workload:
    """Makes what the scans did not bring."""
    main, image = Pair(*case[1:]), np.nan_to_num(case.image.astype(np.float32), copy=False, posinf=0, neginf=0)
    checksum = zlib.crc32(main.pred.tobytes(), zlib.crc32(main.ref.tobytes()))
    spacing = " x ".join(f"{step:.3g}" for step in main.spacing)
    description = (
        f"{title}: {_size(main.ref)} voxels of {spacing} mm, {len(np.unique(main.ref)) - 1} labels, "
        f"checksum {checksum:08x}. compare-failed: "
        + (f"failed_pred and failed_ref, {_size(failed.ref)}" if failed else "the reference against its mirror image")
    )
    batch_source = "abdomen_pred and abdomen_ref" if small else "the thinned maps"
    failed = failed or Pair(np.ascontiguousarray(main.ref[:, ::-1]), main.ref, main.spacing)
    small = small or _thinned_pair(main, SMALL_SHAPE)
    description += f". compare-batch: 4 of {batch_source}, {_size(small.ref)}"
    if dry_run:
        main, failed, small = (_thinned_pair(pair, DRY_RUN_SHAPE) for pair in (main, failed, small))
        image = _thinned(image, DRY_RUN_SHAPE)
    whole = np.rint(image)
    if np.array_equal(whole, image):
        image = image + np.random.default_rng(0).standard_normal(image.shape, dtype=np.float32)
    return Workload(main, np.clip(whole, -(2**15), 2**15 - 1).astype(np.int16), image, failed, small, description)


def from_phantom(dry_run: bool) -> Workload:
    return _complete(phantom(DRY_RUN_SHAPE, 4) if dry_run else phantom(), "the phantom", dry_run)


def _named_pair(folder: Folder, name: str) -> Pair | None:
    if headers := folder.named(f"{name}_pred", f"{name}_ref"):
        pred, ref = (as_labels(read_voxels(header)) for header in headers)
        if pred is not None and ref is not None:
            return Pair(pred, ref, headers[1].spacing)
    return None


def from_scans(path: Path, dry_run: bool) -> Workload:
    folder = Folder(path)
    if headers := folder.named("body_image", "body_labels"):
        case, title = body(*map(read_voxels, headers)), "body"
    else:
        rng = np.random.default_rng(0)
        ref, pred, image, spacing = folder.largest_case()
        made = [name for name, array in (("prediction", pred), ("image", image)) if array is None]
        title = "the folder's largest case" + (f", with a synthetic {' and '.join(made)}" if made else "")
        if image is None:
            image = 7 * ref.astype(np.float32) + 40 * rng.standard_normal(ref.shape, dtype=np.float32)
        case = Phantom(image, perturbed(ref, spacing, rng) if pred is None else pred, ref, spacing)
    return _complete(case, title, dry_run, _named_pair(folder, "failed"), _named_pair(folder, "abdomen"))
