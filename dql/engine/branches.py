"""A result as a tree: each document, with its matches nested as they nest in the page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from dql.engine.plan import Plan
from dql.engine.runner import Runner
from dql.engine.stream import Branch, Stream
from dql.language.syntax import Item, Select, built_in

_PLACE = ("doc", "#extent", "node", "line")


def with_branches(select: Select, plan: Plan, runner: Runner) -> Stream:
    """Run the query. One that groups across documents has no tree, and gives just its rows."""
    if plan.grouping == "corpus":
        return runner.stream(plan)
    place = tuple(Item(select.span, built_in(select.span, name), f"#{name}") for name in _PLACE)
    stream = Stream(plan.columns, plan.types)
    stream.count_column = plan.count_column

    if plan.grouping == "none":
        placed = runner.plan(select.replace(items=select.items + place))
        [found] = runner.together([placed], stream)
        columns, rows = placed.columns[: -len(place)], found.fetchall()
        documents = {row[-4]: Branch(row[-4], None, [], []) for row in rows}
        _nest(documents, rows, columns)
    else:
        named = runner.plan(select.replace(items=select.items + place[:1]))
        items = tuple(item for item in select.items if item.alias and _uses_alias(select, item.alias))
        each = select.replace(items=items + place, group=None, having=None, order=(), limit=None, offset=None)
        totals, matches = runner.together([named, runner.plan(each)], stream)
        documents = {}
        for *values, doc in totals.fetchall():
            documents.setdefault(doc, Branch(doc, None, [], [])).values.extend(_shown(named.columns, values))
        _nest(documents, [row for row in matches.fetchall() if row[-4] in documents], ())
        if any(item.expression.span.text.replace(" ", "").upper() == "COUNT(*)" for item in select.items):
            _count_subtrees(documents.values())
    stream.branches = list(documents.values())
    return stream


def _uses_alias(select: Select, alias: str) -> bool:
    nodes = select.condition.walk() if select.condition else ()
    return any(str(getattr(node, "name", "")).lower() == alias.lower() for node in nodes)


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
