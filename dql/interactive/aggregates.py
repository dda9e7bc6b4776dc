"""Tells a statement's aggregates before there are documents to plan it on."""

from __future__ import annotations

import re
from functools import cache

from dql.database import Database
from dql.language.syntax import Call
from dql.language.tree import Syntax


def is_aggregate(node: Syntax) -> bool:
    return isinstance(node, Call) and not node.window and node.name.lower() in _names()


def aggregates(root: Syntax) -> list[Call]:
    return [node for node in root.walk() if isinstance(node, Call) and is_aggregate(node)]


@cache
def _names() -> frozenset[str]:
    """Some, such as geomean, are macros. It uses a database of its own, so any thread may call it."""
    listing = """
        SELECT DISTINCT function_name, macro_definition FROM duckdb_functions()
        WHERE function_type = 'aggregate' OR function_type = 'macro' AND macro_definition NOT LIKE '%SELECT %'"""
    with Database().connection as connection:
        found = connection.sql(listing).fetchall()
    names = {name for name, definition in found if not definition}
    calls = [(name, set(re.findall(r'(\w+)"?\(', definition))) for name, definition in found if definition]
    while more := {name for name, called in calls if called & names} - names:
        names |= more
    return frozenset(names)
