"""Writes one field of a View."""

from __future__ import annotations

from itertools import takewhile
from typing import NamedTuple

import dql
from dql.language import css, syntax
from dql.language.nullability import MAY_FAIL, is_never_null, reads_every_node
from dql.language.parser import parse_expression
from dql.language.printer import unparse
from dql.language.syntax import Call, Expression, Lambda, Literal, Operation, PageValue, call, operation
from dql.language.writing import printable_tree

_CONVERSIONS = ("number", "date", "datetime", "duration")


class Declaration(NamedTuple):
    kind: str
    selector: str
    value: str = "::text"
    convert: str = ""  # Python.

    @property
    def can_fail(self) -> bool:
        value = parse_expression(self.value)
        is_idle = self.selector == ":scope" and isinstance(value, PageValue) and is_never_null(value)
        return self.kind == "one" and not is_idle

    def __str__(self) -> str:
        arguments = [repr(self.selector)] + [repr(self.value)] * (self.value != "::text")
        return f"dql.{self.kind}({', '.join(arguments + [f'convert={self.convert}'] * bool(self.convert))})"


def declaration(value: Expression, is_required: bool) -> Declaration | None:
    """Inside the view's node. None for a value that needs SQL."""
    value, convert = without_conversion(value)
    if isinstance(value, PageValue) and not convert:
        match value.hops:
            case [syntax.Hop(axis="inside", quantifier="exists") as hop] if not value.accessors:
                return Declaration("exists", str(hop.selectors))
            case [syntax.Hop(axis="inside", quantifier="all") as hop] if not value.fields:
                if found := many(hop.selectors, value.replace(hops=())):
                    return found
    kind = "one" if is_required else "optional"
    value = filled(value) if is_required else value
    hops = [node for node in value.walk() if isinstance(node, syntax.Hop)]
    match hops, list(syntax.outer_values(value)):
        # Braces take the first match, where a field would refuse several.
        case [syntax.Hop(axis="inside", quantifier="first") as hop], [PageValue(fields=[]) as read] if not any(
            isinstance(node, syntax.Reference) for node in value.walk()
        ) and (selector := first_of(hop.selectors)):
            own = read.replace(hops=(), accessors=read.accessors or (syntax.Accessor(read.span, "text"),))
            return checked(kind, selector, value.transformed(lambda node: own if node == read else node), convert)
    return checked(kind, ":scope", value, convert)


def filled(value: Expression) -> Expression:
    """With no value for blank text or an empty list, so that `one` refuses those."""
    if isinstance(value, Call) and value.name == "nullif":
        return value
    forms = (call("nullif", value, empty) for empty in (syntax.literal(""), operation("LIST")))
    return next((each for each in forms if checked("one", ":scope", each)), value)


def in_some_record(rows: css.Selectors, value: Expression) -> Declaration | None:
    """For the page: it fails if no record has this value."""
    while isinstance(value, Call) and value.name in ("try", "nullif"):
        value = value.arguments[0]
    if not isinstance(value, PageValue) or value.fields or value.quantifier not in ("first", "all"):
        return None
    hops = [syntax.Hop(rows.span, rows, "inside", "count"), *(each.replace(quantifier="first") for each in value.hops)]
    # One record's text may be past converting, so it is the texts that are counted.
    steps = list(takewhile(lambda each: each.name not in _CONVERSIONS, value.accessors))
    if any(each.name in MAY_FAIL or each.quantifier != "first" for each in steps):
        return None
    steps.append(syntax.Accessor(value.span, "re", (css.Argument(value.span, ".", True),)))
    count = value.replace(hops=tuple(hops), accessors=tuple(steps))
    return checked("one", ":scope", call("nullif", count, syntax.literal(0)))


def many(selectors: css.Selectors, value: Expression) -> Declaration | None:
    """The matches that have the value, if a selector can say which those are."""
    if not isinstance(value, PageValue):
        return None
    match value.accessors:
        case [syntax.Accessor(name="attr" | "url", arguments=[argument])]:
            selector = _narrowed(selectors, f"[{css.identifier(argument.text)}]")
        case _ if reads_every_node(value):
            selector = str(selectors)
        case _:
            return None
    return checked("many", selector, value if value.accessors else syntax.built_in(value.span, "text"))


def checked(kind: str, selector: str, value: Expression, convert: str = "") -> Declaration | None:
    spelt = unparse(printable_tree(value))
    try:
        dql.optional(selector, spelt)
    except dql.Error:
        return None
    return Declaration(kind, selector, spelt, convert)


def first_of(selectors: css.Selectors) -> str | None:
    """None for a list of selectors, as :first would hold for each apart."""
    return _narrowed(selectors, ":first") if len(selectors.options) == 1 else None


def _narrowed(selectors: css.Selectors, suffix: str) -> str:
    return ", ".join(str(each).removesuffix(suffix) + suffix for each in selectors.options)


def without_conversion(value: Expression) -> tuple[Expression, str]:
    """The last steps that `dql learn` leaves to SQL, as a Python function."""
    steps: list[str] = []
    while step := _last_step(value):
        value = step[0]
        steps.append(step[1])
    code = "value"
    for each in reversed(steps):
        code = each.replace("\0", code)
    return value, f"lambda value: {code}" if steps else ""


def _last_step(value: Expression) -> tuple[Expression, str] | None:
    """What it works on, and Python with a NUL in the place of that. No query holds one."""
    match value:
        case Operation(operator="/", operands=[Call(name="epoch", arguments=[inner]), Literal(kind="number", text=by)]):
            if any(isinstance(each, syntax.Accessor) and each.name == "duration" for each in inner.walk()):
                return inner, f"\0.total_seconds() / {float(by):g}"
        case Call(
            name="list_filter", arguments=[inner, Lambda(variables=[name], body=Operation(operator="<>") as test)]
        ):
            if test.operands == (syntax.Reference(test.span, name), syntax.literal("")):
                return inner, "[text for text in \0 if text]"
        case Call(name="array_to_string", arguments=[inner, Literal(kind="string", text=separator)]):
            return inner, f"{separator!r}.join(text for text in \0 if text is not None)"
        case Call(name="string_split_regex", arguments=[inner, Literal(kind="string", text=pattern)]) if (
            "(" not in pattern
        ):
            return inner, f"re.split({pattern!r}, \0)"
    return None
