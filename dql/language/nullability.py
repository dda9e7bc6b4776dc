"""Which page values are there whenever their node is."""

from __future__ import annotations

from dql.language.syntax import PageValue

_ALWAYS_THERE = frozenset("text own-text raw-text plain markdown html inner-html attrs tag node depth path doc".split())
MAY_FAIL = frozenset("number date datetime duration label #field".split())  # On a page that can be read two ways.


def reads_every_node(value: PageValue) -> bool:
    """Whether its accessors give something on any node that its hops reach."""
    return all(each.name in _ALWAYS_THERE or each.name == "without" for each in value.accessors)


def is_never_null(value: PageValue) -> bool:
    if value.hops:
        return value.hops[0].quantifier != "first"
    return reads_every_node(value) or (value.quantifier != "first" and len(value.accessors) == 1)
