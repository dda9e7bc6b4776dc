"""Writes what a view assumes as ASSERT statements."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from dql.language import css
from dql.language.parser import parse_expression
from dql.language.syntax import PageValue
from dql.selectors.registry import pseudo_classes
from dql.values.nullability import is_never_null
from dql.views.field import Field

if TYPE_CHECKING:
    from dql.views.view import View

Path = tuple[Field[Any], ...]


class _Test(NamedTuple):
    """A condition and its opposite, with {} for the subject."""

    holds: str
    fails: str


_COUNTS = {"one": ("exactly one", _Test("{} = 1", "{} <> 1")), "optional": ("at most one", _Test("{} <= 1", "{} > 1"))}
_PRESENT = _Test("{} IS NOT NULL", "{} IS NULL")
# No number read from a page is NaN. This only makes DuckDB read it, which fails on text with two numbers.
_READABLE = _Test("isnan({}) IS NOT TRUE", "isnan({})")


def assertions(view: type[View], prefix: str, parents: Path = ()) -> Iterator[str]:
    for name, field in view._fields.items():
        label, path = f"{prefix}.{name}", (*parents, field)
        if field.kind == "one" or (field.kind == "optional" and not field.selectors.picks_one):
            wanted, test = _COUNTS[field.kind]
            if parents or _is_relative(field.selectors):
                claim = _within(parents, f"COUNT {{{field.selectors}}}", test)
            else:
                claim = f"{test.holds.format('COUNT(*)')} WHERE {{{field.selectors}}}"
            yield _named(claim, f"{label}: {wanted} {field.selectors}")
        if field.nested:
            yield from assertions(field.nested, label, path)
        elif field.kind != "optional" and _may_be_null(field.value):
            yield _named(_within(path, field.value, _PRESENT), f"{label}: {field.selectors} has {field.value}")
        elif "::number" in field.value.lower():
            yield _named(_within(path, field.value, _READABLE), f"{label}: at most one number in {field.selectors}")


def _may_be_null(written: str) -> bool:
    value = parse_expression(written)
    return not (isinstance(value, PageValue) and is_never_null(value))


def _named(claim: str, name: str) -> str:
    return f"ASSERT {claim}\n    AS {css.sql_string(name)}"


def _within(path: Path, subject: str, test: _Test) -> str:
    """The claim that `subject` passes the test on every node that the path reaches."""
    rows, hops = _split(path)
    may_fail = "::number" in subject.lower()
    if hops:
        values = " ".join(f"ALL {{{field.selectors}}}" for field in hops) + f" {subject}"
        values = "flatten(" * (len(hops) - 1) + values + ")" * (len(hops) - 1)
        subject = f"len(list_filter({values}, lambda found: {test.fails.format('found')}))"
        test = _Test("{} = 0", "{} > 0")
    if may_fail:  # Text that is no number fails its own page, and does not end the assertion.
        test = _Test(f"TRY({test.holds})", f"TRY({test.holds}) IS NOT TRUE")
    if rows is None:
        return test.holds.format(subject)
    if all(field.kind == "one" for field in path):  # A page without the parent fails the parent's own assertion.
        return f"{test.holds.format(subject)} WHERE {{{rows}}} ALLOW EMPTY"
    # ALLOW EMPTY would fail where no page has the parent. So the root joins the rows, and is excused.
    if subject.startswith("COUNT {") and _is_standard(rows):
        return f"{test.holds.format(subject)} OR {_is_added_root(rows)} WHERE {{{rows}, :root}}"
    # Reading a value from the root could itself fail. A count of offenders says less, but is on every page too.
    return f"COUNT(*) = 0 WHERE {{{rows}}} AND {test.fails.format(subject)}"


def _is_added_root(rows: css.Selectors) -> str:
    """The condition that a row is the root, and is no match of `rows` itself."""
    rivals = [f"{option}:root" for option in rows.options if _may_match_root(option)]
    return f"(::depth = 0 AND NOT EXISTS PAGE {{{', '.join(rivals)}}})" if rivals else "::depth = 0"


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
