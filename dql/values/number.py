"""::number: the one number that a node shows."""

from __future__ import annotations

import re

from dql.dom.page import Page
from dql.dom.tree import RawNode, Tree
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.values import reader
from dql.values.fallible import fallible
from dql.values.marked_text import SUP, marked_text
from dql.values.reader import CompileContext, Read, Reader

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
    text_of = marked_text if source is None or source is reader.text else source
    raised = str.maketrans("0123456789", RAISED)

    def convert(page: Page, _: RawNode, text: str) -> float | None:
        if SUP in text:
            with_raised = re.sub(r"\x01([−-]?\d+)", lambda digits: digits[1].translate(raised), text)
            text = (with_raised if re.search(r"\d", with_raised) else text).replace(SUP, "")
        return read_number(text, mark, comma_language=page.remember(_COMMA_LANGUAGE, lambda: _writes_commas(page.tree)))

    return fallible(accessor, context, "DOUBLE", text_of, convert)


def _writes_commas(tree: Tree) -> bool:
    return bool(re.match(_COMMA_LANGUAGE, tree.attribute(tree.root, "lang") or ""))
