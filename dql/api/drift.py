"""`dql.drift`: whether what a selector misses on new pages is optional, has moved, or is lost."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from dql.api.options import Path
from dql.api.result import Result
from dql.api.session import Session
from dql.checks.engines.matches import compiled
from dql.checks.engines.probes import Probe, all_selectors, distinct_probes, named_probes
from dql.execution.results import Rows
from dql.execution.tables import as_batch
from dql.language import syntax
from dql.language.errors import Error
from dql.language.parser import parse_script
from dql.learn.drift.profile import Past, recall
from dql.learn.drift.verdict import Verdict, judge
from dql.planner.plan import Shape
from dql.scan.runner import Runner
from dql.util.text import plural

_SHAPE = Shape(Verdict._fields, ("VARCHAR",) * len(Verdict._fields))


class Drift(Result):
    """A row for each selector and new page on which it matches nothing."""

    @property
    def is_broken(self) -> bool:
        """Whether anything has moved or is lost."""
        return any(Verdict(*row).verdict != "optional" for row in self)


def drift(
    old: Path | Iterable[Path],
    new: Path | Iterable[Path],
    selectors: str | Iterable[str] = (),
    *,
    checks: str = "",
    path: Path | None = None,
    parameters: Mapping[str, Any] | None = None,
    **options: Any,
) -> Drift:
    """Judge these selectors, and those in the script `checks`, which came from `path`. `options` are `connect`'s."""
    named = named_probes(selectors)
    statements = parse_script(checks, parameters, os.fspath(path or "query"))
    probes = distinct_probes(named, statements)
    if not probes:
        raise Error("there are no selectors to judge")
    used = next((each.engine for each in statements if isinstance(each, syntax.Use) and each.engine), None)
    options["engine"] = options.get("engine") or used
    with Session(**options) as session:
        before, after = session._runner(old), session._runner(new)
        for probe in probes:
            compiled(probe, before.read_options.engine)  # A mistake shows before any page is read.
        past = recall(probes, before)
        _refuse_unmatched(past, named, before)
        notes = [f"{probe} is not judged: it matches on no old page" for probe in past.unmatched]
        judged = after.map(partial(judge, past), syntax=all_selectors(probes))
        order = {str(probe): number for number, probe in enumerate(probes)}
        rows = sorted((row for _, found in judged for row in found), key=lambda row: order[row.selector])
        log = after.log
        log.notes[:] = dict.fromkeys([*notes, *before.log.notes, *log.notes])
        log.errors[:] = {error.doc: error for error in before.log.errors + log.errors}.values()
        return Drift(Rows(_SHAPE, [as_batch(rows, _SHAPE, session._workspace.database)], log))


def _refuse_unmatched(past: Past, named: list[Probe], old: Runner) -> None:
    """A script may name what must never be there, so its selectors are refused only if none is left."""
    refused = [probe for probe in past.unmatched if probe in named or not past.profiles]
    if not refused:
        return
    if old.log.read_nothing:
        raise old.log.errors[0]
    hints = ["the first documents are the old ones, on which the selector worked"]
    if old.log.errors:
        hints.append(f"{plural(len(old.log.errors), 'old page')} could not be read")
    raise Error(f"{refused[0]} matches on no old page, so there is nothing to compare with", None, *hints)
