"""Prints the C reference in Markdown: c_reference.py include/medvox.h src/ffi

The header gives each declaration and its comment. The file of src/ffi that declares a name gives its section.
"""

from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

# By the first word of a path under src/ffi, in the page's order: the title, and the guides that explain the section.
SECTIONS = {
    "status": ("Errors", ""),
    "context": ("Contexts and calls", ""),
    "tensor": ("Tensors", ""),
    "table": ("Tables", ""),
    "distances": ("Distances", "[Distances](distances.md) and the [distance transform](distance-transform.md)"),
    "stats": ("Statistics", "[Statistics](statistics.md)"),
    "patches": ("Patches", "[Patching](patching.md)"),
    "labels": ("Labels", "[Connected components](components.md)"),
    "device": ("Device memory", "[CUDA](cuda.md)"),
}

OPENING = """\
<!-- Generated from include/medvox.h by `make header`. Do not edit. -->

# C reference

Every function, type and constant of `include/medvox.h`. [C and C++](c-and-cpp.md) has whole programs, and
[Compatibility](compatibility.md) says what later releases keep."""

COMMENT = r"(?P<comment>(?:^ *//.*\n)*)"
DECLARATION = re.compile(
    COMMENT + r"^(?P<code>#define MEDVOX_\w+ .+|typedef struct \w+ \{\n(?:.*\n)*?\} \w+;|(?!extern)[a-z][^;]*;)",
    re.MULTILINE,
)
FIELD = re.compile(COMMENT + r"^ +(?P<code>\w.*);", re.MULTILINE)
RUST_ITEM = re.compile(r'^pub (?:const|struct|type|(?:unsafe )?extern "C" fn) (\w+)', re.MULTILINE)
NAME = re.compile(r"\b(?:medvox|MEDVOX)_\w+")


@dataclass(frozen=True)
class Declaration:
    code: str
    comment: str

    @classmethod
    def of(cls, found: re.Match[str]) -> Declaration:
        return cls(found["code"], uncommented(found["comment"]))


@dataclass(frozen=True)
class Entry:
    """What stands under one heading: a function, a type, or a family of constants."""

    name: str
    kind: str
    declarations: list[Declaration]

    @property
    def heading(self) -> str:
        # Anchors have no capitals, so the word keeps MEDVOX_ABI_VERSION apart from medvox_abi_version.
        if self.kind == "Constants":
            return f"`{self.name}` {'values' if self.name.endswith('_') else 'constant'}"
        return f"`{self.name}`"


def uncommented(lines: str) -> str:
    return re.sub(r"^ *// ?", "", lines, flags=re.MULTILINE).rstrip()


def anchor(heading: str) -> str:
    return "#" + heading.replace("`", "").replace(" ", "-").lower()


def name_of(code: str) -> str:
    """A function's or callback's name stands before its parameters, and any other is the last."""
    called = re.search(r"(\w+)\)?\(", code)
    if called and "{" not in code:
        return called[1]
    return str(NAME.findall(code)[-1])


def entries_of(header: str) -> list[Entry]:
    # A comment names a family of constants by its prefix, as in "A `MEDVOX_PAD_` value".
    families = [*sorted(set(re.findall(r"`(MEDVOX_\w+_)`", header))), "MEDVOX_ERROR_"]
    entries: dict[str, Entry] = {}
    for found in DECLARATION.finditer(header):
        name = name_of(found["code"])
        kind = {"#define": "Constants", "typedef": "Types"}.get(found["code"].split()[0], "Functions")
        name = next((family for family in families if name.startswith(family)), name)
        entries.setdefault(name, Entry(name, kind, [])).declarations.append(Declaration.of(found))
    return list(entries.values())


def sections_of(entries: Sequence[Entry], sources: Path) -> dict[str, list[Entry]]:
    declared_in = {
        name: re.split(r"[/_.]", file.relative_to(sources).as_posix())[0]
        for file in sources.rglob("*.rs")
        for name in RUST_ITEM.findall(file.read_text())
    }
    sections: dict[str, list[Entry]] = {section: [] for section in SECTIONS}
    for entry in entries:
        section = declared_in.get(name_of(entry.declarations[0].code))
        if section not in sections:
            sys.exit(f"{entry.name} is declared in no part of {sources} that SECTIONS lists in {__file__}")
        sections[section].append(entry)
    return sections


