"""Puts text in order: amounts by their value, and words and ISO dates by the alphabet."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dql.engine import numbers
from dql.engine.database import Database
from dql.engine.numbers import Numbers, unquoted
from dql.engine.sql import Sql
from dql.language.errors import Span
from dql.language.syntax import Literal, Operation

# An amount is one number with a currency, a unit or a label. Only its plainest forms are read here, as SQL can
# give any text. For the others there is an error, which points to ::number.
_ONE_NUMBER = r"^(\D*)(\d(?:[\d.,]|[''’\pZ]\d{3})*\d|\d)(\D*)$"
_BEFORE = r"(^|:|\p{Sc}|\b([A-Z]{3}|Rp|Rs\.?|kr\.?))[\pZ\s(+−.,-]*$"
_AFTER = r"^\pZ?(\p{Sc}|%)"
_POINT = r"\d+(\.(\d\d?|\d{4,}))?|0\.\d+|\d{1,3}(,\d\d)*(,\d{3})+(\.\d+)?"
_COMMA = r"(\d+|\d{1,3}(\.\d{3})+),\d\d?|\d{1,3}(\.\d{3}){2,}"
_SCALES = {"[kK]| thousand": "1e3", "M| ?mn| million": "1e6", "B| ?bn| billion": "1e9"}
_SCALED = " ".join(rf"WHEN regexp_matches(p.tail, '^({word})\b') THEN {by}" for word, by in _SCALES.items())
_ISO = r"^(\d{4}[-/]\d\d\b|\d{8}T|\d\d:\d\d(:[\d.]+)?$)"
_OTHER_DATE = r"(?i)^\d\d?([./:-]\d\d?\b|\w*\.? \pL{3,}\.?,? \d{4})|^\pL{3,9}\.? \d\d?\w*, \d{4}"
_RANK_MACRO = r"""CREATE OR REPLACE TEMP MACRO {0}rank(x, site) AS CASE
    WHEN x IS NULL THEN NULL
    WHEN NOT regexp_matches(x, '\d') THEN row(1, x, 0::DOUBLE, x)
    WHEN dql_try_number(x) IS NOT NULL THEN row(0, '', dql_try_number(x), x)
    ELSE [CASE
        WHEN a.value IS NOT NULL THEN row(CAST(a.label <> '' AS INTEGER), a.label, a.value, x)
        WHEN a.is_money AND a.label = '' THEN {0}unordered([x], site)
        ELSE row(1, x, 0, x) END FOR a IN [dql_amount(x)]][1] END"""
_MACROS = rf"""
CREATE OR REPLACE TEMP MACRO dql_digits(x) AS CASE
    WHEN regexp_full_match(x, '{_POINT}') THEN CAST(replace(x, ',', '') AS DOUBLE)
    WHEN regexp_full_match(x, '{_COMMA}') THEN CAST(replace(replace(x, '.', ''), ',', '.') AS DOUBLE) END;
CREATE OR REPLACE TEMP MACRO dql_amount(x) AS [
    CASE WHEN p.digits <> '' AND (regexp_matches(p.head, '{_BEFORE}') OR regexp_matches(p.tail, '{_AFTER}'))
    THEN struct_pack(
        label := regexp_extract(p.head, '^.*(?:\pL|:)'),
        unit := regexp_replace(p.head, '[\pZ\s+−-]', '', 'g') || '#' || lower(trim(p.tail)),
        is_money := regexp_matches(p.head || p.tail, '\p{{Sc}}'),
        value := CASE WHEN NOT regexp_matches(p.head || '#' || p.tail, '\(\PL*#|[.,]#|#-$')
            THEN dql_digits(regexp_replace(p.digits, '[''’\pZ]', '', 'g'))
                * CASE WHEN regexp_matches(p.head, '[−-](\p{{Sc}}\pZ?)?$') THEN -1 ELSE 1 END
                * CASE {_SCALED} ELSE 1 END
            END) END
    FOR p IN [regexp_extract(x, '{_ONE_NUMBER}', ['head', 'digits', 'tail'])]][1];
CREATE OR REPLACE TEMP MACRO dql_unordered(x, site) AS
    error('dql: unordered number: ' || site || ' ' || array_to_string(x, chr(31)));
