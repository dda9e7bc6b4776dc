"""A second look at the pages that failed. It runs in the workers."""

from __future__ import annotations

from typing import NamedTuple

from dql.checks.near_miss import Hint, lacking
from dql.checks.outcome import Excerpt
from dql.dom.page import Page
from dql.dom.source import column_of, source_lines
from dql.dom.strings import places
from dql.dom.tree import RawNode
from dql.language.css import PseudoClass, Selectors, of_one
from dql.language.syntax import Accessor, Hop, PageValue
from dql.selectors.compile import compile_selectors
from dql.selectors.filters import Nodes
from dql.util.text import plural
from dql.values.hops import compile_hop

_CONTEXT_LINES = 2
_EXCERPT_WIDTH = 160
_LINES_KEPT = 100


class Question(NamedTuple):
    selectors: Selectors | None
    has_rows: bool = False
    ordinal: int | None = None  # The match at fault, if it is a single one.
    value: PageValue | None = None  # What was read from it and is at fault.
    with_excerpt: bool = False
    culprit: str = ""  # What is known to be at fault: that "row", or the node of that "value".
    most: int | None = None  # How many there may be of the value's nodes, or else of the matches.


class Answer(NamedTuple):
    cause: str
    cause_line: int | None
    lines: list[int]
    excerpt: Excerpt | None


def inspect(questions: dict[str, list[Question]], page: Page) -> list[Answer]:
    """`questions` are by document."""
    return [_answer(page, question) for question in questions[page.document.name]]


def _answer(page: Page, question: Question) -> Answer:
    from dql.checks.diagnosis import diagnose  # Late, as it loads a parser.

    tree, selectors = page.tree, question.selectors
    matcher = selectors and compile_selectors(selectors, tree.dialect)
    nodes = matcher.all(page, tree.document) if matcher else [tree.document]
    hint, culprit = Hint(""), None
    if selectors and not nodes:
        hint = diagnose(page, tree.document, selectors)
    elif selectors and not question.has_rows:
        hint = Hint(f"the selector has {plural(len(nodes), 'match', 'matches')}, but AND lets none through")
    elif question.ordinal is not None and question.ordinal < len(nodes):
        row = nodes[question.ordinal]
        nodes = [row]
        if question.value:
            hint, nodes = _follow(matcher.reading(page) if matcher else page, row, question.value)
        culprit = _culprit(question, row, nodes)
    elif question.most is not None:
        culprit = _surplus(nodes, question.most)
    nodes = places(page, nodes)
    lines = [line for _, node in zip(range(_LINES_KEPT), nodes, strict=False) if (line := tree.line(node))]
    cause_line = hint.line if hint.node is None else tree.line(hint.node)
    excerpt = None
    if question.with_excerpt:
        at_fault = places(page, [culprit]) if culprit not in (None, tree.document, tree.root) else []
        focus = next((each for each in (*at_fault, hint.node, *nodes[:1]) if each is not None), None)
        excerpt = _excerpt(page, focus, hint.line, is_at_fault=bool(at_fault))
    return Answer(hint.text, cause_line, lines, excerpt)


def _culprit(question: Question, row: RawNode, read: Nodes) -> RawNode | None:
    """`read` is what the value was read from, or the node that lacks it."""
    if question.culprit != "value" or not question.value:
        return row if question.culprit else None
    if question.value.quantifier == "first":
        return read[0] if read else row
    surplus = None if question.most is None else _surplus(read, question.most)
    return row if surplus is None else surplus


def _surplus(nodes: Nodes, most: int) -> RawNode | None:
    return nodes[most] if most < len(nodes) else None


def _follow(page: Page, node: RawNode, value: PageValue) -> tuple[Hint, Nodes]:
    """Where reading a value comes to nothing, or else the nodes that it was read from."""
    from dql.checks.diagnosis import diagnose

    tree = page.tree
    for hop in value.hops:
        found = compile_hop(hop, tree.dialect).all(page, node)
        if not found and hop.axis in ("inside", "page"):
            return diagnose(page, node if hop.axis == "inside" else tree.document, hop.selectors), [node]
        if not found and hop.axis == "next":
            return _why_none_follows(page, node, hop), [node]
        if not found:
            return Hint(f"no {hop.selectors} {'encloses' if hop.axis == 'closest' else 'precedes'} it"), [node]
        if hop.quantifier != "first":
            return Hint(""), found
        node = found[-1 if hop.axis in ("closest", "previous") else 0]
    if value.spider:
        return _follow_spider(page, node, value.spider)
    node = tree.root if node is tree.document else node
    accessor = value.accessors[0] if value.accessors else None
    if (
        accessor
        and accessor.name in ("attr", "url")
        and tree.attribute(node, name := accessor.arguments[0].text) is None
    ):
        return Hint(lacking(page, node, name)), [node]
    return Hint(""), [node]


def _follow_spider(page: Page, node: RawNode, call: Accessor) -> tuple[Hint, Nodes]:
    from dql.checks.diagnosis import diagnose
    from dql.selectors.spider_rows import nodes_read
    from dql.selectors.spider_text import anatomy

    if found := nodes_read(page, node, call.name, call.arguments[0].text):
        return Hint(""), found[:1] if call.quantifier == "first" else found
    if not anatomy(call.name, call.arguments[0].text).paths:  # It asks for no nodes, as name() does.
        return Hint(""), [node]
    return diagnose(page, node, of_one(PseudoClass(call.span, call.name, call.arguments))), [node]


def _why_none_follows(page: Page, node: RawNode, hop: Hop) -> Hint:
    from dql.checks.diagnosis import diagnose

    tree = page.tree

    def first(axis: str, selectors: Selectors) -> RawNode | None:
        return compile_hop(Hop(hop.span, selectors, axis), tree.dialect).first(page, node)

    if first("page", hop.selectors) is None:
        return diagnose(page, tree.document, hop.selectors)
    if hop.until and first("next", hop.selectors) is not None:
        return Hint(f"no {hop.selectors} lies between it and the next {hop.until}", first("next", hop.until))
    is_inside = first("inside", hop.selectors) is not None
    return Hint(f"no {hop.selectors} follows it" + ", but one is inside it" * is_inside)


def _excerpt(page: Page, node: RawNode | None, line: int | None, is_at_fault: bool) -> Excerpt | None:
    """The source round a node, or else the top of the page's body."""
    source = source_lines(page)
    column = offset = 0
    if node is not None:
        line = page.tree.line(node)
        column = column_of(page, node, source[line - 1]) if line and line <= len(source) else 0
    centre = line or next((n + _CONTEXT_LINES for n, text in enumerate(source, 1) if "<body" in text), 1)
    lines = []
    for number in range(max(1, centre - _CONTEXT_LINES), min(len(source), centre + _CONTEXT_LINES) + 1):
        text = source[number - 1]
        start = max(0, column - 40) if number == line and len(text) > _EXCERPT_WIDTH else 0
        end = start + _EXCERPT_WIDTH
        offset = column - start + (start > 0) if number == line else offset
        lines.append((number, "…" * (start > 0) + text[start:end] + "…" * (end < len(text))))
    return (
        Excerpt(lines, line if line and is_at_fault else 0, offset) if any(text.strip() for _, text in lines) else None
    )
