"""Runs the selectors that are being watched, and reads what a scraper would get from each record."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from dql.checks.engines.matches import compiled
from dql.checks.engines.probes import Probe, part_text
from dql.dom.page import Page
from dql.dom.strings import StringNode
from dql.dom.text import collapse
from dql.dom.tree import RawNode

if TYPE_CHECKING:
    from dql.selectors.spider_text import Path


class Match(NamedTuple):
    node: RawNode
    value: str


class Record(NamedTuple):
    """The page, or one match of the scope."""

    scope: RawNode
    matches: list[Match]  # What the code takes, with the elements in which a spider's ending finds nothing.
    read: list[RawNode]  # Without them.
    results: list[Match]  # All that the selector gives, taken or not. Each string of ::text is one.
    offered: list[Match]  # All its matches, taken or not.

    @property
    def values(self) -> list[str]:
        return [match.value for match in self.matches if match.value]

    @property
    def has_several(self) -> bool:
        return len({match.value for match in self.offered if match.value}) > 1

    @property
    def opens_blank(self) -> bool:
        """The first result is white space."""
        return bool(self.results) and not self.results[0].value

    @property
    def is_split(self) -> bool:
        """One value comes as several strings, of which .get() gives only the first."""
        pieces = Counter(node for node, value in self.results if value)
        return any(pieces[node] > 1 for node in self.read)


class Tally(NamedTuple):
    """Of records."""

    total: int = 0
    matched: int = 0
    filled: int = 0
    several: int = 0

    def plus(self, other: Tally) -> Tally:
        return Tally(*map(sum, zip(self, other, strict=True)))


def scope_of(probe: Probe) -> Probe | None:
    hops = probe.hops if probe.spider else probe.hops[:-1]
    if not hops:
        return None
    # So that a scraper's find() is the same probe as a call and as a scope.
    pick = 0 if probe.labels and hops[-1].quantifier == "first" else None
    return Probe(hops, pick=pick, labels=probe.labels[: len(hops)])


def written(probe: Probe) -> str:
    """As the scraper's code has it, if it came from one."""
    return " → ".join(probe.labels) or str(probe)


def reads_nodes(probe: Probe) -> bool:
    """Whether the code gets the nodes themselves, and so may only want to know that they are there."""
    return not (probe.attribute or probe.part or any(path.ending for path in _paths(probe)))


def reads_own_text(probe: Probe) -> bool:
    """Whether it misses the text of a match's children."""
    own = (path.ending and not (path.attribute or path.is_deep) for path in _paths(probe))
    return probe.part in ("text", "string") or any(own)


def attribute_read(probe: Probe) -> str:
    return probe.attribute or next(filter(None, (path.attribute for path in _paths(probe))), "")


def _paths(probe: Probe) -> tuple[Path, ...]:
    if not (call := probe.call):
        return ()
    from dql.selectors.spider_text import anatomy  # Late, as it loads parsel.

    return anatomy(call.name, call.arguments[0].text).paths


def records(probe: Probe, page: Page) -> list[Record]:
    def read() -> list[Record]:
        return [_picked([_record(probe, page, each) for each in run], probe.pick) for run in _runs(probe, page)]

    return page.remember(("records", probe), read)


def tally(found: list[Record]) -> Tally:
    matched, filled = sum(bool(each.read) for each in found), sum(bool(each.values) for each in found)
    return Tally(len(found), matched, filled, sum(each.has_several for each in found))


def watched(probe: Probe, page: Page) -> list[RawNode]:
    """Its matches. For a spider's selector, those are the nodes that it reads."""
    return [node for record in records(probe, page) for node in record.read]


def matched(probe: Probe, page: Page) -> list[int]:
    """The numbers of its matches."""
    return sorted({page.order.number[node] for node in watched(probe, page) if node in page.order.number})


