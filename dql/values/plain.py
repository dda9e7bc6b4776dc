"""::plain: text with layout."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from dql.dom.address import resolve
from dql.dom.page import Page
from dql.dom.text import BLOCKS, is_read
from dql.dom.tree import COMMENT, TEXT, RawNode, Tree

LINE, BLANK_LINE = "\n", "\n\n"


class TextRule(NamedTuple):
    """How one tag is laid out. Of the gaps that meet between two words, the widest stays."""

    before: str = ""
    after: str = ""
    verbatim: bool = False
    rewrite: Callable[[Page, RawNode, str], str] | None = None  # From the text inside to what is shown.


def _link(page: Page, node: RawNode, text: str) -> str:
    href = page.tree.attribute(node, "href")
    if href is None:
        return text
    indent = text[: len(text) - len(text.lstrip())]
    label = f"{text.strip()}:{BLANK_LINE}" if text.strip() else " "
    return f"{indent}{label}{resolve(page, node, href).strip()}{BLANK_LINE}"


TEXT_RULES: dict[str, TextRule] = {
    **dict.fromkeys(BLOCKS, TextRule(LINE, LINE)),
    **dict.fromkeys("p h1 h2 h3 h4 h5 h6 blockquote figure hr table".split(), TextRule(LINE, BLANK_LINE)),
    **dict.fromkeys(["pre", "listing", "xmp", "plaintext"], TextRule(LINE, BLANK_LINE, verbatim=True)),
    **dict.fromkeys(["td", "th"], TextRule("\t", "\t")),
    "a": TextRule(rewrite=_link),
    "br": TextRule(),  # Line breaks add up, unlike gaps; the traversal sees to that.
}

_GAPS = ("", " ", "\t", LINE, BLANK_LINE)  # Narrowest first.
_INLINE = TextRule()
_SCRIPTS = {"sup": "^", "sub": "_"}
_MATH_SCRIPTS = {"msup": "^", "msub": "_", "mfrac": "/"}


class _Layout:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._gap = ""

    def gap(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=_GAPS.index)

    def line_break(self) -> None:
        self.gap(BLANK_LINE if LINE in self._gap else LINE)

    def write(self, text: str) -> None:
        """White space at the text's ends counts as gaps."""
        body = text.strip()
        self._gap_like(text[: len(text) - len(text.lstrip())])
        if body:
            self.write_verbatim(body)
            self._gap_like(text[len(text.rstrip()) :])

    def write_verbatim(self, text: str) -> None:
        self._pieces += [self._gap, text]
        self._gap = ""

    def _gap_like(self, space: str) -> None:
        if space:
            self.gap(LINE * min(space.count(LINE), 2) or ("\t" if "\t" in space else " "))

    def ends_in_digit(self) -> bool:
        return not self._gap and bool(self._pieces) and self._pieces[-1][-1:].isdecimal()

    def text(self) -> str:
        return "".join(self._pieces) + self._gap


def _sign_before(tree: Tree, node: RawNode) -> str:
    """What keeps digits that are raised or lowered from running into those before them, as in 10^6."""
    sign = _SCRIPTS.get(tree.tag(node))
    if not sign and tree.tag(parent := tree.parent(node)) in _MATH_SCRIPTS:
        is_first = node == next(filter(tree.is_element, tree.children(parent)))
        sign = "" if is_first else _MATH_SCRIPTS[tree.tag(parent)]
    return sign if sign and re.match(r"[−-]?\d", tree.raw_text(node)) else ""


def plain_text(page: Page, top: RawNode) -> str:
    tree = page.shown
    if tree.tag(top) in (COMMENT, "template"):
        return page.text(top)
    layouts = [_Layout()]  # One more for each open element whose text is to be rewritten.
    verbatim = sum(TEXT_RULES.get(tree.tag(ancestor), _INLINE).verbatim for ancestor in tree.ancestors(top))
    pending: list[tuple[RawNode, TextRule | None]] = [(top, None)]
    while pending:
        node, closing = pending.pop()
        tag = tree.tag(node)
        if closing:
            verbatim -= closing.verbatim
            if closing.rewrite:
                inside = layouts.pop().text()
                layouts[-1].write(closing.rewrite(page, node, inside))
            elif tag == "br":
                layouts[-1].line_break()
            layouts[-1].gap(closing.after)
        elif tag == TEXT and verbatim:
            layouts[-1].write_verbatim(tree.raw_text(node))
        elif tag == TEXT:
            layouts[-1].write(re.sub(r"\s+", " ", tree.raw_text(node)))
        elif tag[0] != "#" and (is_read(tree, node) or node is top or (tag in TEXT_RULES and tag != "title")):
            if layouts[-1].ends_in_digit() and (sign := _sign_before(tree, node)):
                layouts[-1].write(sign)
            rule = TEXT_RULES.get(tag, TextRule(LINE, LINE) if tag in tree.data_tags else _INLINE)
            layouts[-1].gap(rule.before)
            verbatim += rule.verbatim
            if rule.rewrite:
                layouts.append(_Layout())
            pending.append((node, rule))
            pending += [(child, None) for child in reversed(tree.children(node))]
    lines = "\n".join(line.rstrip() for line in layouts[0].text().split("\n"))
    return re.sub(r"\n{3,}", BLANK_LINE, lines).strip()
