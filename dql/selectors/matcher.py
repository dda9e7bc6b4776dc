"""Compiles selectors for one kind of tree, and runs them."""

from __future__ import annotations

from itertools import pairwise

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language import css
from dql.language.errors import QueryError
from dql.selectors.dialect import Dialect
from dql.selectors.filters import Context, Filter, Needs, Nodes, run_all
from dql.selectors.registry import pseudo_classes
from dql.selectors.step import ELEMENT, ELEMENTS, Step


class Matcher:
    """A valid selector list, ready to run from any scope."""

    def __init__(self, selectors: css.Selectors, dialect: Dialect) -> None:
        self._native: tuple[str, str] | None = None
        self.chains = [Chain(option, dialect) for option in selectors.options]
        self.needs = max(chain.needs for chain in self.chains)
        if all(chain.is_native for chain in self.chains):
            self._native = _queries(dialect, [option.compounds for option in selectors.options])

    def all(self, page: Page, scope: RawNode) -> Nodes:
        if self._native:
            return page.tree.select(self._native[scope is not page.tree.document], scope)
        return self.within(Context(page, scope, scope), scope)

    def first(self, page: Page, scope: RawNode) -> RawNode | None:
        if self._native:
            return page.tree.select_first(self._native[scope is not page.tree.document], scope)
        found = self.all(page, scope)
        return found[0] if found else None

    def everywhere(self, page: Page) -> Nodes:
        """The document's matches, found once."""
        return page.remember(self, lambda: self.all(page, page.tree.document))

    def members(self, page: Page) -> set[RawNode]:
        return page.remember((self, "set"), lambda: set(self.everywhere(page)))

    def within(self, context: Context, origin: RawNode) -> Nodes:
        found = [nodes for chain in self.chains if (nodes := chain.run(context, origin))]
        if len(found) < 2:
            return found[0] if found else []
        return context.page.order.sorted(node for nodes in found for node in nodes)


class Chain:
    """One selector of a list. As much of its start as possible goes to the tree in one query."""

    def __init__(self, selector: css.Selector, dialect: Dialect) -> None:
        compounds = selector.compounds
        self.steps, natives = zip(*(compile_step(compound, dialect) for compound in compounds), strict=True)
        for previous, step in pairwise(self.steps):
            step.sibling_kinds |= previous.kinds
        self.needs: Needs = max(step.needs for step in self.steps)
        self._from_scope = any(_is_scope(part) for part in compounds[0].parts)
        self._head_length = 0
        if compounds[0].combinator in " >" and not self._from_scope:
            for step in self.steps:
                if step.kinds != ELEMENTS or (self._head_length and step.combinator not in dialect.native_combinators):
                    break
                self._head_length += 1
                if step.filters:
                    break
        self._head = _queries(dialect, [natives[: self._head_length]]) if self._head_length else None
        self.is_native = self._head_length == len(compounds) and not self.steps[-1].filters

    def run(self, context: Context, origin: RawNode) -> Nodes:
        """The matches whose every compound lies below `origin`, or beside it after + and ~."""
        tree = context.page.tree
        steps = self.steps
        if origin is tree.document and steps[0].combinator != " ":
            origin = tree.root
        current: Nodes = [origin]
        if self._head:
            current = tree.select(self._head[origin is not tree.document], origin)
            current = run_all(steps[self._head_length - 1].filters, context, current)
            steps = steps[self._head_length :]
        elif self._from_scope and steps[0].combinator == " ":
            current = steps[0].narrow(context, [tree.root if context.scope is tree.document else context.scope])
            steps = steps[1:]
        for step in steps:
            current = step.advance(context, current)
        return current


def _queries(dialect: Dialect, options: list[tuple[css.Compound, ...]]) -> tuple[str, str]:
    """The native query from the document, and from an element."""
    return dialect.query(options, scoped=False), dialect.query(options, scoped=True)


def _is_scope(part: css.Simple) -> bool:
    return isinstance(part, css.PseudoClass) and part.name == "scope"


def compile_step(compound: css.Compound, dialect: Dialect) -> tuple[Step, css.Compound]:
    """The compound's step, and the part of the compound that the tree matches natively."""
    natives: list[css.Simple] = []
    filters: list[Filter] = []
    for part in compound.parts:
        if not dialect.is_native(part):
            filters.append(_filter(part, dialect))
        elif any(each.needs == Needs.POSITION for each in filters):  # Order matters from here on.
            tag = [each for each in natives if isinstance(each, css.Tag)]  # cssselect's :first-of-type needs it.
            filters.append(Filter(compile_step(compound.replace(parts=(*tag, part)), dialect)[0].narrow))
        else:
            natives.append(part)
    native = compound.replace(parts=tuple(natives))
    kinds = next((each.kinds for each in filters if each.kinds), ELEMENTS)
    if any(part != css.Tag(part.span, None) for part in natives):  # Only elements have tags and attributes.
        kinds &= ELEMENTS
    if not kinds:
        hint = "for those inside an element, put a combinator first: p > :text-node"
        raise QueryError("text and comments have no tag or attributes, so this matches nothing", compound.span, hint)
    query = dialect.query([(native.replace(combinator=" "),)], scoped=False) if ELEMENT in kinds else ""
    return Step(compound.combinator, query, filters, kinds), native


def _filter(part: css.Simple, dialect: Dialect) -> Filter:
    if isinstance(part, css.PseudoClass) and (build := pseudo_classes()[part.name].build):
        is_plain_count = part.name in ("nth-child", "nth-last-child") and part.selectors is None
        if not is_plain_count:
            return build(part, lambda selectors: Matcher(selectors, dialect))
    return dialect.filter(part)
