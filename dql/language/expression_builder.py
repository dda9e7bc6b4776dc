"""Turns Lark's tree for expressions into syntax nodes."""

from __future__ import annotations

from typing import Any

from lark import Token

from dql.language import syntax
from dql.language.css import Argument, sql_string
from dql.language.errors import QueryError, Span
from dql.language.selector_builder import SelectorBuilder, Written
from dql.language.syntax import Accessor, Expression, Hop, Item, Operation, PageValue, named_accessor

_ORDERINGS = ("=", "<>", "<", "<=", ">", ">=")


class ExpressionBuilder(SelectorBuilder):
    def build_expressions(self, _: Span, *children: Any) -> tuple[Any, ...]:
        return children

    build_arguments = build_order = build_expressions

    def build_items(self, _: Span, *groups: tuple[Item, ...]) -> tuple[Item, ...]:
        return sum(groups, ())

    def build_item(self, span: Span, expression: Expression, alias: Token | None) -> tuple[Item, ...]:
        if alias == '""':
            raise QueryError("a column's name cannot be empty", self.span_of(alias))
        return (Item(span, expression, alias and self.text_of(alias)),)

    def build_star(self, span: Span) -> tuple[Item, ...]:
        names = ("line", "node", "text")
        return tuple(Item(span, syntax.built_in(span, name)) for name in names)

    def build_sort_key(
        self, span: Span, expression: Expression, direction: Token | None, nulls: Token | None
    ) -> syntax.SortKey:
        return syntax.SortKey(span, expression, _word(direction) == "DESC", _word(nulls) == "FIRST")

    # ---- Operators

    def build_expression(self, span: Span, *operands: Expression) -> Operation:
        return Operation(span, "OR", _slots(operands, " OR "), operands)

    def build_conjunction(self, span: Span, *operands: Expression) -> Operation:
        return Operation(span, "AND", _slots(operands, " AND "), operands)

    def build_prefix(self, span: Span, operator: Token, operand: Expression) -> Operation:
        return Operation(span, _word(operator), f"{_word(operator)} {{}}", (operand,))

    def build_binary(self, span: Span, left: Expression, operator: Token, right: Expression) -> Operation:
        name = {"==": "=", "!=": "<>"}.get(operator, str(operator))
        is_bracketed = self.source.text[left.span.end : operator.start_pos].lstrip().startswith(")")
        if name in _ORDERINGS and isinstance(left, Operation) and left.operator in _ORDERINGS and not is_bracketed:
            low, middle, high = (each.span.one_line for each in (*left.operands, right))
            between = f"{middle} BETWEEN {low} AND {high}"
            form = between if left.operator == name == "<=" else f"{left.span.one_line} AND {middle} {name} {high}"
            raise QueryError("comparisons do not chain: this would compare true or false", span, f"try: {form}")
        return Operation(span, name, f"{{}} {name} {{}}", (left, right))

    def build_is_constant(self, span: Span, operand: Expression, no: Token | None, what: Token) -> Operation:
        return Operation(span, "IS", f"{{}} IS {_not(no)}{_word(what)}", (operand,))

    def build_is_distinct(self, span: Span, left: Expression, no: Token | None, right: Expression) -> Operation:
        return Operation(span, "IS DISTINCT", f"{{}} IS {_not(no)}DISTINCT FROM {{}}", (left, right))

    def build_like(
        self, span: Span, text: Expression, no: Token | None, how: Token, pattern: Expression, escape: Token | None
    ) -> Operation:
        template, operands = f"{{}} {_word(how)} {{}}", [text, pattern]
        if escape:
            template += " ESCAPE {}"
            operands.append(self.build_literal(self.span_of(escape), escape))
        return Operation(span, "LIKE", f"{_not(no)}({template})", tuple(operands))

    def build_between(self, span: Span, value: Expression, no: Token | None, *ends: Expression) -> Operation:
        return Operation(span, "BETWEEN", f"{{}} {_not(no)}BETWEEN {{}} AND {{}}", (value, *ends))

    def build_within(self, span: Span, value: Expression, no: Token | None, options: Expression) -> Operation:
        listed: tuple[Expression, ...] = ()
        if isinstance(options, Operation) and options.operator in ("ROW", "LIST"):
            listed = options.operands
        elif self.source.text[options.span.end : span.end].strip():  # One option, in brackets.
            listed = (options,)
        if listed:
            return Operation(span, "IN", f"{{}} {_not(no)}IN ({_slots(listed)})", (value, *listed))
        return Operation(span, "IN LIST", f"{{}} {_not(no)}IN {{}}", (value, options))

    def build_index(self, span: Span, *operands: Expression) -> Operation:
        return Operation(span, "[]", "({})[{}]", operands)

    def build_slice(self, span: Span, whole: Expression, *ends: Expression | None) -> Operation:
        template = "({})[" + ":".join("{}" if end else "" for end in ends) + "]"
        return Operation(span, "[]", template, (whole, *filter(None, ends)))

    def build_field(self, span: Span, record: Expression, name: Token) -> Operation:
        key = syntax.Literal(self.span_of(name), "string", self.text_of(name))
        return Operation(span, ".", "({})[{}]", (record, key))

    # ---- Atoms

    def build_literal(self, span: Span, token: Token) -> syntax.Literal:
        return syntax.Literal(span, token.type.lower(), self.text_of(token))

    def build_parameter(self, span: Span, token: Token) -> syntax.Parameter:
        return syntax.Parameter(span, token[1:], self.bound(token))

    def build_reference(self, span: Span, token: Token) -> Expression:
        if token.lower() in ("current_date", "current_timestamp"):
            return Operation(span, "CONSTANT", token.lower(), ())
        return syntax.Reference(span, self.text_of(token), token.type == "QUOTED")

    def build_row(self, span: Span, *operands: Expression) -> Operation:
        return Operation(span, "ROW", f"row({_slots(operands)})", operands)

    def build_list(self, span: Span, operands: tuple[Expression, ...] | None) -> Operation:
        return Operation(span, "LIST", f"[{_slots(operands or ())}]", operands or ())

    def build_argument(self, _: Span, keyword: Token | None, value: Expression) -> tuple[str | None, Expression]:
        return keyword and keyword[:-2].strip(), value

    def build_call(self, span: Span, name: Token, *children: Any) -> syntax.Call:
        *inside, condition = children
        distinct, arguments, order = inside or (None, None, None)
        keywords, values = zip(*arguments, strict=True) if arguments else ((), ())
        match name.lower(), values:
            case "position", [Operation(operator="IN LIST", operands=[part, whole])]:
                return syntax.Call(span, "strpos", (whole, part), (None, None))
            case "any" | "some" | "all", _:
                raise QueryError(f"there is no {name}(…)", span, "try: x IN list, or list_filter(list, lambda x: …)")
        return syntax.Call(span, name.lower(), values, keywords, bool(distinct), order or (), condition)

    def build_method(self, span: Span, first: Expression, name: Token, others: tuple[Any, ...] | None) -> syntax.Call:
        return self.build_call(span, name, None, ((None, first), *(others or ())), None, None)

    def build_extract(self, span: Span, part: Token, moment: Expression) -> syntax.Call:
        name = syntax.Literal(self.span_of(part), "string", self.text_of(part))
        return syntax.Call(span, "date_part", (name, moment), (None, None))

    def build_lambda_call(self, span: Span, name: Token, *arguments: Expression) -> syntax.Call:
        return syntax.Call(span, name.lower(), arguments, (None,) * len(arguments))

    def build_function(self, span: Span, *children: Any) -> syntax.Lambda:
        return syntax.Lambda(span, tuple(name.lower() for name in children[:-1]), children[-1])

    def build_type(self, span: Span, *_: Any) -> str:
        return span.text.replace("{", "").replace("}", "")  # Only a comment can hold these.

    def build_cast(self, span: Span, how: Token, value: Expression, kind: str) -> Operation:
        return Operation(span, "CAST", f"{_word(how)}({{}} AS {kind})", (value,))

    def build_typed_literal(self, span: Span, kind: Token, text: Token) -> Operation:
        if kind.lower() not in ("date", "time", "timestamp", "timestamptz", "interval", "json", "uuid"):
            hint = f'compare with {kind} = {text}, or name the column with AS "{self.text_of(text)}"'
            raise QueryError(f"something is missing between {kind} and the string", span, hint)
        return self.build_cast(span, Token("CAST", "CAST"), self.build_literal(span, text), str(kind))

    def build_interval(self, span: Span, amount: Token, unit: Token) -> Operation:
        return Operation(span, "CONSTANT", f"CAST({sql_string(f'{amount} {unit}')} AS INTERVAL)", ())

    def build_case(self, span: Span, subject: Expression | None, *children: Any) -> Operation:
        *branches, otherwise = children
        if subject:
            branches[::2] = [Operation(test.span, "=", "{} = {}", (subject, test)) for test in branches[::2]]
        template = "CASE" + " WHEN {} THEN {}" * (len(branches) // 2) + " ELSE {} END"
        return Operation(span, "CASE", template, (*branches, otherwise or syntax.Literal(span, "null", "NULL")))

    # ---- Values read from the page

    def build_hop(self, span: Span, quantifier: Token | None, axis: Token | None, written: Written) -> tuple[Any, ...]:
        selectors = self.plain(written.replace(accessors=()))
        hop = Hop(span, selectors, (axis or "inside").lower(), (quantifier or "first").lower())
        return (hop, *written.accessors)

    def build_spider_value(self, span: Span, quantifier: Token | None, call: Token, query: Token) -> Accessor:
        arguments = (
            Argument(self.span_of(query), self.text_of(query), True),
            Argument(span, (quantifier or "first").lower()),
        )
        return Accessor(span, call[:-1].strip().upper(), arguments)

    def build_page_value(self, span: Span, *children: Any) -> PageValue:
        hops: list[Hop] = []
        accessors: list[Accessor] = []
        fields: list[Item] = []
        for part in (part for child in children for part in (child if type(child) is tuple else (child,))):
            if isinstance(part, Token):
                accessors.append(named_accessor(self.span_of(part), str(part)))
            elif isinstance(part, Accessor):
                accessors.append(part)
            elif accessors:
                raise QueryError("nothing can be selected inside a value", accessors[0].span, "put it last")
            else:
                (hops if isinstance(part, Hop) else fields).append(part)
        return PageValue(span, _settle_quantifiers(hops), tuple(accessors), tuple(fields))


def _settle_quantifiers(hops: list[Hop]) -> tuple[Hop, ...]:
    """In `ALL CLOSEST {.quote} {.tag}` the tags are what there are many of, so the ALL moves on to them."""
    for position, hop in enumerate(hops[:-1]):
        following = hops[position + 1]
        if hop.axis in ("closest", "previous") and following.quantifier == "first":
            hops[position] = hop.replace(quantifier="first")
            hops[position + 1] = following.replace(quantifier=hop.quantifier)
    return tuple(hops)


def _word(token: Token | None) -> str:
    return " ".join((token or "").upper().split())


def _not(token: Token | None) -> str:
    return "NOT " if token else ""


def _slots(operands: tuple[Expression, ...], separator: str = ", ") -> str:
    return separator.join(["{}"] * len(operands))
