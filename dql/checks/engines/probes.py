"""The selectors to compare, each in its scope."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language import css, syntax
from dql.language.bare import spider_call, spider_language
from dql.language.errors import QueryError
from dql.language.parser import parse_expression, parse_selector
from dql.language.printer import unparse
from dql.language.tree import Syntax

# A tag has a `.string` if it leads, through only children, to one piece of text.
HAS_STRING = "not(descendant-or-self::*[count(node()) != 1])"
# As XPath from an element: lxml's `.text` and `.tail`, and BeautifulSoup's `.string`.
PARTS = {
    "text": "node()[1][self::text()]",
    "tail": "following-sibling::node()[1][self::text()]",
    "string": f"self::*[{HAS_STRING}]/descendant::text()",
}


class Probe(NamedTuple):
    """Moves from the document to some nodes, and perhaps a CSS() or XPATH() that starts at those."""

    hops: tuple[syntax.Hop, ...]
    spider: syntax.Accessor | None = None
    is_bare: bool = False  # The spider's selector was given without its call.
    attribute: str | None = None  # What is read from the nodes, if neither their text nor what `call` ends in.
    part: str | None = None  # Which of PARTS is read, if not all the text inside.
    pick: int | None = None  # The one result that is taken, as a Python index. Each string of `::text` counts.
    pick_over: int = 1  # How many of the last hops `pick` counts across: 2 for `css("tr").css("td")[3]`.
    labels: tuple[str, ...] = ()  # Each hop as a scraper's code has it.

    @property
    def call(self) -> syntax.Accessor | None:
        """The spider's selector that it ends in, whether that gives values or rows."""
        rows = self.hops[-1].selectors.spider if self.hops else None
        return self.spider or (syntax.Accessor(rows.span, rows.name, rows.arguments or ()) if rows else None)

    def __str__(self) -> str:
        if self.is_bare and self.call:
            return self.call.arguments[0].text
        hops = tuple(hop.replace(quantifier="first") for hop in self.hops)
        rows = hops[:1] if hops and hops[0].axis == "inside" else ()
        words = [*(str(hop.selectors) for hop in rows), *map(unparse, hops[len(rows) :])]
        if self.spider:
            words.append(unparse(self.spider.replace(quantifier="first")))
        return " ".join(words)


def part_text(page: Page, node: RawNode, part: str) -> str:
    """One of PARTS, which is empty where the library gives None."""
    from dql.selectors.spider_rows import results  # Late, as it loads parsel.

    return "".join(each.text for each in results(page, node, "XPATH", PARTS[part]))


def every_match(selectors: css.Selectors) -> syntax.Hop:
    return syntax.Hop(selectors.span, selectors, "inside", "all")


def named_probes(selectors: str | Iterable[str]) -> list[Probe]:
    listed = [selectors] if isinstance(selectors, str) else selectors
    return list(map(_named, listed))


def _named(text: str) -> Probe:
    language = spider_language(text)
    if not language and not re.match(r"(?i)\s*(css|xpath)\s*\(", text):
        return Probe((every_match(parse_selector(text)),))
    match value := parse_expression(spider_call(language, text.strip()) if language else text):
        case syntax.PageValue(accessors=[call]):
            rows = css.of_one(css.PseudoClass(call.span, call.name, call.arguments))
            return Probe((every_match(rows),), is_bare=bool(language))
    raise QueryError("a selector here is one CSS(…) or XPATH(…), with nothing after it", value.span)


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
