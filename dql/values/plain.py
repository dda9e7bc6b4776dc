"""::plain: text with layout."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from dql.dom.address import resolve
from dql.dom.page import Page
from dql.dom.text import BLOCKS, SELDOM_READ, is_read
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
    address = resolve(page, node, href).strip()
    if label := text.rstrip():
        return f"{label}:{BLANK_LINE}{address}{BLANK_LINE}"
    return f"{text} {address}{BLANK_LINE}"


TEXT_RULES: dict[str, TextRule] = {
    **dict.fromkeys(BLOCKS, TextRule(LINE, LINE)),
    **dict.fromkeys("p h1 h2 h3 h4 h5 h6 blockquote figure hr table".split(), TextRule(LINE, BLANK_LINE)),
    **dict.fromkeys(["pre", "listing", "xmp", "plaintext"], TextRule(LINE, BLANK_LINE, verbatim=True)),
    **dict.fromkeys(["td", "th"], TextRule("\t", "\t")),
    "a": TextRule(rewrite=_link),
    "br": TextRule(),  # Line breaks add up, unlike gaps; the traversal sees to that.
}

_GAPS = ("", " ", "\t", LINE, BLANK_LINE)  # Narrowest first. The walk knows a gap by its place here.
_WIDTHS = {gap: width for width, gap in enumerate(_GAPS)}
_SPACE, _LINE, _BLANK_LINE = _WIDTHS[" "], _WIDTHS[LINE], _WIDTHS[BLANK_LINE]
_INLINE = TextRule()
_DATA = TextRule(LINE, LINE)
_SCRIPTS = {"sup": "^", "sub": "_"}
_MATH_SCRIPTS = {"msup": "^", "msub": "_", "mfrac": "/"}


def _width(space: str) -> int:
    """Of the gap that this white space counts as."""
    if LINE in space:
        return _BLANK_LINE if space.count(LINE) > 1 else _LINE
    return _WIDTHS["\t"] if "\t" in space else _SPACE


def _write(pieces: list[str], gap: int, text: str) -> int:
    """White space at the text's ends counts as gaps. Returns the gap that is due after it."""
    body = text.strip()
    if text[:1].isspace() and (width := _width(text[: text.find(body[0])] if body else text)) > gap:
        gap = width
    if not body:
        return gap
    pieces += _GAPS[gap], body
    return _width(text[len(text.rstrip()) :]) if text[-1].isspace() else 0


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
    lines = "\n".join(map(str.rstrip, _laid_out(page, top).split("\n")))
    return re.sub("\n\n\n+", BLANK_LINE, lines).strip()


def _laid_out(page: Page, top: RawNode) -> str:
    tree = page.shown
    text_type, element_type, each_child = tree.text_type, tree.element_type, tree.each_child
    verbatim = sum(TEXT_RULES.get(tree.tag(ancestor), _INLINE).verbatim for ancestor in tree.ancestors(top))
    pieces: list[str] = []
    gap = 0  # What is due before the next piece.
    set_aside = []  # The same two, for each open element whose text is to be rewritten.
    element, name, rule, children = None, "", _INLINE, iter([top])
    outer = []  # The same four, for the elements round it.
    while True:
        for node in children:
            if (kind := type(node)) is text_type:
                raw = node.data
            elif (tag := node.tag if kind is element_type else tree.tag(node)) == TEXT:
                raw = tree.raw_text(node)
            elif tag[0] == "#" or (tag in SELDOM_READ and not (node is top or _is_shown(tree, node))):
                continue
            else:
                if not gap and pieces and pieces[-1][-1:].isdecimal() and (sign := _sign_before(tree, node)):
                    pieces.append(sign)
                outer.append((element, name, rule, children))
                element, name, children = node, tag, each_child(node)
                rule = TEXT_RULES.get(tag) or (_DATA if tag in tree.data_tags else _INLINE)
                if rule is not _INLINE:
                    before, _, is_verbatim, rewrite = rule
                    if (width := _WIDTHS[before]) > gap:
                        gap = width
                    verbatim += is_verbatim
                    if rewrite:
                        set_aside.append((pieces, gap))
                        pieces, gap = [], 0
                break
            if verbatim:
                pieces += _GAPS[gap], raw
                gap = 0
            elif raw.isspace():
                gap = gap or _SPACE
            elif raw:
                pieces += _GAPS[gap or raw[0].isspace()], " ".join(raw.split())
                gap = _SPACE if raw[-1].isspace() else 0
        else:
            if rule is not _INLINE:
                _, after, is_verbatim, rewrite = rule
                verbatim -= is_verbatim
                if rewrite:
                    inside = "".join(pieces) + _GAPS[gap]
                    pieces, gap = set_aside.pop()
                    gap = _write(pieces, gap, rewrite(page, element, inside))
                elif name == "br":
                    gap = _BLANK_LINE if gap >= _LINE else _LINE
                if (width := _WIDTHS[after]) > gap:
                    gap = width
            if not outer:
                return "".join(pieces)
            element, name, rule, children = outer.pop()


def _is_shown(tree: Tree, element: RawNode) -> bool:
    """A plugin's rule can show what is otherwise not read."""
    return is_read(tree, element) or (tree.tag(element) != "title" and tree.tag(element) in TEXT_RULES)
