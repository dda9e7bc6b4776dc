"""Turns Lark's tree for statements into syntax nodes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Any

from lark import Token

from dql.language import syntax
from dql.language.errors import QueryError, Span, masked
from dql.language.expression_builder import ExpressionBuilder
from dql.language.selector_builder import Written, refuse_stray_word
from dql.language.syntax import Documents, Expression, Item, Location, Select

Setting = tuple[str, Any]


class StatementBuilder(ExpressionBuilder):
    def build_script(self, _: Span, *children: Any) -> tuple[Any, ...]:
        return children

    build_filters = build_script

    def build_where(self, span: Span, written: Written, condition: Expression | None) -> tuple[Any, ...]:
        if "{" not in span._replace(end=written.span.start).text:
            for option in written.options:
                refuse_stray_word(option, in_braces=False)
        return written, condition

    def build_source(self, _: Span, child: Any) -> Any:
        return child

    build_lone_documents = build_lone_expression = build_having = build_source

    def build_select(
        self, span: Span, distinct: Token | None, items: tuple[Item, ...], documents: Documents | None, *clauses: Any
    ) -> Select:
        filters, where, group, having, order, window = clauses
        written, condition = where or (None, None)
        selectors = written and self.plain(written, *_moved_into_select(span, items, written))
        clauses = (filters, selectors, condition, group, having, order or (), *(window or ()))
        return Select(span, items, bool(distinct), documents, *clauses)

    def build_assertion(self, span: Span, claim: Expression, source: Any, *clauses: Any) -> syntax.Assert:
        filters, where, group, *rules = clauses
        table, documents = (source, None) if isinstance(source, str) else (None, source)
        if table and (filters or where or group is not None):
            hint = "make a table of just the rows to judge, with SQL CREATE TABLE … AS SELECT …"
            raise QueryError("FROM TABLE takes no WITH, WITHOUT, WHERE or GROUP BY", span, hint)
        written, condition = where or (None, None)
        selectors = written and self.plain(written, "read it in the condition after ASSERT instead")
        rows = Select(span, (Item(claim.span, claim),), False, documents, filters, selectors, condition, group)
        settings = _settings(span, rules)
        return syntax.Assert(span, rows, settings.pop("name", masked(span.one_line)), table, **settings)

    def build_explain(self, span: Span, statement: Select | syntax.Assert) -> syntax.Explain:
        return syntax.Explain(span, statement)

    def build_use(self, span: Span, documents: Documents, *settings: Setting) -> syntax.Use:
        return syntax.Use(span, documents, **_settings(span, settings))

    def build_create(self, span: Span, overwrite: bool | None, name: Token, select: Select) -> syntax.CreateTable:
        return syntax.CreateTable(span, self.text_of(name), select, bool(overwrite))

    def build_sql(self, _: Span, text: Token) -> syntax.RawSql:
        return syntax.RawSql(self.span_of(text), str(text))

    # ---- Clauses

    def build_table(self, _: Span, name: Token) -> str:
        return self.text_of(name)

    def build_filter(self, span: Span, word: Token, written: Written) -> syntax.Filter:
        return syntax.Filter(span, self.plain(written), word.type == "WITH")

    def build_group(self, _: Span, keys: tuple[Expression, ...] = ()) -> tuple[Expression, ...]:
        if len(keys) == 1 and isinstance(keys[0], syntax.Operation) and keys[0].operator == "ROW":
            return keys[0].operands
        return keys

    def build_limit(self, _: Span, limit: Token, offset: Token | None) -> tuple[int, int]:
        return self._whole(limit), self._whole(offset) if offset else 0

    def build_offset(self, _: Span, offset: Token) -> tuple[None, int]:
        return None, self._whole(offset)

    def build_replace(self, _: Span) -> bool:
        return True

    def build_engine(self, _: Span, name: Token) -> Setting:
        if name.lower() not in syntax.ENGINES:
            raise QueryError(f"there is no engine {name}", self.span_of(name), "the engines are browser and lxml")
        return "engine", name.lower()

    def build_base(self, span: Span, url: Token) -> Setting:
        if not re.match(r"[a-zA-Z][\w+.-]*://[^\s/]*(/|$)", self.text_of(url)):
            raise QueryError("BASE needs a whole address", span, "try: BASE 'https://example.com/'")
        return "base", self.text_of(url)

    def build_allow_empty(self, _: Span) -> Setting:
        return "allow_empty", True

    def build_skip_errors(self, _: Span) -> Setting:
        return "skip_errors", True

    def build_at_least(self, span: Span, amount: Token) -> Setting:
        share = self.text_of(amount)
        if not re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", share) or not 0 < float(share) <= 100:
            raise QueryError("AT LEAST takes a share above 0% and up to 100%", span)
        return "at_least", share

    def build_else_warn(self, _: Span) -> Setting:
        return "warn", True

    def build_title(self, _: Span, name: Token) -> Setting:
        return "name", self.text_of(name)

    def _whole(self, token: Token) -> int:
        text = self.text_of(token)
        if not re.fullmatch("[0-9]{1,18}", text):
            raise QueryError(f"expected a whole number of rows, not {text}", self.span_of(token))
        return int(text)

    # ---- Documents

    def build_location(self, span: Span, token: Token) -> Documents:
        if token.type == "PARAMETER":
            return documents_from(span, self.bound(token))
        return Documents(span, (Location(span, self.text_of(token)),))

    def build_document_list(self, span: Span, *members: Documents) -> Documents:
        return Documents(span, tuple(location for member in members for location in member.locations))

    def build_read_as(self, span: Span, opening: Token, documents: Documents) -> Documents:
        kind = opening[:-1].strip().lower()
        return Documents(span, tuple(place.replace(kind=place.kind or kind) for place in documents.locations))


def documents_from(span: Span, value: object) -> Documents:
    """The documents that a Python value names: a path, glob or URL, or several."""
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    places: Any = value if several else [value]
    locations = []
    for place in places:
        if not isinstance(place, str | os.PathLike):
            hint = "pass a path, a glob or a list of them"
            raise QueryError(f"documents cannot be given as {type(place).__name__}", span, hint)
        locations.append(Location(span, os.fsdecode(place), from_script=False))
    return Documents(span, tuple(locations))


def _settings(span: Span, given: Iterable[Setting]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, value in given:
        if name in settings:
            raise QueryError(f"{name.replace('_', ' ').upper()} is given twice", span)
        settings[name] = value
    return settings


def _moved_into_select(statement: Span, items: tuple[Item, ...], written: Written) -> list[str]:
    """The statement rewritten with the selector's trailing value among the items."""
    if not written.accessors:
        return []
    text = statement.source.text
    value = written.accessors[0].span.through(written.accessors[-1].span).text
    listed = items[0].span.through(items[-1].span)
    if listed.text not in ("*", value) and not any(isinstance(item.expression, syntax.Call) for item in items):
        selected = f"{listed.text}, {value}"
    else:
        selected = value if listed.text == "*" else listed.text
    selector = written.span.text.replace(value, "").strip() or "*"
    pieces = (
        text[statement.start : listed.start],
        selected,
        text[listed.end : written.span.start],
        selector,
        text[written.span.end : statement.end],
    )
    return ["try: " + re.sub(r"\s*\n\s*", " ", "".join(pieces))]
