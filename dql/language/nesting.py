"""Splits text into words and brackets, which is all that DQL and DuckDB's SQL have in common."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from dql.language.errors import QueryError, Source, Span

_TOKEN = re.compile(
    r"""(?P<gap>\s+ | --.* | /\*\s[\s\S]*?\*/)
    | \[ [^][='"]+ = \s* (?: "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' ) [\s\w]* \]  # CSS has strings of its own.
    | [eE]'(?:[^'\\]|\\[\s\S]|'')*' | '(?:[^']|'')*+' | "(?:[^"]|"")*+" | \$(?P<tag>\w*)\$[\s\S]*?\$(?P=tag)\$
    | (?: [^][\s;,(){}'"\\-] | \\[\s\S] | -(?!-) | (?<=\w)--+(?=\w) )++
    | \S""",
    re.VERBOSE,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_DEEPEST = 100


class Piece(NamedTuple):
    """A word, a string, a run of punctuation, or a pair of brackets with all that is between them."""

    span: Span
    word: str  # Its text in capitals; for brackets, the opening one.
    inside: tuple[Piece, ...] = ()  # Nothing for braces and a pseudo-class's brackets, which hold selectors.


def statements(source: Source, sql_text: re.Pattern[str]) -> Iterator[tuple[Piece, ...]]:
    """Each statement's pieces, less those of SQL statements. A bracket that is never closed has no end."""
    text, position = source.text, 0
    levels: list[tuple[re.Match[str] | None, list[Piece]]] = [(None, [])]
    while found := _TOKEN.match(text, position):
        token, position = found[0], found.end()
        opening, pieces = levels[-1]
        if found["gap"]:
            continue
        if token == ";":
            yield _ended(levels, source)
            levels = [(None, [])]
        elif token.upper() == "SQL" and not (opening or pieces):
            position = ((sql := sql_text.search(text, position)) and sql.end()) or len(text)
        elif token in _CLOSERS:
            levels.append((found, []))
            if len(levels) > _DEEPEST:
                span = Span(source, *found.span())
                raise QueryError(f"the query is nested more than {_DEEPEST} levels deep", span)
        elif opening and token == _CLOSERS[opening[0]]:
            levels.pop()
            start = opening.start()
            is_selector = opening[0] == "{" or re.search(r":[\w-]+\Z", text[max(0, start - 50) : start])
            levels[-1][1].append(Piece(Span(source, start, position), opening[0], () if is_selector else (*pieces,)))
        else:
            pieces.append(Piece(Span(source, *found.span()), token.upper()))
    yield _ended(levels, source)


def _ended(levels: list[tuple[re.Match[str] | None, list[Piece]]], source: Source) -> tuple[Piece, ...]:
    (_, pieces), *unclosed = levels
    if unclosed and (not pieces or pieces[0].word == "WITH") and (opening := unclosed[-1][0]):
        span = Span(source, *opening.span())
        raise QueryError(f"this {opening[0]} is never closed", span, f"add {_CLOSERS[opening[0]]}")
    return () if unclosed else tuple(pieces)  # The grammar explains the others better.
