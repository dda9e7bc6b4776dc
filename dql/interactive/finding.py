"""Where a text stands in the corpus, and values that give it."""

from __future__ import annotations

import re
from functools import partial
from itertools import islice
from typing import NamedTuple

from dql.dom.describe import label
from dql.dom.page import Page
from dql.dom.source import source_lines
from dql.dom.text import collapse
from dql.dom.tree import RawNode
from dql.interactive.explorer import Explorer
from dql.language.errors import Error
from dql.language.printer import unparse
from dql.learn.candidates import candidates, literal_pattern
from dql.learn.examples.patterns import patterns
from dql.learn.examples.sightings import Sighting, sightings
from dql.learn.reading import Reading, Unit
from dql.util.text import clipped

_DOCUMENTS_SHOWN = 5
_PLACES_SHOWN = 6
_VALUES_SHOWN = 2
_TAG_LINES = 20  # How far below its start a tag's attribute is looked for.


class Find(NamedTuple):
    doc: str
    line: int | None
    where: str
    values: list[str]  # Each gives the text on that page.


class Finds(NamedTuple):
    shown: list[Find]  # The likeliest places in a few documents.
    counts: dict[str, int]  # The places in each document that was read.
    errors: list[Error]


def find(explorer: Explorer, text: str) -> Finds:
    """Runs of white space count as one space."""
    if not (text := collapse(text)):
        raise Error("there is no text to find")
    runner = explorer.runner()
    seen = dict(runner.map(partial(_count, text)))
    counts = {doc: count for doc, (count, _) in seen.items()}
    having = [doc for doc, count in counts.items() if count]
    if not seen and runner.log.errors:
        raise runner.log.errors[0]
    if not having:
        hints = islice((f"the source of {doc} {trace}" for doc, (_, trace) in seen.items() if trace), 1)
        raise Error(f"no text, attribute or script holds '{clipped(text)}'", None, *hints)
    sample = {having[n * len(having) // _DOCUMENTS_SHOWN] for n in range(_DOCUMENTS_SHOWN)}
    shown = [each for _, found in runner.aside().map(partial(_describe, text), sample) for each in found]
    return Finds(shown, counts, list(runner.log.errors))


def _places(page: Page, text: str) -> list[list[Sighting]]:
    """The sightings at each place, the likeliest first."""
    places: dict[tuple[RawNode, str], list[Sighting]] = {}
    for each in sightings(Unit(page), text):
        places.setdefault((each.place, each.attribute), []).append(each)
    return list(places.values())


def _count(text: str, page: Page) -> tuple[int, str]:
    """Where there is none, the source may still have it: in another case, in a comment, or inside a word."""
    if places := _places(page, text):
        return len(places), ""
    source = page.tree.source()
    if not (found := re.search(re.escape(text), source, re.IGNORECASE)):
        return 0, ""
    line = len(re.findall(r"\r\n?|\n", source[: found.start()])) + 1
    return 0, f"has '{clipped(found[0])}' on line {line}"


def _describe(text: str, page: Page) -> list[Find]:
    places = _places(page, text)
    # One of each kind comes first, so that a text that is all over the page does not hide its script.
    firsts = {_where(page, place[0]).split()[0]: number for number, place in reversed(list(enumerate(places)))}
    chosen = list(dict.fromkeys([*sorted(firsts.values()), *range(len(places))]))[:_PLACES_SHOWN]
    return [
        Find(page.document.name, _line(page, place[0], text), _where(page, place[0]), _values(page, place, text))
        for place in map(places.__getitem__, sorted(chosen))
    ]


def _where(page: Page, sighting: Sighting) -> str:
    tree, node = page.tree, sighting.place
    name = label(tree, node if tree.is_element(node) else tree.parent(node))
    if sighting.attribute:
        return f"@{sighting.attribute} of {name}"
    return name if tree.tag(node) == "script" else f"text of {name}"


def _line(page: Page, sighting: Sighting, text: str) -> int | None:
    """The text's own line, which in a script is seldom the tag's."""
    if (first := page.tree.line(sighting.place)) is None:
        return None
    reach = _TAG_LINES if sighting.attribute else page.tree.raw_text(sighting.place).count("\n")
    lines = source_lines(page)[first - 1 : first + reach]
    return next((number for number, line in enumerate(lines, first) if text in line), first)


def _cut(whole: str, text: str, is_script: bool) -> str:
    """A regular expression for the text. In a script it goes by the key, as so much there has the same form."""
    found = [pattern for pattern, _ in sorted(patterns(whole, text) if text in whole else (), key=lambda each: each[1])]
    keyed = [pattern for pattern in found if is_script and pattern[0].isalpha() and pattern[-1] != "$"]
    return [*keyed, *found, f"({literal_pattern(text)})"][0]


def _values(page: Page, place: list[Sighting], text: str) -> list[str]:
    """Each is run as a query would run it, and kept only if it gives just the text."""
    costs: dict[Reading, float] = {}
    for each in place:
        whole = Reading("", each.attribute).text(page, each.node) or ""
        cut = "" if whole == text else _cut(whole, text, page.tree.tag(each.node) == "script")
        for candidate in islice(candidates(page, each.node), _VALUES_SHOWN):
            reading = Reading(candidate.selector, each.attribute, cut)
            if reading.value(Unit(page)) == text:
                costs[reading] = each.cost + candidate.cost
    return [unparse(reading.expression()) for reading in sorted(costs, key=costs.__getitem__)[:_VALUES_SHOWN]]
