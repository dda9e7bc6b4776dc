"""From what was written to what is planned: binds parameters, and takes the sugar out."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from dql.language import css, syntax
from dql.language.errors import QueryError, Span
from dql.language.syntax import Documents, Expression, Item, Literal, Location, Operation, Parameter
from dql.language.tree import Syntax
from dql.util.text import nearest, unquote

T = TypeVar("T", bound=Syntax)

NUMBER = r"[ \t\n\r]*[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?[ \t\n\r]*"
SQL_TYPES = frozenset(
    """int integer smallint bigint hugeint float real double decimal numeric varchar boolean bool timestamp timestamptz
    interval""".split()
)
_ENTRIES = {"cells": "cell", "pairs": "label", "attrs": "attr"}
RANGES = ("<", ">", "<=", ">=", "BETWEEN")


def lower(tree: T, parameters: Mapping[str, Any]) -> T:
    lowered: T = tree.transformed(lambda node: _checked(_plain(_bound(node, parameters))))
    return lowered


def is_number(text: str) -> bool:
    return bool(re.fullmatch(NUMBER, text))


def ranked(value: Any) -> Any:
    """A parameter's value under <, > or BETWEEN, where text that is a number counts as one."""
    if not (isinstance(value, str) and is_number(value)):
        return value
    return int(value) if re.fullmatch(r"\s*[+-]?[0-9]{1,38}\s*", value) else float(value)


def is_ranked(name: str, words: list[str]) -> bool:
    """Whether the parameter stands beside <, > or BETWEEN anywhere among these words of SQL."""
    padded = ["", *(word.upper() for word in words), "", ""]
    for at, word in enumerate(padded):
        if word == f"${name}".upper() or (word == "$" and padded[at + 1] == name.upper()):
            after, ands = padded[at + 1 + (word == "$")], [each for each in padded[:at] if each in ("AND", "BETWEEN")]
            if padded[at - 1] in RANGES or after in RANGES or (padded[at - 1] == "AND" and ands[-2:-1] == ["BETWEEN"]):
                return True
    return False


def value_of(name: str, span: Span, parameters: Mapping[str, Any]) -> Any:
    if name not in parameters:
        guess = nearest(name, parameters)
        hint = f"did you mean ${guess}?" if guess else f"pass --param {name}=…, or {name}=… in Python"
        raise QueryError(f"the parameter ${name} has no value", span, hint)
    return parameters[name]


def locations_of(value: object, span: Span) -> list[Location]:
    """The documents that a Python value names: a path, glob or URL, or several."""
    places: Any = value if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]
    locations = []
    for place in places:
        if not isinstance(place, str | os.PathLike):
            hint = "pass a path, a glob or a list of them"
            raise QueryError(f"documents cannot be given as {type(place).__name__}", span, hint)
        locations.append(Location(span, os.fsdecode(place), from_script=False))
    return locations


def _bound(node: Syntax, parameters: Mapping[str, Any]) -> Syntax:
    match node:
        case Parameter(name=name):
            return node.replace(value=value_of(name, node.span, parameters))
        case css.Argument(is_parameter=True, text=name):
            value = value_of(name, node.span, parameters)
            return css.Argument(node.span, str(value), isinstance(value, str))
        case css.Attribute(is_parameter=True, value=name):
            return node.replace(value=str(value_of(name, node.span, parameters)), is_parameter=False)
        case Documents(locations=written):
            return node.replace(locations=tuple(each for place in written for each in _places(place, parameters)))
        case Operation(operator=operator, operands=operands) if operator in RANGES:
            numbers = (
                each.replace(value=ranked(each.value)) if isinstance(each, Parameter) else each for each in operands
            )
            return node.replace(operands=tuple(numbers))
    return node


def _places(written: Location, parameters: Mapping[str, Any]) -> list[Location]:
    if not written.is_parameter:
        return [written]
    value = value_of(written.text, written.span, parameters)
    is_held = isinstance(value, Mapping) or hasattr(value, "__arrow_c_stream__")
    if is_held or (written.columns and not isinstance(value, str | os.PathLike | list | tuple)):
        return [written.replace(is_parameter=False, held=syntax.Held(value))]
    return [each.replace(kind=written.kind, columns=written.columns) for each in locations_of(value, written.span)]


