"""The labelled sites that `dql untemplate` is fitted and measured on, and when a column gives a true field."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import dql
from benchmarks.corpora import DATA
from benchmarks.halves import DEVELOPMENT, half_of
from dql.learn.features.texts import comparable

ENOUGH = 0.8  # The share of a site's pages on which a column must be right.
_LONGEST_ROUND = 30  # Characters round a value that is only a part of a text.


class Site(NamedTuple):
    name: str
    truth: dict[str, dict[str, Any]]  # By page's path, then field.
    is_swde: bool

    @property
    def half(self) -> str:
        return DEVELOPMENT if self.is_swde else half_of(self.name)

    def fields(self, pages: Sequence[str]) -> list[str]:
        """Those that have different values on these pages."""
        names = dict.fromkeys(name for page in pages for name in self.truth[page] if name != "_where")
        return [
            name for name in names if len({str(true) for page in pages if (true := self.truth[page].get(name))}) > 1
        ]

    def is_right(self, value: Any, page: str, field: str, exactly: bool = False) -> bool:
        """Unless `exactly`, a value such as 10, which no element holds alone, may come with its unit."""
        true, texts = self.truth[page][field], texts_in(value)
        if self.is_swde:  # Any of the labelled texts will do.
            return bool(texts) and set(texts) <= set(texts_in(true))
        if texts == texts_in(true) or (isinstance(true, str) and ",".join(texts) == comparable(true)):
            return True
        where = self.truth[page]["_where"].get(field, [])
        if exactly or len(texts) != 1 or len(texts_in(true)) != 1 or "element" in where or "part" not in str(where):
            return False
        [text], [wanted] = texts, texts_in(true)
        is_inside = re.search(rf"(?<![\d.,]){re.escape(wanted)}(?:[.,]0+)?(?![.,]?\d)", text)
        return bool(is_inside) and len(text) <= len(wanted) + _LONGEST_ROUND

    def gives(self, values: dict[str, Any], field: str, exactly: bool = False) -> bool:
        """`values` are a column's, by page. Pages on which the field has no label do not count."""
        pages = [page for page in values if self.truth[page].get(field)]
        return sum(self.is_right(values[page], page, field, exactly) for page in pages) >= ENOUGH * len(pages)


def texts_in(value: Any) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    return [text for each in items if isinstance(each, str) and (text := comparable(each))]


def sites(half: str | None = None, data: Path = DATA) -> Iterator[Site]:
    found = [
        Site(name, {str(data / "modern" / "sites" / name / page): true for page, true in pages.items()}, False)
        for name, pages in json.loads((data / "modern" / "sites.json").read_text()).items()
    ]
    for path in sorted((data / "swde").glob("*.json")):
        pages = sorted(json.loads(path.read_text()).items())[:10]
        found.append(Site(path.stem, {str(path.with_suffix("") / page): true for page, true in pages}, True))
    return (site for site in found if half in (None, site.half))


def flattened(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A field of a list of records counts as a list."""
    for name, value in row.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield from ((f"{name}.{key}", [record.get(key) for record in value]) for key in value[0])
        else:
            yield name, value


def table_of(query: str, pages: Sequence[str]) -> dict[str, dict[str, Any]]:
    """By column, then page."""
    result = dql.query(query, documents=list(pages), jobs=1)
    table: dict[str, dict[str, Any]] = {}
    for doc, *values in result.rows:
        for name, value in flattened(dict(zip(result.columns[1:], values, strict=True))):
            table.setdefault(name, dict.fromkeys(pages))[doc] = value
    return table
