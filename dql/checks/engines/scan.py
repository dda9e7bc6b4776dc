"""Compares the engines on every document, on the session's workers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from dql.checks.engines.causes import Experiments
from dql.checks.engines.matches import Comparison, compiled, matches
from dql.checks.engines.probes import Probe, all_selectors
from dql.dom.page import Page, ReadOptions, load
from dql.language.errors import NotInLxml, QueryError
from dql.scan.runner import Runner


class Difference(NamedTuple):
    selector: str
    doc: str
    browser: int
    lxml: int | None
    differs: str
    cause: str | None


def compare_pages(probes: Sequence[Probe], pages: Runner) -> list[Difference]:
    """`pages` are the browser's."""
    selectors = all_selectors(probes)
    found = pages.map(partial(_compare, probes, pages.read_options._replace(engine="lxml")), syntax=selectors)
    return [difference for _, differences in found for difference in differences]


def _compare(probes: Sequence[Probe], read_options: ReadOptions, browser: Page) -> list[Difference]:
    return list(_differences(probes, browser, load(browser.document, read_options)))


def _differences(probes: Sequence[Probe], browser: Page, lxml: Page) -> Iterator[Difference]:
    document = browser.document
    experiments = None
    for probe in probes:
        ours = matches(probe, browser)
        try:
            compiled(probe, "lxml")
        except QueryError as refusal:
            cause = (
                f"cssselect cannot run it: {refusal.hints[0]}" if isinstance(refusal, NotInLxml) else refusal.message
            )
            yield Difference(str(probe), document.name, len(ours), None, "count", cause)
            continue
        seen = Comparison(ours, matches(probe, lxml))
        if seen.distance:
            experiments = experiments or Experiments(lxml)
            causes = ", ".join(experiments.causes(probe, seen))
            yield Difference(str(probe), document.name, len(ours), len(seen.lxml), seen.kind, causes or None)
