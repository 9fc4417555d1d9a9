"""What the options structs of medvox.h mean, for the programs that give each language its own form of them.

A field's type, name and comment decide its kind:

    a field                                                     is
    whose comment says "A `MEDVOX_X_` value"                    a choice; optional if none of those constants is 0
    whose comment starts with "1"                               a flag
    that points, with "`x_count` values" or "`x_count` pairs"   a list; optional if the comment mentions NULL
    that points, with "One for each spatial axis"               an optional list for each axis
    `fill`, with `fill_integer`                                 a fill value
    `region_sizes`, with `region_names` and `region_count`      regions, whose ids go in the list `labels`
    of any other sort                                           a number; optional if there is a `has_x`

"Default: 0.5, 10." in a comment gives what NULL, or a number that is 0, stands for. "Must be 0 without `has_x`" makes
the library refuse a value that lacks its flag.
"""

from __future__ import annotations

import enum
import re
from dataclasses import dataclass, field

from header_model import Header

# Where an enum is not named after its constants.
ENUM_NAMES = {"MEDVOX_PERCENTILE_": "PercentileRule", "MEDVOX_NAN_": "NanPolicy"}
# Fields that only serve another.
COMPANIONS = re.compile(r"struct_size|reserved\d*|has_\w+|\w+_count|fill_integer|region_names")


class Kind(enum.Enum):
    NUMBER = enum.auto()
    FLAG = enum.auto()
    CHOICE = enum.auto()
    LIST = enum.auto()
    PER_AXIS = enum.auto()
    FILL = enum.auto()
    REGIONS = enum.auto()


@dataclass(frozen=True)
class Member:
    name: str
    """In lower case, as in "linear_ramp"."""
    constant: str
    value: int
    comment: str


@dataclass(frozen=True)
class Enum:
    name: str
    members: tuple[Member, ...]

    @property
    def default(self) -> Member | None:
        return next((member for member in self.members if member.value == 0), None)


@dataclass(frozen=True)
class Option:
    name: str
    kind: Kind
    type: str
    """The C type of the value, or of a list's elements."""
    comment: str
    optional: bool = False
    """Whether it can be absent, which differs from every value that it can have."""
    default: tuple[float, ...] = ()
    choices: Enum | None = None
    presence: str | None = None
    """The field that is 1 if the number is given."""
    count: str | None = None
    """The field that counts a list's entries. Lists that share one have the same length, or are absent."""
    width: int = 1
    """The numbers in each entry of a list."""

    @property
    def needs_presence(self) -> bool:
        return f"Must be 0 without `{self.presence}`" in self.comment

    @property
    def summary(self) -> str:
        """The comment without the sentences that are only about C."""
        sentences = re.split(r"(?<=[.])\s+(?=[A-Z0-9`])", self.comment)
        about_c = re.compile(r"A `MEDVOX_\w+_` value\.|`\w+_count` (values|pairs)\.|Must be 0 without|They cut ")
        text = " ".join(sentence for sentence in sentences if not about_c.match(sentence))
        text = re.sub(r"^1 (if|to)\b", r"Whether \1", text).replace("Whether if", "Whether")
        return text.replace("NULL:", "If absent:")


@dataclass(frozen=True)
class Options:
    struct: str
    """As in "medvox_label_stats_options"."""
    options: tuple[Option, ...]
    reserved: tuple[str, ...]

    @property
    def name(self) -> str:
        """As in "LabelStatsOptions"."""
        return camel_case(self.struct.removeprefix("medvox_"))


@dataclass
class Model:
    enums: dict[str, Enum] = field(default_factory=dict)
    structs: dict[str, Options] = field(default_factory=dict)


def camel_case(name: str) -> str:
    return name.title().replace("_", "")


def enum_of(header: Header, prefix: str) -> Enum:
    """The constants that start with `prefix`."""
    members = tuple(
        Member(constant.removeprefix(prefix).lower(), constant, value, header.comments.get(constant, ""))
        for constant, value in header.constants.items()
        if constant.startswith(prefix)
    )
    if not members:
        raise SystemExit(f"an option names {prefix}, but no constant starts with that")
    return Enum(ENUM_NAMES.get(prefix, camel_case(prefix.removeprefix("MEDVOX_"))), members)


def _option(header: Header, struct: str, name: str) -> Option:
    fields = header.structs[struct]
    c_type, comment = fields[name].name, header.comments.get(f"{struct}.{name}", "")
    if not comment:
        raise SystemExit(f"{struct}.{name} needs a comment, which every language shows")
    stated = re.search(r"Default: ([-\d., ]+)\.(?:\s|$)", comment)
    default = tuple(map(float, stated[1].split(","))) if stated else ()

    if name == "fill":
        return Option(name, Kind.FILL, c_type, comment)
    if name == "region_sizes":
        return Option("regions", Kind.REGIONS, c_type, comment, optional=True, count="region_count")
    if counted := re.search(r"`(\w+_count)` (values|pairs)", comment):
        width = 2 if counted[2] == "pairs" else 1
        return Option(name, Kind.LIST, c_type, comment, "NULL" in comment, default, count=counted[1], width=width)
    if "One for each spatial axis" in comment:
        return Option(name, Kind.PER_AXIS, c_type, comment, optional=True)
    if fields[name].pointers:
        raise SystemExit(f"the comment of {struct}.{name} does not say how long it is: see {__file__}")
    if named := re.search(r"A `(MEDVOX_\w+_)` value", comment):
        choices = enum_of(header, named[1])
        return Option(name, Kind.CHOICE, c_type, comment, optional=choices.default is None, choices=choices)
    if comment.startswith("1"):
        return Option(name, Kind.FLAG, c_type, comment)
    presence = f"has_{name}" if f"has_{name}" in fields else None
    return Option(name, Kind.NUMBER, c_type, comment, presence is not None, default, presence=presence)


def read(header: Header) -> Model:
    model = Model()
    for struct, fields in sorted(header.structs.items()):
        if struct.endswith("_options"):
            options = tuple(_option(header, struct, name) for name in fields if not COMPANIONS.fullmatch(name))
            reserved = tuple(name for name in fields if name.startswith("reserved"))
            model.structs[struct] = Options(struct, options, reserved)
            model.enums.update({option.choices.name: option.choices for option in options if option.choices})
    return model
