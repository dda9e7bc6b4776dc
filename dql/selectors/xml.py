"""Selectors on XML. lxml finds elements by name, and DQL's own matcher does the rest in linear time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language import css
from dql.selectors.browser import STRUCTURAL, BrowserDialect
from dql.selectors.filters import Filter, keep
from dql.selectors.html.attributes import compare
from dql.selectors.logical import an_plus_b
from dql.util.text import ascii_lower


class XmlDialect(BrowserDialect):
    native_combinators = ">"  # libxml2 takes quadratic time over the others.

    def is_native(self, part: css.Simple) -> bool:
        return isinstance(part, css.Tag)

    def query(self, options: Sequence[Sequence[css.Compound]], scoped: bool) -> str:
        below = "descendant::" if scoped else "descendant-or-self::"
        return " | ".join(
            (below if option[0].combinator == " " else "") + "/".join(map(_name_test, option)) for option in options
        )

    def filter(self, part: css.Simple) -> Filter:
        if isinstance(part, css.Id):
            return _attribute(css.Attribute(part.span, "id", None, "=", part.name))
        if isinstance(part, css.Class):
            return _attribute(css.Attribute(part.span, "class", None, "~=", part.name))
        if isinstance(part, css.Attribute):
            return _attribute(part)
        if isinstance(part, css.PseudoClass) and part.name in STRUCTURAL:
            return _structural(part)
        return super().filter(part)


def _name_test(compound: css.Compound) -> str:
    tag = next((part for part in compound.parts if isinstance(part, css.Tag)), None)
    if tag is None or tag.name is None:
        return "*"
    if re.search("[\x00-\x20'\ufffe\uffff]", tag.name):  # No XML name holds these, and XPath cannot quote them.
        return "*[false()]"
    if tag.namespace == "*":
        return f"*[local-name()='{tag.name}']"
    return tag.name if re.fullmatch(r"[A-Za-z_][\w.-]*", tag.name, re.ASCII) else f"*[name()='{tag.name}']"


def _attribute(part: css.Attribute) -> Filter:
    fold = ascii_lower if part.flag == "i" else str

    def test(page: Page, node: RawNode) -> bool:
        return any(
            compare(fold(value), part.operator, fold(part.value))
            for name, value in page.tree.attributes(node).items()
            if (name.rpartition(":")[2] if part.namespace == "*" else name) == part.name
        )

    return keep(test)


def _structural(part: css.PseudoClass) -> Filter:
    if part.name == "root":
        return keep(lambda page, node: node is page.tree.root)
    is_wanted = an_plus_b(part.arguments[0].text if part.arguments else "1")
    by_type, is_only, from_end = part.name.endswith("of-type"), "only" in part.name, "last" in part.name

    def wanted_children(page: Page, parent: RawNode) -> set[RawNode]:
        tree = page.tree
        kinds = {child: tree.tag(child) if by_type else "" for child in tree.children(parent) if tree.is_element(child)}
        totals = Counter(kinds.values())
        seen: Counter[str] = Counter()
        wanted = set()
        for child in reversed(kinds) if from_end else kinds:
            seen[kinds[child]] += 1
            if is_wanted((totals if is_only else seen)[kinds[child]]):
                wanted.add(child)
        return wanted

    def test(page: Page, node: RawNode) -> bool:
        parent = page.tree.parent(node)
        return node in page.remember((test, parent), lambda: wanted_children(page, parent))

    return keep(test)
