"""Checks a page value and compiles it into one function of a node."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import QueryError
from dql.language.syntax import Accessor, Hop, PageValue
from dql.util.text import nearest
from dql.values.hops import compile_hop
from dql.values.reader import CompileContext, Move, Reader
from dql.values.registry import INTERNAL, PseudoElementRule, pseudo_elements

_SQL_TYPES = "int integer bigint float double decimal numeric varchar date timestamp boolean".split()


def compile_value(value: PageValue, context: CompileContext) -> Reader:
    """The fields of a record must all be page values. Given the document, it reads from the root."""
    if not value.hops:
        read, type_ = _accessors(value.accessors, context)
        return Reader(lambda page, node: read(page, page.tree.root if node is page.tree.document else node), type_)
    context = context._replace(selectors=value.hops[-1].selectors)
    reader = _record(value, context) if value.fields else _accessors(value.accessors, context)
    for hop in reversed(value.hops):
        bare = hop is value.hops[-1] and not value.accessors
        reader = _through(hop, reader, bare, context)
    return reader


def _through(hop: Hop, rest: Reader, bare: bool, context: CompileContext) -> Reader:
    (first, every), read = compile_hop(hop, context.dialect), rest.read

    def read_first(page: Page, node: RawNode) -> Any:
        found = first(page, node)
        return None if found is None else read(page, found)

    def read_all(page: Page, node: RawNode) -> list[Any]:
        return [read(page, found) for found in every(page, node)]

    def count(page: Page, node: RawNode) -> int:
        return len(every(page, node)) if bare else sum(value is not None for value in read_all(page, node))

    def exists(page: Page, node: RawNode) -> bool:
        return first(page, node) is not None if bare else count(page, node) > 0

    return {
        "first": Reader(read_first, rest.type),
        "all": Reader(read_all, rest.type + "[]"),
        "count": Reader(count, "BIGINT"),
        "exists": Reader(exists, "BOOLEAN"),
    }[hop.quantifier]


def _record(value: PageValue, context: CompileContext) -> Reader:
    readers = {
        str(field.alias): compile_value(field.expression, context)
        for field in value.fields
        if isinstance(field.expression, PageValue)
    }
    reads = [(name, reader.read) for name, reader in readers.items()]
    fields = ", ".join(f"{name} {reader.type}" for name, reader in readers.items())
    return Reader(lambda page, node: {name: read(page, node) for name, read in reads}, f"STRUCT({fields})")


def _accessors(accessors: Sequence[Accessor], context: CompileContext) -> Reader:
    """Any number that move to another node, one that reads it (else ::text), then any that convert."""
    if not accessors:
        return Reader(lambda page, node: page.text(node))
    first, *others = accessors
    built = _rule(first).build(first, context)
    if not isinstance(built, Reader):
        return _after(built, _accessors(others, context))
    for accessor in others:
        if not (rule := _rule(accessor)).reads_text or built.type != "VARCHAR":
            raise QueryError(
                f"{accessor.span.text} cannot follow {first.span.text}, which gives a value", accessor.span
            )
        built, first = rule.build(accessor, context, built.read), accessor
        assert isinstance(built, Reader)
    return built


def _after(move: Move, rest: Reader) -> Reader:
    return Reader(lambda page, node: rest.read(*moved) if (moved := move(page, node)) else None, rest.type)


def _rule(accessor: Accessor) -> PseudoElementRule:
    rules = pseudo_elements()
    rule = rules.get(accessor.name) or INTERNAL.get(accessor.name)
    if rule is None:
        guess = nearest(accessor.name, rules, 0.7)
        if accessor.name in _SQL_TYPES:
            hint = f"to convert, try: CAST(… AS {accessor.name.upper()})"
        else:
            hint = f"did you mean {rules[guess].usage}?" if guess else f"for the attribute, try: @{accessor.name}"
        raise QueryError(f"there is no pseudo-element ::{accessor.name}", accessor.span, hint)
    if not rule.words[0] <= len(accessor.arguments) <= rule.words[1]:
        raise QueryError(f"wrong arguments for ::{accessor.name}", accessor.span, f"write it as {rule.usage}")
    return rule
