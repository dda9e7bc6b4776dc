"""The rules for text that is a number."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import product

from dql.engine.database import Database
from dql.engine.sql import CHECKED, Sql
from dql.language.css import sql_string
from dql.language.errors import DataError, QueryError, Span, clipped

NUMBER = r"[ \t\n\r]*[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?[ \t\n\r]*"
_MACROS = f"""
CREATE OR REPLACE TEMP MACRO dql_try_number(x) AS
    CASE WHEN regexp_full_match(x, {sql_string(NUMBER)}) THEN TRY_CAST(x AS DOUBLE) END;
CREATE OR REPLACE TEMP MACRO dql_number(x, site) AS
    CASE WHEN x IS NOT NULL THEN coalesce(dql_try_number(x), error('dql: no number: ' || site || ' ' || x)) END;
CREATE OR REPLACE TEMP MACRO dql_unwrap(x, site) AS
    CASE WHEN starts_with(x, '!') THEN error('dql: bad number: ' || site || ' ' || x[2:]) ELSE CAST(x AS DOUBLE) END;
CREATE OR REPLACE TEMP MACRO dql_tried_number(x, site) AS coalesce(dql_try_number(x), CAST(x || '!' AS DOUBLE));
CREATE OR REPLACE TEMP MACRO dql_tried_unwrap(x, site) AS CAST(x AS DOUBLE);
CREATE OR REPLACE TEMP MACRO dql_rank(x) AS
    CASE WHEN x IS NOT NULL THEN row(coalesce(dql_try_number(x), 'infinity'::DOUBLE), x) END
"""
_LIST_RANKINGS = ("list_max", "list_min", "list_sort", "list_reverse_sort", "array_sort", "array_reverse_sort")
_BY_NAME = ("list_aggregate", "list_aggr", "array_aggregate", "array_aggr", "aggregate")
_WIDE = ("BIGINT", "UBIGINT", "HUGEINT", "UHUGEINT")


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
        """What ::number read, which fails only now if it is going to."""
        return self._each(column, "dql_unwrap({value}, {site})", "DOUBLE")

    def _each(self, text: Sql, call: str, type_: str) -> Sql:
        """Apply a macro to text, or to all the text in a list."""
        self._database.define(_MACROS)
        site = self._site_of.setdefault(text.text, len(self.sites))
        if site == len(self.sites):
            self.sites.append(text.span)
        lists = text.type.count("[]")
        template = call.format(value="each" if lists else "{}", site=site)
        for level in reversed(range(lists)):
            template = f"list_transform({'each' if level else '{}'}, lambda each: {template})"
        sql = Sql(text.span, template, [text], type_ + "[]" * lists, copies=4)
        sql.uses |= {CHECKED}
        return sql

    def rank(self, value: Sql) -> Sql:
        """A sort key that puts text that is a number first, by its value."""
        if not (text := unquoted(value)).is_text:
            return value
        self._database.define(_MACROS)
        return Sql(value.span, "dql_rank({})", [text], "STRUCT(a DOUBLE, b VARCHAR)", copies=4)

    def ranked_call(self, span: Span, name: str, arguments: Sequence[Sql]) -> Sql | None:
        """A call that picks among texts or sorts them, made to rank them as ORDER BY does."""
        if name in _BY_NAME and len(arguments) == 2 and arguments[1].text.lower() in ("'min'", "'max'"):
            name, arguments = f"list_{arguments[1].text.lower()[1:-1]}", arguments[:1]
        places = ["{}"] * len(arguments)
        if name in ("greatest", "least") and arguments and all(each.is_text for each in arguments):
            template = f"list_{'max' if name == 'greatest' else 'min'}({_ranks('[' + ', '.join(places) + ']')})[2]"
        elif name.endswith("grade_up") and arguments and arguments[0].type == "VARCHAR[]":
            template = f"{name}({', '.join([_ranks('{}'), *places[1:]])})"
        elif name in _LIST_RANKINGS and arguments and arguments[0].type == "VARCHAR[]":
            call = f"{name}({', '.join([_ranks('{}'), *places[1:]])})"
            template = f"list_transform({call}, lambda each: each[2])" if "sort" in name else f"{call}[2]"
        else:
            return None
        self._database.define(_MACROS)
        return Sql(span, template, arguments)

    def compare_texts(self, span: Span, template: str, operands: Sequence[Sql]) -> Sql:
        """Texts compare by value where all are numbers, and otherwise by the alphabet."""
        self._database.define(_MACROS)
        texts = [f"{{{n}}}" for n in range(len(operands))]
        numbers = [f"dql_try_number({text})" for text in texts]
        all_numbers = " AND ".join(f"{number} IS NOT NULL" for number in numbers)
        choice = f"CASE WHEN {all_numbers} THEN {template.format(*numbers)} ELSE {template.format(*texts)} END"
        return Sql(span, choice, operands, "BOOLEAN", copies=5)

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


def catchable(sql: Sql) -> Sql:
    """The same, failing in a way that TRY can catch, as it cannot catch error()."""
    if CHECKED not in sql.uses or not sql.operands:
        return sql
    changed = copy(sql)
    changed.operands = tuple(map(catchable, sql.operands))
    changed.template = re.sub(r"\bdql_(number|unwrap)\(", r"dql_tried_\1(", sql.template)
    changed.text = changed.template.format(*(operand.text for operand in changed.operands))
    return changed


def _ranks(texts: str) -> str:
    return f"list_transform({texts}, lambda each: dql_rank(each))"


def is_number(text: str) -> bool:
    return bool(re.fullmatch(NUMBER, text))


def as_number(text: str) -> int | float:
    return int(text) if re.fullmatch(r"\s*[+-]?[0-9]{1,38}\s*", text) else float(text)


def not_a_number(failure: str, doc: str | None, sites: Sequence[Span]) -> DataError | None:
    """The error for DuckDB's failure, if it came from dql_number."""
    found = re.match(r"dql: (no|bad) number: (\d+) (.*)", failure, re.DOTALL)
    if not found:
        return None
    span, value = sites[int(found[2])], found[3]
    if found[1] == "bad":
        hint = "select a smaller node, cut the rest with ::without(…), leave the row out with AND, or use TRY(…)"
        return DataError(value, span, hint)
    message = f"{_shown(value)} {f'in {doc} ' if doc else ''}is not a number"
    hints = ["to pass over such values, use TRY_CAST(… AS DOUBLE)"]
    if re.search("[0-9]", value):
        hints.insert(0, "::number reads a number from text such as '$1,299.00'")
    return DataError(message, span, *hints)


def _shown(value: str) -> str:
    return sql_string(clipped(value))
