"""The figure of a ranking: a panel for each label and score, with a box for each method."""

from __future__ import annotations

import io
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..._stats.datastats import Row, grouped
from ..._table import Table
from .._columns import row_title, title
from ..formats._volume import FileError, PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: Each format, with the metadata that would make two files of one figure differ.
_FORMATS: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
#: Text stays text, also in the file: a $ starts no formula, and an editor can change a word.
_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "",
    "pdf.fonttype": 42,
}
_STYLE |= {"font.size": 8, "axes.spines.top": False, "axes.spines.right": False}
#: Okabe and Ito's, which people with any colour vision tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# In inches.
_PANEL_WIDTH, _METHOD_HEIGHT, _GAP = 2.4, 0.3, (0.75, 0.65)
_DOTS_PER_INCH, _MOST_DOTS = 300, 16_000


def figure_format(path: PathLike) -> str:
    if (kind := Path(path).suffix[1:].lower()) not in _FORMATS or os.fspath(path).endswith(("/", os.sep)):
        raise FileError(f"cannot write {path}: the name of a figure must end in .svg, .pdf or .png")
    return kind


def _shown(text: str) -> str:
    """XML cannot hold control characters."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _method(axes: Axes, place: int, row: Row, values: NDArray[np.float64]) -> None:
    """A dot for each case, a box from quartile to quartile, and the mean with its interval."""
    colour, shown = _COLOURS[place % len(_COLOURS)], values[np.isfinite(values)]
    if math.isfinite(row["q3"]):
        axes.barh(place, row["q3"] - row["q1"], 0.6, row["q1"], color=colour, alpha=0.25, linewidth=0)
    if math.isfinite(row["median"]):
        axes.vlines(row["median"], place - 0.3, place + 0.3, color=colour, linewidth=1.5)
    jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(shown))
    axes.plot(shown, place + jitter, ".", color=colour, markersize=5, alpha=0.7, markeredgewidth=0)
    if math.isfinite(row["ci_high"]):
        axes.hlines(place, row["ci_low"], row["ci_high"], color="black", linewidth=1)
        axes.plot(row["mean"], place, "D", color="black", markersize=3)
    if row["misses"]:
        note = f"{row['misses']} miss{'es' * (row['misses'] > 1)}"
        axes.text(1.02, place, note, transform=axes.get_yaxis_transform(), va="center", color="#b3261e", size=7)


def drawn(summary: Table, values: Sequence[NDArray[np.float64]], kind: str) -> bytes:
    """`values` has the scores of the cases for each row of `summary`."""
    # These take a second to load, which a run without a figure should not pay.
    import matplotlib.style
    from matplotlib.figure import Figure

    by_label = grouped((row | {"values": own} for row, own in zip(summary, values, strict=True)), "label")
    panels = [list(grouped(rows, "score").values()) for rows in by_label.values()]
    size = np.array([_PANEL_WIDTH, _METHOD_HEIGHT * len(panels[0][0]) if panels else 1.0])
    whole = (size + _GAP) * (len(panels[0]), len(panels)) if panels else size
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure(figsize=tuple(whole))
        for down, of_label in enumerate(panels):
            for across, rows in enumerate(of_label):
                corner = (size + _GAP) * (across, len(panels) - 1 - down) + (0, 0.4)
                axes = figure.add_axes((*(corner / whole), *(size / whole)))
                axes.use_sticky_edges = False
                for place, row in enumerate(rows):
                    _method(axes, place, row, row["values"])
                axes.set_yticks(range(len(rows)), [_shown(row["method"]) * (across == 0) for row in rows])
                axes.set_ylim(len(rows) - 0.5, -0.5)
                axes.locator_params(axis="x", nbins=5)
                axes.set_title(_shown(f"{row_title(rows[0])}: {title(rows[0]['score'])}"), loc="left", size=8.5)
        key = "Dots: cases, unless infinite. Box: quartiles and median. Diamond: mean, with its 95% interval."
        figure.text(0, 0, key if panels else "No case has a score.", size=7, color="#5d6878")
        file, dots = io.BytesIO(), min(_DOTS_PER_INCH, _MOST_DOTS / whole.max())
        figure.savefig(file, format=kind, dpi=dots, bbox_inches="tight", metadata=_FORMATS[kind])
    return file.getvalue()
