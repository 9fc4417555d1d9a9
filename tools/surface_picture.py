"""Prints the README's picture of surface distances as SVG. Every distance and score in it comes from medvox."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import medvox

Mask = NDArray[np.bool_]

TOLERANCE = 1.0  # in mm, as is a voxel's side
# In pixels: a voxel's side, the corner of the masks, and the frame of the plot.
VOXEL, MASKS_LEFT, MASKS_TOP = 9, 0, 26
LEFT, RIGHT, TOP, BOTTOM = 400, 610, 48, 240

# The picture brings its own background, so it can be read where the page's theme is not the system's.
STYLE = """\
svg { color: #1f2328 } .page { fill: #fff } .ref { color: #0969da } .pred { color: #c4500a }
@media (prefers-color-scheme: dark) {
  svg { color: #e6edf3 } .page { fill: #0d1117 } .ref { color: #58a6ff } .pred { color: #ffa657 }
}
text, circle, .area { fill: currentColor } .area { opacity: .13 } .line { fill: none; stroke: currentColor }"""


def masks() -> dict[str, Mask]:
    """The pair of the README's C++ example: a disc, and a smaller one beside it with a stray voxel."""
    y, x = np.indices((28, 40))
    pred = np.hypot(y - 13, x - 17) < 10.5
    pred[6, 35] = True
    return {"ref": np.hypot(y - 14, x - 15) < 11.5, "pred": pred}


def text(x: float, y: float, words: str, side: str = "", anchor: str = "start") -> str:
    return f'<text class="{side}" x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def line(path: str, side: str = "", width: float = 1, dashes: str = "none") -> str:
    return f'<path class="line {side}" stroke-width="{width}" stroke-dasharray="{dashes}" d="{path}"/>'


def centre(row: float, column: float) -> str:
    return f"{MASKS_LEFT + VOXEL * (column + 0.5):g} {MASKS_TOP + VOXEL * (row + 0.5):g}"


def runs(mask: Mask) -> Iterator[str]:
    """A rectangle for each run of voxels along a row."""
    for row, voxels in enumerate(mask):
        for start, stop in np.flatnonzero(np.diff(voxels, prepend=False, append=False)).reshape(-1, 2):
            width = VOXEL * (stop - start)
            yield f"M{centre(row - 0.5, start - 0.5)}h{width}v{VOXEL}h{-width}z"


def draw_masks(pair: dict[str, Mask], points: medvox.Table) -> Iterator[str]:
    """Each mask, its edge voxels, and a line from each of those to the nearest of the other mask."""
    places = np.stack([points["index_0"], points["index_1"]], axis=1)
    for side, mask in pair.items():
        yield f'<path class="area {side}" d="{"".join(runs(mask))}"/>'
    for side in pair:
        own = points["side"] == side
        targets, links = places[~own], []
        for place, distance in zip(places[own], points["distance"][own], strict=True):
            # medvox gives the distance, but not the voxel at its other end.
            partner = targets[np.isclose(np.hypot(*(targets - place).T), distance)][0]
            links.append(f"M{centre(*place)}L{centre(*partner)}")
        yield line("".join(links), side, 0.9)
        dots = "".join(f"M{centre(*place)}h.01" for place in places[own])
        yield f'<g stroke-linecap="round">{line(dots, side, 5.5 if side == "ref" else 4)}</g>'
    yield text(16, 22, "From each edge voxel to the nearest of the other mask")
    yield text(70, 282, "reference", "ref")
    yield text(160, 282, "prediction", "pred")
    yield text(320, 70, "a stray voxel", "pred", "middle")


def draw_plot(points: medvox.Table, scores: medvox.Table) -> Iterator[str]:
    """Each direction's distances in ascending order, and the scores that are read from them."""
    hd, hd95, assd, nsd = (float(scores[name][0]) for name in ("hd", "hd95", "assd", "nsd"))

    def y(distance: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * distance / hd, 1)

    def x(share: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * share, 1)

    yield text(LEFT, 22, "The same distances, sorted")
    yield f'<path class="area" d="M{LEFT} {y(TOLERANCE)}H{RIGHT}V{BOTTOM}H{LEFT}z"/>'
    yield line(f"M{LEFT} {TOP}V{BOTTOM}H{RIGHT}M{x(0.95)} {BOTTOM}v4")
    for side in ("ref", "pred"):
        distances = np.sort(points["distance"][points["side"] == side])
        corners = (f"{x(rank / (len(distances) - 1))} {y(distance)}" for rank, distance in enumerate(distances))
        yield line("M" + "L".join(corners), side, 2)
    yield line(f"M{x(0.95)} {BOTTOM}V{y(hd95)}H{RIGHT + 6}M{LEFT} {y(assd)}H{RIGHT + 6}", dashes="3 3")
    yield f'<circle cx="{RIGHT}" cy="{y(hd)}" r="3"/><circle cx="{x(0.95)}" cy="{y(hd95)}" r="3"/>'
    for name, distance in {"HD": hd, "HD95": hd95, "ASSD": assd}.items():
        yield text(RIGHT + 10, y(distance) + 4, f"{name} {distance:.1f} mm")
    yield text(LEFT, BOTTOM + 17, "0", anchor="middle")
    yield text(x(0.95), BOTTOM + 17, "95%", anchor="middle")
    yield text(x(0.45), BOTTOM + 17, "share of the edge voxels", anchor="middle")
    yield text(LEFT, 282, f"Surface Dice {nsd:.2f}: the share within {TOLERANCE:g} mm (grey)")


def picture() -> Iterator[str]:
    pair = masks()
    points = medvox.surface_points(pair["pred"], pair["ref"], 1.0)
    yield '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 296" width="740" height="296"'
    yield ' font-family="sans-serif" font-size="13">'
    yield "<!-- Generated by `make pictures`. Do not edit. -->"
    yield "<title>The surface distances between two masks, and the scores that come from them</title>"
    yield f'<style>\n{STYLE}\n</style>\n<rect class="page" width="740" height="296" rx="6"/>'
    yield from draw_masks(pair, points)
    yield from draw_plot(points, medvox.compare(pair["pred"], pair["ref"], 1.0, tolerance=TOLERANCE))
    yield "</svg>"


if __name__ == "__main__":
    print("\n".join(picture()))
