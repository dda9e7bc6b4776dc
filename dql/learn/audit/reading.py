"""The selector calls in Python files, each in its scope. The files are never run."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from dql.language.errors import Source
from dql.learn.audit.calls import SelectorCall
from dql.learn.audit.expressions import TooMuch
from dql.learn.audit.files import File, Project
from dql.learn.audit.imports import Imports
from dql.learn.audit.ledger import Ledger
from dql.learn.audit.relevance import reaches_a_page
from dql.learn.audit.statements import Interpreter
from dql.learn.audit.values import (
    MOST_OPTIONS,
    Arguments,
    Class,
    Constant,
    Frame,
    Function,
    Instance,
    Unknown,
    last_name,
)
from dql.learn.audit.views import read_views

# In expressions evaluated. Helpers that call helpers can multiply the work without end.
_FUEL_FOR_ONE = 50_000
_FUEL_FOR_A_FILE = 200_000
_FUEL_FOR_A_NODE = 10


def read_calls(*sources: Source) -> list[SelectorCall]:
    """Imports among the files are followed."""
    return _Reading(Project(sources)).calls()


class _Reading:
    def __init__(self, project: Project) -> None:
        self._files = {file.source.name: file for file in project.files}
        self._ledger, self._imports = Ledger(), Imports(project, self._run)
        self._reader = Interpreter(self._ledger, self._files, self._imports)
        self._fuel = {name: _FUEL_FOR_A_FILE + _FUEL_FOR_A_NODE * len(file.nodes) for name, file in self._files.items()}
        self._called = {file.source.name: _called(file) for file in project.files}
        callbacks = {file: _callbacks(file) for file in project.files}
        self._helpers = {
            file.source.name: {name for each in users for name in self._called[each.source.name]}
            - {name for each in users for name in callbacks[each]}
            for file, users in self._imports.users().items()
        }

    def calls(self) -> list[SelectorCall]:
        reader = self._reader
        for file in self._files.values():
            self._imports.load(file)
        for name, entry in self._entries():
            self._attempt(name, partial(reader.invoke, entry, (), {}))
        read_views(reader.classes, reader.fields, self._ledger)
        for name, file in self._files.items():
            with reader.afresh(Frame("<module>", name)):
                for node in file.nodes:
                    if isinstance(node, ast.Call) and node not in reader.visited:
                        _list_as_skipped(reader, node)
        places = {name: place for place, name in enumerate(self._files)}
        return sorted(self._ledger.calls(), key=lambda call: (places[call.span.source.name], call.span.start))

    def _run(self, file: File, frame: Frame) -> None:
        with self._reader.afresh(frame):
            for statement in file.tree.body:
                self._attempt(frame.file, partial(self._reader.run, [statement]))

    def _attempt(self, file: str, work: Callable[[], object]) -> None:
        self._reader.home = file
        self._reader.fuel = allowed = min(_FUEL_FOR_ONE, self._fuel[file])
        with suppress(TooMuch, RecursionError):
            work()
        self._fuel[file] -= allowed - self._reader.fuel

    def _entries(self) -> Iterator[tuple[str, Function]]:
        """The functions that are called from outside, then any that those never reach, each with the file it is for."""
        reader = self._reader
        for function in list(reader.functions.values()):
            if not function.owner and function.closure.parent is None and not self._is_helper(function):
                yield function.file, function
        bases = {base for each in reader.classes for base in each.lineage[1:]}
        own_bases = {base for each in reader.classes for base in each.lineage[1:] if base.file == each.file}
        unmade = [
            each for each in reader.classes if each not in own_bases and each.name not in self._helpers[each.file]
        ]
        for leaf in (each for each in unmade if each not in bases):
            yield from self._methods(leaf)
        # A class that another file extends may be a scraper too, or may leave its selectors to its subclasses.
        self._ledger.is_tentative = True
        for base in (each for each in unmade if each in bases):
            yield from self._methods(base)
        self._ledger.is_tentative = False
        tried: set[ast.AST] = set()
        while waiting := [each for node, each in reader.functions.items() if node not in tried]:
            for function in sorted(waiting, key=self._depth):
                tried.add(function.node)
                if function.node in reader.visited:
                    continue
                if owner := function.owner:
                    for each in owner.instances[:MOST_OPTIONS] or [Instance(owner)]:
                        yield function.file, _as_method(function, each)
                else:
                    yield function.file, function

    def _is_helper(self, function: Function) -> bool:
        return getattr(function.node, "name", None) in self._helpers[function.file] or function.name == "<module>"

    def _depth(self, function: Function) -> tuple[bool, bool]:
        """Callers come before what they call, as nearly as names tell."""
        return getattr(function.node, "name", None) in self._called[function.file], self._is_helper(function)

    def _methods(self, leaf: Class) -> Iterator[tuple[str, Function]]:
        inherited = {name for each in leaf.lineage if each.file != leaf.file for name in self._called[each.file]}
        inherited.discard("parse")
        for name, member in leaf.all_members().items():
            if not isinstance(member, Function) or self._is_helper(member) or name in inherited:
                continue
            if member.file == leaf.file or reaches_a_page(member, leaf):
                yield leaf.file, _as_method(member, Instance(leaf))


def _called(file: File) -> set[str]:
    return {last_name(each.func) for each in file.nodes if isinstance(each, ast.Call)}


def _callbacks(file: File) -> set[str]:
    named = (each.value for each in file.nodes if isinstance(each, ast.keyword) and each.arg == "callback")
    return {"parse", *map(last_name, named)}


def _as_method(function: Function, instance: Instance) -> Function:
    return function if "staticmethod" in function.decorators else replace(function, receiver=instance)


def _list_as_skipped(reader: Interpreter, call: ast.Call) -> None:
    def plain(node: ast.expr) -> Constant | Unknown:
        return Constant(node.value) if isinstance(node, ast.Constant) else Unknown()

    named = {each.arg: plain(each.value) for each in call.keywords if each.arg}
    given = Arguments(call, tuple(map(plain, call.args)), {**named})
    if isinstance(call.func, ast.Attribute):
        reader.selecting.call(Unknown("the code that leads to it is too involved to follow"), call.func.attr, given)