CREATE OR REPLACE TEMP MACRO dql_tried_unordered(x, site) AS
    CASE WHEN CAST(x[1] || '!' AS DOUBLE) > 0 THEN NULL END;
{_RANK_MACRO.format("dql_")};
{_RANK_MACRO.format("dql_tried_")};
CREATE OR REPLACE TEMP MACRO dql_order(x) AS CASE
    WHEN list_bool_or([regexp_matches(t, '{_ISO}') FOR t IN x])
        AND list_bool_and([regexp_matches(t, '{_ISO}|^\d{{4}}$') FOR t IN x]) THEN 'text'
    WHEN list_bool_or([regexp_matches(t, '{_OTHER_DATE}') AND dql_amount(t).value IS NULL FOR t IN x]) THEN 'none'
    ELSE [CASE
        WHEN list_bool_and([a.value IS NOT NULL FOR a IN amounts])
            AND len(list_distinct([nullif(a.unit, '#') FOR a IN amounts])) <= 1 THEN 'value'
        WHEN list_count(amounts) > 1 OR list_bool_or([a.is_money OR a.unit = '#' FOR a IN amounts]) THEN 'none'
        ELSE 'text' END FOR amounts IN [[dql_amount(t) FOR t IN x]]][1] END
"""
_LIST_RANKINGS = ("list_max", "list_min", "list_sort", "list_reverse_sort", "array_sort", "array_reverse_sort")
_BY_NAME = ("list_aggregate", "list_aggr", "array_aggregate", "array_aggr", "aggregate")
_RANK = "STRUCT(a INTEGER, b VARCHAR, c DOUBLE, d VARCHAR)"


class Ranking:
    def __init__(self, database: Database, sites: Numbers) -> None:
        self._database = database
        self._numbers = sites

    def rank(self, value: Sql) -> Sql:
        """A sort key that puts numbers and amounts first, by their value."""
        if not (text := unquoted(value)).is_text:
            return value
        return Sql(value.span, f"dql_rank({{}}, {self._site(value.span)})", [text], _RANK, copies=8).checked()

    def ranked_call(self, span: Span, name: str, arguments: Sequence[Sql]) -> Sql | None:
        """A call that picks among texts or sorts them, made to rank them as ORDER BY does."""

        def ranks(texts: str) -> str:
            return f"list_transform({texts}, lambda each: dql_rank(each, {self._site(span)}))"

        if name in _BY_NAME and len(arguments) == 2 and arguments[1].text.lower() in ("'min'", "'max'"):
            name, arguments = f"list_{arguments[1].text.lower()[1:-1]}", arguments[:1]
        places = ["{}"] * len(arguments)
        if name in ("greatest", "least") and arguments and all(each.is_text for each in arguments):
            template = f"list_{'max' if name == 'greatest' else 'min'}({ranks('[' + ', '.join(places) + ']')})[4]"
        elif name.endswith("grade_up") and arguments and arguments[0].type == "VARCHAR[]":
            template = f"{name}({', '.join([ranks('{}'), *places[1:]])})"
        elif name in _LIST_RANKINGS and arguments and arguments[0].type == "VARCHAR[]":
            call = f"{name}({', '.join([ranks('{}'), *places[1:]])})"
            template = f"list_transform({call}, lambda each: each[4])" if "sort" in name else f"{call}[4]"
        else:
            return None
        return Sql(span, template, arguments).checked()

    def compare(self, operation: Operation, template: str, operands: Sequence[Sql]) -> Sql:
        """Under <, > or BETWEEN. A blank has no place in any order, and gives NULL."""
        span, places = operation.span, range(1, len(operands) + 1)
        given = [each.text for each in operation.operands if isinstance(each, Literal)]
        given += [each.parameter for each in operands if each.parameter is not None]
        if any(re.fullmatch(r"\D*|[^\W\d][\w./-]*", text) for text in given):
            return Sql(span, template, operands, "BOOLEAN")  # Against a word, the alphabet is meant.

        def by(reading: str) -> str:
            return template.format(*(reading.format(f"texts[{n}]") for n in places))

        choice = f"""CASE
            WHEN list_bool_or([t IS NULL OR regexp_full_match(t, '[\\pZ\\s]*') FOR t IN texts]) THEN NULL
            WHEN list_bool_and([dql_try_number(t) IS NOT NULL FOR t IN texts]) THEN {by("dql_try_number({})")}
            WHEN dql_order(texts) = 'value' THEN {by("dql_amount({}).value")}
            WHEN dql_order(texts) = 'text' THEN {by("{}")}
            ELSE dql_unordered(texts, {self._site(span)}) END"""
        listed = ", ".join(["{}"] * len(operands))
        return Sql(span, f"[{' '.join(choice.split())} FOR texts IN [[{listed}]]][1]", operands, "BOOLEAN").checked()

    def _site(self, span: Span) -> int:
        self._database.define(numbers.MACROS)
        self._database.define(_MACROS)
        return self._numbers.site(span.text, span)
