"""The signs that a field is data which a scraper reads. benchmarks/fit_suggest.py fits their weights."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence

from dql.dom.page import Page
from dql.dom.text import own_text
from dql.dom.tree import RawNode
from dql.learn.features.description import describe
from dql.learn.features.labels import looks_like_label
from dql.learn.features.statements import is_stated, statements
from dql.learn.features.texts import comparable
from dql.learn.features.weights import Features, probability
from dql.learn.features.wording import DATA, ESSENTIAL, OPTIONAL, found, words_in

PROSE = 80  # Characters.
_MONEY = re.compile(r"[$£€¥₹] ?[0-9][0-9.,]*|[0-9][0-9., ]* ?[$£€¥₹]")
_CODE = re.compile(r"[0-9]{6}")
_PEOPLE = frozenset(["author", "byline", "brand"])
_PROSE_WORDS = frozenset("bio body content description excerpt instruction note notes step summary".split())
_MAIN_SHARE = 0.2  # Of a page's text, in its main list.
_MOST_PAGES, _MOST_NODES = 3, 4  # That are described, of a field's matches.


def worth_of(signs: Features) -> float:
    """From 0 to 1. Most labelled values are stated in structured data, so a second model judges without that."""
    return (probability("suggest-data", signs) + probability("suggest-shown", shown_signs(signs))) / 2


def shown_signs(signs: Features) -> Features:
    return {name: value for name, value in signs.items() if "state" not in name}


def field_signs(path: str, record: str, sample: Sequence[Page]) -> Features:
    seen = [(page, nodes) for page in sample if (nodes := found(page, path))]
    some = [(page, node) for page, nodes in seen[:_MOST_PAGES] for node in nodes[:: 1 + len(nodes) // _MOST_NODES]]
    signs: Counter[str] = Counter()
    for page, node in some:
        signs.update(_node_signs(page, node, record))
    contents = {tuple(map(page.text, nodes)) for page, nodes in seen}
    page, nodes = seen[0]
    values = set(map(page.text, nodes))
    words, whole = set(words_in(path)), len(page.text(page.tree.root))
    bulk = sum(len(page.text(each)) for each in found(page, record or path))
    return {name: count / len(some) for name, count in signs.items()} | {
        "named as data": not DATA.isdisjoint(words),
        "named as essential": not ESSENTIAL.isdisjoint(words_in(path.rpartition(" ")[2])[-1:]),
        "named as optional": not OPTIONAL.isdisjoint(words),
        "named as a maker": not _PEOPLE.isdisjoint(words),
        "named as a price": "price" in words and any(map(str.isdigit, page.text(nodes[0]))),
        "by an outer name": ">" in path.removeprefix(f"{record} "),
        "named as prose": not _PROSE_WORDS.isdisjoint(words),
        "h1": describe(page, nodes[0]).tag == "h1",
        "record has a link": bool(record) and len(found(page, f"{record} a[href]")) >= len(found(page, record)),
        "by its label": ":" in path,
        "in a record": bool(record),
        "list": len(values) > 1,
        "one value repeated": len(nodes) > 2 and len(values) == 1,
        "main": bulk > _MAIN_SHARE * whole,
        "body text": len(nodes) > 2 and signs["paragraph"] > len(some) / 3 and bulk > _MAIN_SHARE * whole,
        "share of its record": sum(len(page.text(each)) for each in nodes) / (bulk or 1) * bool(record),
        "record has a price": bool(record) and any(_MONEY.search(page.text(each)) for each in found(page, record)[:3]),
        "varies": len(contents) > 1,
        "constant": math.log(len(seen)) * (len(contents) == 1),
        "missing": 1 - len(seen) / len(sample),
    }


def _node_signs(page: Page, node: RawNode, record: str) -> Features:
    about = describe(page, node)
    if about.is_in_frame:
        return {"in the frame": 1, "stated": is_stated(page, about.text)}
    text, stated = about.text, is_stated(page, about.text)
    parent = page.tree.parent(about.element)
    is_slight = len(text) < 3  # Small numbers are in the metadata by chance.
    return {
        "headline": about.is_headline,
        "stated": stated and not is_slight,
        "stated, slight": stated and is_slight,
        "stated in schema": any(key.source == "schema" and not key.is_aside for key in about.keys),
        "within a statement": not stated and len(text) > 8 and _is_within_statement(page, text),
        "record is stated": bool(record) and _is_within_statement(page, page.text(parent)),
        "money": bool(_MONEY.fullmatch(text)),
        "code": len(text) < PROSE and bool(_CODE.search(text)),
        "length": math.log(len(text) + 1) / 4,
        "prose": len(text) >= PROSE,
        "paragraph": len(text) >= PROSE and about.tag == "p",
        "heading": about.tag in ("h1", "h2", "h3", "h4") and not about.is_headline,
        "link": about.tag == "a",
        "labelled": bool(about.label),
        "is a label": not about.is_headline and looks_like_label(page, node),
        "mostly others' text": 2 * len(own_text(page.tree, node)) < len(text),
        "hidden": not about.is_shown,
        "just after the heading": about.heading != "" and about.heading in map(page.text, found(page, "h1")),
    }


def _is_within_statement(page: Page, text: str) -> bool:
    """By its letters and digits, as a list's items are shown with bullets and stated with brackets."""

    def letters(text: str) -> str:
        return re.sub(r"\W+", "", comparable(text)).casefold()

    def everything() -> str:
        return " ".join(letters("".join(texts)) for key, texts in statements(page).items() if not key.is_aside)

    return len(wanted := letters(text)) > 4 and wanted in page.remember(_is_within_statement, everything)