def value_of(probe: Probe, page: Page, node: RawNode) -> str:
    """For a selector with no ending of its own."""
    if type(node) is StringNode:
        return collapse(node.text)
    if probe.part:
        return collapse(part_text(page, node, probe.part))
    if not probe.attribute:
        return page.text(node)
    return collapse(page.tree.attribute(node, probe.attribute) or "") if page.tree.is_element(node) else ""


def _runs(probe: Probe, page: Page) -> list[list[RawNode]]:
    """The matches of its scope. Those whose results the code counts through as one list are one run."""
    hops, runs = scope.hops if (scope := scope_of(probe)) else (), [[page.tree.document]]
    for depth, (hop, finder) in enumerate(zip(hops, compiled(probe, page.tree.dialect)[0], strict=False)):
        starts = [[node for node in run if type(node) is not StringNode] for run in runs]
        if hop.quantifier == "first":
            runs = [[found for node in run if (found := finder.first(page, node)) is not None] for run in starts]
        else:
            runs = [[found for node in run for found in finder.all(page, node)] for run in starts]
        if len(hops) - depth >= probe.pick_over:
            runs = [[node] for run in runs for node in run]
    return list(filter(None, runs))


def _picked(run: list[Record], pick: int | None) -> Record:
    if pick is None:
        return run[0]
    results, offered = [one for each in run for one in each.results], [one for each in run for one in each.offered]
    taken = (results or offered)[pick : pick + 1 or None]
    read = [node for node, _ in taken if results]
    scope = next((each.scope for each in run if taken and taken[0].node in dict(each.offered)), run[0].scope)
    return Record(scope, taken, read, results, offered)


def _record(probe: Probe, page: Page, scope: RawNode) -> Record:
    if probe.call:
        return _spider_record(probe, page, scope)
    hop, finder = probe.hops[-1], compiled(probe, page.tree.dialect)[0][-1]
    if type(scope) is StringNode:
        nodes = []
    elif hop.quantifier == "first" and hop.axis != "inside":
        nodes = [] if (found := finder.first(page, scope)) is None else [found]
    else:
        nodes = list(finder.all(page, scope))
    matches = [Match(node, value_of(probe, page, node)) for node in nodes]
    return Record(scope, matches, nodes, matches, matches)


def _spider_record(probe: Probe, page: Page, scope: RawNode) -> Record:
    from dql.selectors.spider_rows import nodes_read, results
    from dql.selectors.spider_text import anatomy

    assert probe.call
    language, query = probe.call.name, probe.call.arguments[0].text
    paths, before, after = anatomy(language, query)
    given = results(page, scope, language, query)
    read = nodes_read(page, scope, language, query) if paths else [scope]
    texts = [each.text if type(each) is StringNode else value_of(probe, page, each) for each in given]
    if not paths or (read and any(type(each) is StringNode and each.holder is None for each in given)):
        computed = [Match(read[0], collapse(" ".join(texts)))]  # One value, from them all.
        return Record(scope, computed, read, computed, computed)
    pieces: dict[RawNode, list[str]] = {node: [] for node in read}
    owned = []
    for each, text in zip(given, texts, strict=True):
        if (owner := _owner(page, each, pieces)) is not None:
            pieces[owner].append(text)
            owned.append(Match(owner, collapse(text)))
    for path in paths if not before + after else ():
        if path.ending and "[" not in path.ending:  # A test in the ending is meant to leave some out.
            for node in results(page, scope, language, path.subject) if path.subject else [scope]:
                pieces.setdefault(node, [])
    matches = [Match(node, collapse(" ".join(own))) for node, own in pieces.items()]
    return Record(scope, matches, read, owned, matches)


def _owner(page: Page, result: RawNode, read: dict[RawNode, list[str]]) -> RawNode | None:
    if type(result) is not StringNode:
        return result if result in read else None
    if result.holder is None:
        return None
    return next(
        (each for each in (result.place, result.holder, *page.tree.ancestors(result.holder)) if each in read), None
    )
