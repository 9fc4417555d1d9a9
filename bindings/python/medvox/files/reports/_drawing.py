"""Draws a slice as SVG."""

from __future__ import annotations

import base64
import math
import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ._slices import BITS, Picture


def _runs(rows: NDArray[np.bool_]) -> Iterator[tuple[int, int, int]]:
    """The row, start and length of each run of true values."""
    row, place = np.nonzero(np.diff(rows, axis=1, prepend=False, append=False))
    return zip(row[::2].tolist(), place[::2].tolist(), (place[1::2] - place[::2]).tolist(), strict=True)


def _area(inside: NDArray[np.bool_]) -> str:
    return "".join(f"M{x} {y}v{length}h1v-{length}z" for x, y, length in _runs(inside))


def _outline(inside: NDArray[np.bool_]) -> str:
    across, down = (np.diff(inside, axis=axis, prepend=False, append=False) for axis in (0, 1))
    upright = "".join(f"M{x} {y}v{length}" for x, y, length in _runs(across))
    return upright + "".join(f"M{x} {y}h{length}" for y, x, length in _runs(down.T))


def _shapes(picture: Picture) -> str:
    """In pixels."""
    bits = np.frombuffer(zlib.decompress(base64.b64decode(picture.pixels)), np.uint8).reshape(picture.shape)
    if picture.backdrop:
        size = f'width="{picture.shape[0]}" height="{picture.shape[1]}" preserveAspectRatio="none"'
        shapes = f'<image {size} href="data:image/png;base64,{picture.backdrop}"/>'
    else:
        shapes = f'<path class="other" d="{_area(bits & BITS["other"] > 0)}"/>'
    for side in "ref", "pred":
        name, inside = f"{side} elsewhere" if side == picture.elsewhere else side, bits & BITS[side] > 0
        shapes += "" if picture.backdrop else f'<path class="{name} area" d="{_area(inside)}"/>'
        shapes += f'<path class="{name} edge" d="{_outline(inside)}"/>'
    return shapes


def _scale_bar(side: float) -> str:
    """In hundredths of the picture's side, which is in mm."""
    power = 10.0 ** math.floor(math.log10(side / 4))
    length = max(step * power for step in (1, 2, 5) if step * power <= side / 4 or step == 1)
    return f'<path class="bar" d="M4 96h{100 * length / side:g}"/><text x="4" y="93.5">{length:g} mm</text>'


def drawing(picture: Picture) -> str:
    """In mm, with the fault marked: a worst point by a ring and a line, and a lesion by a frame."""
    (dx, dy), (width, height) = picture.spacing, np.multiply(picture.shape, picture.spacing).tolist()
    side = max(width, height)
    left, top, unit, letters = (side - width) / 2, (side - height) / 2, side / 100, ""
    if picture.letters:
        left, top, dx, dy = left + width, top + height, -dx, -dy
        letters = "".join(
            f'<text x="{x}" y="52">{letter}</text>' for x, letter in zip((2, 95), picture.letters, strict=True)
        )
    (x1, y1), (x2, y2) = ((left + x * dx, top + y * dy) for x, y in picture.points)
    if picture.kind == "worst":
        mark = f'<path class="gap" d="M{x1:g} {y1:g}L{x2:g} {y2:g}"/>'
        mark += f'<circle class="gap" cx="{x1:g}" cy="{y1:g}" r="{2.5 * unit:g}"/>'
    else:
        (x1, x2), (y1, y2) = ((min(ends) - 3 * unit, max(ends) + 3 * unit) for ends in ((x1, x2), (y1, y2)))
        mark = f'<path class="frame" d="M{x1:g} {y1:g}H{x2:g}V{y2:g}H{x1:g}z"/>'
    return (
        f'<svg class="slice" viewBox="0 0 {side:g} {side:g}" role="img" aria-label="Both contours at the fault">'
        f'<g transform="translate({left:g} {top:g}) scale({dx:g} {dy:g})">{_shapes(picture)}</g>{mark}'
        f'<g transform="scale({unit:g})">{_scale_bar(side)}{letters}</g></svg>'
    )
