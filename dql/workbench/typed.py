"""What was typed: a bare selector or one statement."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

import dql
from dql.language import syntax
from dql.language.errors import Source, Span, nearest
from dql.language.parser import parse_script

_KEYWORDS = "SELECT ASSERT USE EXPLAIN CREATE SQL".split()
_FIRST_WORD = re.compile(r"(?:\s|--.*)*+([\w\\-]*)")
_BEFORE_SELECTOR = "SELECT * WHERE "


class Typed:
    """`select` gives its rows. Those of an ASSERT are the matches that it judges."""

    def __init__(self, text: str) -> None:
        self.text = text if _is_statement(text) else _BEFORE_SELECTOR + text
        self._typed = text
        with self.located():
            statements = parse_script(self.text)
        if len(statements) != 1:
            raise dql.QueryError("one statement runs at a time here", statements[1].span if statements else None)
        self.statement = statements[0]
        with self.located():
            dql.ConfinedSession.admit(self.statement)
        inner = self.statement.statement if isinstance(self.statement, syntax.Explain) else self.statement
        if isinstance(inner, syntax.Assert):
            everything = parse_script("SELECT *")[0]
            assert isinstance(everything, syntax.Select)
            inner = inner.rows.replace(items=everything.items, group=None)
        assert isinstance(inner, syntax.Select)
        self.select = inner

    @contextmanager
    def located(self) -> Iterator[None]:
        """Errors inside point at what was typed, not at the statement made round it."""
        try:
            yield
        except dql.Error as error:
            span, added = error.span, len(self.text) - len(self._typed)
            if span and span.source.text == self.text:
                error.span = Span(Source(self._typed), max(0, span.start - added), max(0, span.end - added))
            else:
                error.span = None
            raise


def _is_statement(text: str) -> bool:
    found = _FIRST_WORD.match(text)
    word = found[1].upper() if found else ""
    # The parser explains a misspelt statement better than the same words read as a selector.
    return word in _KEYWORDS or bool(nearest(word, _KEYWORDS, 0.75) and {"FROM", "WHERE"} & {*text.upper().split()})
