"""Every way in which a language's options differ from the structs of medvox.h. Each was released, and so stays.

A new option needs no entry: it has its field's name and default everywhere. `cpp_options.py` reads the tables for C++,
and the parity test `test_options.py` tries each of the `DIFFERENCES` and allows no other.
"""

from __future__ import annotations

from dataclasses import dataclass, field

# The members that each C++ struct was released with, in order. Any other field of the C struct follows them.
CPP_MEMBERS = {
    "CaseStatsOptions": "percentiles ignore nan components connectivity keep_first_axis histograms",
    "CompareOptions": "labels regions percentiles tolerances tolerance_labels convention surface pooling "
    "percentile_rule metric empty empty_value ignore channels batch",
    "ComponentsOptions": "connectivity background ignore map",
    "DistanceTransformOptions": "label metric to_mask",
    "ExtractOptions": "pad fill first",
    "GridOptions": "stride offset border overlap_fraction overlap_voxels max_offset seed",
    "MorphologicalHausdorffOptions": "label percent map",
    "SelectOptions": "count order below above fill_up seed",
    "StitchOptions": "blend sigma fill first",
}


@dataclass(frozen=True)
class CppMember:
    """A member that is no field of the C struct."""

    type: str
    comment: str
    packing: str = ""


CPP_ONLY = {
    "CaseStatsOptions.histograms": CppMember(
        "std::vector<Histogram>",
        "None, one for all channels, or one for each.",
        "set_histograms(packed, options.histograms);",
    ),
    "ComponentsOptions.map": CppMember(
        "std::optional<MutableTensor>", "Gets each voxel's `component`. Any integer type."
    ),
    "MorphologicalHausdorffOptions.map": CppMember(
        "std::optional<MutableTensor>", "Gets the dilation that reaches each voxel. int32 or float."
    ),
}
CPP_LEFT_OUT = {
    "CaseStatsOptions.histogram_bins",
    "CaseStatsOptions.histogram_ranges",
    "CompareOptions.spacing_per_item",
}
CPP_ENUMERATORS = {"MEDVOX_DEVICE_AUTO": "automatic"}

#: An option as the library gets it: its numbers, or None if it is absent.
Value = tuple[float, ...] | None


@dataclass(frozen=True)
class Spelling:
    """The option is not set by its field's name. The examples are for images with three axes."""

    option: str
    why: str
    examples: dict[str, str] = field(default_factory=dict)
    """For each language that differs, code that sets the option."""
    arrives: Value = None
    only_this_value: bool = False
    """Whether other values are given in the usual way."""


@dataclass(frozen=True)
class Absence:
    """A caller cannot set the option directly."""

    option: str
    why: str
    languages: tuple[str, ...]


@dataclass(frozen=True)
class Default:
    """The option has another default."""

    option: str
    why: str
    languages: tuple[str, ...]
    arrives: Value = None
    is_random: bool = False


def _both(code: str) -> dict[str, str]:
    return {"python": code, "julia": code}


_WEIGHTS = {
    "c++": "options.weights = {2}; options.weight_labels = {7};",
    "python": "weights={7: 2}",
    "julia": "weights=[7 => 2]",
}

