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
# give any text. For the others there is an error, which points to ::number. DuckDB compiles these patterns at
# every binding, so they keep clear of Unicode's large classes.
_GAP = r"\s\x{a0}\x{2009}\x{202f}"
_DIGITS = rf"\d(?:(?:[\d.,]|[''’{_GAP}]\d\d)*\d)?"
_BEFORE = rf"(\D*(:|\p{{Sc}}|\b([A-Z]{{3}}|Rp|Rs|kr)))?[{_GAP}(+−.,-]*"
_AMOUNT = rf"{_BEFORE}{_DIGITS}\D*|\D*{_DIGITS}[{_GAP}]?[\p{{Sc}}%]\D*"
_POINT = r"\d+(\.(\d\d?|\d{4,}))?|0\.\d+|\d{1,3}(,\d\d)*(,\d{3})+(\.\d+)?"
_COMMA = r"(\d+|\d{1,3}(\.\d{3})+),\d\d?|\d{1,3}(\.\d{3}){2,}"
_SCALES = {"[kK]| thousand": "1e3", "M| ?mn| million": "1e6", "B| ?bn| billion": "1e9"}
_SCALED = " ".join(rf"WHEN regexp_matches(x, '\d({word})\b') THEN {by}" for word, by in _SCALES.items())
_ISO = r"^(\d{4}[-/]\d\d\b|\d{8}T|\d\d:\d\d(:[\d.]+)?$)"
_OTHER_DATE = r"^\d\d?([./:-]\d\d?\b|\w*\.? [^\d ]{3,} \d{4})|^[A-Z][a-z]+\.? \d\d?\w*, \d{4}"
_MACROS = rf"""
CREATE OR REPLACE TEMP MACRO dql_digits(x) AS CASE
    WHEN regexp_full_match(x, '{_POINT}') THEN CAST(replace(x, ',', '') AS DOUBLE)
    WHEN regexp_full_match(x, '{_COMMA}') THEN CAST(replace(replace(x, '.', ''), ',', '.') AS DOUBLE) END;
CREATE OR REPLACE TEMP MACRO dql_reading(x) AS CASE
    WHEN x IS NULL THEN NULL
    WHEN NOT regexp_matches(x, '\d') THEN
        struct_pack(text := x, kind := if(regexp_full_match(x, '[{_GAP}]*'), 'blank', 'word'), value := NULL, unit := x)
    WHEN dql_try_number(x) IS NOT NULL THEN struct_pack(text := x, kind := 'number', value := x::DOUBLE, unit := NULL)
    WHEN regexp_full_match(x, '{_AMOUNT}') THEN struct_pack(
        text := x,
        kind := if(regexp_matches(x, '\p{{Sc}}'), 'money', 'amount'),
        value := CASE WHEN NOT regexp_matches(x, '\([^a-z]*\d[^a-z]*$|^\D*[.,]\d|\d-$')
            THEN dql_digits(regexp_replace(x, '^\D*|\D*$|[''’{_GAP}]', '', 'g'))
                * if(regexp_matches(x, '[−-](\p{{Sc}} ?)?\d'), -1, 1) * CASE {_SCALED} ELSE 1 END END,
        unit := nullif(lower(regexp_replace(x, '{_DIGITS}|[{_GAP}+−-]', '', 'g')), ''))
    ELSE struct_pack(
        text := x,
        kind := CASE WHEN regexp_matches(x, '{_ISO}') THEN 'iso' WHEN regexp_matches(x, '{_OTHER_DATE}') THEN 'date'
            ELSE 'word' END,
        value := NULL,
        unit := x) END;
CREATE OR REPLACE TEMP MACRO dql_unordered(x, site) AS
    error('dql: unordered number: ' || site || ' ' || array_to_string(x, chr(31)));
CREATE OR REPLACE TEMP MACRO dql_tried_unordered(x, site) AS CASE WHEN CAST(x[1] || '!' AS DOUBLE) > 0 THEN NULL END
"""
# The sort key of the reading `got`. Amounts with a label, such as "From $9", stand among the words.
_KEY = r"""CASE WHEN got IS NULL THEN NULL
    WHEN got.value IS NOT NULL THEN row(regexp_extract(got.text, '^\D*[A-Za-z:]'), got.value, got.text)
    WHEN got.kind = 'money' AND NOT regexp_matches(got.text, '[a-z]{{4}}') THEN dql_unordered([got.text], SITE)
    ELSE row(got.text, 'infinity'::DOUBLE, got.text) END"""
