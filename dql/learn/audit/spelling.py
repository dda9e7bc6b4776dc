"""A repair, as the scraper's own library spells it."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from dql.language import css
from dql.language.errors import QueryError
from dql.language.parser import parse_expression, parse_selector
from dql.language.syntax import PageValue
from dql.learn.audit.calls import SelectorCall
from dql.learn.audit.soup_css import select_step
from dql.learn.audit.steps import Unfollowed, css_step, spider_step

_LANGUAGES = {"css": "CSS", "cssselect": "CSS", "xpath": "XPATH", "path": "XPATH"}


def respelt(call: SelectorCall, repair: str) -> str | None:
    """What to write in place of `call.selector`, or None if its library cannot run that.

    It is a selector without quotes. For BeautifulSoup's `find` it is the arguments, or else a whole call of `select`.
    """
    try:
        if call.dialect in _LANGUAGES:
            return _for_a_spider(call.dialect, repair, any(probe.part for probe in call.probes))
        if call.dialect == "view":
            return css_step(repair, call.engine).label
        return None if call.dialect == "move" else _for_soup(call, parse_selector(repair))
    except (QueryError, Unfollowed):
        return None


def _for_a_spider(dialect: str, query: str, needs_elements: bool) -> str | None:
    if re.match(r"(?i)\s*(css|xpath)\s*\(", query):
        match parse_expression(query):
            case PageValue(accessors=[whole]) if whole.name == _LANGUAGES[dialect]:
                query = whole.arguments[0].text
            case _:
                return None
    step = spider_step(_LANGUAGES[dialect], query)
    if dialect == "path":
        query = "." + query if query.startswith("//") else query
        try:
            Element("html").find(query)
        except (SyntaxError, TypeError, KeyError):
            return None
    return None if step.gives_strings and (needs_elements or dialect in ("cssselect", "path")) else query


def _for_soup(call: SelectorCall, repair: css.Selectors) -> str | None:
    if call.dialect != "select" and (arguments := _as_arguments(repair)):
        return f"find({arguments})" if call.dialect == "tag" else arguments
    if any(isinstance(each, css.PseudoClass) and each.name == "contains" for each in repair.walk()):
        return None  # soupsieve reads text with its white space as it stands, so it may match otherwise.
    # Without :scope, the first steps could match outside the tag.
    selector = ", ".join(
        f":scope {each}" if each.compounds[0].combinator != " " or (call.scope and each.compounds[1:]) else str(each)
        for each in repair.options
    )
    select_step(selector, call.engine, not call.scope)
    if call.dialect == "select":
        return selector
    return f"{'select' if call.dialect == 'find_all' else 'select_one'}({_quoted(selector)})"


def _as_arguments(repair: css.Selectors) -> str | None:
    compound, *others = (each for option in repair.options for each in option.compounds)
    if others or compound.combinator not in " >":
        return None
    name, attributes = [], {}
    for part in compound.parts:
        match part:
            case css.Tag(name=tag, namespace=None):
                name = [_quoted(tag.lower())] if tag else []
            case css.Class() if "class" not in attributes:
                attributes["class"] = _quoted(part.name)
            case css.Id():
                attributes["id"] = _quoted(part.name)
            case css.Attribute(operator="" | "=", flag="") if part.name not in ("class", "rel", *attributes):
                attributes[part.name] = _quoted(part.value) if part.operator else "True"
            case _:
                return None
    words = [f"{word}={attributes.pop(key)}" for key, word in (("id", "id"), ("class", "class_")) if key in attributes]
    if attributes:
        words.append("attrs={" + ", ".join(f"{_quoted(key)}: {value}" for key, value in attributes.items()) + "}")
    return ", ".join([*name, *words, *["recursive=False"] * (compound.combinator == ">")]) or None


def _quoted(text: str) -> str:
    written = repr(text)
    return written if '"' in text else f'"{written[1:-1]}"'
