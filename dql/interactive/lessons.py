"""Learns the Record tool's fields from their examples."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from dql.api.learning import sampled
from dql.dom.describe import css_path
from dql.dom.page import Page
from dql.dom.text import collapse
from dql.dom.tree import RawNode
from dql.interactive.confined import ConfinedSession
from dql.interactive.revision import Column, Written
from dql.language.errors import Error
from dql.learn.examples.given import Example, Label, checked_label, items_of, node_of
from dql.learn.examples.induction import Learnt, from_examples
from dql.learn.examples.records import row_round
from dql.learn.examples.repeats import nearest_like
from dql.learn.examples.sample import Sample
from dql.learn.reading import Reading

Lesson = dict[str, Any]


class Field(NamedTuple):
    key: str
    name: str
    examples: list[tuple[str, Any]]  # Each page's name, and a value as in an examples file.
    is_changed: bool  # Its examples are, since it was last learnt.
    is_faulty: bool  # They were refused then.


def learnt(
    session: ConfinedSession, fields: Sequence[Field], repeats: bool, old: Written
) -> tuple[Written, dict[str, Lesson]]:
    """What to write, and how each field that was learnt fares. One that fails stays as it was written."""
    changed = [each for each in fields if each.is_changed]
    # The rows depend on all the fields. Otherwise each stands alone, so that one click changes no other.
    classes = (
        [[each for each in fields if each.is_changed or not each.is_faulty]] if repeats else [[e] for e in changed]
    )
    where = old.where if fields else ""
    lessons: dict[str, Lesson] = {}
    for together in classes if changed else ():
        try:
            result = _learnt(session, together, repeats, old.where)
        except Error as error:
            session.raise_if_superseded()
            lessons |= {each.key: {"problem": explained(error)} for each in together if each.is_changed}
            continue
        where = result.where
        concerned = (each for each in together if each.is_changed or where != old.where)
        lessons |= {each.key: lesson_of(result, each.name) for each in concerned}
    columns = {}
    for field in fields:
        before = old.columns.get(field.key)
        if expression := lessons.get(field.key, {}).get("expression") or (before and before.expression):
            columns[field.key] = Column(field.name, expression)
    return Written(columns, where), lessons


def explained(error: Error) -> dict[str, Any]:
    return {"message": error.message, "hints": error.hints}


def lesson_of(result: Learnt, name: str) -> Lesson:
    if name in result.refused:
        return {"problem": explained(result.refused[name])}
    if name in result.contradictions:
        return {"problem": {"message": result.contradictions[name], "hints": ["withdraw the one that is wrong"]}}
    field = next(each for each in result.fields if each.name == name)
    doubts = [
        {"doc": doc, "reason": ", ".join(own)}
        for doc, reason in result.label_next
        if (own := [each for each in reason.split(", ") if f" {name} " in f" {each} " or each == "no records"])
    ]
    notes = [note for note in result.notes if note.startswith(f"{name} ")]
    return field._asdict() | {"doubts": doubts, "notes": notes}


def _learnt(session: ConfinedSession, fields: Sequence[Field], repeats: bool, where: str) -> Learnt:
    given = [(doc, each.name, checked_label(each.name, value)) for each in fields for doc, value in each.examples]
    if not any(label for _, _, label in given):
        raise Error("there is no value to learn from", None, "press Correct, and click one in the page")
    for doc, _, _ in given:
        session.require(doc)
    with sampled(None, [doc for doc, _, _ in given], session) as (sample, use):
        rows = _records(sample, given, where) if repeats else ((doc, {name: label}) for doc, name, label in given)
        return from_examples(sample, list(rows), repeats, use)


def _records(sample: Sample, given: list[tuple[str, str, Label]], where: str) -> Iterator[tuple[str, dict[str, Label]]]:
    """The rows are learnt from the first record, so it gets every field that it can: one that was picked in another
    item of the page by its like in this one."""
    first_doc, _, label = next(each for each in given if each[2])
    page = sample.named[first_doc]
    anchor = _node(page, label)
    first: dict[str, Label] = {}
    likes: dict[str, Label] = {}
    others = []
    for doc, name, label in given:
        node = _node(page, label) if doc == first_doc else None
        if node is None or anchor is None:
            is_in_first = doc == first_doc
        else:
            like = nearest_like(page, node, anchor)
            row = row_round(page, where, node) if where else None
            is_in_first = like == node and (row is None or row == row_round(page, where, anchor))
            if like != node and isinstance(label, Example) and (example := _same_of(page, label, like)):
                likes[name] = example
        if is_in_first:
            first[name] = label
        else:
            others.append((doc, {name: label}))
    yield first_doc, likes | first
    yield from others


def _same_of(page: Page, example: Example, like: RawNode) -> Example | None:
    """What the example takes from its node, taken from a like one."""
    reading = Reading("", example.attribute)
    whole, text = (collapse(reading.text(page, each) or "") for each in (node_of(page, example), like))
    before, _, after = whole.partition(example.text)
    text = text.removeprefix(before).removesuffix(after).strip()
    return example._replace(node=css_path(page, like), text=text) if text else None


def _node(page: Page, label: Label) -> RawNode | None:
    with suppress(Error):  # Learning says so, for the field that it concerns.
        return next((node_of(page, each) for each in items_of(label) if each.node), None)
    return None
