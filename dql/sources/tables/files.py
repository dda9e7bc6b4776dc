"""The files that PAGES(…) names, and the reader for each."""

from __future__ import annotations

import glob
import os
import re
import shutil
import sys
import tempfile
from contextlib import suppress
from itertools import islice
from typing import IO

from dql.language.errors import NoDocuments, QueryError
from dql.language.syntax import NOWHERE, Location
from dql.sources.compression import unpacking
from dql.sources.document import DAMAGE, Limits
from dql.sources.refusals import other_format, refusal
from dql.sources.signatures import ROW_FORMATS, TABLES, coding_of, extension_of, first_bytes_of, unpacked_head
from dql.sources.tables.lines import Csv, JsonLines
from dql.sources.tables.relations import Parquet
from dql.sources.tables.table import Table
from dql.util.text import nearest


def table_files(location: Location, start: str) -> tuple[list[str], set[str]]:
    """The files as the location spells them, and those in its folder or glob that are no tables."""
    pattern = (
        location.text if os.path.lexists(os.path.join(start, location.text)) else os.path.expanduser(location.text)
    )
    path = os.path.join(start, pattern)
    if os.path.isdir(path) and pattern:
        pattern = os.path.join(glob.escape(pattern), "**")
    elif os.path.exists(path) and pattern:
        return [pattern], set()
    found = sorted(glob.glob(pattern, root_dir=start or None, recursive=True))
    found = [each for each in found if not os.path.isdir(os.path.join(start, each))]
    tables = [each for each in found if form_of(os.path.join(start, each)) in ROW_FORMATS]
    if not tables:
        folder, name = os.path.split(path)
        guess = (
            not found and os.access(folder or ".", os.R_OK) and nearest(name, glob.glob("*", root_dir=folder or None))
        )
        hints = [f"did you mean {location.text.replace(name, guess)}?"] if guess else []
        if location.text.isidentifier():
            hints.append(f"for a DuckDB table, write PAGES(TABLE {location.text}, …)")
        raise NoDocuments(f"no Parquet, JSON Lines or CSV files in {location.text}", location.span, *hints)
    return tables, {os.path.realpath(os.path.join(start, each)) for each in set(found) - set(tables)}


def form_of(path: str) -> str | None:
    """What the bytes show it to be, else the name. One object on a line is JSON Lines, however long."""
    name = os.path.basename(path)
    head = unpacked_head(name, first_bytes_of(path))
    form = other_format(name, head) or TABLES.get(extension_of(name))
    is_lines = re.match(rb'(?:\xef\xbb\xbf)?\s*\{ *"', head)
    return TABLES["jsonl"] if form == TABLES["json"] and is_lines else form


def open_table(path: str, name: str, location: Location, limits: Limits, copy: object = None) -> Table:
    form = form_of(path)
    if form == TABLES["parquet"]:
        if coding := coding_of(path, first_bytes_of(path)):  # Parquet is read from its end.
            with open(path, "rb") as file:
                unpacked = copied(unpacking(file, coding))
            return Parquet(unpacked.name, unpacked)
        return Parquet(path, copy)
    if form in ROW_FORMATS:
        return (Csv if form == TABLES["csv"] else JsonLines)(path, limits, copy)
    os.close(os.open(path, os.O_RDONLY))  # It may only have been unreadable.
    hint = (
        refusal(form, name)[1] if form and form in TABLES.values() else f"for a page or an archive, write FROM {name}"
    )
    raise QueryError(f"{name} is no Parquet, JSON Lines or CSV file", location.span, hint)


def copied_pipe(path: str) -> IO[bytes]:
    if path == "-" and sys.stdin.closed:
        raise OSError("standard input held the statements; give those with -q")
    with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as pipe:
        return copied(pipe)


def copied(stream: IO[bytes]) -> IO[bytes]:
    """A file that goes when the last reference to it does."""
    copy = tempfile.NamedTemporaryFile(prefix="dql-")  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    copy.flush()
    return copy


def likely_columns(path: str) -> list[str]:
    """Those of the markup and the address, from the first rows. There may be none."""

    def first(pattern: str, likely_name: str) -> list[str]:
        fitting = [name for name in names if any(re.match(pattern, _start(row.get(name))) for row in rows)]
        return sorted(fitting, key=lambda name: not re.search(likely_name, name.lower()))[:1]

    with suppress(*DAMAGE, QueryError):
        table = open_table(path, path, Location(NOWHERE, path), Limits())
        names = table.columns()
        rows = [row.values[1] for row in islice(table.rows(names[0], names, None), 5) if row.values] if names else []
        markup = first(r"(\\xEF\\xBB\\xBF|\ufeff)?(\s|\\x0[9AD])*<", "html|body|content")
        return markup and markup + first(r"(https?:/)?/\S*$", "url|uri")
    return []


def _start(value: object) -> str:
    return value[:200] if isinstance(value, str) else ""
