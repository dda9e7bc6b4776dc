"""Runs the selectors that are being watched, and reads what a scraper would get from each record."""

from __future__ import annotations

from typing import NamedTuple

from dql.checks.engines.matches import compiled
from dql.checks.engines.probes import Probe
from dql.dom.page import Page
from dql.dom.strings import StringNode
from dql.dom.text import collapse
from dql.dom.tree import RawNode


class Match(NamedTuple):
    node: RawNode
    value: str


class Record(NamedTuple):
    """The page, or one match of the scope."""

    scope: RawNode
    matches: list[Match]  # With the elements in which a spider's ending finds nothing.
    read: list[RawNode]  # Without them.
    opens_blank: bool = False  # A spider's first result is white space.

    @property
    def values(self) -> list[str]:
        return [match.value for match in self.matches if match.value]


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
    return Probe(hops) if hops else None


def reads_nodes(probe: Probe) -> bool:
    """Whether the code gets the nodes themselves, and so may only want to know that they are there."""
    if probe.attribute or not (call := probe.call):
        return not probe.attribute
    from dql.selectors.spider_text import anatomy  # Late, as it loads parsel.

    return not any(path.ending for path in anatomy(call.name, call.arguments[0].text).paths)


def reads_attribute(probe: Probe) -> bool:
    if probe.attribute or not (call := probe.call):
        return bool(probe.attribute)
    from dql.selectors.spider_text import anatomy

    return any(path.attribute for path in anatomy(call.name, call.arguments[0].text).paths)


def records(probe: Probe, page: Page) -> list[Record]:
    return page.remember(("records", probe), lambda: [_record(probe, page, each) for each in _scopes(probe, page)])


def tally(found: list[Record]) -> Tally:
    values = [record.values for record in found]
    matched = sum(bool(record.read) for record in found)
    return Tally(len(found), matched, sum(map(bool, values)), sum(len(set(each)) > 1 for each in values))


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
    if not probe.attribute:
        return page.text(node)
    return collapse(page.tree.attribute(node, probe.attribute) or "") if page.tree.is_element(node) else ""


def _scopes(probe: Probe, page: Page) -> list[RawNode]:
    scope, nodes = scope_of(probe), [page.tree.document]
    for hop, finder in zip(scope.hops if scope else (), compiled(probe, page.tree.dialect)[0], strict=False):
        starts = [node for node in nodes if type(node) is not StringNode]
        if hop.quantifier == "first":
            nodes = [found for node in starts if (found := finder.first(page, node)) is not None]
        else:
            nodes = [found for node in starts for found in finder.all(page, node)]
    return nodes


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
    return Record(scope, [Match(node, value_of(probe, page, node)) for node in nodes], nodes)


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
        return Record(scope, [Match(read[0], collapse(" ".join(texts)))], read)  # One value, computed from them all.
    pieces: dict[RawNode, list[str]] = {node: [] for node in read}
    for each, text in zip(given, texts, strict=True):
        if (owner := _owner(page, each, pieces)) is not None:
            pieces[owner].append(text)
    for path in paths if not before + after else ():
        if path.ending and "[" not in path.ending:  # A test in the ending is meant to leave some out.
            for node in results(page, scope, language, path.subject) if path.subject else [scope]:
                pieces.setdefault(node, [])
    matches = [Match(node, collapse(" ".join(own))) for node, own in pieces.items()]
    return Record(scope, matches, read, bool(texts) and not texts[0].strip())


def _owner(page: Page, result: RawNode, read: dict[RawNode, list[str]]) -> RawNode | None:
    if type(result) is not StringNode:
        return result if result in read else None
    if result.holder is None:
        return None
    return next(
        (each for each in (result.place, result.holder, *page.tree.ancestors(result.holder)) if each in read), None
    )
