"""Finds causes by experiment: one is named only if the difference shrinks when it is taken out of the page."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from dql.checks.engines.matches import Comparison, matches
from dql.checks.engines.probes import Probe
from dql.checks.engines.repairs import REPAIRS, Edit, Markup
from dql.dom.browser import BrowserTree
from dql.dom.lxml_html import LxmlHtmlTree
from dql.dom.page import Page
from dql.language.css import Selectors
from dql.language.parser import parse_selector
from dql.util.text import ascii_lower

_LXML_DEPTH = 2048


class Experiments:
    """Variants of one page, each parsed once by both engines."""

    def __init__(self, lxml: Page) -> None:
        self._lxml = lxml
        # Both parsers get the text that lxml decoded, so that decoding is the first thing ruled out.
        self._text = re.sub(r"\r\n?", "\n", lxml.tree.source())
        self._variants: dict[str, tuple[Page, Page]] = {}

    def causes(self, probe: Probe, seen: Comparison) -> list[str]:
        if self._is_cut_short(seen):
            return ["nesting too deep"]
        distance = self._distance(probe, self._text)
        found = ["encoding"] if distance < seen.distance and not self._text.isascii() else []
        if not distance:
            return found
        repairs = [name for name in self._edits if self._repaired(probe, [name]) < distance]
        left = self._repaired(probe, repairs)
        if left and (least := self._repaired(probe, self._edits)) < left:
            # Some repairs show only together. Keep those that cannot be left out.
            repairs = list(self._edits)
            for name in reversed(self._edits):
                if self._repaired(probe, others := [each for each in repairs if each != name]) <= least:
                    repairs = others
            left = self._repaired(probe, repairs)
        found += repairs
        if left and (folded := self._in_lower_case(probe, repairs)) < left:
            found, left = [*found, "case rules"], folded
        return [*found, "something unknown"] if found and left else found

    def _is_cut_short(self, seen: Comparison) -> bool:
        """Whether lxml gave up at its depth limit, having found the same elements until then."""
        tree = self._lxml.tree
        if not any("nested too deep" in remark for remark in tree.diagnostics()):
            return False
        last = tree.select("(//*)[last()]", tree.document)[0]
        agree = all(ours[:2] == theirs[:2] for ours, theirs in zip(*seen, strict=False))
        return agree and len(seen.lxml) <= len(seen.browser) and len(list(tree.ancestors(last))) >= _LXML_DEPTH - 2

    @cached_property
    def _markup(self) -> Markup:
        return Markup(self._text)

    @cached_property
    def _edits(self) -> dict[str, list[Edit]]:
        return {name: edits for name, repair in REPAIRS.items() if (edits := list(repair(self._markup)))}

    def _with(self, repairs: Iterable[str]) -> str:
        return self._markup.edited(edit for name in repairs for edit in self._edits[name])

    def _repaired(self, probe: Probe, repairs: Iterable[str]) -> int:
        return self._distance(probe, self._with(repairs))

    def _in_lower_case(self, probe: Probe, repairs: list[str]) -> int:
        """Folding must give both sides the matches that one had, not take them from both."""
        hops = tuple(
            hop.replace(selectors=_folded(hop.selectors), until=hop.until and _folded(hop.until)) for hop in probe.hops
        )
        before = self._compare(probe, text := self._with(repairs))
        after = self._compare(probe._replace(hops=hops), ascii_lower(text))
        gained = len(before.browser) != len(before.lxml) and len(after.lxml) >= max(map(len, before))
        return after.distance if gained else before.distance

    def _distance(self, probe: Probe, text: str) -> int:
        return self._compare(probe, text).distance

    def _compare(self, probe: Probe, text: str) -> Comparison:
        if text not in self._variants:
            document = self._lxml.document
            self._variants[text] = Page(BrowserTree(text), document), Page(LxmlHtmlTree(text), document)
        return Comparison(*(matches(probe, page) for page in self._variants[text]))


def _folded(selectors: Selectors) -> Selectors:
    """The arguments of DQL's own pseudo-classes, such as regular expressions, would not survive it."""
    return selectors if "(" in str(selectors) else parse_selector(ascii_lower(str(selectors)))
