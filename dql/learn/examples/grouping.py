"""Sorts examples that were picked one at a time into records."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from dql.dom.describe import css_path
from dql.dom.page import Page
from dql.dom.text import collapse
from dql.dom.tree import RawNode
from dql.language.errors import Error
from dql.learn.examples.given import Example, Label, items_of, node_of
from dql.learn.examples.records import row_round
from dql.learn.examples.repeats import nearest_like
from dql.learn.examples.sample import Sample
from dql.learn.reading import Reading

Given = list[tuple[str, str, Label]]  # Each example's page, field and value.


def as_records(sample: Sample, given: Given, where: str) -> Iterator[tuple[str, dict[str, Label]]]:
    """The rows are learnt from the first record, so a field that was picked in another item joins it by its like."""
    first_doc, first_name, label = next(each for each in given if each[2])
    page = sample.named[first_doc]
    anchor = first_node(page, label)
    first: dict[str, Label] = {}
    likes: dict[str, Label] = {}
    others = []
    for doc, name, label in given:
        node = first_node(page, label) if doc == first_doc else None
        if node is None or anchor is None:
            is_in_first = doc == first_doc
        else:
            like = nearest_like(page, node, anchor)
            if like == anchor and name != first_name:  # Two fields side by side, which only look like two items.
                like = node
            row = row_of(page, where, node)
            is_in_first = like == node and row in (None, node, row_of(page, where, anchor))
            if like != node and isinstance(label, Example) and (example := _same_of(page, label, like)):
                likes[name] = example
        if is_in_first:
            first[name] = label
        else:
            others.append((doc, {name: label}))
    yield first_doc, likes | first
    yield from others


def row_of(page: Page, where: str, node: RawNode) -> RawNode | None:
    """A row whose text is all in the node stands for it, as it has room for no other field."""
    row = row_round(page, where, node)
    if row is None or not page.order.is_within(node, row):
        return None
    return node if page.text(node) and page.text(row) == page.text(node) else row


def _same_of(page: Page, example: Example, like: RawNode) -> Example | None:
    """What the example takes from its node, taken from a like one."""
    reading = Reading("", example.attribute)
    whole, text = (collapse(reading.text(page, each) or "") for each in (node_of(page, example), like))
    before, _, after = whole.partition(example.text)
    text = text.removeprefix(before).removesuffix(after).strip()
    return example._replace(node=css_path(page, like), text=text) if text else None


def first_node(page: Page, label: Label) -> RawNode | None:
    with suppress(Error):  # Learning says so, for the field that it concerns.
        return next((node_of(page, each) for each in items_of(label) if each.node), None)
    return None
