"""Parses the argument of :tree()."""

from __future__ import annotations

import re
from typing import Any

from lark import Token, Tree, UnexpectedInput, UnexpectedToken

from dql.language.css import Argument
from dql.language.errors import QueryError, Span
from dql.language.parser import MAX_DEPTH, load_grammar
from dql.language.tree import Syntax

MAX_LENGTH = 5000


class Pattern(Syntax):
    """A regular expression for the node's text or one attribute. With none, the attribute has no value."""

    attribute: str | None
    regex: str | None


class Letter(Syntax):
    name: str  # A tag in lower case, "text", "comment" or "."
    patterns: tuple[Pattern, ...] = ()
    children: TreeExpression | None = None


class Sequence(Syntax):
    items: tuple[TreeExpression, ...]


class Choice(Syntax):
    options: tuple[TreeExpression, ...]


class Repeat(Syntax):
    item: TreeExpression
    how: str  # "*", "+" or "?"


TreeExpression = Letter | Sequence | Choice | Repeat


def parse_tree_expression(argument: Argument) -> TreeExpression:
    text = argument.text

    def span(start: int, end: int) -> Span:
        outer = argument.span
        if outer.text[1:-1] != text:  # From a parameter, or with doubled quotes.
            return outer
        return Span(outer.source, outer.start + 1 + start, outer.start + 1 + end)

    def build(node: Any, depth: int) -> Any:
        if not isinstance(node, Tree):
            return node
        if depth > MAX_DEPTH:
            raise QueryError(f"the tree expression is nested more than {MAX_DEPTH} levels deep", argument.span)
        where = span(node.meta.start_pos, node.meta.end_pos)
        return _node(str(node.data), where, [build(child, depth + 1) for child in node.children])

    if len(text) > MAX_LENGTH:
        raise QueryError(f"the tree expression is longer than {MAX_LENGTH:,} characters", argument.span)
    try:
        expression: TreeExpression = build(load_grammar("tree", "start").parse(text), 0)
    except UnexpectedInput as failure:
        ended = isinstance(failure, UnexpectedToken) and failure.token.type == "$END"
        position = len(text) if ended else failure.pos_in_stream or 0
        cause = "the tree expression ends too early" if ended else f"unexpected {text[position]} in the tree expression"
        hint = 'it is made of names, ., ( ), |, *, ~, x -> children, text:"re" and x <attribute="re">'
        raise QueryError(cause, span(position, position + 1), hint) from None
    return expression


def _node(rule: str, span: Span, children: list[Any]) -> Any:
    match rule, children:
        case "choice" | "sequence", [only]:
            return only
        case "choice", _:
            return Choice(span, tuple(children))
        case "sequence", _:
            return Sequence(span, tuple(children))
        case "repeat", [item, how]:
            return Repeat(span, item, str(how))
        case "parent", [letter, inside]:
            return letter.replace(children=inside)
        case "attribute", [name, pattern]:
            return Pattern(span, str(name), pattern and _regex(pattern))
    name, pattern, *attributes = children
    texts = [Pattern(span, None, _regex(pattern))] if pattern else []
    return Letter(span, name.lower(), (*texts, *attributes))


def _regex(token: Token) -> str:
    return re.sub(r"\\[\s\S]", lambda found: '"' if found[0] == '\\"' else found[0], token[1:-1])
