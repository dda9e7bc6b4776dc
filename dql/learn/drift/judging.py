"""The one judge behind `dql audit` and `dql drift`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from statistics import fmean
from typing import NamedTuple

from dql.checks.engines.matches import compiled
from dql.checks.engines.probes import Probe, all_selectors
from dql.dom.page import Page
from dql.learn.drift.doubts import confirmed
from dql.learn.drift.examination import BLOCK, OTHER, OURS, UNKNOWN, Examined, examine
from dql.learn.drift.findings import BROKEN, Finding, PageFinding
from dql.learn.drift.habits import is_vanished
from dql.learn.drift.kinds import refusal
from dql.learn.drift.mending import cures, gives_nothing, union
from dql.learn.drift.originals import Identity, Originals, identity
from dql.learn.drift.profile import Past, Profile, recall
from dql.learn.drift.rescoping import in_repaired_scopes, rejudged
from dql.learn.drift.review import review, unjudged
from dql.learn.drift.slots import FILLED
from dql.learn.drift.watch import Tally, scope_of, written
from dql.scan.runner import Runner
from dql.util.text import plural

_MOST_REPAIRS = 12  # That are tried on all the pages, each also beside the old selector.

Pages = dict[str, Examined]


class Repair(NamedTuple):
    selector: str
    mended: frozenset[str]  # The broken pages on which it gives the value.


class Trial(NamedTuple):
    profile: Profile
    proposals: list[str]
    wanted: dict[str, dict[int, list[int]]]  # On each page that counts.
    lost: set[str]  # The pages on which nothing is like the element, so that it may be absent.


def judge_probes(probes: Sequence[Probe], new: Runner, old: Runner | None, groups: Sequence[str] = ()) -> list[Finding]:
    """A finding for each probe. `groups` names their callbacks: those of one run on the same kind of page."""
    groups = groups or [str(place) for place in range(len(probes))]
    places: dict[tuple[object, ...], int] = {}
    distinct: list[Probe] = []
    scopes: list[int | None] = []
    members: dict[str, set[int]] = {}

    def enrol(probe: Probe, group: str) -> int:
        """Its scopes are judged too, and before it."""
        if (key := (group, *_identity(probe))) not in places:
            compiled(probe, new.read_options.engine)  # A mistake shows before any page is read.
            scope = scope_of(probe)
            scopes.append(enrol(scope, group) if scope else None)
            places[key] = len(distinct)
            distinct.append(probe)
            members.setdefault(group, set()).add(places[key])
        return places[key]

    asked = [enrol(probe, group) for probe, group in zip(probes, groups, strict=True)]
    mates = [members[str(key[0])] for key in places]
    only_scopes = {place for place in scopes if place is not None}
    if old is None:
        found = review(distinct, only_scopes, mates, new)
    else:
        sources: Counter[Identity] = Counter()
        past = recall(distinct, only_scopes, mates, old, sources)
        if not any(past.profiles) and old.log.read_nothing:
            raise old.log.errors[0]
        found = _compare(past, scopes, set(asked), new, old, sources)
    return [found[place] for place in asked]


def _identity(probe: Probe) -> tuple[object, ...]:
    scope = scope_of(probe)
    loops = tuple(hop.quantifier for hop in scope.hops) if scope else ()
    return str(probe._replace(is_bare=False)), loops, probe.attribute, probe.part, probe.pick, probe.pick_over


def _compare(
    past: Past, scopes: list[int | None], asked: set[int], new: Runner, old: Runner, sources: Counter[Identity]
) -> list[Finding]:
    seen: list[Pages] = [{} for _ in past.probes]
    originals = Originals(sources)
    shared: dict[Examined, Examined] = {}  # Most pages are sound, and alike in their counts.
    for name, (source, examined) in new.map(partial(_identified, past), syntax=all_selectors(past.probes)):
        if source and (original := originals.claim(source)):
            examined = _as_copy(examined, source, original)
        for pages, each in zip(seen, examined, strict=True):
            pages[name] = each if each.finding or each.doubts else shared.setdefault(each, each)
    failed = _failures(new, old)
    for place, (profile, scope) in enumerate(zip(past.profiles, scopes, strict=True)):
        if profile:
            seen[place] = _settled(profile, seen[place]) | failed
            if scope is not None:
                seen[place] = _within(seen[place], past.probes[scope], seen[scope], scope in asked)
    repairs = _repairs(past, seen, new.aside())
    found = []
    for place, (probe, profile) in enumerate(zip(past.probes, past.profiles, strict=True)):
        if profile:
            found.append(_finding(profile, seen[place], repairs.get(place)))
            continue
        known = [seen[mate] for mate in past.mates[place].places if past.profiles[mate]]
        tallies = {
            name: each.tally
            for name, each in seen[place].items()
            if each.tally.matched or not known or 2 * sum(_counts(pages[name]) for pages in known) > len(known)
        }
        found.append(unjudged(probe, place in scopes, tallies)._replace(is_new=True))
    if inner := in_repaired_scopes(past, scopes, found, new.read_options.engine):
        again = _compare(inner, scopes, asked, new.aside(), old, sources)
        found = [
            rejudged(*pair) if profile else pair[0] for profile, *pair in zip(inner.profiles, found, again, strict=True)
        ]
    return found


def _identified(past: Past, page: Page) -> tuple[Identity | None, list[Examined]]:
    """Only a page with something amiss needs to be told from the old ones."""
    examined = examine(past, page)
    if not any(_is_broken(each) or each.doubts for each in examined):
        return None, examined
    found = identity(past.probes, page)
    return Identity(found.digest) if refusal(page) else found, examined


def _as_copy(examined: list[Examined], new: Identity, old: Identity) -> list[Examined]:
    """A near copy is excused only what its original lacked too. Its values may still be wrong."""
    if new.digest == old.digest:
        return list(map(_as_before, examined))
    return [
        _as_before(each)
        if now == then and each.finding and (each.kind == BLOCK or each.finding.verdict != "changed")
        else each
        for each, now, then in zip(examined, new.states, old.states, strict=True)
    ]


def _as_before(page: Examined) -> Examined:
    """Whatever is odd about a page that has not changed was so while the scraper worked."""
    if page.kind != BLOCK and not _is_broken(page):
        return page._replace(doubts=())
    return Examined(page.tally, OURS if page.tally.matched else OTHER)


def _failures(new: Runner, old: Runner) -> Pages:
    """An error response says nothing of its kind, so it counts against every selector, unless it is no news."""
    before = {name.partition("#")[2] or name for name, _ in old.failed_pages()}
    return {
        name: Examined(
            Tally(), BLOCK, PageFinding(name, "lost", None, f"the crawl got no page here: {cause}", is_of_page=True)
        )
        for name, cause in new.failed_pages()
        if (name.partition("#")[2] or name) not in before
    }


def _counts(page: Examined) -> bool:
    return page.kind in (OURS, BLOCK)


def _filled(profile: Profile, counts: Tally) -> int:
    return counts.matched if profile.is_marker else counts.filled


def _is_broken(page: Examined) -> bool:
    return page.finding is not None and page.finding.verdict in BROKEN


def _settled(profile: Profile, pages: Pages) -> Pages:
    """What one page leaves in doubt, the others decide."""
    ours = [page for page in pages.values() if page.kind == OURS]
    is_widespread = 2 * sum(map(_is_broken, ours)) > len(ours)
    old, had = profile.having + profile.lacking, profile.having if profile.is_marker else profile.habits.filled_pages
    is_given = any(_filled(profile, page.tally) or _is_broken(page) for page in ours)
    vanished, slots = "", sum(page.slots for page in ours)
    if not is_given and is_vanished(had, old - had, len(ours)):
        vanished = f"{had:,} of {plural(old, 'old page')} had it, but none of {len(ours):,} new ones"
    elif not is_given and profile.habits.is_vanished(slots):
        vanished = f"{plural(profile.habits.states[FILLED], 'old record')} had it, but none of {slots:,} new ones"
    doubted = {name: page.doubts for name, page in pages.items() if page.doubts}
    sure = confirmed(profile, doubted, sum(page.slots for page in ours if page.tally.matched))

    def settle(name: str, page: Examined) -> Examined:
        if page.kind == UNKNOWN and not ours:  # With none of the old kind left, this is what became of them.
            return page._replace(kind=OURS)
        if page.kind == UNKNOWN:
            aside = PageFinding(name, "optional", None, "the page is of a kind that no old page was")
            return Examined(page.tally, OTHER, None if page.tally.matched else aside)
        if page.kind == OURS and vanished:
            return page._replace(finding=PageFinding(name, "emptied" if page.tally.matched else "lost", None, vanished))
        if name in sure:
            return Examined(page.tally, OURS, *sure[name])
        return page if page.is_certain or is_widespread else Examined(page.tally)

    return {name: settle(name, page) for name, page in pages.items()}


def _within(pages: Pages, scope: Probe, scopes: Pages, is_reported: bool) -> Pages:
    """Where the scope is at fault, a field says so and does not guess. Why is said once."""

    def follow(page: Examined, outer: Examined) -> Examined:
        if (
            page.kind == BLOCK
            or not outer.finding
            or (page.tally.total and (_is_broken(page) or not _is_broken(outer)))
        ):
            return page
        verdict = outer.finding.verdict
        fault = {"optional": "is absent", "moved": "has moved", "lost": "is lost"}.get(verdict, "misses some records")
        said = outer.finding
        if not (said.is_of_scope or said.is_of_page):
            reason = f"its scope {written(scope)} {fault}" + f": {said.reason}" * (not is_reported)
            said = said._replace(reason=reason, is_of_scope=True)
        return Examined(page.tally, outer.kind, said._replace(confidence=None))

    return {name: follow(page, scopes[name]) if name in scopes else page for name, page in pages.items()}


def _repairs(past: Past, seen: list[Pages], new: Runner) -> dict[int, Repair]:
    """A second look, at the pages of the selectors for which some page has proposed a repair."""
    trials: dict[int, Trial] = {}
    for place, (profile, pages) in enumerate(zip(past.profiles, seen, strict=True)):
        ours = {name: page.cure if _is_broken(page) else None for name, page in pages.items() if page.kind == OURS}
        votes = Counter(proposal for each in ours.values() if each for proposal in each.proposals)
        if profile and votes:
            proposals = [proposal for proposal, _ in votes.most_common(_MOST_REPAIRS)]
            # A union of two good names is sturdier than a lone selector that is vague enough for both.
            both = [each for proposal in proposals for each in (proposal, union(profile.probe, proposal))]
            wanted = {name: each.wanted if each else {} for name, each in ours.items()}
            lost = {
                name
                for name in ours
                if (said := pages[name].finding) and said.verdict == "lost" and not said.confidence
            }
            trials[place] = Trial(profile, both, wanted, lost)
    names = {name for trial in trials.values() for name in trial.wanted}
    results = dict(new.map(partial(_tried, trials), names, all_selectors(past.probes)))
    found = {}
    for place, trial in trials.items():
        broken = {name for name, wanted in trial.wanted.items() if wanted}
        holding = [
            Repair(proposal, frozenset(name for name in broken if results[name][place, proposal]))
            for proposal in trial.proposals
            if all((place, proposal) in results.get(name, ()) for name in trial.wanted)
        ]
        if holding and 2 * len((best := max(holding, key=lambda each: len(each.mended))).mended) > len(broken):
            found[place] = best
    return found


def _tried(trials: dict[int, Trial], page: Page) -> dict[tuple[int, str], bool]:
    """The proposals that hold here: True if one gives what is wanted, and False if it may give nothing, and does."""
    name, held = page.document.name, {}
    for place, (profile, proposals, wanted, lost) in trials.items():
        for proposal in proposals if name in wanted else ():
            if cures(profile, page, wanted[name], proposal):
                held[place, proposal] = True
            elif name in lost and gives_nothing(profile, page, proposal):
                held[place, proposal] = False
    return held


def _finding(profile: Profile, pages: Pages, repair: Repair | None) -> Finding:
    judged = {name: page for name, page in pages.items() if _counts(page)}
    counts = reduce(Tally.plus, (page.tally for page in judged.values()), Tally())
    said = tuple(_page_findings(pages, repair))
    finding = Finding("ok", _filled(profile, counts), counts.total, None, "", counts.several, said, tuple(judged))
    if not (broken := [each for each in said if each.verdict in BROKEN]):
        return finding if judged else finding._replace(reason="no new page is of the kind that it worked on")
    # The reason for a repair is on the pages that it mends.
    telling = [each for each in broken if not repair or each.is_mended]
    [(verdict, _)] = Counter(each.verdict for each in telling).most_common(1)
    first = next(each for each in telling if each.verdict == verdict)
    if not repair:
        return finding._replace(verdict=verdict, reason=first.reason)
    confidence = fmean(each.confidence or 0 for each in telling)
    return finding._replace(verdict=verdict, repair=repair.selector, reason=first.reason, confidence=confidence)


def _page_findings(pages: Pages, repair: Repair | None) -> Iterator[PageFinding]:
    """Of a page's own repairs, it gets the one that most pages share."""
    votes = Counter(each for page in pages.values() for each in page.repairs)
    mended = repair.mended if repair else frozenset()
    sure = [page.finding for name, page in pages.items() if name in mended and page.finding and page.finding.confidence]
    shared = fmean(each.confidence or 0 for each in sure) if sure else None
    for name, page in pages.items():
        if not (said := page.finding):
            continue
        if name in mended and not said.confidence:
            said = said._replace(confidence=shared)
            if said.verdict == "lost":
                said = said._replace(
                    verdict="moved", reason=f"the repair found on {sure[0].doc} gives a value here too"
                )
        yield said._replace(repair=max(page.repairs, key=votes.__getitem__, default=None), is_mended=name in mended)