def _plain(node: Syntax) -> Syntax:
    span = node.span
    match node:
        case syntax.Brackets(inner=inner):
            return inner
        case syntax.Accessor(is_bare=True):
            return node.replace(is_bare=False)
        case syntax.PageValue(accessors=[*others, last]) if last.name in SQL_TYPES:
            inner = node.replace(hops=_settled(node.hops), accessors=tuple(others))
            if not node.hops and len(others) == 1 and re.fullmatch(r"[\w-]+", others[0].span.text):
                return _cast(syntax.Reference(others[0].span, others[0].span.text), last, span)  # Perhaps an alias.
            return _cast(inner if node.hops or others else syntax.built_in(span, "text"), last, span)
        case syntax.PageValue():
            return node.replace(hops=_settled(node.hops), fields=_without_stars(node.fields))
        case syntax.Converted(inner=inner, accessor=accessor):
            return _converted(inner, accessor, span)
        case syntax.Call(name="text", arguments=[]):
            return syntax.built_in(span, "text")
        case syntax.Call(name="attr", arguments=[Literal(kind="string", text=name)]):
            return syntax.PageValue(span, (), (syntax.attribute_accessor(span, name),))
        case syntax.Select(group=group):
            if group and len(group) == 1 and isinstance(group[0], Operation) and group[0].operator == "ROW":
                group = group[0].operands
            return node.replace(items=_without_stars(node.items), group=group)
        case syntax.Call(name="position", arguments=[Operation(operator="IN LIST" | "IN", operands=[part, whole])]):
            return syntax.call("strpos", whole, part).replace(span=span)
        case syntax.Call(is_method=True):
            return node.replace(is_method=False)
        case Operation(operator="IN LIST", operands=[value, Operation(operator="LIST", operands=[_, *_] as options)]):
            return node.replace(operator="IN", operands=(value, *options))
        case Operation(operator="EXTRACT", operands=operands):
            return syntax.call("date_part", *operands).replace(span=span)
        case Operation(operator="TYPED"):
            return node.replace(operator="CAST")
        case Operation(operator="INTERVAL", operands=[Literal(text=amount)], word=unit):
            return Operation(span, "CAST", (Literal(span, "string", f"{amount} {unit}"),), word="INTERVAL")
        case Operation(operator="CASE", operands=[subject, *branches, otherwise]) if not syntax.is_omitted(subject):
            tests: list[Expression] = [Operation(test.span, "=", (subject, test)) for test in branches[::2]]
            branches[::2] = tests
            return node.replace(operands=(Literal(span, "omitted", ""), *branches, otherwise))
    return node


def _cast(value: Expression, type_: syntax.Accessor, span: Span) -> Operation:
    sizes = f"({', '.join(map(str, type_.arguments))})" * bool(type_.arguments)
    if not re.fullmatch(r"[\d(), ]*", sizes):
        raise QueryError("a type's size is a number", type_.span, "as in ::decimal(10, 2)")
    return Operation(span, "CAST", (value,), word=type_.name.upper() + sizes)


def starting_name(value: syntax.PageValue) -> syntax.Reference | None:
    """The name before the first ::, as in price::number. It may be an alias."""
    if value.hops or len(value.accessors) < 2 or value.quantifier != "first":
        return None
    span = value.accessors[0].span
    if span.text.startswith('"'):
        return syntax.Reference(span, unquote(span.text), quoted=True)
    return syntax.Reference(span, span.text) if re.fullmatch(r"[\w-]+", span.text) else None


def converted(inner: Expression, accessors: Iterable[syntax.Accessor], span: Span) -> Expression:
    for accessor in accessors:
        if accessor.name == "#field":
            key, operator, _ = accessor.arguments
            part = Literal(key.span, "string" if key.quoted else "number", key.text)
            inner = Operation(span, operator.text, (inner, part))
        else:
            inner = _converted(inner, accessor, span)
    return inner


def _entry(value: Expression) -> Expression:
    """A map's entry is read from its node, which knows more than its text: raised cents, or a <time>'s datetime."""
    match value:
        case Operation(
            operator="[]",
            operands=[
                syntax.PageValue(accessors=[*others, last], quantifier="first") as whole,
                Literal(kind="string") as key,
            ],
        ) if last.name in _ENTRIES:
            if last.name == "pairs" and re.search(r" \[\d+\]$", key.text):
                hint = "select a node that has it once, as in {#main}::label('…')"
                raise QueryError(f"{key.text} is a label that repeats, so it is only text", value.span, hint)
            one = last.replace(name=_ENTRIES[last.name], arguments=(css.Argument(key.span, key.text, True),))
            return whole.replace(accessors=(*others, one))
    return value


