"""The part of XPath on which turbohtml gives lxml's answers, so that a page need not be copied into lxml.

Only what is listed here runs natively, and tests/selectors/test_native_xpath.py holds it to the copy's answers. Left
out are conversions between numbers and strings, names that are not in lower case, and most of EXSLT.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.selectors.xpath_text import tokens, ways_out

# The types of expressions. The first four are sets of nodes.
ELEMENTS, TEXTS, ATTRIBUTES, MIXED, STRING, NUMBER, BOOLEAN = "ETAMsnb"
NODES = ELEMENTS + TEXTS + ATTRIBUTES + MIXED

_TEXTUAL = f"[{NODES}{STRING}]"
_FUNCTIONS = {  # A pattern for the types of the arguments, and the type of the result.
    **dict.fromkeys(["true", "false"], ("", BOOLEAN)),
    **dict.fromkeys(["position", "last"], ("", NUMBER)),
    **dict.fromkeys(["not", "boolean"], (".", BOOLEAN)),
    **dict.fromkeys(["string", "normalize-space"], (f"{_TEXTUAL}?", STRING)),
    **dict.fromkeys(["contains", "starts-with"], (_TEXTUAL * 2, BOOLEAN)),
    **dict.fromkeys(["substring-before", "substring-after"], (_TEXTUAL * 2, STRING)),
    "translate": (_TEXTUAL * 3, STRING),
    "concat": (f"{_TEXTUAL}{{2,}}", STRING),
    "string-length": (f"{_TEXTUAL}?", NUMBER),
    "count": (f"[{NODES}]", NUMBER),
}
_OPERATORS = [  # Loosest first, with the same two.
    (("or",), "..", BOOLEAN),
    (("and",), "..", BOOLEAN),
    (("=", "!="), f"{_TEXTUAL * 2}|{NUMBER * 2}", BOOLEAN),
    (("<", "<=", ">", ">="), NUMBER * 2, BOOLEAN),
    (("+", "-"), NUMBER * 2, NUMBER),
    (("mod",), NUMBER * 2, NUMBER),
]
_AXES = """child descendant descendant-or-self self parent ancestor ancestor-or-self following-sibling
preceding-sibling attribute""".split()
_MANY_CHILDREN = 2000
_ALL_BELOW = "descendant-or-self::node()"
# The second form is cssselect's. It differs from the first at the document, so it must follow a test for elements.
_EACH_BELOW = re.compile(r"descendant-or-self::node\(\)/$|(?<=[\w*\]]/)descendant-or-self::\*/$")
_OUT_AND_DOWN = re.compile(r"(?:^/|\.\.|parent::|ancestor).*(?:child|descendant)::")
_CLASS_TEST = re.compile(r"contains\(concat\(' ', normalize-space\(@class\), ' '\), ' ([\w-]+) '\)")


class Native(NamedTuple):
    run: Callable[[RawNode], Any]
    run_with_places: Callable[[RawNode], Any]  # Its strings know their element.
    type: str
    obstacles: tuple[Callable[[RawNode], bool], ...]  # Tests of a root, for pages on which lxml must run it.


class _Part(NamedTuple):
    text: str
    type: str


class _NeedsLxml(Exception):
    pass


def native(page: Page, expression: str) -> Native | None:
    """The valid expression for turbohtml, if that gives lxml's answer from any element of this page."""
    tree = page.tree
    found = _compiled(expression) if tree.has_own_xpath else None
    for obstacle in found.obstacles if found else ():
        if obstacle not in tree.facts:
            tree.facts[obstacle] = obstacle(tree.root)
        if tree.facts[obstacle]:
            return None
    return found


def _has_long_list(root: RawNode) -> bool:
    """Where only the first node matters, as in following-sibling::*[1], lxml stops there and turbohtml reads on."""
    return max(map(len, root.iter_elements(include_self=True))) > _MANY_CHILDREN


def _has_split_text(root: RawNode) -> bool:
    """The copy has no processing instructions, so the texts on both sides of one are a single node there."""
    from turbohtml import Text

    instructions = root.xpath("descendant::processing-instruction()")
    return any(type(each.previous_sibling) is Text and each.next_sibling is not None for each in instructions)


@lru_cache(maxsize=1024)
def _compiled(expression: str) -> Native | None:
    from turbohtml import XPath

    try:
        text, type_ = (translator := _Translator(expression)).whole()
        compiled = partial(XPath, text, extensions={(None, "python-search"): _search})
        obstacles = (_has_split_text,) * ("text()" in text) + (_has_long_list,) * translator.rereads
        return Native(compiled(), compiled(smart_strings=True), type_, obstacles)
    except (_NeedsLxml, RecursionError, ValueError):  # The last two are for one that is nested too deep.
        return None


def _search(_: object, text: str, pattern: str) -> bool:
    return re.search(pattern, text) is not None


def _require(condition: object) -> None:
    if not condition:
        raise _NeedsLxml


def _is_plain(name: str) -> bool:
    """Whether both trees spell it alike. The parser knows which names of SVG and MathML have capitals."""
    from turbohtml import parse_fragment

    if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
        return False
    return parse_fragment(f"<svg {name}><{name}></svg><math {name}>").inner_html.islower()


