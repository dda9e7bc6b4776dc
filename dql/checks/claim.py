"""Plans an assertion over documents: a query for its verdicts, and the outcome that they add up to."""

from __future__ import annotations

import json
import marshal
import sys
from collections import Counter, UserList
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dql.checks.outcome import Failure, Offender, Outcome
from dql.checks.strictness import any_of, compared_totals, failing_on_null, is_true, needing_rows
from dql.checks.surplus import most_allowed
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
from dql.planner.binder import UNORDERED_LIST
from dql.planner.plan import Plan
from dql.scan.log import Gap
from dql.util.text import clipped, plural

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation

OFFENDERS_KEPT = 100

_from_json = json.JSONDecoder(parse_constant=str).decode


class Claim:
    """`with_documents` also lists the documents on which it holds, and all those of a group that fails."""

    def __init__(self, assertion: Assert, plan: Callable[[Select], Plan], with_documents: bool) -> None:
        self.assertion = assertion
        refuse_tautology(assertion)
        rows, span = assertion.rows, assertion.span
        claim = assertion.claim
        negated = operation("NOT", claim)  # Which also checks that it is a condition.
        aggregates = plan(rows.replace(items=(Item(span, negated),), group=None)).aggregates
        self._keys = [key for key in rows.group or () if not is_doc(key)]
        self._per_document = rows.group is None or len(self._keys) < len(rows.group)
        self.is_on_each_row = not aggregates
        self._totals = [node for node in claim.walk() if isinstance(node, Call) and node.span in aggregates]
        for total in self._totals:
            refuse_aggregate_of_one_row(rows, total)
        self.evidence = list(dict.fromkeys(_page_values(claim, ()))) if self.is_on_each_row else []
        self._value_labels, self._total_labels, self._key_labels = map(
            _labels, (self.evidence, self._totals, self._keys)
        )

        self.most = most_allowed(claim)

        # Two counts agree on a page that has nothing to count, so such a page is one with no rows.
        self.sought = rows.selectors  # What a page with no rows lacks.
        totals, claim = compared_totals(claim), failing_on_null(claim)
        if aggregates:
            claim = needing_rows(claim)
        elif totals and not rows.selectors:
            rows = rows.replace(condition=any_of(totals))
            self.sought = next((hop.selectors for hop in totals[0].walk() if isinstance(hop, syntax.Hop)), None)

        items: dict[str, Expression] = {"holds": claim, "matches": Call(span, "count")}
        if self.is_on_each_row:
            broken = operation("IS TRUE", claim, negated=True)
            items["holds"] = call("bool_and", is_true(claim))
            items["broken"] = Call(span, "count", condition=broken)
            items |= self._offenders(broken)
        elif rows.condition or rows.group is not None:  # Then the matches alone do not say which lines count.
            items |= self._offenders(literal(True))
        items |= {"totals": _as_json(self._totals), "keys": _as_json(self._keys)}
        if self._per_document:
            items["doc"] = built_in(span, "doc")
        elif with_documents:
            items["documents"] = call(UNORDERED_LIST, built_in(span, "doc")).replace(distinct=True)
        inner = plan(rows.replace(items=tuple(Item(span, value, f"#{name}") for name, value in items.items())))
        scan = inner.scans[0].judged(assertion.skip_errors)
        self._lists_passing = with_documents
        self._columns = list(items)
        self.is_within_documents = inner.streaming is not None
        self.plan = inner._replace(scans=(scan,), sql=self._verdicts(inner), streaming=None)

    def _offenders(self, condition: Expression) -> dict[str, Expression]:
        """min(x, n) takes room for n rows in each group that has one, so a page's first rows go in a plain list."""
        doc, ordinal = (built_in(self.assertion.span, name) for name in ("doc", "#ordinal"))
        # The root's line is never shown, and would need every page parsed.
        line = built_in(self.assertion.span, "line") if self.assertion.rows.selectors else literal(0)
        place = [ordinal, line] if self._per_document else [doc, ordinal, line]
        offender = call("row", *place, _as_json(list(map(tried, self.evidence))))
        kept = literal(OFFENDERS_KEPT)
        first = call("min", offender, kept)
        if not self._per_document:
            return {"offenders": first.replace(condition=condition)}
        early, late = (operation("AND", condition, operation(sign, ordinal, kept)) for sign in ("<", ">="))
        return {
            "offenders": call(UNORDERED_LIST, offender).replace(condition=early),
            "later": first.replace(condition=late),
        }

    def _verdicts(self, rows: Plan) -> str:
        """A row for each thing judged. Gathered into one list, they would take several times the memory."""
        judged = f'SELECT *, "#holds" IS TRUE AS passed, row_number() OVER () AS place FROM ({rows.sql})'
        if self.assertion.allow_empty:
            judged += ' WHERE "#matches" > 0'
        if (
            self.assertion.rows.group is None and rows.grouping == "within"
        ):  # A plain value beside an aggregate splits a document.
            judged = f'FROM ({judged}) QUALIFY row_number() OVER (PARTITION BY "#doc" ORDER BY passed, place) = 1'
            judged += " ORDER BY place"
        columns = ", ".join(f'"#{name}"' for name in self._columns)
        return f"SELECT passed, {columns} FROM ({judged})"

    def outcome(self, verdicts: Iterable[Relation] | None) -> Outcome:
        """Still to be concluded. With no verdicts, there was no document to judge."""
        assertion = self.assertion
        outcome = Outcome(assertion.name, assertion.span)
        if verdicts is None:
            return outcome
        spread: Counter[int] = Counter()
        passing: dict[str, None] = {}
        for passed, *values in (row for part in verdicts for row in part.iter_rows()):
            row = dict(zip(self._columns, values, strict=True))
            spread[row["matches"]] += 1
            if not passed:
                outcome.failures.append(self._failure(row))
            elif self._lists_passing:
                passing.update(dict.fromkeys([row["doc"]] if self._per_document else row["documents"] or ()))
        outcome.passed = list(passing)
        if self._keys or not self._per_document:
            outcome.unit = "group"
        elif assertion.rows.selectors:
            outcome.spread = dict(sorted(spread.items()))
        outcome.checked = spread.total()
        return outcome

    def _failure(self, row: dict[str, Any]) -> Failure:
        has_rows = bool(self.assertion.rows.selectors)
        rows = sorted([*(row.get("offenders") or ()), *(row.get("later") or ())])[:OFFENDERS_KEPT]
        rows = [(row["doc"], *each) for each in rows] if self._per_document else rows
        doc = row.get("doc") or (rows[0][0] if rows else None)
        summary = plural(row["matches"], *(("match", "matches") if has_rows or not row["matches"] else ("document",)))
        if self.is_on_each_row and row["matches"]:
            summary = f"{row['broken']:,} of {summary}" if has_rows or not self._per_document else "does not hold"
        totals = _named(self._total_labels, row["totals"])
        return Failure(
            doc,
            sys.intern(summary),
            row["matches"],
            group=_named(self._key_labels, row["keys"]) if row["matches"] else {},
            values={name: value for name, value in totals.items() if name.upper().replace(" ", "") != "COUNT(*)"},
            offenders=_Offenders(rows, self._value_labels, has_rows) if rows else [],
            lines=[line for name, _, line, _ in rows if has_rows and line and name == doc],
            documents=tuple(map(sys.intern, row.get("documents") or ())),
        )


class _Offenders(UserList[Offender]):
    """Packed until they are read: a corpus can have millions, and a report shows a few."""

    def __init__(self, rows: Any = (), labels: list[str] | None = None, has_lines: bool = True) -> None:
        if labels is None:  # As a list makes its slices.
            self.data = list(rows)
        else:
            self._packed = marshal.dumps([(sys.intern(doc), *rest) for doc, *rest in rows])
            self._labels, self._has_lines = labels, has_lines

    @cached_property
    def data(self) -> list[Offender]:  # type: ignore[override]
        return list(iter(self))

    def __iter__(self) -> Iterator[Offender]:
        if "data" in vars(self):
            return iter(self.data)
        return (
            Offender(doc, ordinal, line if self._has_lines else None, _named(self._labels, values))
            for doc, ordinal, line, values in marshal.loads(self._packed)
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


def tried(value: Expression) -> Expression:
    """NULL where the page can be read in two ways."""
    may_fail = any(each.name in MAY_FAIL for each in value.walk() if isinstance(each, Accessor))
    return call("try", value) if may_fail else value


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
