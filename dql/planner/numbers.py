"""The rules for text that is a number, and for values whose reading fails only when they are used."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import product

from dql.database import Database
from dql.language.errors import DataError, QueryError, Span
from dql.language.lowering import NUMBER, is_number
from dql.planner.sql import CHECKED, Sql
from dql.util.text import clipped, sql_string
from dql.values.reader import FALLIBLE

MACROS = f"""
CREATE OR REPLACE TEMP MACRO dql_try_number(x) AS
    CASE WHEN regexp_full_match(x, {sql_string(NUMBER)}) THEN TRY_CAST(x AS DOUBLE) END;
CREATE OR REPLACE TEMP MACRO dql_number(x, site) AS
    CASE WHEN x IS NOT NULL THEN coalesce(dql_try_number(x), error('dql: no number: ' || site || ' ' || x)) END;
CREATE OR REPLACE TEMP MACRO dql_unwrap(x, site) AS
    CASE WHEN starts_with(x, '!') THEN error('dql: bad value: ' || site || ' ' || x[2:]) ELSE x END;
CREATE OR REPLACE TEMP MACRO dql_tried_number(x, site) AS coalesce(dql_try_number(x), CAST(x || '!' AS DOUBLE));
CREATE OR REPLACE TEMP MACRO dql_tried_unwrap(x, site) AS x
"""
_WIDE = ("BIGINT", "UBIGINT", "HUGEINT", "UHUGEINT")
_UNWRAPPED = {wrapped: type_ for type_, wrapped in FALLIBLE.items()}


class Numbers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.sites: list[Span] = []  # Where text is read as a number, to point at when some is none.
        self._site_of: dict[str, int] = {}

    def read(self, text: Sql, type_: str = "DOUBLE") -> Sql:
        if text.parameter is not None and not is_number(text.parameter):
            raise QueryError(f"{text.span.text} is used as a number, but it is {_shown(text.parameter)}", text.span)
        template = "dql_number({value}, {site})"
        return self._each(text, template if type_ == "DOUBLE" else f"CAST({template} AS {type_})", type_)

    def unwrap(self, column: Sql) -> Sql:
        """A column of the scan in its own type. What ::number or ::date could not read fails only now."""
        type_ = _UNWRAPPED.get(column.type.rstrip("[]"))
        return self._each(column, f"CAST(dql_unwrap({{value}}, {{site}}) AS {type_})", type_) if type_ else column

    def site(self, key: str, span: Span) -> int:
        """The number by which a failing macro says where it stands."""
        site = self._site_of.setdefault(key, len(self.sites))
        if site == len(self.sites):
            self.sites.append(span)
        return site

    def _each(self, text: Sql, call: str, type_: str) -> Sql:
        """Apply a macro to text, or to all the text in a list."""
        self._database.define(MACROS)
        site = self.site(text.text, text.span)
        lists = text.type.count("[]")
        template = call.format(value="each" if lists else "{}", site=site)
        for level in reversed(range(lists)):
            template = f"list_transform({'each' if level else '{}'}, lambda each: {template})"
        return Sql(text.span, template, [text], type_ + "[]" * lists, copies=4).checked()

    def compare(self, span: Span, template: str, operands: Sequence[Sql]) -> Sql:
        """A comparison in which some operands are numbers, so that the text must be too."""
        numbers = [self.read(operand) if operand.is_text else operand for operand in operands]
        rounded = Sql(span, template, numbers, "BOOLEAN")
        if not any(operand.type in _WIDE for operand in operands):
            return rounded
        # Doubles cannot tell long ids apart.
        place = next(n for n, operand in enumerate(operands) if operand.is_text)
        whole = Sql(span, "TRY_CAST({} AS HUGEINT)", [operands[place]], "HUGEINT")
        exact = Sql(span, template, [*numbers[:place], whole, *numbers[place + 1 :]], "BOOLEAN")
        choice = "CASE WHEN abs({}) > 9e15 AND {} IS NOT NULL THEN {} ELSE {} END"
        return Sql(span, choice, [numbers[place], whole, exact, rounded], "BOOLEAN")

    def alternatives(self, operands: Sequence[Sql]) -> Iterator[list[Sql]]:
        """Ways to read some text among the operands as numbers, the least change first."""
        places = [
            n
            for n, operand in enumerate(operands)
            if (operand.is_text and (operand.parameter is None or is_number(operand.parameter)))
            or operand.type == "VARCHAR[]"
        ]
        kinds = ("", "DOUBLE", "INTEGER")
        choices = (
            list(product(kinds, repeat=len(places))) if len(places) <= 3 else [(kind,) * len(places) for kind in kinds]
        )
        for choice in sorted(choices, key=lambda choice: sum(map(kinds.index, choice)))[1:]:
            changed = list(operands)
            for place, kind in zip(places, choice, strict=True):
                changed[place] = self.read(operands[place], kind) if kind else operands[place]
            yield changed


def unquoted(value: Sql) -> Sql:
    """JSON as its text, which DuckDB would otherwise rank by the alphabet."""
    return Sql(value.span, "({} ->> '$')", [value], "VARCHAR") if value.type == "JSON" else value


def unquoted_among(values: list[Sql]) -> list[Sql]:
    """Beside text, a number or a date. DuckDB would keep a string's quotes, and round 100.4 to compare it with 100."""
    if all("JSON" in each.type or each.type in ("BOOLEAN", '"NULL"') or _spells_json(each) for each in values):
        return values
    each_text = "list_transform({}, lambda each: (each ->> '$'))"
    return [
        Sql(each.span, each_text, [each], "VARCHAR[]") if each.type == "JSON[]" else unquoted(each) for each in values
    ]


