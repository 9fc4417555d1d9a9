"""The shapes of a grid's inputs, and the layouts of its results."""

from __future__ import annotations

from .._errors import ArgumentError
from .._native.arrays import Tensor


def result_order(source: Tensor, axes: int, rank: int) -> list[int]:
    """For a result of `rank` axes: its leading ones first, then the spatial `axes` in the order of `source`'s."""
    leading, own = rank - axes, len(source.shape) - axes
    spatial = [axis - own for axis in source.order if axis >= own]
    # An axis that does not move has no place in memory, and must not take a C-order source out of C order.
    moving = [axis for axis in spatial if source.shape[own + axis] > 1 and source.strides[own + axis]]
    return [*range(leading), *(leading + axis for axis in (sorted(spatial) if moving == sorted(moving) else spatial))]


def channel_axis(name: str, shape: tuple[int, ...], front: tuple[str, ...], back: tuple[int, ...]) -> tuple[int, ...]:
    """The channel axis, if any, between `front` and `back`. A wrong shape is refused before an output is made."""
    if len(shape) - len(front) - len(back) not in (0, 1) or shape[-len(back) :] != back:
        plain, with_channels = (", ".join(map(str, (*front, *middle, *back))) for middle in ((), ("C",)))
        raise ArgumentError(f"{name} has shape {shape}, but the grid needs ({plain}) or ({with_channels})", "shape")
    return shape[len(front) : -len(back)]
