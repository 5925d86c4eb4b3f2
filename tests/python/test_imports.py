"""The package's modules, and its sub-packages, import each other in no circle."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "python" / "vmapcheck"


def imports_in(folder):
    """For each module, those that it imports anywhere: in a function, or only for its types."""
    files = {
        ".".join(file.relative_to(folder.parent).with_suffix("").parts): file
        for file in folder.rglob("*.py*")
        if file.suffix in (".py", ".pyi")
    }
    graph = {name.removesuffix(".__init__"): set() for name in files}
    for name, file in files.items():
        used = graph[name.removesuffix(".__init__")]
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                used.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
                members = (f"{base}.{alias.name}" for alias in node.names)
                used.update(member if member in graph else base for member in members)
    return {name: used & graph.keys() for name, used in graph.items()}


def by_sub_package(graph):
    def home(name):
        return ".".join(name.split(".")[:2])

    joined = {home(name): set() for name in graph}
    for name, used in graph.items():
        joined[home(name)] |= set(map(home, used)) - {home(name)}
    return joined


def test_no_modules_form_a_circle():
    graph = imports_in(PACKAGE)
    assert "vmapcheck._run.runner" in graph["vmapcheck._check"]
    TopologicalSorter(graph).prepare()


def test_no_sub_packages_form_a_circle():
    TopologicalSorter(by_sub_package(imports_in(PACKAGE))).prepare()


@pytest.mark.parametrize(
    "back",
    ["def f():\n    from . import a", "if TYPE_CHECKING:\n    from .a import A", "import toy.a"],
)
def test_a_circle_is_found_however_it_is_written(tmp_path, back):
    (folder := tmp_path / "toy").mkdir()
    (folder / "a.py").write_text("from .b import B")
    (folder / "b.py").write_text(back)
    with pytest.raises(CycleError):
        TopologicalSorter(imports_in(folder)).prepare()
