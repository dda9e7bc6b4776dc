"""Finds the fields that are worth asserting about in some pages of one type."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.text import own_text
from dql.dom.tree import RawNode
from dql.learn.features.description import describe
from dql.learn.features.labels import looks_like_label
from dql.learn.features.places import text_nodes
from dql.learn.features.statements import is_stated
from dql.learn.features.weights import Features
from dql.learn.features.wording import found, words_in
from dql.learn.suggest.naming import (
    EMPHASIS,
    companion_selector,
    lone_selector,
    name_of,
    named_selector,
    record_selector,
)
from dql.learn.suggest.signs import PROSE, field_signs, worth_of

_LEAST_WORTH = 0.18
_LISTED_WORTH, _VARYING_WORTH = 0.7, 0.25
_NOTICES = frozenset("alert disclaimer notice warning".split())
_MOST_LONE = 16  # Fields of a page that need a search for their selector.


class Subject(NamedTuple):
    selector: str  # From the record, if it has one.
    name: str
    record: str
    signs: Features
    companion: str = ""  # What is there just when the field is, such as its label or the box round it.

    @property
    def path(self) -> str:
        return f"{self.record} {self.selector}".strip()

    @property
    def is_headline(self) -> bool:
        is_loose = ">" in self.selector and "h1" not in self.selector  # Such as a heading in a description.
        return self.signs.get("headline", 0) > 0.5 and not (self.signs["list"] or is_loose)

    @property
    def is_listed(self) -> bool:
        """It is a field of a listing's records. Unlike the items of an author's list, those have links or prices."""
        signs = self.signs
        is_aside = signs.get("in the frame") or signs.get("record is stated") or signs["named as optional"]
        return bool(signs["main"] and (signs["record has a link"] or signs["record has a price"]) and not is_aside)

    @property
    def worth(self) -> float:
        """The labels cover no listings, and few of a template's values, so those get a floor."""
        signs = self.signs
        is_listed = self.is_listed and (signs["list"] or signs["named as data"])
        is_filled_in = signs["varies"] and not (signs["list"] or signs.get("in the frame") or signs.get("is a label"))
        return max(worth_of(signs), _LISTED_WORTH * is_listed, _VARYING_WORTH * is_filled_in)


def subjects(sample: Sequence[Page]) -> list[Subject]:
    """Best first, and one for each set of nodes."""
    kept: list[Subject] = []
    covered: set[tuple[int, RawNode]] = set()
    for subject in sorted(fields(sample), key=lambda each: -each.worth):
        if subject.worth < _LEAST_WORTH:
            break
        nodes = {(number, node) for number, page in enumerate(sample) for node in found(page, subject.path)}
        if 2 * len(nodes & covered) < len(nodes):
            kept.append(_with_companion(subject, sample))
            covered |= nodes
    return kept


def fields(sample: Sequence[Page]) -> Iterator[Subject]:
    """Everything with text that can be named, on at least half of the pages."""
    sightings: dict[str, list[tuple[Page, RawNode]]] = defaultdict(list)
    for page in sample:
        for node in _holders(page):
            sightings[named_selector(page, node)].append((page, node))
    sightings.pop("", None)
    for selector, name, record in (*(_named(*each) for each in sightings.items()), *_lone(sample)):
        path = f"{record} {selector}".strip()
        if 2 * sum(bool(found(page, path)) for page in sample) >= len(sample):
            yield Subject(selector, name, record, field_signs(path, record, sample))


def _holders(page: Page) -> list[RawNode]:
    """The elements with words or numbers of their own, outside the site's frame."""
    tree = page.tree

    def is_content(node: RawNode) -> bool:
        about = describe(page, node)
        if not about.is_in_frame or about.tag == "h1":
            return about.tag not in ("title", "body", "form") and not about.words & _NOTICES
        # A byline may be in a footer. A breadcrumb only repeats the title.
        text = page.text(node)
        return len(text) > 2 and is_stated(page, text) and not any(text in page.text(h) for h in found(page, "h1"))

    def find() -> list[RawNode]:
        texts = (each for each in text_nodes(page) if any(map(str.isalnum, tree.raw_text(each))))
        return list(filter(is_content, dict.fromkeys(map(tree.parent, texts))))

    return page.remember(_holders, find)


def _named(selector: str, seen: list[tuple[Page, RawNode]]) -> tuple[str, str, str]:
    seen = seen[:: 1 + len(seen) // 30]
    records = Counter(record_selector(page, node, selector) for page, node in seen if len(found(page, selector)) > 1)
    record = next((each for each, count in records.most_common(1) if count > 2), "")
    name = name_of(selector)
    if record and selector.startswith(record + " "):
        selector = selector.removeprefix(record + " ").removeprefix("> ")
        name = "title" if selector[0] == "h" else "link" if selector.split()[-1] == "a" else "text"
    return selector, name, record


def _lone(sample: Sequence[Page]) -> Iterator[tuple[str, str, str]]:
    """Values with no name of their own, which the page labels, states, or has for its headline."""
    tried = set()
    for page in sample[:3]:
        for node, label, name in islice(_unnamed(page), _MOST_LONE):
            if name not in tried and (selector := lone_selector(page, node, label)):
                tried.add(name)
                yield selector, name, ""


def _unnamed(page: Page) -> Iterator[tuple[RawNode, str, str]]:
    for node in _holders(page):
        about, selector = describe(page, node), named_selector(page, node)
        if (selector and len(set(map(page.text, found(page, selector)))) == 1) or about.is_in_frame:
            continue
        if about.is_headline:
            yield node, "", "heading"
        elif len(about.text) < PROSE and about.label and not looks_like_label(page, node):
            yield node, about.label, " ".join(words_in(about.label)) or "value"
        elif len(own_text(page.tree, node)) > 2 and is_stated(page, about.text):
            key = next(each for each in about.keys if not each.is_aside)
            if not selector and about.tag not in EMPHASIS:
                yield node, "", " ".join(words_in(str(key))[-2:])


def _with_companion(subject: Subject, sample: Sequence[Page]) -> Subject:
    if subject.signs["list"] or subject.signs["by its label"]:
        return subject
    page, nodes = next((page, nodes) for page in sample if (nodes := found(page, subject.path)))
    return subject._replace(companion=companion_selector(page, nodes[0], len(nodes)))
