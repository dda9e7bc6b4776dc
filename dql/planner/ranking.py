"""Puts text in order: amounts by their value, and words and ISO dates by the alphabet."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dql.database import Database
from dql.language.errors import Span
from dql.language.syntax import Literal, Operation
from dql.planner import numbers
from dql.planner.numbers import Numbers, unquoted
from dql.planner.sql import Sql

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
_SCALE = "|".join(_SCALES)
_SCALED = " ".join(rf"WHEN regexp_matches(x, '\d({word})\b') THEN {by}" for word, by in _SCALES.items())
_ISO = r"^(\d{4}[-/]\d\d([-/]\d\d)?([T ]\d\d:|$)|\d{8}T|\d\d:\d\d(:[\d.]+)?$)"
_ZONED = r"^\d{4}-.*:.*(Z|[+-]\d\d:?\d\d)$"
_MONTH = r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_OTHER_DATE = rf"^(\w+,? )?(\d{{1,4}}[./:-]\d\d?\b|\d\d?\w*\.? [^\d ]{{3,}} \d{{4}}|{_MONTH} (\d\d?\w*,? )?\d{{4}})"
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
        unit := nullif(lower(regexp_replace(x, '{_DIGITS}(({_SCALE})\b)?|[{_GAP}+−-]|s$', '', 'g')), ''))
    WHEN regexp_matches(x, '{_ISO}') THEN struct_pack(
        text := x,
        kind := 'iso',
        value := epoch(TRY_CAST(if(regexp_matches(x, '{_ZONED}'), x, NULL) AS TIMESTAMPTZ)),
        unit := 'time')
    ELSE struct_pack(
        text := x,
        kind := CASE WHEN regexp_matches(x, '{_OTHER_DATE}') THEN 'date'
            WHEN regexp_matches(x, '^\D?\p{{Sc}} ?\d|^[\d.,]+.?\p{{Sc}}') THEN 'money' ELSE 'word' END,
        value := NULL,
        unit := x) END;
CREATE OR REPLACE TEMP MACRO dql_unordered(x, site) AS
    error('dql: unordered number: ' || site || ' ' || array_to_string(x, chr(31)));
CREATE OR REPLACE TEMP MACRO dql_tried_unordered(x, site) AS CASE WHEN CAST(x[1] || '!' AS DOUBLE) > 0 THEN NULL END
"""
# The sort key of the reading `got`. Amounts with a label, such as "From $9", stand among the words.
_KEY = r"""CASE WHEN got IS NULL THEN NULL
    WHEN got.kind = 'blank' THEN row('', '-infinity'::DOUBLE, got.text)
    WHEN got.value IS NULL THEN row(got.text, 'infinity'::DOUBLE, got.text)
    WHEN got.kind = 'iso' THEN row(strftime(to_timestamp(got.value), '%Y-%m-%dT%H:%M:%S'), got.value, got.text)
    ELSE row(regexp_extract(got.text, '^\D*[A-Za-z:]'), got.value, got.text) END"""
# Of the readings at the two ends of a sort. With a word at either end, it is a list of words with some odd ones.
_IS_UNSAFE = """got[1].text <> got[2].text AND got[1].kind <> 'word' AND got[2].kind <> 'word' AND (
    got[1].kind IN ('date', 'money') AND got[1].value IS NULL
    OR got[2].kind IN ('date', 'money') AND got[2].value IS NULL
    OR got[1].unit <> got[2].unit
    AND regexp_full_match(got[1].unit || ' ' || got[2].unit, '[^ .]{{1,3}} [^ .]{{1,3}}'))"""
_LIST_RANKINGS = ("list_max", "list_min", "list_sort", "list_reverse_sort", "array_sort", "array_reverse_sort")
_BY_NAME = ("list_aggregate", "list_aggr", "array_aggregate", "array_aggr", "aggregate")


