"""The Markdown pages point only at what exists, and their generated parts say what the library does."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
IGNORED = [line.strip("/") for line in (CHECKOUT / ".gitignore").read_text().split() if line.startswith("/")]
FOLDERS = {".ci", *(path.name for path in CHECKOUT.glob("[!.]*") if path.is_dir())} - set(IGNORED)
FENCED = re.compile(r"^( *)```.*?^\1```", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"`([^`]+)`")


def is_ignored(path):
    return any(Path(path).is_relative_to(ignored) for ignored in IGNORED)


PAGES = [*CHECKOUT.glob("*.md"), *(page for folder in FOLDERS for page in (CHECKOUT / folder).rglob("*.md"))]
PAGES = sorted(name for page in PAGES if not is_ignored(name := str(page.relative_to(CHECKOUT))))


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them: a heading in lower case without punctuation, and numbered if it repeats."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    names = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {name + (f"-{n}" if (n := names[:place].count(name)) else "") for place, name in enumerate(names)}


def broken_links(page):
    broken = []
    for link in dict.fromkeys(re.findall(r"\]\((?!\w+:)([^)\s]+)\)", CODE.sub("", prose(page)))):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    return broken


def missing_paths(page):
    """A word in backticks is a path if it starts with a folder of the checkout. Capitals match any name."""
    words = [word.partition(":")[0] for code in CODE.findall(prose(page)) for word in code.split()]
    paths = [word for word in words if "/" in word and word.split("/")[0] in FOLDERS and not is_ignored(word)]
    return [path for path in paths if not any(CHECKOUT.glob(re.sub(r"[A-Z]{4,}", "*", path.rstrip("/"))))]


def missing_targets(page):
    makefiles = "\n".join(file.read_text() for file in [CHECKOUT / "Makefile", *CHECKOUT.glob("make/*.mk")])
    targets = set(re.findall(r"^([a-z][\w-]*):", makefiles, re.MULTILINE))
    commands = [re.match(r"make((?:\s+[a-z][\w-]*)+)", code) for code in CODE.findall(prose(page))]
    return [word for command in commands if command for word in command[1].split() if word not in targets]


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("faults", [broken_links, missing_paths, missing_targets])
def test_a_page_points_at_what_exists(faults, page):
    assert faults(CHECKOUT / page) == []


def test_planted_faults_are_found(tmp_path):
    (tmp_path / "other.md").write_text("# MONAI 1.6 and `a_b`\n## Twice\n## Twice\n```sh\n# comment\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n[a](#top) [`b`](other.md#monai-16-and-a_b) [c](other.md#twice-1) [d](https://example.org/x) `f[0](x)`\n"
        "[e](#bottom) ![f](gone.svg) [g](other.md#comment)\n"
        "`src/lib.rs` `src/gpu/ROOM/` `cuda/*.cu` `target/x` `a/b` `src/gone.rs` `python tools/gone.py`\n"
        "`make test lint` `make demo PROFILE=checked` `make test gone`\n"
    )
    assert broken_links(page) == ["#bottom", "gone.svg", "other.md#comment"]
    assert missing_paths(page) == ["src/gone.rs", "tools/gone.py"]
    assert missing_targets(page) == ["gone"]
    assert {"README.md", "CONTRIBUTING.md", "docs/internals.md"} <= set(PAGES)


def test_the_c_reference_has_every_name_and_comment_of_the_header():
    def words(text):
        return " ".join(re.findall(r"\w+", text))

    header = (CHECKOUT / "include" / "medvox.h").read_text()
    header = header[header.index("// These rules hold") : header.rindex("#ifdef __cplusplus")]
    page = re.sub(r"\]\(.*?\)", "", (CHECKOUT / "docs" / "c-reference.md").read_text())

    names = set(re.findall(r"\b(?:medvox|MEDVOX)_\w*[^\W_]\b", header)) - {"MEDVOX_H"}
    assert names == set(re.findall(r"^(?:### `|\| `(?=MEDVOX))(\w*[^\W_])`", page, re.MULTILINE))
    text = words(page)
    assert [line for line in re.findall(r"^ *//(.*)", header, re.MULTILINE) if words(line) not in text] == []


def test_the_picture_is_current_and_shows_the_scores_of_the_readme():
    picture = (CHECKOUT / "docs" / "surface-distance.svg").read_text()
    assert subprocess.check_output([sys.executable, CHECKOUT / "tools" / "surface_picture.py"], text=True) == picture

    printed = re.search(r"```text\n(.*)\n(.*)", (CHECKOUT / "README.md").read_text(encoding="utf-8"))
    scores = dict(zip(printed[1].split(), map(float, printed[2].split()), strict=True))
    for label in "HD {hd:.1f} mm", "HD95 {hd95:.1f} mm", "ASSD {assd:.1f} mm", "Surface Dice {nsd:.2f}":
        assert label.format(**scores) in picture
