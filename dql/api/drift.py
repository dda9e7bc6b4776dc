"""`dql.drift`: what has become of some selectors on new pages, page by page."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from dql.api.options import Path
from dql.api.result import Result
from dql.api.session import Session
from dql.checks.engines.probes import Probe, distinct_probes, named_probes
from dql.execution.results import Rows
from dql.execution.tables import as_batch
from dql.language import syntax
from dql.language.bare import spider_call
from dql.language.errors import Error
from dql.language.parser import parse_script
from dql.learn.drift.findings import BROKEN, Finding, PageFinding, with_caution
from dql.learn.drift.judging import judge_probes
from dql.learn.drift.watch import scope_of
from dql.planner.plan import Shape
from dql.scan.runner import Runner
from dql.util.text import plural


class _Row(NamedTuple):
    selector: str
    doc: str
    verdict: str
    repair: str | None
    reason: str
    confidence: float | None


_SHAPE = Shape(_Row._fields, (*["VARCHAR"] * 5, "DOUBLE"))


class Drift(Result):
    """A row for each selector and new page on which it matches nothing, or gives blanks or other values."""

    @property
    def is_broken(self) -> bool:
        """Whether anything has moved, or is lost, emptied or changed."""
        return any(_Row(*row).verdict in BROKEN for row in self)


def drift(
    old: Path | Iterable[Path],
    new: Path | Iterable[Path],
    selectors: str | Iterable[str] = (),
    *,
    checks: str = "",
    path: Path | None = None,
    parameters: Mapping[str, Any] | None = None,
    **options: Any,
) -> Drift:
    """Judge these selectors, and those in the script `checks`, which came from `path`. `options` are `connect`'s."""
    named = named_probes(selectors)
    statements = parse_script(checks, parameters, os.fspath(path or "query"))
    probes = distinct_probes(named, statements)
    if not probes:
        raise Error("there are no selectors to judge")
    used = next((each.engine for each in statements if isinstance(each, syntax.Use) and each.engine), None)
    options["engine"] = options.get("engine") or used
    with Session(**options) as session:
        before, after = session._runner(old), session._runner(new)
        findings = dict(zip(probes, judge_probes(probes, after, before), strict=True))
        unmatched = [probe for probe, finding in findings.items() if finding.is_new]
        _refuse_unmatched([each for each in unmatched if each in named or unmatched == probes], before)
        notes = [f"{probe} is not judged: it matches on no old page" for probe in unmatched]
        rows = [_row(probe, finding, page) for probe, finding in findings.items() for page in finding.pages]
        log = after.log
        log.notes[:] = dict.fromkeys([*notes, *before.log.notes, *log.notes])
        log.errors[:] = {error.doc: error for error in before.log.errors + log.errors}.values()
        return Drift(Rows(_SHAPE, [as_batch(rows, _SHAPE, session._workspace.database)], log))


def _row(probe: Probe, finding: Finding, page: PageFinding) -> _Row:
    repair, reason = page.repair, page.reason
    if page.is_mended and finding.repair and not (repair and scope_of(probe)):
        repair = spider_call(probe.call.name, finding.repair) if probe.call and not probe.is_bare else finding.repair
    elif repair and not finding.repair and len(finding.judged) > 1:
        reason += "; no one selector holds on all the new pages, so the repair is for this page alone"
    confidence = round(page.confidence, 2) if repair and page.confidence else None
    return _Row(str(probe), page.doc, page.verdict, repair, with_caution(reason, confidence), confidence)


def _refuse_unmatched(refused: list[Probe], old: Runner) -> None:
    """A script may name what must never be there, so its selectors are refused only if none is left."""
    if not refused:
        return
    hints = ["the first documents are the old ones, on which the selector worked"]
    if old.log.errors:
        hints.append(f"{plural(len(old.log.errors), 'old page')} could not be read")
    raise Error(f"{refused[0]} matches on no old page, so there is nothing to compare with", None, *hints)
