"""The part of a query's result that belongs to one page."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import dql
from dql.execution.results import Rows
from dql.interactive.aggregates import aggregates
from dql.interactive.explorer import Explorer
from dql.interactive.origin import Origin, Place
from dql.language import syntax
from dql.language.syntax import Expression, Select, call, literal, operation
from dql.language.writing import unaliased
from dql.output.cells import Cells, text_batches, texts
from dql.workbench.typed import Typed

_NO_PAGE = "rows that sum up several pages belong to none, so they are left out"


def stays_in_page(select: Select) -> bool:
    """Whether it gives a page the same rows when it runs on that page alone."""

    def has_doc(keys: tuple[Expression, ...]) -> bool:
        meant = (unaliased(key, select.items) for key in keys)
        return any(isinstance(key, syntax.Reference) and key.name.lower() == "doc" for key in meant)

    nodes = list(select.walk())
    return (
        not (select.distinct or select.limit or select.offset)
        and (select.group is None or has_doc(select.group))
        and all(has_doc(node.partition) for node in nodes if isinstance(node, syntax.Window))
        and not any(isinstance(node, syntax.Expansion) for node in nodes)  # Its columns come from every page.
    )


def placed_rows(session: dql.ConfinedSession, stream: Rows, doc: str | None) -> Iterator[tuple[Cells, Place]]:
    """A stream's rows as text. With `doc`, only those that belong to it."""
    assert stream.provenance
    origin = Origin(stream.provenance, Explorer(session))
    rows = (row for batch in text_batches(stream) for row in batch)
    for number, (cells, owner) in enumerate(zip(rows, origin.documents(), strict=False), 1):
        if doc in (None, owner):
            yield cells, origin.place(number)
        elif owner is None and _NO_PAGE not in stream.notes:
            stream.notes.append(_NO_PAGE)


def outlines(session: dql.ConfinedSession, typed: Typed, doc: str) -> list[dict[str, Any]]:
    """The marks of the matches that HAVING and QUALIFY keep. Those of an ASSERT also say whether it `holds` there."""
    select = typed.select
    marks = [mark._asdict() for mark in session.marks(select, doc)]
    if marks and (select.having or select.qualify):
        kept = _kept(session, select, doc)
        marks = [mark for mark in marks if mark["ordinal"] in kept]
    if marks and typed.assertion:
        with closing(session.select(select, doc if stays_in_page(select) else None)) as stream:
            failing = {place.ordinal for cells, place in placed_rows(session, stream, doc) if cells[-1] != "true"}
        marks = [mark | {"holds": failing.isdisjoint([None, mark["ordinal"]])} for mark in marks]
    return marks


def _kept(session: dql.ConfinedSession, select: Select, doc: str) -> set[int]:
    ordinal = syntax.built_in(select.span, "#ordinal")
    is_here = operation("=", syntax.built_in(select.span, "doc"), literal(doc))
    ordinals = call("if", is_here, operation("LIST", ordinal), literal(None))
    if select.group is not None or select.having or aggregates(select):
        ordinals = call("list", ordinal).replace(condition=is_here)
    items = (*select.items, syntax.Item(select.span, ordinals, "#kept"))
    asked = select.replace(items=items, distinct=False, order=(), limit=None, offset=None)
    stream = session.select(asked, doc if stays_in_page(asked) else None)
    return {int(each) for batch in texts(stream, 'unnest("#kept")') for each in batch}
