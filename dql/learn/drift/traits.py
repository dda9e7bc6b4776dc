"""What an element can be known by, once its selector fails."""

from __future__ import annotations

import re
from itertools import islice
from typing import NamedTuple

from dql.checks.near_miss import name_words
from dql.learn.drift.layout import Layout
from dql.learn.features.texts import shape


class Kind(NamedTuple):
    weight: float  # The evidence from a trait that all old matches had, and that one new element has.
    words: str  # How a reason puts it.


KINDS = {
    "name": Kind(2.5, "the name {}"),
    "name word": Kind(1.5, "'{}' in its name"),
    "nearby word": Kind(1.0, "'{}' in a name on or above it"),
    "attribute": Kind(1.0, "the attribute {}"),
    "tag": Kind(1.5, "the tag {}"),
    "before": Kind(2.0, "the text '{}' before it"),
    "label word": Kind(0.7, "the word '{}' before it"),
    "after": Kind(1.0, "the text '{}' after it"),
    "lead": Kind(2.0, "the opening '{}'"),
    "slot": Kind(2.0, "its place in the page"),
    "route": Kind(1.0, "the tags that lead to it"),
    "parent": Kind(1.0, "the parent {}"),
    "previous": Kind(0.8, "{} before it"),
    "next": Kind(0.8, "{} after it"),
    "inside": Kind(1.5, "{} inside it"),
    "shape": Kind(1.0, "the form of its text"),
    "summary": Kind(1.5, "text that the page's {} repeats"),
}

Trait = tuple[str, str]  # A kind, and a value.

_MOST_INSIDE = 12
_LONGEST_SUMMARY = 400


def traits(layout: Layout, number: int) -> set[Trait]:
    tag, parent, text = layout.tag[number], layout.parent[number], layout.text(number)
    above = list(islice(layout.ancestors(number), 4))
    before = layout.before(number)
    found = {
        ("tag", tag),
        ("before", before),
        ("after", layout.after(number)),
        ("lead", layout.lead(number)),
        ("slot", f"{layout.path(parent)} {tag}"),
        ("route", " ".join(layout.tag[each] for each in (number, *above))),
        ("parent", layout.step[parent]),
        ("previous", layout.step[layout.previous.get(number, 0)] or "no element"),
        ("next", layout.step[layout.next.get(number, 0)] or "no element"),
        ("shape", shape(text)),
    }
    found.update(("name", name) for name in layout.names[number])
    found.update(("name word", word) for word in _words(layout, number))
    found.update(("nearby word", word) for each in (number, *above[:2]) for word in _words(layout, each))
    if len(label := re.findall(r"[^\W\d]{2,}", before.casefold())) <= 3:
        found.update(("label word", word) for word in label)
    inside = range(number + 1, min(layout.last[number], number + 3 * _MOST_INSIDE) + 1)
    found.update(islice((("inside", layout.step[n]) for n in inside if layout.tag[n][0] != "#"), _MOST_INSIDE))
    if tag[0] != "#":
        for name, value in layout.page.tree.attributes(layout.nodes[number]).items():
            if name not in ("class", "id"):
                found |= {("attribute", name), ("attribute", f"{name}={value[:40]}")}
    if 3 < len(text) <= _LONGEST_SUMMARY:
        folded = text.casefold()
        summaries = layout.summaries.items()
        found.update(("summary", name) for name, said in summaries if len(said) < 2 * len(folded) and folded in said)
    return {trait for trait in found if trait[1]}


def _words(layout: Layout, number: int) -> list[str]:
    def split() -> list[str]:
        names = " ".join(name.rpartition("=")[2] for name in layout.names[number])
        return [word for word in name_words(names) if len(word) > 2 and word.isalpha()]

    return layout.page.remember(("name words", number), split)
