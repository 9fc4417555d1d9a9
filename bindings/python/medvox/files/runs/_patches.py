"""Cuts scans into patch files, each with its own origin."""

from __future__ import annotations

import io
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from numpy.typing import NDArray

from ..._errors import ArgumentError
from ..._native import convert
from ..._patches.grid import Grid
from ..._table import with_roles
from .._results import Patches
from ..formats._geometry import Reading
from ..formats._streams import gzip
from ..formats._volume import MAX_VOXELS, FileError, PathLike, Volume, figures
from ._cases import Case, absolute, match
from ._images import read_case
from ._run import account, concluded, refuse_unknown, run, saving, worker_count
from ._save import as_json, prepare, save

FORMATS = ("nii.gz", "nii", "npy")

_OPTIONS = {"stride", "overlap", "offset", "border", "pad", "fill"}
_BATCH_BYTES = 64 << 20
_PLACES = [f"{name}_{axis}" for name in ("start", "stop") for axis in range(3)] + [f"origin_{a}" for a in "xyz"]
#: Of the index's columns that are no scores.
_ROLES = {"case": "key", "image": "key", "labels": "key", "patch": "index"} | {f"start_{a}": "index" for a in range(3)}


def _encoded(voxels: NDArray[Any], volume: Volume, affine: NDArray[np.float64], kind: str) -> bytes:
    """`voxels` has a channel axis in front, and three spatial ones."""
    if voxels.dtype.name in ("bool", "float16") and kind != "npy":  # NIfTI has neither
        voxels = voxels.astype(np.uint8 if voxels.dtype == bool else np.float32)
    plain = voxels[0, :, :, 0] if volume.rank == 2 and voxels.shape[3] == 1 else voxels[0]
    if kind == "npy":
        buffer = io.BytesIO()
        np.save(buffer, plain if len(voxels) == 1 else voxels)
        return buffer.getvalue()
    nifti: Any = nibabel.Nifti1Image if max(voxels.shape) < 2**15 else nibabel.Nifti2Image
    image = nifti(plain if len(voxels) == 1 else np.moveaxis(voxels, 0, -1), affine, dtype=voxels.dtype)
    image.set_qform(affine, "scanner")
    image.set_sform(affine, "scanner")
    image.header.set_xyzt_units("mm")
    data: bytes = image.to_bytes()
    return bytes(gzip.compress(data, 1, mtime=0)) if kind == "nii.gz" else data


