"""Selectors as cssselect translates them for a Scrapy spider."""

from __future__ import annotations

from collections.abc import Sequence

from cssselect import HTMLTranslator

from dql.language import css
from dql.language.errors import NotInLxml, QueryError, Span
from dql.selectors.dialect import Dialect
from dql.selectors.filters import Filter
from dql.selectors.registry import pseudo_classes
from dql.selectors.spider import FAILURES, cause, try_out

_AXES = {" ": "descendant::", ">": "child::", "+": "following-sibling::*[1]/self::", "~": "following-sibling::"}


class LxmlDialect(Dialect):
    """All standard CSS goes to cssselect, even where that is wrong or slow: the spider's answer is the point."""

    translator = HTMLTranslator()

    def is_native(self, part: css.Simple) -> bool:
        if not isinstance(part, css.PseudoClass):
            return True
        if part.name == "tree" and part.arguments:
            _refuse_valueless(part.arguments[0])
        if not pseudo_classes()[part.name].standard or part.name == "scope":
            return False
        return part.selectors is None or self.all_native(part.selectors)

    def query(self, options: Sequence[Sequence[css.Compound]], scoped: bool) -> str:
        return " | ".join(self._path(option, scoped) for option in options)

    def filter(self, part: css.Simple) -> Filter:
        raise _refusal(part.span, "it holds one of DQL's additions")

    def _path(self, compounds: Sequence[css.Compound], scoped: bool) -> str:
        first, *others = compounds
        # A query for the document runs from the root element, which may match too.
        axis = _AXES[first.combinator] if scoped or first.combinator != " " else "descendant-or-self::"
        try:
            return self._translate(css.spell([first.replace(combinator=" "), *others]), axis)
        except FAILURES as failure:
            raise _refusal(self._culprit(compounds), cause(failure)) from None

    def _translate(self, selector: str, axis: str) -> str:
        path = self.translator.css_to_xpath(selector, axis)
        try_out(path)
        return path

    def _culprit(self, compounds: Sequence[css.Compound]) -> Span:
        """Parts are tried with those before them, as `p:first-of-type` runs and `:first-of-type` does not."""
        for compound in compounds:
            for count, part in enumerate(compound.parts, 1):
                try:
                    self._translate(str(compound.replace(parts=compound.parts[:count])), _AXES[" "])
                except FAILURES:
                    return part.span
        return compounds[0].span.through(compounds[-1].span)


def _refuse_valueless(expression: css.Argument) -> None:
    from dql.selectors.automaton import tree_pattern

    for test in tree_pattern(expression).valueless:
        hint = f'for either, write {test.attribute}="^({test.attribute})?$"'
        raise QueryError("lxml cannot tell an attribute with no value from an empty one", test.span, hint)


def _refusal(span: Span, reason: str) -> QueryError:
    return NotInLxml(
        "cssselect cannot run this selector, so neither can the lxml engine",
        span,
        reason,
        "for a browser's selectors, use --engine browser, or ENGINE browser after USE",
    )
