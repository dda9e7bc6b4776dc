"""A result as a tree: each document, with its matches nested as they nest in the page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from dql.execution.executor import Executor
from dql.execution.results import Branch, Provenance, Tree
from dql.language.syntax import Item, Select, built_in, call
from dql.language.writing import over_rows
from dql.planner.plan import Plan

_PLACE = ("doc", "#extent", "node", "line")


def tree_of(select: Select, plan: Plan, executor: Executor) -> Tree:
    """The plan must not group across documents."""
    place = tuple(Item(select.span, built_in(select.span, name), f"#{name}") for name in _PLACE)
    if plan.grouping == "none":
        placed = executor.plan(select.replace(items=select.items + place))
        [found] = executor.together([placed])
        columns, rows = placed.shape.columns[: -len(place)], found.fetchall()
        documents = {row[-4]: Branch(row[-4], None, [], []) for row in rows}
        _nest(documents, rows, columns)
    else:
        named = executor.plan(select.replace(items=select.items + place[:1]))
        totals, matches = executor.together([named, executor.plan(over_rows(select).replace(items=place))])
        documents = {}
        for *values, doc in totals.fetchall():
            documents.setdefault(doc, Branch(doc, None, [], [])).values.extend(_shown(named.shape.columns, values))
        _nest(documents, [row for row in matches.fetchall() if row[-4] in documents], ())
        if call("count") in (item.expression for item in select.items):
            _count_subtrees(documents.values())
    tree = Tree(plan.shape, list(documents.values()), executor.runner.log)
    tree.provenance = Provenance(select, executor.runner)
    return tree


def _shown(columns: Sequence[str], values: Sequence[Any]) -> list[tuple[str, Any]]:
    """The values that the branch's own label does not already show."""
    return [pair for pair in zip(columns, values, strict=False) if pair[0] not in ("doc", "node", "line")]


def _nest(documents: dict[str, Branch], rows: list[tuple[Any, ...]], columns: Sequence[str]) -> None:
    enclosing: list[tuple[str, int, int, Branch]] = []
    for *values, doc, (first, last), node, line in sorted(rows, key=lambda row: row[-4:-2]):
        while enclosing and not (enclosing[-1][0] == doc and enclosing[-1][1] < first <= enclosing[-1][2]):
            enclosing.pop()
        branch = Branch(node, line, _shown(columns, values), [])
        (enclosing[-1][3] if enclosing else documents[doc]).children.append(branch)
        enclosing.append((doc, first, last, branch))


def _count_subtrees(documents: Iterable[Branch]) -> None:
    matches = [branch for document in documents for branch in document.children]
    for branch in matches:
        matches += branch.children
    for branch in reversed(matches):
        branch.values.append(("count", 1 + sum(child.values[0][1] for child in branch.children)))
