"""The words by which file names tell images, references and predictions apart."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

IMAGE = {"image", "images", "imaging", "img", "scan", "volume", "ct", "cta", "mr", "mri", "pet", "suv"}
PREDICTION = {"pred", "preds", "prediction", "predictions", "predicted", "output", "auto"}
REFERENCE = {"gt", "truth", "groundtruth", "ref", "reference", "manual", "annotation", "annotations"}
LABELS = {"seg", "segs", "segmentation", "segmentations", "dseg", "label", "labels", "labelmap", "mask", "masks"}
_ALL = IMAGE | PREDICTION | REFERENCE | LABELS

CHANNEL = re.compile(r"(?s)(.+)_([0-9]{4})")
_SEPARATORS = "_-. "


def letters(text: str) -> str:
    return re.sub(f"[{re.escape(_SEPARATORS)}]", "", text).lower()


def without_channel(name: str) -> str:
    return match[1] if (match := CHANNEL.fullmatch(name)) else name


def own_part(name: str, case: str) -> str:
    """The name of a file in a case's folder, without the case's."""
    match = re.fullmatch(f"(?s){re.escape(case)}[_. -]+(.+)|(.+?)[_. -]+{re.escape(case)}", name)
    return match[1] or match[2] if match else name


class Affix(NamedTuple):
    """What the files of one folder add to their cases' names."""

    before: str = ""
    after: str = ""

    def removed(self, name: str) -> str:
        fits = name.startswith(self.before) and name.endswith(self.after) and len(name) > len(self.before + self.after)
        return name[len(self.before) : len(name) - len(self.after)] if fits else name

    @property
    def is_telling(self) -> bool:
        """Whether it says what kind of file this is, and so cannot be part of a case's name."""
        return not _ALL.isdisjoint(re.split("[^a-z]+", f"{self.before} {self.after}".lower()))

    def __str__(self) -> str:
        return f"{self.before}{{case}}{self.after}"


def _affixes(names: Collection[str]) -> list[Affix]:
    """None, and the commonest. A suffix must begin with a letter, since numbers tell cases apart."""
    counts: Counter[Affix] = Counter()
    for name in names:
        counts.update(Affix(after=name[cut.start() :]) for cut in re.finditer(r"(?<=.)[_. -]+[^\W\d_]", name))
        if (start := re.match(r"([A-Za-z]+)[_. -]*", name)) and start[1].lower() in _ALL:
            counts[Affix(before=start[0])] += 1
    return [Affix(), *(affix for affix, _ in counts.most_common(8))]


def pairing_affixes(first: Collection[str], second: Collection[str], channels: bool) -> tuple[Affix, Affix]:
    """The affixes without which most names pair up. There are none if any do as they are.

    Two that tell nothing, such as _left and _right, are never taken for the same case.
    """

    def cases(affix: Affix) -> set[str]:
        names = set(map(affix.removed, first))
        return names.union(map(without_channel, names)) if channels else names

    if cases(Affix()).intersection(second):
        return Affix(), Affix()
    ours = {affix: cases(affix) for affix in _affixes(first)}
    theirs = {affix: set(map(affix.removed, second)) for affix in _affixes(second)}
    pairs = [(a, b) for a in ours for b in theirs if Affix() in (a, b) or a.is_telling or b.is_telling]
    return max(pairs, key=lambda pair: (len(ours[pair[0]] & theirs[pair[1]]), -len("".join(pair[0] + pair[1]))))
