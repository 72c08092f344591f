"""The source has no import cycle, and no package uses another's private names."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src"


def parse(root):
    """Each module's package and syntax tree, by its dotted name."""
    modules = {}
    for path in root.rglob("*.py"):
        *package, name = path.relative_to(root).with_suffix("").parts
        dotted = ".".join(package if name == "__init__" else [*package, name])
        modules[dotted] = ".".join(package), ast.parse(path.read_text(encoding="utf-8"))
    return modules


def imports(tree, modules):
    """Each module of ours that is imported, with the name taken from it: inside functions and for types too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names if alias.name in modules)
        elif isinstance(node, ast.ImportFrom) and node.module in modules:
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield (submodule, "") if submodule in modules else (node.module, alias.name)


def cycle(modules):
    graph = {name: {module for module, _ in imports(tree, modules)} for name, (_, tree) in modules.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return sorted(set(error.args[1]))
    return []


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def definitions(tree):
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case (
                ast.Name(id=name, ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id="self"), attr=name, ctx=ast.Store())
            ):
                yield name


def private_uses(modules):
    """A private name that is imported from another package, or is used as an attribute and defined only in others."""
    owners = defaultdict(set)
    for package, tree in modules.values():
        for name in filter(is_private, definitions(tree)):
            owners[name].add(package)
    for module, (package, tree) in modules.items():
        names = {name for origin, name in imports(tree, modules) if is_private(name) and modules[origin][0] != package}
        attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
        names |= {name for name in attributes & owners.keys() if package not in owners[name]}
        # A named tuple's own methods start with an underscore, and are public.
        yield from (f"{module} uses {name}" for name in sorted(names - {"_replace", "_asdict", "_fields", "_make"}))


@pytest.fixture(scope="module")
def source():
    return parse(SOURCE)


def test_there_is_no_import_cycle(source):
    assert cycle(source) == []


def test_no_private_name_is_used_across_packages(source):
    assert list(private_uses(source)) == []


def test_both_faults_are_found_where_they_exist(tmp_path):
    files = {
        "a/__init__.py": "from b import _helper\ndef peek(part): return part._plan",
        "b/__init__.py": "def _helper():\n    import a\nclass Part:\n    def start(self): self._plan = 1",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    assert cycle(parse(tmp_path)) == ["a", "b"]
    assert list(private_uses(parse(tmp_path))) == ["a uses _helper", "a uses _plan"]
