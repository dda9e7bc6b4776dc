"""Finds the step at which a selector stops matching, and the nearest element that does exist."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from dql.dom.describe import label
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language import css
from dql.language.errors import QueryError
from dql.selectors.compile import compile_selectors
from dql.selectors.filters import Nodes
from dql.util.text import clipped, nearest

Compounds = Sequence[css.Compound]

_ALIKE = 0.6  # How alike two names must be for one to pass for the other, renamed.
_FEW = 3  # A bare tag with more matches than this says nothing about which one was meant.


class Hint(NamedTuple):
    text: str
    node: RawNode | None = None
    line: int | None = None  # Where there is no node to ask.


class NearMiss:
    """One selector that matches nothing from `scope`."""

    def __init__(self, page: Page, scope: RawNode, selector: css.Selector) -> None:
        self._page = page
        self._scope = scope
        self._selector = selector
        compounds = selector.compounds
        self.step = self._failing_step(compounds)
        self.unmatched = compounds[self.step :]
        self._before, self._lost, self._after = compounds[: self.step], compounds[self.step], compounds[self.step + 1 :]

    def _failing_step(self, compounds: Compounds) -> int:
        return next((n for n in range(len(compounds) - 1) if not self._find(compounds[: n + 1])), len(compounds) - 1)

    def stopped(self) -> str:
        if not self._before:
            return f"nothing matches {self._lost}" if self._after else ""
        return f"{css.spell(self._before)} matches, but then not {css.spell([self._lost])}"

    def nearest(self) -> Hint | None:
        """The likeliest small change: those that mend the whole selector come before those that mend this step."""
        return (
            self._wrapped()
            or self._lacks_tbody()
            or self._changed(self._after, self._renamings())
            or self._unwrapped()
            or self._elsewhere()
            or self._changed(self._after, self._loosenings())
            or self._replaced()
            or (self._changed((), self._renamings()) if self._after else None)
        )

    def _find(self, compounds: Compounds, scope: RawNode | None = None) -> Nodes:
        span = self._selector.span
        selectors = css.Selectors(span, (css.Selector(span, tuple(compounds)),))
        try:
            matcher = compile_selectors(selectors, self._page.tree.dialect, relative=True)
        except QueryError:  # cssselect cannot run every part of a compound by itself.
            return []
        return matcher.all(self._page, self._scope if scope is None else scope)

    def _label(self, node: RawNode, *named: css.Simple) -> str:
        wanted = [part for part in self._lost.parts if isinstance(part, css.Attribute)]
        values = [(part, self._page.tree.attribute(node, part.name)) for part in wanted]
        tests = (part.replace(operator="=", value=clipped(value, 40), flag="") for part, value in values if value)
        text = label(self._page.tree, node)
        unsaid = (part for part in named if isinstance(part, css.Class) and str(part) not in text)
        return text + "".join(map(str, [*unsaid, *tests]))

    def _wrapped(self) -> Hint | None:
        """A child that has become a deeper descendant."""
        if self._lost.combinator != ">" or not (
            found := self._find([*self._before, self._lost.replace(combinator=" ")])
        ):
            return None
        parent = self._page.tree.parent(found[0])
        if self._page.tree.tag(parent) == "tbody" and self._page.tree.line(parent) is None:
            return Hint("browsers put a tbody between table and tr", found[0])
        return Hint(f"nearest: {self._label(found[0])}, now inside {label(self._page.tree, parent)}", found[0])

    def _lacks_tbody(self) -> Hint | None:
        """A selector from DevTools names the tbody that a browser adds."""
        tree, span = self._page.tree, self._lost.span
        if tree.dialect != "lxml" or str(self._lost).removesuffix(":nth-of-type(1)") != "tbody":
            return None
        rows = self._find([*self._before, self._lost.replace(parts=(css.Tag(span, "tr"),))])
        row = next((each for each in rows if tree.tag(tree.parent(each)) == "table"), None)
        return None if row is None else Hint("browsers add a tbody that the page lacks, and lxml does not", row)

    def _unwrapped(self) -> Hint | None:
        """A wrapper that is gone, or that something else has taken the place of."""
        if self._after and self._after[0].combinator in "+~":
            return None
        if not self._after or not (
            found := self._find([*self._before, self._after[0].replace(combinator=" "), *self._after[1:]])
        ):
            return None
        if not self._before and len(self._after) == 1 and not _is_specific(self._after[0]) and len(found) > _FEW:
            return None
        tree = self._page.tree
        inside = f", which is in {label(tree, tree.parent(found[0]))}" if len(self._after) == 1 else ""
        return Hint(f"without that wrapper it matches {label(tree, found[0])}{inside}", found[0])

    def _elsewhere(self) -> Hint | None:
        if not self._before and self._scope is self._page.tree.document:
            return None
        found = self._find([self._lost.replace(combinator=" ")], self._page.tree.document)
        if self._scope is not self._page.tree.document:
            # What the other rows have says nothing about this one; look only just outside it.
            found = [node for node in found if self._page.tree.parent(node) == self._page.tree.parent(self._scope)]
        if not found or (len(found) > _FEW and not _is_specific(self._lost)):
            return None
        parent = label(self._page.tree, self._page.tree.parent(found[0]))
        return Hint(f"nearest: {self._label(found[0])}, but in {parent}", found[0])

    def _changed(self, after: Compounds, variants: Iterator[css.Compound]) -> Hint | None:
        for variant in variants:
            found = self._find([*self._before, variant])
            if found and (_is_specific(variant) or self._before or len(found) <= _FEW):
                node = found[0] if not after else next((each for each in found[:20] if self._find(after, each)), None)
                if node is not None:
                    return Hint(f"nearest: {self._label(node, *variant.parts)}{self._text_of(node)}", node)
        return None

    def _replaced(self) -> Hint | None:
        """The only thing that stands where the step should."""
        anything = self._lost.replace(parts=(css.Tag(self._lost.span, None),))
        if self._lost.combinator in ">+" and len(found := self._find([*self._before, anything])) == 1:
            return Hint(f"in its place is {self._label(found[0])}", found[0])
        return None

    def _text_of(self, node: RawNode) -> str:
        by_text = any(
            isinstance(part, css.PseudoClass) and part.name in ("contains", "matches") for part in self._lost.parts
        )
        return f" with the text '{clipped(self._page.text(node), 40)}'" if by_text else ""

    def _renamings(self) -> Iterator[css.Compound]:
        """The step with one id or class changed to a like name that the page has, the most alike first."""
        parts = self._lost.parts
        options = [
            (likeness + 0.01 * (kind is type(part)), place, kind(part.span, name))
            for place, part in enumerate(parts)
            if isinstance(part, css.Id | css.Class)
            for kind in (css.Id, css.Class)
            for likeness, name in _alike(part.name, _vocabulary(self._page, "id" if kind is css.Id else "class"))
            if (kind, name) != (type(part), part.name)
        ]
        for _, place, renamed in sorted(options, key=lambda option: -option[0])[:6]:
            yield self._lost.replace(parts=(*parts[:place], renamed, *parts[place + 1 :]))

    def _loosenings(self) -> Iterator[css.Compound]:
        """The step with one of its demands dropped."""
        parts = self._lost.parts
        for place, part in reversed(list(enumerate(parts))):
            for looser in self._looser(part):
                yield self._lost.replace(parts=(*parts[:place], looser, *parts[place + 1 :]))
        for place in sorted(range(len(parts)), key=lambda place: isinstance(parts[place], css.Id | css.Class)):
            rest = parts[:place] + parts[place + 1 :]
            if any(not isinstance(part, css.PseudoClass) for part in rest):
                yield self._lost.replace(parts=rest)

    def _looser(self, part: css.Simple) -> Iterator[css.Simple]:
        if isinstance(part, css.Attribute) and part.operator and re.fullmatch("[a-z][a-z0-9-]*", part.name):
            tree = self._page.tree
            values = {tree.attribute(node, part.name) or "" for node in tree.having(part.name)}
            for _, value in sorted(_alike(part.value, values), reverse=True)[:2]:
                yield part.replace(operator="=", value=value)
        elif isinstance(part, css.Tag) and part.name:  # In XML, a name's case and prefix count.
            for name in sorted(self._page.tree.data_tags - {part.name}):
                if name.rpartition(":")[2].lower() == part.name.rpartition(":")[2].lower():
                    yield part.replace(name=name)
        elif isinstance(part, css.PseudoClass) and part.name == "contains" and part.arguments:
            wanted = part.arguments[0]
            stem = re.sub(r"\W+", r"\\W*", wanted.text.strip(" :.!?"))
            yield part.replace(name="matches", arguments=(wanted.replace(text=f"(?i){stem}"),))


def lacking(page: Page, node: RawNode, attribute: str) -> str:
    present = page.tree.attributes(node)
    guess = next((other for other in present if attribute in other), None) or nearest(attribute, present)
    return f"{label(page.tree, node)} has no {attribute}" + (f", but has {guess}" if guess else "")


def _is_specific(compound: css.Compound) -> bool:
    return any(isinstance(part, css.Id | css.Class | css.Attribute) for part in compound.parts)


def _vocabulary(page: Page, attribute: str) -> set[str]:
    def gather() -> set[str]:
        tree = page.tree
        return set(" ".join({tree.attribute(node, attribute) or "" for node in tree.having(attribute)}).split())

    return page.remember(("vocabulary", attribute), gather)


def _alike(name: str, known: set[str]) -> Iterator[tuple[float, str]]:
    """The known names that could be this one renamed, with how alike they are."""
    plain = _squeezed(name)
    length = 2 if len(plain) < 6 else 3  # One changed letter must leave a piece whole.
    pieces = {plain[start : start + length] for start in range(max(1, len(plain) - length + 1))}
    shares_a_piece = re.compile("|".join(map(re.escape, sorted(pieces))), re.IGNORECASE).search
    words = set(name_words(name))
    for other in sorted(filter(shares_a_piece, known)):
        if len(other) > 200:
            continue
        matcher = SequenceMatcher(None, _squeezed(other), plain)
        likeness = matcher.ratio() if matcher.real_quick_ratio() >= _ALIKE and matcher.quick_ratio() >= _ALIKE else 0
        if words and words <= set(name_words(other)):  # As in price to product-price--v2.
            likeness = max(likeness, _ALIKE + 0.3 * len(name) / max(len(other), len(name)))
        if likeness >= _ALIKE:
            yield likeness, other


def name_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+(?![a-z])", name)]


def _squeezed(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")
