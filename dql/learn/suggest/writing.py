"""Words a claim as an assertion."""

from __future__ import annotations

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
from dql.learn.suggest.claims import Claim, Presence
from dql.learn.suggest.evidence import Test
from dql.learn.suggest.forms import Stated
from dql.learn.suggest.naming import name_of

_COUNT = call("count")
_NONE = operation("=", _COUNT, literal(0))


def written(claim: Claim, name: str, is_list: bool) -> Assert:
    subject, test, presence, is_usual = claim
    if presence.is_per_record:
        return _of_records(claim, name)
    name, wording = name + "'s address" * (test.reads == "href"), test.form.wording
    if is_usual:
        most = _mostly(_test(test))
        if presence.is_required:
            return about(subject.path, most, f"the usual {name} {wording}")
        return about(subject.path, operation("OR", _NONE, most), f"the usual {name}, if any, {wording}")
    if presence is Presence.ALWAYS:
        return about(subject.path, _test(test), f"{'each ' * is_list}{name} {wording}")
    if presence is Presence.ONCE:
        one = operation("AND", operation("=", _COUNT, literal(1)), _test(test))
        return about(subject.path, one, f"one {name}, which {wording}")
    title = f"{name}, if any, {wording}"
    if presence is Presence.OPTIONAL:
        return about(subject.path, if_any(_test(test)), title)
    if presence is Presence.WHERE_STATED and isinstance(test.form, Stated):
        absent = is_null(test.form.source)
    else:
        absent = operation("NOT", page_value(subject.companion, quantifier="exists"))
    return assertion(operation("OR", absent, _test(test, subject.path)), title=title)


def about(selector: str, claim: Expression, title: str) -> Assert:
    return assertion(claim, Select(NOWHERE, (), selectors=parse_selector(selector)), title=title)


def if_any(claim: Expression) -> Expression:
    """Not with ALLOW EMPTY, which fails a crawl in which no page has the field."""
    return operation("OR", _NONE, call("bool_and", claim))


def is_null(value: Expression) -> Expression:
    return operation("IS NULL", value)


def _of_records(claim: Claim, name: str) -> Assert:
    subject, test, presence, is_usual = claim
    has_one = operation("=", page_value(subject.selector, quantifier="count"), literal(1))
    has_form = _test(test, subject.selector)
    rule: Expression
    if is_usual:
        rule = operation("AND", call("bool_and", has_one), _mostly(has_form))
        rule = rule if presence.is_required else operation("OR", _NONE, rule)
    else:
        rule = operation("AND", has_one, has_form)
        rule = rule if presence.is_required else if_any(rule)
    each = f"each {name_of(subject.record)}{'' if presence.is_required else ', if any,'}"
    return about(subject.record, rule, f"{each} has one {name}, which {'usually ' * is_usual}{test.form.wording}")


def _mostly(claim: Expression) -> Expression:
    return operation(">", call("count_if", claim), operation("/", _COUNT, literal(2)))


def _test(test: Test, selector: str = "") -> Expression:
    accessors = (Accessor(NOWHERE, test.reads),) * (test.reads == "own-text")
    if selector and test.reads == "href":
        return test.form.test(page_value(selector, "href"))
    if selector:
        return test.form.test(braces(parse_selector(selector), "first", *accessors))
    return test.form.test(PageValue(NOWHERE, (), accessors) if accessors else Reference(NOWHERE, test.reads))
