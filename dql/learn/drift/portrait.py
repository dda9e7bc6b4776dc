"""What some nodes can be known by on another page. Old matches and new candidates are portrayed alike."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from math import log, log1p
from statistics import fmean
from typing import NamedTuple

from dql.dom.text import BLOCKS
from dql.learn.drift.layout import Layout, dice
from dql.learn.features.description import describe
from dql.learn.features.names import is_utility
from dql.learn.features.places import HEADINGS
from dql.learn.features.statements import Key, statements
from dql.learn.features.texts import folded
from dql.learn.features.topics import singular, topics_of
from dql.learn.features.wording import found, words_in

Cue = tuple[str, str]  # A kind, and a value.

LONGEST_VALUE = 300
_LONGEST_STATED = 3000
_MOST_ITEMS = 200  # Of a list, that are compared with what the page states.
_MOST_STATEMENTS = 300
_MOST_INSIDE = 12
_ECHO = 0.4  # The share of their words that a text and a statement must have in common.


class Portrait(NamedTuple):
    cues: dict[Cue, float]  # The share of the nodes that have each.
    measures: dict[str, float]
    values: list[str]  # The starts of a few.
    stated: dict[str, float]  # For each key, how nearly it states just these texts, item for item.
    echoed: dict[str, float]  # Likewise, word for word.


class Statement(NamedTuple):
    items: frozenset[str]
    words: frozenset[str]
    topics: frozenset[str]


def portray(layout: Layout, numbers: Sequence[int], most: int = 3) -> Portrait:
    """`most` of the nodes are looked at closely."""
    some = numbers[:: -(-len(numbers) // most)]
    counts = Counter(cue for number in some for cue in cues(layout, number))
    shares = {cue: count / len(some) for cue, count in counts.items()}
    stated, echoed = _statedness(layout, numbers)
    said = said_on(layout)
    shares |= {("stated topic", topic): 1.0 for key in stated if stated[key] > 0.5 for topic in said[key].topics}
    shares |= dict.fromkeys(_opening_cues(layout, numbers), 1.0)
    for kind, value in list(shares):
        if kind.endswith(" topic"):
            shares["topic", value] = max(shares[kind, value], shares.get(("topic", value), 0))
    values = [layout.value(number)[:LONGEST_VALUE] for number in some]
    return Portrait(shares, _measures(layout, numbers, some, values), values, stated, echoed)


def cues(layout: Layout, number: int) -> set[Cue]:
    return layout.page.remember((cues, number), lambda: {cue for cue in _cues(layout, number) if cue[1]})


@lru_cache(maxsize=8192)
def name_words(names: tuple[str, ...]) -> frozenset[str]:
    """A name that a tool made counts too, as `Story_title__x7Kq2` still says what it is."""
    words = (word for name in names if not is_utility(name) for word in words_in(name))
    return frozenset(singular(word) for word in words if len(word) > 2)


def said_on(layout: Layout) -> dict[str, Statement]:
    """What the page states of its subject, by the name of the key."""

    def read() -> dict[str, Statement]:
        page = layout.page
        said: dict[str, Statement] = {}
        title = {Key("meta", "<title>"): [page.text(each) for each in found(page, "title")[:1]]}
        for key, texts in islice((title | statements(page)).items(), _MOST_STATEMENTS):
            if not key.is_aside and not (texts and texts[0].startswith("http")):
                # Sites change one kind of article for another, and one author for a list of them.
                kind = "Article" if key.name.endswith(("Article", "Posting")) else key.name
                name = ".".join([kind, *(step for step in key.path if isinstance(step, str))])
                topics = topics_of(words_in(name.partition(".")[2] or name))
                if key.path == ("name",):
                    topics = {"author" if kind == "Person" else "title"}
                items = frozenset(folded(text[:_LONGEST_STATED]) for text in texts[:_MOST_ITEMS])
                said.setdefault(name, Statement(items - {""}, _words(" ".join(texts)), frozenset(topics)))
        return said

    return layout.page.remember(said_on, read)


def _statedness(layout: Layout, numbers: Sequence[int]) -> tuple[dict[str, float], dict[str, float]]:
    texts = [layout.text(number)[:_LONGEST_STATED] for number in numbers[:_MOST_ITEMS]]
    items, words = frozenset(map(folded, texts)), _words(" ".join(texts))
    stated, echoed = {}, {}
    for key, statement in said_on(layout).items():
        if not items.isdisjoint(statement.items):
            stated[key] = dice(items, statement.items)
        if not words.isdisjoint(statement.words) and (share := dice(words, statement.words)) >= _ECHO:
            echoed[key] = share
    return stated, echoed


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text[: 4 * _LONGEST_STATED].casefold()))


def _cues(layout: Layout, number: int) -> Iterator[Cue]:
    node, tag, parent = layout.nodes[number], layout.tag[number], layout.parent[number]
    described, above = describe(layout.page, node), list(islice(layout.ancestors(number), 6))
    yield "tag", tag
    yield "text before", (before := layout.before(number))
    yield "text after", layout.after(number)
    yield "lead", layout.lead(number)
    yield "slot", f"{layout.path(parent)} {tag}"
    yield "route", " ".join(layout.tag[each] for each in (number, *above[:4]))
    yield "parent", layout.step[parent]
    yield "previous", layout.step[layout.previous.get(number, 0)] or "no element"
    yield "next", layout.step[layout.next.get(number, 0)] or "no element"
    yield "shape", described.shape
    yield "icon", described.icon
    yield "label", described.label.casefold()
    yield "list", next((layout.tag[each] for each in above[:3] if layout.tag[each] in ("ul", "ol")), "")
    yield from (("name", name) for name in layout.names[number])
    label_words = words_in(described.label or before * (before.count(" ") < 3))
    yield from (("label word", singular(word)) for word in label_words if len(word) > 1)
    yield from (("label topic", topic) for topic in topics_of(label_words))
    inside = [each for each in range(number + 1, min(layout.last[number], number + 36) + 1) if each in layout.step]
    yield from islice((("inside", layout.step[each]) for each in inside if layout.tag[each][0] != "#"), _MOST_INSIDE)
    # Elements that hold just the same text are one thing to a reader.
    same = [each for each in (number, *above, *inside) if layout.size(each) == layout.size(number)]
    own = frozenset().union(*(name_words(layout.names[each]) for each in same))
    near = own.union(*(name_words(layout.names[each]) for each in above[:3]))
    yield from (("name word", word) for word in name_words(layout.names[number]))
    yield from (("nearby word", word) for word in near)
    yield from (("own topic", topic) for topic in topics_of(own))
    named = (topics_of(name_words(layout.names[each])) for each in above)
    yield from (("nearby topic", topic) for topic in topics_of(own) or next(filter(None, named), set()))
    for name, value in layout.page.tree.attributes(node).items() if tag[0] != "#" else ():
        if name not in ("class", "id"):
            yield from (("attribute", name), ("attribute", f"{name}={value[:40]}"))
        if name == "href":
            yield from (
                ("link topic", topic) for topic in topics_of(words_in(value[:200].rstrip("/").rpartition("/")[0]))
            )


def _opening_cues(layout: Layout, numbers: Sequence[int]) -> Iterator[Cue]:
    """A list's heading need not be marked as one, and buttons may stand after it."""
    heading = describe(layout.page, layout.nodes[numbers[0]]).heading[:LONGEST_VALUE]
    if heading:
        yield "heading", heading.rstrip(":： ").casefold()
    for text in [heading, *(layout.before(numbers[0], distance) for distance in (1, 2, 3) if len(numbers) > 1)]:
        if len(words := words_in(text)) <= 3:
            yield from (("heading word", singular(word)) for word in words if len(word) > 2)
            yield from (("heading topic", topic) for topic in topics_of(words))


