"""Runs the selectors that are being watched."""

from __future__ import annotations

from collections.abc import Sequence

from dql.checks.engines.matches import nodes_of
from dql.checks.engines.probes import Probe
from dql.dom.page import Page


def matched(probe: Probe, page: Page) -> list[int]:
    """The numbers of its matches."""
    return sorted({page.order.number[node] for node in nodes_of(probe, page)})


def presence(probes: Sequence[Probe], page: Page) -> list[bool]:
    return [bool(nodes_of(probe, page)) for probe in probes]
