"""What was typed: a bare selector or one statement."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

import dql
from dql.interactive.verdicts import verdict_rows
from dql.language import syntax
from dql.language.bare import STATEMENT_START, after_where
from dql.language.errors import Source
from dql.language.mistakes import is_misspelt_statement
from dql.language.parser import parse_script

_FIRST_WORD = re.compile(r"(?:\s|--.*)*+([\w\\-]*)")
_BEFORE_SELECTOR = "SELECT * WHERE "


class Unwritable(dql.Error):
    """What was typed cannot be given in the form that was asked for."""


class Typed:
    """`select` gives its rows. Those of an ASSERT are the values that it reads, and its verdicts."""

    def __init__(self, text: str) -> None:
        self.text = text if _is_statement(text) else _BEFORE_SELECTOR + after_where(text)
        self._typed = text
        with self.located():
            statements = parse_script(self.text)
        if len(statements) != 1:
            raise dql.QueryError("one statement runs at a time here", statements[1].span if statements else None)
        self.statement = statements[0]
        with self.located():
            dql.ConfinedSession.admit(self.statement)
        inner = self.statement.statement if isinstance(self.statement, syntax.Explain) else self.statement
        assert isinstance(inner, syntax.Select | syntax.Assert)
        self.assertion = inner if isinstance(inner, syntax.Assert) else None
        with self.located():
            self.select = verdict_rows(inner) if isinstance(inner, syntax.Assert) else inner

    @contextmanager
    def located(self) -> Iterator[None]:
        """Errors inside point at what was typed, not at the statement made round it."""
        try:
            yield
        except dql.Error as error:
            span = error.span
            error.span = span.in_tail(Source(self._typed)) if span and span.source.text == self.text else None
            raise


def _is_statement(text: str) -> bool:
    found = _FIRST_WORD.match(text)
    assert found
    return bool(STATEMENT_START.match(text, found.start(1))) or is_misspelt_statement(found[1].upper(), text)
