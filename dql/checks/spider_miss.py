"""Why a spider's selector gives nothing. parsel finds the step that fails, and its likeness in CSS the near miss."""

from __future__ import annotations

from itertools import takewhile

from dql.checks.near_miss import Compounds, Hint, NearMiss, lacking
from dql.dom.describe import label
from dql.dom.page import Page
from dql.dom.strings import StringNode
from dql.dom.tree import RawNode
from dql.language import css
from dql.language.errors import QueryError
from dql.language.parser import parse_selector
from dql.language.syntax import NOWHERE
from dql.selectors.compile import compile_selectors
from dql.selectors.filters import Nodes
from dql.selectors.spider_rows import results
from dql.selectors.spider_text import Path, anatomy
from dql.selectors.translation import step_as_css

_MOST_PATHS = 5
_MOST_REACHED = 50
_REACHED = css.Compound(NOWHERE, " ", (css.PseudoClass(NOWHERE, "scope"),))


def unread(page: Page, scope: RawNode, call: css.PseudoClass) -> Hint | None:
    """For a selector that finds its element, but not the text or attribute that it ends in."""
    for path in _paths(call):
        start = page.tree.root if scope is page.tree.document else scope
        own = [] if path.is_deep or path.ending.startswith("/") else [start]
        subjects = results(page, scope, path.language, path.subject) if path.subject else own
        for node in subjects[:1] if path.ending else ():
            if type(node) is not StringNode:
                return Hint(_lack(page, node, path), node)
    return None


def _lack(page: Page, node: RawNode, path: Path) -> str:
    name = label(page.tree, node)
    if path.ending.endswith("]"):
        return f"{path.subject or name} matches, but then not {path.ending}"
    if path.attribute:
        return lacking(page, node, path.attribute)
    if not page.text(node):
        return f"{name} has no text"
    deep = f"{path.subject} ::text" if path.language == "CSS" else f"{path.subject or '.'}//text()"
    return f"{name} has no text of its own; {deep.strip()} reads the text inside it"


def searches(page: Page, scope: RawNode, call: css.PseudoClass) -> list[NearMiss]:
    return [_SpiderMiss(page, scope, path) for path in _paths(call) if path.subject]


def _paths(call: css.PseudoClass) -> tuple[Path, ...]:
    assert call.arguments
    return anatomy(call.name, call.arguments[0].text).paths[:_MOST_PATHS]


class _SpiderMiss(NearMiss):
    """The steps that match give way to :scope, which stands for the nodes that they reach."""

    def __init__(self, page: Page, scope: RawNode, path: Path) -> None:
        self._steps = steps = path.steps
        self._passed, self._reached = 0, list[RawNode]()
        while self._passed < len(steps) - 1:
            if not (found := results(page, scope, path.language, "".join(steps[: self._passed + 1]))):
                break
            self._reached = [each for each in found[:_MOST_REACHED] if type(each) is not StringNode]
            self._passed += 1
        rest = (_compound(path.language, step, page.tree.dialect) for step in steps[self._passed :])
        compounds = list(filter(None, takewhile(bool, rest)))
        self._has_likeness = bool(compounds)
        if path.subject.startswith("/"):
            scope = page.tree.document
        elif scope is page.tree.document and path.language == "XPATH" and not path.subject.startswith(".//"):
            scope = page.tree.root
        compounds = [_REACHED] * bool(self._passed) + (compounds or [_REACHED])
        super().__init__(page, scope, css.Selector(NOWHERE, tuple(compounds)))

    def _failing_step(self, compounds: Compounds) -> int:
        return min(1, self._passed)

    def stopped(self) -> str:
        lost = self._steps[self._passed].strip()
        if not self._passed:
            return f"nothing matches {lost}" if self._steps[1:] else ""
        return f"{''.join(self._steps[: self._passed])} matches, but then not {lost}"

    def nearest(self) -> Hint | None:
        if not self._has_likeness:
            return None
        if self._find([*self._before, self._lost]):  # The step fails on a test that CSS cannot put.
            return self._changed((), iter([self._lost]))
        return super().nearest()

    def _find(self, compounds: Compounds, scope: RawNode | None = None) -> Nodes:
        find = super()._find
        if scope is not None or not self._passed:
            return find(compounds, scope)
        return list(dict.fromkeys(node for start in self._reached for node in find(compounds, start)))


def _compound(language: str, step: str, dialect: str) -> css.Compound | None:
    try:
        selectors = parse_selector(step if language == "CSS" else step_as_css(step))
        for each in {dialect, "browser"}:
            compile_selectors(selectors, each, relative=True)
    except QueryError:
        return None
    return selectors.options[0].compounds[0]
