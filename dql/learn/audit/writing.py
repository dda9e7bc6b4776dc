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
    best: dict[int, Assert] = {}
    for gives_text in (True, False):  # A selector that never gives text, such as img, only has to match.
        tried = [
            (place, each)
            for place, (call, finding) in enumerate(judged)
            if place not in best
            for each in _candidates(call, finding, judged, gives_text)
        ]
        found = zip(tried, check([each for _, each in tried]), strict=True)
        holding = [(place, each, outcome) for (place, each), outcome in found if not outcome.error and _holds(outcome)]
        for place, each, outcome in sorted(holding, key=lambda each: -_holds(each[2]) / _pages(each[2])):
            share = writing.as_it_holds(each.claim, each.rows, _holds(outcome), _pages(outcome)).at_least
            best.setdefault(place, each.replace(at_least=share))
    for place, (call, _) in enumerate(judged):
        name = f"{call.span.source.name}:{call.span.line} {call.selector}"
        if place in best:
            yield printer.script([best[place].replace(title=name)])
        else:
            yield writing.comment(f"{name}: no assertion can say what holds of it") + "\n"


def _holds(outcome: Outcome) -> int:
    return outcome.checked - outcome.failed


def _pages(outcome: Outcome) -> int:
    """Less a crawl's error responses, for which no threshold should make room."""
    return outcome.checked - sum(failure.is_error_response for failure in outcome.failures)


def _candidates(call: SelectorCall, finding: Finding, others: Sequence[Judged], gives_text: bool) -> Iterator[Assert]:
    """The strictest first."""
    assert call.probe
    hops = call.probe.hops
    loops = next((n + 1 for n in reversed(range(len(hops) - 1)) if hops[n].quantifier == "all"), 0)
    records = _as_one(hops[:loops]) if loops else None
    if (loops and not records) or not (test := _test(call, hops[loops:], gives_text)):
        return
    yield assertion(test, Select(NOWHERE, (), selectors=records), allow_empty=bool(records))
    if records:
        some = operation(">", syntax.call("count_if", test), literal(0))
        if finding.filled < finding.total:
            yield assertion(some, Select(NOWHERE, (), selectors=records), allow_empty=True)
    elif (first := next(each for each in others if each[0].function == call.function))[0] is not call:
        # The first selector of a callback, which has an assertion on all pages, tells its pages from the others.
        leader = first[0].probe and not first[0].scope and _test(first[0], first[0].probe.hops, False)
        if leader and leader != test:
            yield assertion(test, Select(NOWHERE, (), selectors=_ROOT, condition=leader), allow_empty=True)


def _test(call: SelectorCall, hops: Sequence[Hop], gives_text: bool) -> Expression | None:
    """That the call gives a value, or for a selector that only finds nodes, that it finds one."""
    assert call.probe
    ending = (_NOT_BLANK,) * gives_text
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
