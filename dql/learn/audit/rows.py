"""An audit's row for each selector call, and the same as an outcome for the reports."""

from __future__ import annotations

from typing import NamedTuple

from dql.checks.outcome import Failure, Outcome
from dql.learn.audit.calls import SelectorCall
from dql.learn.audit.spelling import respelt
from dql.learn.drift.findings import BROKEN, Finding, with_caution
from dql.util.text import plural


class Row(NamedTuple):
    file: str
    line: int
    selector: str
    scope: str | None
    filled: int | None
    total: int | None
    verdict: str
    repair: str | None
    reason: str | None
    confidence: float | None = None


ROW_TYPES = ("VARCHAR", "BIGINT", "VARCHAR", "VARCHAR", "BIGINT", "BIGINT", "VARCHAR", "VARCHAR", "VARCHAR", "DOUBLE")


def row_of(call: SelectorCall, finding: Finding | None) -> Row:
    place = (call.span.source.name, call.span.line, call.selector, call.scope or None)
    if finding is None:
        return Row(*place, None, None, "skipped", None, call.skipped)
    reasons = [finding.reason]
    if call.takes_first and finding.several and finding.verdict == "ok":
        reasons.append(f"the code takes the first of several matches in {_records(finding.several, call)}")
    repair = respelt(call, finding.repair) if finding.repair else None
    confidence = round(finding.confidence, 2) if repair and finding.confidence else None
    reason = with_caution("; ".join(filter(None, reasons)), confidence) or None
    return Row(*place, finding.filled, finding.total, finding.verdict, repair, reason, confidence)


def outcome_of(call: SelectorCall, finding: Finding | None, row: Row) -> Outcome:
    """A dead or skipped selector warns, as it does not fail the audit."""
    status = "fail" if row.verdict in BROKEN else "pass" if row.verdict == "ok" else "warn"
    filled = finding and f"filled in {finding.filled:,} of {_records(finding.total, call)}"
    outcome = Outcome(call.selector, call.span, status, "record" if call.scope else "document", row.total or 0)
    outcome.verdict, outcome.message = row.verdict, "; ".join(filter(None, [filled, row.reason]))
    outcome.repair = row.repair
    if finding:
        outcome.failures = [
            Failure(
                page.doc,
                plural(page.records, "record"),
                cause=page.reason * (not row.repair and page.reason not in (row.reason or "")),
                lines=[page.line] if page.line else [],
            )
            for page in finding.pages
            if page.verdict in BROKEN
        ]
        outcome.passed = sorted({*finding.judged} - {failure.doc for failure in outcome.failures})
    return outcome


def _records(number: int, call: SelectorCall) -> str:
    return plural(number, "record" if call.scope else "page")
