"""Selectors for an element that has been found again. None rests on what only its own page has."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from dql.checks.engines.probes import Probe
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language import css
from dql.language.parser import parse_selector
from dql.learn.candidates import Candidate, candidates
from dql.learn.drift.layout import Layout, fingerprint
from dql.learn.features.names import NAMING_ATTRIBUTES
from dql.learn.features.topics import topics_of
from dql.learn.features.wording import DATA, words_in
from dql.learn.matching import matches

_FIRST_OF_SEVERAL = 1.5  # These add to a candidate's cost.
_LABEL = 0.5
_UNPROVEN_LABEL = 3.0
_NARROWED = 1.0
_WITH_BLANKS = 3.0
_MOST_TRIED = 100
_MOST_KEPT = 8
_LONGEST_HEADING = 3  # Words, in a text that may be the template's own.
_STEADY_ATTRIBUTES = frozenset([*NAMING_ATTRIBUTES, "rel", "role", "type", "itemtype"])
# Publishing systems put a post's own terms and number in classes such as these.
_TERM = re.compile(r"(?:tag|category|post_tag|term)-.+|(?:.*[_-])?[0-9]{3,}(?:[_-].*)?|[A-Za-z]+[0-9]{4,}")


def repairs(layout: Layout, numbers: Sequence[int], is_plural: bool, template: frozenset[int], old: Probe) -> list[str]:
    """Those for just these nodes, in the old selector's language, the sturdiest first."""
    if not old.call:
        return selectors_for(layout, numbers, template, is_plural)
    from dql.learn.drift.spider_repair import respelt, to_read  # Late, as it loads parsel.

    if not (nodes := to_read(layout.page, [layout.nodes[number] for number in numbers], old.call)):
        return []
    proposed = ranked(layout.page, nodes[0], layout.page.tree.document, template)
    return list(islice(respelt(layout.page, nodes, proposed, old.call, old.is_bare), _MOST_KEPT // 2))


def selectors_for(
    layout: Layout, numbers: Sequence[int], template: frozenset[int], is_plural: bool = False
) -> list[str]:
    """`template` holds the marks that most old pages share."""
    page, nodes = layout.page, [layout.nodes[number] for number in numbers]
    is_single = len(nodes) == 1 and not is_plural
    exact: list[Candidate] = []
    for selector, cost, _ in _proposed(page, nodes[0], page.tree.document, template, is_single):
        if (found := list(matches(page, selector))) == nodes:
            exact.append(Candidate(selector, cost))
        elif is_single:
            exact.append(Candidate(selector + ":first", cost + _FIRST_OF_SEVERAL))
        elif len(found) > len(nodes) and [each for each in found if page.text(each)] == nodes:
            exact.append(Candidate(selector, cost + _WITH_BLANKS))
        if len(exact) == 2 * _MOST_KEPT or (exact and cost > exact[0].cost + _UNPROVEN_LABEL + _NARROWED):
            break
    return [each.selector for each in sorted(exact, key=lambda each: each.cost)[:_MOST_KEPT]]


def ranked(page: Page, node: RawNode, scope: RawNode, template: frozenset[int]) -> list[str]:
    """Selectors that have the node among their matches in the scope, the sturdiest first."""
    return [each.selector for each in sorted(_proposed(page, node, scope, template, False), key=lambda each: each.cost)]


def _proposed(page: Page, node: RawNode, scope: RawNode, template: frozenset[int], first: bool) -> Iterator[Candidate]:
    layout = Layout.of(page)
    content = set(
        words_in(" ".join([layout.title, layout.text(layout.headline)[:200], page.text(node)[:200]]).replace("=", " "))
    )
    is_bare = not first and page.tree.is_element(node) and page.tree.attribute(node, "class") is None
    for selector, cost, label in islice(candidates(page, node, scope, first=first), _MOST_TRIED):
        is_proven = not label or label[-1] in ":：" or fingerprint(label) in template
        if not (is_proven or _is_heading(label, content)) or _is_made_from(content, selector):
            continue
        cost += (_LABEL if is_proven else _UNPROVEN_LABEL) * bool(label)
        yield Candidate(selector, cost)
        if is_bare:  # A text's paragraphs have no class, and the notes and adverts among them have.
            yield Candidate(selector + ":not([class])", cost + _NARROWED)


def _is_heading(label: str, content: set[str]) -> bool:
    """Words such as `Ingredients`, which name a field."""
    words = words_in(label)
    return len(words) <= _LONGEST_HEADING and not any(map(str.isdigit, label)) and bool(topics_of(set(words) - content))


def _is_made_from(content: set[str], selector: str) -> bool:
    """Whether it has a name or value made from the page's number or terms, or from the words in `content`."""
    for part in parse_selector(selector).walk():
        if isinstance(part, css.Class | css.Id):
            name, is_free = part.name, isinstance(part, css.Id)
        elif isinstance(part, css.Attribute) and part.operator:
            name, is_free = part.value, part.name not in _STEADY_ATTRIBUTES
            if is_free and (" " in name or any(map(str.isdigit, name))):
                return True
        else:
            continue
        words = {word for word in words_in(name) if len(word) > 2}
        own = {word for word in words & content if word not in DATA and not topics_of([word])}
        if (
            (_TERM.fullmatch(name[:100]) and not _names_a_part(name))
            or len(own) > 1
            or (own and (is_free or own == words))
        ):
            return True
    return False


def _names_a_part(name: str) -> bool:
    """Such as `tag-list`, or `text-gray-500`."""
    return name.endswith(("-list", "-link", "-links", "-item", "-name", "-label", "-title", "00")) or "__" in name
