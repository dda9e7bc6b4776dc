"""One repair for all the new pages: of a selector's last step, within its scope."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from dql.checks.engines.matches import compiled
from dql.checks.engines.probes import Probe, every_match, named_probes
from dql.dom.page import Page
from dql.dom.text import own_text
from dql.dom.tree import RawNode
from dql.language.bare import spider_call
from dql.language.errors import QueryError
from dql.language.parser import parse_selector
from dql.learn.drift.meaning import is_of_kind
from dql.learn.drift.nearby import holder
from dql.learn.drift.profile import Past, Profile
from dql.learn.drift.repair import ranked
from dql.learn.drift.slots import WRAPPED, Slot, is_element
from dql.learn.drift.watch import Record, attribute_read, reads_nodes, reads_own_text, records, scope_of
from dql.learn.features.texts import comparable
from dql.sources.document import Unreadable

_MOST_PROPOSALS = 6  # From one page.


class Cure(NamedTuple):
    """What a repair must do on one page, and some that do."""

    wanted: dict[int, list[int]]  # For a broken record, the numbers of the nodes to read. Empty if they are not known.
    proposals: list[str]


def cure(
    past: Past,
    profile: Profile,
    page: Page,
    broken: list[Slot],
    placed: list[tuple[Slot, RawNode]],
    known: Sequence[str] = (),
) -> Cure:
    """`placed` says where the values of some of the broken slots now are, and `known` has repairs to try first."""
    found, number = records(profile.probe, page), page.order.number
    if reads_own_text(profile.probe):
        placed = [(slot, holder(profile, page, node)) for slot, node in placed]
    wanted: dict[int, list[int]] = {slot.record: [] for slot in broken}
    unplaced = {slot.record for slot in set(broken) - {slot for slot, _ in placed}}
    spoilt = {slot.node for slot in broken}
    heirs: defaultdict[int, list[RawNode]] = defaultdict(list)
    for slot, node in placed:
        heirs[slot.record].append(node)
    for place in heirs.keys() - unplaced:
        sound = [node for node, value in found[place].matches if (value or profile.is_marker) and node not in spoilt]
        wanted[place] = sorted({number[node] for node in sound + heirs[place] if node in number})
    # Where a value's place is not known, only a record's lone value can be vouched for.
    if not placed or any(len(found[place].matches) > 1 for place in unplaced):
        return Cure(wanted, [])
    is_list = profile.probe.pick is None and profile.habits.tally.several == profile.habits.tally.filled > 0
    if is_list and not known and any(len(nodes) == 1 for nodes in wanted.values()):  # The rest has not been found.
        return Cure(wanted, [])
    proposed = known or dict.fromkeys(_proposals(past, profile.probe, page, *placed[0]))
    working = (
        each
        for each in proposed
        if cures(profile, page, wanted, each) or cures(profile, page, wanted, union(profile.probe, each))
    )
    return Cure(wanted, list(islice(working, _MOST_PROPOSALS)))


def attribute_cure(past: Past, profile: Profile, page: Page, broken: list[Slot], attribute: str) -> Cure:
    """Where the code itself names the attribute, no selector can mend it."""
    if profile.probe.attribute or not (call := profile.probe.call):
        return cure(past, profile, page, broken, [])
    from dql.learn.drift.spider_repair import reading  # Late, as it loads parsel.

    return cure(past, profile, page, broken, [(slot, slot.node) for slot in broken], [reading(call, attribute)])


def union(probe: Probe, repair: str) -> str:
    """For pages or records of which only some have changed."""
    if not (call := probe.call):
        return f"{probe.hops[-1].selectors}, {repair}"
    return call.arguments[0].text + (", " if call.name == "CSS" else " | ") + repair


def cures(profile: Profile, page: Page, wanted: dict[int, list[int]], repair: str) -> bool:
    """Whether it fills the broken records with their values, and keeps those of the rest."""
    with suppress(QueryError, Unreadable):  # parsel lacks some of DQL's pseudo-classes.
        pairs = zip(
            records(profile.probe, page), records(repaired(profile.probe, repair, page.tree.dialect), page), strict=True
        )
        return all(_is_right(profile, page, wanted.get(place), *pair) for place, pair in enumerate(pairs))
    return False


def gives_nothing(profile: Profile, page: Page, repair: str) -> bool:
    with suppress(QueryError, Unreadable):
        return not any(record.read for record in records(repaired(profile.probe, repair, page.tree.dialect), page))
    return False


def _is_right(profile: Profile, page: Page, wanted: list[int] | None, old: Record, new: Record) -> bool:
    if wanted is None:
        return new.read == old.read if profile.is_marker else new.values == old.values
    habits, is_picked = profile.habits, profile.probe.pick is not None
    if is_picked and new.has_several and not (habits.tally.several or old.has_several):  # It is right only by luck.
        return False
    # .get() would give white space, a label or a fragment.
    if (new.opens_blank and not habits.opens_blank and not is_picked) or (new.is_split and not habits.is_split):
        return False
    given = [match for match in new.matches if match.value or profile.is_marker]
    if not wanted:
        is_fit = profile.is_marker or all(is_of_kind(profile.meaning, match.value) for match in given)
        is_whole = len(given) == 1 or (len(given) > 1 and bool(profile.habits.tally.several) and not old.matches)
        return is_whole and new.values != old.values and is_fit
    nodes = [page.order.nodes[number] for number in wanted]
    if profile.is_marker:
        return {match.node for match in given} == set(nodes)
    if attribute_read(profile.probe):
        return {match.node for match in given} == set(nodes) and new.matches != old.matches
    if is_picked and habits.is_split and new.read == nodes:  # The code always took the first of its strings.
        return bool(given) and is_of_kind(profile.meaning, given[0].value)
    if reads_nodes(profile.probe):  # A heading and a title in a card may be the same value.
        return [comparable(match.value) for match in given] == [comparable(page.text(node)) for node in nodes]
    kept = dict(old.matches)
    texts = [kept.get(node) or _text(page, node) for node in nodes]
    whole = [kept.get(node) or page.text(node) for node in nodes]
    got = sorted(comparable(match.value) for match in given)
    return got in (sorted(map(comparable, texts)), sorted(map(comparable, whole)))


def _text(page: Page, node: RawNode) -> str:
    """What ::text reads, once it has followed the text into any wrapper."""
    while not (text := own_text(page.tree, node)):
        inner = [each for each in page.tree.children(node) if page.tree.is_element(each) and page.text(each)]
        if len(inner) != 1:
            return page.text(node)
        [node] = inner
    return text


@lru_cache(maxsize=1024)
def repaired(probe: Probe, repair: str, dialect: str) -> Probe:
    call, scope = probe.call, scope_of(probe)
    last = named_probes(spider_call(call.name, repair))[0].hops[0] if call else every_match(parse_selector(repair))
    labels = (*probe.labels[:-1], repair) if probe.labels else ()
    found = probe._replace(hops=(*(scope.hops if scope else ()), last), spider=None, is_bare=False, labels=labels)
    compiled(found, dialect)
    return found


def _proposals(past: Past, probe: Probe, page: Page, slot: Slot, heir: RawNode) -> Iterator[str]:
    scope = records(probe, page)[slot.record].scope
    if not (probe.call or probe.hops[-1].axis == "inside") or not (
        scope is page.tree.document or is_element(page, scope)
    ):
        return
    if not (call := probe.call):
        yield from ranked(page, heir, scope, past.template)
        return
    from dql.learn.drift.spider_repair import deepened, spellings, to_read  # Late, as it loads parsel.

    inner = to_read(page, [heir], call)
    if slot.state == WRAPPED and not probe.part:
        is_inside = inner and inner != [slot.node]
        children = [page.tree.tag(inner[0]), *ranked(page, inner[0], slot.node, past.template)[:1]] if is_inside else []
        yield from deepened(call, children)
    for node in inner:
        yield from spellings(ranked(page, node, scope, past.template), call, scope is not page.tree.document)
