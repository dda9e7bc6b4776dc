"""BeautifulSoup's `select`, which means what soupsieve means."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from cssselect import HTMLTranslator

from dql.language import css
from dql.language.parser import parse_selector
from dql.learn.audit.steps import Step, Unfollowed, compiling, css_step, narrowed_step
from dql.selectors.spider import FAILURES, cause

literal = HTMLTranslator.xpath_literal

_TEXT_TESTS = {
    "contains": "contains(., {})",
    "-soup-contains": "contains(., {})",
    "-soup-contains-own": "text()[contains(., {})]",
}
_FORWARD = {" ": "descendant::*", ">": "*", "+": "following-sibling::*[1]", "~": "following-sibling::*"}
_BACK = {" ": "ancestor::*", ">": "parent::*", "+": "preceding-sibling::*[1]", "~": "preceding-sibling::*"}


def below(is_page: bool) -> str:
    """XPath starts at the root element, which is itself inside the soup."""
    return "descendant-or-self::" if is_page else "descendant::"


@lru_cache(maxsize=1024)
def select_step(selector: str, engine: str, is_page: bool) -> Step:
    with compiling():
        parsed = parse_selector(selector)
    if any(option.compounds[0].combinator != " " for option in parsed.options):
        raise Unfollowed("soupsieve refuses a selector that opens with a combinator")
    chains = [option.compounds for option in parsed.options]
    xpath = " | ".join(_path(chain, is_page) for chain in chains)
    has_own = any(isinstance(each, css.PseudoClass) and each.name in _TEXT_TESTS for each in parsed.walk())
    # In a scope, every compound but the last may match outside it.
    if not has_own and all(is_page or len(chain) == 1 or _is_scope(chain[0]) for chain in chains):
        with suppress(Unfollowed):
            return css_step(selector, engine, xpath)
    last = chains[0][-1]
    plain = last.replace(parts=tuple(each for each in last.parts if not isinstance(each, css.PseudoClass)))
    return narrowed_step("*" if chains[1:] else str(plain), xpath, engine)._replace(label=selector)


def _is_scope(compound: css.Compound) -> bool:
    return str(compound) == ":scope"


def _path(chain: Sequence[css.Compound], is_page: bool) -> str:
    if _is_scope(chain[0]) and chain[1:] and chain[1].combinator in " >":
        return _forward(chain[1:])
    return f"{below(is_page)}*[{_backward(chain)}]"


def _forward(chain: Sequence[css.Compound]) -> str:
    return "/".join(f"{_FORWARD[each.combinator]}[{_test(each)}]" for each in chain)


def _backward(chain: Sequence[css.Compound]) -> str:
    *before, last = chain
    return f"{_test(last)} and {_BACK[last.combinator]}[{_backward(before)}]" if before else _test(last)


def _test(compound: css.Compound) -> str:
    tests, rest = [], []
    for part in compound.parts:
        if isinstance(part, css.PseudoClass) and (test := _pseudo_class_test(part)):
            tests.append(test)
        else:
            rest.append(part)
    try:
        native = HTMLTranslator().css_to_xpath(str(compound.replace(parts=tuple(rest))), "self::")
    except FAILURES as failure:
        raise Unfollowed(f"DQL cannot run this selector as soupsieve does: {cause(failure)}") from None
    return " and ".join([native, *tests])


def _pseudo_class_test(part: css.PseudoClass) -> str:
    if part.name == "scope":
        raise Unfollowed(":scope is followed only at the start of a selector")
    if part.name in _TEXT_TESTS and part.arguments:
        return f"({' or '.join(_TEXT_TESTS[part.name].format(literal(each.text)) for each in part.arguments)})"
    if part.selectors and part.name in ("has", "not", "is", "where"):
        spell = _forward if part.name == "has" else _backward
        any_of = " or ".join(spell(option.compounds) for option in part.selectors.options)
        return f"{'not' * (part.name == 'not')}({any_of})"
    return ""
