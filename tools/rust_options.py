"""Writes the safe Rust form of the options, and the code that reads it from C: rust_options.py medvox.h"""

from __future__ import annotations

import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

import header_model
import options_model
from options_model import Enum, Kind, Model, Option, Options, camel_case

NOTICE = "Generated from the `repr(C)` structs in `src/ffi` by `make header`. Do not edit."
NUMBERS = {"double": "f64", "int32_t": "i32", "int64_t": "i64", "uint64_t": "u64", "size_t": "usize"}
# The options that `Selection` gathers, each with the expression that borrows it.
SELECTING = {
    "labels": "ids: self.labels.as_deref()",
    "label": "ids: self.label.as_ref().map(std::slice::from_ref)",
    "regions": "regions: self.regions.as_deref()",
    "ignore": "ignore: self.ignore",
    "ignore_labels": "ignore_labels: &self.ignore_labels",
}


def doc(text: str) -> str:
    return "\n".join(f"/// {line}" for line in textwrap.wrap(text, 112))


def is_list(option: Option) -> bool:
    return option.kind in (Kind.LIST, Kind.PER_AXIS, Kind.REGIONS)


def value_type(option: Option) -> str:
    """Of the option when it is given."""
    if option.choices:
        return option.choices.name
    number = NUMBERS[option.type]
    if is_list(option):
        entry = "Region" if option.kind is Kind.REGIONS else f"[{number}; 2]" if option.width == 2 else number
        return f"Vec<{entry}>"
    return {Kind.FLAG: "bool", Kind.FILL: "Fill"}.get(option.kind, number)


def default_value(option: Option) -> str:
    if not option.default:
        return "Default::default()"
    return f"vec!{list(option.default)}" if is_list(option) else repr(option.default[0])


def declare_enum(enum: Enum) -> Iterator[str]:
    yield f"\n/// A choice among the options.\n#[derive(Clone, Copy, Debug, {'Default, ' * bool(enum.default)}"
    yield f"PartialEq, Eq, Hash, bytemuck::NoUninit)]\n#[non_exhaustive]\n#[repr(i32)]\npub enum {enum.name} {{"
    for member in enum.members:
        yield doc(member.comment)
        yield f"{'#[default]' * (member == enum.default)} {camel_case(member.name)} = {member.value},"
    yield f"}}\n\nimpl Choice for {enum.name} {{\nconst ALL: &[(Self, &str)] = &["
    yield from (f'(Self::{camel_case(member.name)}, "{member.name}"),' for member in enum.members)
    yield "];\n}"


def declare_setter(option: Option) -> Iterator[str]:
    converts = is_list(option) or option.kind is Kind.FILL
    argument = f"impl Into<{value_type(option)}>" if converts else value_type(option)
    value = "value.into()" if converts else "value"
    yield f"/// Sets `{option.name}`.\n#[must_use]\npub fn {option.name}(mut self, value: {argument}) -> Self {{"
    yield f"self.{option.name} = {f'Some({value})' if option.optional else value};\nself\n}}\n"


def selecting(option: Option) -> str:
    is_ignore_list = option.name == "ignore" and is_list(option)
    return "ignore_labels: &self.ignore" if is_ignore_list else SELECTING[option.name]


def declare_struct(struct: Options) -> Iterator[str]:
    has_defaults = any(option.default for option in struct.options)
    yield "\n/// Start from `default()`, and set fields or chain the methods of the same names."
    yield f"#[derive(Clone, Debug{'' if has_defaults else ', Default'})]\n#[non_exhaustive]"
    yield f"pub struct {struct.name} {{"
    for option in struct.options:
        yield doc(option.summary or f"See [`{value_type(option)}`].")
        yield f"pub {option.name}: {f'Option<{value_type(option)}>' if option.optional else value_type(option)},"
    yield "}"
    if has_defaults:
        yield f"\nimpl Default for {struct.name} {{\nfn default() -> Self {{\nSelf {{"
        yield from (f"{option.name}: {default_value(option)}," for option in struct.options)
        yield "}\n}\n}"
    yield f"\nimpl {struct.name} {{"
    for option in struct.options:
        yield from declare_setter(option)
    if parts := [selecting(option) for option in struct.options if option.name in SELECTING]:
        rest = ["..Selection::default()"] if len(parts) < 4 else []
        yield f"pub(crate) fn selection(&self) -> Selection<'_> {{\nSelection {{ {', '.join(parts + rest)} }}\n}}"
    yield "}"