DIFFERENCES: tuple[Spelling | Absence | Default, ...] = (
    Spelling("ContextOptions.device_id", "It is part of the device's name.", _both('device="cuda:1"'), (1,)),
    Spelling("CompareOptions.labels", "An empty list means no rows.", _both("labels=[]"), (), only_this_value=True),
    Spelling(
        "CompareOptions.labels",
        "An empty list means every label.",
        {"c++": "options.labels = {};"},
        None,
        only_this_value=True,
    ),
    Spelling("CompareOptions.empty_value", 'A number stands for "constant" and its value.', _both("empty=9"), (9,)),
    Spelling("CompareOptions.tolerances", "The name is singular.", _both("tolerance=[1, 2]"), (1, 2)),
    Spelling(
        "CompareOptions.tolerance_labels",
        "They are the keys of `tolerance`.",
        {"python": "tolerance={7: 2}", "julia": "tolerance=[7 => 2]"},
        (7,),
    ),
    Spelling("CompareOptions.ignore_labels", "They are a list in `ignore`.", _both("ignore=[7, 8]"), (7, 8)),
    Absence("CompareOptions.spacing_per_item", "The spacing's shape tells.", ("c++", "python", "julia")),
    Default("MorphologicalHausdorffOptions.label", "It is 1, as in MONAI's class.", ("python", "julia"), (1,)),
    Spelling(
        "CaseStatsOptions.histogram_bins",
        "Each of `histograms` has its bins and its range.",
        {"c++": "options.histograms = {{9, 1, 2}};"},
        (9,),
    ),
    Spelling(
        "CaseStatsOptions.histogram_ranges",
        "The name is singular. In C++ it is part of `histograms`.",
        {"c++": "options.histograms = {{9, 1, 2}};", **_both("histogram_bins=9, histogram_range=(1, 2)")},
        (1, 2),
    ),
    Spelling("GridOptions.overlap_fraction", "It is a float in `overlap`.", _both("overlap=0.5"), (0.5, 0.5, 0.5)),
    Spelling("GridOptions.overlap_voxels", "It is an integer in `overlap`.", _both("overlap=1"), (1, 1, 1)),
    Default("GridOptions.offset", "It is 0, which means the same as none.", ("python", "julia"), (0, 0, 0)),
    Default("GridOptions.seed", "It is fresh. In Julia too, given `max_offset`.", ("python",), is_random=True),
    Default("SelectOptions.seed", "It is fresh. In Julia too, for the random order.", ("python",), is_random=True),
    Spelling("SelectOptions.seed", "Only the random order reads it.", {"julia": "order=:random, seed=9"}, (9,)),
    Spelling(
        "PadOptions.pad",
        'It is `mode`, as in NumPy. Every pad mode may also be torch\'s "replicate" or "circular".',
        _both('mode="replicate"'),
        (1,),
    ),
    Spelling("ScoreOptions.score", "It is the positional argument `kind`.", {"julia": ":foreground"}, (1,)),
    Absence("ExtractOptions.first", "`indices` and `batches` choose the patches.", ("python",)),
    Spelling("ExtractOptions.first", "Indices count from 1.", {"julia": "first=1"}, (0,)),
    Spelling(
        "ExtractOptions.convert",
        "`dtype` sets it, and so does any scaling.",
        {"python": "dtype='float32'", "julia": "dtype=Float32"},
        (1,),
    ),
    Default("WindowsOptions.overlap", "It is 0.5, which means the same as none.", ("python", "julia"), (0.5, 0.5, 0.5)),
    Default("StitcherOptions.blend", 'It is "gaussian".', ("python", "julia"), (1,)),
    Default("SampleOptions.seed", "It is fresh.", ("python", "julia"), is_random=True),
    Spelling("SampleOptions.weights", "They are the values of `weights`.", _WEIGHTS, (2,)),
    Spelling("SampleOptions.weight_labels", "They are its keys. C++ sets both lists.", _WEIGHTS, (7,)),
    Spelling("LabelStatsOptions.labels", "They are `ids`, since `labels` is the map.", _both("ids=[7]"), (7,)),
    Spelling("LabelShapesOptions.labels", "They are `ids`, since `labels` is the map.", _both("ids=[7]"), (7,)),
    Spelling(
        "LabelShapesOptions.slice_axis",
        "Python also counts axes from the end, and Julia from 1.",
        {"python": "slice_axis=-1", "julia": "slice_axis=3"},
        (2,),
    ),
    Spelling("StitchOptions.first", "Indices count from 1.", {"julia": "first=1"}, (0,)),
    Spelling("WriteBackOptions.first", "Indices count from 1.", {"julia": "first=1"}, (0,)),
)
