"""Tries what a sample hints at on every page, so that only what all bear out is asserted."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.text import own_text
from dql.dom.tree import RawNode
from dql.learn.features.description import describe
from dql.learn.features.places import text_before, text_nodes
from dql.learn.features.statements import Key, keys_stating
from dql.learn.features.wording import found
from dql.learn.matching import matches
from dql.learn.suggest.forms import Form, Stated, headline_forms, link_forms, number_forms, stated_forms, text_forms
from dql.learn.suggest.subjects import Subject

_MOST_KEYS = 2
_FEW_VALUES = 5
_NEIGHBOURS = 3  # Texts on each side of a value, which a shifted selector might read instead.


class Test(NamedTuple):
    reads: str  # own-text, text or href.
    form: Form
    power: float = 0  # The share of the texts round the field that would fail it.


@dataclass
class Evidence:
    """Of one page, or added up."""

    per_page: Counter[int] = field(default_factory=Counter)  # Pages, by their number of matches.
    per_record: Counter[int] = field(default_factory=Counter)
    failed: Counter[Test] = field(default_factory=Counter)  # By so many matches.
    failed_widely: set[Test] = field(default_factory=set)  # By half of the matches on some page.
    unshown: set[Test] = field(default_factory=set)  # A page states the value, and has no match.
    is_list: bool = False  # Some page has several values, and not just one value twice.
    has_lone_companion: bool = False
    has_markup: bool = False  # Some match has text inside another element.

    @property
    def matches(self) -> int:
        return sum(count * pages for count, pages in self.per_page.items())

    def add(self, other: Evidence) -> None:
        self.per_page += other.per_page
        self.per_record += other.per_record
        self.failed += other.failed
        self.failed_widely |= other.failed_widely
        self.unshown |= other.unshown
        self.is_list |= other.is_list
        self.has_lone_companion |= other.has_lone_companion
        self.has_markup |= other.has_markup


class Trial(NamedTuple):
    subject: Subject
    tests: list[Test]

    def on(self, page: Page) -> Evidence:
        subject, evidence = self.subject, Evidence()
        nodes = found(page, subject.path)
        evidence.per_page[len(nodes)] += 1
        if subject.record:
            evidence.per_record.update(len(matches(page, subject.selector, at)) for at in found(page, subject.record))
        evidence.has_lone_companion = bool(subject.companion and not nodes and found(page, subject.companion))
        values = {reads: [_read(page, node, reads) for node in nodes] for reads in ("text", "own-text", "href")}
        evidence.is_list = len(set(values["text"])) > 1 or evidence.per_record.total() > 2
        evidence.has_markup = values["text"] != values["own-text"]
        for test in self.tests:
            if failures := sum(not test.form.holds(each, page) for each in values[test.reads]):
                evidence.failed[test] = failures
                evidence.failed_widely.update([test] * (2 * failures >= len(nodes)))
            if not nodes and isinstance(test.form, Stated) and test.form.texts(page):
                evidence.unshown.add(test)
        return evidence


def trial(subject: Subject, sample: Sequence[Page]) -> Trial:
    seen = [(page, node) for page in sample for node in found(page, subject.path)]
    some = seen[:: 1 + len(seen) // 4]
    rivals = [(page, *each) for page, node in some for each in _neighbours(page, node, subject.path)]

    def values(reads: str) -> set[str]:
        return {_read(page, node, reads) for page, node in seen} - {""}

    def power(form: Form) -> float:
        refused = sum(weight for page, text, weight in rivals if not form.holds(text, page))
        return refused / (sum(weight for _, _, weight in rivals) or 1)

    tests = []
    for reads in ("own-text", "text"):
        if any(map(str.isalnum, "".join(texts := values(reads)))):
            is_free = subject.is_listed and len(texts) > _FEW_VALUES
            forms = list(headline_forms(texts) if subject.is_headline else text_forms(texts, _label(*seen[0]), is_free))
            forms += [form for key in _keys(some) for form in stated_forms(key, texts, bool(subject.signs["list"]))]
            if reads == "own-text" and not subject.signs["list"]:
                page, node = seen[0]
                forms += number_forms(_read(page, node, reads), describe(page, node).words, page)
            tests += [Test(reads, form, power(form)) for form in forms]
    if subject.record and (links := values("href")):
        tests += [Test("href", form, form.kind == "shape") for form in link_forms(links)]
    return Trial(subject, tests)


def _keys(seen: list[tuple[Page, RawNode]]) -> list[Key]:
    """Those that state most of the values. A key that is named like the field is no coincidence."""
    keys = Counter(key for page, node in seen for key in keys_stating(page, page.text(node)) if not key.is_aside)
    page, node = seen[0]
    words = describe(page, node).nearby_words

    def preference(key: Key) -> tuple[int, bool, bool, int, str]:
        return -keys[key], not any(word in str(key).lower() for word in words), not key.path, len(key.path), str(key)

    usual = (key for key, count in keys.items() if 2 * count >= len(seen) and str(key).isprintable())
    return sorted(usual, key=preference)[:_MOST_KEYS]


def _label(page: Page, node: RawNode) -> str:
    label, shown = describe(page, node).label, text_before(page, node)
    return shown if label and shown.startswith(label) and shown.isprintable() else label


def _neighbours(page: Page, node: RawNode, path: str) -> Iterator[tuple[str, float]]:
    """The nearer a text is, the more it weighs."""
    texts, number, tree = text_nodes(page), page.order.number, page.tree
    start = bisect_left(texts, number[node], key=number.__getitem__)
    own = set(found(page, path))
    for side in (reversed(texts[max(start - 12, 0) : start]), texts[start : start + 12]):
        others = [each for each in side if each not in own and own.isdisjoint(tree.ancestors(each))]
        yield from ((page.text(each), 1 / place) for place, each in enumerate(others[:_NEIGHBOURS], 1))


def _read(page: Page, node: RawNode, reads: str) -> str:
    if reads == "href":
        return (page.tree.attribute(node, "href") or "") if page.tree.is_element(node) else ""
    return page.text(node) if reads == "text" else own_text(page.tree, node)
