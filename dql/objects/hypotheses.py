"""Writes what a view assumes as ASSERT statements."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from dql.language import css
from dql.language.elements import doubtful_words
from dql.language.nullability import MAY_FAIL, is_never_null
from dql.language.parser import parse_expression, parse_selector
from dql.language.syntax import (
    NOWHERE,
    Assert,
    Expression,
    Hop,
    Lambda,
    PageValue,
    Reference,
    Select,
    assertion,
    braces,
    built_in,
    call,
    literal,
    operation,
)
from dql.language.tree import Syntax
from dql.objects.compiled import page_value
from dql.objects.field import Field
from dql.selectors.registry import pseudo_classes

Path = tuple[Field[Any], ...]

_SUBJECT = Reference(NOWHERE, "found")  # Stands in each test for what is tested.
_COUNTS = {
    "one": ("exactly one", operation("=", _SUBJECT, literal(1))),
    "optional": ("at most one", operation("<=", _SUBJECT, literal(1))),
}
_PRESENT = operation("IS NULL", _SUBJECT, negated=True)
# No number read from a page is NaN. This only makes DuckDB read it, which fails on text with two numbers.
_READABLE = operation("IS TRUE", call("isnan", _SUBJECT), negated=True)


def assertions(fields: Mapping[str, Field[Any]], name: str) -> Iterator[Assert]:
    """A field may well name a tag of the site's own that no page has, so such tags are escaped."""
    for each in _assertions(fields, name):
        yield each.transformed(partial(_escaped, set(doubtful_words(each))))


def _escaped(tags: set[css.Tag], node: Syntax) -> Syntax:
    return node.replace(is_escaped=True) if node in tags else node


def _assertions(fields: Mapping[str, Field[Any]], prefix: str, parents: Path = ()) -> Iterator[Assert]:
    for name, field in fields.items():
        label, path, value = (
            f"{prefix}.{name}",
            (*parents, field),
            page_value(parse_expression(field.value or "::text")),
        )
        if field.kind == "one" or (field.kind == "optional" and not field.selectors.picks_one):
            wanted, test = _COUNTS[field.kind]
            if parents or _is_relative(field.selectors):
                claim = _within(parents, braces(field.selectors, "count"), test)
            else:
                claim = assertion(_applied(test, call("count")), _rows(field.selectors))
            yield claim.replace(title=f"{label}: {wanted} {field.selectors}")
        if field.nested:
            yield from _assertions(field.nested._fields, label, path)
        elif field.kind != "optional" and not is_never_null(value):
            yield _within(path, value, _PRESENT).replace(title=f"{label}: {field.selectors} has {field.value}")
        elif _may_fail(value):
            yield _within(path, value, _READABLE).replace(title=f"{label}: at most one number in {field.selectors}")


def _within(path: Path, value: PageValue, test: Expression) -> Assert:
    """The claim that the value passes the test on every node that the path reaches."""
    rows, below = _split(path)
    holds = _applied(test, value)
    if below:
        hops = (Hop(NOWHERE, field.selectors, "inside", "all") for field in below)
        values: Expression = value.replace(hops=(*hops, *value.hops))
        for _ in below[1:]:
            values = call("flatten", values)
        offenders = call("list_filter", values, Lambda(NOWHERE, (_SUBJECT.name,), operation("NOT", test)))
        holds = operation("=", call("len", offenders), literal(0))
    if _may_fail(value):  # Text that is no number fails its own page, and does not end the assertion.
        holds = call("try", holds)
    if rows is None:
        return assertion(holds)
    if all(field.kind == "one" for field in path):  # A page without the parent fails the parent's own assertion.
        return assertion(holds, _rows(rows), allow_empty=True)
    # ALLOW EMPTY would fail where no page has the parent. So the root joins the rows, and is excused.
    if value.quantifier == "count" and not below and _is_standard(rows):
        with_root = rows.replace(options=rows.options + parse_selector(":root").options)
        return assertion(operation("OR", holds, _is_added_root(rows)), _rows(with_root))
    # Reading a value from the root could itself fail. A count of offenders says less, but is on every page too.
    fails = operation("IS TRUE", holds, negated=True) if _may_fail(value) else operation("NOT", holds)
    return assertion(operation("=", call("count"), literal(0)), _rows(rows).replace(condition=fails))


def _rows(selectors: css.Selectors) -> Select:
    return Select(NOWHERE, (), selectors=selectors, is_braced=True)


def _applied(test: Expression, subject: Expression) -> Expression:
    applied: Expression = test.transformed(lambda node: subject if node == _SUBJECT else node)
    return applied


def _may_fail(value: PageValue) -> bool:
    return any(each.name in MAY_FAIL for each in value.accessors)


def _is_added_root(rows: css.Selectors) -> Expression:
    """The condition that a row is the root, and is no match of `rows` itself."""
    is_root = operation("=", built_in(NOWHERE, "depth"), literal(0))
    if not (rivals := ", ".join(f"{option}:root" for option in rows.options if _may_match_root(option))):
        return is_root
    is_match = PageValue(NOWHERE, (Hop(NOWHERE, parse_selector(rivals), "page", "exists"),))
    return operation("AND", is_root, operation("NOT", is_match))


def _may_match_root(selector: css.Selector) -> bool:
    names = [part.name for part in selector.compounds[0].parts if isinstance(part, css.Tag)]
    return len(selector.compounds) == 1 and all(name is None or name.lower() == "html" for name in names)


def _split(path: Path) -> tuple[css.Selectors | None, Path]:
    """As much of the path as one selector in WHERE can stand for, and the rest."""
    if not path or _is_relative(path[0].selectors):
        return None, path
    rows, rest = path[0].selectors, path[1:]
    while rest and _is_standard(rows) and _is_standard(inner := rest[0].selectors):
        joined = (a.replace(compounds=a.compounds + b.compounds) for a in rows.options for b in inner.options)
        rows, rest = rows.replace(options=tuple(joined)), rest[1:]
    return rows, rest


def _is_relative(selectors: css.Selectors) -> bool:
    return any(option.compounds[0].combinator != " " for option in selectors.options)


def _is_standard(selectors: css.Selectors) -> bool:
    """Positions, :scope and some other additions change their meaning when selectors are joined."""
    names = {part.name for part in selectors.walk() if isinstance(part, css.PseudoClass)}
    return all(name != "scope" and pseudo_classes()[name].standard for name in names)
