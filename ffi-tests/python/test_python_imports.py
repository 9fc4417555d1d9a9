"""No module of `files`, `monai` or `cli` imports itself by way of others, even for types or inside a function."""

import ast
import graphlib
import importlib.util
from pathlib import Path

import medvox

PACKAGE = Path(medvox.__file__).parent


def imported(file):
    """The names that a file imports relatively, of modules and of what is in them."""
    package = ".".join(file.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from ((module, f"{module}.{alias.name}") for alias in node.names)


def test_imports_run_one_way():
    files = {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): file
        for folder in ("files", "monai", "cli")
        for file in (PACKAGE / folder).rglob("*.py")
    }
    graph = {
        name: {member if member in files else module for module, member in imported(file)}
        for name, file in files.items()
    }
    order = list(graphlib.TopologicalSorter(graph).static_order())  # raises, and names the cycle, if there is one
    assert order.index("medvox.files.reports._compare") < order.index("medvox.files.runs._compare")
    assert not [name for name in graph if ".reports" in name and any(".runs" in other for other in graph[name])]
