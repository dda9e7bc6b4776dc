"""`dql audit --write`: what holds of a scraper's selectors today, as assertions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from dql.checks.outcome import Outcome
from dql.language import css, printer, syntax, writing
from dql.language.syntax import (
    NOWHERE,
    Accessor,
    Assert,
    Expression,
    Hop,
    PageValue,
    Select,
    assertion,
    attribute_accessor,
    literal,
    operation,
)
from dql.learn.audit.calls import SelectorCall
from dql.learn.drift.findings import Finding

Judged = tuple[SelectorCall, Finding]

_NOT_BLANK = Accessor(NOWHERE, "re", (css.Argument(NOWHERE, r"\S", True),))
_ROOT = css.of_one(css.PseudoClass(NOWHERE, "root"))


def assertions(judged: Sequence[Judged], check: Callable[[list[Assert]], list[Outcome]]) -> Iterator[str]:
    """Lines of a script. Every assertion is run by `check` first, and gets the threshold that it passes."""
    options = [list(_candidates(call, finding, judged)) for call, finding in judged]
    outcomes = iter(check([each for listed in options for each in listed]) if any(options) else ())
    for (call, _), listed in zip(judged, options, strict=True):
        tried = [(each, next(outcomes)) for each in listed]
        name = f"{call.span.source.name}:{call.span.line} {call.selector}"
        holding = ((each, found) for each, found in tried if found.status != "error" and _holds(found))
        if best := max(holding, key=lambda pair: _holds(pair[1]) / _pages(pair[1]), default=None):
            share = writing.as_it_holds(best[0].claim, best[0].rows, _holds(best[1]), _pages(best[1])).at_least
            yield printer.script([best[0].replace(title=name, at_least=share)])
        else:
            yield writing.comment(f"{name}: no assertion can say what holds of it") + "\n"


def _holds(outcome: Outcome) -> int:
    return outcome.checked - outcome.failed


def _pages(outcome: Outcome) -> int:
    """Less a crawl's error responses, for which no threshold should make room."""
    return outcome.checked - sum(failure.is_error_response for failure in outcome.failures)


def _candidates(call: SelectorCall, finding: Finding, others: Sequence[Judged]) -> Iterator[Assert]:
    """The strictest first."""
    assert call.probe
    hops = call.probe.hops
    loops = next((n + 1 for n in reversed(range(len(hops) - 1)) if hops[n].quantifier == "all"), 0)
    records = _as_one(hops[:loops]) if loops else None
    if (loops and not records) or not (test := _test(call, finding, hops[loops:])):
        return
    yield assertion(test, Select(NOWHERE, (), selectors=records), allow_empty=bool(records))
    if records:
        some = operation(">", syntax.call("count_if", test), literal(0))
        if finding.filled < finding.total:
            yield assertion(some, Select(NOWHERE, (), selectors=records), allow_empty=True)
    elif (first := next(each for each in others if each[0].function == call.function))[0] is not call:
        # The first selector of a callback, which has an assertion on all pages, tells its pages from the others.
        leader = first[0].probe and not first[0].scope and _test(*first, first[0].probe.hops)
        if leader and leader != test:
            yield assertion(test, Select(NOWHERE, (), selectors=_ROOT, condition=leader), allow_empty=True)


def _test(call: SelectorCall, finding: Finding, hops: Sequence[Hop]) -> Expression | None:
    """That the call gives a value, or for a selector that only finds nodes, that it finds one."""
    assert call.probe
    ending = (_NOT_BLANK,) * finding.gives_text
    if not any(hop.selectors.spider for hop in hops):
        *way, last = (hop.replace(quantifier="first") for hop in hops)
        read = (attribute_accessor(NOWHERE, call.probe.attribute),) if call.probe.attribute else ()
        return PageValue(NOWHERE, (*way, last.replace(quantifier="exists")), (*read, *ending))
    if not (whole := _as_one(hops, call.probe.attribute)) or not (spider := whole.spider):
        return None
    gives_strings = bool(call.probe.attribute) or _gives_strings(spider)
    return PageValue(
        NOWHERE,
        (),
        (Accessor(NOWHERE, spider.name, spider.arguments or (), quantifier="exists"), *ending * gives_strings),
    )


def _gives_strings(spider: css.PseudoClass) -> bool:
    from dql.selectors.spider_text import anatomy

    paths, before, _ = anatomy(spider.name, (spider.arguments or ())[0].text)
    return bool(before) or any(path.ending for path in paths)


def _as_one(hops: Sequence[Hop], attribute: str | None = None) -> css.Selectors | None:
    """One selector for where these hops lead, if there is one."""
    first, *others = hops
    if any(hop.axis != "inside" for hop in hops):
        return None
    if not others and not attribute:
        return first.selectors
    if not any(hop.selectors.spider for hop in hops):
        if any(len(hop.selectors.options) > 1 for hop in hops) or any(hop.quantifier != "all" for hop in hops[1:]):
            return None
        compounds = tuple(compound for hop in hops for compound in hop.selectors.options[0].compounds)
        return css.Selectors(NOWHERE, (css.Selector(NOWHERE, compounds),))
    from parsel.csstranslator import css2xpath

    path = ""
    for hop in hops:
        if not (spider := hop.selectors.spider):
            return None
        query = (spider.arguments or ())[0].text
        step = css2xpath(query) if spider.name == "CSS" else query
        if path and (step.startswith(("/", "(")) or "|" in step):
            return None
        path = f"({path})/{step}" if path else step
        path = f"({path})[1]" if hop.quantifier == "first" and hop is not hops[-1] else path
    path = f"({path})/@{attribute}" if attribute else path
    return css.of_one(css.PseudoClass(NOWHERE, "XPATH", (css.Argument(NOWHERE, path, True),)))
