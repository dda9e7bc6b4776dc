"""Writes the Python View that reads what a query does, and fails on a page that lacks what all have today."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator

import dql
from dql.interactive.fields import Coverage, fields
from dql.language import css, syntax
from dql.language.naming import column_names
from dql.language.nullability import is_never_null
from dql.language.parser import parse_expression, parse_selector
from dql.language.syntax import Expression, Select
from dql.language.writing import over_rows, unaliased
from dql.util.text import printable
from dql.workbench.typed import Unwritable
from dql.workbench.view_fields import (
    Declaration,
    checked,
    declaration,
    filled,
    first_of,
    in_some_record,
    many,
    without_conversion,
)

_LANDMARKS_TRIED = 40


def view_source(session: dql.ConfinedSession, select: Select) -> str:
    """An item that no field can read becomes a comment that says so."""
    if select.condition or select.filters or select.having or select.qualify:
        raise Unwritable("a View has no AND, WITH, WITHOUT, HAVING or QUALIFY")
    where = select.selectors
    if where and where.spider:
        raise Unwritable("a View takes DQL's own selectors, not CSS(…) or XPATH(…)")
    found = {field.value: field.is_there for field in fields(session, select)}
    coverage = Coverage(session, select, list(found.values()))
    record, items, values = _Class("Record" if where else "Page"), list(_named(select)), []
    for name, value in items:
        test = found.get(value)
        is_certain = isinstance(value, syntax.PageValue) and is_never_null(value)
        is_required = coverage.is_on_every_row(test) if test else is_certain
        if declared := declaration(value, is_required):
            record.add(name, declared, is_required)
            values.append((name, value, is_required))
        else:
            record.lines.append(f"# {name} needs a query: {printable(value.span.one_line)}")
    if not values:
        raise Unwritable("a View can read none of these values, as they need a query")
    classes, is_everywhere = [record], all(coverage.rows) and any(coverage.rows)
    if where:
        page, (name, value, is_required) = _Class("Page"), values[0]
        if len(items) == 1 and (flat := _flat(where, value, is_required, coverage.rows)):
            page.add(name, flat, is_everywhere and (value not in found or all(coverage.passing[found[value]])))
            classes.clear()
        else:
            page.lines.append(f"records = dql.many({str(where)!r}, Record)")
        if is_everywhere and not page.can_fail:
            page.require("first_match" if not classes else "first_record", where)
        for name, value, is_required in values:
            is_always_in_some = value in found and all(coverage.passing[found[value]])
            if is_always_in_some and not is_required and (some := in_some_record(where, value)):
                page.add(f"rows_with_{name}", some, True)
        classes.append(page)
    if not classes[-1].can_fail:
        classes[-1].lines.append("# No other field is on every page. This tells the site's pages from any other.")
        classes[-1].require("landmark", _landmark(session, select))
    body = "\n\n".join(map(str, classes))
    engine = session.use.engine
    hint = f"# Read pages with engine={engine!r}, and check them with --engine {engine}.\n" * bool(engine)
    return hint + "import re\n\n" * ("re.split(" in body) + f"import dql\n\n\n{body}"


class _Class:
    def __init__(self, name: str) -> None:
        self._name = name
        self.lines: list[str] = []
        self.can_fail = False

    def add(self, name: str, field: Declaration, is_required: bool) -> None:
        self.lines.append(f"{name} = {field}")
        self.can_fail |= field.can_fail
        if field.kind == "many" and is_required:
            self.require(f"first_{name}", parse_selector(field.selector))

    def require(self, name: str, selectors: css.Selectors) -> None:
        """As `many` is content with no match."""
        field = Declaration("one", ":scope", f"{{{selectors}}}::node")
        if first := first_of(selectors):
            field = Declaration("one", first, "::node")
        self.lines.append(f"{name} = {field}")
        self.can_fail = True

    def __str__(self) -> str:
        return f"class {self._name}(dql.View):\n" + "".join(f"    {line}\n" for line in self.lines)


def _named(select: Select) -> Iterator[tuple[str, Expression]]:
    taken = {"dql", "re", "landmark", "first_match", "Record", *dir(dql.View), *keyword.kwlist}
    for column, item in zip(column_names(select.items), select.items, strict=True):
        value = unaliased(item.expression, select.items)
        value = syntax.named_value(value) if isinstance(value, syntax.Reference) and not value.quoted else value
        if (value.span.text == "*" and column != "text") or value == syntax.built_in(value.span, "doc"):
            continue
        name = re.sub(r"\W+", "_", column).strip("_")
        name = name if name.isidentifier() else "field_" + re.sub(r"\W", "", name, flags=re.ASCII)
        while name in taken or f"first_{name}" in taken:
            name += "_"
        taken |= {name, f"first_{name}"}
        yield name, value


def _flat(where: css.Selectors, value: Expression, is_required: bool, counts: list[int]) -> Declaration | None:
    """One value of the match itself needs no class for the match."""
    if max(counts, default=0) > 1:
        return many(where, value) if isinstance(value, syntax.PageValue) and not value.hops else None
    value, convert = without_conversion(value)
    if is_required and all(counts):
        return checked("one", str(where), filled(value), convert)
    return checked("optional", str(where), value, convert)


def _landmark(session: dql.ConfinedSession, select: Select) -> css.Selectors:
    """An element that every page has: the nearest round what is read, or else the one with the longest name."""
    pages = Select(select.span, ())
    hops = () if select.selectors else next((each.hops[:1] for each in syntax.selected_values(select)), ())
    enclosing = _named_elements(session, pages.replace(selectors=select.selectors), hops, "closest")
    others = _named_elements(session, pages, (), "inside")[:_LANDMARKS_TRIED]
    names = [*enclosing[::-1][:_LANDMARKS_TRIED], *sorted(others, key=len, reverse=True)]
    tests = {syntax.braces(each, "exists"): each for each in map(parse_selector, names)}
    coverage = Coverage(session, pages, list(tests))
    for test, selectors in tests.items():
        if coverage.is_on_every_row(test):
            return selectors
    raise Unwritable("nothing is on every page, so a View could not fail; an ASSERT can ask for a share of them")


def _named_elements(session: dql.ConfinedSession, rows: Select, start: tuple[syntax.Hop, ...], axis: str) -> list[str]:
    """Selectors for the elements with an id or a class that lie that way from the first node that there is."""
    elements = parse_expression("ALL {[id], [class]} (::tag, @id, @class)")
    assert isinstance(elements, syntax.PageValue)
    hops = (*(hop.replace(quantifier="first") for hop in start), elements.hops[0].replace(axis=axis))
    reached = syntax.PageValue(rows.span, (start[0].replace(quantifier="exists"),)) if start else None
    search = over_rows(rows.replace(condition=reached), elements.replace(hops=hops))
    names = []
    for _, found in session.select(search.replace(limit=syntax.literal(1))):
        for tag, id_, classes in (each.values() for each in found if each["tag"] not in ("html", "body")):
            qualifiers = ["".join(f".{css.identifier(name)}" for name in (classes or "").split())]
            qualifiers += [f"#{css.identifier(id_)}"] if id_ else []
            names += [css.identifier(tag) + each for each in qualifiers if each]
    return list(dict.fromkeys(names))
