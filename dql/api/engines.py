"""`dql.compare_engines`: where a browser and lxml give different matches."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from dql.api.options import Path
from dql.api.result import Result
from dql.api.session import Session
from dql.checks.engines.matches import compiled
from dql.checks.engines.probes import distinct_probes, named_probes
from dql.checks.engines.scan import Difference, compare_pages
from dql.execution.results import Rows
from dql.execution.tables import as_batch
from dql.language.errors import Error
from dql.language.parser import parse_script
from dql.planner.plan import Shape

_SHAPE = Shape(Difference._fields, ("VARCHAR", "VARCHAR", "BIGINT", "BIGINT", "VARCHAR", "VARCHAR"))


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
        runner = session._runner(None)
        runner.read_options = runner.read_options._replace(engine="browser")
        order = {str(probe): number for number, probe in enumerate(probes)}
        rows = sorted(compare_pages(probes, runner), key=lambda row: order[row.selector])
        return Differences(Rows(_SHAPE, [as_batch(rows, _SHAPE, session._workspace.database)], runner.log))
