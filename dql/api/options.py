"""A session's options, listed once."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from dql.dom.page import ReadOptions, check_read_options
from dql.language.errors import Error
from dql.scan.dispatch import Progress
from dql.sources.document import Limits
from dql.util.text import nearest

Path = str | os.PathLike[str]
Documents = Path | Iterable[Path] | Mapping[str, Any]  # What FROM takes, or each page's name and its markup.


class Options(NamedTuple):
    db: Path | None = None  # A DuckDB file for the tables.
    jobs: int | None = None  # Workers: by default all allowed cores, or none for a small input.
    engine: str | None = None  # This and `documents` win over USE.
    documents: Documents | None = None
    encoding: str | None = None  # Overrides what pages declare.
    timeout: float = Limits().seconds  # This and the size once unpacked, in bytes, are for each document.
    max_document_size: int = Limits().size
    use_index: bool = True
    page_cache: int | None = None  # Bytes for the parsed pages that are kept: by default a quarter of the memory.
    cluster: str | None = None  # The address of a Dask scheduler to scan on.
    outputs: Iterable[Path] = ()  # Files that the caller will replace, so that reading one as a document is an error.
    on_progress: Callable[[Progress], None] | None = None

    @property
    def read_options(self) -> ReadOptions:
        return check_read_options(
            ReadOptions(self.engine or "browser", self.encoding, Limits(self.max_document_size, self.timeout))
        )


def checked_options(**given: Any) -> Options:
    if "pages" in given and given.get("documents") is None:
        given["documents"] = given.pop("pages")
    for name in given.keys() - set(Options._fields):
        guess = nearest(name, Options._fields)
        raise TypeError(f"there is no option {name}" + (f"; did you mean {guess}?" if guess else ""))
    options = Options(**given)
    if options.jobs is not None and (not isinstance(options.jobs, int) or not 1 <= options.jobs <= 1024):
        raise Error(f"jobs must be a whole number from 1 to 1024, not {options.jobs!r}")
    if options.page_cache is not None and (not isinstance(options.page_cache, int) or options.page_cache < 0):
        raise Error(f"page_cache must be a whole number of bytes, not {options.page_cache!r}")
    return options
