"""The readings that the items of a list allow."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.candidates import compounds
from dql.learn.examples import data, proposals
from dql.learn.examples.fit import fit_of
from dql.learn.examples.given import Example
from dql.learn.examples.proposals import Proposal
from dql.learn.examples.sightings import holders, sightings_of
from dql.learn.features.description import describe
from dql.learn.features.labels import is_label
from dql.learn.features.places import heading_before
from dql.learn.features.statements import statements
from dql.learn.features.texts import comparable
from dql.learn.features.wording import words_in
from dql.learn.matching import matches
from dql.learn.reading import Unit, strings_of
from dql.util.text import sql_string

_SEEDS = 4
_BASES = 10
_MOST_PARTS = 3
_BOLD = "b, strong, h2, h3, h4, h5, h6"
_HEADING_WORDS = frozenset("header heading headline title subtitle group section".split())


def for_list(unit: Unit, examples: list[Example], name: str) -> list[Proposal]:
    found = list(proposals.for_value(unit, examples[0], name, many=True))
    found += _split(unit, examples, name)
    texts = [each.text for each in examples]
    shown = [each for each in found if each.sighting and each.reading.many]
    sound = (each for each in shown if not each.label and ":nth" not in each.reading.selector)
    if len(texts) > 1 and not any(fit_of(each.reading, unit, texts).is_exact for each in sound):
        found += _assembled(unit, examples, shown)
    if unit.scope is None and not any(fit_of(each.reading, unit, texts).holds for each in found):
        found += proposals.from_data(unit, data.scripted(unit.page, texts[0]), texts[0], True)
    return found


def _split(unit: Unit, examples: list[Example], name: str) -> Iterator[Proposal]:
    """The items stand in one text, with a mark or a word between them."""
    page, values = unit.page, [each.text for each in examples]
    if len(values) < 2:
        for each in proposals.for_value(unit, examples[0], name) if "," not in values[0] else ():
            if not each.sighting and not (each.reading.many or each.reading.pattern or each.reading.convert):
                yield each._replace(reading=each.reading._replace(separators=(",",)))
        return
    texts = [
        page.text(each) for node in holders(page, values[0], unit.scope) for each in (node, page.tree.parent(node))
    ]
    texts += [each[0] for each in statements(page).values()] if unit.scope is None else []
    listing = re.compile(r"( ?[^\w\s] ?| [^\W\d]{1,3} | )".join(map(re.escape, values)))
    wholes: dict[tuple[tuple[str, ...], str], None] = {}
    for found in filter(None, map(listing.search, texts)):
        marks = tuple(
            dict.fromkeys(each if each == " " or each.strip().isalpha() else each.strip() for each in found.groups())
        )
        if "".join(marks).isprintable():
            wholes[marks, found[0]] = None
            if found.start() == 0 and " " not in marks:  # The list may go on.
                wholes[marks, found.string] = None
    for separators, whole in islice(wholes, 4):
        for each in proposals.for_value(unit, examples[0]._replace(text=whole), name):
            if not each.reading.many:
                yield each._replace(reading=each.reading._replace(separators=separators))


def _assembled(unit: Unit, examples: list[Example], known: list[Proposal]) -> Iterator[Proposal]:
    """Items of several kinds, such as steps and their headings; and items among others that look like them."""
    wanted = {comparable(each.text) for each in examples}

    @cache
    def texts(proposal: Proposal) -> set[str]:
        return set(map(comparable, strings_of(proposal.reading.value(unit))))

    def best_first(found: list[Proposal], missing: set[str]) -> list[Proposal]:
        return sorted(found, key=lambda each: (-len(texts(each) & missing), len(texts(each) - wanted), each.cost))

    parts: list[Proposal] = []  # Each gives nothing but items.
    missing, seeds = set(wanted), iter(examples[1:])
    for _ in range(_SEEDS):
        plain = [each for each in known if not each.reading.pattern]
        for base in sorted(best_first(plain, missing)[: 2 * _BASES], key=lambda each: each.cost)[:_BASES]:
            for each in [base] if texts(base) <= wanted else [*_excluding(base, wanted), *_in_section(base, wanted)]:
                yield each
                parts += [each] * (texts(each) <= wanted)
        missing.difference_update(*map(texts, parts))
        if not (seed := next((each for each in seeds if comparable(each.text) in missing), None)):
            break
        places = [each for each in sightings_of(unit, seed) if not each.is_part and not each.attribute][:6]
        known = [each for place in places for each in proposals.at(unit, place, seed.text, True, 20)]
    for whole in best_first(parts, wanted)[:_BASES]:
        alike = [each for each in parts if each.reading[1:] == whole.reading[1:]]
        for _ in range(_MOST_PARTS - 1):
            if not (missing := wanted - texts(whole)) or not texts(more := best_first(alike, missing)[0]) & missing:
                break
            selector = f"{whole.reading.selector}, {more.reading.selector}"
            whole = whole._replace(reading=whole.reading._replace(selector=selector), cost=max(whole.cost, more.cost))
            if _is_in_order(whole, examples):
                yield whole


def _is_in_order(proposal: Proposal, examples: list[Example]) -> bool:
    """A selector gives its matches in the page's order, which scattered items need not have."""
    given = list(dict.fromkeys(comparable(each.text) for each in examples))
    places = [
        given.index(each) for each in dict.fromkeys(map(comparable, strings_of(proposal.reading.value(proposal.unit))))
    ]
    return places == sorted(places)


