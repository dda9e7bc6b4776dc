"""`dql audit --write`: what holds of a scraper's selectors today, as assertions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from dql.checks.engines.probes import PARTS, Probe
from dql.checks.outcome import Outcome
from dql.language import css, printer, syntax, writing
from dql.language.parser import parse_selector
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
from dql.learn.audit.calls import Callback, SelectorCall
from dql.learn.audit.lists import position
from dql.learn.audit.rows import taken
from dql.learn.drift.findings import Finding

HEADING = """\
-- These check that values are there, not what they are. Each share is below today's, by more
-- where there were fewer pages, so that another crawl of the same site passes.
"""

_NOT_BLANK = Accessor(NOWHERE, "re", (css.Argument(NOWHERE, r"\S", True),))
_ROOT = css.of_one(css.PseudoClass(NOWHERE, "root"))
_PAGES = Select(NOWHERE, ())
# Standard errors: 2.33 for one side at 99%, times √2, as the next crawl is a sample too.
_Z = 3.3

Check = Callable[[list[Assert]], list[Outcome]]


class Judged(NamedTuple):
    call: SelectorCall
    probe: Probe
    finding: Finding


def assertions(judged: Sequence[Judged], check: Check) -> Iterator[str]:
    """Lines of a script. Every assertion is run by `check` first, and gets a threshold that it passes with room."""
    leaders: dict[Callback, Judged] = {}  # The first selector of a callback tells its pages from the others.
    for each in judged:
        if len(each.probe.hops) == 1:
            leaders.setdefault(each.call.callback, each)
    best: dict[int, tuple[Assert, Outcome]] = {}
    for gives_text in (True, False):  # A selector that never gives text, such as img, only has to match.
        tried = [
            (place, claim)
            for place, each in enumerate(judged)
            if place not in best
            for claim in _candidates(each, leaders.get(each.call.callback, each), gives_text)
        ]
        found = zip(tried, check([each for _, each in tried]), strict=True)
        holding = [(place, each, outcome) for (place, each), outcome in found if not outcome.error and _holds(outcome)]
        for place, claim, outcome in sorted(holding, key=lambda each: -_holds(each[2]) / _pages(each[2])):
            best.setdefault(place, (claim, outcome))
    kinds = {place: pair for place, pair in best.items() if judged[place] is leaders.get(judged[place].call.callback)}
    for place, each in enumerate(judged):
        name = f"{each.call.span.source.name}:{each.call.span.line} {each.call.selector}"
        name += f" ({taken(each.probe)})" * (len(each.call.probes) > 1)
        if place not in best:
            yield writing.comment(f"{name}: no assertion can say what holds of it") + "\n"
            continue
        whole = _in_any_mix(*best[place], kinds.values()) if place in kinds else None
        yield printer.script([(whole or _with_room(*best[place], place in kinds)).replace(title=name)])


def lower_bound(holds: float, total: int) -> float:
    """Wilson's: the least share that is likely in another sample of this size."""
    spread = _Z * sqrt(holds * (total - holds) / total + _Z**2 / 4)
    return (holds + _Z**2 / 2 - spread) / (total + _Z**2)


def _thousandths(share: float) -> int:
    return max(1, int(1000 * share))


def _is_rare(holds: int, total: int) -> bool:
    """Whether a sound crawl may well have none."""
    return lower_bound(holds, total) * total < 1


