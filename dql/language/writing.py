"""The pieces of a script that DQL writes for a user to keep."""

from __future__ import annotations

import glob
import os
from collections import Counter
from decimal import Decimal
from typing import Any, TypeVar

from dql.language import syntax
from dql.language.lowering import converted, starting_name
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


def portable(documents: Documents) -> Documents:
    """With absolute paths made to start at the working folder, where the two share more than the root."""
    here = os.getcwd()

    def relative(location: syntax.Location) -> syntax.Location:
        path = location.text
        is_near = os.path.isabs(path) and os.path.commonpath([path, here]) != os.sep
        return location.replace(text=os.path.relpath(path, here)) if is_near and not location.is_table else location

    return documents.replace(locations=tuple(map(relative, documents.locations)))


def inlined(tree: T) -> T:
    """With each parameter's value in its place, so that it runs with none."""
    changed: T = tree.transformed(lambda node: literal(node.value) if isinstance(node, syntax.Parameter) else node)
    return changed


def over_rows(select: Select, *values: Expression) -> Select:
    """A query for these values over the same rows. It has none of the aliases, so each gives way to its meaning."""
    items = tuple(syntax.Item(each.span, unaliased(each, select.items)) for each in values)
    condition = select.condition and unaliased(select.condition, select.items)
    return Select(
        select.span, items, False, None, select.filters, select.selectors, condition, is_braced=select.is_braced
    )


def usual_count(counting: Select, spread: Counter[int]) -> syntax.Assert:
    """Asserts the count that most documents have. Where none is usual, having a match is."""
    usual, documents = max(spread.items(), key=lambda pair: (pair[1], pair[0]))
    total = spread.total()
    how, count, holds = ("=", usual, documents) if 2 * documents > total else (">=", 1, total - spread[0])
    claim = operation(how, counting.items[0].expression, literal(count))
    return printable_tree(as_it_holds(claim, counting, holds, total))


def as_it_holds(claim: Expression, rows: Select, holds: int, total: int) -> syntax.Assert:
    """With the threshold that this share just passes, if it needs one."""
    scale = 10 if 1000 * holds >= total or not holds else 10 ** len(str(total))  # 0% is no threshold.
    share = syntax.Literal(claim.span, "number", f"{Decimal(100 * scale * holds // total) / scale:f}")
    return syntax.assertion(claim, rows, at_least=share if holds < total else None)


def unaliased(expression: Expression, items: tuple[syntax.Item, ...]) -> Any:
    """With each of these items' aliases replaced by its meaning."""
    items = tuple(item for item in items if item.alias and item.expression is not expression)
    named = {str(item.alias).lower(): item for item in items}

    def meaning(node: Any, variables: tuple[str, ...]) -> Any:
        if isinstance(node, syntax.PageValue | syntax.Reference):
            start = starting_name(node) if isinstance(node, syntax.PageValue) else node
            if not start or start.name.lower() in variables or not (item := named.get(start.name.lower())):
                return node
            if isinstance(node, syntax.Reference):
                return unaliased(item.expression, items)
            if reads_name(item.expression, start):
                return node
            return converted(unaliased(item.expression, items), node.accessors[1:], node.span)
        if isinstance(node, Syntax):
            variables += node.variables if isinstance(node, syntax.Lambda) else ()
            return node.replace(**{name: meaning(getattr(node, name), variables) for name in node._fields})
        return tuple(meaning(each, variables) for each in node) if type(node) is tuple else node

    return meaning(expression, ())


def reads_name(expression: Expression, name: syntax.Reference) -> bool:
    """Beside `trim(text) AS text`, `text::number` still reads the page."""
    starts = (starting_name(each) if isinstance(each, syntax.PageValue) else each for each in expression.walk())
    return any(isinstance(each, syntax.Reference) and each.name.lower() == name.name.lower() for each in starts)


def printable_tree(tree: T) -> T:
    """With the steps into JSON that lowering hands to the scan as operators again, which the printer can spell."""

    def raised(node: Syntax) -> Syntax:
        names = [each.name for each in node.accessors] if isinstance(node, syntax.PageValue) else []
        if not (isinstance(node, syntax.PageValue) and "#field" in names):
            return node
        start = names.index("#field")
        value: Expression = node.replace(accessors=node.accessors[:start])
        for accessor in node.accessors[start:]:
            if accessor.name == "#field":
                value = converted(value, [accessor], node.span)
            else:
                value = syntax.Converted(node.span, value, accessor)
        return value

    changed: T = tree.transformed(raised)
    return changed
