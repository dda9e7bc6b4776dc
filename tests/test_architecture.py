"""What import-linter's layers do not hold: no cycle inside a package, and a short way through for one page."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

from tests.support.environment import ROOT


def modules():
    for path in (ROOT / "dql").rglob("*.py"):
        yield ".".join(path.relative_to(ROOT).with_suffix("").parts), ast.parse(path.read_text(encoding="utf-8"))


def test_no_modules_import_each_other():
    """Late imports count, and so do those for types alone."""
    trees = dict(modules())
    graph = {
        name: {
            imported
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom)
            for imported in (node.module, *(f"{node.module}.{each.name}" for each in node.names))
            if imported in trees
        }
        for name, tree in trees.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(trees) > 100


def test_a_query_on_one_page_loads_little(site):
    site({"a.html": "<h1>A</h1>"})
    program = "import sys, dql; dql.query('SELECT text FROM a.html WHERE h1'); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    packages = {name.split(".")[1] for name in done.stdout.split() if name.startswith("dql.")}
    assert "planner" in packages
    assert "dql.values.number" not in done.stdout.split()
    assert packages.isdisjoint(["checks", "learn", "net", "objects", "interactive", "output", "repl"])
