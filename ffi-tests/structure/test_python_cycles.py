"""No module of the Python package imports itself by way of others. Imports in functions and for types alone count."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[2] / "bindings" / "python" / "medvox"


def imports(package):
    """For each module of a package, the others that it imports."""
    files = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in package.rglob("*.py")
    }
    graph = {}
    for module, path in files.items():
        folder = ".".join(path.parent.relative_to(package.parent).parts)
        named = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                named.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), folder)
                members = (f"{source}.{alias.name}" for alias in node.names)
                named.update(member if member in files else source for member in members)
        graph[module] = sorted(named & files.keys())
    return graph


def cycle(graph):
    """Modules that each import the next, the last being the first again. Empty if there are none."""
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return []


def test_the_package_has_no_import_cycle():
    graph = imports(PACKAGE)
    assert graph["medvox"]
    assert not (found := cycle(graph)), " imports ".join(found)


def test_the_runs_import_the_reports_and_never_the_other_way():
    graph = imports(PACKAGE)
    assert "medvox.files.reports._compare" in graph["medvox.files.runs._compare"]
    assert not [name for name in graph if ".reports" in name and any(".runs" in other for other in graph[name])]


@pytest.mark.parametrize(
    ("source", "members"),
    [
        ("import numpy\nfrom .. import leaf", set()),
        ("import top.a", {"top.a", "top.inner.b"}),
        ("from top import a", {"top.a", "top.inner.b"}),
        ("if TYPE_CHECKING:\n    from ..a import A", {"top.a", "top.inner.b"}),
        ("def late():\n    from .. import A", {"top", "top.a", "top.inner.b"}),
    ],
)
def test_a_planted_cycle_is_found(source, members, tmp_path):
    (tmp_path / "top" / "inner").mkdir(parents=True)
    modules = {"__init__": "from .a import A", "a": "from .inner import b", "leaf": "", "inner/b": source}
    for name, text in modules.items():
        (tmp_path / "top" / f"{name}.py").write_text(text)
    assert set(cycle(imports(tmp_path / "top"))) == members
