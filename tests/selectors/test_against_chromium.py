"""Generated selectors on generated and real pages, in DQL and in Chromium.

DQL_SEED picks other selectors and pages, and DQL_SCALE multiplies their number.
"""

import gzip
import random
import re
from itertools import zip_longest

import pytest

from dql.dom.browser import BrowserTree
from dql.dom.page import Page
from dql.language import css
from dql.language.errors import QueryError
from dql.language.parser import parse_selector
from dql.selectors.browser import BrowserDialect
from dql.selectors.compile import compile_selectors
from dql.selectors.filters import Filter
from dql.selectors.matcher import Matcher
from dql.sources.document import Document
from tests.support.chromium import ask_chromium
from tests.support.generated import SCALE, SEED, STATES, RandomSelectors, random_page


@pytest.fixture
def dice():
    return random.Random(SEED)


class OwnDialect(BrowserDialect):
    """Leaves the tree single compounds only, so that DQL evaluates every combinator and inner selector."""

    def is_native(self, part):
        if isinstance(part, css.PseudoClass) and part.selectors:
            return False
        return not _is_universal(part) and super().is_native(part)

    def filter(self, part):
        return Filter(lambda _, nodes: nodes) if _is_universal(part) else super().filter(part)


def _is_universal(part):
    return isinstance(part, css.Tag) and part.name is None and part.namespace != ""


def _with_universals(selectors):
    def widened(compound):
        return compound.replace(parts=(*compound.parts, css.Tag(compound.span, None)))

    options = (option.replace(compounds=tuple(map(widened, option.compounds))) for option in selectors.options)
    return selectors.replace(options=tuple(options))


def answers(page, elements, text, scope):
    """By the native path and by DQL's own; None where the selector is refused."""
    try:
        selectors = parse_selector(text)
        matchers = [compile_selectors(selectors, "browser", relative=scope is not None)]
    except QueryError:
        return [None]
    matchers.append(Matcher(_with_universals(selectors), OwnDialect()))
    start = page.tree.document if scope is None else elements[scope]
    number = page.remember("numbers", lambda: {element: n for n, element in enumerate(elements)})
    found = [list(matcher.all(page, start)) for matcher in matchers]
    assert [matcher.first(page, start) for matcher in matchers] == [next(iter(nodes), None) for nodes in found], text
    return [[number[node] for node in nodes] for nodes in found]


def differences(markups, make_questions, may_refuse=False):
    """A question is a selector and the number of its scope for DQL, then the same for Chromium."""
    pages = [Page(BrowserTree(markup), Document("page")) for markup in markups]
    questions = [make_questions(page.tree) for page in pages]
    jobs = [(markup, [each[2:] for each in asked]) for markup, asked in zip(markups, questions, strict=True)]
    found, matching = [], 0
    for page, asked, (tags, expected) in zip(pages, questions, ask_chromium(jobs), strict=True):
        elements = page.tree.select("*", page.tree.document)
        if (ours := [element.tag for element in elements]) != tags:
            at = next(n for n, (mine, theirs) in enumerate(zip_longest(ours, tags)) if mine != theirs)
            found.append(f"the trees differ: {ours[at - 3 : at + 3]} against Chromium's {tags[at - 3 : at + 3]}")
            continue
        for (text, scope, *_), theirs in zip(asked, expected, strict=True):
            matching += bool(theirs)
            ours = next((each for each in answers(page, elements, text, scope) if each != theirs), theirs)
            if ours != theirs and not (may_refuse and ours is None):
                found.append(_describe(text, ours, theirs, elements))
    assert matching > sum(map(len, questions)) / 50, "too few selectors match anything"
    return found


def _describe(text, ours, theirs, elements):
    if ours is None or theirs is None:
        return f"{text!r}: only {'DQL' if ours is None else 'Chromium'} refuses it"
    odd = min(set(ours) ^ set(theirs), default=0)
    tags = [node.html.partition(">")[0] + ">" for node in (elements[odd], *elements[odd].ancestors)]
    return f"{text!r}: only {'DQL' if odd in ours else 'Chromium'} matches {' in '.join(tags[:3])!r}"


def generated_pages(dice, count):
    return [random_page(dice) for _ in range(count * SCALE)]


def from_document(texts):
    return [(text, None, text, None) for text in texts]


def test_states_and_attributes(dice):
    def questions(tree):
        make = RandomSelectors(dice, tree)
        return from_document([*(f":{state}" for state in STATES), *(make.attribute() for _ in range(25))])

    assert differences(generated_pages(dice, 60), questions) == []


def test_whole_selectors(dice):
    def questions(tree):
        make = RandomSelectors(dice, tree)
        return from_document(make.selectors() for _ in range(80))

    assert differences(generated_pages(dice, 15), questions) == []


def test_selectors_from_an_element(dice):
    def questions(tree):
        make, elements = RandomSelectors(dice, tree), tree.select("*", tree.document)
        parents = [n for n, element in enumerate(elements) if element.select_one("* *") is not None]
        texts = [dice.choice(["", "", "> "]) + make.selector(depth=1) for _ in range(80)]
        # A selector that opens with :scope says for itself where it starts.
        texts = [text for text in texts if text.startswith(">") or ":scope" not in text]
        starts = [(text, dice.choice(parents[:8])) for text in texts]
        return [(text, start, f":scope {text}", start) for text, start in starts]

    assert differences(generated_pages(dice, 12), questions) == []


def test_selectors_beside_an_element(dice):
    def questions(tree):
        make, elements = RandomSelectors(dice, tree), tree.select("*", tree.document)
        texts = [dice.choice(["+ ", "~ "]) + make.selector(depth=1) for _ in range(80)]
        starts = [(text, dice.randrange(len(elements))) for text in texts if ":scope" not in text]
        # querySelectorAll looks only below its element, so Chromium gets the way from the root.
        return [(text, start, f"{_path(elements[start])} {text}", None) for text, start in starts]

    assert differences(generated_pages(dice, 8), questions) == []


def _path(element):
    if type(element.parent) is not type(element):
        return ":root"
    return f"{_path(element.parent)} > :nth-child({element.parent.select(':scope > *').index(element) + 1})"


def test_what_chromium_refuses_is_refused(dice):
    def questions(tree):
        make = RandomSelectors(dice, tree)
        texts = [make.damaged() for _ in range(150)]
        # Damage can leave one of DQL's own pseudo-classes.
        return from_document(text for text in texts if not re.search(r"(?i):(first|last|nth)(?![\w-])", text))

    # DQL refuses more than Chromium, which closes open brackets and drops what is invalid in :is().
    assert differences(generated_pages(dice, 8), questions, may_refuse=True) == []


def test_real_pages(dice, data):
    def questions(tree):
        make = RandomSelectors(dice, tree)
        return from_document([*(f":{state}" for state in STATES), *(make.selectors(depth=1) for _ in range(25))])

    paths = sorted(data.glob("news/pages/*.gz"))
    chosen = dice.sample(paths, min(6 * SCALE, len(paths)))
    markups = [gzip.decompress(path.read_bytes()).decode("utf-8-sig", "replace") for path in chosen]
    assert differences(markups, questions) == []
