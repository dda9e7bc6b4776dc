"""The pieces of a script that DQL writes for a user to keep."""

from __future__ import annotations

import glob
import os
from collections import Counter
from typing import Any, TypeVar

from dql.language import syntax
from dql.language.syntax import Documents, Expression, Select, literal, operation
from dql.language.tree import Syntax
from dql.util.credentials import masked, public
from dql.util.text import printable

T = TypeVar("T", bound=Syntax)


def comment(text: str) -> str:
    """Line ends are spelt out, so nothing in `text` can leave the comment."""
    return f"-- {printable(masked(text))}".rstrip()


def use(documents: Documents, engine: str, base: str | None = None) -> syntax.Use:
    return syntax.Use(
        documents.span, documents, None if engine == "browser" else engine, literal(base) if base else None
    )


def relocated(documents: Documents, start: str = "", folder: str = "") -> Documents:
    """As a script in `folder` must name those whose paths start at `start`, and without credentials."""
    source, target = os.path.realpath(start), os.path.realpath(folder)

    def moved(location: syntax.Location) -> str:
        path, origin = location.text, source if location.from_script else os.getcwd()
        if "://" in path:
            return public(path)
        if origin == target or path == "-" or os.path.isabs(os.path.expanduser(path)):
            return path
        # Folders with only the root in common will not move together.
        way = origin if os.path.commonpath([origin, target]) == os.sep else os.path.relpath(origin, target)
        is_literal = os.path.lexists(os.path.join(origin, path))
        return os.path.join(way if is_literal else glob.escape(way), path.removeprefix("./"))

    def written(location: syntax.Location) -> syntax.Location:
        if location.held:  # The script must be given that value again.
            return location.replace(is_parameter=True)
        return location if location.is_table else location.replace(text=moved(location), from_script=True)

    places = map(written, documents.locations)
    return documents.replace(locations=tuple(places))


def inlined(tree: T) -> T:
    """With each parameter's value in its place, so that it runs with none."""
    changed: T = tree.transformed(lambda node: literal(node.value) if isinstance(node, syntax.Parameter) else node)
    return changed


def over_rows(select: Select, *values: Expression) -> Select:
    """A query for these values over the same rows. It has none of the aliases, so each gives way to its meaning."""
    items = tuple(syntax.Item(each.span, _unaliased(each, select.items)) for each in values)
    condition = select.condition and _unaliased(select.condition, select.items)
    return Select(
        select.span, items, False, None, select.filters, select.selectors, condition, is_braced=select.is_braced
    )


def usual_count(counting: Select, spread: Counter[int]) -> syntax.Assert:
    """Asserts the count that most documents have. Where none is usual, having a match is."""
    usual, documents = max(spread.items(), key=lambda pair: (pair[1], pair[0]))
    total = spread.total()
    how, count, holds = ("=", usual, documents) if 2 * documents > total else (">=", 1, total - spread[0])
    return as_it_holds(operation(how, counting.items[0].expression, literal(count)), counting, holds, total)


def as_it_holds(claim: Expression, rows: Select, holds: int, total: int) -> syntax.Assert:
    """With the threshold that this share just passes, if it needs one."""
    share = syntax.Literal(claim.span, "number", f"{1000 * holds // total / 10:g}")
    return syntax.assertion(claim, rows, at_least=share if holds < total else None)


def _unaliased(expression: Expression, items: tuple[syntax.Item, ...]) -> Any:
    named = {item.alias.lower(): item for item in items if item.alias and item.expression is not expression}

    def meaning(node: Syntax) -> Syntax:
        if isinstance(node, syntax.Reference) and (item := named.get(node.name.lower())):
            node = _unaliased(item.expression, tuple(each for each in items if each is not item))
        return node

    return expression.transformed(meaning)