def _with_room(claim: Assert, outcome: Outcome, is_leader: bool) -> Assert:
    """A leader never just warns, or a crawl of block pages could pass."""
    holds, pages = _holds(outcome), _pages(outcome)
    if holds == pages:
        return claim
    share = min(_thousandths(lower_bound(holds, pages)), 1000 * holds // pages)
    at_least = writing.as_it_holds(claim.claim, claim.rows, share, 1000).at_least
    return claim.replace(at_least=at_least, warn=_is_rare(holds, pages) and not is_leader)


def _in_any_mix(claim: Assert, outcome: Outcome, kinds: Iterable[tuple[Assert, Outcome]]) -> Assert | None:
    """That each page is of this kind or else of another callback's, if that is so. It needs no share."""
    lacking, test = _lacking(outcome), claim.claim
    for other, its in kinds:
        # Were it on a page of this kind too, it would hide this one's loss.
        is_apart = _holds(outcome) == len(_lacking(its) - _lacking(outcome))
        if is_apart and lacking - _lacking(its):
            lacking, test = lacking & _lacking(its), operation("OR", test, other.claim)
    return None if lacking else assertion(test, claim.rows)


def _lacking(outcome: Outcome) -> set[str | None]:
    return {failure.doc for failure in outcome.failures if not failure.is_error_response}


def _holds(outcome: Outcome) -> int:
    return outcome.checked - outcome.failed


def _pages(outcome: Outcome) -> int:
    """Less a crawl's error responses, for which no threshold should make room."""
    return outcome.checked - sum(failure.is_error_response for failure in outcome.failures)


def _candidates(judged: Judged, leader: Judged, gives_text: bool) -> Iterator[Assert]:
    """Of those that hold as often, the first is best."""
    probe, finding = judged.probe, judged.finding
    hops = probe.hops
    loops = next((n + 1 for n in reversed(range(len(hops) - 1)) if hops[n].quantifier == "all"), 0)
    records = _as_one(hops[:loops]) if loops else None
    if (loops and not records) or not (test := _test(probe._replace(hops=hops[loops:]), gives_text)):
        return
    rows = _PAGES.replace(selectors=records)
    if records and 0 < finding.filled < finding.total:
        yield _over_all_records(test, rows, finding)
    yield assertion(test, rows, allow_empty=bool(records))
    if not records and leader is not judged and (kind := _test(leader.probe, False)) and kind != test:
        yield assertion(test, _PAGES.replace(selectors=_ROOT, condition=kind), allow_empty=True)


def _over_all_records(test: Expression, rows: Select, finding: Finding) -> Assert:
    """For an optional field, which any one page may lack. A page's records are alike, so the sample is the pages."""
    pages = max(1, len(finding.judged))
    share = _thousandths(lower_bound(pages * finding.filled / finding.total, pages))
    least = min(share, 1000 * finding.filled // finding.total) / 1000
    claim = operation(">=", syntax.call("avg", syntax.call("if", test, literal(1), literal(0))), literal(least))
    pooled = assertion(claim, rows.replace(group=()), allow_empty=True)
    return pooled.replace(warn=_is_rare(finding.filled, finding.total))


def _test(probe: Probe, gives_text: bool) -> Expression | None:
    """That it gives a value, or for a selector that only finds nodes, that it finds one."""
    hops, ending = probe.hops, (_NOT_BLANK,) * gives_text
    read = PARTS[probe.part] if probe.part else probe.attribute and f"@{probe.attribute}"
    pick = probe.pick if probe.pick_over == 1 else None
    if not any(hop.selectors.spider for hop in hops):
        *way, last = (hop.replace(quantifier="first") for hop in hops)
        if pick and len(last.selectors.options) == 1:
            last = last.replace(selectors=parse_selector(f"{last.selectors}:nth({pick + (pick > 0)})"))
        if probe.part and read:
            part = Accessor(NOWHERE, "XPATH", (css.Argument(NOWHERE, read, True),), quantifier="exists")
            return PageValue(NOWHERE, (*way, last), (part, *ending))
        attribute = (attribute_accessor(NOWHERE, probe.attribute),) if probe.attribute else ()
        return PageValue(NOWHERE, (*way, last.replace(quantifier="exists")), (*attribute, *ending))
    if not (whole := _as_one(hops, read, pick)) or not (spider := whole.spider):
        return None
    gives_strings = bool(read) or _gives_strings(spider)
    return PageValue(
        NOWHERE,
        (),
        (Accessor(NOWHERE, spider.name, spider.arguments or (), quantifier="exists"), *ending * gives_strings),
    )


def _gives_strings(spider: css.PseudoClass) -> bool:
    from dql.selectors.spider_text import anatomy

    paths, before, _ = anatomy(spider.name, (spider.arguments or ())[0].text)
    return bool(before) or any(path.ending for path in paths)


def _as_one(hops: Sequence[Hop], read: str | None = None, pick: int | None = None) -> css.Selectors | None:
    """One selector for where these hops lead, if there is one. `read` is XPath from there."""
    first, *others = hops
    if any(hop.axis != "inside" for hop in hops):
        return None
    if not (others or read or pick):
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
    path = f"({path})[position() = {position(pick)} + 1]" if pick else path
    path = f"({path})/{read}" if read else path
    return css.of_one(css.PseudoClass(NOWHERE, "XPATH", (css.Argument(NOWHERE, path, True),)))
