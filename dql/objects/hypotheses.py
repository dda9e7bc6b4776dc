"""Writes what a view assumes as ASSERT statements."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, TypeGuard

from dql.language import css
from dql.language.elements import doubtful_words
from dql.language.nullability import MAY_FAIL, is_never_null
from dql.language.parser import parse_selector
from dql.language.syntax import (
    NOWHERE,
    Accessor,
    Assert,
    Call,
    Expression,
    Hop,
    Item,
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
from dql.language.writing import printable_tree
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
_ONE_NUMBER = operation("IS TRUE", call("isnan", _SUBJECT), negated=True)
# The same for a value of any type.
_READABLE = operation(
    "<>", call("concat", literal("."), operation("CAST", _SUBJECT).replace(word="VARCHAR")), literal("")
)


def assertions(fields: Mapping[str, Field[Any]], name: str) -> Iterator[Assert]:
    """A field may well name a tag of the site's own that no page has, so such tags are escaped."""
    for each in _assertions(fields, name):
        yield printable_tree(each.transformed(partial(_escaped, set(doubtful_words(each)))))


def _escaped(tags: set[css.Tag], node: Syntax) -> Syntax:
    return node.replace(is_escaped=True) if node in tags else node


def _assertions(fields: Mapping[str, Field[Any]], prefix: str, parents: Path = ()) -> Iterator[Assert]:
    for name, field in fields.items():
        label, path, value = f"{prefix}.{name}", parents if field.is_own else (*parents, field), field.expression
        if not field.is_own and (field.kind == "one" or (field.kind == "optional" and not field.selectors.picks_one)):
            wanted, test = _COUNTS[field.kind]
            if parents or _is_relative(field.selectors):
                claim = _within(parents, braces(field.selectors, "count"), test)
            else:
                claim = assertion(_applied(test, call("count")), _rows(field.selectors))
            yield claim.replace(title=f"{label}: {wanted} {field.selectors}")
        if field.nested:
            yield from _assertions(field.nested._fields, label, path)
        elif field.kind != "optional" and not (isinstance(value, PageValue) and is_never_null(value)):
            # A plain test for NULL would be refused on forms that seldom give it.
            claim = _within(path, value if _is_simple(value) else _tried(value), _PRESENT)
            yield claim.replace(
                title=f"{label}: {'there is' if field.is_own else f'{field.selectors} has'} {field.value}"
            )
        elif _may_fail(value) and _is_simple(value) and value.accessors[-1].name == "number":
            yield _within(path, value, _ONE_NUMBER).replace(title=f"{label}: at most one number in {field.selectors}")
        elif _may_fail(value):
            yield _within(path, value, _READABLE).replace(title=f"{label}: {field.value} is not ambiguous")


def _within(path: Path, value: Expression, test: Expression) -> Assert:
    """The claim that the value passes the test on every node that the path reaches."""
    rows, below = _split(path)
    holds, is_count = _applied(test, value), isinstance(value, PageValue) and value.quantifier == "count"
    if below:
        hops = tuple(Hop(NOWHERE, field.selectors, "inside", "all") for field in below)
        values: Expression
        if isinstance(value, PageValue) and (is_count or _is_simple(value)):
            values = value.replace(hops=(*hops, *value.hops))
        else:
            values = PageValue(NOWHERE, hops, (), (Item(NOWHERE, value, "value"),))
            test = _applied(test, operation(".", _SUBJECT, literal("value")))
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
    if is_count and not below and _is_standard(rows):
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


def _is_simple(value: Expression) -> TypeGuard[PageValue]:
    return isinstance(value, PageValue) and not value.hops and value.quantifier == "first"


def _tried(value: Expression) -> Expression:
    return value if isinstance(value, Call) and value.name == "try" else call("try", value)


def _may_fail(value: Expression) -> bool:
    def risks(root: Syntax) -> set[int]:
        return {id(each) for each in root.walk() if isinstance(each, Accessor) and each.name in MAY_FAIL}

    caught = (risks(each) for each in value.walk() if isinstance(each, Call) and each.name == "try")
    return bool(risks(value).difference(*caught))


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
