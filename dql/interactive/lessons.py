"""Learns the Record tool's fields from their examples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from dql.api.learning import sampled
from dql.dom.page import Page
from dql.interactive.confined import ConfinedSession
from dql.interactive.revision import Column, Written
from dql.language.errors import Error
from dql.language.parser import parse_as_written, parse_selector
from dql.language.printer import unparse
from dql.language.syntax import PageValue, braces
from dql.language.tree import Syntax
from dql.learn.examples.given import Example, checked_label, items_of
from dql.learn.examples.grouping import Given, as_records, first_node, row_of
from dql.learn.examples.induction import Learnt, from_examples
from dql.learn.examples.records import row_round
from dql.learn.examples.repeats import lists_holding
from dql.learn.examples.sightings import sightings_of
from dql.learn.reading import Unit

Lesson = dict[str, Any]


class Field(NamedTuple):
    key: str
    name: str
    examples: list[tuple[str, Any]]  # Each page's name, and a value as in an examples file.
    is_changed: bool  # Its examples are, since it was last learnt.
    stands_apart: bool  # They were refused then, or are of the page and not of its records.


def learnt(
    session: ConfinedSession, fields: Sequence[Field], repeats: bool, old: Written
) -> tuple[Written, dict[str, Lesson]]:
    """What to write, and how each field that was learnt fares. One that fails stays as it was written.

    A field is learnt alone, so that one click changes no other, unless the records must be found anew.
    """
    changed = [each for each in fields if each.is_changed]
    settled = [each for each in fields if not (each.is_changed or each.stands_apart)]
    where = old.where if repeats and fields else ""
    lessons: dict[str, Lesson] = {}
    for together in [changed] if repeats and changed else [[each] for each in changed]:
        try:
            if repeats:
                where, lessons = _of_records(session, together, settled, where)
            else:
                lessons[together[0].key] = lesson_of(_of_pages(session, together), together[0].name)
        except Error as error:
            session.raise_if_superseded()
            lessons |= {each.key: {"problem": explained(error)} for each in together}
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
        {"doc": doc, "reason": ", ".join(_nameless(each, name) for each in own)}
        for doc, reason in result.label_next
        if (own := [each for each in reason.split(", ") if f" {name} " in f" {each} " or each == "no records"])
    ]
    notes = [_nameless(note, name) for note in result.notes if note.startswith(f"{name} ")]
    return field._asdict() | {"doubts": doubts, "notes": notes}


def _nameless(remark: str, name: str) -> str:
    """It is shown under its field, whose name may change."""
    if remark == f"no {name}":
        return "no value"
    return f"it{remark[len(name) :]}" if remark.startswith(f"{name} ") else remark.removesuffix(f" for {name}")


def _given(session: ConfinedSession, fields: Sequence[Field]) -> Given:
    given = [(doc, each.name, checked_label(each.name, value)) for each in fields for doc, value in each.examples]
    if not any(label for _, _, label in given):
        raise Error("there is no value to learn from", None, "press Correct, and click one in the page")
    for doc, _, _ in given:
        session.require(doc)
    return given


def _of_pages(session: ConfinedSession, fields: Sequence[Field]) -> Learnt:
    given = _given(session, fields)
    with sampled(None, [doc for doc, _, _ in given], session) as (sample, use):
        return from_examples(sample, [(doc, {name: label}) for doc, name, label in given], False, use)


def _of_records(
    session: ConfinedSession, changed: list[Field], settled: list[Field], where: str
) -> tuple[str, dict[str, Lesson]]:
    """The records stay as they are if they hold the new examples, or if no others would."""
    given = _given(session, changed)
    with sampled(None, [doc for doc, _, _ in given], session) as (sample, use):
        pointed = ((sample.named[doc], first_node(sample.named[doc], label)) for doc, _, label in given)
        nodes = [(page, node) for page, node in pointed if node is not None]
        has_rows = bool(settled and where)
        if not (has_rows and all(row_of(page, where, node) not in (None, node) for page, node in nodes)):
            fields = [*settled, *changed]
            try:
                result = _with_new_records(session, fields, settled, where)
            except Error:
                is_near = all(row_round(page, where, node) is not None for page, node in nodes)
                is_listed = any(lists_holding(page, node) for page, node in nodes)
                if not nodes or (where and not has_rows) or (has_rows and is_listed and not is_near):
                    raise
                if not is_near:  # Before there are records, too: a listing's heading is often picked first.
                    result = _of_pages(session, changed)
                    return where, {each.key: _for_each_record(lesson_of(result, each.name)) for each in changed}
            else:
                concerned = (each for each in fields if each.is_changed or result.where != where)
                return result.where, {each.key: lesson_of(result, each.name) for each in concerned}
        result = from_examples(sample, [(doc, {name: label}) for doc, name, label in given], True, use, where)
    return where, {each.key: lesson_of(result, each.name) for each in changed}


def _with_new_records(session: ConfinedSession, fields: list[Field], settled: list[Field], where: str) -> Learnt:
    given = _given(session, fields)
    with sampled(None, [doc for doc, _, _ in given], session) as (sample, use):
        for doc, name, label in _given(session, settled) if settled else ():
            if not all(_is_still_there(sample.named[doc], each) for each in items_of(label)):
                raise Error(
                    f"{doc} has changed since {name} was picked on it", None, "withdraw or correct that example"
                )
        return from_examples(sample, list(as_records(sample, given, where)), True, use)


def _is_still_there(page: Page, example: Example) -> bool:
    try:
        return bool(sightings_of(Unit(page), example))
    except Error:
        return False


def _for_each_record(lesson: Lesson) -> Lesson:
    """A value of the whole page, read from within a record."""

    def from_page(node: Syntax) -> Syntax:
        if not isinstance(node, PageValue):
            return node
        first, *others = node.hops or braces(parse_selector(":root"), "first").hops
        return node.replace(hops=(first.replace(axis="page"), *others))

    if "expression" not in lesson:
        return lesson
    expression = unparse(parse_as_written(lesson["expression"]).transformed(from_page))
    notes = [*lesson["notes"], "it is in no repeated item, so it is read from the whole page"]
    return lesson | {"expression": expression, "notes": notes, "isOfPage": True}
