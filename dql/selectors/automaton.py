"""Runs tree expressions. Each child is read once, against all the letters that could come next."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from dql.dom.page import Page
from dql.dom.tree import COMMENT, OTHER, TEXT, RawNode
from dql.language import css
from dql.language.errors import QueryError
from dql.language.tree_expression import Choice, Letter, Repeat, Sequence, TreeExpression, parse_tree_expression
from dql.selectors.regex import compile_regex

Captures = dict[int, str | None]

_END = None  # Among the letters that may come next: the list may end here.
_NO_CAPTURES: Captures = {}


class TreePattern:
    def __init__(self, expression: TreeExpression) -> None:
        letters = [node for node in expression.walk() if isinstance(node, Letter)]
        self.keeps_comments = any(letter.name == "comment" for letter in letters)
        self.valueless = [each for letter in letters for each in letter.patterns if each.regex is None]
        self.groups = 0
        self._top = _Automaton(expression, self)
        if not any(state and _END in state.next for state in self._top.start):
            hint = "for a node with those children, try: . -> …"
            raise QueryError("no single node can match this tree expression", expression.span, hint)
        self.top_tags = {tag for state in self._top.start if state for tag in state.tags}

    def match(self, page: Page, node: RawNode) -> Captures | None:
        return self._top.run(page, [node])

    def matching(self, page: Page, nodes: Iterable[RawNode]) -> list[RawNode]:
        if "." not in self.top_tags:
            tag_of, tags = page.tree.tag, self.top_tags
            nodes = [node for node in nodes if tag_of(node).lower() in tags]
        return [node for node in nodes if self._top.run(page, [node]) is not None]

    def children(self, page: Page, node: RawNode) -> Iterable[RawNode]:
        tree = page.tree
        for child in tree.each_child(node):
            tag = tree.tag(child)
            if tree.raw_text(child).strip() if tag == TEXT else self.keeps_comments if tag == COMMENT else tag != OTHER:
                yield child


@lru_cache(maxsize=256)
def _compiled(argument: css.Argument, _span: object) -> TreePattern:
    return TreePattern(parse_tree_expression(argument))


def tree_pattern(argument: css.Argument) -> TreePattern:
    return _compiled(argument, argument.span)


class _State:
    """One letter of an expression."""

    def __init__(self, letter: Letter, pattern: TreePattern) -> None:
        self.next: list[_State | None] = []  # In order of preference.
        self._pattern = pattern
        self._name = letter.name
        self._tests: list[tuple[str | None, Any, int]] = []
        for each in letter.patterns:
            regex = None if each.regex is None else compile_regex(each.regex, each.span, ignore_case=True)
            self._tests.append((each.attribute, regex, pattern.groups + 1))
            pattern.groups += regex.groups if regex else 0
        self.tags = {"text": (TEXT, COMMENT) if self._tests else (TEXT,), "comment": (COMMENT,)}.get(
            letter.name, (letter.name,)
        )
        self._children = letter.children and _Automaton(letter.children, pattern)

    def match(self, page: Page, node: RawNode, tag: str) -> Captures | None:
        if tag not in self.tags and self._name != ".":
            return None
        captures = _NO_CAPTURES
        for attribute, regex, first in self._tests:
            if regex is None:
                if not page.tree.is_valueless(node, attribute or ""):
                    return None
                continue
            text = page.text(node) if attribute is None else page.tree.attribute(node, attribute)
            if text is None or not (found := regex.search(text)):
                return None
            captures = captures | dict(enumerate(found.groups(), first))
        if not self._children:
            return captures
        inside = self._children.run(page, self._pattern.children(page, node))
        return None if inside is None else captures | inside


class _Automaton:
    """A position automaton. As in regular expressions, the left choice and the longer repetition win."""

    def __init__(self, expression: TreeExpression, pattern: TreePattern) -> None:
        self._pattern = pattern
        self._states: list[_State] = []
        self.start = self._build(expression)

    def _build(self, expression: TreeExpression) -> list[_State | None]:
        """Make the expression's states, with _END wherever it may end. Returns those it may start at."""
        first = len(self._states)
        match expression:
            case Letter():
                self._states.append(state := _State(expression, self._pattern))
                state.next = [_END]
                return [state]
            case Choice(options=options):
                return _distinct(state for option in options for state in self._build(option))
            case Sequence(items=items):
                start: list[_State | None] = [_END]
                for item in items:
                    earlier = self._states[first:]
                    following = self._build(item)
                    for state in earlier:
                        state.next = _then(state.next, following)
                    start = _then(start, following)
                return start
            case Repeat(item=item, how=how):
                start = self._build(item)
                again = [*filter(None, start), _END]  # A repetition that reads nothing gains nothing.
                for state in self._states[first:] if how != "?" else ():
                    state.next = _then(state.next, again)
                return start if how == "+" and _END not in start else again

    def run(self, page: Page, nodes: Iterable[RawNode]) -> Captures | None:
        waiting = dict.fromkeys(self.start, _NO_CAPTURES)
        for node in nodes:
            tag = page.tree.tag(node).lower()
            advanced: dict[_State | None, Captures] = {}
            for state, captures in waiting.items():
                if state and (found := state.match(page, node, tag)) is not None:
                    merged = captures | found if found else captures
                    for following in state.next:
                        advanced.setdefault(following, merged)
            if not advanced:
                return None
            waiting = advanced
        return waiting.get(_END)


def _then(states: list[_State | None], following: list[_State | None]) -> list[_State | None]:
    if _END not in states:
        return states
    place = states.index(_END)
    return _distinct([*states[:place], *following, *states[place + 1 :]])


def _distinct(states: Iterable[_State | None]) -> list[_State | None]:
    return list(dict.fromkeys(states))
