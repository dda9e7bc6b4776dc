"""Words what the pages bear out about one field as assertions, claiming less where the pages are few."""

from __future__ import annotations

from collections.abc import Iterator

from dql.language.parser import parse_selector
from dql.language.syntax import (
    NOWHERE,
    Accessor,
    Assert,
    Expression,
    PageValue,
    Reference,
    Select,
    assertion,
    braces,
    call,
    literal,
    operation,
)
from dql.learn.reading import page_value
from dql.learn.suggest.evidence import Evidence, Test, Trial
from dql.learn.suggest.subjects import SOME_PAGES, Subject, name_of

# So many pages, or records, must agree before it is taken for a rule.
_MANY_PAGES = 20
_SOME_RECORDS, _MANY_RECORDS = 10, 20
_COUNT = call("count")
_NONE = operation("=", _COUNT, literal(0))


def claims(trial: Trial, evidence: Evidence) -> Iterator[Assert]:
    if not any(evidence.per_page):
        return
    subject, is_required = trial.subject, _is_required(trial.subject, evidence)
    tests = [test for test in trial.tests if not test.is_extra]
    always = next((test for test in tests if test not in evidence.failed), None)
    mostly = next((test for test in tests if test not in evidence.failed_widely), None)
    # One page's list says little of the odd item on the next.
    is_proven = (
        (subject.is_essential and is_required) or evidence.per_page.total() >= SOME_PAGES or _has_many_records(evidence)
    )
    if always and (is_proven or not evidence.is_list):
        yield _of_each(subject, always, evidence) if is_required else _if_present(subject, always, evidence)
    elif mostly:
        most = operation(">", call("count_if", _test(mostly)), operation("/", _COUNT, literal(2)))
        claim = most if is_required else operation("OR", _NONE, most)
        yield _about(
            subject.path, claim, f"the usual {subject.name}{'' if is_required else ', if any,'} {mostly.form.wording}"
        )
        if subject.is_essential and set(evidence.per_record) == {1}:
            one = call("bool_and", _has_one(subject))
            title = f"each {name_of(subject.record)}{'' if is_required else ', if any,'} has one {subject.name}"
            yield _about(subject.record, _has_one(subject) if is_required else operation("OR", _NONE, one), title)
    extra = next((test for test in trial.tests if test.is_extra and test not in evidence.failed), None)
    if extra and is_required:
        about = f"the address of each {subject.name}" if extra.reads == "href" else subject.name
        yield _about(subject.path, _test(extra), f"{about} {extra.form.wording}")


def _is_required(subject: Subject, evidence: Evidence) -> bool:
    if 0 in evidence.per_page:
        return False
    if subject.is_prominent or (subject.is_essential and not evidence.is_list):
        return True
    return evidence.per_page.total() >= (SOME_PAGES if subject.is_steady else _MANY_PAGES)


def _has_many_records(evidence: Evidence) -> bool:
    return evidence.per_record[1] >= (_SOME_RECORDS if evidence.per_page.total() >= SOME_PAGES else _MANY_RECORDS)


def _in_each_record(subject: Subject, test: Test, evidence: Evidence) -> Expression | None:
    if set(evidence.per_record) != {1} or not (subject.is_essential or _has_many_records(evidence)):
        return None
    return operation("AND", _has_one(subject), _test(test, subject.selector))


def _has_one(subject: Subject) -> Expression:
    return operation("=", page_value(subject.selector, quantifier="count"), literal(1))


def _of_each(subject: Subject, test: Test, evidence: Evidence) -> Assert:
    name, wording = subject.name, test.form.wording
    if rule := _in_each_record(subject, test, evidence):
        return _about(subject.record, rule, f"each {name_of(subject.record)} has one {name}, which {wording}")
    if set(evidence.per_page) == {1} and evidence.per_page.total() >= SOME_PAGES:
        claim = operation("AND", operation("=", _COUNT, literal(1)), _test(test))
        return _about(subject.path, claim, f"one {name}, which {wording}")
    return _about(subject.path, _test(test), f"{'each ' * evidence.is_list}{name} {wording}")


def _if_present(subject: Subject, test: Test, evidence: Evidence) -> Assert:
    """Not with ALLOW EMPTY, which fails a crawl in which no page has the field."""
    if rule := _in_each_record(subject, test, evidence):
        title = f"each {name_of(subject.record)}, if any, has one {subject.name}, which {test.form.wording}"
        return _about(subject.record, operation("OR", _NONE, call("bool_and", rule)), title)
    title = f"{subject.name}, if any, {test.form.wording}"
    if subject.companion and not (evidence.is_list or evidence.has_lone_companion):
        absent = operation("NOT", page_value(subject.companion, quantifier="exists"))
        return assertion(operation("OR", absent, _test(test, subject.path)), title=title)
    return _about(subject.path, operation("OR", _NONE, call("bool_and", _test(test))), title)


def _about(selector: str, claim: Expression, title: str) -> Assert:
    return assertion(claim, Select(NOWHERE, (), selectors=parse_selector(selector)), title=title)


def _test(test: Test, selector: str = "") -> Expression:
    accessors = (Accessor(NOWHERE, test.reads),) * (test.reads == "own-text")
    if selector:
        return test.form.test(braces(parse_selector(selector), "first", *accessors))
    return test.form.test(PageValue(NOWHERE, (), accessors) if accessors else Reference(NOWHERE, test.reads))
