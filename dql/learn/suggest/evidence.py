"""Tries what a sample hints at on every page, so that only what all bear out is asserted."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.text import own_text
from dql.dom.tree import RawNode
from dql.learn.features.wording import found
from dql.learn.matching import matches
from dql.learn.suggest.forms import PROSE, Form, Titled, link_forms, text_forms
from dql.learn.suggest.subjects import SOME_PAGES, Subject

_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")  # Scripts that put no spaces between words.


class Test(NamedTuple):
    reads: str  # own-text, text or href.
    form: Form

    @property
    def is_extra(self) -> bool:
        """It gets an assertion of its own, beside that on the form of the text."""
        return self.reads == "href" or isinstance(self.form, Titled)


@dataclass
class Evidence:
    """Of one page, or added up."""

    per_page: Counter[int] = field(default_factory=Counter)  # Pages, by their number of matches.
    per_record: Counter[int] = field(default_factory=Counter)
    failed: set[Test] = field(default_factory=set)  # By some match.
    failed_widely: set[Test] = field(default_factory=set)  # By half of the matches on some page.
    is_list: bool = False  # Some page has several values, and not just one value twice.
    has_lone_companion: bool = False

    def add(self, other: Evidence) -> None:
        self.per_page += other.per_page
        self.per_record += other.per_record
        self.failed |= other.failed
        self.failed_widely |= other.failed_widely
        self.is_list |= other.is_list
        self.has_lone_companion |= other.has_lone_companion


class Trial(NamedTuple):
    subject: Subject
    tests: list[Test]  # Strictest first.

    def on(self, page: Page) -> Evidence:
        subject, evidence = self.subject, Evidence()
        nodes = found(page, subject.path)
        evidence.per_page[len(nodes)] += 1
        if subject.record:
            evidence.per_record.update(len(matches(page, subject.selector, at)) for at in found(page, subject.record))
        evidence.has_lone_companion = bool(subject.companion and not nodes and found(page, subject.companion))
        evidence.is_list = len(set(map(page.text, nodes))) > 1 or evidence.per_record.total() > 2
        for test in self.tests:
            if failures := sum(not test.form.holds(_read(page, node, test.reads), page) for node in nodes):
                evidence.failed.add(test)
                evidence.failed_widely.update([test] * (2 * failures >= len(nodes)))
        return evidence


def trial(subject: Subject, sample: Sequence[Page]) -> Trial:
    """An element's own text comes first: it is what a spider's `::text` reads, and a new wrapper takes it away."""

    def values(reads: str) -> set[str]:
        return {_read(page, node, reads) for page in sample for node in found(page, subject.path)} - {""}

    tags = {page.tree.tag(node) for page in sample for node in found(page, subject.path)}
    own, whole = values("own-text"), values("text")
    # An editor's prose has other markup on each page.
    is_free = len(sample) < SOME_PAGES and max(map(len, whole), default=0) >= PROSE and not subject.is_headline
    is_own = any(map(str.isalnum, "".join(own))) and not (is_free and (tags != {"p"} or ">" in subject.selector))
    readings = {"own-text": own, "text": whole} if is_own else {"text": whole}
    tests = [Test(reads, form) for reads, seen in readings.items() for form in text_forms(seen, subject)]
    if subject.is_headline and all(" " in each and not _UNSPACED.search(each) for each in whole):
        tests.append(Test("text", Titled()))
    if subject.record and (links := values("href")):
        tests += [Test("href", form) for form in link_forms(links)]
    return Trial(subject, tests)


def _read(page: Page, node: RawNode, reads: str) -> str:
    if reads == "href":
        return (page.tree.attribute(node, "href") or "") if page.tree.is_element(node) else ""
    return page.text(node) if reads == "text" else own_text(page.tree, node)