_LIST_RANKINGS = ("list_max", "list_min", "list_sort", "list_reverse_sort", "array_sort", "array_reverse_sort")
_BY_NAME = ("list_aggregate", "list_aggr", "array_aggregate", "array_aggr", "aggregate")


class Ranking:
    def __init__(self, database: Database, sites: Numbers) -> None:
        self._database = database
        self._numbers = sites

    def rank(self, value: Sql) -> Sql:
        """A sort key that puts numbers and amounts first, by their value."""
        if not (text := unquoted(value)).is_text:
            return value
        template = self._keys("[{}]", value.span) + "[1]"
        return Sql(value.span, template, [text], "STRUCT(a VARCHAR, b DOUBLE, c VARCHAR)").checked()

    def ranked_call(self, span: Span, name: str, arguments: Sequence[Sql]) -> Sql | None:
        """A call that picks among texts or sorts them, made to rank them as ORDER BY does."""
        if name in _BY_NAME and len(arguments) == 2 and arguments[1].text.lower() in ("'min'", "'max'"):
            name, arguments = f"list_{arguments[1].text.lower()[1:-1]}", arguments[:1]
        places, is_of_texts = ["{}"] * len(arguments), bool(arguments) and arguments[0].type == "VARCHAR[]"
        if name in ("greatest", "least") and arguments and all(each.is_text for each in arguments):
            keys = self._keys(f"[{', '.join(places)}]", span)
            template = f"list_{'max' if name == 'greatest' else 'min'}({keys})[3]"
        elif is_of_texts and (name in _LIST_RANKINGS or name.endswith("grade_up")):
            template = f"{name}({', '.join([self._keys('{}', span), *places[1:]])})"
            if name in _LIST_RANKINGS:
                template = f"list_transform({template}, lambda each: each[3])" if "sort" in name else f"{template}[3]"
        else:
            return None
        return Sql(span, template, arguments).checked()

    def compare(self, operation: Operation, template: str, operands: Sequence[Sql]) -> Sql:
        """Under <, > or BETWEEN. A blank has no place in any order, and gives NULL."""
        span = operation.span
        given = [each.text for each in operation.operands if isinstance(each, Literal)]
        given += [each.parameter for each in operands if each.parameter is not None]
        if any(re.fullmatch(r"\D*|[^\W\d][\w./-]*", text) for text in given):
            return Sql(span, template, operands, "BOOLEAN")  # Against a word, the alphabet is meant.

        def each(test: str) -> list[str]:
            return [test.replace("@", f"got[{n}]") for n in range(1, len(operands) + 1)]

        def some(test: str) -> str:
            return f"({' OR '.join(each(test))})"

        def every(test: str) -> str:
            return f"({' AND '.join(each(test))})"

        texts, units = template.format(*each("@.text")), ", ".join(each("@.unit"))
        amounts = " + ".join(each("CAST(@.kind = 'amount' AS INTEGER)"))
        cases = {
            some("@ IS NULL OR @.kind = 'blank'"): "NULL",
            some("@.kind = 'iso'") + " AND " + every("(@.kind = 'iso' OR length(@.text) = 4)"): texts,
            every("@.value IS NOT NULL") + f" AND len(list_distinct([{units}])) <= 1": template.format(
                *each("@.value")
            ),
            f"{amounts} <= 1 AND " + every("@.kind IN ('word', 'iso', 'amount') AND @.unit IS NOT NULL"): texts,
        }
        choice = " ".join(f"WHEN {test} THEN {answer}" for test, answer in cases.items())
        failure = f"dql_unordered([{', '.join(each('@.text'))}], {self._site(span)})"
        readings = _readings(f"[{', '.join(['{}'] * len(operands))}]")
        whole = f"list_transform([{readings}], lambda got: CASE {choice} ELSE {failure} END)[1]"
        return Sql(span, whole, operands, "BOOLEAN").checked()

    def _keys(self, texts: str, span: Span) -> str:
        key = " ".join(_KEY.split()).replace("SITE", str(self._site(span)))
        return f"list_transform({_readings(texts)}, lambda got: {key})"

    def _site(self, span: Span) -> int:
        self._database.define(numbers.MACROS)
        self._database.define(_MACROS)
        return self._numbers.site(span.text, span)


def _readings(texts: str) -> str:
    return f"list_transform({texts}, lambda each: dql_reading(each))"
