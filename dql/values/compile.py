"""Checks a page value and compiles it into one function of a node."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from copy import deepcopy
from typing import Any

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.elements import HTML
from dql.language.errors import QueryError
from dql.language.syntax import NOWHERE, Accessor, Hop, PageValue
from dql.util.text import nearest
from dql.values.counting import count_values, has_value
from dql.values.hops import compile_hop
from dql.values.own_node import watched
from dql.values.reader import CompileContext, Key, Many, Move, Reader, whole_page
from dql.values.registry import INTERNAL, PseudoElementRule, pseudo_elements

_JSON = ("#field", "json", "js", "jsonld", "schema")  # These give JSON.
_OF_JSON = ("#field", "json", "texts")  # These take it as it is.


def compile_value(value: PageValue, context: CompileContext) -> Reader:
    """The fields of a record must all be page values. Given the document, it reads from the root."""
    reader = _value(value, context)
    if context.in_scan and _may_refuse(value.accessors, context):
        from dql.values.fallible import deferred

        return deferred(reader)
    return reader


def _may_refuse(accessors: Sequence[Accessor], context: CompileContext) -> bool:
    if any(each.name == "label" for each in accessors):
        return True
    return any(each.name in _JSON or context.plugin_types.get(each) == "JSON" for each in accessors[:-1])


def _value(value: PageValue, context: CompileContext) -> Reader:
    if not value.hops:
        read, type_ = _accessors(value.accessors, context)
        return Reader(lambda page, node: read(page, page.tree.root if node is page.tree.document else node), type_)
    *starts, end = [context, *(context._replace(selectors=hop.selectors) for hop in value.hops)]
    reader = _record(value, end) if value.fields else _accessors(value.accessors, end)
    for hop, start in reversed(list(zip(value.hops, starts, strict=True))):
        bare = hop is value.hops[-1] and not value.accessors
        reader = _through(hop, reader, bare, start)
    return reader


def _through(hop: Hop, rest: Reader, bare: bool, context: CompileContext) -> Reader:
    first, every, runs = watched(compile_hop(hop, context.dialect), hop, context)
    pieces = runs or (lambda page, node: [every(page, node)])
    is_outside = hop.axis != "inside" or any(each.compounds[0].combinator == "~" for each in hop.selectors.options)
    read = _shared(rest, lambda _, node: node, context).read if is_outside else rest.read

    def read_first(page: Page, node: RawNode) -> Any:
        found = first(page, node)
        return None if found is None else read(page, found)

    def read_all(page: Page, node: RawNode) -> list[Any]:
        return [read(page, found) for found in every(page, node)]

    def count(page: Page, node: RawNode) -> int:
        if bare:
            return sum(map(len, pieces(page, node)))
        return sum(count_values(read, page, piece) for piece in pieces(page, node))

    def exists(page: Page, node: RawNode) -> bool:
        if bare:
            return first(page, node) is not None
        return any(has_value(read, page, piece) for piece in pieces(page, node))

    reader = {
        "first": Reader(read_first, rest.type),
        "all": Reader(read_all, rest.type + "[]"),
        "count": Reader(count, "BIGINT"),
        "exists": Reader(exists, "BOOLEAN"),
    }[hop.quantifier]
    return _shared(reader, whole_page, context) if hop.axis == "page" else reader


def _shared(reader: Reader, key_of: Key, context: CompileContext) -> Reader:
    """Reads once for each key. Many rows reach the same place outside themselves, and may read all that is there."""
    read = reader.read

    def read_once(page: Page, node: RawNode) -> Any:
        values: dict[Hashable, Any] = page.remember(read_once, dict)
        if (key := key_of(page, node)) not in values:
            values[key] = read(page, node)
        return values[key] if context.in_scan else deepcopy(values[key])  # Python code may change its lists.

    return Reader(read_once, reader.type)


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
    quantifier = accessors[0].quantifier if accessors else "first"
    return _chain(accessors or [Accessor(NOWHERE, "text")], quantifier, context)


def _chain(
    accessors: Sequence[Accessor],
    quantifier: str,
    context: CompileContext,
    source: Reader | None = None,
    after: str = "",
) -> Reader:
    """Any number that move to another node, one that reads it (else ::text), then any that convert."""
    first, *others = accessors
    rule = _rule(first)
    is_field = first.name == "#field"
    if source and source.type == "JSON" and rule.reads_text:
        from dql.values.json_fields import as_text

        source = source if first.name in _OF_JSON else as_text(source, first)
    elif source and is_field and source.type != "JSON":
        raise QueryError(f"{after} is no JSON, so a pseudo-element cannot follow a part of it", first.span)
    elif source and not is_field and not (rule.reads_text and source.type == "VARCHAR"):
        hints = [f"for the element, write {{{after}}}{first.span.text}"] * (after.lower() in HTML)
        raise QueryError(f"{first.span.text} cannot follow {after}, which gives a value", first.span, *hints)
    built = rule.build(first, context, source.read) if source else rule.build(first, context)
    if isinstance(built, Many):
        reader = _quantified(built, first.span.text, quantifier, others, context)
        return _shared(reader, built.shared, context) if built.shared else reader
    if not isinstance(built, Reader):
        return _after(built, _chain(others or [Accessor(first.span, "text")], quantifier, context))
    if others:
        return _chain(others, quantifier, context, built, first.span.text)
    if quantifier != "first":
        hint = f"for that of every match of a selector, try: {quantifier.upper()} {{…}}{first.span.text}"
        raise QueryError(f"{first.span.text} has one value, so it takes no {quantifier.upper()}", first.span, hint)
    return built


def _quantified(
    many: Many, written: str, quantifier: str, others: Sequence[Accessor], context: CompileContext
) -> Reader:
    find, type_, finish, _ = many

    def first(page: Page, node: RawNode) -> Any:
        return next((finish(page, found) for found in find(page, node)), None)

    if quantifier == "first":
        return _chain(others, "first", context, Reader(first, type_), written) if others else Reader(first, type_)

    def current(page: Page) -> list[Any]:
        """Holds the result that the other accessors are reading."""
        return page.remember(current, lambda: [None])

    rest = (
        _chain(others, "first", context, Reader(lambda page, _: current(page)[0], type_), written) if others else None
    )

    def every(page: Page, node: RawNode) -> Iterator[Any]:
        for found in find(page, node):
            current(page)[0] = value = finish(page, found)
            yield rest.read(page, node) if rest else value

    def present(page: Page, node: RawNode) -> Iterator[bool]:
        return (True for each in (every if rest else find)(page, node) if each is not None)

    return {
        "all": Reader(lambda page, node: list(every(page, node)), (rest.type if rest else type_) + "[]"),
        "count": Reader(lambda page, node: sum(present(page, node)), "BIGINT"),
        "exists": Reader(lambda page, node: any(present(page, node)), "BOOLEAN"),
    }[quantifier]


def _after(move: Move, rest: Reader) -> Reader:
    return Reader(lambda page, node: rest.read(*moved) if (moved := move(page, node)) else None, rest.type)


def _rule(accessor: Accessor) -> PseudoElementRule:
    rules = pseudo_elements()
    rule = rules.get(accessor.name) or INTERNAL.get(accessor.name)
    if rule is None:
        guess = nearest(accessor.name, rules, 0.7)
        hint = f"did you mean {rules[guess].usage}?" if guess else f"for the attribute, try: @{accessor.name}"
        raise QueryError(f"there is no pseudo-element ::{accessor.name}", accessor.span, hint)
    if not rule.words[0] <= len(accessor.arguments) <= rule.words[1]:
        raise QueryError(f"wrong arguments for ::{accessor.name}", accessor.span, f"write it as {rule.usage}")
    return rule
