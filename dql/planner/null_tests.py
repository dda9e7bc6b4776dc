"""Refuses tests for NULL on values that mark absence in another way, and so would never find any."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dql.language import syntax
from dql.language.errors import QueryError
from dql.language.nullability import is_never_null, reads_every_node
from dql.language.printer import PATTERN_TESTS, unparse
from dql.language.syntax import Call, Expression, Literal, Operation, PageValue, Select
from dql.language.tree import Syntax

_GIVE_BLANK = ("regexp_extract", "split_part", "concat", "concat_ws")
_GIVE_LISTS = "regexp_extract_all list_filter array_filter filter list_transform list_distinct list_intersect".split()
_GIVE_ZERO = ("count", "count_if", "countif", "strpos", "instr", "position")
_GIVE_TRUTH = "regexp_matches regexp_full_match contains starts_with ends_with prefix suffix list_contains".split()
_CONDITIONS = (*PATTERN_TESTS, "~", "!~")
# These are NULL only where their first argument is.
_KEEP_NULL = "trim ltrim rtrim strip normalize_space lower upper replace regexp_replace length len".split()


def refuse_idle_null_tests(select: Select, is_assertion: bool = False) -> None:
    """Beside an aggregate a row's own text can be NULL, so only conditions on rows are held to that."""
    aliases = {item.alias.lower(): item.expression for item in select.items if item.alias}
    for root in (*select.items, select.condition, select.having):
        for test in _lone_null_tests(root) if root else ():
            value = test.operands[0]
            if isinstance(value, syntax.Reference):
                value = aliases.get(value.name.lower(), value)
            if found := _instead_of_null(value, is_assertion or root is select.condition):
                gives, present, absent = found
                wants_one, written = test.negated, test.operands[0].span.one_line
                hints = ["try: " + (present if wants_one else absent).replace("{}", written)]
                if isinstance(value, PageValue) and value.quantifier == "all" and not reads_every_node(value):
                    hints = [
                        *for_each_item(value, "IS NOT NULL" if wants_one else "IS NULL"),
                        "or, for any at all, " + hints[0],
                    ]
                raise QueryError(f"{written} gives {gives}, not NULL, so this tests nothing", test.span, *hints)


def refuse_null_comparisons(root: Syntax) -> None:
    for node in root.walk():
        match node:
            case Operation(operator="=" | "<>" as how, operands=[value, Literal(kind="null")]):
                hint = f"try: {value.span.one_line} IS {'NOT ' * (how == '<>')}NULL"
                raise QueryError("a comparison with NULL is neither true nor false", node.span, hint)


def for_each_item(items: Expression, test: str) -> Iterator[str]:
    """Hints that put a test to each item of a list."""
    written = items.span.one_line
    if isinstance(items, PageValue) and len(items.hops) == 1 and items.hops[0].axis == "inside" and not items.fields:
        value = "".join(unparse(each) for each in items.accessors) or "text"
        yield f"for every match, make it a row: {value} {test} … WHERE {items.hops[0].selectors}"
    else:
        yield f"for every item, make it a row: UNNEST({written}) {test}"


def never_null(value: Expression) -> bool:
    """On a row that stands for a node."""
    match value:
        case syntax.Reference(name=name):
            return name.lower() in syntax.BUILT_IN_NAMES and is_never_null(syntax.named_value(value))
        case PageValue():
            return is_never_null(value)
        case Literal(kind=kind):
            return kind != "null"
        case Call(name="coalesce" | "ifnull", arguments=arguments):
            return any(map(never_null, arguments))
        case Call(name=name, arguments=[first, *_]):
            return name in _KEEP_NULL and never_null(first)
    return False


def is_truth_value(value: Expression) -> bool:
    match value:
        case Call(name=name):
            return name in _GIVE_TRUTH
        case Operation(operator=operator):
            return operator in (
                *_CONDITIONS,
                "=",
                "<>",
                "<",
                ">",
                "<=",
                ">=",
                "IS NULL",
                "IN",
                "BETWEEN",
                "AND",
                "OR",
                "NOT",
            )
    return isinstance(value, PageValue) and value.quantifier == "exists"


def presence_test(value: Expression) -> str:
    """The condition that there is something."""
    found = _instead_of_null(value, is_on_rows=True)
    return (found[1] if found else "{} IS NOT NULL").replace("{}", value.span.one_line)


def hides_absence(value: Expression) -> bool:
    return _instead_of_null(value, is_on_rows=False) is not None


def _has_wildcard(value: Expression) -> bool:
    """Such a JSON path gives a list."""
    match value:
        case (
            Operation(operator="->" | "->>", operands=[_, path])
            | Call(name="json_extract" | "json_extract_string", arguments=[_, path])
        ):
            return isinstance(path, Literal) and path.text.startswith("$") and "*" in path.text
    return False


def _lone_null_tests(root: Syntax) -> Iterator[Operation]:
    """`x IS NULL OR x = ''` is only cautious, so a value that is also tested in another way is let be."""
    cautious: set[int] = set()
    for node in root.walk():
        if isinstance(node, Operation) and node.operator in ("AND", "OR"):
            others = [each for each in node.operands if not _is_null_test(each)]
            tested = {part for each in others for part in each.walk() if isinstance(part, Expression)}
            cautious |= {
                id(each) for each in node.operands if _is_null_test(each) and vars(each)["operands"][0] in tested
            }
        elif isinstance(node, Operation) and _is_null_test(node) and id(node) not in cautious:
            yield node


def _is_null_test(node: Expression) -> bool:
    return isinstance(node, Operation) and node.operator == "IS NULL"


def _instead_of_null(value: Expression, is_on_rows: bool) -> tuple[str, str, str] | None:
    """What the value gives where there is nothing, and the tests for something and for nothing."""
    name = value.name if isinstance(value, Call) else ""
    kind = value.quantifier if isinstance(value, PageValue) else ""
    if kind == "all" or name in _GIVE_LISTS or _has_wildcard(value):
        return "a list", "len({}) > 0", "len({}) = 0"
    if kind == "count" or name in _GIVE_ZERO:
        return "0", "{} > 0", "{} = 0"
    if kind == "exists" or name in _GIVE_TRUTH or (isinstance(value, Operation) and value.operator in _CONDITIONS):
        return "false", "{}", "NOT {}"
    match value:
        case PageValue(accessors=[syntax.Accessor(name="XPATH", arguments=[query])]):
            if found := re.match(
                r"\s*(?:(boolean|not|contains|count|string-length)|string|normalize-space)\(", query.text
            ):
                return ("0", "{} > 0", "{} = 0") if found[1] else ("''", "{} <> ''", "{} = ''")
    if name in _GIVE_BLANK or (is_on_rows and never_null(value) and not isinstance(value, Literal)):
        return "''", "{} <> ''", "{} = ''"
    if isinstance(value, Call) and name in _KEEP_NULL and value.arguments:
        inner = _instead_of_null(value.arguments[0], is_on_rows)
        return ("0", "{} > 0", "{} = 0") if inner and name in ("len", "length") else inner
    return None
