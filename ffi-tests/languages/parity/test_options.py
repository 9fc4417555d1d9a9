"""C++, Python and Julia have every option of medvox.h, with its default, but for what released_options.py lists.

What is checked is what reaches the library, so a keyword that is accepted and then dropped is a gap too.
"""

import shutil
import sys
from dataclasses import dataclass, replace

import pytest
from languages import NEEDS_JULIA, SUFFIXES, command
from native import CHECKOUT, INCLUDE, build, run
from option_calls import LANGUAGES
from spy import AXES, build_spy, settings_of_a_call

import header_model
import options_model
from options_model import Kind, Option
from released_options import DIFFERENCES, Absence, Default, Spelling

PROGRESS = Option("progress", Kind.NUMBER, "callback", "", optional=True)


@dataclass(frozen=True)
class Probe:
    """One call, and what the library must get."""

    struct: str
    code: str
    wanted: dict


def meaning(option, value):
    """Of what arrived, since C has two ways to say some things."""
    if option.default and value in (None, (0,) if option.kind is Kind.NUMBER else None):
        return option.default
    return value or None if option.kind is Kind.LIST and not option.optional else value


def default_of(option):
    return option.default or (None if (option.optional and not option.choices) or option.kind is Kind.LIST else (0,))


def sample(language, option):
    """A value that is not the default: as code, and as it must arrive."""
    is_cpp = language == "c++"
    if option.choices:
        member = next(member for member in option.choices.members if member.value)
        return f"{option.choices.name}::{member.name}" if is_cpp else f'"{member.name}"', (member.value,)
    if option.kind is Kind.FLAG:
        return "True" if language == "python" else "true", (1,)
    if option.kind is Kind.REGIONS:
        return {"c++": '{{"r", {5, 6}}}', "python": '{"r": [5, 6]}', "julia": '["r" => [5, 6]]'}[language], (2,)
    if option.kind in (Kind.LIST, Kind.PER_AXIS):
        numbers = tuple(range(4, 4 + (AXES if option.kind is Kind.PER_AXIS else option.width)))
        return ("{%s}" if is_cpp else "[%s]") % ", ".join(map(str, numbers)), numbers
    if option is PROGRESS:
        return "report", (1,)
    return "reinterpret_cast<void*>(4)" if is_cpp and option.type == "void" else "4", (4,)


def setting(language, struct, option):
    """Code that sets an option by its own name, together with any list that it must match in length."""
    matched = [other for other in struct.options if option.count and other.count == option.count and not other.optional]
    values = {each.name: sample(language, each)[0] for each in (*matched, option)}
    if language == "c++":
        return " ".join(f"options.{name} = {value};" for name, value in values.items())
    return ", ".join(f"{name}={value}" for name, value in values.items())


def probes(language, struct):
    """The call with no option, and then with each."""
    defaults, each = {}, []
    for option in struct.options:
        name = f"{struct.name}.{option.name}"
        defaults[name], is_usual = default_of(option), True
        for difference in (difference for difference in DIFFERENCES if difference.option == name):
            match difference:
                case Default(is_random=True) if language in difference.languages:
                    del defaults[name]
                case Default() if language in difference.languages:
                    defaults[name] = difference.arrives
                case Absence() if language in difference.languages:
                    is_usual = False
                case Spelling() if language in difference.examples:
                    each.append(Probe(struct.name, difference.examples[language], {name: difference.arrives}))
                    is_usual &= difference.only_this_value
        if is_usual:
            each.append(Probe(struct.name, setting(language, struct, option), {name: sample(language, option)[1]}))
    return [Probe(struct.name, "", defaults), *each]


def source(language, all_probes):
    written = LANGUAGES[language]
    statements = (
        written.statement.replace("CALL", written.calls[probe.struct])
        .replace("STRUCT", probe.struct)
        .replace("OPTIONS", probe.code)
        for probe in all_probes
    )
    return written.program.replace("STATEMENTS", "\n".join(statements))


