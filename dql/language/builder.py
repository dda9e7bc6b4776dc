"""Turns Lark's tree for expressions and statements into syntax nodes, as they were written."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from lark import Token

from dql.language import css, syntax
from dql.language.css import Argument
from dql.language.errors import QueryError, Source, Span
from dql.language.keywords import RESERVED
from dql.language.selector_builder import SelectorBuilder, Written, refuse_stray_word
from dql.language.syntax import Accessor, Documents, Expression, Hop, Item, Literal, Operation, PageValue, Select
from dql.language.tree import Syntax

Setting = tuple[str, Any]

_ORDERINGS = ("=", "<>", "<", "<=", ">", ">=")
_TYPED_LITERALS = ("DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ", "INTERVAL", "JSON", "UUID")


class Builder(SelectorBuilder):
    def __init__(self, source: Source, composed: Iterable[Syntax] = ()) -> None:
        super().__init__(source)
        self._composed = {part.span.start: part for part in composed}

    def build_script(self, _: Span, *children: Any) -> tuple[Any, ...]:
        return children

    build_filters = build_items = build_expressions = build_arguments = build_order = build_script

    def build_source(self, _: Span, child: Any) -> Any:
        return child

    build_lone_documents = build_lone_expression = build_lone_select = build_having = build_qualify = build_source

    # ---- Statements

    def build_select(
        self, span: Span, distinct: Token | None, items: tuple[Item, ...], documents: Documents | None, *clauses: Any
    ) -> Select:
        filters, where, group, having, qualify, order, window = clauses
        written, condition, is_braced = where or (None, None, False)
        selectors = written and self.plain(written, *_moved_into_select(span, items, written))
        clauses = (filters, selectors, condition, group, having, order or (), *(window or ()))
        return Select(span, items, bool(distinct), documents, *clauses).replace(is_braced=is_braced, qualify=qualify)

    def build_assertion(self, span: Span, claim: Expression, documents: Any, *clauses: Any) -> syntax.Assert:
        filters, where, group, *rules = clauses
        written, condition, is_braced = where or (None, None, False)
        selectors = written and self.plain(written, "read it in the condition after ASSERT instead")
        clauses = (filters, selectors, condition, group)
        rows = Select(span, (Item(claim.span, claim),), False, documents, *clauses, is_braced=is_braced)
        settings = _settings(span, rules)
        return syntax.Assert(span, rows, settings.pop("name", None), **settings)

    def build_table_assertion(
        self, span: Span, heading: syntax.Query | None, claim: Expression, table: syntax.SqlSelect, *clauses: Any
    ) -> syntax.Assert:
        condition, group, *rules = clauses
        judged = self.build_assertion(span, claim, None, (), None, group, *rules)
        return judged.replace(rows=judged.rows.replace(condition=condition), table=table, heading=heading)

    def build_composed(self, span: Span, _: Token) -> Syntax:
        return self._composed[span.start]

    def build_explain(self, span: Span, statement: Select | syntax.Assert) -> syntax.Explain:
        return syntax.Explain(span, statement)

    def build_use(self, span: Span, documents: Documents, *settings: Setting) -> syntax.Use:
        return syntax.Use(span, documents, **_settings(span, settings))

    def build_create(self, span: Span, overwrite: bool | None, name: Token, select: Select) -> syntax.CreateTable:
        return syntax.CreateTable(span, self.text_of(name), select, bool(overwrite))

    def build_sql(self, _: Span, text: Token) -> syntax.RawSql:
        span = self.span_of(text)
        return syntax.RawSql(span._replace(end=span.start + len(text.rstrip())), text.rstrip())

    # ---- Clauses

    def build_item(self, span: Span, expression: Expression, alias: Token | None) -> Item:
        is_word = (alias and alias.upper() in RESERVED) or alias in syntax.BUILT_IN_NAMES
        if alias and alias.type == "BARE_ALIAS" and (is_word or not isinstance(expression, syntax.Call)):
            raise QueryError(
                f"unexpected {alias}", self.span_of(alias), f"add a comma, or name the column with AS {alias}"
            )
        if alias == '""':
            raise QueryError("a column's name cannot be empty", self.span_of(alias))
        return Item(span, expression, alias and self.text_of(alias))

    def build_expansion(self, span: Span, value: Expression, _: Token) -> Item:
        return Item(span, syntax.Expansion(span, value))

    def build_star(self, span: Span) -> Item:
        return Item(span, syntax.Star(span))

    def build_filter(self, span: Span, word: Token, written: Written) -> syntax.Filter:
        return syntax.Filter(span, self.plain(written), word.type == "WITH")

    def build_where(self, span: Span, written: Written, condition: Expression | None) -> tuple[Any, ...]:
        is_braced = "{" in re.sub("--.*", "", span._replace(end=written.span.start).text)
        for option in () if is_braced else written.options:
            refuse_stray_word(option, in_braces=False)
        return written, condition, is_braced

    def build_page_test(self, _: Span, condition: Expression) -> tuple[Any, ...]:
        return _written(css.PseudoClass(condition.span._replace(end=condition.span.start), "root")), condition, False

    def build_spider_rows(self, span: Span, call: Token, query: Token) -> Written:
        accessor = self.build_spider_value(span, None, call, query)
        return _written(css.PseudoClass(span, accessor.name, accessor.arguments))

    def build_group(self, _: Span, keys: tuple[Expression, ...] = ()) -> tuple[Expression, ...]:
        return keys

    def build_sort_key(
        self, span: Span, expression: Expression, direction: Token | None, nulls: Token | None
    ) -> syntax.SortKey:
        return syntax.SortKey(span, expression, _word(direction) == "DESC", _word(nulls) == "FIRST")

    def build_limit(self, _: Span, limit: Token, offset: Token | None) -> tuple[Any, Any]:
        return self._given(limit), offset and self._given(offset)

    def build_offset(self, _: Span, offset: Token) -> tuple[Any, Any]:
        return None, self._given(offset)

    def build_replace(self, _: Span) -> bool:
        return True

    def build_engine(self, _: Span, name: Token) -> Setting:
        if name.lower() not in syntax.ENGINES:
            raise QueryError(f"there is no engine {name}", self.span_of(name), "the engines are browser and lxml")
        return "engine", name.lower()

    def build_base(self, span: Span, url: Token) -> Setting:
        return "base", self._given(url)

    def build_url(self, span: Span, url: Token) -> Setting:
        return "url", self._given(url)

    def build_allow_empty(self, _: Span) -> Setting:
        return "allow_empty", True

    def build_skip_errors(self, _: Span) -> Setting:
        return "skip_errors", True

    def build_at_least(self, span: Span, amount: Token) -> Setting:
        return "at_least", self._given(amount)

    def build_else_warn(self, _: Span) -> Setting:
        return "warn", True

    def build_title(self, _: Span, name: Token) -> Setting:
        return "name", self.text_of(name)

    def build_location(self, span: Span, token: Token) -> Documents:
        return Documents(span, (syntax.Location(span, self.text_of(token), is_parameter=token.type == "PARAMETER"),))

    def build_document_list(self, span: Span, *members: Documents) -> Documents:
        return Documents(span, tuple(location for member in members for location in member.locations))

    def build_read_as(self, span: Span, opening: Token, documents: Documents) -> Documents:
        kind = opening[:-1].strip().lower()
        return Documents(span, tuple(place.replace(kind=place.kind or kind) for place in documents.locations))

    def build_table_name(self, span: Span, name: Token) -> Documents:
        return Documents(span, (syntax.Location(span, self.text_of(name), is_table=True),))

    def build_pages(self, span: Span, source: Documents, *columns: Token | None) -> Documents:
        if any(place.columns for place in source.locations):
            raise QueryError("PAGES reads a table, not other PAGES", source.span)
        names = tuple(self.text_of(column) for column in columns if column)
        return Documents(span, tuple(place.replace(columns=names) for place in source.locations))

    # ---- Operators

    def build_expression(self, span: Span, *operands: Expression) -> Operation:
        return Operation(span, "OR", operands)

    def build_conjunction(self, span: Span, *operands: Expression) -> Operation:
        return Operation(span, "AND", operands)

    def build_prefix(self, span: Span, operator: Token, operand: Expression) -> Operation:
        return Operation(span, _word(operator), (operand,))

    def build_binary(self, span: Span, left: Expression, operator: Token, right: Expression) -> Operation:
        name = {"==": "=", "!=": "<>"}.get(operator, str(operator))
        if name in _ORDERINGS and isinstance(left, Operation) and left.operator in _ORDERINGS:
            low, middle, high = (each.span.one_line for each in (*left.operands, right))
            between = f"{middle} BETWEEN {low} AND {high}"
            form = between if left.operator == name == "<=" else f"{left.span.one_line} AND {middle} {name} {high}"
            raise QueryError("comparisons do not chain: this would compare true or false", span, f"try: {form}")
        return Operation(span, name, (left, right))

    def build_is_constant(self, span: Span, operand: Expression, no: Token | None, what: Token) -> Operation:
        return Operation(span, f"IS {_word(what)}", (operand,), bool(no))

    def build_is_distinct(self, span: Span, left: Expression, no: Token | None, right: Expression) -> Operation:
        return Operation(span, "IS DISTINCT FROM", (left, right), bool(no))

    def build_like(
        self, span: Span, text: Expression, no: Token | None, how: Token, pattern: Expression, escape: Token | None
    ) -> Operation:
        return Operation(span, _word(how), (text, pattern, *([self._given(escape)] if escape else [])), bool(no))

    def build_between(self, span: Span, value: Expression, no: Token | None, *ends: Expression) -> Operation:
        return Operation(span, "BETWEEN", (value, *ends), bool(no))

    def build_within(self, span: Span, value: Expression, no: Token | None, options: Expression) -> Operation:
        if isinstance(options, syntax.Brackets):
            return Operation(span, "IN", (value, options.inner), bool(no))
        if isinstance(options, Operation) and options.operator == "ROW":
            return Operation(span, "IN", (value, *options.operands), bool(no))
        return Operation(span, "IN LIST", (value, options), bool(no))

    def build_index(self, span: Span, *operands: Expression) -> Operation:
        return Operation(span, "[]", operands)

    def build_slice(self, span: Span, whole: Expression, *ends: Expression | None) -> Operation:
        return Operation(span, "[:]", (whole, *(end or Literal(span, "omitted", "") for end in ends)))

    def build_field(self, span: Span, record: Expression, name: Token) -> Operation:
        return Operation(span, ".", (record, Literal(self.span_of(name), "string", self.text_of(name))))

    def build_converted(self, span: Span, inner: Expression, accessor: Accessor) -> syntax.Converted:
        return syntax.Converted(span, inner, accessor)

    # ---- Atoms

    def build_literal(self, span: Span, token: Token) -> Literal:
        kind = token.type.lower()
        return Literal(span, kind, token.upper() if kind in ("null", "boolean") else self.text_of(token))

    def build_parameter(self, span: Span, token: Token) -> syntax.Parameter:
        return syntax.Parameter(span, token[1:])

    def _given(self, token: Token) -> syntax.Given:
        return (self.build_parameter if token.type == "PARAMETER" else self.build_literal)(self.span_of(token), token)

    def build_reference(self, span: Span, token: Token) -> Expression:
        if token.lower() in ("current_date", "current_timestamp"):
            return Operation(span, "CONSTANT", (), word=token.lower())
        return syntax.Reference(span, self.text_of(token), token.type == "QUOTED")

    def build_brackets(self, span: Span, inner: Expression) -> syntax.Brackets:
        return syntax.Brackets(span, inner)

    def build_row(self, span: Span, *operands: Expression) -> Operation:
        return Operation(span, "ROW", operands)

    def build_list(self, span: Span, operands: tuple[Expression, ...] | None) -> Operation:
        return Operation(span, "LIST", operands or ())

    def build_argument(self, _: Span, keyword: Token | None, value: Expression) -> tuple[str | None, Expression]:
        return keyword and keyword[:-2].strip(), value

    def build_call(self, span: Span, name: Token, *children: Any) -> syntax.Call:
        *inside, condition, window = children
        distinct, arguments, order = inside or (None, None, None)
        keywords, values = zip(*arguments, strict=True) if arguments else ((), ())
        if name.lower() == "on":
            from dql.language.mistakes import no_distinct_on

            raise no_distinct_on(span)
        if name.lower() in ("any", "some", "all"):
            raise QueryError(f"there is no {name}(…)", span, "try: x IN list, or list_filter(list, lambda x: …)")
        return syntax.Call(span, name.lower(), values, keywords, bool(distinct), order or (), condition, window=window)

    def build_window(self, span: Span, partition: Any, order: Any, frame: Token | None) -> syntax.Window:
        return syntax.Window(span, partition or (), order or (), _word(frame))

    def build_method(self, span: Span, first: Expression, name: Token, others: tuple[Any, ...] | None) -> syntax.Call:
        return self.build_call(span, name, None, ((None, first), *(others or ())), None, None, None).replace(
            is_method=True
        )

    def build_extract(self, span: Span, part: Token, moment: Expression) -> Operation:
        return Operation(span, "EXTRACT", (Literal(self.span_of(part), "string", self.text_of(part)), moment))

    def build_lambda_call(self, span: Span, name: Token, *arguments: Expression) -> syntax.Call:
        return syntax.call(name.lower(), *arguments).replace(span=span)

    def build_function(self, span: Span, *children: Any) -> syntax.Lambda:
        return syntax.Lambda(span, tuple(name.lower() for name in children[:-1]), children[-1])

    def build_type(self, span: Span, *_: Any) -> str:
        return " ".join(re.sub("--.*", "", span.text).split())

    def build_cast(self, span: Span, how: Token, value: Expression, kind: str) -> Operation:
        return Operation(span, _word(how), (value,), word=kind)

    def build_typed_literal(self, span: Span, kind: Token, text: Token) -> Operation:
        if kind.upper() not in _TYPED_LITERALS:
            hint = f'compare with {kind} = {text}, or name the column with AS "{self.text_of(text)}"'
            raise QueryError(f"something is missing between {kind} and the string", span, hint)
        return Operation(span, "TYPED", (self.build_literal(span, text),), word=kind.upper())

    def build_interval(self, span: Span, amount: Token, unit: Token) -> Operation:
        return Operation(span, "INTERVAL", (self._given(amount),), word=unit.upper())

    def build_case(self, span: Span, subject: Expression | None, *children: Any) -> Operation:
        *branches, otherwise = children
        omitted = Literal(span, "omitted", "")
        return Operation(span, "CASE", (subject or omitted, *branches, otherwise or omitted))

    # ---- Values read from the page

    def build_hop(
        self, span: Span, quantifier: Token | None, axis: Token | None, written: Written, until: Written | None
    ) -> tuple[Any, ...]:
        selectors = self.plain(written.replace(accessors=()))
        if until and _word(axis) != "NEXT":
            raise QueryError("UNTIL goes with NEXT", until.span, f"try: ALL NEXT {{{selectors}}} UNTIL {{{until}}}")
        words = ((axis or "inside").lower(), (quantifier or "first").lower())
        return (Hop(span, selectors, *words, until and self.plain(until)), *written.accessors)

    def build_quantified(self, span: Span, quantifier: Token, name: Token | None, last: Accessor) -> tuple[Any, ...]:
        first, *others = self.build_page_value(span, *filter(None, [name]), last).accessors
        return first.replace(quantifier=quantifier.lower()), *others

    def build_spider_value(self, span: Span, quantifier: Token | None, call: Token, query: Token) -> Accessor:
        is_parameter = query.type == "PARAMETER"
        argument = Argument(self.span_of(query), self.text_of(query), not is_parameter, is_parameter)
        return Accessor(span, call[:-1].strip().upper(), (argument,), quantifier=(quantifier or "first").lower())

    def build_page_value(self, span: Span, *children: Any) -> PageValue:
        hops: list[Hop] = []
        accessors: list[Accessor] = []
        fields: list[Item] = []
        for part in (part for child in children for part in (child if type(child) is tuple else (child,))):
            if isinstance(part, Token):
                accessors.append(syntax.named_accessor(self.span_of(part), str(part)).replace(is_bare=True))
            elif isinstance(part, Accessor):
                accessors.append(part)
            elif accessors:
                raise QueryError("nothing can be selected inside a value", accessors[0].span, "put it last")
            else:
                (hops if isinstance(part, Hop) else fields).append(part)
        return PageValue(span, tuple(hops), tuple(accessors), tuple(fields))


def _written(part: css.Simple) -> Written:
    return Written(part.span, css.of_one(part).options)


def _word(token: Token | None) -> str:
    return " ".join((token or "").upper().split())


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
