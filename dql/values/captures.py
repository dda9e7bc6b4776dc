"""::capture() and ::format(): what the groups of a :tree() expression caught."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language import css
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.util.text import plural
from dql.values.reader import CompileContext, Reader

if TYPE_CHECKING:
    from dql.selectors.automaton import TreePattern


def capture(accessor: Accessor, context: CompileContext) -> Reader:
    pattern = _pattern(accessor, context)
    group = _group(accessor.arguments[0].text, pattern, accessor)
    return Reader(lambda page, node: (pattern.match(page, node) or {}).get(group))


def format_captures(accessor: Accessor, context: CompileContext) -> Reader:
    pattern = _pattern(accessor, context)
    pieces = [
        piece if place % 2 == 0 or piece == "\\" else _group(piece, pattern, accessor)
        for place, piece in enumerate(re.split(r"\\([0-9]+|\\)", accessor.arguments[0].text))
    ]

    def read(page: Page, node: RawNode) -> str | None:
        if (captures := pattern.match(page, node)) is None:
            return None
        return "".join(piece if isinstance(piece, str) else captures.get(piece) or "" for piece in pieces)

    return Reader(read)


def _pattern(accessor: Accessor, context: CompileContext) -> TreePattern:
    from dql.selectors.automaton import tree_pattern

    options = context.selectors.options if context.selectors else ()
    expressions = {
        part.arguments[0]
        for option in options
        for part in option.compounds[-1].parts
        if isinstance(part, css.PseudoClass) and part.name == "tree" and part.arguments
    }
    if len(expressions) != 1:
        cause = f"::{accessor.name} needs exactly one :tree() on its selector's last compound"
        raise QueryError(cause, accessor.span, """as in: {p:tree('p -> text:"([0-9]+)"')}::capture(1)""")
    return tree_pattern(expressions.pop())


def _group(written: str, pattern: TreePattern, accessor: Accessor) -> int:
    if not re.fullmatch("[0-9]{1,6}", written) or not 1 <= int(written) <= pattern.groups:
        hint = f"the tree expression's regular expressions have {plural(pattern.groups, 'group')}, numbered from 1"
        raise QueryError(f"there is no capture {written}", accessor.span, hint)
    return int(written)
