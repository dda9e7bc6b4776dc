"""`dql.audit`: the selectors in a scraper's source, judged on pages."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from importlib.util import decode_source
from pathlib import Path as FilePath
from typing import Any, TextIO

from dql.api.files import files_below
from dql.api.options import Path
from dql.api.report import Report
from dql.api.result import Result
from dql.api.session import Session
from dql.api.workspace import named_documents
from dql.checks.judge import Judge
from dql.checks.outcome import Outcome
from dql.execution.results import Rows
from dql.execution.tables import as_batch
from dql.language import printer, writing
from dql.language.errors import Error, Source
from dql.language.parser import parse_script
from dql.language.syntax import Assert
from dql.learn.audit.calls import SelectorCall
from dql.learn.audit.reading import read_calls
from dql.learn.audit.rows import ROW_TYPES, Row, finding_of, outcome_of, row_of
from dql.learn.audit.summary import Audited, totals, write_summary
from dql.learn.audit.writing import HEADING, Judged, assertions
from dql.learn.drift.findings import Finding
from dql.learn.drift.judging import judge_probes
from dql.planner.plan import Shape
from dql.scan.log import Log
from dql.scan.runner import Runner
from dql.util.text import os_cause, plural

_SHAPE = Shape(Row._fields, ROW_TYPES)

Paths = Path | Iterable[Path]


class AuditReport(Report):
    """Its text says a shared cause once."""

    def __init__(self, audited: list[Audited]) -> None:
        super().__init__([each.outcome for each in audited])
        self._audited = audited

    def write(self, file: TextIO, with_tally: bool = True) -> None:
        write_summary(self._audited, file)
        if with_tally:
            file.write(f"\n{totals(self._audited)}\n")

    def github(self) -> str:
        *annotations, _ = super().github().splitlines(keepends=True)
        return "".join(annotations) + totals(self._audited) + "\n"


class Audit(Result):
    """A row for each selector call. `report` has the same as `Session.check` would give it."""

    report: Report
    script: str | None = None  # What holds today, as assertions, if `script_folder` was given.

    @property
    def is_broken(self) -> bool:
        return any(outcome.status == "fail" for outcome in self.report)


def audit(
    code: Paths, documents: Paths, against: Paths | None = None, *, script_folder: Path | None = None, **options: Any
) -> Audit:
    """Judge the selectors in Python files or folders, which are never run. `options` are `connect`'s."""
    calls = read_calls(*_sources(code))
    if not calls:
        raise Error("there is no selector in this code", None, "it knows Scrapy, parsel, BeautifulSoup, lxml and Views")
    calls = [call._replace(engine=options.get("engine") or call.engine) for call in calls]
    of_probes: list[list[Finding]] = [[] for _ in calls]
    log, script = Log(), []
    with Session(**options) as session:
        sets = [session._corpus(each) for each in (documents, against) if each is not None]
        for engine in dict.fromkeys(call.engine for call in calls if call.probe):
            new, *old = (session._workspace.runner(corpus) for corpus in sets)
            for runner in (new, *old):
                runner.read_options = runner.read_options._replace(engine=engine)
            probes = [(n, probe) for n, call in enumerate(calls) if call.engine == engine for probe in call.probes]
            groups = [" ".join(calls[n].callback) for n, _ in probes]
            found = judge_probes([probe for _, probe in probes], new, old[0] if old else None, groups)
            sound = []
            for (n, probe), finding in zip(probes, found, strict=True):
                of_probes[n].append(finding)
                sound += [Judged(calls[n], probe, finding)] * (finding.verdict == "ok")
            log.take(new.log, *(runner.log for runner in old))
            if script_folder is not None:
                used = writing.relocated(named_documents(documents), folder=os.fspath(script_folder))
                script += [printer.script([writing.use(used, engine)]), *assertions(sound, _checker(session, new))]
        findings = list(map(finding_of, calls, of_probes))
        _refuse_if_all_dead(calls, findings, log, against is not None)
        rows = list(map(row_of, calls, findings))
        result = Audit(Rows(_SHAPE, [as_batch(rows, _SHAPE, session._workspace.database)], log))
    result.report = AuditReport(list(map(Audited, calls, findings, map(outcome_of, calls, findings, rows))))
    result.report.errors, result.report.notes = result.errors, result.notes
    result.script = HEADING + "".join(script) if script_folder is not None else None
    return result


def _checker(session: Session, pages: Runner) -> Callable[[list[Assert]], list[Outcome]]:
    def check(claims: list[Assert]) -> list[Outcome]:
        judge = Judge(session._workspace.executor(pages.aside()), diagnosed=0)
        # As they will be saved. The judge also tells a claim's parts by their places in the text.
        saved = [each for each in parse_script(printer.script(claims), {}, "assertions") if isinstance(each, Assert)]
        return [judge.judgement(claim).outcome for claim in list(map(judge.add, saved))]

    return check


def _sources(code: Paths) -> Iterator[Source]:
    for path in files_below([code] if isinstance(code, str | os.PathLike) else code, ".py"):
        if path.suffix.lower() not in ("", ".py", ".pyw", ".pyi") and path.is_file():
            hint = "if it is a page, quote the glob, as in --from 'pages/*.html', or give --from for each file"
            raise Error(f"{path} is given as code, but is no .py file", None, hint)
        try:
            yield Source(decode_source(FilePath(path).read_bytes()), os.fspath(path))
        except OSError as error:
            raise Error(f"cannot read {path}: {os_cause(error)}") from None
        except (SyntaxError, UnicodeError):
            raise Error(
                f"{path} is not in the encoding that Python would read it in", None, "save it as UTF-8"
            ) from None


def _refuse_if_all_dead(calls: list[SelectorCall], findings: list[Finding | None], log: Log, has_old: bool) -> None:
    """Then the pages are not this scraper's, and a pass would say nothing."""
    if any(each and each.verdict != "dead" for each in findings):
        return
    if not any(findings):
        raise Error(f"none of the {plural(len(calls), 'selector')} can be judged", calls[0].span, calls[0].skipped)
    hints = [error.message for error in log.errors[:3]] or ["are these the pages that this scraper reads?"]
    raise Error(f"no selector gives anything on the {'old ' * has_old}pages", None, *hints)