class Ranking:
    def __init__(self, database: Database, sites: Numbers) -> None:
        self._database = database
        self._numbers = sites

    def rank(self, value: Sql) -> Sql:
        """A sort key that puts blanks first, and then numbers and amounts, by their value."""
        if not (text := unquoted(value)).is_text:
            return value
        return Sql(value.span, self._keys("[{}]") + "[1]", [text], "STRUCT(a VARCHAR, b DOUBLE, c VARCHAR)")

    def guard(self, lowest: Sql, highest: Sql, answer: Sql) -> Sql:
        """The answer, unless the texts at the two ends show that the order between them means nothing."""
        unsafe = " ".join(_IS_UNSAFE.split())
        check = f"CASE WHEN {unsafe} THEN dql_unordered([got[1].text, got[2].text], {self._site(answer.span)}) END"
        template = f"CASE WHEN list_transform([{_readings('[{}, {}]')}], lambda got: {check})[1] IS NULL THEN {{}} END"
        return Sql(answer.span, template, [unquoted(lowest), unquoted(highest), answer], answer.type).checked()

    def guard_sort(self, value: Sql, source: str) -> str | None:
        """SQL that fails as `guard` does, for a sort of the rows of `source`."""
        if (key := self.rank(value)) is value:
            return None
        lowest, highest = (Sql(value.span, f"{end}(ranked)[3]", (), "VARCHAR") for end in ("min", "max"))
        checked = self.guard(lowest, highest, Sql(value.span, "1"))
        return f"(SELECT {checked.text} FROM (SELECT {key.text} AS ranked FROM {source}))"

    def ranked_call(self, span: Span, name: str, arguments: Sequence[Sql]) -> Sql | None:
        """A call that picks among texts or sorts them, made to rank them as ORDER BY does."""
        if name in _BY_NAME and len(arguments) == 2 and arguments[1].text.lower() in ("'min'", "'max'"):
            name, arguments = f"list_{arguments[1].text.lower()[1:-1]}", arguments[:1]
        if name in ("greatest", "least") and arguments and all(each.is_text for each in arguments):
            listed = Sql(span, f"[{', '.join(['{}'] * len(arguments))}]", arguments, "VARCHAR[]")
            name, arguments = "list_max" if name == "greatest" else "list_min", [listed]
        if not (
            arguments and arguments[0].type == "VARCHAR[]" and (name in _LIST_RANKINGS or name.endswith("grade_up"))
        ):
            return None
        keys = Sql(span, self._keys("{}"), arguments[:1])
        template = f"{name}({', '.join(['{}'] * len(arguments))})"
        if name in _LIST_RANKINGS:
            template = f"list_transform({template}, lambda each: each[3])" if "sort" in name else f"{template}[3]"
        lowest, highest = (Sql(span, f"list_{end}({{}})[3]", [keys]) for end in ("min", "max"))
        return self.guard(lowest, highest, Sql(span, template, [keys, *arguments[1:]]))

    def compare(self, operation: Operation, template: str, operands: Sequence[Sql]) -> Sql:
        """Under <, > or BETWEEN. A blank has no place in any order, and gives NULL."""
        span = operation.span
        given = [each.text for each in operation.operands if isinstance(each, Literal)]
        given += [each.parameter for each in operands if each.parameter is not None]
        if given == ["0", "9"] or any(re.fullmatch(r"\D*|[^\W\d][\w./-]*", text) for text in given):
            return Sql(
                span, template, operands, "BOOLEAN"
            )  # Against a word, or the range of digits, the alphabet is meant.

        def each(test: str) -> list[str]:
            return [test.replace("@", f"got[{n}]") for n in range(1, len(operands) + 1)]

        def some(test: str) -> str:
            return f"({' OR '.join(each(test))})"

        def every(test: str) -> str:
            return f"({' AND '.join(each(test))})"

        texts, units = template.format(*each("@.text")), ", ".join(each("@.unit"))
        amounts = " + ".join(each("CAST(@.kind = 'amount' AS INTEGER)"))
        is_iso, is_year = "@.kind = 'iso'", "regexp_full_match(@.text, '[0-9]{{4}}')"
        have_values = every("@.value IS NOT NULL") + f" AND len(list_distinct([{units}])) <= 1"
        are_dates = some("@.kind = 'iso'") + " AND " + every(f"(@.kind = 'iso' OR {is_year})")
        cases = {
            some("@ IS NULL OR @.kind = 'blank'"): "NULL",
            f"{have_values} AND ({every(is_iso)} OR NOT {some(is_iso)})": template.format(*each("@.value")),
            are_dates: texts,
            f"{amounts} <= 1 AND " + every("@.kind IN ('word', 'iso', 'amount') AND @.unit IS NOT NULL"): texts,
        }
        choice = " ".join(f"WHEN {test} THEN {answer}" for test, answer in cases.items())
        failure = f"dql_unordered([{', '.join(each('@.text'))}], {self._site(span)})"
        readings = _readings(f"[{', '.join(['{}'] * len(operands))}]")
        whole = f"list_transform([{readings}], lambda got: CASE {choice} ELSE {failure} END)[1]"
        return Sql(span, whole, operands, "BOOLEAN").checked()

    def _keys(self, texts: str) -> str:
        self._define()
        return f"list_transform({_readings(texts)}, lambda got: {' '.join(_KEY.split())})"

    def _site(self, span: Span) -> int:
        self._define()
        return self._numbers.site(span.text, span)

    def _define(self) -> None:
        self._database.define(numbers.MACROS)
        self._database.define(_MACROS)


def _readings(texts: str) -> str:
    return f"list_transform({texts}, lambda each: dql_reading(each))"
