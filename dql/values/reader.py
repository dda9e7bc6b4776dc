"""What a compiled value is."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.css import Selectors
from dql.language.syntax import Accessor
from dql.values.diagnostics import Diagnostics

Read = Callable[[Page, RawNode], Any]
Key = Callable[[Page, RawNode], Hashable]
Move = Callable[[Page, RawNode], tuple[Page, RawNode] | None]

# What the scan gives for each type whose reading can fail: the value as text, or "!" and why it is none.
# DuckDB raises that, so a row that the query drops does no harm.
FALLIBLE = {type_: f"TEXT/*{type_}*/" for type_ in ("DOUBLE", "DATE", "TIMESTAMP", "INTERVAL")}
TEXT_MAP = "MAP(VARCHAR, VARCHAR)"
# How the type starts of a value that is read by way of a label or of JSON. It fails in the same way.
REFUSABLE = "STRUCT(refusal TEXT, value "


class Reader(NamedTuple):
    read: Read
    type: str = "VARCHAR"  # In DuckDB.


class Many(NamedTuple):
    """What a pseudo-element with several results compiles to. ALL, COUNT and EXISTS say what becomes of them."""

    find: Callable[[Page, RawNode], Iterable[Any]]  # In order, and lazily, as often the first is enough.
    type: str = "VARCHAR"  # Of each.
    finish: Callable[[Page, Any], Any] = lambda _, found: found  # Work that counting can do without.
    shared: Key | None = None  # If it looks beyond the node: equal for nodes that have the same results.


class CompileContext(NamedTuple):
    """What values are compiled for."""

    dialect: str
    diagnostics: Diagnostics
    in_scan: bool = False  # The values are bound for DuckDB, not for Python code.
    selectors: Selectors | None = None  # What matched the node that is read.
    plugin_types: Mapping[Accessor, str] = {}


def whole_page(page: Page, node: RawNode) -> None:
    """The `Key` of what is the same from every node."""


def text(page: Page, node: RawNode) -> str:
    return page.text(node)