def _spells_json(value: Sql) -> bool:
    """A quoted object or list, as in coalesce(::json, '{}')."""
    try:
        return value.is_literal and isinstance(json.loads(value.text[1:-1]), dict | list)
    except (ValueError, RecursionError):
        return False


def finite(value: Sql) -> Sql:
    """DuckDB puts NaN above every number, so 0 / 0 or a page's "NaN" would pass for large. They become NULL."""
    if value.type not in ("DOUBLE", "FLOAT") or not value.columns or value.template.startswith(("dql_", "CAST(dql_")):
        return value
    return Sql(value.span, "CASE WHEN isfinite({0}) THEN {0} END", [value], value.type, copies=2)


def catchable(sql: Sql) -> Sql:
    """The same, failing in a way that TRY can catch, as it cannot catch error()."""
    if CHECKED not in sql.uses or not sql.operands:
        return sql
    changed = copy(sql)
    changed.operands = tuple(map(catchable, sql.operands))
    changed.template = re.sub(r"\bdql_(number|unwrap|unordered)\(", r"dql_tried_\1(", sql.template)
    changed.text = changed.template.format(*(operand.text for operand in changed.operands))
    return changed


def not_a_number(failure: str, doc: str | None, sites: Sequence[Span]) -> DataError | None:
    """The error for DuckDB's failure, if it came from one of the macros."""
    found = re.match(r"dql: (no|bad|unordered) (?:number|value): (\d+) (.*)", failure, re.DOTALL)
    if not found:
        return None
    span, value = sites[int(found[2])], found[3]
    if found[1] == "bad":
        hint = "select a smaller node, cut the rest with ::without(…), leave the row out with AND, or use TRY(…)"
        if value.endswith("::texts"):  # Of JSON, which has no nodes.
            hint = "to pass over such values, use TRY(…)"
        return DataError(value, span, hint)
    place = f"in {doc} " if doc else ""
    if found[1] == "unordered":
        shown = " and ".join(map(_shown, value.split("\x1f")))
        hints = ["read amounts with ::number, and dates with ::date", "to go by the alphabet, use encode(…)"]
        return DataError(f"{shown} {place}cannot be put in order as text", span, *hints)
    message = f"{_shown(value)} {place}is not a number"
    hints = ["to pass over such values, use TRY_CAST(… AS DOUBLE)"]
    if re.search("[0-9]", value):
        hints.insert(0, "::number reads a number from text such as '$1,299.00'")
    return DataError(message, span, *hints)


def _shown(value: str) -> str:
    return sql_string(clipped(value))
