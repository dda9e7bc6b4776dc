"""The values of expressions."""

from __future__ import annotations

import ast
import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from dql.learn.audit import arrivals, constants, lists
from dql.learn.audit.calls import Callback
from dql.learn.audit.files import File
from dql.learn.audit.imports import Imports
from dql.learn.audit.ledger import Ledger
from dql.learn.audit.relevance import is_worth_following
from dql.learn.audit.selecting import TAGS, Selecting
from dql.learn.audit.values import (
    NONE,
    Arguments,
    Bag,
    Class,
    Constant,
    Frame,
    Function,
    Imported,
    Instance,
    Items,
    Module,
    Nodes,
    Outside,
    Pattern,
    Table,
    Text,
    Unknown,
    Value,
    ViewField,
    either,
    for_each,
    lacking,
    options,
    string_of,
)
from dql.learn.audit.views import FIELD_KINDS

_GROWING = ("append", "add", "insert", "extend", "update")


class TooMuch(Exception):
    """The work allowed for one function is used up."""


class Expressions(ABC):
    def __init__(self, ledger: Ledger, files: dict[str, File], imports: Imports) -> None:
        self.ledger, self.files, self.imports = ledger, files, imports
        self.frame = Frame("<module>", "")
        self._selecting = {name: Selecting(ledger, file, self.callback) for name, file in files.items()}
        self.fields: list[ViewField] = []
        self.visited: set[ast.AST] = set()
        self.fuel = 0
        self.home = ""  # The file for whose sake code is being read.

    @property
    def selecting(self) -> Selecting:
        return self._selecting[self.frame.file]

    def callback(self) -> Callback:
        return Callback(self.frame.file, self.frame.name)

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...
    @abstractmethod
    def define(self, node: ast.Lambda) -> Function: ...
    @abstractmethod
    def invoke(self, function: Function, positional: Sequence[Value], named: dict[str, Value]) -> Value: ...
    @abstractmethod
    def member(self, instance: Instance, name: str) -> Value: ...

    def value(self, node: ast.expr | None) -> Value:
        self.fuel -= 1
        if self.fuel < 0:
            raise TooMuch
        match node:
            case None:
                return NONE
            case ast.Constant(value):
                return Constant(value)
            case ast.Name(name):
                return self.frame.lookup(name) or Imported(name)
            case ast.Attribute():
                return self._attribute(node)
            case ast.Call():
                return self._call(node)
            case ast.Subscript(whole, part):
                receiver, keys = self.value(whole), options(self.value(part))
                return for_each(receiver, lambda each: either(self.selecting.item(each, key) for key in keys))
            case ast.Slice(lower, upper, step):
                bounds = [self.value(each) for each in (lower, upper, step)]
                return constants.folded(constants.part, bounds, Unknown())
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                items, is_open = self._spread(parts)
                return Bag(either(items)) if is_open else Items(tuple(items))
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                table = Table(tuple((self.value(key) if key else Unknown(), self.value(each)) for key, each in pairs))
                self.hand_over(*(each for _, each in table.pairs))
                return table
            case ast.JoinedStr(parts):
                return constants.folded(lambda *all: "".join(map(str, all)), list(map(self.value, parts)), Text())
            case ast.FormattedValue(inner, -1, None) | ast.Await(inner):
                return self.value(inner)
            case ast.BinOp(left, op, right):
                return constants.operated(op, self.value(left), self.value(right))
            case ast.UnaryOp(ast.USub(), operand):
                return constants.folded(operator.neg, [self.value(operand)], Unknown())
            case ast.BoolOp(op, parts):
                found = list(map(self.value, parts))
                return either(found) if isinstance(op, ast.Or) else found[-1]
            case ast.IfExp(test, body, otherwise):
                self.value(test)
                return either([self.value(body), self.value(otherwise)])
            case ast.NamedExpr(target, inner):
                self.assign(target, result := self.value(inner))
                return result
            case ast.Lambda():
                return self.define(node)
            case ast.ListComp(item, loops) | ast.SetComp(item, loops) | ast.GeneratorExp(item, loops):
                return self._comprehension([item], loops)
            case ast.DictComp(key, item, loops):
                self._comprehension([key, item], loops)
            case ast.Yield(inner):
                self.frame.results.append(Bag(self.value(inner)))
            case ast.YieldFrom(inner):
                self.frame.results.append(Bag(self.element(self.value(inner))))
            case _:
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.expr):
                        self.value(child)
        return Unknown()

    def element(self, collection: Value) -> Value:
        self.ledger.use(collection)
        return lists.element(collection)

    def _spread(self, parts: list[ast.expr]) -> tuple[list[Value], bool]:
        """The items, and whether a * makes their places unknown."""
        items: list[Value] = []
        is_open = False
        for part in parts:
            if not isinstance(part, ast.Starred):
                items.append(self.value(part))
            elif isinstance(whole := self.value(part.value), Items):
                items += whole.items
            else:
                items.append(self.element(whole))
                is_open = True
        return items, is_open

    def _comprehension(self, items: list[ast.expr], loops: list[ast.comprehension]) -> Value:
        def results(loops: list[ast.comprehension]) -> list[Value]:
            if not loops:
                return list(map(self.value, items))
            found = []
            for each in options(self.element(self.value(loops[0].iter))) or [Unknown()]:
                self.assign(loops[0].target, each)
                for test in loops[0].ifs:
                    self.value(test)
                found += results(loops[1:])
            return found

        own = {each.id for loop in loops for each in ast.walk(loop.target) if isinstance(each, ast.Name)}
        hidden = {name: self.frame.names[name] for name in own & self.frame.names.keys()}
        found = Bag(either(results(loops)))
        self.frame.names.update(hidden)
        return found

    def _attribute(self, node: ast.Attribute) -> Value:
        if isinstance(node.value, ast.Name) and (stored := self.frame.names.get(f"{node.value.id}.{node.attr}")):
            return stored
        return for_each(self.value(node.value), lambda each: self._attribute_of(each, node))

    def _attribute_of(self, receiver: Value, node: ast.Attribute) -> Value:
        match receiver:
            case Imported() | Module():
                return self.imports.member(receiver, node.attr)
            case Instance():
                return self.member(receiver, node.attr)
            case Class():
                return self.bound(receiver.member(node.attr) or Unknown(), receiver)
            case Outside():
                return self.selecting.attribute(receiver, node) or Outside(node.attr)
            case Unknown():
                return Text() if node.attr in ("text", "string") else receiver
        return self.selecting.attribute(receiver, node) or Unknown()

    def bound(self, member: Value, receiver: Instance | Class) -> Value:
        if not isinstance(member, Function) or member.receiver or "staticmethod" in member.decorators:
            return member
        if isinstance(receiver, Class):
            return replace(member, receiver=receiver) if "classmethod" in member.decorators else member
        method = replace(member, receiver=receiver)
        return self.invoke(method, (), {}) if member.is_property else method

    def _call(self, node: ast.Call) -> Value:
        callee = node.func
        receiver = self.value(callee.value if isinstance(callee, ast.Attribute) else callee)
        given = self._arguments(node)
        if isinstance(callee, ast.Attribute):
            if callee.attr in _GROWING and given.positional:
                self._grow(callee.value, receiver, callee.attr, given.positional[-1])
            result = for_each(receiver, lambda each: self._method(each, callee, given))
        else:
            result = for_each(receiver, lambda each: self._apply(each, given))
        if not self.ledger.is_muted:
            self.visited.add(node)
        return result

    def _arguments(self, node: ast.Call) -> Arguments:
        positional, is_open = self._spread(node.args)
        named: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.value(keyword.value)
            if keyword.arg:
                named[keyword.arg] = value
            elif isinstance(value, Table) and all(string_of(key) for key, _ in value.pairs):
                named |= {string_of(key) or "": each for key, each in value.pairs}
            else:
                is_open = True
        return Arguments(node, tuple(positional), named, is_open)

    def _grow(self, target: ast.expr, whole: Value, method: str, added: Value) -> None:
        if any(isinstance(each, Items | Bag | Nodes) for each in options(whole)) and not (
            isinstance(whole, Nodes) and not whole.spread
        ):
            held = [lists.element(each) for each in options(whole) if each not in (NONE, Items(()))]
            is_list = method in ("extend", "update") and added != NONE
            self.assign(target, Bag(either([*held, self.element(added) if is_list else added])))
        elif isinstance(whole, Table):
            self.assign(target, Unknown())

    def _method(self, receiver: Value, callee: ast.Attribute, given: Arguments) -> Value:
        name = callee.attr
        if name == "from_response":
            return self.selecting.call(receiver, name, given) or Unknown()
        if isinstance(receiver, Instance) and not receiver.of.member(name):
            receiver = Outside("self")
        if isinstance(receiver, Imported) and (
            name in ("css", "xpath", "cssselect", "select_one", "find_all")
            or (name in ("find", "select") and arrivals.is_page_name(receiver.name))
        ):
            receiver = Outside(receiver.name)
        if name in ("read_text", "read_bytes", "open") and isinstance(receiver, Unknown | Text):
            return Outside(f"{name}()")  # A file is whole, however its path was made.
        match receiver:
            case Imported() | Module() | Instance() | Class():
                return for_each(self._attribute_of(receiver, callee), lambda each: self._apply(each, given))
            case Constant() | Text():
                self.hand_over(*given.values)
                return constants.from_string_method(receiver, name, given.positional, given.named)
            case Pattern():
                return Text()
            case Table(pairs) if name in ("items", "keys", "values"):
                place = ("keys", "values", "items").index(name)
                return Items(tuple((*pair, Items(pair))[place] for pair in pairs))
            case Table() if name == "get" and given.positional:
                return lists.item(receiver, given.positional[0])
            case _ if name in TAGS and arrivals.is_soup(receiver):
                return for_each(self._attribute_of(receiver, callee), lambda each: self._apply(each, given))
        if found := self.selecting.call(receiver, name, given):
            return found
        self.hand_over(*given.values)
        if name in ("get_text", "text_content", "strip", "lower") and not isinstance(receiver, Outside):
            return Text()
        if isinstance(receiver, Outside):
            is_same = name in ("decode", "encode", "strip", "replace", "getroot") and "body" not in given.named
            return receiver if is_same else arrivals.returned(name, given, receiver)
        return arrivals.returned(name, given, receiver) if isinstance(receiver, Unknown) else Unknown()

    def hand_over(self, *values: Value) -> None:
        """Code that is not followed may use every node of a list."""
        for each in (option for value in values for option in options(value)):
            if isinstance(each, Nodes) and each.spread:
                self.ledger.use(each)

    def _apply(self, callee: Value, given: Arguments) -> Value:
        match callee:
            case Function():
                return self._follow(callee, given)
            case Class():
                if made := self.selecting.construct([each.name for each in callee.imported_bases], given):
                    return made
                instance = Instance(callee, is_made_here=True)
                if isinstance(start := callee.member("__init__"), Function):
                    self._apply(replace(start, receiver=instance), given)
                if not self.ledger.is_muted:
                    callee.instances.append(instance)
                return instance
            case Imported():
                return self._foreign(callee, given)
            case _ if arrivals.is_soup(callee):
                return self.selecting.call(callee, "find_all", given) or Unknown()
        return Unknown()

    def _follow(self, callee: Function, given: Arguments) -> Value:
        """Where another file's code tells nothing, as one that fetches and cleans a page may not, names do."""
        result = None
        if callee.file == self.home or is_worth_following(callee, given.values):
            result = self.invoke(callee, () if given.is_open else given.positional, given.named)
            result = either(self._handed_back(each, given) for each in options(result))
        if result and (callee.file == self.home or lacking(result)):
            return result
        guess = arrivals.returned(callee.name.rpartition(".")[2], given)
        if result and isinstance(guess, Outside):
            return either(guess if isinstance(each, Unknown | Text | Outside) else each for each in options(result))
        return result or guess

    def _handed_back(self, value: Value, given: Arguments) -> Value:
        """A page that a helper fetches arrives in its caller, as one helper serves every kind of page."""
        if isinstance(value, Nodes) and not value.steps and value not in options(either(given.values)):
            return replace(value, callback=self.callback())
        return value

    def _foreign(self, callee: Imported, given: Arguments) -> Value:
        name, first = callee.name, given.get(0) or Unknown()
        if callee.path.startswith("dql.") and name in FIELD_KINDS:
            span = self.files[self.frame.file].span(given.call.args[0] if given.call.args else given.call)
            field = ViewField(span, name, given.get(0, "selector") or NONE, given.get(1, "value") or NONE)
            self.fields.append(field)
            return field
        if callee.path == "re.compile":
            return constants.folded(constants.pattern, [first, given.get(1, "flags") or Constant(0)], Text())
        if callee.path == "re.escape":
            return constants.folded(re.escape, [first], Text())
        if callee.path == "super":
            return self._super()
        if callee.path in ("copy.copy", "copy.deepcopy", "typing.cast") and given.positional:
            return given.positional[-1]
        if callee.path == "dict" and not given.positional:
            return Table(tuple((Constant(key), each) for key, each in given.named.items()))
        if callee.path == "str":
            if isinstance(first, Nodes) and not first.steps:
                return Outside("markup")
            return first if isinstance(first, Outside) else constants.folded(str, [first], Text())
        if name not in ("len", "bool", "next", "iter"):
            self.hand_over(*given.values)
        if callee.path in ("map", "filter") and isinstance(first, Function) and given.positional[1:]:
            results = self.invoke(first, list(map(lists.element, given.positional[1:])), {})
            if name == "map":
                return Bag(results)
        if isinstance(key := given.named.get("key"), Function):
            self.invoke(key, [lists.element(first)], {})
        return (
            lists.from_builtin(callee.path.removeprefix("itertools."), given.positional, self.selecting.take)
            or arrivals.parsed(callee, given, self.callback())
            or self.selecting.construct([name], given)
            or arrivals.returned(name, given, callee)
        )

    def _super(self) -> Value:
        """A stand-in that has only the methods of the bases, each bound to the same object."""
        owner, receiver = self.frame.owner, self.frame.lookup("self")
        if owner is None or not isinstance(receiver, Instance):
            return Outside("super()")
        inherited = owner.all_members(skip=1).items()
        base = Class(
            owner.name, owner.file, members={k: self.bound(v, receiver) for k, v in inherited if _is_method(v)}
        )
        base.lineage = [base]
        return Instance(base)


def _is_method(value: Value) -> bool:
    return isinstance(value, Function) and not value.is_property
