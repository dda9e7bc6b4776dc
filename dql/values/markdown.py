"""::markdown. turbohtml converts; what it would run together is set apart first."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from dql.dom.page import Page
from dql.dom.pruned import pruned
from dql.dom.text import BLOCKS, is_read
from dql.dom.tree import RawNode

if TYPE_CHECKING:
    from turbohtml import Element

_TAKEN_FOR_INLINE = "center, dialog, dir, legend, listing, optgroup, option, search, xmp"
_KEPT_AS_HTML_IN_CELLS = frozenset("br table caption thead tbody tfoot tr td th ul ol menu li".split())
_BLOCKS_IN_CELLS = f":is(td, th) :is({', '.join(sorted(BLOCKS - _KEPT_AS_HTML_IN_CELLS))})"
_MATH_SCRIPTS = {
    "sup": "msup > :nth-child(2), msubsup > :nth-child(3)",
    "sub": "msub > :nth-child(2), msubsup > :nth-child(2)",
}


def markdown(page: Page, node: RawNode) -> str:
    """From the node's HTML, so that every engine and ::without() share one converter."""
    import turbohtml

    tree = page.shown
    html = tree.html(node)
    if "<svg" in html or "<math" in html or tree.tag(node) in ("g", "semantics"):
        html = pruned(tree, node, lambda each: not is_read(tree, each)).html(node)
    # HTML would hide a <title> and close a <link>.
    if renamed := tree.data_tags | ({"title"} & {tree.tag(node)}):
        html = re.sub(r"(</?)([^\s<>/]+)", lambda tag: tag[1] + "div" if tag[2] in renamed else tag[0], html)
    fragment = turbohtml.parse_fragment(html, "template", positions=False)
    for element in fragment.select(_TAKEN_FOR_INLINE):
        element.wrap(turbohtml.Element("div"))
    _mark_scripts(fragment)
    _break_lines_in_cells(fragment)
    return fragment.to_markdown(turbohtml.Markdown(converters={"sup": _as_html, "sub": _as_html}))


def _as_html(element: Element, inside: str) -> str:
    """Markdown has no syntax for these, and takes HTML."""
    return f"<{element.tag}>{inside}</{element.tag}>" if inside.strip() else inside


def _mark_scripts(fragment: Element) -> None:
    from turbohtml import Element, Text

    for tag, selector in _MATH_SCRIPTS.items():
        for script in fragment.select(selector):
            script.wrap(Element(tag))
    for divisor in fragment.select("mfrac > :nth-child(2)"):
        divisor.insert_before(Text("/"))
        for part in divisor.parent.select(":scope > mrow") if isinstance(divisor.parent, Element) else ():
            part.insert_before(Text("("))
            part.insert_after(Text(")"))
    for script in fragment.select(":is(pre, code, kbd, samp) :is(sup, sub)"):  # Code takes no HTML.
        script.insert_before(Text("^" if script.tag == "sup" else "_"))


def _break_lines_in_cells(fragment: Element) -> None:
    """A row of a Markdown table is one line, so <br> stands for the edges of blocks."""
    from turbohtml import Element, Text

    blocks = set(fragment.select(_BLOCKS_IN_CELLS))
    for cell in {block.closest("td, th") for block in blocks}:
        # A cell outside its table is no row, and a table with spans stays HTML.
        table = cell and cell.closest("table")
        if not cell or not table or table.select_one("[colspan]:not([colspan='1']), [rowspan]:not([rowspan='1'])"):
            continue
        has_text = is_due = False
        pending: list[RawNode] = list(reversed(cell.children))
        while pending:
            node = pending.pop()
            if isinstance(node, Text) and (is_due or not has_text):
                node.data = node.data.lstrip()
            if node is None:  # The end of a block.
                is_due = has_text
            elif isinstance(node, Element) and node.tag in _KEPT_AS_HTML_IN_CELLS:
                has_text = is_due = False
            elif isinstance(node, Element) and node.tag not in ("img", "script", "style"):
                if (node in blocks and has_text) or (is_due and node.text.strip()):
                    node.insert_before(Element("br"))
                    has_text = is_due = False
                pending += [None] * (node in blocks) + list(reversed(node.children))
                if node.tag in ("div", "p"):  # Their edges would become spaces.
                    node.unwrap()
            elif (isinstance(node, Text) and node.data.strip()) or getattr(node, "tag", "") == "img":
                if is_due:
                    node.insert_before(Element("br"))
                has_text, is_due = True, False
