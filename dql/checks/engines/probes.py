"""The selectors to compare, each in its scope."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dql.language import css, syntax
from dql.language.parser import parse_selector
from dql.language.printer import unparse
from dql.language.tree import Syntax


class Probe(NamedTuple):
    """Moves from the document to some nodes, and perhaps a CSS() or XPATH() that starts at those."""

    hops: tuple[syntax.Hop, ...]
    spider: syntax.Accessor | None = None

    def __str__(self) -> str:
        hops = tuple(hop.replace(quantifier="first") for hop in self.hops)
        rows = hops[:1] if hops and hops[0].axis == "inside" else ()
        words = [*(str(hop.selectors) for hop in rows), *map(unparse, hops[len(rows) :])]
        if self.spider:
            words.append(unparse(self.spider.replace(quantifier="first")))
        return " ".join(words)


def every_match(selectors: css.Selectors) -> syntax.Hop:
    return syntax.Hop(selectors.span, selectors, "inside", "all")


def named_probes(selectors: str | Iterable[str]) -> list[Probe]:
    listed = [selectors] if isinstance(selectors, str) else selectors
    return [Probe((every_match(parse_selector(text)),)) for text in listed]


def distinct_probes(named: Iterable[Probe], statements: Iterable[Syntax]) -> list[Probe]:
    """Those that were named, then those of a script, each once."""
    return list({str(probe): probe for probe in [*named, *_probes_in(statements)]}.values())


def _probes_in(statements: Iterable[Syntax]) -> Iterator[Probe]:
    for select in (node for each in statements for node in each.walk() if isinstance(node, syntax.Select)):
        yield from (Probe((every_match(each.selectors),)) for each in select.filters)
        rows = (every_match(select.selectors),) if select.selectors else ()
        if rows:
            yield Probe(rows)
        yield from _in_values(select, rows)


def _in_values(root: Syntax, scope: tuple[syntax.Hop, ...]) -> Iterator[Probe]:
    for value in syntax.outer_values(root):
        hops = scope
        for hop in value.hops:
            hops = (hop.replace(axis="inside"),) if hop.axis == "page" else (*hops, hop)
            yield Probe(hops)
            if hop.until:  # Without it, the hop would still match, and run on to the page's end.
                yield Probe((every_match(hop.until),))
        for accessor in value.accessors:
            if accessor.selectors:
                yield Probe((*hops, every_match(accessor.selectors)))
            elif accessor.name in ("CSS", "XPATH"):
                yield Probe(hops, accessor)
        for field in value.fields:
            yield from _in_values(field, hops)


def all_selectors(probes: Sequence[Probe]) -> list[Syntax]:
    return [hop for probe in probes for hop in probe.hops]