@dataclass(frozen=True)
class _Cutter:
    folder: Path
    size: Any
    layout: Mapping[str, Any]
    where: Mapping[str, Any]
    kind: str
    min_foreground: float | None
    reading: Reading
    writers: int

    def grid(self, shape: tuple[int, ...], flat: int | None) -> Grid:
        """A file of one slice takes sizes for its other two axes."""
        given = {"patch": self.size, **self.layout}
        for name in given.keys() & {"patch", "stride", "overlap", "offset"}:
            values = convert.listed(given[name])
            if flat is not None and len(values) < 3:
                values = (values * 2)[:2]
                values.insert(flat, type(values[0])(name in ("patch", "stride")))
            given[name] = values[0] if len(values) == 1 else values
        return Grid(shape, **given)

    def _write(self, grid: Grid, volume: Volume, names: list[str], **padding: Any) -> None:
        shape = (len(volume.voxels), *grid.patch[::-1])
        size = max(1, _BATCH_BYTES // (int(np.prod(shape)) * volume.voxels.itemsize))
        affines = np.tile(volume.affine, (len(grid), 1, 1))
        affines[:, :3, 3] = _origins(grid, volume)

        def write(index: int, voxels: NDArray[Any]) -> None:
            save(self.folder / names[index], _encoded(voxels, volume, affines[index], self.kind), durable=False)

        pool, pending = ThreadPoolExecutor(self.writers), deque[Future[None]]()
        try:
            for first in range(0, len(grid), size):
                batch = range(first, min(first + size, len(grid)))
                out = np.empty((len(batch), *shape), volume.voxels.dtype).transpose(0, 1, 4, 3, 2)  # x fastest
                grid.extract(volume.voxels, batch, out, **padding, **self.where)
                for index, voxels in zip(batch, out, strict=True):
                    pending.append(pool.submit(write, index, voxels))
                    if len(pending) > 2 * self.writers:
                        pending.popleft().result()
            for future in pending:
                future.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def __call__(self, case: Case) -> tuple[list[dict[str, Any]], list[str]]:
        image, labels, notes = read_case(case, self.reading)
        grid = self.grid(image.shape, image.flat_axis)
        if len(image.voxels) * np.prod(grid.patch, dtype=float) > self.reading.max_voxels:
            raise FileError(f"a patch of {figures(grid.patch)} has more voxels than --max-voxels allows", "shape")
        columns: dict[str, Any] = {"case": [case.name] * len(grid), "patch": list(range(len(grid)))}
        if labels is not None:
            shares = grid.score(labels.voxels, "foreground", fill=0, **self.where)
            kept = np.flatnonzero(shares >= (self.min_foreground or 0))
            grid = grid.subset(kept)
            columns = {"case": [case.name] * len(grid), "patch": kept.tolist(), "foreground": shares[kept].tolist()}
        columns["image"] = [f"{case.name}_{number:05}.{self.kind}" for number in columns["patch"]]
        self._write(grid, image, columns["image"])
        if labels is not None:
            columns["labels"] = [f"labels/{name}" for name in columns["image"]]
            self._write(grid, labels, columns["labels"], fill=0)
        places = (*grid.locations.T, *(grid.locations + grid.patch).T, *_origins(grid, image).T)
        columns |= {name: values.tolist() for name, values in zip(_PLACES, places, strict=True)}
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return rows, notes + ["it gives no patch"] * (not rows)


def _origins(grid: Grid, volume: Volume) -> NDArray[np.float64]:
    origins: NDArray[np.float64] = grid.locations @ volume.affine[:3, :3].T + volume.affine[:3, 3]
    return origins


def patches(
    image: PathLike,
    size: Any,
    output: PathLike,
    *,
    labels: PathLike | None = None,
    min_foreground: float | None = None,
    format: str = "nii.gz",
    spacing: Any = None,
    mismatch: str = "fail",
    argmax: bool = False,
    max_voxels: int = MAX_VOXELS,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool = False,
    device: object = None,
    threads: int | None = None,
    **options: Any,
) -> Patches:
    """Writes the patches of a file, or of each file in a folder, into the folder `output`, and lists them in index.csv.

    Args:
        size: A number, or one per axis. Sizes and coordinates are in the image file's axis order (x, y, z).
        labels: Cut at the same places, into `output`/labels. Constant padding is 0 there.
        min_foreground: Keep only the patches with at least this share of labelled voxels.
        format: "nii.gz", "nii" or "npy".
        workers: The threads that compress and write a case's patches.
        options: `stride`, `overlap`, `offset`, `border`, `pad` and `fill`, as in `medvox.Grid`.

    The other arguments, and Ctrl-C, are as in `compare`.
    """
    refuse_unknown("patches", options, _OPTIONS)
    convert.choice("format", format, dict.fromkeys(FORMATS))
    if min_foreground is not None and (
        labels is None or not 0 <= convert.number("min_foreground", min_foreground) <= 1
    ):
        raise ArgumentError(f"min_foreground is {min_foreground}, but needs labels, and must be from 0 to 1")
    layout = {name: value for name, value in options.items() if value is not None}
    folder, where = absolute(output), {"device": device, "threads": threads}
    reading = Reading(spacing, mismatch, argmax, max_voxels)
    cutter = _Cutter(folder, size, layout, where, format, min_foreground, reading, worker_count(workers))
    # Bad options raise here, once, and not in every case.
    replace(cutter, layout={**layout, "offset": 0}).grid((1, 1, 1), 2)
    if executor is None:
        Grid((1,), 1).extract(np.zeros(1, np.uint8), device=device, threads=threads)
    plan = match(image, labels, ("image", "label file"), channels=True)
    prepare(folder / "index.csv", None if labels is None else folder / "labels" / "index.csv")

    cases, outcome = run(cutter, plan, executor, 0, progress)
    columns = ["case", "patch", "image", *([] if labels is None else ["labels", "foreground"]), *_PLACES]
    roles = {name: _ROLES.get(name, "score") for name in columns}
    with saving() as held:
        index = with_roles({name: [row[name] for _, rows in cases for row in rows] for name in columns}, roles)
        save(
            folder / "index_summary.json", as_json({"n_cases": len(cases), "n_patches": len(index), **account(outcome)})
        )
        save(folder / "index.csv", index.to_csv())
    return concluded(Patches(**vars(outcome), index=index), held)
