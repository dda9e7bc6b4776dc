"""Runs Lark over query text."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from dql.language.builder import Builder
from dql.language.css import Selectors
from dql.language.errors import QueryError, Source, Span
from dql.language.keywords import KEYWORDS, NO_TAGS_IN_CAPITALS, SELECTOR_ENDS
from dql.language.lowering import lower
from dql.language.syntax import Comment, Documents, Expression, Script, Statement
from dql.language.tree import Syntax
from dql.util.cache import cache_folder

MAX_DEPTH = 100
MAX_LENGTH = 1_000_000
_MAY_BE_COMPOSED = r"(?i)\b(?:union|except|intersect|table|with)\b|\((?:\s|--.*)*+(?:select|values)\b"
_COMMENT = re.compile("--.*")
_SUSPECT = (KEYWORDS | NO_TAGS_IN_CAPITALS) - {"COUNT"}


@lru_cache(maxsize=1)
def parse(text: str, name: str = "query") -> Script:
    """As it was written, comments included."""
    source = _source(text, name)
    taken: list[Span] = []
    statements = _parse(Span(source, 0, len(source.text)), "script", _composed_parts(source, taken), taken)
    taken.sort(key=lambda span: span.start)
    gaps = zip([0, *(span.end for span in taken)], [*(span.start for span in taken), len(source.text)], strict=True)
    found = (each for gap in gaps for each in _COMMENT.finditer(source.text, *gap))
    comments = tuple(Comment(Span(source, *each.span()), each[0].rstrip()) for each in found)
    return Script(Span(source, 0, len(source.text)), statements, comments)


def parse_script(text: str, parameters: Mapping[str, Any] | None = None, name: str = "query") -> tuple[Statement, ...]:
    """Ready to be planned."""
    return lower(parse(text, name), parameters or {}).statements


@lru_cache(maxsize=1024)
def parse_selector(text: str) -> Selectors:
    """A selector by itself, in which any tag name is allowed, as it is in braces."""
    selectors: Selectors = _parse_alone(text, "selector", "lone_selector")
    return lower(selectors, {}) if "$" in text else selectors


def parse_documents(text: str) -> Documents:
    documents: Documents = lower(_parse_alone(text, "documents", "lone_documents"), {})
    return documents


def parse_as_written(text: str) -> Expression:
    expression: Expression = _parse_alone(text, "value", "lone_expression")
    return expression


def parse_expression(text: str) -> Expression:
    return lower(parse_as_written(text), {})


@cache
def load_grammar(name: str, *starts: str) -> Lark:
    package = Path(__file__).parent.parent
    folder = package / "grammar"
    if not folder.is_dir():  # A checkout keeps it beside the package.
        folder = package.parent / "grammar"
    tables: str | bool = False
    with suppress(OSError):
        (kept := cache_folder()).mkdir(parents=True, exist_ok=True)
        if os.access(kept, os.W_OK):
            tables = str(kept / f"{name}.lalr")
    text = (folder / f"{name}.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", start=list(starts), propagate_positions=True, cache=tables)


def _grammar() -> Lark:
    return load_grammar("dql", "script", "lone_select", "lone_selector", "lone_documents", "lone_expression")


def _source(text: str, name: str) -> Source:
    source = Source(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), name)
    _check_text(source)
    return source


def _parse_alone(text: str, name: str, start: str) -> Any:
    source = _source(text, name)
    return _parse(Span(source, 0, len(source.text)), start, [], [])


def _composed_parts(source: Source, taken: list[Span]) -> list[Syntax]:
    if not re.search(_MAY_BE_COMPOSED, source.text):
        return []
    from dql.language.composition import Composer
    from dql.language.nesting import statements

    composer = Composer(lambda span, inner: _parse(span, "lone_select", inner, taken))
    sql_text = re.compile(_grammar().get_terminal("SQL_TEXT").pattern.to_regexp())
    parts = [part for statement in statements(source, sql_text) for part in composer.parts_of(statement)]
    taken += composer.verbatim
    return parts


def _parse(span: Span, start: str, composed: list[Syntax], taken: list[Span]) -> Any:
    """Adds its tokens to `taken`: comments stand between those."""
    source, pieces, position = span.source, [" " * span.start], span.start
    for part in composed:
        pieces += [source.text[position : part.span.start], "\0".ljust(len(part.span.text), "\1")]
        position = part.span.end
    parser = _grammar().parse_interactive("".join(pieces) + source.text[position : span.end], start)
    tokens: list[Token] = []
    braces = int(start == "lone_selector")
    try:
        for token in parser.iter_parse():  # Each token is yielded just before the parser takes it.
            braces += (token.type == "LBRACE") - (token.type == "RBRACE")
            if braces and token.type[1:] in SELECTOR_ENDS:
                token.type = "TAG"
            if token.type in ("TAG", "NAME", "PATH") and (token.upper() in _SUSPECT):
                from dql.language import mistakes

                (mistakes.check_braced_word if braces else mistakes.check_word)(source, tokens, token)
            if len(parser.parser_state.state_stack) > 8 * MAX_DEPTH:
                raise _too_deep(source, token.start_pos or 0)
            tokens.append(token)
        tree = parser.feed_eof(tokens[-1] if tokens else None)
    except UnexpectedInput as failure:
        from dql.language.mistakes import explain

        raise explain(span, tokens, failure, parser.accepts()) from None
    _check_depth(source, tree)
    builder = Builder(source, composed)
    taken += [builder.span_of(token) for token in tokens if token.type != "COMPOSED"]
    return builder.transform(tree)


def _check_text(source: Source) -> None:
    if len(source.text) > MAX_LENGTH:
        raise QueryError(f"the query is longer than {MAX_LENGTH:,} characters", None, "split it up")
    for position, character in enumerate("" if source.text.isascii() else source.text):
        if "\ud800" <= character <= "\udfff":
            span = Span(source, position, position + 1)
            raise QueryError("the query is not valid UTF-8", span, "save it as UTF-8")
    if (position := source.text.find("\0")) >= 0:
        span = Span(source, position, position + 1)
        raise QueryError("the query holds a NUL character", span, "if it is UTF-16, save it as UTF-8")


def _check_depth(source: Source, tree: Tree[Token]) -> None:
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for parent in level for child in parent.children if isinstance(child, Tree)]
        if not level:
            return
    raise _too_deep(source, getattr(level[0].meta, "start_pos", 0))


def _too_deep(source: Source, position: int) -> QueryError:
    return QueryError(
        f"the query is nested more than {MAX_DEPTH} levels deep",
        Span(source, position, position + 1),
        "take out some brackets, or split it into several statements",
    )
