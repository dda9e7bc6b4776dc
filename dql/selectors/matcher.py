"""Compiles selectors for one kind of tree, and runs them."""

from __future__ import annotations

from dql.dom.page import Page
from dql.dom.strings import StringNode
from dql.dom.tree import RawNode
from dql.language import css
from dql.language.errors import QueryError
from dql.selectors.chain import Chain
from dql.selectors.dialect import Dialect
from dql.selectors.filters import Context, Filter, Needs, Nodes
from dql.selectors.registry import pseudo_classes
from dql.selectors.step import ELEMENT, ELEMENTS, Step


class Matcher:
    """A valid selector list, ready to run from any scope."""

    def __init__(self, selectors: css.Selectors, dialect: Dialect) -> None:
        self._native: tuple[str, str] | None = None
        self.chains = _chains(selectors, dialect)
        self.needs = max(chain.needs for chain in self.chains)
        if all(chain.is_native for chain in self.chains):
            self._native = dialect.queries([option.compounds for option in selectors.options])

    def all(self, page: Page, scope: RawNode) -> Nodes:
        if self._native:
            return page.tree.select(self._native[scope is not page.tree.document], scope)
        return [] if type(scope) is StringNode else self.within(Context(page, scope, scope), scope)

    def first(self, page: Page, scope: RawNode) -> RawNode | None:
        if self._native:
            return page.tree.select_first(self._native[scope is not page.tree.document], scope)
        found = self.all(page, scope)
        return found[0] if found else None

    def reading(self, page: Page) -> Page:
        """The page on which values are read from its matches."""
        return page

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


def _chains(selectors: css.Selectors, dialect: Dialect) -> list[Chain]:
    return [
        Chain([compile_step(each, dialect) for each in compounds], any(map(_is_scope, compounds[0].parts)), dialect)
        for compounds in (option.compounds for option in selectors.options)
    ]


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
            return build(part, lambda selectors: _chains(selectors, dialect))
    return dialect.filter(part)