def declarations(model: Model) -> Iterator[str]:
    yield f"//! The options of each operation, and their choices.\n// {NOTICE}\n"
    yield "use super::choice::Choice;\nuse super::labels::selection::{Region, Selection};"
    yield "use super::patches::fill::Fill;"
    for enum in model.enums.values():
        yield from declare_enum(enum)
    for struct in model.structs.values():
        yield from declare_struct(struct)


def read_list(struct: Options, option: Option) -> str:
    pointer = f"raw.{option.name}" + ".cast()" * (option.width > 1)
    arguments = f'("{option.name}", {pointer}, raw.{option.count})?'
    if option.default:
        return f"alloc::copied(args::optional_list{arguments}.unwrap_or(&{list(option.default)}))?"
    if not option.optional:
        return f"alloc::copied(args::list{arguments})?"
    owns_count = next(other for other in struct.options if other.count == option.count) is option
    return f"args::{'optional' if owns_count else 'nullable'}_list{arguments}.map(alloc::copied).transpose()?"


def read_option(struct: Options, option: Option) -> str:
    name, raw = option.name, f"raw.{option.name}"
    is_set = f'args::flag("{option.presence}", raw.{option.presence})?'
    match option.kind:
        case Kind.FLAG:
            return f'args::flag("{name}", {raw})?'
        case Kind.CHOICE:
            return f'args::{"optional_choice" if option.optional else "choice"}("{name}", {raw})?'
        case Kind.LIST if name == "labels" and any(other.kind is Kind.REGIONS for other in struct.options):
            return "labels"
        case Kind.LIST:
            return read_list(struct, option)
        case Kind.PER_AXIS:
            return f'args::nullable_list("{name}", {raw}, axes)?.map(<[_]>::to_vec)'
        case Kind.FILL:
            return "Fill { real: raw.fill, integer: raw.fill_integer }"
        case Kind.REGIONS:
            return "regions"
        case Kind.NUMBER if option.needs_presence:
            return f'args::flagged("{name}", {is_set}, {raw})?'
        case Kind.NUMBER if option.presence:
            return f"{is_set}.then_some({raw})"
        case Kind.NUMBER:
            return f"if {raw} == 0.0 {{ {default_value(option)} }} else {{ {raw} }}" if option.default else raw


def reader(struct: Options) -> Iterator[str]:
    kinds = {option.kind for option in struct.options}
    axes = ", axes: usize" if Kind.PER_AXIS in kinds else ""
    function = struct.struct.removeprefix("medvox_").removesuffix("_options")
    yield f"\npub unsafe fn {function}(pointer: *const {struct.struct}{axes}) -> Result<{struct.name}> {{"
    yield "// SAFETY: the struct and each list in it are null, or as long as the header says.\nunsafe {"
    yield 'let raw = args::options("options", pointer)?;'
    yield from (f'args::reserved("options", raw.{name})?;' for name in struct.reserved)
    if Kind.REGIONS in kinds:
        yield 'let ids = args::optional_list("labels", raw.labels, raw.label_count)?;'
        yield "let regions = args::regions(ids, raw.region_sizes, raw.region_names, raw.region_count)?;"
        yield "let labels = ids.filter(|_| regions.is_none()).map(alloc::copied).transpose()?;"
    yield f"Ok({struct.name} {{"
    for option in struct.options:
        value = read_option(struct, option)
        yield f"{value}," if value == option.name else f"{option.name}: {value},"
    yield "})\n}\n}"


def readers(model: Model) -> Iterator[str]:
    yield f"//! Reads each options struct from C. A null pointer gives the defaults.\n// {NOTICE}\n"
    # Each struct is imported from the file that declares it.
    for source in sorted(Path("src/ffi").rglob("*.rs")):
        text, module = source.read_text(), "::".join(source.relative_to("src/ffi").with_suffix("").parts)
        if declared := [struct for struct in model.structs if f"pub struct {struct} " in text]:
            yield f"use super::{module}::{{{', '.join(declared)}}};"
    yield f"use super::args;\nuse crate::model::options::{{{', '.join(s.name for s in model.structs.values())}}};"
    yield "use crate::model::patches::fill::Fill;\nuse crate::model::{Result, alloc};"
    for struct in model.structs.values():
        yield from reader(struct)


def write(path: str, lines: Iterator[str]) -> None:
    formatted = subprocess.check_output(["rustfmt", "--edition=2024"], input="\n".join(lines), text=True)
    Path(path).write_text(formatted)


if __name__ == "__main__":
    declared = options_model.read(header_model.read(Path(sys.argv[1])))
    write("src/model/options.rs", declarations(declared))
    write("src/ffi/options.rs", readers(declared))
