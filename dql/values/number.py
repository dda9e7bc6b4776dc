"""::number: the one number that a node shows."""

from __future__ import annotations

import re

from dql.dom.hidden import is_hidden
from dql.dom.page import Page
from dql.dom.text import BLOCKS, collapse, is_read
from dql.dom.tree import TEXT, RawNode, Tree
from dql.language.errors import DataError, QueryError
from dql.language.syntax import Accessor
from dql.util.text import clipped, sql_string
from dql.values import reader
from dql.values.reader import FALLIBLE_NUMBER, CompileContext, Read, Reader

_APART = "\0"  # Stands where tags part two runs of digits, as in <b>173</b><b>34</b>. No page text holds it.
_SUP = "\1"  # Stands where a <sup> opens.
# The languages that write 1,5 for 1.5, but for the countries where they do not.
_COMMA_LANGUAGE = (
    r"(?i)(?:af|az|be|bg|bs|ca|cs|da|de|el|es|et|eu|fi|fr|gl|hr|hu|hy|id|is|it|ka|kk|lt|lv|mk|nb|nl|nn|no|pl|pt|ro|ru"
    r"|sk|sl|sq|sr|sv|tr|uk|uz|vi)(?![a-z]|[-_](?:CH|LI|MX|US|PR|DO|GT|HN|NI|PA|PE|SV|419))"
)


def number(accessor: Accessor, context: CompileContext, source: Read | None = None) -> Reader:
    """`source` reads the text, where that is not the node's own."""
    from dql.values.amounts import RAISED, read_number  # Late, as its patterns take time to compile.

    mark = accessor.arguments[0].text if accessor.arguments else None
    if mark not in (None, ".", ","):
        raise QueryError("the decimal mark is '.' or ','", accessor.span)
    text_of = _marked_text if source is None or source is reader.text else source
    raised = str.maketrans("0123456789", RAISED)

    def convert(page: Page, text: str) -> float | None:
        if _SUP in text:
            with_raised = re.sub(r"\x01([−-]?\d+)", lambda digits: digits[1].translate(raised), text)
            text = (with_raised if re.search(r"\d", with_raised) else text).replace(_SUP, "")
        return read_number(text, mark, comma_language=page.remember(_COMMA_LANGUAGE, lambda: _writes_commas(page.tree)))

    def read(page: Page, node: RawNode) -> float | str | None:
        text = text_of(page, node)
        try:
            found = None if text is None else convert(page, str(text))
        except ValueError as problem:
            shown = sql_string(clipped(collapse(str(text).replace(_APART, " ").replace(_SUP, ""))))
            message = f"{shown} in {page.document.name} {problem}"
            if context.in_scan:
                return "!" + message
            raise DataError(message, accessor.span) from None
        return repr(found) if context.in_scan and found is not None else found

    return Reader(read, FALLIBLE_NUMBER if context.in_scan else "DOUBLE")


def _writes_commas(tree: Tree) -> bool:
    return bool(re.match(_COMMA_LANGUAGE, tree.attribute(tree.root, "lang") or ""))


def _marked_text(page: Page, top: RawNode) -> str:
    """Hidden parts count only where no digit shows, and never in a table's cell, where they are sort keys."""
    tree = page.shown
    if not any(map(tree.is_element, tree.children(top))):
        return page.text(top)
    shown = _walk(tree, top, with_hidden=False)
    return shown if re.search(r"\d", shown) or tree.tag(top) in ("td", "th") else _walk(tree, top, with_hidden=True)


def _walk(tree: Tree, top: RawNode, with_hidden: bool) -> str:
    pieces = []
    pending = list(reversed(tree.children(top)))
    while pending:
        node = pending.pop()
        if type(node) is str:
            pieces.append(node)
        elif (tag := tree.tag(node)) == TEXT:
            pieces.append(tree.raw_text(node))
        elif tag[0] != "#" and is_read(tree, node) and (with_hidden or not is_hidden(tree, node)):
            if tag == "sup" and re.fullmatch(r"\[[^\]]*\]", tree.raw_text(node).strip()):
                continue  # A footnote.
            edge = f"{_APART} " if tag in BLOCKS or tag in tree.data_tags else _APART
            pending += [edge, *reversed(tree.children(node)), edge + _SUP * (tag == "sup")]
    text = "".join(pieces)
    return re.sub(r"[\0\1\s]+", lambda edge: _edge(text, edge), text)


def _edge(text: str, edge: re.Match[str]) -> str:
    between_digits = text[edge.start() - 1 : edge.start()].isdecimal() and text[edge.end() : edge.end() + 1].isdecimal()
    gap = _APART if between_digits and _APART in edge[0] else " " * bool(edge[0].strip(_APART + _SUP))
    return gap + _SUP * (_SUP in edge[0])
