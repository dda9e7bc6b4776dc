"""Follows values through statements, calls and the attributes of objects."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial

from dql.learn.audit import arrivals, constants
from dql.learn.audit.expressions import Expressions
from dql.learn.audit.files import File
from dql.learn.audit.imports import Imports
from dql.learn.audit.ledger import Ledger
from dql.learn.audit.values import (
    MOST_OPTIONS,
    NONE,
    Bag,
    Class,
    Constant,
    Frame,
    Function,
    Imported,
    Instance,
    Items,
    Nodes,
    Outside,
    Table,
    Unknown,
    Value,
    bounded,
    either,
    for_each,
    lacking,
    last_name,
    options,
)

_DEEPEST = 12


class Interpreter(Expressions):
    def __init__(self, ledger: Ledger, files: dict[str, File], imports: Imports) -> None:
        super().__init__(ledger, files, imports)
        self.functions: dict[ast.AST, Function] = {}
        self.classes: list[Class] = []
        self._running: list[ast.AST] = []
        self._assigned: dict[tuple[Class, str], list[Value]] = {}

    @contextmanager
    def afresh(self, frame: Frame) -> Iterator[None]:
        """At the top level of a file, which an import may reach in the middle of other code."""
        state = self.frame, self.home, self._running, self.fuel, self.ledger.is_muted
        self.frame, self._running, self.ledger.is_muted = frame, [], False
        try:
            yield
        finally:
            self.frame, self.home, self._running, self.fuel, self.ledger.is_muted = state

    def run(self, body: Sequence[ast.stmt]) -> bool:
        """Whether the code after it can be reached."""
        return all([self._statement(each) for each in body])  # noqa: C419  Dead code has selectors too.

    def _statement(self, node: ast.stmt) -> bool:
        match node:
            case ast.Assign(targets, value):
                result = self.value(value)
                for target in targets:
                    self.assign(target, result)
            case ast.AnnAssign(target, _, value) if value:
                self.assign(target, self.value(value))
            case ast.AugAssign(target, op, value):
                self.assign(target, constants.operated(op, self.value(target), self.value(value)))
            case ast.Return(value):
                self.frame.results.append(self.value(value))
            case ast.If(test, _, otherwise) if last_name(test) == "TYPE_CHECKING":  # Its imports may be in a cycle.
                return self.run(otherwise)
            case ast.If(test, body, otherwise):
                self.value(test)
                return self._branches([body, otherwise])
            case ast.Match(subject, cases):
                self.value(subject)
                return self._branches([*(each.body for each in cases), []])
            case ast.Try() | ast.TryStar():
                goes_on = self._branches([node.body + node.orelse, *(each.body for each in node.handlers)])
                return self.run(node.finalbody) and goes_on
            case ast.For() | ast.AsyncFor() | ast.While():
                self._loop(node)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    result = self.value(item.context_expr)
                    if item.optional_vars:
                        self.assign(item.optional_vars, result)
                self.run(body)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                function = self.define(node)
                if not function.decorators & {"setter", "deleter"}:
                    self.frame.names[node.name] = function
            case ast.ClassDef():
                self.frame.names[node.name] = self._class(node)
            case ast.Import() | ast.ImportFrom():
                self.imports.bind(node, self.files[self.frame.file], self.frame.names)
            case _:
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.expr):
                        self.value(child)
        return not isinstance(node, ast.Return | ast.Raise)

    def _branches(self, bodies: Sequence[Sequence[ast.stmt]]) -> bool:
        before, ends = self.frame.names, []
        for body in bodies:
            self.frame.names = dict(before)
            if self.run(body):
                ends.append(self.frame.names)
        self.frame.names = _joined(ends or [before])
        return bool(ends)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        items = options(NONE if isinstance(node, ast.While) else self.element(self.value(node.iter)))
        for name in _carried(node) & self.frame.names.keys():
            if any(isinstance(each, Constant) or _is_one_node(each) for each in options(self.frame.names[name])):
                self.frame.names[name] = Unknown(f"{name} changes with each turn of the loop on line {node.lineno}")
        ends = [self.frame.names]
        for item in items or [Unknown()]:
            self.frame.names = dict(ends[0])
            if isinstance(node, ast.While):
                self.value(node.test)
            else:
                self.assign(node.target, item)
            self.run(node.body)
            ends.append(self.frame.names)
        self.frame.names = _joined(ends)
        self._branches([node.orelse, []])

    def assign(self, target: ast.expr, value: Value) -> None:
        value = bounded(value)
        match target:
            case ast.Name(name):
                self.frame.names[name] = arrivals.named(value, name)
            case ast.Attribute(ast.Name(owner), name):
                self.frame.names[f"{owner}.{name}"] = value = arrivals.named(value, name)
                if isinstance(instance := self.frame.lookup(owner), Instance):
                    instance.stored[name] = either([instance.stored.get(name, value), value])
            case ast.Tuple(parts) | ast.List(parts):
                star = next((place for place, each in enumerate(parts) if isinstance(each, ast.Starred)), len(parts))
                for place, part in enumerate(parts):
                    if isinstance(part, ast.Starred):
                        self.assign(part.value, Bag(self.element(value)))
                    elif last_name(part) != "_":
                        key = Constant(place if place < star else place - len(parts))
                        self.assign(part, either(self.selecting.take(each, key) for each in options(value)))
            case ast.Subscript(whole, key):
                self.hand_over(value)
                slot, held = self.value(key), self.value(whole)
                if isinstance(held, Table) and len(held.pairs) < MOST_OPTIONS:
                    self.assign(whole, Table((*(pair for pair in held.pairs if pair[0] != slot), (slot, value))))
                elif any(isinstance(each, Table | Items) for each in options(held)):
                    self.assign(whole, Unknown("it is kept in a collection that changes at run time"))

    def define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Function:
        frame, name = self.frame, getattr(node, "name", "")
        if name and frame.owner and frame.parent and frame.names is frame.owner.members:
            function = Function(node, frame.parent, f"{frame.name}.{name}", frame.owner)
        else:
            function = Function(node, frame, name if name and not frame.parent else frame.name)
        self.functions[node] = function
        return function

    def _class(self, node: ast.ClassDef) -> Class:
        made, outer = Class(node.name, self.frame.file), self.frame
        made.lineage = [made]
        for base in (self.value(each.value if isinstance(each, ast.Subscript) else each) for each in node.bases):
            if isinstance(base, Class):
                made.lineage = [each for each in made.lineage if each not in base.lineage] + base.lineage
                made.imported_bases += base.imported_bases
            elif isinstance(base, Imported):
                made.imported_bases.append(base)
        self.frame = Frame(node.name, outer.file, outer, made.members, owner=made)
        try:
            for statement in node.body:
                self._statement(statement)
                made.members = self.frame.names
        finally:
            self.frame = outer
        self.classes.append(made)
        return made

    def invoke(self, function: Function, positional: Sequence[Value], named: dict[str, Value]) -> Value:
        node, outer = function.node, self.frame
        if self._running.count(node) > 1:
            return NONE  # It can give nothing that the calls under way do not.
        if len(self._running) >= _DEEPEST:
            return Unknown(f"it comes from calls of {function.name} that go too deep")
        given = [function.receiver, *positional] if function.receiver else positional
        if node in self._running:  # Once more, so that what runs on the deeper nodes is listed as skipped.
            deeper = partial(_in_recursion, function.name)
            given, named = list(map(deeper, given)), {key: deeper(each) for key, each in named.items()}
        self.frame = frame = Frame(function.name, function.file, function.closure, owner=function.owner)
        self._running.append(node)
        try:
            self._bind(node.args, given, named)
            if not self.ledger.is_muted:
                self.visited.add(node)
            if isinstance(node, ast.Lambda):
                return self.value(node.body)
            self.run(node.body)
            return bounded(either(frame.results or [NONE]))
        finally:
            self.frame = outer
            self._running.pop()

    def _bind(self, declared: ast.arguments, positional: Sequence[Value], named: dict[str, Value]) -> None:
        ordered = [each.arg for each in declared.posonlyargs + declared.args]
        keywords = [each.arg for each in declared.kwonlyargs]
        defaults: dict[str, ast.expr | None] = dict(zip(reversed(ordered), reversed(declared.defaults), strict=False))
        defaults |= zip(keywords, declared.kw_defaults, strict=True)
        given = dict(zip(ordered, positional, strict=False)) | named
        for name in ordered + keywords:
            default = self.value(defaults[name]) if defaults.get(name) else None
            if name in given:
                self.frame.names[name] = bounded(given[name])
            else:
                self.frame.names[name] = default if default and default != NONE else self._unsupplied(name, default)
        if declared.vararg:
            self.frame.names[declared.vararg.arg] = (
                Items(tuple(positional[len(ordered) :])) if self._running[1:] else Unknown()
            )
        if declared.kwarg:
            rest = tuple((Constant(key), each) for key, each in named.items() if key not in ordered + keywords)
            self.frame.names[declared.kwarg.arg] = Table(rest) if self._running[1:] else Unknown()

    def _unsupplied(self, name: str, default: Value | None) -> Value:
        if self._running[1:]:
            return default or Unknown(f"{name} is passed in a way that is not followed")
        return Outside(name)

    def member(self, instance: Instance, name: str) -> Value:
        declared = instance.of.member(name)
        if isinstance(declared, Function):
            return self.bound(declared, instance)
        if instance.is_made_here and name in instance.stored:
            return instance.stored[name]
        found = self._assignments(instance.of, name)
        known = [each for each in options(either(found or [declared or NONE])) if each != NONE]
        if declared and found and not any(_sets(each, name) for each in _methods(instance.of, "__init__")):
            known.append(declared)
        return for_each(either(known or [Outside(name, lacking(*instance.of.imported_bases))]), self._read_here)

    def _read_here(self, value: Value) -> Value:
        """A page that is kept on an object arrives in each method that reads it."""
        return replace(value, callback=self.callback()) if isinstance(value, Nodes) else value

    def _assignments(self, owner: Class, name: str) -> list[Value]:
        """What any method puts in `self.name`."""
        if (owner, name) not in self._assigned:
            self._assigned[owner, name] = []
            instance, state = Instance(owner), (self.ledger.is_muted, self._running)
            self.ledger.is_muted = True
            try:
                for method in (each for each in _methods(owner) if _sets(each, name)):
                    self._running = []
                    self.invoke(replace(method, receiver=instance), (), {})
            finally:
                self.ledger.is_muted, self._running = state
            self._assigned[owner, name] = [instance.stored[name]] if name in instance.stored else []
        return self._assigned[owner, name]


def _in_recursion(name: str, argument: Value) -> Value:
    is_part = any(isinstance(each, Nodes) and each.steps for each in options(argument))
    return Unknown(f"{name} calls itself") if is_part else argument


def _methods(owner: Class, only: str = "") -> Iterator[Function]:
    for each in owner.lineage:
        yield from (value for key, value in each.members.items() if isinstance(value, Function) and only in ("", key))


def _sets(method: Function, name: str) -> bool:
    return name in _attributes_set(method.node)


@lru_cache(maxsize=1024)
def _attributes_set(function: ast.AST) -> set[str]:
    found = set()
    for node in ast.walk(function):
        match node:
            case ast.Attribute(ast.Name(), name, ast.Store()):
                found.add(name)
            case ast.Subscript(ast.Attribute(ast.Name(), name), _, ast.Store()):
                found.add(name)
            case ast.Call(ast.Attribute(ast.Attribute(ast.Name(), name), "append" | "extend")):
                found.add(name)
    return found


def _is_one_node(value: Value) -> bool:
    return isinstance(value, Nodes) and bool(value.steps) and not value.spread


@lru_cache(maxsize=1024)
def _carried(loop: ast.For | ast.AsyncFor | ast.While) -> set[str]:
    """The variables that a loop reads before it sets them, and so takes from its turn before."""
    read: set[str] = set()
    fresh: set[str] = set()
    carried: set[str] = set()

    def visit(node: ast.AST) -> None:
        match node:
            case ast.AugAssign(ast.Name(name)) if name not in fresh:
                carried.add(name)
            case ast.Name(name, ast.Store()):
                (carried if name in read else fresh).add(name)
            case ast.Name(name) if name not in fresh:
                read.add(name)
        children = list(ast.iter_child_nodes(node))
        is_value_first = isinstance(node, ast.Assign | ast.NamedExpr | ast.ListComp | ast.GeneratorExp)
        for child in reversed(children) if is_value_first else children:
            visit(child)

    for part in (loop.test if isinstance(loop, ast.While) else loop.target, *loop.body):
        visit(part)
    return carried


def _joined(ends: Sequence[dict[str, Value]]) -> dict[str, Value]:
    names = dict(ends[0])
    for end in ends[1:]:
        for name, value in end.items():
            if names.setdefault(name, value) is not value:
                names[name] = either([names[name], value])
    # An attribute that only some branches set is looked up on its object again.
    return {name: value for name, value in names.items() if "." not in name or all(name in end for end in ends)}
