"""The selector calls in a Python file, each in its scope. The file is never run."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from dql.language.errors import Error, Source, Span
from dql.learn.audit.arrivals import Libraries
from dql.learn.audit.calls import SelectorCall
from dql.learn.audit.expressions import TooMuch
from dql.learn.audit.ledger import Ledger
from dql.learn.audit.statements import Interpreter
from dql.learn.audit.values import MOST_OPTIONS, Arguments, Constant, Function, Instance, Unknown, last_name
from dql.learn.audit.views import read_views

# In expressions evaluated. Helpers that call helpers can multiply the work without end.
_FUEL_FOR_ONE = 20_000
_FUEL_FOR_ALL = 200_000
_FUEL_FOR_A_NODE = 10


def read_calls(source: Source) -> list[SelectorCall]:
    module = _parsed(source)
    nodes, ledger = list(ast.walk(module)), Ledger(source)
    reader = Interpreter(ledger, Libraries(module))
    left = _FUEL_FOR_ALL + _FUEL_FOR_A_NODE * len(nodes)

    def attempt(work: Callable[[], object]) -> None:
        nonlocal left
        reader.fuel = allowed = min(_FUEL_FOR_ONE, left)
        with suppress(TooMuch, RecursionError):
            work()
        left -= allowed - reader.fuel

    for statement in module.body:
        attempt(partial(reader.run, [statement]))
    for entry in _entries(reader, nodes):
        attempt(partial(reader.invoke, entry, (), {}))
    read_views(reader.classes, reader.fields, ledger)
    for node in nodes:
        if isinstance(node, ast.Call) and node not in reader.visited:
            _list_as_skipped(reader, node)
    return ledger.calls()


def _parsed(source: Source) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as of "\d" in a plain string.
            return ast.parse(source.text.removeprefix("\ufeff"))
    except SyntaxError as error:
        lines = source.text.split("\n")
        line = min(error.lineno or 1, len(lines))
        start = sum(len(each) + 1 for each in lines[: line - 1]) + min((error.offset or 1) - 1, len(lines[line - 1]))
        raise Error(f"this is not valid Python: {error.msg}", Span(source, start, start + 1)) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise Error(f"cannot read {source.name} as Python: {error or 'it is nested too deeply'}") from None


def _entries(reader: Interpreter, nodes: list[ast.AST]) -> Iterator[Function]:
    """The functions that are called from outside the file, then any that those never reach."""
    called = {last_name(each.func) for each in nodes if isinstance(each, ast.Call)}
    callbacks = {last_name(each.value) for each in nodes if isinstance(each, ast.keyword) and each.arg == "callback"}
    helpers = called - callbacks - {"parse"} | {"<module>"}
    bases = {base for each in reader.classes for base in each.lineage[1:]}
    for function in list(reader.functions.values()):
        if not function.owner and function.closure.parent is None and function.name not in helpers:
            yield function
    for leaf in [each for each in reader.classes if each not in bases and each.name not in called]:
        for name, member in leaf.all_members().items():
            if isinstance(member, Function) and name not in helpers:
                yield _as_method(member, Instance(leaf))
    tried: set[ast.AST] = set()
    while waiting := [each for node, each in reader.functions.items() if node not in tried]:
        for function in sorted(waiting, key=lambda each: getattr(each.node, "name", "") in helpers):
            tried.add(function.node)
            if function.node in reader.visited:
                continue
            if owner := function.owner:
                yield from (_as_method(function, each) for each in owner.instances[:MOST_OPTIONS] or [Instance(owner)])
            else:
                yield function


def _as_method(function: Function, instance: Instance) -> Function:
    return function if "staticmethod" in function.decorators else replace(function, receiver=instance)


def _list_as_skipped(reader: Interpreter, call: ast.Call) -> None:
    def plain(node: ast.expr) -> Constant | Unknown:
        return Constant(node.value) if isinstance(node, ast.Constant) else Unknown()

    named = {each.arg: plain(each.value) for each in call.keywords if each.arg}
    given = Arguments(call, tuple(map(plain, call.args)), {**named})
    if isinstance(call.func, ast.Attribute):
        reader.selecting.call(Unknown("the code that leads to it is too involved to follow"), call.func.attr, given)
