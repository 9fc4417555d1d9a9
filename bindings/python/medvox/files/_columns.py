"""What runs and reports know about the columns of scores."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .._stats.datastats import Row

_PREFIX = "(?:lesionwise_|matched_)?"
_SHARE = re.compile(rf"{_PREFIX}(dice|iou|precision|recall|nsd\w*)|f1|sq|pq")
_DISTANCE = re.compile(rf"{_PREFIX}(hd[0-9.e-]*(_\w+)?|assd|asd_\w+|centroid_distance)")
_FAULTS = ("fp", "fn", "fp_volume", "fn_volume")
_TITLES = {"dice": "Dice", "iou": "IoU", "nsd": "Surface Dice", "nsd_averaged": "Averaged surface Dice"}
_TITLES |= {"f1": "Lesion F1", "sq": "SQ", "pq": "PQ", "assd": "ASSD"}


def is_share(score: str) -> bool:
    """Whether it runs from 0 for the worst to 1 for the best."""
    return _SHARE.fullmatch(score) is not None


def is_distance(score: str) -> bool:
    return _DISTANCE.fullmatch(score) is not None


def has_direction(score: str) -> bool:
    """Whether a method can be better by it. All but the shares are best at 0."""
    return is_share(score) or is_distance(score) or score in _FAULTS


def is_of_lesions(score: str) -> bool:
    return score.startswith(("lesionwise_", "matched_")) or score in ("f1", "sq", "pq", "tp", *_FAULTS)


def counting_misses(score: str) -> str:
    """The score itself, or if it is a mean over the found lesions alone, its twin over all of them."""
    return "pq" if score == "sq" else re.sub("^matched_", "lesionwise_", score)


def mask_scores(columns: Sequence[str]) -> list[str]:
    """The main scores of whole masks."""
    return [column for column in columns if re.fullmatch(r"dice|nsd|assd|hd[0-9.e-]*", column)]


def usual_scores(columns: Sequence[str]) -> list[str]:
    """The three that are plotted and ranked, unless others are chosen."""
    distance = next((column for column in mask_scores(columns) if re.fullmatch("hd.+", column)), "hd")
    if "f1" in columns:
        return ["lesionwise_dice", f"lesionwise_{distance}", "f1"]
    return ["dice", distance, "nsd" if "nsd" in columns else "assd"]


def title(score: str) -> str:
    prefix, _, rest = score.partition("_")
    if prefix in ("lesionwise", "matched"):
        return f"{'Lesion-wise' if prefix == 'lesionwise' else 'Matched'} {title(rest)}"
    name = _TITLES.get(score, score.upper() if re.fullmatch("hd[0-9.]*", score) else score)
    return f"{name} (mm)" if is_distance(score) else name


def label_text(label: int, name: str) -> str:
    return f"{label} {name}".strip()


def row_title(row: Row) -> str:
    """Of its region or label."""
    return str(row["region"]) if "region" in row else label_text(row["label"], row.get("name", ""))
