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
    text = _select(text).span.source.text
    for key, column in new.columns.items():
        text = _applied(text, _for_column(_select(text), old.columns.get(key), column))
    for key, column in old.columns.items():
        select = _select(text)
        if key not in new.columns and column.name not in (each.name for each in new.columns.values()):
            if select.items == (item := _named(select, column.name),):
                return ""
            text = _applied(text, iter([_without(select, item)] if item else []))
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


def _for_column(select: Select, old: Column | None, new: Column) -> Iterator[Edit]:
    item = (old and _named(select, old.name)) or _named(select, new.name)
    is_relearnt = not old or old.expression != new.expression
    if not item:
        if is_relearnt:  # Else it was taken out by hand.
            end = select.items[-1].span.end
            yield end, end, _separator(select) + printer.unparse(new.item)
        return
    if is_relearnt:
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


def _without(select: Select, item: Item) -> Edit:
    place = next(n for n, each in enumerate(select.items) if each is item)
    if place == len(select.items) - 1:
        return select.items[place - 1].span.end, item.span.end, ""
    return item.span.start, select.items[place + 1].span.start, ""


def _with_rows(text: str, where: str) -> str:
    select = _select(text)
    if select.selectors and where:
        return _applied(text, iter([_over(select.selectors.span, where)]))
    other_rows = select.replace(selectors=parse_selector(where) if where else None, is_braced=False)
    return _applied(text, iter([_over(select.span, printer.unparse(other_rows, broken="\n" in select.span.text))]))


def _over(span: Span, text: str) -> Edit:
    return span.start, span.end, text


def _applied(text: str, edits: Iterator[Edit]) -> str:
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text