class _Translator:
    """Reads an expression by XPath's grammar, checks the type of each part, and writes it out again."""

    def __init__(self, expression: str) -> None:
        self._tokens = ["", "", *reversed([token[0] for token in tokens(expression)])]
        self._context = ELEMENTS
        self._may_reach_document = ".." in self._tokens
        self._is_shared = ways_out(expression) is not None
        self.rereads = False  # Whether many nodes may each go through one list outside themselves.
        self._in_predicate = self._is_positional = False

    def whole(self) -> _Part:
        part = self._expression()
        _require(not self._tokens[-1])
        return part

    def _take(self, *wanted: str) -> str:
        return self._tokens.pop() if self._tokens[-1] in wanted else ""

    def _next(self) -> str:
        _require(self._tokens[-1])
        return self._tokens.pop()

    def _expression(self, level: int = 0) -> _Part:
        if level == len(_OPERATORS):
            return self._union()
        operators, operands, result = _OPERATORS[level]
        left = self._expression(level + 1)
        while operator := self._take(*operators):
            right = self._expression(level + 1)
            _require(re.fullmatch(operands, left.type + right.type))
            _require(operator != "mod" or right.text.strip("0").isdecimal())  # So that no number is NaN.
            left = _Part(f"{left.text} {operator} {right.text}", result)
        return left

    def _union(self) -> _Part:
        left = self._path()
        while self._take("|"):
            right = self._path()
            _require(left.type in NODES and right.type in NODES)
            left = _Part(f"{left.text} | {right.text}", left.type if left.type == right.type else MIXED)
        return left

    def _path(self) -> _Part:
        after, token = self._tokens[-2:]
        if token in ("/", "//"):
            part = _Part("", ELEMENTS)
        elif re.match(r"""[("'0-9]""", token) or (after == "(" and token != "text"):
            part = self._primary()
            if predicates := self._predicates(part.type)[0]:
                _require(part.type in NODES)
                part = part._replace(text=f"({part.text}{predicates})")
        else:
            part = self._step("", self._context)
        while slash := self._take("/", "//"):
            part = self._step(f"{part.text}/{_ALL_BELOW}/" if slash == "//" else f"{part.text}/", part.type)
        is_repeated = self._in_predicate or not self._is_shared
        self.rereads |= "-sibling::" in part.text or (is_repeated and bool(_OUT_AND_DOWN.search(part.text)))
        return part

    def _step(self, before: str, context: str) -> _Part:
        is_deep = before.endswith(f"{_ALL_BELOW}/")
        _require(context in (ELEMENTS + TEXTS if before else NODES))
        if dots := self._take(".", ".."):
            _require(not is_deep and (dots == "." or context in ELEMENTS + TEXTS))
            return _Part(before + dots, context if dots == "." else ELEMENTS)
        axis = "attribute" if self._take("@") else "child"
        if self._tokens[-2] == "::":
            axis, _ = self._next(), self._next()
        _require(axis in (("child", "attribute") if is_deep else _AXES) and context in ELEMENTS + TEXTS)
        test, type_ = self._next(), ATTRIBUTES if axis == "attribute" else ELEMENTS
        if self._take("("):
            _require(test == "text" and axis != "attribute" and self._take(")"))
            test, type_ = "text()", TEXTS
        else:
            _require(test == "*" or _is_plain(test))
        predicates, is_positional = self._predicates(type_)
        if axis == "child" and not is_positional and (each_below := _EACH_BELOW.search(before)):
            before, axis = before[: each_below.start()], "descendant"  # The same nodes, in one walk.
        return _Part(before + ("@" if axis == "attribute" else f"{axis}::") + test + predicates, type_)

    def _predicates(self, context: str) -> tuple[str, bool]:
        """Also whether any depends on a node's position."""
        outer = self._context, self._in_predicate, self._is_positional
        self._context, self._in_predicate, self._is_positional, text = context, True, False, ""
        while self._take("["):
            part = self._expression()
            _require(self._take("]"))
            self._is_positional |= part.type == NUMBER
            text += f"[{part.text}]"
        is_positional = self._is_positional
        self._context, self._in_predicate, self._is_positional = outer
        return text, is_positional

    def _primary(self) -> _Part:
        token = self._next()
        if token == "(":
            inner = self._expression()
            _require(self._take(")"))
            return inner._replace(text=f"({inner.text})")
        if token[0] in "'\"":
            _require(not re.search("[\x00-\x08\x0b-\x1f\ufffe\uffff\U00100000-\U0010ffff]", token))
            return _Part(token, STRING)
        if token[0].isdecimal():
            _require(re.fullmatch("[0-9]{1,9}", token))
            return _Part(token, NUMBER)
        self._next()
        arguments: list[_Part] = []
        while not self._take(")"):
            _require(not arguments or self._take(","))
            arguments.append(self._expression())
        return self._call(token, arguments)

    def _call(self, name: str, arguments: list[_Part]) -> _Part:
        if name == "has-class":
            _require(arguments and self._context == ELEMENTS and self._in_predicate)
            _require(all(re.fullmatch(r"""'[\w-]+'|"[\w-]+\"""", each.text) for each in arguments))
            return _Part(f"({' and '.join(_class_test(each.text[1:-1]) for each in arguments)})", BOOLEAN)
        if name == "re:test":  # A pattern from the page could be invalid, which lxml's way reports.
            _require(len(arguments) == 2 and arguments[0].type in NODES + STRING and arguments[1].text[0] in "'\"")
            _require(not self._may_reach_document)  # lxml hands no document to a function.
            return _Part(f"python-search(string({arguments[0].text}), {arguments[1].text})", BOOLEAN)
        _require(name in _FUNCTIONS)
        takes, gives = _FUNCTIONS[name]
        _require(re.fullmatch(takes, "".join(each.type for each in arguments)))
        if name in ("position", "last"):
            _require(self._in_predicate)
            self._is_positional = True
        text = f"{name}({', '.join(each.text for each in arguments)})"
        return _Part(_class_test(found[1]) if (found := _CLASS_TEST.fullmatch(text)) else text, gives)


def _class_test(name: str) -> str:
    """The first half only spares most elements the second."""
    return f"(contains(@class, '{name}') and contains(concat(' ', normalize-space(@class), ' '), ' {name} '))"
