"""Documents that are in no file: the rows of a DuckDB table or a data frame, and a mapping of names to markup."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from dql.database import Database, Rejected, reported_at
from dql.execution.lineage import gaps_behind
from dql.language.errors import NoDocuments, QueryError
from dql.language.syntax import Location
from dql.objects.node import Node
from dql.sources.document import Document, Unreadable, of_markup
from dql.sources.tables.relations import Frame, PandasFrame, Stored
from dql.sources.tables.table import Table
from dql.util.text import nearest, quoted

# An HTML parser drops these tags anywhere else.
_AROUND = dict.fromkeys("caption col colgroup tbody td tfoot th thead tr".split(), "table")


def mapped_pages(location: Location, pages: Any) -> list[Document]:
    if not isinstance(pages, Mapping):
        hint = f"if a column holds pages, try: PAGES(${location.text}, html, url), with its own columns' names"
        raise QueryError(f"${location.text} is a table, not pages", location.span, hint)
    if not pages:
        raise NoDocuments(f"no documents in ${location.text}", location.span)
    if wrong := [name for name in pages if not (isinstance(name, str) and name)]:
        raise QueryError(f"a page's name must be text, not {wrong[0]!r:.60}", location.span)
    return [_page(name.encode(errors="backslashreplace").decode(), markup) for name, markup in pages.items()]


def _page(name: str, markup: Any) -> Document:
    if not isinstance(markup, Node):
        return of_markup(name, markup)
    page = markup._page
    is_xml = page.tree.dialect == "xml"
    # A whole page keeps its doctype and its line numbers.
    text = page.tree.source() if page is page.whole and markup._raw == page.tree.root else markup.html
    if not is_xml and (around := _AROUND.get(markup.tag)):
        text = f"<{around}>{text}</{around}>"
    return of_markup(name, text)._replace(url=page.document.url, kind="xml" if is_xml else "html")


def frame_table(location: Location, frame: Any) -> Table:
    if (pandas := sys.modules.get("pandas")) and isinstance(frame, pandas.DataFrame):
        return PandasFrame(frame)
    hints = ["pass a path, or a pandas, Polars or Arrow table"]
    if isinstance(frame, Mapping):
        hints.append(f"for a mapping of names to markup, write FROM ${location.text}")
    elif hasattr(frame, "collect"):
        hints = ["pass what its collect() returns"]
    elif hasattr(frame, "__arrow_c_stream__"):
        try:
            return Frame(frame)
        except ValueError as error:  # One column, not a table.
            hints.append(str(error))
    raise QueryError(f"PAGES cannot read ${location.text}, a {type(frame).__name__}", location.span, *hints)


def stored_table(location: Location, database: Database) -> tuple[Table, list[Document]]:
    """The table, and a document for each whose rows it is marked as lacking."""
    name = location.text
    with reported_at(location.span):
        known = database.fetch("SELECT table_name, table_catalog = 'temp' FROM information_schema.tables").fetchall()
        try:
            database.types(f"FROM {quoted(name)}")
        except Rejected:
            if any(table.lower() == name.lower() for table, _ in known):
                raise
            guess = nearest(name, [table for table, _ in known])
            hint = f"did you mean {guess}?" if guess else "CREATE TABLE makes one, and --db opens a file of them"
            raise QueryError(f"there is no table {name}", location.span, hint) from None
        is_temporary = any(is_temporary and table.lower() == name.lower() for table, is_temporary in known)
        table = None if is_temporary else _shared(quoted(name), database)
        gaps = gaps_behind({name.lower()}, database)
        missing = [Document(doc, problem=f"the table {name} lacks its rows: {why}") for doc, why in gaps.unreadable]
        missing += [Document(doc, status=0, skipped="missing page", error=why) for doc, why in gaps.errors]
        return table or Frame(database.fetch(f"FROM {quoted(name)}")), missing


def _shared(source: str, database: Database) -> Table | None:
    """None where a second connection would not see the same rows, so that they must be copied."""
    asking = "SELECT txid_current(), current_database(), current_schema()"
    [before], [now] = database.fetch(asking).fetchall(), database.fetch(asking).fetchall()
    if before == now:  # A transaction is open.
        return None

    def connect() -> Any:
        cursor = database.connection.cursor()
        cursor.execute(f"SET enable_progress_bar = false; USE {'.'.join(map(quoted, now[1:]))}")
        return cursor

    try:
        return Stored(source, connect)
    except Unreadable:  # A view of a temporary table.
        return None