def _measures(layout: Layout, numbers: Sequence[int], some: Sequence[int], values: list[str]) -> dict[str, float]:
    described = [describe(layout.page, layout.nodes[number]) for number in some]
    sizes, first = [layout.size(number) for number in numbers], numbers[0]
    lengths = [log(size + 3) for size in sizes]
    distance = layout.texts_before(first) - layout.texts_before(layout.last[layout.headline] + 1)
    tags = [_tags_round(layout, number) for number in some]
    return {
        "count": log(len(numbers)),
        "length": log(fmean(sizes) + 3),
        "spread": (fmean(each * each for each in lengths) - fmean(lengths) ** 2 + 1e-9) ** 0.5,
        "digits": fmean(sum(map(str.isdigit, value)) / (len(value) or 1) for value in values),
        "opens with a digit": fmean(value[:1].isnumeric() for value in values),
        "sentence": fmean(layout.text(number)[-1:] in tuple(".!?。") for number in some),
        "colon": fmean(value.endswith((":", "：")) for value in values),
        "by the headline": float(-6 <= distance < 12),
        "under the headline": 0.7**distance if distance >= 0 else 0,
        "after the headline": float(distance >= 0),
        "prose": dice(layout.prose, set(numbers)),
        "in the prose": fmean(each in layout.prose or layout.parent[each] in layout.prose for each in some),
        "pieces": fmean(log1p(layout.texts_in(number)) for number in some),
        "blocks": fmean(log1p(_blocks_in(layout, number)) for number in some),
        "h1": fmean("h1" in each for each in tags),
        "heading": fmean(not each.isdisjoint(HEADINGS) for each in tags),
        "link": fmean("a" in each for each in tags),
        "item": fmean("li" in each for each in tags),
        "headline": float(len(numbers) == 1 and sizes[0] <= LONGEST_VALUE and described[0].is_headline),
        "frame": float(described[0].is_in_frame),
        "shown": fmean(each.is_shown for each in described),
        "unbroken": sum(sizes) / (layout.size_between(first, numbers[-1]) or 1),
        "left out": log(max(1, layout.alike[layout.locale(first)] / len(numbers))),
    }


def _tags_round(layout: Layout, number: int) -> set[str]:
    """Its own, those just above, and those inside that hold all its text."""
    inside = range(number, min(layout.last[number], number + 8) + 1)
    same = (each for each in inside if layout.size(each) == layout.size(number))
    return {layout.tag[each] for each in (*same, *islice(layout.ancestors(number), 2))}


def _blocks_in(layout: Layout, number: int) -> int:
    inside = range(number + 1, min(layout.last[number], number + 60) + 1)
    return sum(layout.tag[each] in BLOCKS and 0 < layout.size(each) < layout.size(number) for each in inside)
