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
    hint = Hint("")
    if selectors and not nodes:
        hint = diagnose(page, tree.document, selectors)
    elif selectors and not question.has_rows:
        hint = Hint(f"the selector has {plural(len(nodes), 'match', 'matches')}, but AND lets none through")
    elif question.ordinal is not None and question.ordinal < len(nodes):
        nodes = [nodes[question.ordinal]]
        if question.value:
            hint, nodes = _follow(matcher.reading(page) if matcher else page, nodes[0], question.value)
    nodes = places(page, nodes)
    lines = [line for _, node in zip(range(_LINES_KEPT), nodes, strict=False) if (line := tree.line(node))]
    cause_line = hint.line if hint.node is None else tree.line(hint.node)
    # Where there should have been one match, it is the second that is news.
    focus = hint.node if hint.node is not None or not nodes else nodes[min(1, len(nodes) - 1)]
    excerpt = _excerpt(page, focus, hint.line) if question.with_excerpt else None
    return Answer(hint.text, cause_line, lines, excerpt)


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


def _excerpt(page: Page, node: RawNode | None, line: int | None) -> Excerpt | None:
    """The source round a node, or else the top of the page's body."""
    source = source_lines(page)
    column = 0
    if node is not None:
        line = page.tree.line(node)
        column = column_of(page, node, source[line - 1]) if line and line <= len(source) else 0
    centre = line or next((n + _CONTEXT_LINES for n, text in enumerate(source, 1) if "<body" in text), 1)
    lines = []
    for number in range(max(1, centre - _CONTEXT_LINES), min(len(source), centre + _CONTEXT_LINES) + 1):
        text = source[number - 1]
        start = max(0, column - 40) if number == line and len(text) > _EXCERPT_WIDTH else 0
        end = start + _EXCERPT_WIDTH
        lines.append((number, "…" * (start > 0) + text[start:end] + "…" * (end < len(text))))
    return Excerpt(lines, line or 0) if any(text.strip() for _, text in lines) else None
