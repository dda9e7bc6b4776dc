"""Runs the selectors that are being watched."""

from __future__ import annotations

from collections.abc import Sequence

from dql.checks.engines.matches import nodes_of
from dql.checks.engines.probes import Probe
from dql.dom.page import Page
from dql.dom.tree import RawNode


def watched(probe: Probe, page: Page) -> list[RawNode]:
    """Its matches. For a spider's selector, those are the nodes that it reads."""
    if not (call := probe.call):
        return nodes_of(probe, page)
    from dql.selectors.spider_rows import nodes_read  # Late, as it loads parsel.

    scopes = nodes_of(probe, page) if probe.spider else [page.tree.document]
    return [node for scope in scopes for node in nodes_read(page, scope, call.name, call.arguments[0].text)]


def matched(probe: Probe, page: Page) -> list[int]:
    """The numbers of its matches."""
    return sorted({page.order.number[node] for node in watched(probe, page) if node in page.order.number})


def presence(probes: Sequence[Probe], page: Page) -> list[bool]:
    return [bool(watched(probe, page)) for probe in probes]
