"""An audit's row for each selector call, and the same as an outcome for the reports."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dql.checks.engines.probes import Probe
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


def finding_of(call: SelectorCall, findings: Sequence[Finding]) -> Finding | None:
    """The worst of its probes' findings. A repair is kept only where it is for the whole call."""
    if not findings:
        return None
    pairs = list(zip(call.probes, findings, strict=True))
    probe, worst = min(pairs, key=lambda pair: (pair[1].verdict not in BROKEN, pair[1].verdict == "dead"))
    if worst.verdict in BROKEN and any(each != worst for each in findings):
        # Nothing has tried the repair on what else the code takes from this call.
        is_agreed = all(each.repair == worst.repair for each in findings if each.verdict != "dead")
        worst = worst._replace(reason=f"{taken(probe)}: {worst.reason}", repair=worst.repair if is_agreed else None)
    return worst


def taken(probe: Probe) -> str:
    """Words for what the code takes from a call."""
    matches = "its matches" if probe.pick is None else f"match [{probe.pick}]"
    read = f".{probe.part}" if probe.part else probe.attribute
    return f"{read} of {matches}" if read else matches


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
                "1 page" if page.records == 1 and page.verdict in ("moved", "lost") else plural(page.records, "record"),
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
