"""What a click on a node can give: values, selectors and the essence round it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from dql.api.learning import sampled
from dql.dom.describe import css_path
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.interactive.confined import ConfinedSession
from dql.interactive.lessons import Lesson, lesson_of
from dql.interactive.revision import Column, Written
from dql.language.printer import unparse
from dql.learn.examples import essence
from dql.learn.examples.given import Example, Label, node_of
from dql.learn.examples.offers import Offer, offers, previews
from dql.learn.examples.ranking import selectors_for
from dql.learn.examples.records import row_round
from dql.learn.examples.repeats import lists_holding
from dql.learn.examples.subtrees import enclosing
from dql.learn.reading import Unit, Value, strings_of
from dql.util.text import clipped

_SELECTORS, _FOR_A_LIST = 4, 2
_SHOWN_LENGTH = 160


def offered(page: Page, element: RawNode, text: RawNode | None, where: str) -> list[dict[str, Any]]:
    return [_described(each) for each in offers(page, element, text, row_round(page, where, element))]


def previewed(session: ConfinedSession, doc: str, element: str, text: str, where: str) -> list[dict[str, Any]]:
    """The offers at these paths that can be learnt, each with its values on other rows."""
    session.require(doc)
    with sampled(None, [doc], session) as (sample, _):
        page = sample.named[doc]
        node = _at(page, element)
        row = row_round(page, where, node)
        found = offers(page, node, _at(page, text) if text else None, row)
        answers = []
        for offer, preview in zip(
            found, previews(sample, Unit(page, row), where * (row is not None), found), strict=True
        ):
            session.raise_if_superseded()
            if preview:
                column = Column(offer.name, unparse(preview.recipe.expression(preview.units)))
                samples = list(map(_shown, preview.samples))
                answers.append(_described(offer) | {"samples": samples, "query": Written({"": column}).query})
        return answers


def selectors(session: ConfinedSession, doc: str, path: str) -> list[dict[str, Any]]:
    """For the node, and for each list that it is in."""
    with sampled(None, [doc], session) as (sample, _):
        page = sample.named[doc]
        node = _at(page, path)
        groups = []
        for nodes in [[node], *lists_holding(page, node)]:
            ranked = selectors_for(sample, page, nodes, _FOR_A_LIST if len(nodes) > 1 else _SELECTORS)
            cards = [each._asdict() for each in ranked]
            groups += [{"size": len(nodes), "selectors": cards}] * bool(cards)
        return groups


def essence_of(session: ConfinedSession, ticks: Mapping[str, Sequence[str]]) -> tuple[Lesson, dict[str, str]]:
    """From the paths of each page's ticked strings. It also gives the path of the subtree that holds them."""
    for doc in ticks:
        session.require(doc)
    with sampled(None, ticks, session) as (sample, use):
        pages = {sample.named[doc]: paths for doc, paths in ticks.items()}
        subtrees = {page: enclosing(page, [[_at(page, each)] for each in paths])[0] for page, paths in pages.items()}
        lesson = lesson_of(essence.from_subtrees(sample, subtrees, use), essence.NAME)
        return lesson, {page.document.name: css_path(page, node) for page, node in subtrees.items()}


def _at(page: Page, path: str) -> RawNode:
    return node_of(page, Example(node=path))


def _described(offer: Offer) -> dict[str, Any]:
    size = len(offer.value) if isinstance(offer.value, list) else None
    return {
        "kind": offer.kind,
        "name": offer.name,
        "value": _as_given(offer.label),
        "shown": _shown(offer.value),
        "size": size,
    }


def _as_given(label: Label) -> Any:
    """As an examples file has it."""
    if isinstance(label, Example):
        return {key: value for key, value in label._asdict().items() if value}
    return label and list(map(_as_given, label))


def _shown(value: Value) -> str | None:
    return clipped(" · ".join(strings_of(value)), _SHOWN_LENGTH) if value else None
