"""Finds WITH, set operators and subselects, and tells the selects that are DQL from those that are DuckDB's SQL.

The grammar cannot read DuckDB's SQL. So each composed part is built here, and stands in its text as one token.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from dql.language.errors import QueryError, Span
from dql.language.keywords import CLAUSE_STARTS, RESERVED, SELECTOR_ENDS
from dql.language.nesting import Piece
from dql.language.syntax import CommonTable, Parameter, Query, Select, SqlSelect, SqlText, Subquery
from dql.language.tree import Syntax
from dql.util.text import unquote

Pieces = Sequence[Piece]
Names = frozenset[str]  # Of the common tables in scope, in lower case.

_SET_OPERATORS = ("UNION", "EXCEPT", "INTERSECT")
_NAME = r'[^\W\d]\w*|"(?:[^"]|"")+"'
_READS_DOCUMENTS = ("HTML", "XML", "FEED", "PAGES")
_AFTER_ROWS = {*CLAUSE_STARTS, *SELECTOR_ENDS, "SKIP"} - {"FROM"}


class Composer:
    def __init__(self, parse_select: Callable[[Span, list[Syntax]], Select]) -> None:
        """`parse_select` is given the text of a select, and the composed parts within it."""
        self._parse_select = parse_select
        self.verbatim: list[Span] = []  # SQL, whose comments are part of its text, and names, which may hold dashes.

    def parts_of(self, statement: Pieces) -> Iterator[Syntax]:
        """The outermost ones. The WITH before an ASSERT comes by itself, as a query with no select."""
        words = [piece.word for piece in statement[:6]]
        skipped = words.index("AS") + 1 if words[:1] == ["CREATE"] and "AS" in words else words[:1] == ["EXPLAIN"]
        if not (pieces := statement[skipped:]) or not (pieces[0].word == "ASSERT" or _starts_query(pieces)):
            return
        tables, is_recursive, body = self._common_tables(pieces, frozenset())
        if body[0].word == "ASSERT":
            if tables:
                yield Query(_span(pieces[: -len(body)]), (), tables=tables, is_recursive=is_recursive)
            yield from self._in_assertion(body, frozenset(each.name.lower() for each in tables))
        elif tables or len(_sides(body)[0]) > 1 or _is_sql(body, frozenset()) or any(_subqueries(body)):
            yield self._query(pieces, frozenset(), (tables, is_recursive, body))

    def _in_assertion(self, pieces: Pieces, names: Names) -> Iterator[Syntax]:
        if (start := _after_from(pieces)) is None or not _is_table(pieces[start:], names):
            if names or any(_subqueries(pieces)):
                hint = "select the rows, and judge those: ASSERT … FROM (SELECT … FROM ./pages WHERE …)"
                raise QueryError("an assertion on documents takes no WITH and no subselect", _span(pieces), hint)
            return
        end = start + 1 + (pieces[start].word == "TABLE")
        if pieces[end:] and pieces[end].word not in _AFTER_ROWS - {"WITH", "WITHOUT"}:
            hint = "to join or rename, put a select in brackets: FROM (SELECT … FROM a JOIN b USING (…))"
            raise QueryError("an assertion judges one table", pieces[end].span, hint)
        yield from self._values(pieces[:start], names)
        yield self._sql(pieces[start:end], names, "FROM")
        yield from self._values(pieces[end:], names)

    def _common_tables(self, pieces: Pieces, names: Names) -> tuple[tuple[CommonTable, ...], bool, Pieces]:
        if pieces[0].word != "WITH":
            return (), False, pieces
        is_recursive = _word(pieces, 1) == "RECURSIVE" and _word(pieces, 2) != "AS"
        tables: list[CommonTable] = []
        at = int(is_recursive)
        while not tables or _word(pieces, at) == ",":
            start, has_columns = at + 1, _word(pieces, at + 2) == "("
            at = start + 2 + has_columns
            at += next((n for n in (1, 2) if _word(pieces, at + n - 1) == "MATERIALIZED"), 0)
            if _word(pieces, start + 1 + has_columns) != "AS" or _word(pieces, at) != "(" or not pieces[at].inside:
                place = pieces[min(start, len(pieces) - 1)].span
                raise QueryError("WITH takes a name, AS and a select in brackets", place, "WITH name AS (SELECT …) …")
            name = _name(pieces[start])
            self.verbatim += [each.span for each in (pieces[start], *pieces[start + 1].inside * has_columns)]
            columns = [_name(each) for each in pieces[start + 1].inside if each.word != ","] if has_columns else []
            query = self._query(pieces[at].inside, names | {name.lower()} if is_recursive else names)
            tables.append(CommonTable(_span(pieces[start : at + 1]), name, tuple(columns), query))
            names, at = names | {name.lower()}, at + 1
        if not pieces[at:] or not (pieces[at].word in ("ASSERT", "FROM") or _starts_query(pieces[at:])):
            place = pieces[min(at, len(pieces) - 1)].span
            raise QueryError("a SELECT or ASSERT must follow WITH", place, "between two names, put a comma")
        return tuple(tables), is_recursive, pieces[at:]

    def _query(self, pieces: Pieces, names: Names, split: tuple[Any, bool, Pieces] | None = None) -> Query:
        tables, is_recursive, body = split or self._common_tables(pieces, names)
        names |= {each.name.lower() for each in tables}
        sides, operators = _sides(body)
        ending: Pieces = ()
        if sides[-1][0].word == "(":
            sides[-1], ending = sides[-1][:1], sides[-1][1:]
        elif operators:  # As in SQL, a last ORDER BY or LIMIT is that of the whole.
            cut = next((n for n in range(len(sides[-1])) if _starts_ending(sides[-1], n)), len(sides[-1]))
            sides[-1], ending = sides[-1][:cut], sides[-1][cut:]
        selects = tuple(self._side(side, names, is_nested=not split or bool(operators)) for side in sides)
        return Query(
            _span(pieces), selects, operators, self._sql(ending, names) if ending else None, tables, is_recursive
        )

    def _side(self, pieces: Pieces, names: Names, is_nested: bool) -> Select | SqlSelect | Subquery:
        if pieces[0].word == "(" and len(pieces) == 1 and pieces[0].inside:
            return Subquery(pieces[0].span, self._query(pieces[0].inside, names))
        if _is_sql(pieces, names) or (is_nested and _reads_nothing(pieces)):
            return self._sql(pieces, names)
        _refuse_pages_of(pieces, names)
        return self._parse_select(_span(pieces), list(self._values(pieces, names)))

    def _values(self, pieces: Pieces, names: Names) -> Iterator[Syntax]:
        return (Subquery(_span(each.inside), self._query(each.inside, names), True) for each in _subqueries(pieces))

    def _sql(self, pieces: Pieces, names: Names, clause: str = "") -> SqlSelect:
        whole = _span(pieces)
        parts: list[Any] = []
        position = whole.start
        for part in [*self._within_sql(pieces, names, clause), SqlText(whole._replace(start=whole.end), "")]:
            self.verbatim.append(between := whole._replace(start=position, end=part.span.start))
            parts += [SqlText(between, between.text), part]
            position = part.span.end
        return SqlSelect(whole, tuple(part for part in parts if part.span.text))

    def _within_sql(self, pieces: Pieces, names: Names, clause: str) -> Iterator[Syntax]:
        before = clause
        for at, piece in enumerate(pieces):
            is_source = clause == "FROM" and before in ("FROM", "JOIN", "LATERAL", ",")
            if piece.word == "(" and _starts_query(piece.inside) and (is_source or _names_rows(piece.inside)):
                yield Subquery(_span(piece.inside), self._query(piece.inside, names), not is_source)
            elif piece.inside:
                yield from self._within_sql(piece.inside, names, "FROM" * is_source)
            elif is_source and piece.word == "TABLE" and pieces[at + 1 :]:
                yield SqlText(piece.span, "TABLE", is_dql=True)
            elif not re.search("['\"]|\\$\\w*\\$", piece.word):
                for found in re.finditer(r"\$([^\W\d]\w*)", piece.span.text):
                    start = piece.span.start + found.start()
                    yield Parameter(piece.span._replace(start=start, end=start + len(found[0])), found[1])
            if piece.word in (*CLAUSE_STARTS, "SELECT") and before != "DISTINCT":
                clause = piece.word
            before = piece.word


def _sides(pieces: Pieces) -> tuple[list[Pieces], tuple[str, ...]]:
    """An XML tag may be called `union`, so it is an operator only where a select follows."""
    sides, operators, start = [], [], 0
    for at, piece in enumerate(pieces):
        if piece.word in _SET_OPERATORS and at > start:
            end = next(
                n for n in range(at + 1, len(pieces) + 1) if _word(pieces, n) not in ("ALL", "DISTINCT", "BY", "NAME")
            )
            if _starts_query(pieces[end:]) and (pieces[end + 1 :] or pieces[end].inside):
                sides.append(pieces[start:at])
                operators.append(" ".join(each.word for each in pieces[at:end]))
                start = end
    return [*sides, pieces[start:]], tuple(operators)


def _refuse_pages_of(pieces: Pieces, names: Names) -> None:
    """Every scan ends before SQL starts. Otherwise a table or folder of the same name would be read instead."""
    for before, piece in pairwise(pieces):
        if before.word == "PAGES" and piece.inside:
            source = piece.inside[_word(piece.inside, 0) == "TABLE" and len(piece.inside) > 1]
            if (name := source.span.text.strip('"')).lower() in names:
                hint = f"make it a table first: CREATE TABLE {name} AS SELECT …; then read PAGES(TABLE {name}, …)"
                raise QueryError("PAGES cannot read a name from WITH", source.span, hint)
        elif before.word in _READS_DOCUMENTS:
            _refuse_pages_of(piece.inside, names)


def _starts_query(pieces: Pieces) -> bool:
    first = _word(pieces, 0)
    if first == "(":
        return _starts_query(pieces[0].inside) and _word(pieces, 1) in ("", "ORDER", "LIMIT", "OFFSET", *_SET_OPERATORS)
    return first == "SELECT" or (first == "WITH" and _word(pieces, 1) != "{")


def _starts_ending(pieces: Pieces, at: int) -> bool:
    word, following = pieces[at].word, _word(pieces, at + 1)
    return (word, following) == ("ORDER", "BY") or (word in ("LIMIT", "OFFSET") and bool(re.match(r"[\d$]", following)))


def _subqueries(pieces: Pieces) -> Iterator[Piece]:
    for piece in pieces:
        if piece.word == "(" and _starts_query(piece.inside) and len(piece.inside) + len(piece.inside[0].inside) > 1:
            yield piece
        else:
            yield from _subqueries(piece.inside)


def _after_from(pieces: Pieces) -> int | None:
    found = (at for at in range(1, len(pieces) - 1) if pieces[at].word == "FROM" and pieces[at - 1].word != "DISTINCT")
    return next((at + 1 for at in found), None)


def _is_sql(select: Pieces, names: Names) -> bool:
    start = _after_from(select)
    return select[0].word != "SELECT" or (start is not None and _is_table(select[start:], names))


def _is_table(source: Pieces, names: Names) -> bool:
    first = source[0]
    if first.word == "TABLE" and _word(source, 1) not in ("", *_AFTER_ROWS, *_SET_OPERATORS):
        return True
    return first.word == "(" or (bool(re.fullmatch(_NAME, first.span.text)) and _name(first).lower() in names)


def _reads_nothing(select: Pieces) -> bool:
    """It selects constants, or from a function such as range(3). As DQL it would have a row for each document."""
    if (start := _after_from(select)) is not None:
        function = select[start].word
        return _word(select, start + 1) == "(" and function.isidentifier() and function not in _READS_DOCUMENTS
    values = (piece for before, piece in pairwise(select) if before.word != "AS")
    return all(re.fullmatch(r"AS|NULL|TRUE|FALSE|'[\s\S]*'|\$\w+|[\d.,+*/-]*\d|,", each.word) for each in values)


def _names_rows(select: Pieces) -> bool:
    """Otherwise it is a mere expression on the outer row, as in (SELECT unnest(tags))."""
    return (
        any(piece.word in ("FROM", "WHERE", "WITH", "WITHOUT", "{") or piece.word[0] in ":@" for piece in select)
        or select[0].word == "("
    )


def _name(piece: Piece) -> str:
    text = piece.span.text
    if not re.fullmatch(_NAME, text) or piece.word in RESERVED:
        raise QueryError(f"expected a name, not {piece.span.one_line}", piece.span, 'an odd name goes in "…"')
    return unquote(text) if text[0] == '"' else text


def _word(pieces: Pieces, at: int) -> str:
    return pieces[at].word if at < len(pieces) else ""


def _span(pieces: Pieces) -> Span:
    return pieces[0].span.through(pieces[-1].span)