def gaps(language, folder, include=INCLUDE, package=CHECKOUT / "bindings/python"):
    """For each option that does not arrive as it should, the story."""
    header = header_model.read(include / "medvox.h")
    call = settings_of_a_call(header)
    watched = {**options_model.read(header).structs, call.struct: call}
    spy = build_spy(folder, include, header, watched)
    structs = {struct.name: struct for struct in watched.values()}
    structs["Call"] = replace(call, options=(*call.options, PROGRESS))
    assert structs.keys() == LANGUAGES[language].calls.keys()
    options = {f"{name}.{option.name}": option for name, struct in structs.items() for option in struct.options}
    assert not {difference.option for difference in DIFFERENCES} - options.keys()

    all_probes = [probe for name in LANGUAGES[language].calls for probe in probes(language, structs[name])]
    file = folder / f"probes{SUFFIXES[language]}"
    file.write_text(source(language, all_probes))
    if language == "c++":
        program = [build(language, folder / "program", file, spy, include=include)]
    else:
        program = command(language, folder, file)
    printed = run(*program, MEDVOX_LIBRARY=str(spy), PYTHONPATH=str(package)).split("probe\n")[1:]

    found = {}
    for probe, text in zip(all_probes, printed, strict=True):
        lines = {"Call.progress": ["absent"]} | {name: words for name, *words in map(str.split, text.splitlines())}
        for name, wanted in probe.wanted.items():
            arrived = "nothing"
            if name in lines:
                arrived = meaning(options[name], None if lines[name] == ["absent"] else tuple(map(float, lines[name])))
            if arrived != wanted:
                error = " ".join(lines.get("error", ()))
                found[name] = f"with {probe.code or 'no option'}, it arrives as {arrived} and not {wanted}. {error}"
    return found


@pytest.mark.parametrize("language", ["c++", "python", pytest.param("julia", marks=NEEDS_JULIA)])
def test_every_option_arrives_and_has_its_default(language, tmp_path):
    assert gaps(language, tmp_path) == {}


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(CHECKOUT / "bindings/python", tmp_path / "python")


def test_a_missing_keyword_a_dropped_one_and_another_default_are_found(package, tmp_path):
    edit(package / "medvox/_distances/transform.py", "to_mask: bool = False,", "")
    edit(package / "medvox/_distances/transform.py", ", to_mask=to_mask", "")
    edit(package / "medvox/_stats/per_label.py", " nan=nan,", "")
    edit(package / "medvox/_patches/grid.py", "sigma: float = 0.125", "sigma: float = 0.25")
    assert gaps("python", tmp_path, package=package).keys() == {
        "DistanceTransformOptions.to_mask",
        "LabelStatsOptions.nan",
        "StitchOptions.sigma",
    }


def test_a_new_field_costs_nothing_in_cpp_and_a_keyword_in_python(package, tmp_path):
    include = shutil.copytree(INCLUDE, tmp_path / "include")
    header, end = include / "medvox.h", "} medvox_components_options;"
    constants = "#define MEDVOX_LATER_OLD 0\n#define MEDVOX_LATER_FRESH 1\n"
    edit(
        header,
        end,
        f"// A `MEDVOX_LATER_` value.\nint32_t later;\n// Must be 0.\nint32_t reserved2;\n{end}\n{constants}",
    )
    for tool, file in {
        "cpp_options.py": include / "medvox/options.hpp",
        "python_abi.py": package / "medvox/_native/abi.py",
        "python_options.py": package / "medvox/_native/options.py",
    }.items():
        file.write_text(run(sys.executable, CHECKOUT / "tools" / tool, header))

    assert "map{};\nLater later = Later::old;\n};" in (include / "medvox/options.hpp").read_text()
    assert gaps("c++", tmp_path, include) == {}
    assert gaps("python", tmp_path, include, package).keys() == {"ComponentsOptions.later"}
    edit(package / "medvox/_labels/components.py", "out: Any = None,", 'out: Any = None, later: str = "old",')
    edit(package / "medvox/_labels/components.py", "ignore=ignore", "ignore=ignore, later=later")
    assert gaps("python", tmp_path, include, package) == {}
