"""Judges all the assertions on one set of documents from one scan, then looks into what failed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from dql.checks.claim import Claim, conclude
from dql.checks.inspection import Answer, Question, inspect
from dql.checks.outcome import Failure, Outcome
from dql.execution.executor import Executor
from dql.execution.results import Judgement, Provenance, Rows
from dql.language.elements import doubtful_words
from dql.language.errors import DataError, NoDocuments, QueryError
from dql.language.parser import parse_selector
from dql.language.syntax import Assert, Item, Select, call, literal
from dql.scan.runner import Runner

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation


class Judge:
    def __init__(self, executor: Executor, diagnosed: int | None = None, for_report: bool = False) -> None:
        """Diagnosing costs more than judging, so `diagnosed` says for how many of an assertion's failures of each kind.

        `for_report` also keeps source excerpts, and the documents on which each assertion holds.
        """
        self._executor = executor
        self._diagnosed = 10 if diagnosed is None else diagnosed
        self._for_report = for_report
        self._waiting: list[Claim] = []
        self._outcomes: dict[Claim, Outcome] = {}

    def add(self, assertion: Assert) -> Claim:
        self._waiting.append(Claim(assertion, self._executor.plan, self._for_report))
        return self._waiting[-1]

    def judgement(self, claim: Claim) -> Judgement[Outcome]:
        """The first call scans for all that wait, and has that scan's errors and notes."""
        log = None
        if claim not in self._outcomes:
            claims, self._waiting, self._executor = self._waiting, [], self._executor.aside()
            log = self._executor.runner.log
            try:
                self._judge(claims)
            except NoDocuments as error:  # Only reading an archive shows that it holds none.
                for each in claims:
                    assertion, errors = each.assertion, self._executor.runner.failed_pages()
                    self._outcomes[each] = Outcome(assertion.name, assertion.span, error=error)
                    if errors and not assertion.skip_errors:
                        self._outcomes[each] = conclude(assertion, each.outcome(None), errors, 0)
            for each in claims:
                self._refuse_unknown_tag(each)
            self._diagnose(claims)
        return Judgement(self._outcomes[claim], log)

    def _judge(self, claims: list[Claim]) -> None:
        runner = self._executor.runner
        with self._executor.staged([claim.plan for claim in claims]) as stagings:
            for claim, staging in zip(claims, stagings, strict=True):
                [scan] = staging.scans
                try:
                    outcome = claim.outcome(staging.results(claim.is_within_documents) if scan.documents else None)
                    conclude(claim.assertion, outcome, runner.failed_pages(scan.errors_read), scan.documents)
                except DataError as error:
                    outcome = Outcome(claim.assertion.name, claim.assertion.span, error=error)
                if runner.log.errors:
                    outcome.status, outcome.unreadable = "error", runner.log.errors
                self._outcomes[claim] = outcome

    def _refuse_unknown_tag(self, claim: Claim) -> None:
        """A selector with a word that is no tag matches nothing, which is just what some assertions ask."""
        outcome = self._outcomes[claim]
        for tag in dict.fromkeys(doubtful_words(claim.assertion)) if outcome.status == "pass" else ():
            anywhere = parse_selector(f":is({tag})")
            search = Select(tag.span, (Item(tag.span, literal(1), "found"),), selectors=anywhere, limit=literal(1))
            if not list(self._executor.aside().select(search)):
                hints = [
                    "to test what a node holds, use :has(…), :not(…) or :contains('…')",
                    f"for a tag of that name, write :is({tag})",
                ]
                message = f"{tag} is no element of HTML, and no document has such a tag"
                self._outcomes[claim] = Outcome(outcome.name, outcome.span, error=QueryError(message, tag.span, *hints))

    def _diagnose(self, claims: list[Claim]) -> None:
        asked: dict[str, list[tuple[Failure, Question]]] = {}
        for claim in claims:
            outcome = self._outcomes[claim]
            kinds: Counter[bool] = Counter()
            for failure in outcome.failures if outcome.status != "pass" or self._for_report else ():
                if failure.is_error_response:
                    continue
                kinds[bool(failure.matches)] += 1
                if failure.doc and kinds[bool(failure.matches)] <= self._diagnosed:
                    asked.setdefault(failure.doc, []).append((failure, self._question(claim, failure)))
        inspection = partial(inspect, {doc: [question for _, question in pairs] for doc, pairs in asked.items()})
        for doc, answers in self._executor.runner.aside().map(inspection, asked, [each.assertion for each in claims]):
            for (failure, _), answer in zip(asked[doc], answers, strict=True):
                _record(failure, answer)

    def _question(self, claim: Claim, failure: Failure) -> Question:
        selectors = claim.assertion.rows.selectors if failure.matches else claim.sought
        question = Question(selectors, bool(failure.matches), with_excerpt=self._for_report)
        most = claim.most.get(call("count"))
        if not failure.offenders:
            return question._replace(most=most)
        offender = failure.offenders[0]
        read = list(zip(claim.evidence, offender.values.values(), strict=False))
        suspects = [value for value, found in read if found in (None, False, [])] or [
            value for value, _ in read if value.hops or value.spider
        ]
        question = question._replace(ordinal=offender.ordinal, value=suspects[0] if suspects else None)
        if not claim.is_on_each_row:  # Of too many rows, any is one too many.
            return question._replace(culprit="row" if most is not None and (failure.matches or 0) > most else "")
        if len({(each.hops, each.spider) for each in claim.evidence}) > 1 or not suspects:
            return question._replace(culprit="row")  # Which of the nodes that it reads is wrong is not known.
        return question._replace(culprit="value", most=claim.most.get(suspects[0]))


def _record(failure: Failure, answer: Answer) -> None:
    failure.cause, failure.cause_line, failure.excerpt = answer.cause, answer.cause_line, answer.excerpt
    if not failure.offenders or (len(failure.offenders) == 1 and answer.lines):
        failure.lines = answer.lines
    if failure.offenders and failure.offenders[0].values and len(answer.lines) == 1:
        failure.offenders[0] = failure.offenders[0]._replace(line=answer.lines[0])


def _why_no_matches(select: Select, runner: Runner, names: list[str]) -> Iterator[str]:
    """For a SELECT whose selector matched nowhere: the most telling diagnosis of these documents."""
    questions = {name: [Question(select.selectors)] for name in names}
    answers = runner.aside().map(partial(inspect, questions), questions, [select])
    if found := [(doc, answer) for doc, [answer] in answers]:
        doc, answer = max(found, key=lambda pair: bool(pair[1].cause_line))
        line = f" (line {answer.cause_line})" if answer.cause_line else ""
        yield f"{select.selectors} matches in no document; in {doc}, {answer.cause}{line}"


def explained(rows: Rows) -> Rows:
    """The same, with a note on why, if its selector turns out to match nowhere."""

    def batches(inner: Iterable[Relation], source: Provenance) -> Iterator[Relation]:
        yield from inner
        rows.notes += _why_no_matches(source.select, source.runner, rows.unmatched)

    if rows.provenance and rows.provenance.select.selectors:
        rows.batches = batches(rows.batches, rows.provenance)
    return rows
