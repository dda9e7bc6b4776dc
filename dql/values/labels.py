"""::label() and ::pairs: values by the labels beside them."""

from __future__ import annotations

import re

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.util.names import distinct
from dql.util.text import clipped, sql_string
from dql.values.fallible import Refusal
from dql.values.pairs.finding import pairs_in
from dql.values.pairs.marks import key_of
from dql.values.pairs.pair import Pair
from dql.values.reader import TEXT_MAP, CompileContext, Move, Reader


def label(accessor: Accessor, context: CompileContext) -> Move:
    name, sought = accessor.arguments[0].text, context.diagnostics.labels
    if not (key := key_of(name)):
        raise QueryError("::label needs the label's text", accessor.span, "write it as ::label('UPC')")
    clue = max(re.findall(r"\w+", key), key=len, default="")  # One word, as hidden text may stand between them.

    def move(page: Page, node: RawNode) -> tuple[Page, RawNode] | None:
        present = pairs_in(page, node, clue)
        if key not in present:
            if sought.is_sampling(name):
                sought.miss(name, (found[0].label for found in pairs_in(page, node).values()))
            return None
        sought.found.add(name)
        if problem := _problem(page, present[key]):
            raise Refusal(problem, accessor.span, "read it from a smaller node")
        return present[key][0].value(page)

    return move


def pairs(_: Accessor, __: CompileContext) -> Reader:
    def read(page: Page, node: RawNode) -> dict[str, str | None] | None:
        found = [
            (rivals[0].label, each.text(page))
            for rivals in pairs_in(page, node).values()
            for each in rivals
            if not each.doubt
        ]
        return dict(zip(distinct([name for name, _ in found]), (text for _, text in found), strict=True)) or None

    return Reader(read, TEXT_MAP)


def _problem(page: Page, rivals: list[Pair]) -> str:
    subject = f"the label {sql_string(rivals[0].label)} in {page.document.name}"
    if rivals[0].doubt:
        return f"{subject} {rivals[0].doubt}"
    if len(rivals) == 1:
        return ""
    first, second = (sql_string(clipped(each.text(page) or "", 40)) for each in rivals[:2])
    return f"{subject} has {len(rivals):,} different values, such as {first} and {second}"
