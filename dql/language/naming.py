"""What columns are called."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from dql.language import syntax


def column_names(items: Sequence[syntax.Item]) -> list[str]:
    """Aliases get the first pick of names."""
    places = sorted(range(len(items)), key=lambda place: items[place].alias is None)
    names = _numbered(items[place].alias or _implied_name(items[place].expression) for place in places)
    return [name for _, name in sorted(zip(places, names, strict=True))]


def _numbered(names: Iterable[str]) -> list[str]:
    """The names, with a number after each repeat."""
    used: dict[str, str] = {}
    for stem in names:
        name, number = stem, 1
        while name.lower() in used:
            number += 1
            name = f"{stem}_{number}"
        used[name.lower()] = name
    return list(used.values())


def _implied_name(expression: syntax.Expression) -> str:
    match expression:
        case syntax.Reference(name=name):
            return name.lower() if name.lower() in syntax.BUILT_IN_NAMES else name
        case syntax.Call(name=name) | syntax.Parameter(name=name):
            return name
        case syntax.Operation(operator="CAST" | "TRY_CAST", operands=(operand,)) | syntax.Brackets(inner=operand):
            return _implied_name(operand)
        case syntax.Operation(operator="." | "->" | "->>", operands=(_, syntax.Literal(kind="string", text=key))) if (
            key
        ):
            return key
        case syntax.PageValue():
            return _value_name(expression)
    return expression.span.one_line


def _value_name(value: syntax.PageValue) -> str:
    for hop in value.hops:
        if hop.quantifier in ("count", "exists"):
            return hop.quantifier
    if value.fields:
        return "records" if any(hop.quantifier == "all" for hop in value.hops) else "record"
    for accessor in value.accessors:
        if accessor.name in ("attr", "column") and accessor.arguments:
            return accessor.arguments[0].text or accessor.name
    return value.accessors[-1].name.lower() if value.accessors else "text"
