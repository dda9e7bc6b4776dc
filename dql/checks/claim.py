"""Plans an assertion over documents: a query for its verdicts, and SQL that tallies them."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from dql.checks.outcome import Failure, Offender, Outcome
from dql.checks.strictness import any_of, compared_totals, failing_on_null, is_true, needing_rows
from dql.checks.tautologies import is_doc, refuse_aggregate_of_one_row, refuse_tautology
from dql.language import syntax
from dql.language.errors import Span
from dql.language.nullability import MAY_FAIL
from dql.language.syntax import (
    Accessor,
    Assert,
    Call,
    Expression,
    Item,
    PageValue,
    Select,
    built_in,
    call,
    literal,
    operation,
)
from dql.language.tree import Syntax
from dql.planner.plan import Plan
from dql.scan.log import Gap
from dql.util.text import clipped, plural

OFFENDERS_KEPT = 100

_from_json = json.JSONDecoder(parse_constant=str).decode


class Claim:
    """`with_documents` also lists the documents on which it holds."""

    def __init__(self, assertion: Assert, plan: Callable[[Select], Plan], with_documents: bool) -> None:
        self.assertion = assertion
        refuse_tautology(assertion)
        rows, span = assertion.rows, assertion.span
        claim = assertion.claim
        negated = operation("NOT", claim)  # Which also checks that it is a condition.
        aggregates = plan(rows.replace(items=(Item(span, negated),), group=None)).aggregates
        self._keys = [key for key in rows.group or () if not is_doc(key)]
        self._per_document = rows.group is None or len(self._keys) < len(rows.group)
        self._on_each_row = not aggregates
        self._totals = [node for node in claim.walk() if isinstance(node, Call) and node.span in aggregates]
        for total in self._totals:
            refuse_aggregate_of_one_row(rows, total)
        self.evidence = list(dict.fromkeys(_page_values(claim, ()))) if self._on_each_row else []
        self._value_labels, self._total_labels, self._key_labels = map(
            _labels, (self.evidence, self._totals, self._keys)
        )

        # Two counts agree on a page that has nothing to count, so such a page is one with no rows.
        self.sought = rows.selectors  # What a page with no rows lacks.
        totals, claim = compared_totals(claim), failing_on_null(claim)
        if aggregates:
            claim = needing_rows(claim)
        elif totals and not rows.selectors:
            rows = rows.replace(condition=any_of(totals))
            self.sought = next((hop.selectors for hop in totals[0].walk() if isinstance(hop, syntax.Hop)), None)

        items: dict[str, Expression] = {"holds": claim, "matches": Call(span, "count")}
        if self._on_each_row:
            broken = operation("IS TRUE", claim, negated=True)
            items["holds"] = call("bool_and", is_true(claim))
            items["broken"] = Call(span, "count", condition=broken)
            items["offenders"] = self._offenders(broken)
        elif rows.condition or rows.group is not None:  # Then the matches alone do not say which lines count.
            items["offenders"] = self._offenders(None)
        items |= {"totals": _as_json(self._totals), "keys": _as_json(self._keys)}
        if self._per_document:
            items["doc"] = built_in(span, "doc")
        inner = plan(rows.replace(items=tuple(Item(span, value, f"#{name}") for name, value in items.items())))
        scan = inner.scans[0].judged(assertion.skip_errors)
        self.plan = inner._replace(scans=(scan,), sql=self._tally(inner, list(items), with_documents), streaming=None)

    def _offenders(self, condition: Expression | None) -> Expression:
        place: list[Expression] = [built_in(self.assertion.span, name) for name in ("doc", "#ordinal", "line")]
        if not self.assertion.rows.selectors:  # The root's line is never shown, and would need every page parsed.
            place[-1] = literal(0)
        offender = call("row", *place, _as_json(list(map(_tried, self.evidence))))
        return call("min", offender, literal(OFFENDERS_KEPT)).replace(condition=condition)

    def _tally(self, rows: Plan, columns: list[str], with_documents: bool) -> str:
        judged = f'SELECT *, "#holds" IS TRUE AS passed, row_number() OVER () AS place FROM ({rows.sql})'
        if self.assertion.allow_empty:
            judged += ' WHERE "#matches" > 0'
        if (
            self.assertion.rows.group is None and rows.grouping == "within"
        ):  # A plain value beside an aggregate splits a document.
            judged = f'FROM ({judged}) QUALIFY row_number() OVER (PARTITION BY "#doc" ORDER BY passed, place) = 1'
        failure = ", ".join(f'{name} := "#{name}"' for name in columns)
        passing = 'list("#doc" ORDER BY place) FILTER (passed)' if with_documents and self._per_document else "NULL"
        return (
            "SELECT count(*) AS checked,\n"
            f"  list(struct_pack(place, {failure})) FILTER (NOT passed) AS failures,\n"
            f'  histogram("#matches") AS spread, {passing} AS passing\n'
            f"FROM ({judged})"
        )

    def outcome(self, tally: tuple[Any, ...] | None) -> Outcome:
        """Still to be concluded. With no tally, there was no document to judge."""
        assertion = self.assertion
        checked, failures, spread, passing = tally or (0, None, None, None)
        outcome = Outcome(assertion.name, assertion.span, checked=checked)
        if tally and (self._keys or not self._per_document):
            outcome.unit = "group"
        elif assertion.rows.selectors:
            outcome.spread = spread or {}
        outcome.failures = [self._failure(each) for each in sorted(failures or (), key=lambda each: each["place"])]
        outcome.passed = passing or []
        return outcome

    def _failure(self, row: dict[str, Any]) -> Failure:
        has_rows = bool(self.assertion.rows.selectors)
        offenders = [
            Offender(doc, ordinal, line if has_rows else None, _named(self._value_labels, values))
            for doc, ordinal, line, values in row.get("offenders") or ()
        ]
        doc = row.get("doc") or (offenders[0].doc if offenders else None)
        summary = plural(row["matches"], *(("match", "matches") if has_rows or not row["matches"] else ("document",)))
        if self._on_each_row and row["matches"]:
            summary = f"{row['broken']:,} of {summary}" if has_rows or not self._per_document else "does not hold"
        totals = _named(self._total_labels, row["totals"])
        return Failure(
            doc,
            summary,
            row["matches"],
            group=_named(self._key_labels, row["keys"]) if row["matches"] else {},
            values={name: value for name, value in totals.items() if name.upper().replace(" ", "") != "COUNT(*)"},
            offenders=offenders,
            lines=[each.line for each in offenders if each.line and each.doc == doc],
        )


def conclude(assertion: Assert, outcome: Outcome, errors: Sequence[Gap], documents: int) -> Outcome:
    """Fails the pages that a crawl never got, and gives the status. `documents` is how many it did get."""
    outcome.at_least = assertion.at_least.text if assertion.at_least else None
    errors = () if assertion.skip_errors else errors
    passed, needed = outcome.checked - outcome.failed, Fraction(outcome.at_least or 100) / 100
    # A group or a row is no page, so there the share must hold for each of the two.
    shares = [(passed, outcome.checked + len(errors))]
    if outcome.unit != "document":
        shares = [(passed, outcome.checked), (documents, documents + len(errors))]
    holds = passed > 0 and all(part >= needed * whole for part, whole in shares)
    outcome.status = "pass" if holds else "warn" if assertion.warn else "fail"
    outcome.checked += len(errors)
    outcome.failures += [Failure(doc, "no page", cause=cause, is_error_response=True) for doc, cause in errors]
    return outcome


def _as_json(values: list[Any]) -> Expression:
    """One column of text for any number of values of any type."""
    return operation("CAST", call("json_array", *values)).replace(word="VARCHAR") if values else literal("[]")


def _tried(value: PageValue) -> Expression:
    return (
        call("try", value)
        if any(each.name in MAY_FAIL for each in value.walk() if isinstance(each, Accessor))
        else value
    )


def _labels(expressions: Any) -> list[str]:
    return [clipped(each.span.one_line, 50) for each in expressions]


def _named(labels: list[str], values: str | None) -> dict[str, Any]:
    found = _from_json(values) if labels and values else []
    return dict(zip(labels, found, strict=False))


def _page_values(node: object, variables: tuple[str, ...]) -> Iterator[PageValue]:
    """What a condition reads from the page, in forms that cannot fail: ::number gives way to its text."""
    if isinstance(node, syntax.Reference):
        if node.name.lower() not in (*variables, "doc"):
            yield PageValue(node.span, (), (syntax.named_accessor(node.span, node.name),))
    elif isinstance(node, PageValue):
        if node.fields:
            yield node.replace(fields=(), span=node.span._replace(end=node.hops[-1].span.end))
        elif node.accessors and node.accessors[-1].name == "number":
            yield node.replace(accessors=node.accessors[:-1])
        else:
            yield node
    elif isinstance(node, Syntax | tuple) and not isinstance(node, Span):
        variables += node.variables if isinstance(node, syntax.Lambda) else ()
        for child in vars(node).values() if isinstance(node, Syntax) else node:
            yield from _page_values(child, variables)