def table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(titles), "|---" * len(titles) + "|", *map(line, rows)])


class Page:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.anchors = {
            name: anchor(entry.heading)
            for entry in entries
            for name in (entry.name, *(name_of(declaration.code) for declaration in entry.declarations))
        }

    def link(self, name: str) -> str:
        return f"[`{name}`]({self.anchors[name]})"

    def prose(self, text: str) -> str:
        """A comment's text with its names and pages linked, and with nothing else that Markdown would act on."""

        def marked(found: re.Match[str]) -> str:
            word = found[0].strip("`")
            if word in self.anchors:
                return self.link(word)
            if word.startswith("docs/"):
                return f"[{word}]({word.removeprefix('docs/')})"
            return f"\\{word}" if found[0] in "<*[" else found[0]

        return re.sub(rf"`[^`]*`|{NAME.pattern}|docs/[\w-]+\.md|[<*[]", marked, text)

    def paragraphs(self, comment: str, titles: Sequence[str] = ("name", "holds")) -> Iterator[str]:
        """A paragraph that is set in two columns becomes a table. Its indented lines continue a row."""
        for paragraph in map(textwrap.dedent, filter(None, comment.split("\n\n"))):
            if re.search(r"\S {2,}\S", paragraph):
                rows = (re.split(r"\s{2,}", row, maxsplit=1) for row in re.split(r"\n(?=\S)", paragraph))
                yield table(titles, [[self.prose(cell) for cell in row] for row in rows])
            else:
                yield self.prose(paragraph)

    def entry(self, entry: Entry) -> Iterator[str]:
        yield f"### {entry.heading}"
        if entry.kind == "Constants":
            rows = [(*constant.code.split(maxsplit=2)[1:], constant.comment) for constant in entry.declarations]
            yield table(("constant", "value", "meaning"), [(f"`{n}`", v, self.prose(text)) for n, v, text in rows])
            return
        (declaration,) = entry.declarations
        if "{" in declaration.code:
            yield from self.paragraphs(declaration.comment)
            fields = map(Declaration.of, FIELD.finditer(declaration.code))
            yield table(("field", "meaning"), [(f"`{field.code}`", self.prose(field.comment)) for field in fields])
        else:
            # Not fenced as `c`, which the tests of the docs would take for a program.
            yield f"```h\n{declaration.code}\n```"
            yield from self.paragraphs(declaration.comment)
        used = dict.fromkeys(NAME.findall(re.sub(r"//.*", "", declaration.code)))
        if others := [self.link(name) for name in used if name != entry.name]:
            yield f"Types: {', '.join(others)}."

    def section(self, title: str, guides: str, entries: Sequence[Entry]) -> Iterator[str]:
        yield f"## {title}"
        if guides:
            yield f"See also: {guides}."
        kinds = {kind: [e for e in entries if e.kind == kind] for kind in ("Functions", "Types", "Constants")}
        yield "\n".join(
            f"- {kind}: {', '.join(self.link(entry.name) for entry in some)}" for kind, some in kinds.items() if some
        )
        for some in kinds.values():
            for entry in some:
                yield from self.entry(entry)


def blocks(header: str, sources: Path) -> Iterator[str]:
    entries = entries_of(header)
    page = Page(entries)
    yield OPENING
    titles = ["Conventions", *(title for title, _ in SECTIONS.values())]
    yield "\n".join(f"- [{title}]({anchor(title)})" for title in titles)
    yield "## Conventions"
    # The header's opening comment, after the paragraph of its name and licence.
    _, conventions = uncommented(header[: header.index("\n\n")]).split("\n\n", maxsplit=1)
    yield from page.paragraphs(conventions, ("topic", "rule"))
    for section, its_entries in sections_of(entries, sources).items():
        yield from page.section(*SECTIONS[section], its_entries)


if __name__ == "__main__":
    print("\n\n".join(blocks(Path(sys.argv[1]).read_text(), Path(sys.argv[2]))))
