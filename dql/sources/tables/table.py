"""What every kind of table gives, and the documents that are made of its rows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple
from urllib.parse import urljoin

from dql.language.errors import QueryError, Span
from dql.language.syntax import Location
from dql.sources.container import Container, named, spelt_as
from dql.sources.corpus import Base
from dql.sources.document import DAMAGE, Document, Limits, cause_of, of_markup, too_large
from dql.util.credentials import public
from dql.util.text import clipped, nearest, printable

_MOST_LISTED = 30


class Row(NamedTuple):
    markup: Any = None
    is_text: bool = False  # The markup is text that has been encoded as UTF-8.
    values: Sequence[Any] = ()  # Of the other columns that were asked for.
    share: int = 0  # Of the table's size.
    problem: str | None = None


class Table(ABC):
    """Where the whole table or the rest of it cannot be read, its methods raise one of `DAMAGE`."""

    size: int  # For the progress bar.
    identity: Hashable
    is_portable = False

    @abstractmethod
    def columns(self, sought: Collection[str] = ()) -> list[str]:
        """Where rows have keys of their own, it looks on until it has seen those that are sought."""

    @abstractmethod
    def type_of(self, column: str) -> str | None:
        """In DuckDB. None where no value shows it."""

    @abstractmethod
    def rows(self, markup: str, others: Sequence[str] | None, address: str | None) -> Iterator[Row]:
        """Every row, in order. Its `values` are the address and then a dict of `others`, which None makes all."""

    def markup_fault(self, column: str) -> str | None:
        """The column's type, if that alone shows that it holds no markup."""
        return None


class Pages(Container):
    has_columns = True

    def __init__(
        self,
        name: str,
        table: Table,
        location: Location,
        limits: Limits,
        base: Base | None,
        missing: Sequence[Document] = (),
    ) -> None:
        """`missing` stands for the documents whose rows the table is known to lack."""
        self.name, self.size = name, table.size
        self._table, self._kind, self._limits, self._base, self._missing = table, location.kind, limits, base, missing
        self._carried: list[str] | None = None
        self._problem: str | None = None
        self._markup, self._address = location.columns[0], None
        try:
            if table.columns():  # A file with no rows may have no columns either.
                self._markup, self._address, *_ = (*(self._require(c, location.span) for c in location.columns), None)
                if type_ := table.markup_fault(self._markup):
                    message = f"the column {self._markup} of {name} is {type_}, not text or bytes"
                    raise QueryError(message, location.span, self._listing())
        except DAMAGE as error:
            self._problem = cause_of(error)

    @property
    def identity(self) -> Hashable:
        return self.name, self._table.identity, self._markup, self._address, self._kind, self._base

    def portable(self) -> list[Container]:
        return [self] if self._table.is_portable else []

    def column_type(self, name: str, span: Span) -> str | None:
        try:
            return self._table.type_of(self._require(name, span)) if self._table.columns() else None
        except DAMAGE:  # Reading it will say so.
            return None

    def carrying(self, columns: Collection[str]) -> Container:
        narrower = copy(self)
        try:
            known = self._table.columns(columns)
            narrower._carried = list(dict.fromkeys(filter(None, (spelt_as(name, known) for name in columns))))
        except DAMAGE:
            narrower._carried = []
        return narrower

    def documents(self, passed_over: Counter[str]) -> Iterator[Document]:
        yield from self._missing
        yield from named(self._entries(), self.name, self._kind, passed_over)

    def _entries(self) -> Iterator[Document]:
        if self._problem:
            yield Document("", problem=self._problem)
            return
        number = 0
        try:
            for number, row in enumerate(self._table.rows(self._markup, self._carried, self._address), 1):
                yield self._document(number, row)
        except DAMAGE as error:
            yield Document("", problem=f"after row {number:,}, " * bool(number) + cause_of(error))

    def _document(self, number: int, row: Row) -> Document:
        address, columns = row.values or (None, {})
        address = "" if address is None else public(str(address).strip())
        name = address or str(number)
        if row.problem or row.markup is None:
            problem = row.problem or f"its {self._markup} is NULL"
            return Document(name, problem=problem + f" (row {number})" * bool(address), share=row.share)
        page = of_markup(name, row.markup)
        if page.size > self._limits.size:
            return Document(name, problem=too_large(self._limits), share=row.share)
        url = address or None
        if self._base and (self._base.is_exact or not address):
            url = self._base.url
        elif self._base and "://" not in address:
            url = urljoin(self._base.url.removesuffix("/") + "/", address)
        return page._replace(url=url, share=row.share, row=columns, is_text=page.is_text or row.is_text)

    def _require(self, name: str, span: Span) -> str:
        known = self._table.columns([name])
        if found := spelt_as(name, known):
            return found
        guess = [f"did you mean {guess}?"] if (guess := nearest(name, known)) else []
        raise QueryError(f"{self.name} has no column {name}", span, *guess, self._listing())

    def _listing(self) -> str:
        names = [printable(clipped(name, 40)) for name in self._table.columns()]
        return f"its columns are {', '.join(names[:_MOST_LISTED])}" + ", …" * (len(names) > _MOST_LISTED)
