"""Files that an HTML parser would take for one page, though they are none, and what to say of each."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice

from dql.language.syntax import NOWHERE, Location
from dql.sources.signatures import HEAD, ROW_FORMATS, TABLES, extension_of, is_binary
from dql.util.text import sql_string

DBM = "a DBM database"
_BINARY = "binary data"
UTF16 = "UTF-16 with no byte-order mark"
_CSV = TABLES["csv"]
UNLESS_ENCODED = (_BINARY, UTF16)  # These are pages after all where UTF-16 is named as their encoding.
TEXT_FORMATS = (_CSV, TABLES["json"], TABLES["jsonl"])

_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?[\s\0]*+<[!?/A-Za-z][^\0]|\xff\xfe|\xfe\xff|\0?<\0\?\0")
_SIGNATURES = {
    # GNU dbm, Berkeley DB, dbm.dumb's list of keys, and dbm.sqlite3.
    DBM: rb"[\xcd-\xcf]\x9a\x57\x13|\x13\x57\x9a[\xcd-\xcf]|(?:.{12})?(?:\x61\x15\x06\0|\0\x06\x15\x61)"
    rb"|'[0-9a-f]{40}_data', \(|SQLite format 3\0.*CREATE TABLE Dict \(",
    TABLES["parquet"]: rb"PAR1",
    TABLES["arrow"]: rb"ARROW1\0",
    TABLES["sqlite"]: rb"SQLite format 3\0",
    TABLES["duckdb"]: rb".{8}DUCK.{2}\0\0",
    TABLES["jsonl"]: rb'(?:\xef\xbb\xbf)?\s*\{\s*"[^\n]*\}\s*\n\{',
    TABLES["json"]: rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:',
    UTF16: rb"\0?(?:\s\0)*<\0[!A-Za-z]\0",
}
_DBM_NAME = re.compile(r"\.db\.(?:dat|dir|pag|bak)$")
_WHOLE_DOCUMENT = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:[!?]|html)", re.IGNORECASE)
_HEADING = re.compile(r"[\w ./:#()%-]{0,60}")
_ADVICE = {
    DBM: "Scrapy's DBM cache holds pickles, which could run code and are never opened. Crawl again with"
    " -s HTTPCACHE_STORAGE=scrapy.extensions.httpcache.FilesystemCacheStorage, and name that cache's folder",
    _BINARY: "if it is compressed with brotli, end its name in .br; HTML(…) parses it as it is",
    UTF16: "give --encoding utf-16le or utf-16be",
}


def other_format(name: str, head: bytes) -> str | None:
    """What these unpacked first bytes are, if no document. The name counts unless they begin as a document does."""
    named = DBM if _DBM_NAME.search(name) else TABLES.get(extension_of(name))
    if (_WHOLE_DOCUMENT if named else _MARKUP).match(head):
        return None
    shown = next((form for form, pattern in _SIGNATURES.items() if re.match(pattern, head, re.DOTALL)), None)
    if shown and not (named and shown in (TABLES["json"], UTF16)):
        return shown
    return named or (_BINARY if is_binary(head) else _CSV if _is_csv(head) else None)


def refusal(form: str, path: str = "", columns: Sequence[str] = ()) -> tuple[str, str]:
    """What the file is, and what to do. `columns` are those that seem to hold its pages and their addresses."""
    if form == UTF16:
        return form, _ADVICE[form]
    return f"{form}, not a page", _ADVICE.get(form) or table_advice(form, path, columns)


def table_advice(form: str, path: str, columns: Sequence[str] = ()) -> str:
    from dql.language.printer import unparse

    if not path:
        return "PAGES(…) reads the pages in a table's rows; HTML(…) parses all of it as one page"
    if form in ROW_FORMATS:
        way = "FROM " + unparse(Location(NOWHERE, path, columns=tuple(columns or ("html_column", "url_column"))))
    elif form == TABLES["json"]:
        way = f"SQL CREATE VIEW t AS FROM read_json({sql_string(path)}); and then FROM PAGES(TABLE t, html_column)"
    elif form in (TABLES["duckdb"], TABLES["db"]):
        way = f"--db {path} and FROM PAGES(TABLE t, html_column)" + ", if it is DuckDB's" * (form == TABLES["db"])
    else:
        way = "FROM PAGES($frame, html_column) in Python, with its rows in a data frame"
    return f"if its rows hold pages, try {way}; HTML(…) parses the whole file as one page"


def _is_csv(head: bytes) -> bool:
    """A row of headings, and then a row that fits it."""
    text = head.decode("utf-8-sig", "replace")
    first, _, rest = text.partition("\n")
    if "<" in first or len(first) > HEAD // 2:
        return False
    try:
        rows = list(islice(csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=first.count)), 3))
    except csv.Error:
        return False
    if len(rows) < 2 or not rows[0] or not all(map(_HEADING.fullmatch, rows[0])):
        return False
    if len(rows[0]) == 1:
        return rest.startswith('"<')
    is_cut_short = len(rows) == 2 and len(head) >= HEAD and not rest.startswith("<")
    return len(rows[1]) == len(rows[0]) or (is_cut_short and len(rows[1]) < len(rows[0]))
