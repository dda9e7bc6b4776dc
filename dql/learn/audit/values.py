"""What the reader knows of a Python value, without running anything."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from dql.language.errors import Span
from dql.learn.audit.calls import Callback
from dql.learn.audit.steps import Step

MOST_OPTIONS = 64
LIBRARIES = frozenset("scrapy parsel itemloaders bs4 lxml html5lib dql".split())
_LARGEST = 2000
_NOT_THE_SCRAPERS = LIBRARIES | sys.stdlib_module_names - {"selectors"}  # Scrapers often have a selectors.py.


@dataclass(frozen=True)
class Unknown:
    reason: str = "it is only known at run time"
    lacks: str = field(default="", compare=False)  # The name that it is made from, of a module that was not given.


@dataclass(frozen=True)
class Outside:
    """Something that the file is given or fetches. It may be a whole page."""

    name: str
    lacks: str = field(default="", compare=False)


@dataclass(frozen=True)
class Text:
    """A string that is only known at run time, and is no whole page."""

    lacks: str = field(default="", compare=False)


@dataclass(frozen=True)
class Constant:
    value: object


@dataclass(frozen=True)
class Slice:
    start: int | None = None
    stop: int | None = None
    step: int | None = None


@dataclass(frozen=True)
class Pattern:
    text: str  # With its flags written in.


@dataclass(frozen=True)
class Items:
    """A list or tuple, item by item."""

    items: tuple[Value, ...]


@dataclass(frozen=True)
class Bag:
    """A collection of unknown length and order."""

    item: Value


@dataclass(frozen=True)
class Table:
    pairs: tuple[tuple[Value, Value], ...]


@dataclass(frozen=True)
class Either:
    options: tuple[Value, ...]


@dataclass(frozen=True)
class Imported:
    """A name from a module that was not given, or a builtin."""

    path: str

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


@dataclass(frozen=True)
class Module:
    """A file or folder of the scraper."""

    name: str  # As it was imported.
    path: PurePath  # With no extension.


class Pick(NamedTuple):
    """Which of a call's results the code takes."""

    place: int  # As a Python index.
    over: int = 1  # How many steps they were gathered over.


@dataclass(frozen=True)
class Nodes:
    """The page, a node of it, or a list of its nodes."""

    library: str  # "parsel", "lxml" or "soup"; or "strings", for what getall() gives.
    engine: str
    callback: Callback
    steps: tuple[Step, ...] = ()
    spread: int = 0  # How many of the last steps the list is gathered over; 0 for one node.
    origin: int | None = None  # The number of the call that gave them.
    pick: Pick | None = None
    is_sliced: bool = False  # An index then says nothing of the place among that call's results.


@dataclass(frozen=True)
class Attributes:
    """A node's `attrib` or `attrs`."""

    nodes: Nodes


@dataclass(frozen=True)
class Loader:
    scope: Value


@dataclass(eq=False)
class Frame:
    """The variables of a module, a class body or one call of a function."""

    name: str
    file: str
    parent: Frame | None = None
    names: dict[str, Value] = field(default_factory=dict)
    results: list[Value] = field(default_factory=list)
    owner: Class | None = None

    def lookup(self, name: str) -> Value | None:
        return self.names.get(name) or (self.parent.lookup(name) if self.parent else None)


@dataclass(frozen=True)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    closure: Frame
    name: str
    owner: Class | None = None
    receiver: Value | None = None

    @property
    def file(self) -> str:
        return self.closure.file

    @property
    def decorators(self) -> set[str]:
        return {last_name(each) for each in getattr(self.node, "decorator_list", ())}

    @property
    def is_property(self) -> bool:
        return any(each.endswith("property") for each in self.decorators)


@dataclass(eq=False)
class Class:
    name: str
    file: str
    lineage: list[Class] = field(default_factory=list)  # Itself, then those of its bases that were given.
    imported_bases: list[Imported] = field(default_factory=list)
    members: dict[str, Value] = field(default_factory=dict)
    instances: list[Instance] = field(default_factory=list)  # Those that the code makes.

    def member(self, name: str) -> Value | None:
        return next((each.members[name] for each in self.lineage if name in each.members), None)

    def all_members(self, skip: int = 0) -> dict[str, Value]:
        return {name: value for each in reversed(self.lineage[skip:]) for name, value in each.members.items()}


@dataclass(eq=False)
class Instance:
    of: Class
    is_made_here: bool = False
    stored: dict[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class ViewField:
    span: Span  # Of its selector.
    kind: str
    selector: Value
    value: Value


Value = (
    Unknown | Outside | Text | Constant | Pattern | Items | Bag | Table | Either | Imported | Module
    | Nodes | Attributes | Loader | Function | Class | Instance | ViewField
)  # fmt: skip

NONE = Constant(None)
NOTHING = Either(())


@dataclass(frozen=True)
class Arguments:
    """Those of one call."""

    call: ast.Call
    positional: tuple[Value, ...]
    named: dict[str, Value]
    is_open: bool = False  # It has * or ** of something unknown.

    def get(self, place: int | None, *names: str) -> Value | None:
        if place is not None and place < len(self.positional):
            return self.positional[place]
        return next((self.named[name] for name in names if name in self.named), None)

    def node(self, place: int | None, *names: str) -> ast.expr:
        if place is not None and place < len(self.call.args):
            return self.call.args[place]
        return next((each.value for each in self.call.keywords if each.arg in names), self.call)

    @property
    def values(self) -> tuple[Value, ...]:
        return (*self.positional, *self.named.values())


def options(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Either) else (value,)


def either(values: Iterable[Value]) -> Value:
    distinct = tuple(dict.fromkeys(option for value in values for option in options(value)))
    if len(distinct) > MOST_OPTIONS:
        return Unknown("it has too many possible values")
    return distinct[0] if len(distinct) == 1 else Either(distinct)


def bounded(value: Value) -> Value:
    """Collections that hold each other can double in size with each line."""
    waiting = [value]
    for _ in range(_LARGEST):
        if not waiting:
            return value
        match waiting.pop():
            case Items(inner) | Either(inner):
                waiting += inner
            case Table(pairs):
                waiting += map(Items, pairs)
            case Bag(item) | Loader(item):
                waiting.append(item)
    return Unknown("it is too large to follow")


def for_each(value: Value, work: Callable[[Value], Value]) -> Value:
    """Code that goes on to use a value has ruled out None and the empty list."""
    usable = [each for each in options(value) if each not in (NONE, Items(()))]
    return either(map(work, usable or [Unknown()]))


def lacking(*values: Value) -> str:
    """The name for want of which one of them is not known, if it is from a module that could have been given."""
    for each in (option for value in values for option in options(value)):
        if isinstance(each, Imported) and "." in each.path and each.path.partition(".")[0] not in _NOT_THE_SCRAPERS:
            return each.path
        if isinstance(each, Unknown | Outside | Text) and each.lacks:
            return each.lacks
    return ""


def not_given(value: Value) -> str:
    name = lacking(value)
    return name and f"{name} comes from a module that is not among the files given"


def string_of(value: Value | None) -> str | None:
    return value.value if isinstance(value, Constant) and isinstance(value.value, str) else None


def last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
