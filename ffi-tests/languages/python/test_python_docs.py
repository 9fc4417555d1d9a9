"""Runs the examples of the README and docs: each `python` block, and each `sh` block that starts with `medvox`.

A page is one script, in a folder of its own.
"""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import medvox

CHECKOUT = Path(__file__).resolve().parents[3]
FENCE = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
FRAMEWORK = re.compile(r"\b(?:import |from |medvox\.|to_)(torch|monai|jax|pandas)\b")
# A worker that an example spawns imports the script again, under another name.
SHELL = "__name__ == '__main__' and __import__('subprocess').run(['bash', '-eo', 'pipefail', '-c', {!r}], check=True)"


def script(page):
    """The page's examples, each on the line where the page has it. Empty if there are none."""
    lines = []
    for block in FENCE.finditer(page):
        code = textwrap.dedent(block[3])
        if block[2] in ("sh", "bash") and code.startswith("medvox "):
            code = SHELL.format(code)
        elif block[2] != "python":
            continue
        lines += [""] * (page.count("\n", 0, block.start(3)) - len(lines)) + code.splitlines()
    return "\n".join(lines)


def run(source, folder):
    (folder / "bin").mkdir()
    (folder / "page").mkdir()
    command = folder / "bin" / "medvox"
    command.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "from medvox.cli import main; exit(main())" "$@"\n')
    command.chmod(0o755)
    (folder / "examples.py").write_text(source, encoding="utf-8")
    environment = {**os.environ, "PATH": f"{command.parent}{os.pathsep}{os.environ['PATH']}"}
    arguments = [sys.executable, folder / "examples.py"]
    return subprocess.run(arguments, cwd=folder / "page", env=environment, capture_output=True, text=True, timeout=600)


PAGES = [*CHECKOUT.glob("README.md"), *sorted(CHECKOUT.glob("docs/**/*.md"))]
SCRIPTS = {str(page.relative_to(CHECKOUT)): script(page.read_text(encoding="utf-8")) for page in PAGES}


def marked(page):
    frameworks = FRAMEWORK.findall(SCRIPTS[page])
    return pytest.param(page, marks=[pytest.mark.framework(*frameworks)] if frameworks else [])


@pytest.mark.parametrize("page", [marked(page) for page, source in SCRIPTS.items() if source])
def test_the_examples_run(page, tmp_path, request):
    if "cuda" in SCRIPTS[page] or medvox.DeviceArray.__name__ in SCRIPTS[page]:
        request.getfixturevalue("cuda")
    done = run(SCRIPTS[page], tmp_path)
    assert done.returncode == 0, f"{page}, with its own line numbers:\n{done.stderr}"


def test_a_broken_example_fails_at_its_line(tmp_path_factory):
    page = "```python\nx = 1\n```\n\n```c\nint x;\n```\n\n- item\n\n  ```python\n  assert x == 2\n  ```\n"
    assert "line 12" in run(script(page), tmp_path_factory.mktemp("python")).stderr
    assert run(script("```sh\nmedvox --no-such-flag\n```\n"), tmp_path_factory.mktemp("shell")).returncode
    assert not script("```sh\nmake demo\n```\n")
