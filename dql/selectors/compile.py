"""Checks a selector and compiles it. An invalid one is an error here, never an empty result later."""

from __future__ import annotations

import re

from dql.language import css
from dql.language.errors import QueryError
from dql.selectors.browser import BrowserDialect
from dql.selectors.dialect import Dialect
from dql.selectors.matcher import Matcher, compile_step
from dql.selectors.registry import FORMULA, pseudo_classes
from dql.util.text import nearest

# What other tools' selectors mean in DQL.
_ELSEWHERE = {
    "even": "try: :nth(odd), as jQuery counts from 0; or, among siblings, :nth-child(even)",
    "odd": "try: :nth(even), as jQuery counts from 0; or, among siblings, :nth-child(odd)",
    "has-text": "try: :contains('…')",
    "-soup-contains": "try: :contains('…')",
    "regex": "try: :matches('…')",
    "selected": "try: :checked",
    "header": "try: :is(h1, h2, h3, h4, h5, h6)",
    "visible": "a saved page has no layout; try: :not([hidden])",
    "hidden": "a saved page has no layout; try: [hidden]",
    "text": "for the text, select ::text; for text nodes, use :text-node",
    "attr": "select the attribute instead: ::attr(name)",
}


def dialect_named(name: str) -> Dialect:
    if name == "lxml":
        from dql.selectors.lxml import LxmlDialect  # Late, so that the browser engine does not wait for lxml.

        return LxmlDialect()
    if name == "xml":
        from dql.selectors.xml import XmlDialect

        return XmlDialect()
    return BrowserDialect()


def compile_selectors(selectors: css.Selectors, dialect: str, relative: bool = False) -> Matcher:
    """`relative` allows a combinator at the start, as in `{> li}`."""
    if call := selectors.spider:
        from dql.selectors.spider_rows import SpiderMatcher  # Late, as it loads parsel.

        return SpiderMatcher(call)
    _check(selectors, relative, in_has=False)
    return Matcher(selectors, dialect_named(dialect))


def kinds_matched(compound: css.Compound, dialect: str) -> frozenset[str]:
    """The kinds of node that a compound of a valid selector can match."""
    return compile_step(compound, dialect_named(dialect))[0].kinds


def _check(selectors: css.Selectors, relative: bool, in_has: bool) -> None:
    for option in selectors.options:
        if option.compounds[0].combinator != " " and not relative:
            raise QueryError(
                f"nothing comes before this {option.compounds[0].combinator}",
                option.span._replace(end=option.span.start + 1),
                "only a {…} value and :has() may open with a combinator",
            )
        for compound in option.compounds:
            for part in compound.parts:
                if isinstance(part, css.PseudoClass):
                    _check_pseudo_class(part, compound, in_has)


def _check_pseudo_class(part: css.PseudoClass, compound: css.Compound, in_has: bool) -> None:
    rule = pseudo_classes().get(part.name)
    if rule is None:
        raise _unknown(part, compound)
    fewest, most = rule.words
    takes_selectors = rule.takes.split(" ")[-1] == "s"
    if (
        not fewest <= len(part.arguments or ()) <= most
        or (part.selectors is not None and not takes_selectors)
        or (part.selectors is None and rule.takes == "s")
        or (part.arguments is not None and not rule.takes)
    ):
        raise QueryError(f"wrong arguments for :{part.name}", part.span, f"write it as {rule.usage}")
    if rule.takes.startswith("an+b") and part.arguments and not re.fullmatch(FORMULA, part.arguments[0].text):
        raise QueryError(f":{part.name} takes a formula such as 2n+1, with at most nine digits a number", part.span)
    if part.name == "has" and in_has:
        raise QueryError("browsers refuse :has() inside :has()", part.span, "chain instead: a:has(b c)")
    if part.selectors:
        _check(part.selectors, part.name == "has", in_has or part.name == "has")


def _for_jquery_index(part: css.PseudoClass) -> str:
    index = part.arguments[0].replace(quoted=False).value if part.arguments else None
    if not isinstance(index, int):
        return (
            "try :nth(), which counts from 1: :nth(3) is the third, :nth(n+3) all from it on, :nth(-n+3) all up to it"
        )
    if index >= 0:
        formula = {"eq": f"{index + 1}", "gt": f"n+{index + 2}", "lt": f"-n+{index}"}[part.name]
        return f"try: :nth({formula}), which counts from 1"
    if part.name == "eq":
        return f"try: :nth({index})"
    count = -index - (part.name == "gt")  # How many at the end are kept, or dropped.
    if not 0 < count <= 5:
        return "no formula counts from the end; among siblings, :nth-last-child(-n+3) is the last three"
    places = ", ".join(f":nth(-{place})" for place in range(1, count + 1))
    return f"try: :not({places})" if part.name == "lt" else f"try: :is({places})" if count > 1 else f"try: {places}"


def _unknown(part: css.PseudoClass, compound: css.Compound) -> QueryError:
    hints = []
    rules = pseudo_classes()
    if part.name in ("eq", "gt", "lt"):
        hints.append(_for_jquery_index(part))
    elif part.name in _ELSEWHERE:
        hints.append(_ELSEWHERE[part.name])
    elif guess := nearest(part.name, rules, 0.66):
        hints.append(f"did you mean {rules[guess].usage}?")
    before = compound.span._replace(end=part.span.start).text
    follows = (css.Id, css.Class) if hints else (css.Id, css.Class, css.Tag)
    if before and part.arguments is None and isinstance(compound.parts[compound.parts.index(part) - 1], follows):
        escaped = compound.span._replace(start=part.span.start).text.replace(":", "\\:")
        hints.append(f"if the colon is part of the name, try: {before}{escaped}")
    name = part.span._replace(end=part.span.start + len(part.span.text.partition("(")[0]))
    return QueryError(f"there is no pseudo-class :{part.name}", name, *hints)
