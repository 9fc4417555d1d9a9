"""Cuts one scan into patch files, each with its own origin."""

from __future__ import annotations

import io
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from numpy.typing import NDArray

from ..._native import convert
from ..._patches.grid import Grid
from ..formats._geometry import Reading
from ..formats._numbering import Numbering
from ..formats._streams import gzip
from ..formats._volume import FileError, Volume, figures
from ..layouts._cases import Case
from ._images import read_case
from ._journal import digest, state_of
from ._patch_folder import files_of, patch_name
from ._save import writing

_BATCH_BYTES = 64 << 20
PLACES = [f"{name}_{axis}" for name in ("start", "stop") for axis in range(3)] + [f"origin_{a}" for a in "xyz"]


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
class Cutter:
    folder: Path
    size: Any
    layout: Mapping[str, Any]
    where: Mapping[str, Any]
    kind: str
    min_foreground: float | None
    reading: Reading
    numbering: Numbering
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
            with writing(self.folder / names[index]):
                (self.folder / names[index]).write_bytes(_encoded(voxels, volume, affines[index], self.kind))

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

    def __call__(self, case: Case) -> tuple[dict[str, Any], list[str]]:
        """The case's columns of the index, and the state of its files."""
        image, labels, notes = read_case(case, self.reading, self.numbering)
        grid = self.grid(image.shape, image.flat_axis)
        if len(image.voxels) * np.prod(grid.patch, dtype=float) > self.reading.max_voxels:
            raise FileError(f"a patch of {figures(grid.patch)} has more voxels than --max-voxels allows", "shape")
        columns: dict[str, Any] = {"case": [case.name] * len(grid), "patch": list(range(len(grid)))}
        if labels is not None:
            foreground = labels.voxels > 0 if labels.voxels.dtype.kind == "i" else labels.voxels  # -1 marks no label
            shares = grid.score(foreground, "foreground", fill=0, **self.where)
            kept = np.flatnonzero(shares >= (self.min_foreground or 0))
            grid = grid.subset(kept)
            columns = {"case": [case.name] * len(grid), "patch": kept.tolist(), "foreground": shares[kept].tolist()}
        columns["image"] = [patch_name(case.name, number, self.kind) for number in columns["patch"]]
        self._write(grid, image, columns["image"])
        if labels is not None:
            columns["labels"] = [f"labels/{name.removeprefix('./')}" for name in columns["image"]]
            self._write(grid, labels, columns["labels"], fill=0)
        places = (*grid.locations.T, *(grid.locations + grid.patch).T, *_origins(grid, image).T)
        columns |= {name: values.tolist() for name, values in zip(PLACES, places, strict=True)}
        state = digest(state_of(self.folder / name for name in files_of(columns)))
        return {"columns": columns, "state": state}, notes + ["it gives no patch"] * (not len(grid))


def _origins(grid: Grid, volume: Volume) -> NDArray[np.float64]:
    origins: NDArray[np.float64] = grid.locations @ volume.affine[:3, :3].T + volume.affine[:3, 3]
    return origins
