"""Which functions of other files are worth following. Most of a framework only tidies strings and dates."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from functools import lru_cache

from dql.learn.audit.arrivals import is_page_name
from dql.learn.audit.values import (
    Bag,
    Class,
    Constant,
    Either,
    Function,
    Instance,
    Items,
    Loader,
    Nodes,
    Outside,
    Table,
    Value,
    last_name,
)

_SHORT = 60  # Nodes of syntax. A function that only gives a selector is shorter.
_SELECTING = re.compile(r"(\w+_)?(css|xpath)|cssselect|select(_one)?|find(_\w+|text)?|iterfind|follow(_all)?")


def is_worth_following(function: Function, given: Sequence[Value]) -> bool:
    """It may run a selector, give one, or keep one for later."""
    if _size(function.node) <= _SHORT or function.name.endswith(".__init__") or any(map(_may_hold_nodes, given)):
        return True
    if given and all(isinstance(each, Constant) for each in given):
        return True
    if isinstance(function.receiver, Instance):
        return reaches_a_page(function, function.receiver.of)
    return _mentions(function.node)[0]


def reaches_a_page(method: Function, owner: Class) -> bool:
    """Whether it names a page or a selector call, itself or through the methods that it names."""
    seen, waiting = {method.node}, [method.node]
    while waiting:
        has_page, attributes = _mentions(waiting.pop())
        if has_page:
            return True
        further = {each.node for each in map(owner.member, attributes) if isinstance(each, Function)} - seen
        seen |= further
        waiting += further
    return False


def _may_hold_nodes(value: Value) -> bool:
    match value:
        case Either(inner) | Items(inner):
            return any(map(_may_hold_nodes, inner))
        case Table(pairs):
            return any(_may_hold_nodes(each) for _, each in pairs)
        case Bag(item):
            return _may_hold_nodes(item)
        case Outside(name):
            return is_page_name(name)
    return isinstance(value, Nodes | Loader | Instance | Function)


@lru_cache(maxsize=4096)
def _size(function: ast.AST) -> int:
    return sum(1 for _ in ast.walk(function))


@lru_cache(maxsize=4096)
def _mentions(function: ast.AST) -> tuple[bool, set[str]]:
    nodes = [each for each in ast.walk(function) if isinstance(each, ast.Name | ast.Attribute)]
    attributes = {each.attr for each in nodes if isinstance(each, ast.Attribute)}
    return any(map(is_page_name, map(last_name, nodes))) or any(map(_SELECTING.fullmatch, attributes)), attributes