def _in_section(base: Proposal, wanted: set[str]) -> Iterator[Proposal]:
    """In free-form text, a list is what stands between its heading and the next of that rank."""
    page, reading = base.page, base.reading
    items = [node for node in reading.nodes(base.unit) if comparable(reading.text(page, node) or "") in wanted]
    heading = heading_before(page, items[0]) if items and not base.label else None
    for _ in range(2):  # The nearest heading may be that of the list's first part.
        if heading is None:
            return
        tag, text = page.tree.tag(heading), page.text(heading).rstrip(":： ")
        for words in dict.fromkeys([text, text.split()[0]]) if is_label(text) else ():
            opening = f"{tag}:contains({sql_string(words)})"
            selector = f"{reading.selector}:after({opening}):not(:after({tag}:after({opening})))"
            yield base._replace(
                reading=reading._replace(selector=selector), cost=base.cost + 0.3, label=page.text(heading)
            )
        while heading is not None and page.tree.tag(heading) >= tag:
            heading = heading_before(page, heading)


def without_headings(proposal: Proposal, units: Sequence[Unit]) -> Iterator[Proposal]:
    """Other pages may have headings among the items, where the example has none."""
    reading = proposal.reading

    def marks(unit: Unit) -> set[str]:
        return {test for node in islice(reading.nodes(unit), 200) for test in _heading_tests(unit.page, node)}

    if reading.many and reading.has_place and "," not in reading.selector:
        for test in sorted(set().union(*map(marks, units)) - marks(proposal.unit))[:_MOST_PARTS]:
            narrower = reading._replace(selector=f"{reading.selector}:not({test})")
            if narrower.value(proposal.unit) == reading.value(proposal.unit):
                yield proposal._replace(reading=narrower, cost=proposal.cost + 0.1)


def _heading_tests(page: Page, node: RawNode) -> list[str]:
    tree, text = page.tree, page.text(node)
    if not tree.is_element(node) or not is_label(text):
        return []
    tests = [mark for mark in describe(page, node).marks if _HEADING_WORDS.intersection(words_in(mark))]
    tests += [f":has({tree.tag(each)})" for each in matches(page, _BOLD, node) if page.text(each) == text]
    return tests + [":matches(':$')"] * text.endswith(":")


def is_heading(page: Page, node: RawNode) -> bool:
    return bool(_heading_tests(page, node))


def _excluding(base: Proposal, wanted: set[str]) -> Iterator[Proposal]:
    """Without the matches among the items that are none; and then without those after the last item too."""
    page, reading = base.page, base.reading
    said = {node: comparable(reading.text(page, node) or "") for node in reading.nodes(base.unit)}
    nodes = [node for node, text in said.items() if text]
    items = [node for node in nodes if said[node] in wanted]
    if not items or len(nodes) > 3 * len(items) + 5:
        return
    shared = {test for node in items for test in _tests(page, node)}
    tests: list[str] = []
    for judged in (nodes[: nodes.index(items[-1])], nodes):
        others = [node for node in judged if said[node] not in wanted and not set(tests) & set(_tests(page, node))]
        while others and len(tests) < _MOST_PARTS:
            options = [test for test in _tests(page, others[0]) if test not in shared]
            if not options:
                return
            tests.append(test := max(options, key=lambda test: sum(test in _tests(page, node) for node in others)))
            if not (others := [node for node in others if test not in _tests(page, node)]):
                selector = f"{reading.selector}:not({', '.join(tests)})"
                yield base._replace(reading=reading._replace(selector=selector), cost=base.cost + 0.3 * len(tests))


def _tests(page: Page, node: RawNode) -> Sequence[str]:
    """What may set a node apart from its like: its names, those round it, and what it holds."""
    tree = page.tree

    def names(element: RawNode) -> list[str]:
        kept = (each.selector for each in compounds(page, element) if each.cost < 2 or each.selector.isalpha())
        return [each for each in kept if each[0] in ".#[" or "." not in each]

    def find() -> list[str]:
        if not tree.is_element(node):
            return []
        tests = [*names(node), *["[class]"] * (tree.attribute(node, "class") is not None)]
        tests += [f"{name} *" for each in islice(tree.ancestors(node), 5) for name in names(each)]
        tests += [f":has(> {name})" for each in matches(page, "> *", node)[:4] for name in names(each)]
        alike = [each for each in tree.children(tree.parent(node)) if tree.tag(each) == tree.tag(node)]
        return tests + [":first-of-type"] * (node == alike[0]) + [":last-of-type"] * (node == alike[-1])

    return page.remember((_tests, node), find)
