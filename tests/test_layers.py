"""Imports follow the table of layers in doc/contributing.md."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parent.parent


def read_depths():
    """Return the row of the table, from 0 at the top, for each subpackage and module in it."""
    text = (ROOT / "doc" / "contributing.md").read_text(encoding="utf-8")
    rows = text.partition("| Layer |")[2].partition("\n\n")[0].splitlines()[2:]
    return {
        name: depth
        for depth, row in enumerate(rows)
        for name in re.findall(r"`(\w+)(?:/|\.py)`", row.split("|")[2])
    }


def read_imports():
    """Yield each importer and what it imports, as paths within the package."""
    for path in sorted(ROOT.glob("skmvca/**/*.py")):
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            names = []
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                names = [f"{module}.{alias.name}" for alias in node.names]
            for package, *target in (name.split(".") for name in names):
                if package == "skmvca" and target != ["__version__"]:
                    yield parts[1:], target


DEPTHS = read_depths()
CROSSINGS = [(source, target) for source, target in read_imports() if [source[0]] != target[:1]]


def test_imports_point_downwards():
    support = max(DEPTHS.values())
    parts = {path.stem for path in (ROOT / "skmvca").iterdir()}
    assert set(DEPTHS) <= parts
    graph = {}
    for (source, *_), target in CROSSINGS:
        # A name from the package's own face may come from any layer but the command's.
        used = target[0] if target and target[0] in parts else "__init__"
        assert DEPTHS.get(source, support) <= DEPTHS.get(used, support), f"{source} imports {used}"
        graph.setdefault(source, set()).add(used)
    TopologicalSorter(graph).prepare()  # Raises on a cycle within a layer.


def test_subpackages_are_used_through_their_faces():
    found = {
        (".".join(source), ".".join(target[:2]))
        for source, target in CROSSINGS
        if any(name.startswith("_") for name in target[1:])
    }
    assert not found
