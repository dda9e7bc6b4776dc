"""`dql.compare_engines`: where a browser and lxml give different matches."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from dql.api.result import Result
from dql.api.session import Path, Session
from dql.differences.matches import compiled
from dql.differences.probes import distinct_probes, named_probes
from dql.differences.scan import Difference, compare_pages
from dql.engine.stream import Stream
from dql.engine.tables import as_batch
from dql.language.errors import Error
from dql.language.parser import parse_script

_TYPES = ("VARCHAR", "VARCHAR", "BIGINT", "BIGINT", "VARCHAR", "VARCHAR")


class Differences(Result):
    """A row for each selector and page on which the engines differ."""


def compare_engines(
    documents: Path | Iterable[Path],
    selectors: str | Iterable[str] = (),
    *,
    checks: str = "",
    path: Path | None = None,
    parameters: Mapping[str, Any] | None = None,
    **options: Any,
) -> Differences:
    """Compare these selectors, and those in the script `checks`, which came from `path`. `options` are `connect`'s."""
    probes = distinct_probes(named_probes(selectors), parse_script(checks, parameters, os.fspath(path or "query")))
    if not probes:
        raise Error("there are no selectors to compare")
    for probe in probes:
        compiled(probe, "browser")  # A mistake shows before any page is read.
    with Session(documents=documents, **options) as session:
        workspace = session._workspace
        if workspace.documents is None:
            raise Error("there are no documents to compare on")
        pages = session._pages(None)
        pages.loading = pages.loading._replace(engine="browser")
        rows = compare_pages(probes, pages)
        stream = Stream(Difference._fields, _TYPES)
        stream.notes, stream.errors = pages.corpus.leftovers.notes(), list(pages.errors.values())
        stream.documents_read = len(set(pages.names) - pages.errors.keys())
        order = {str(probe): number for number, probe in enumerate(probes)}
        rows.sort(key=lambda row: order[row.selector])
        stream.batches = [as_batch(rows, stream, workspace.database)]
        return Differences(stream)
