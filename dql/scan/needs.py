"""Works out the literals without which a page's answer is that of an empty page."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from dql.language import css
from dql.language.syntax import Filter, PageValue
from dql.language.tree import Syntax
from dql.selectors.registry import pseudo_classes
from dql.util.text import sql_string

# Printable ASCII reaches the tree as it was written, or from a reference. Pages escape "&'<> as a matter of course.
_VERBATIM = re.compile(r"[!#-%(-;=?-~]{1,64}")
_SHORTEST_NAME = 6  # Attributes with shorter names, such as href and class, are on every page.
_MOST_LITERALS = 32  # More searches than this take longer than a parse.
_NEED_A_MATCH = frozenset("is where has nth-child nth-last-child after before inside".split())
# The additions that fail on no page. Plugins, XPath and spiders' selectors can, so they must see every page.
_INFALLIBLE = frozenset(
    "contains matches attr-matches first last nth tree after before inside text-node comment-node".split()
)
_NOT_FROM_THE_TREE = frozenset(["doc", "doc-url", "status", "fetched", "column", "#ordinal"])


class Group(NamedTuple):
    """All of the parts, or any of them. All of none is always met, and any of none never."""

    is_all: bool
    parts: tuple[Need, ...]


Need = str | Group  # A literal is in lower case, and is sought in any.
EVERY_PAGE, NO_PAGE = Group(True, ()), Group(False, ())


def all_of(needs: Iterable[Need]) -> Need:
    return _group(True, needs)


def any_of(needs: Iterable[Need]) -> Need:
    return _group(False, needs)


def _group(is_all: bool, needs: Iterable[Need]) -> Need:
    parts: dict[Need, None] = {}
    for need in needs:
        parts |= dict.fromkeys(need.parts if isinstance(need, Group) and need.is_all == is_all else [need])
    if (decisive := Group(not is_all, ())) in parts:
        return decisive
    # A longer literal is likelier to be missing, so it is likelier to settle "all", and a shorter one "any".
    ordered = sorted(parts, key=lambda part: len(part) if isinstance(part, str) else 0, reverse=is_all)
    return ordered[0] if len(ordered) == 1 else Group(is_all, tuple(ordered))


def is_met(need: Need, holds: Callable[[str], bool]) -> bool:
    if isinstance(need, str):
        return holds(need)
    return (all if need.is_all else any)(is_met(part, holds) for part in need.parts)


def literals(need: Need) -> list[str]:
    return [need] if isinstance(need, str) else [literal for part in need.parts for literal in literals(part)]


def if_worth_seeking(need: Need) -> Need | None:
    return need if 0 < len(literals(need)) <= _MOST_LITERALS else None


def spell(need: Need) -> str:
    if isinstance(need, str):
        return sql_string(need)
    parts = (spell(part) if isinstance(part, str) else f"({spell(part)})" for part in need.parts)
    return (" and " if need.is_all else " or ").join(parts)


def of_statement(filters: Sequence[Filter], selectors: css.Selectors | None, values: Sequence[PageValue]) -> Need:
    if any(map(_may_fail, filters)):
        return EVERY_PAGE
    if required := [_of_selectors(each.selectors) for each in filters if each.wanted]:
        # Whatever WHERE lacks, only the tree can tell a page with no rows from one that is left out.
        return all_of(required)
    if selectors is None or str(selectors) == ":root":
        rows = any_of(map(_of_value, values))
    else:
        rows = EVERY_PAGE if _may_fail(selectors) else _of_selectors(selectors)
    return any_of([rows, *(_of_selectors(each.selectors) for each in filters)])


def _of_value(value: PageValue) -> Need:
    """Only the first braces count: where they match, ALL {a} {#b} has a NULL for each match."""
    if value.hops:
        return EVERY_PAGE if _may_fail(value.hops[0]) else _of_selectors(value.hops[0].selectors)
    return NO_PAGE if len(value.accessors) == 1 and value.accessors[0].name in _NOT_FROM_THE_TREE else EVERY_PAGE


def _may_fail(syntax: Syntax) -> bool:
    rules = pseudo_classes()
    names = (node.name for node in syntax.walk() if isinstance(node, css.PseudoClass))
    return not all(name in _INFALLIBLE or (name in rules and rules[name].standard) for name in names)


def _of_selectors(selectors: css.Selectors) -> Need:
    return any_of(
        all_of(need for compound in option.compounds for part in compound.parts for need in _of_part(part))
        for option in selectors.options
    )


def _of_part(part: css.Simple) -> Iterator[Need]:
    """A tag needs nothing, as the parser implies some elements. It gives those no attributes."""
    match part:
        case css.Id() | css.Class():
            yield from _pieces(part.name)
        case css.Attribute():
            yield from _pieces(part.value)
            yield from (piece for piece in _pieces(part.name) if len(piece) >= _SHORTEST_NAME)
        case css.PseudoClass(selectors=css.Selectors() as inner) if part.name in _NEED_A_MATCH:
            yield _of_selectors(inner)


def _pieces(text: str) -> list[str]:
    return [piece.lower() for piece in _VERBATIM.findall(text)]
