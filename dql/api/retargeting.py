"""Runs a script's one select on other documents than those that it names."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from dql.api.options import Path
from dql.api.result import Result
from dql.api.script import RunOptions, Script
from dql.api.session import Session
from dql.api.workspace import Defaults
from dql.language import syntax
from dql.language.errors import DocumentError, Error, QueryError
from dql.language.tree import Syntax
from dql.scan.log import Log
from dql.sources.relative import SetNames
from dql.util.credentials import masked


class Answer(NamedTuple):
    title: str  # The documents, as the user wrote them.
    result: Result
    names: SetNames


class OneSelect:
    """USE, CREATE TABLE and SQL may prepare for it."""

    def __init__(self, text: str, parameters: Mapping[str, Any], path: Path | None) -> None:
        self._parameters = parameters
        self._script = Script.parse(text, parameters, path)
        if not (statements := self._script.statements):
            raise Error("there is no select to compare")
        for statement in statements[:-1]:
            if not isinstance(statement, syntax.Use | syntax.CreateTable | syntax.RawSql):
                raise _not_one_select(statement)
        if not isinstance(statements[-1], syntax.Select | syntax.Query):
            raise _not_one_select(statements[-1])
        _require_one_set(statements)

    def run(self, documents: Path | Iterable[Path], options: Mapping[str, Any], log: Log) -> Answer:
        """`log` gets the notes and the unreadable documents. A crawl's error responses count as unreadable."""
        with Session(documents=documents, **options) as session:
            workspace = session._workspace

            def retargeted(node: Syntax) -> Syntax:
                if isinstance(node, syntax.Select) and node.documents:
                    return node.replace(documents=workspace.documents_under(Defaults(node.documents)))
                return node

            statements = tuple(each.transformed(retargeted) for each in self._script.statements)
            script = self._script._replace(statements=statements)
            for stream in session._run([script], self._parameters, RunOptions(keep_last=False)):
                result = Result(stream)
                if stream.log.read_nothing:
                    raise stream.errors[0]
                stream.errors += [DocumentError(*gap) for gap in stream.log.gaps.errors]
                log.add(stream.log)
            corpus = workspace.resolve(named) if (named := _first_from(statements)) else session._corpus(None)
            return Answer(masked(corpus.origin.spelling.replace("\0", ", ")), result, SetNames(corpus))


def _not_one_select(statement: syntax.Statement) -> Error:
    hint = "only USE, CREATE TABLE and SQL may come before it"
    return QueryError("a diff takes one select, at the end of its script", statement.span, hint)


def _first_from(statements: Iterable[syntax.Statement]) -> syntax.Documents | None:
    selects = (node for each in statements for node in each.walk() if isinstance(node, syntax.Select))
    return next((select.documents for select in selects if select.documents), None)


def _require_one_set(statements: tuple[syntax.Statement, ...]) -> None:
    """With two, nothing says which of them the old and the new documents stand for."""
    used, sets = None, set()
    for statement in statements:
        used = statement.documents if isinstance(statement, syntax.Use) else used
        for node in statement.walk():
            if isinstance(node, syntax.Select):
                named = node.documents or used
                sets.add(named and frozenset(os.path.normpath(each.text) for each in named.locations))
                if len(sets) > 1:
                    hint = "leave each FROM out, and pick pages by name: WHERE article AND doc LIKE '%/feed/%'"
                    message = "this reads a second set of documents, and OLD and NEW can stand for only one"
                    raise QueryError(message, (named or node).span, hint)
    if not sets:
        raise QueryError("this reads no documents, so both sides would be the same", statements[-1].span)
