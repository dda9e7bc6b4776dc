"""Writes the Python View that reads what a query does."""

from __future__ import annotations

import keyword
import re
from collections import Counter
from collections.abc import Iterator

import dql
from dql.language import css, syntax
from dql.language.naming import column_names
from dql.language.nullability import reads_every_node
from dql.language.printer import unparse
from dql.util.text import printable


def view_source(select: syntax.Select, documents_by_count: Counter[int]) -> str:
    """An item that no field can read becomes a comment that says so."""
    if select.condition or select.filters:
        raise dql.Error("a View has no AND, WITH or WITHOUT")
    where = select.selectors
    if where and where.spider:
        raise dql.Error("a View takes DQL's own selectors, not CSS(…) or XPATH(…)")
    page: list[str] = []
    record: list[str] = []
    for name, item in _named(select):
        value = _page_value(item.expression)
        if value and value.hops:
            (record if where else page).append(_field(name, value) or _left_out(name, item))
        elif value and where:
            page.append(_own_field(name, where, value, documents_by_count) or _left_out(name, item))
        else:
            page.append(_left_out(name, item))
    classes = []
    if where and _has_field(record):
        classes.append(_class("Record", record))
        page.append(f"records = dql.many({where.span.text!r}, Record)")
    else:
        page += record
    if not _has_field(page):
        raise dql.Error("a View can read none of these values, as they need a query")
    return "\n\n".join(["import dql\n", *classes, _class("Page", page)])


def _named(select: syntax.Select) -> Iterator[tuple[str, syntax.Item]]:
    taken = {"dql", "records", "Record", *dir(dql.View), *keyword.kwlist}
    for column, item in zip(column_names(select.items), select.items, strict=True):
        if item.expression.span.text == "*" and column != "text":
            continue
        name = re.sub(r"\W+", "_", column).strip("_")
        name = name if name.isidentifier() else "field_" + re.sub(r"\W", "", name, flags=re.ASCII)
        while name in taken:
            name += "_"
        taken.add(name)
        yield name, item


def _page_value(expression: syntax.Expression) -> syntax.PageValue | None:
    if isinstance(expression, syntax.Reference) and expression.name.lower() != "doc":
        return syntax.named_value(expression)
    return expression if isinstance(expression, syntax.PageValue) and not expression.fields else None


def _field(name: str, value: syntax.PageValue) -> str | None:
    hop, *further = value.hops
    if further or value.spider or hop.axis != "inside" or hop.quantifier == "count":
        return None
    if hop.quantifier == "exists":
        return f"{name} = dql.exists({hop.selectors.span.text!r})"
    if hop.quantifier == "all":
        return _many(name, hop.selectors, value)
    # Braces take the first match, where a field would refuse several.
    return _declared(name, "optional", _narrowed(hop.selectors, ":first"), value)


def _own_field(name: str, where: css.Selectors, value: syntax.PageValue, spread: Counter[int]) -> str | None:
    if max(spread, default=0) > 1:
        return _many(name, where, value)
    return _declared(name, "optional" if spread[0] or _needs(value) != "" else "one", where.span.text, value)


def _many(name: str, selectors: css.Selectors, value: syntax.PageValue) -> str | None:
    needed = _needs(value)
    return None if needed is None else _declared(name, "many", _narrowed(selectors, needed), value)


def _needs(value: syntax.PageValue) -> str | None:
    """What a selector must add so that each match has the value; None if nothing would ensure that."""
    match value.accessors:
        case [syntax.Accessor(name="attr" | "url", arguments=[argument])]:
            return f"[{css.identifier(argument.text)}]"
        case [syntax.Accessor(name="number")]:
            return ":matches('[0-9]')"
    return "" if reads_every_node(value) else None


def _narrowed(selectors: css.Selectors, suffix: str) -> str | None:
    written = selectors.span.text
    if not suffix or written.endswith(suffix):
        return written
    if len(selectors.options) == 1:
        return written + suffix
    is_relative = any(each.span.text[0] in ">+~" for each in selectors.options)
    return None if is_relative else f":is({written}){suffix}"


def _declared(name: str, kind: str, selector: str | None, value: syntax.PageValue) -> str | None:
    if selector is None or any(each.name in ("CSS", "XPATH") for each in value.accessors):
        return None
    read = "".join(unparse(each) for each in value.accessors)
    arguments = [selector] if read in ("", "::text") else [selector, read]
    return f"{name} = dql.{kind}({', '.join(map(repr, arguments))})"


def _left_out(name: str, item: syntax.Item) -> str:
    return f"# {name} needs a query: {printable(item.expression.span.one_line)}"


def _has_field(lines: list[str]) -> bool:
    return any(not line.startswith("#") for line in lines)


def _class(name: str, lines: list[str]) -> str:
    return f"class {name}(dql.View):\n" + "".join(f"    {line}\n" for line in lines)
