"""Which image files are the channels of one case."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import Path

from ._case_folders import channels_in
from ._cases import Plan
from ._listing import Files
from ._words import CHANNEL

#: By case and channel. A file that is a whole image has the channel -1.
Groups = dict[str, dict[int, list[Path]]]


def _by_number(images: Files, labels: Files | None) -> Groups:
    """Groups nnU-Net's case_0000, case_0001. Cases that are merely numbered so have labels of their full names."""
    matches = {name: match for name in images if (match := CHANNEL.fullmatch(name)) and name not in (labels or ())}
    firsts = {match[1] for match in matches.values() if match[2] == "0000"}
    if labels is None:
        # One series alone, scan_0000 to scan_0009, is far more often ten cases than ten channels.
        stems = firsts if len(firsts) > 1 or len(matches) == 1 else set()
    else:
        numbered = {match[1] for name in labels if name in images and (match := CHANNEL.fullmatch(name))}
        stems = (firsts - numbered) | labels.keys()
    groups: Groups = defaultdict(dict)
    for name, paths in images.items():
        match = matches.get(name)
        if match and match[1] in stems and match[1] not in images:
            groups[match[1]][int(match[2])] = paths
        else:
            groups[name][-1] = paths
    return dict(groups)


def _of_files(images: Files, labels: Files | None) -> tuple[Groups, dict[str, str]]:
    groups, faults = _by_number(images, labels), {}
    # The number of channels that most cases have, so that one stray file fails no other case.
    lasts = Counter(max(group) for group in groups.values() if -1 not in group)
    count = 1 + max(lasts, key=lambda last: (lasts[last], last), default=-1)
    for name, group in groups.items():
        if absent := [n for n in range(0 if -1 in group else max(count, len(group))) if n not in group]:
            faults[name] = f"{group[min(group)][0].parent} lacks the channel {name}_{absent[0]:04}"
    return groups, faults


def _of_folders(folders: dict[str, Path], plan: Plan) -> tuple[Groups, dict[str, str]]:
    held = {name: channels for name, folder in folders.items() if (channels := channels_in(folder, name))}
    kinds = {name: ", ".join(channels) if len(channels) > 1 else "one image" for name, channels in held.items()}
    counts = Counter(kinds.values())
    usual = max(counts, key=lambda kind: (counts[kind], kind.count(",")), default="one image")
    if usual != "one image":
        plan.warn(f"the files of each case's folder are taken as its channels, in this order: {usual}")
    faults = {
        name: f"{folders[name]} holds {k}, but most cases have {usual}" for name, k in kinds.items() if k != usual
    }
    return {name: dict(enumerate(channels.values())) for name, channels in held.items()}, faults


def by_channel(images: Files, labels: Files | None, plan: Plan) -> tuple[Groups, dict[str, str]]:
    """The groups, and what is wrong with those that lack a channel."""
    folders = {name: paths[0] for name, paths in images.items() if paths[0].is_dir()}
    groups, faults = _of_files({name: paths for name, paths in images.items() if name not in folders}, labels)
    more_groups, more_faults = _of_folders(folders, plan)
    return groups | more_groups, faults | more_faults
