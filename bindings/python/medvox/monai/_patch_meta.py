"""The metadata of a stack of patches."""

from __future__ import annotations

from typing import Any

import numpy as np

PER_PATCH = ("location", "spatial_shape")


class PatchMeta(dict[str, Any]):
    """The image's metadata, with `location` and `spatial_shape` as (axes, patches) arrays.

    To index or iterate over a batch, MONAI splits every entry of its metadata along the first axis, so patch 1 would
    get row 1 of the affine. But it asks an object whose `ndim` is 0 for its `item()` instead, and this one answers with
    the right metadata for each patch.
    """

    @property
    def ndim(self) -> int:
        """Not 0 once a DataLoader has collated several of these, which MONAI splits correctly."""
        return 0 if all(isinstance(self.get(key), np.ndarray) for key in PER_PATCH) else -1

    def item(self) -> list[dict[str, Any]]:
        columns = zip(*(self[key].T.tolist() for key in PER_PATCH), strict=True)
        return [{**self, **dict(zip(PER_PATCH, column, strict=True))} for column in columns]

    def copy(self) -> PatchMeta:
        return PatchMeta(self)
