"""Writes changed fields into a query, and leaves alone all that was changed by hand."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dql.language import printer, syntax
from dql.language.errors import Error, Span
from dql.language.parser import parse, parse_as_written, parse_selector
from dql.language.syntax import NOWHERE, Item, Select

Edit = tuple[int, int, str]  # What takes the place of the text between two offsets.


class Column(NamedTuple):
    name: str
    expression: str

    @property
    def item(self) -> Item:
        return Item(NOWHERE, parse_as_written(self.expression), self.name)


class Written(NamedTuple):
    """What has been learnt, by each field's key."""

    columns: Mapping[str, Column]
    where: str = ""

    @property
    def query(self) -> str:
        items = tuple(column.item for column in self.columns.values())
        selectors = parse_selector(self.where) if self.where else None
        return printer.unparse(Select(NOWHERE, items, selectors=selectors), broken=False) if items else ""


def revised(text: str, old: Written, new: Written) -> str:
    """The text was `old`'s query, before any editing. It is written afresh if it is blank, or is of other rows."""
    if not text.strip() or not (old.columns or _takes_columns(text, new)):
        return new.query
    select = _select(text)
    items = {key: _named(select, column.name) for key, column in old.columns.items()}
    taken = [item for item in items.values() if item]
    edits: list[Edit] = []
    added = []
    for key, column in new.columns.items():
        before = old.columns.get(key)
        namesake = _named(select, column.name)
        if item := items.get(key) or (None if namesake in taken else namesake):
            edits += _for_item(select, item, before, column)
        elif not before or before.expression != column.expression:  # Else it was taken out by hand.
            added.append(_separator(select) + printer.unparse(column.item))
    gone = [
        n for n, item in enumerate(select.items) if any(item is items[key] for key in items.keys() - new.columns.keys())
    ]
    end = select.items[-1].span.end
    # An item is rewritten whole or in parts, and a part may have a name that is changing.
    edits = [
        edit
        for edit in edits
        if not any(each is not edit and each[0] <= edit[0] < edit[1] <= each[1] for each in edits)
    ]
    text = _applied(select.span.source.text, [*edits, (end, end, "".join(added))])
    for place in reversed(gone):
        if len((select := _select(text)).items) == 1:
            return ""
        text = _applied(text, [_without(select, place)])
    return _with_rows(text, new.where) if new.columns and new.where != old.where else text


def _select(text: str) -> Select:
    try:
        statements = parse(text).statements
    except Error as mistake:
        raise Error(f"the fields wait until the query is mended: {mistake.message}") from None
    if len(statements) != 1 or not isinstance(statements[0], Select):
        raise Error("the fields wait until the query is a SELECT again")
    return statements[0]


def _takes_columns(text: str, new: Written) -> bool:
    try:
        return not (_select(text).selectors or new.where)
    except Error:
        return False


def _named(select: Select, name: str) -> Item | None:
    return next((item for item in select.items if (item.alias or "").lower() == name.lower()), None)


def _for_item(select: Select, item: Item, old: Column | None, new: Column) -> Iterator[Edit]:
    if not old or old.expression != new.expression:
        learnt, before = new.item.expression, old and old.item.expression
        parts = [node for node in item.expression.walk() if node == before]
        if not parts or parts == [item.expression]:
            yield _over(item.expression.span, printer.unparse(learnt))
        else:
            inner = syntax.Brackets(NOWHERE, learnt) if isinstance(learnt, syntax.Operation) else learnt
            yield from (_over(node.span, printer.unparse(inner)) for node in parts)
    if item.alias != new.name:
        yield item.expression.span.end, item.span.end, f" AS {printer.name(new.name)}"
        own = set(map(id, item.walk()))
        uses = (node for node in select.walk() if isinstance(node, syntax.Reference) and id(node) not in own)
        yield from (
            _over(use.span, printer.name(new.name)) for use in uses if use.name.lower() == str(item.alias).lower()
        )


def _separator(select: Select) -> str:
    """Where the last item has a line of its own, so has the next."""
    last = select.items[-1].span
    _, newline, indent = last.source.text[: last.start].rpartition("\n")
    return f",\n{indent}" if newline and not indent.strip() else ", "


def _without(select: Select, place: int) -> Edit:
    item = select.items[place]
    if place == len(select.items) - 1:
        return select.items[place - 1].span.end, item.span.end, ""
    return item.span.start, select.items[place + 1].span.start, ""


def _with_rows(text: str, where: str) -> str:
    select = _select(text)
    if select.selectors and where:
        return _applied(text, [_over(select.selectors.span, where)])
    if select.condition and not where:
        raise Error("the fields wait until the AND is taken out of the query, as it needs repeated items")
    other_rows = select.replace(selectors=parse_selector(where) if where else None, is_braced=False)
    return _applied(text, [_over(select.span, printer.unparse(other_rows, broken="\n" in select.span.text))])


def _over(span: Span, text: str) -> Edit:
    return span.start, span.end, text


def _applied(text: str, edits: list[Edit]) -> str:
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text
