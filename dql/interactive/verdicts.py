"""An assertion as a SELECT: the values that its condition reads, and whether it holds."""

from __future__ import annotations

from collections.abc import Iterator

from dql.checks.claim import tried
from dql.checks.strictness import any_of, compared_totals, failing_on_null, is_true, needing_rows
from dql.checks.tautologies import is_doc, refuse_tautology
from dql.interactive.aggregates import aggregates, is_aggregate
from dql.language import syntax
from dql.language.syntax import Assert, Call, Expression, Item, Operation, PageValue, Reference, Select, call, literal
from dql.language.tree import Syntax

_PARTS = ("[]", ".", "->", "->>")


def verdict_rows(assertion: Assert) -> Select:
    """The last column is the verdict, and rows that fail come first. Each row of a group has the group's."""
    refuse_tautology(assertion)
    rows, span = assertion.rows, assertion.claim.span
    claim, totals = failing_on_null(assertion.claim), aggregates(assertion.claim)
    if totals:
        claim = needing_rows(claim)
    elif not rows.selectors and (compared := compared_totals(assertion.claim)):
        if assertion.allow_empty:
            rows = rows.replace(condition=any_of(compared))
        claim = syntax.operation("AND", claim, any_of(compared))
    holds: Expression = is_true(syntax.operation("AND", claim, literal(True)))  # AND takes only conditions.
    read = [(each, each if totals else tried(_shown(each))) for each in totals or values_read(assertion.claim)]
    if has_groups(assertion):
        window = syntax.Window(span, rows.group or (), (), "")

        def windowed(node: Syntax) -> Syntax:
            return node.replace(window=window) if is_aggregate(node) else node

        holds = (holds if totals else call("bool_and", holds)).transformed(windowed)
        read = [(key, key) for key in rows.group or ()] + [(each, value.transformed(windowed)) for each, value in read]
    elif totals and assertion.allow_empty:
        rows = rows.replace(having=syntax.operation(">", call("count"), literal(0)))
    items = {value: Item(each.span, value, _heading(each, value)) for each, value in read if not is_doc(each)}
    is_taken = Reference(span, "holds") in assertion.walk()
    return rows.replace(
        items=(*items.values(), Item(span, holds, "holds" + "?" * is_taken)),
        group=None,
        order=(syntax.SortKey(span, literal(len(items) + 1)),),
    )


def has_groups(assertion: Assert) -> bool:
    """Whether it judges anything other than whole documents."""
    group = assertion.rows.group
    return group is not None and not (group and all(map(is_doc, group)))


def judged_count(assertion: Assert) -> Expression | None:
    """Where it tests nothing but a number of matches in each document, that number."""
    match list(dict.fromkeys(aggregates(assertion.claim) or values_read(assertion.claim))):
        case _ if has_groups(assertion):
            return None
        case [Call(name="count" | "count_if" | "countif") as count]:
            return count
        case [PageValue(hops=[hop]) as value] if hop.quantifier in ("count", "exists") and not assertion.rows.selectors:
            return value.replace(hops=(hop.replace(quantifier="count"),))
        case [value] if syntax.is_count(value, assertion.rows):
            return value
    return None


def values_read(node: Syntax) -> Iterator[Expression]:
    """A part of a JSON value or of a list stands for the whole."""
    match node:
        case PageValue() | Reference() | Call(name="unnest"):
            yield node
        case Operation(operator=operator, operands=[whole, *_]) if operator in _PARTS and any(values_read(whole)):
            yield node
        case Operation(operands=parts) | Call(arguments=parts):
            for part in parts:
                yield from values_read(part)


def _shown(value: Expression) -> Expression:
    """What EXISTS finds says more than a second verdict would."""
    match value:
        case PageValue(hops=[syntax.Hop(quantifier="exists") as hop], accessors=[]):
            return value.replace(span=hop.selectors.span, hops=(hop.replace(quantifier="first"),))
    return value


def _heading(written: Expression, value: Expression) -> str | None:
    """A bare name is its own."""
    if isinstance(value, Reference):
        return None
    return f"{{{value.span.one_line}}}" if _shown(written) is not written else written.span.one_line
