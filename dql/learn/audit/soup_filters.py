"""BeautifulSoup's `find` and its kin: their filters as CSS and XPath."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from dql.checks.engines.probes import HAS_STRING
from dql.language import css
from dql.learn.audit.soup_css import below, literal
from dql.learn.audit.steps import Step, Unfollowed, css_step, narrowed_step, spider_step
from dql.learn.audit.values import NONE, Constant, Function, Items, Pattern, Table, Value, not_given, string_of


class Search(NamedTuple):
    axes: tuple[str, ...]  # Empty for what is inside the tag.
    is_single: bool
    is_backward: bool = False


_DIRECTIONS = [
    ("find findChild", "find_all findAll findChildren", (), False),
    ("find_parent findParent", "find_parents findParents", ("ancestor",), True),
    ("find_next findNext", "find_all_next findAllNext", ("descendant", "following"), False),
    ("find_previous findPrevious", "find_all_previous findAllPrevious", ("ancestor", "preceding"), True),
    ("find_next_sibling findNextSibling", "find_next_siblings findNextSiblings", ("following-sibling",), False),
    (
        "find_previous_sibling findPreviousSibling",
        "find_previous_siblings findPreviousSiblings",
        ("preceding-sibling",),
        True,
    ),
]
SEARCHES = {
    name: Search(axes, names is single, is_backward)
    for single, plural, axes, is_backward in _DIRECTIONS
    for names in (single, plural)
    for name in names.split()
}
_WORD_LISTS = ("class", "rel", "rev", "headers", "accesskey", "accept-charset", "dropzone")
_TRUE = Constant(True)


class _Test(NamedTuple):
    xpath: str
    css: str = ""  # Empty if CSS cannot say it.


def parameters(search: Search) -> list[str]:
    names = ["name", "attrs", *["recursive"] * (not search.axes), *["string"] * (search.axes != ("ancestor",))]
    return names + ["limit"] * (not search.is_single)


def search_step(search: Search, filters: dict[str, Value], engine: str, is_page: bool) -> Step:
    """Every match, except that a single search away from the tag gives the nearest."""
    filters = dict(filters)
    name, string = filters.pop("name", NONE), filters.pop("string", filters.pop("text", NONE))
    recursive = filters.pop("recursive", _TRUE)
    if not isinstance(recursive, Constant):
        raise Unfollowed("recursive= is only known at run time")
    tests = [_attribute_test(key, value) for key, value in _attributes(filters).items()]
    finds_text = string != NONE and name == NONE and not tests
    if string != NONE:
        test = _any_of(string, _string_test).xpath
        tests.append(_Test(test if finds_text else f"{HAS_STRING} and {test}"))
    tag = _Test("true()", "*") if name in (NONE, _TRUE) else _any_of(name, _name_test)
    nodes = "text()" if finds_text else f"*[{tag.xpath}]"
    nodes += "".join(f"[{test.xpath}]" for test in tests)
    if search.axes:
        return _away(search, nodes)
    xpath = (below(is_page) if recursive.value else "self::" if is_page else "child::") + nodes
    if finds_text:
        return spider_step("XPATH", xpath)._replace(gives_strings=True)
    selector = (tag.css or "*") + "".join(test.css for test in tests)
    if all(test.css for test in (tag, *tests)) and (recursive.value or not is_page):
        return css_step(selector if recursive.value else f"> {selector}", engine, xpath)
    return narrowed_step(selector, xpath, engine)


def _away(search: Search, nodes: str) -> Step:
    xpath = " | ".join(f"{axis}::{nodes}{'[1]' * search.is_single}" for axis in search.axes)
    if search.is_single and search.axes[1:]:
        xpath = f"({xpath})[{'last()' if search.is_backward else 1}]"
    step = spider_step("XPATH", xpath)
    return step._replace(xpath="") if search.is_backward and not search.is_single else step


def _attributes(filters: dict[str, Value]) -> dict[str, Value]:
    attrs, found = filters.pop("attrs", NONE), {}
    if isinstance(attrs, Table):
        for key, value in attrs.pairs:
            if not (name := string_of(key)):
                raise Unfollowed("an attribute's name is only known at run time")
            found[name] = value
    elif attrs != NONE:
        found["class"] = attrs
    return found | {"class" if key == "class_" else key: value for key, value in filters.items()}


def _any_of(value: Value, test: Callable[[Value], _Test]) -> _Test:
    if not isinstance(value, Items):
        return test(value)
    tests = [_any_of(each, test) for each in value.items]
    selector = f":is({', '.join(each.css for each in tests)})" if tests and all(each.css for each in tests) else ""
    return _Test(f"({' or '.join(each.xpath for each in tests) or 'false()'})", selector)


def _comparison(subject: str, value: Value) -> str:
    if isinstance(value, Pattern):
        return f"re:test({subject}, {literal(value.text)})"
    if isinstance(value, Constant) and type(value.value) in (str, int):
        return f"{subject} = {literal(str(value.value))}"
    if isinstance(value, Function):
        raise Unfollowed("its filter is a function, which would have to be run")
    raise Unfollowed(not_given(value) or "its filter is only known at run time")


def _name_test(value: Value) -> _Test:
    name = string_of(value) or ""
    return _Test(_comparison("name()", value), name if re.fullmatch(r"[a-z][a-z0-9-]*", name) else "")


def _string_test(value: Value) -> _Test:
    return _Test("true()" if value == _TRUE else _comparison("string(.)", value))


def _attribute_test(name: str, wanted: Value) -> _Test:
    is_plain = re.fullmatch(r"[a-z_][a-z0-9_-]*", name)
    subject = f"@{name}" if is_plain else f"@*[name() = {literal(name)}]"

    def test(value: Value) -> _Test:
        if isinstance(value, Constant) and (value.value is None or isinstance(value.value, bool)):
            return _Test(subject, f"[{name}]") if value.value else _Test(f"not({subject})", f":not([{name}])")
        text = string_of(value)
        if name not in _WORD_LISTS:
            selector = "" if text is None else f"[{name}={css.string(text)}]"
            return _Test(f"{subject}[{_comparison('string(.)', value)}]", selector)
        if text and text.split() == [text]:
            selector = "." + css.identifier(text) if name == "class" else f"[{name}~={css.string(text)}]"
            return _Test(f"contains(concat(' ', normalize-space({subject}), ' '), {literal(f' {text} ')})", selector)
        if isinstance(value, Pattern):
            value = _for_any_word(value)
        return _Test(f"{subject}[{_comparison('normalize-space(.)', value)}]")

    found = _any_of(wanted, test)
    return found if is_plain else _Test(found.xpath)


def _for_any_word(pattern: Pattern) -> Pattern:
    """It is tried on each word as well as on the whole, so its anchors hold at spaces too."""
    anchors = {"^": "(?<![^ ])", r"\A": "(?<![^ ])", "$": "(?![^ ])", r"\Z": "(?![^ ])"}
    return Pattern(re.sub(r"\[\^?\]?(?:\\.|[^\]\\])*\]|\\.|[$^]", lambda m: anchors.get(m[0], m[0]), pattern.text))