def _converted(inner: Expression, accessor: syntax.Accessor, span: Span) -> Expression:
    """The scan reads a pseudo-element, so it must also take the steps into JSON that come before one."""
    if accessor.name in SQL_TYPES:
        return _cast(inner, accessor, span)
    value, steps = _entry(inner), [accessor]
    while isinstance(value, Operation) and value.operator in (".", "->", "->>", "[]"):
        operator, (value, key) = value.operator, value.operands
        if isinstance(key, Operation) and key.operator == "-" and isinstance(key.operands[0], Literal):
            key = key.operands[0].replace(text="-" + key.operands[0].text) if len(key.operands) == 1 else key
        if not isinstance(key, Literal | Parameter):
            break
        is_name = key.kind == "string" if isinstance(key, Literal) else isinstance(key.value, str)
        before = value.operator if isinstance(value, Operation) else ""
        words = (css.Argument(key.span, each, True) for each in (operator, before))
        steps.insert(0, syntax.Accessor(key.span, "#field", (css.Argument(key.span, key.text, is_name), *words)))
    else:
        if isinstance(value, syntax.Reference) and accessor.name not in ("text", "json"):
            value = syntax.named_value(value)
        if isinstance(value, syntax.PageValue) and not value.fields and not (accessor.name == "text" and steps[1:]):
            is_list = "all" in [hop.quantifier for hop in value.hops] + [each.quantifier for each in value.accessors]
            if is_list and steps[1:] and not steps[0].arguments[0].quoted:
                hint = f"write ::{accessor.name} first, and then pick from the list"
                raise QueryError(f"::{accessor.name} cannot follow an item of ALL", accessor.span, hint)
            return value.replace(span=span, accessors=(*value.accessors, *steps))
    if accessor.name in ("text", "date", "json") and not accessor.arguments:
        return _cast(inner, accessor, span)
    hints = (
        "it can follow a node, its text, or a part of its JSON; to convert other values, use CAST(x AS type)",
        f"write it where the page is read, before any function: {{…}}{accessor.span.one_line}",
    )
    raise QueryError(f"::{accessor.name} cannot follow what SQL computes", accessor.span, *hints)


def _checked(node: Syntax) -> Syntax:
    match node:
        case syntax.Select(limit=limit, offset=offset):
            for amount in filter(None, (limit, offset)):
                if not re.fullmatch("[0-9]{1,18}", amount.text):
                    raise QueryError(f"expected a whole number of rows, not {amount.text}", amount.span)
        case syntax.Assert(at_least=share) if share:
            if not re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", share.text) or not 0 < float(share.text) <= 100:
                raise QueryError("AT LEAST takes a share above 0% and up to 100%", share.span)
        case syntax.Use(base=base, url=url) if address := base or url:
            word = "BASE" if base else "URL"
            if base and url:
                raise QueryError(
                    "USE takes BASE or URL, not both", url.span, "BASE is a folder's address, URL a page's"
                )
            if not re.match(r"[a-zA-Z][\w+.-]*://[^\s/]*(/|$)", address.text):
                raise QueryError(f"{word} needs a whole address", address.span, f"try: {word} 'https://example.com/'")
    return node


def _without_stars(items: tuple[Item, ...]) -> tuple[Item, ...]:
    def meant(item: Item) -> list[Item]:
        if not isinstance(item.expression, syntax.Star):
            return [item]
        return [Item(item.span, syntax.built_in(item.span, name)) for name in ("line", "node", "text")]

    return tuple(each for item in items for each in meant(item))


def _settled(written: tuple[syntax.Hop, ...]) -> tuple[syntax.Hop, ...]:
    """In `ALL CLOSEST {.quote} {.tag}` the tags are what there are many of, so the ALL moves on to them."""
    hops = list(written)
    for position in range(len(hops) - 1):
        hop, following = hops[position : position + 2]
        if hop.axis in ("closest", "previous", "next") and not hop.until and following.quantifier == "first":
            hops[position] = hop.replace(quantifier="first")
            hops[position + 1] = following.replace(quantifier=hop.quantifier)
    return tuple(hops)
