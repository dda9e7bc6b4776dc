"""The common forms of XPath in CSS, and of CSS in XPath as a person writes it. Neither is exact, so callers check."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dql.language import css
from dql.language.bare import outline
from dql.util.text import sql_string

_STEP = re.compile(r"\.?(//|/?)\s*(?:([a-z-]+)::)?([\w:.-]+|\*)\s*((?:\[_*\]\s*)*)")
_COMBINATORS = {"child": ">", "descendant": "", "descendant-or-self": "", "following-sibling": "~"}
_AXES = {" ": "//", ">": "/", "~": "/following-sibling::", "+": "/following-sibling::"}
_OPERATORS = {"": "=", "contains": "*=", "starts-with": "^="}
_STRING = r"""\s*(?P<value>'[^']*'|"[^"]*")\s*"""
_SUBJECT = r"\s*(?:@(?P<name>[\w-]+)|\.|text\(\)|normalize-space\((?:\.|text\(\))?\))\s*"
_TESTS = (rf"(?P<how>){_SUBJECT}={_STRING}", rf"(?P<how>contains|starts-with)\({_SUBJECT},{_STRING}\)")


def step_as_css(step: str) -> str:
    """`/a[@rel="next"]` is `> a[rel="next"]`. Tests that CSS lacks are left out. Empty for an axis that it lacks."""
    bare = outline(step)
    found = _STEP.fullmatch(bare)
    if not found or found[3][0] == "." or (axis := found[2] or "child") not in _COMBINATORS:
        return ""
    combinator = "" if found[1] == "//" or found[3] == "html" else _COMBINATORS[axis]
    predicates = [step[each.start() + 1 : each.end() - 1] for each in re.finditer(r"\[_*\]", bare)]
    tests = [_test_as_css(test.strip()) for each in predicates for test in _conjuncts(each)]
    if len(predicates) == 1 and predicates[0].isdecimal() and axis == "child":
        tests = [f":nth-{'child' if found[3] == '*' else 'of-type'}({predicates[0]})"]
    return f"{combinator} {'*' if found[3] == '*' else css.identifier(found[3])}{''.join(tests)}"


def _conjuncts(predicate: str) -> Iterator[str]:
    start = 0
    for found in re.finditer(r"\sand\s|$", outline(predicate)):
        yield predicate[start : found.start()]
        start = found.end()


def _test_as_css(test: str) -> str:
    if found := re.fullmatch(r"@([\w-]+)", test):
        return f"[{css.identifier(found[1])}]"
    if found := re.fullmatch(rf"has-class\({_STRING}\)", test):
        return "." + css.identifier(found["value"][1:-1])
    if not (found := re.fullmatch(_TESTS[0], test) or re.fullmatch(_TESTS[1], test)):
        return ""
    name, value = found["name"], found["value"][1:-1]
    if not name:
        return f":contains({sql_string(value)})"
    if name == "id" and not found["how"]:
        return "#" + css.identifier(value)
    if name == "class" and value.split():
        return "".join("." + css.identifier(each) for each in value.split())
    return f"[{css.identifier(name)}{_OPERATORS[found['how']]}{css.string(value)}]"


def as_xpath(selector: css.Selector, class_test: str) -> str | None:
    """From the document. `class_test` has {} for the name of a class."""
    path = ""
    for compound in selector.compounds:
        name, tests = "*", []
        for part in compound.parts:
            match part:
                case css.Tag():
                    name = part.name or "*"
                case css.PseudoClass(name="text-node"):
                    name, tests = "text()", ["normalize-space()"]
                case _ if test := _part_as_xpath(part, class_test, name):
                    tests.append(test)
                case _:
                    return None
        if compound.combinator == "+":
            tests.insert(name == "text()", "1")
        path += _AXES[compound.combinator] + name + "".join(f"[{test}]" for test in tests)
    return path


def _part_as_xpath(part: css.Simple, class_test: str, name: str) -> str | None:
    match part:
        case css.Id():
            return f"@id={_literal(part.name)}"
        case css.Class():
            return class_test.format(_literal(part.name))
        case css.Attribute(operator="="):
            return f"@{part.name}={_literal(part.value)}"
        case css.Attribute(operator="^="):
            return f"starts-with(@{part.name}, {_literal(part.value)})"
        case css.PseudoClass(name="contains", arguments=[text]):
            return f"contains(., {_literal(text.text)})"
        case css.PseudoClass(name=kind, arguments=[place]) if kind == ("nth" if name == "text()" else "nth-of-type"):
            return place.text
    return None


def _literal(text: str) -> str:
    return f"'{text}'" if '"' in text else f'"{text}"'
