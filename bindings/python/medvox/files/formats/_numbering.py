"""Gives each named structure one label for a whole run. Programs number them as they are drawn or listed."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ._segments import is_layered, values_of
from ._volume import Segment, Volume, figures

_NO_NAME = re.compile(r"((segment|label|class|structure) ?)?[0-9]*|\?+|#[0-9a-f]{6}")


def name_key(name: str) -> str:
    """What two spellings of one name share, or "" for a name that a program made up, such as Segment_1."""
    key = " ".join(re.split(r"[\s_-]+", unicodedata.normalize("NFKC", name).casefold())).strip()
    return "" if _NO_NAME.fullmatch(key) else key


def named(segments: Sequence[Segment]) -> dict[str, Segment]:
    """By their keys. A name that repeats in a file identifies nothing."""
    counts = Counter(name_key(segment.name) for segment in segments)
    return {key: segment for segment in segments if (key := name_key(segment.name)) and counts[key] == 1}


@dataclass(frozen=True)
class Numbering:
    #: By the key of a name.
    labels: Mapping[str, int] = field(default_factory=dict)
    #: The keys that a dataset.json has numbered. Files without names then follow its numbers.
    declared: tuple[str, ...] = ()
    #: By label, as they are first spelled.
    names: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def of(cls, declared: Mapping[int, str], files: Iterable[Sequence[Segment]]) -> Numbering:
        """A name keeps the label that it is declared or first met with, unless another name has that.

        A segment of label 0 has none of its own, and takes the lowest that is free.
        """
        met: dict[str, Segment] = {}
        for segments in files:
            met |= {key: segment for key, segment in named(segments).items() if key not in met}
        given = {key: label for label, name in declared.items() if label and (key := name_key(name)) in met}
        labels, taken = dict(given), {0, *given.values(), *(declared if given else ())}
        for key, segment in met.items():
            if key not in labels and segment.label not in taken:
                labels[key] = segment.label
                taken.add(segment.label)
        free = (label for label in itertools.count(1) if label not in taken)
        labels |= {key: next(free) for key in met if key not in labels}
        return cls(labels, tuple(given), {labels[key]: segment.name for key, segment in met.items()})

    def _moves(self, volume: Volume) -> dict[int, int]:
        """The run's label for each of the file's own that has a name."""
        return {each.label: self.labels[key] for key, each in named(volume.segments).items() if key in self.labels}

    def applied(self, volumes: Sequence[Volume]) -> list[Volume]:
        """The label files of one case. A label without a name goes where its partner's label of that number goes."""
        moves = [self._moves(volume) for volume in volumes]
        if all(old == new for each in moves for old, new in each.items()):
            return list(volumes)
        in_use = {new for each in moves for new in each.values()}
        result = []
        for volume, own in zip(volumes, moves, strict=True):
            if not own and self.declared:
                result.append(volume)
                continue
            borrowed = {old: new for each in moves for old, new in each.items() if new not in own.values()}
            result.append(self._renumbered(volume, borrowed | own, in_use))
        return result

    def _renumbered(self, volume: Volume, moves: Mapping[int, int], in_use: set[int]) -> Volume:
        segments = list(volume.segments)
        if not is_layered(volume):
            unlisted = values_of(volume.voxels[0]) - {segment.value for segment in segments}
            segments += [Segment(value, "", 0, value) for value in sorted(unlisted)]
        # What has no name makes way for a name, by a rule that gives the same label in both files.
        aside = max(self.labels.values())
        labels = [moves.get(s.label, s.label + aside * (s.label > 0 and s.label in in_use)) for s in segments]
        changed = [(s, label) for s, label in zip(segments, labels, strict=True) if s.label != label]
        if not changed:
            return volume
        shown = ", ".join(f"{s.name or 'label'} {s.label} is {label}" for s, label in changed[:3])
        volume = volume.warned(f"structures are matched by name, not by value: {shown}{', ...' * (len(changed) > 3)}")
        return replace(volume, segments=tuple(s._replace(label=n) for s, n in zip(segments, labels, strict=True)))


def doubts_of_export(volume: Volume, partner: Volume) -> list[str]:
    """Slicer's export to a label map numbers the segments by their place in the list, whatever their values."""
    values = [segment.label for segment in volume.segments]
    if (
        not (volume.family == "NRRD" and volume.cropped)
        or partner.segments
        or values == list(range(1, len(values) + 1))
    ):
        return []
    return [
        f"{volume.path}: its segments have the values {figures(values, ', ')}, and are matched by those; if "
        f"{partner.path} is Slicer's export, it numbers them 1 to {len(values)} instead"
    ]
