"""Turns expressions into typed SQL, and collects what the scan must read for them.

DuckDB is asked for the type of each operation, so its objections come with a position.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from dql.database import Database, Rejected
from dql.language import printer, syntax
from dql.language.errors import Error, QueryError, Span
from dql.language.lowering import RANGES, converted, ranked, starting_name
from dql.language.naming import column_names
from dql.language.syntax import Expression, Item, PageValue
from dql.language.writing import reads_name
from dql.planner.null_tests import for_each_item, presence_test
from dql.planner.numbers import Numbers, catchable, finite, unquoted, unquoted_among
from dql.planner.sql import AGGREGATE, CHECKED, DOCUMENT, ROW, UNNESTED, WINDOWED, Sql, is_number_type, verbatim
from dql.util.text import quoted, sql_string
from dql.values.compile import compile_value
from dql.values.reader import FALLIBLE, REFUSABLE, CompileContext

if TYPE_CHECKING:
    from dql.planner.ranking import Ranking

_COMPARISONS = (*RANGES, "=", "<>", "IN", "IS DISTINCT FROM")
_ARITHMETIC = ("+", "-", "*", "/", "//", "%", "^", "**")
_IN_SQL = {"[]": "({})[{}]", "[:]": "({})[{}:{}]", ".": "({})[{}]"}  # Where SQL's form is not DQL's.
# Aggregates whose answer depends on the order of the rows.
_ORDERED = "any_value arbitrary array_agg first group_concat last list listagg mode string_agg".split()
UNORDERED_LIST = "#list"  # For DQL's own plans: it takes less memory. No query can spell it.
_BY_RANK = ("arg_max", "arg_min", "argmax", "argmin", "max_by", "min_by")
_BY_PLACE = ("row_number", "lag", "lead", "ntile", "first_value", "nth_value")
_BY_PEERS = ("rank", "dense_rank", "rank_dense", "percent_rank", "cume_dist")
_TAKE_ANY = ("typeof", "count", "struct_pack", "lag", "lead", "first_value", "last_value", "nth_value")
# DuckDB would count the characters of a list.
_JSON_LENGTH = (
    "CASE json_type({0}) WHEN 'ARRAY' THEN CAST(json_array_length({0}) AS BIGINT) "
    "WHEN 'OBJECT' THEN len(json_keys({0})) ELSE len({0} ->> '$') END"
)
_IN_TWO_STEPS = "take two steps, as in: SELECT max(count) FROM (SELECT count(*) FROM ./pages WHERE a)"
# These would take text as it is, and answer by the alphabet.
_AVERAGES = ("median", "list_median", "quantile", "quantile_disc")
# DuckDB's own trim cuts only spaces. These cut what ::text takes for white space.
_SPACES = (
    "'\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680"
    + "".join(map(chr, range(0x2000, 0x200B)))
    + "\u2028\u2029\u202f\u205f\u3000'"
)
_TRIMS = {name: f"{name}({{}}, {_SPACES})" for name in ("trim", "ltrim", "rtrim")}
_TRIMS |= {
    "strip": _TRIMS["trim"],
    "normalize_space": f"trim(regexp_replace({{}}, '[' || {_SPACES} || ']+', ' ', 'g'))",
}


class _NoSuchFunction(QueryError):
    pass


class Names(NamedTuple):
    """What bare names mean at some place in a query."""

    items: tuple[Item, ...]  # Those whose aliases can be used.
    values: dict[PageValue, Sql]  # What the scan reads from the current node.
    context: CompileContext
    record: str = ""  # The variable that holds the current record, inside ALL {s} (…).
    variables: tuple[tuple[str, Sql], ...] = ()
    depth: int = 0
    pending: tuple[Item, ...] = ()  # The items whose aliases led here, outermost first.


class Binder:
    def __init__(
        self, database: Database, context: CompileContext, items: tuple[Item, ...], sites: list[Span] | None = None
    ) -> None:
        self._database = database
        self.names = Names(items, {}, context)
        self.numbers = Numbers(database)
        self.numbers.sites = [] if sites is None else sites  # One list serves all the selects of a statement.
        self.aggregates: dict[str, Sql] = {}  # By the name of the column that stands for each.
        self.aggregate_spans: list[Span] = []  # Calls that are written apart may share a column.
        self.unnests: dict[str, Sql] = {}
        self.windows: dict[str, Sql] = {}
        self.window_keys: list[Sql] = []  # What they sort by.
        self._nesting = 0
        self._aliased: dict[object, Sql] = {}

    @cached_property
    def ranking(self) -> Ranking:
        from dql.planner.ranking import Ranking

        return Ranking(self._database, self.numbers)

    def item(self, item: Item, names: Names | None = None) -> Sql:
        names = names or self.names
        others = tuple(other for other in names.items if other is not item)
        key = (id(item), tuple(map(id, others)), names.depth)
        if names.record or key not in self._aliased:  # Aliases of aliases would be bound over and over.
            self._aliased[key] = self.bind(
                item.expression, names._replace(items=others, pending=(*names.pending, item))
            )
        return self._aliased[key]

    def condition(self, expression: Expression, names: Names | None = None) -> Sql:
        sql = self.bind(expression, names or self.names)
        if sql.type not in ("BOOLEAN", '"NULL"'):
            text = expression.span.one_line
            hints = [f"try: {text} > 0" if sql.is_number else f"try: {presence_test(expression)}"]
            if sql.is_literal:
                hints = [f"to allow several values, try: … IN (…, {text})"]
            if isinstance(expression, syntax.Reference):
                hints.append(f"to ask for such an element inside, try: EXISTS {{{text}}}")
            raise QueryError("a condition must be true or false, and this is a value", expression.span, *hints)
        return sql

    def bind(self, expression: Expression, names: Names) -> Sql:
        self._nesting += 1
        try:
            if self._nesting > 120:  # The parser's limit does not see aliases that refer to aliases.
                raise QueryError("the query is nested too deeply", expression.span)
            return self._bind(expression, names)
        finally:
            self._nesting -= 1

    def _bind(self, expression: Expression, names: Names) -> Sql:
        match expression:
            case syntax.Literal():
                return self._literal(expression)
            case syntax.Parameter():
                return self._parameter(expression.span, expression.name, expression.value)
            case syntax.Reference():
                return self.reference(expression, names)
            case syntax.Operation():
                return self._operation(expression, names)
            case syntax.TypedSelect():
                return self._subselect(expression)
            case syntax.Call(name="exists", arguments=[syntax.TypedSelect(sql=sql)]):
                return Sql(expression.span, f"EXISTS ({sql})", (), "BOOLEAN")
            case syntax.Call():
                return self._call(expression, names)
        assert isinstance(expression, PageValue)
        if expression.fields:
            return self._record(expression, names)
        if (name := starting_name(expression)) and (after := self._after_name(name, expression, names)):
            return after
        return self._day_of(expression, names) or self.page_value(expression, names)

    def _after_name(self, name: syntax.Reference, value: PageValue, names: Names) -> Sql | None:
        """In `price::number`, the name means what it would alone. None if that is an attribute or a built-in."""
        item = next((each for each in names.items if (each.alias or "").lower() == name.name.lower()), None)
        start: Expression
        if self.is_computed(name, names):
            start = syntax.call("coalesce", name, span=name.span)
        elif item and not reads_name(item.expression, name):
            others = tuple(each for each in names.items if each is not item)
            start, names = item.expression, names._replace(items=others, variables=(), pending=(*names.pending, item))
        else:
            if name.quoted and not item:
                self.reference(name, names)  # Raises.
            return None
        return self.bind(converted(start, value.accessors[1:], value.span), names)

    def is_computed(self, name: syntax.Reference, names: Names) -> bool:
        return name.name.lower() in dict(names.variables)

    def _day_of(self, value: PageValue, names: Names) -> Sql | None:
        """::date after what is a date or a time already."""
        match value.accessors:
            case [*_, syntax.Accessor(name="fetched" | "column" | "date" | "datetime"), syntax.Accessor(name="date")]:
                moment = self.page_value(value.replace(accessors=value.accessors[:-1]), names)
                if moment.type.startswith(("DATE", "TIMESTAMP")) and not moment.type.endswith("[]"):
                    return Sql(value.span, "CAST({} AS DATE)", [moment], "DATE")
        return None

    # ---- Leaves

    def _literal(self, literal: syntax.Literal) -> Sql:
        text = sql_string(literal.text) if literal.kind == "string" else literal.text.upper()
        known = {"string": "VARCHAR", "boolean": "BOOLEAN", "null": '"NULL"', "omitted": '"NULL"'}.get(literal.kind)
        if literal.kind == "number" and re.fullmatch("[0-9]{1,9}", text):
            known = "INTEGER"
        sql = Sql(literal.span, text, (), known) if known else self._typed(Sql(literal.span, text))
        sql.is_literal = True
        return sql

    def _parameter(self, span: Span, name: str, value: object) -> Sql:
        sql = self._typed(Sql(span, self._database.bind(name, value, span)))
        sql.parameter = os.fspath(value) if isinstance(value, str | os.PathLike) else None
        return sql

    def _subselect(self, select: syntax.TypedSelect) -> Sql:
        if len(select.types) > 1:
            raise QueryError(f"this select has {len(select.types)} columns, where one is wanted", select.span)
        return Sql(select.span, f"({select.sql})", (), select.types[0])

    def reference(self, reference: syntax.Reference, names: Names) -> Sql:
        name = reference.name.lower()
        if variable := dict(names.variables).get(name):
            return variable
        for item in names.items:
            if item.alias and item.alias.lower() == name:
                return self.item(item, names._replace(variables=()))
        if any(item.alias and item.alias.lower() == name for item in names.pending[:-1]):
            hint = f"for the attribute, write @{reference.span.text}; otherwise rename one of them"
            raise QueryError(
                f"{reference.name} and {names.pending[-1].alias} are defined by each other", reference.span, hint
            )
        if reference.quoted:
            raise QueryError(
                f"no column is named {reference.span.text}",
                reference.span,
                f"for a string, use single quotes: {sql_string(reference.name)}",
                f"for an attribute, write @{reference.span.text}",
            )
        return self.page_value(syntax.named_value(reference), names)

    def page_value(self, value: PageValue, names: Names) -> Sql:
        if value == syntax.built_in(value.span, "doc") and not names.record:
            return Sql.column(value.span, "doc", "VARCHAR", DOCUMENT)
        if value not in names.values:
            type_ = compile_value(value, names.context).type
            name = f"{names.record}.c{len(names.values)}".lstrip(".")
            names.values[value] = Sql.column(value.span, name, type_, *([] if names.record else [ROW]))
        known = names.values[value]
        column = Sql.column(value.span, known.text, known.type, *known.uses)
        if column.type.startswith(REFUSABLE):
            refusal = self.numbers.unwrap(Sql(value.span, "({}).refusal", [column], FALLIBLE["DOUBLE"]))
            template = "CASE WHEN {} IS NULL THEN ({}).value END"
            column = Sql(value.span, template, [refusal, column], column.type[len(REFUSABLE) : -1])
        return self.numbers.unwrap(column)

    def _record(self, value: PageValue, names: Names) -> Sql:
        """The scan reads each record's page values, and DuckDB computes its fields from them."""
        if any(hop.quantifier in ("count", "exists") for hop in value.hops):
            raise QueryError("COUNT and EXISTS take no fields", value.span, "for records, use ALL")
        variable = f"v{names.depth}_"
        inner = Names(
            value.fields,
            {},
            names.context._replace(selectors=value.hops[-1].selectors),
            variable,
            names.variables,
            names.depth + 1,
        )
        fields = [self.item(field, inner) for field in value.fields]
        if not inner.values:  # A struct needs a field.
            self.page_value(syntax.built_in(value.span, "tag"), inner)
        read = tuple(Item(leaf.span, leaf, f"c{n}") for n, leaf in enumerate(inner.values))
        source = self.page_value(value.replace(fields=read), names)
        packed = ", ".join(
            f"{verbatim(quoted(name))} := {{{n}}}" for n, name in enumerate(column_names(value.fields), 1)
        )
        template = f"CASE WHEN {variable} IS NOT NULL THEN struct_pack({packed}) END"
        lists = sum(hop.quantifier == "all" for hop in value.hops)
        for _ in range(lists):
            template = f"list_transform({variable}, lambda {variable}: {template})"
        template = f"list_transform([{{0}}], lambda {variable}: {template})[1]"
        return self._typed(Sql(value.span, template, [source, *fields]).closing(variable))

    # ---- Operations and calls

    def _operation(self, operation: syntax.Operation, names: Names) -> Sql:
        span, operator = operation.span, operation.operator
        template = _IN_SQL.get(operator) or printer.template(operation.replace(negated=False))
        template = f"(NOT ({template}))" if operation.negated else f"({'row' * (operator == 'ROW')}{template})"
        if operator in ("AND", "OR", "NOT"):
            conditions = [self.condition(operand, names) for operand in operation.operands]
            return self._logical(span, operator, template, conditions)
        operands = [self.bind(operand, names) for operand in operation.operands]
        if operands and operands[0].type == "JSON[]" and (each := _in_each(operation, template, operands)):
            return self._typed(each)
        if operator == "CASE":
            results = [*range(2, len(operands) - 1, 2), len(operands) - 1]
            for place, result in zip(results, unquoted_among([operands[n] for n in results]), strict=True):
                operands[place] = result
        elif operator == "IN" and isinstance(operation.operands[1], syntax.TypedSelect):
            operands[0] = unquoted(operands[0])
        elif operator in (*_COMPARISONS, "IN LIST"):
            operands = unquoted_among(operands)
        elif operator in (*_ARITHMETIC, *printer.PATTERN_TESTS, "~", "!~", "||"):
            operands = list(map(unquoted, operands))
        if operator == "IN" and isinstance(operation.operands[1], syntax.TypedSelect) and len(operands) == 2:
            if operands[0].is_text and operands[1].is_number:
                operands[0] = self.numbers.read(operands[0])
            # One page that lacks the value would make every NOT IN unknown, and so hide what it was to find.
            item = "(item ->> '$')" if operands[1].type == "JSON" else "item"
            known = f"IN (SELECT {item} FROM {{}} AS known(item) WHERE {item} IS NOT NULL)"
            return self._typed(Sql(span, template.replace("IN ({})", known), operands))
        if operator == "." and operands[0].is_text:
            field = operands[1].span.text
            hint = f"for the matched node's attribute, write {field}; for one inside it, {{a}}@{field}"
            raise QueryError(f"{operands[0].span.one_line} is text, which has no fields", span, hint)
        if (
            operator == "IN"
            and len(operands) == 2
            and operands[1].type.endswith("[]")
            and not operands[0].type.endswith("[]")
        ):
            operator, template = "IN LIST", template.replace("IN ({})", "IN {}")
        if operator in (*_COMPARISONS, *printer.PATTERN_TESTS, "~", "!~"):
            _refuse_mismatch(operation, operands)
        if operator in _COMPARISONS:
            return self._comparison(operation, template, operands)
        if operator == "IS NULL":
            operands = [unquoted(operands[0])]  # JSON's null is no value either.
        if operator == "IN LIST" and operands[1].parameter is not None:
            hint = f"for a list with commas, try: IN string_split({operands[1].span.text}, ',')"
            raise QueryError(f"IN takes a list, and {operands[1].span.text} is text", operands[1].span, hint)
        if operator == "IN LIST" and operands[0].is_text and operands[1].type.endswith("[]"):
            if is_number_type(operands[1].type[:-2]):
                operands[0] = self.numbers.read(operands[0])
        elif operator in _ARITHMETIC and all(operand.is_text or operand.is_number for operand in operands):
            operands = [self.numbers.read(operand) if operand.is_text else operand for operand in operands]
            if operator == "//" and any(CHECKED in operand.uses for operand in operands):
                template = f"trunc{template}"  # DuckDB keeps the fraction where an operand is a double.
        sql = self._adapted(span, template, operands)
        if operator == "->" and sql.type == "JSON[]":  # A list function would take the arrow for a lambda.
            return Sql(span, "CAST({} AS JSON[])", [sql], sql.type)
        return sql

    def _logical(self, span: Span, operator: str, template: str, conditions: list[Sql]) -> Sql:
        if any(CHECKED in condition.uses for condition in conditions[1:]):
            # In `text <> 'n/a' AND text > 5` the first test must shield the second.
            decides = "false" if operator == "AND" else "true"
            places = [f"{{{n}}}" for n in range(len(conditions))]
            exits = " ".join(f"WHEN {place} IS {decides} THEN {decides}" for place in places[:-1])
            return Sql(span, f"CASE {exits} ELSE {template.format(*places)} END", conditions, "BOOLEAN", copies=2)
        return Sql(span, template, conditions, "BOOLEAN")

    def _comparison(self, operation: syntax.Operation, template: str, operands: list[Sql]) -> Sql:
        span = operation.span
        if operation.operator in RANGES and all(each.type in ("JSON", "VARCHAR") for each in operands):
            operands = list(map(unquoted, operands))
        if any(operand.is_number for operand in operands):
            for place, written in enumerate(operation.operands):
                if isinstance(written, syntax.Parameter):
                    operands[place] = self._parameter(written.span, written.name, ranked(written.value))
        operands = list(map(finite, operands))
        if any(operand.is_number for operand in operands) and any(operand.is_text for operand in operands):
            return self._typed(self.numbers.compare(span, template, operands))
        if operation.operator in RANGES and all(each.type == "VARCHAR" for each in operands):
            return self.ranking.compare(operation, template, operands)
        if all(operand.is_number for operand in operands) or {operand.type for operand in operands} == {"VARCHAR"}:
            return Sql(span, template, operands, "BOOLEAN")
        if moment := next((each.type for each in operands if each.type.startswith(("DATE", "TIME"))), None):
            # Cast straight to TIMESTAMP, text would lose its zone.
            cast = f"CAST({'CAST({} AS TIMESTAMPTZ)' if moment == 'TIMESTAMP' else '{}'} AS {moment})"
            operands = [Sql(each.span, cast, [each], moment) if each.type == "VARCHAR" else each for each in operands]
        return self._typed(Sql(span, template, operands))

    def _call(self, call: syntax.Call, names: Names) -> Sql:
        span, name = call.span, "list" if call.name == UNORDERED_LIST else call.name
        if not re.fullmatch("[a-z_][a-z0-9_]*", name):
            name = verbatim(quoted(name))
        arguments: list[Sql] = []
        for argument in call.arguments:
            is_lambda = isinstance(argument, syntax.Lambda)
            arguments.append(self._lambda(call, arguments[0], names) if is_lambda else self.bind(argument, names))
        if name == "unnest":
            return self._unnest(call, arguments)
        if name in _TRIMS and len(arguments) == 1:
            return self._adapted(span, _TRIMS[name], [unquoted(arguments[0])])
        if name == "sum" and [each.type for each in arguments] == ["INTERVAL"]:  # DuckDB has no such sum.
            seconds = call.replace(arguments=(syntax.Call(span, "epoch", call.arguments, (None,)),))
            return Sql(span, "to_seconds({})", [self._call(seconds, names)], "INTERVAL")
        if name in ("len", "length") and [each.type for each in arguments] == ["JSON"]:
            return Sql(span, _JSON_LENGTH, arguments, "BIGINT", copies=4)
        arguments = self._without_quotes(name, arguments)
        if name == "try":
            arguments = list(map(catchable, arguments))
        keywords = [f"{quoted(keyword)} := " if keyword else "" for keyword in call.keywords]
        if name in ("min", "max") and arguments and unquoted(arguments[0]).is_text:
            name, arguments, keywords = f"arg_{name}", [arguments[0], *arguments], [keywords[0], *keywords]
        if picking := self.ranking.ranked_call(span, name, arguments):
            return self._typed(picking)
        if name in _BY_RANK and len(arguments) > 1:
            arguments[1] = self.ranking.rank(arguments[1])
            if name == call.name and not (call.distinct or call.window):
                arguments[1] = _first_on_ties(arguments[1], "max" in name)
        elif name in _AVERAGES and arguments and arguments[0].type in ("VARCHAR", "VARCHAR[]"):
            arguments[0] = self.numbers.read(arguments[0])
        listed = "DISTINCT " * call.distinct + ", ".join(keyword + "{}" for keyword in keywords)
        order, keys = self._aggregate_order(call, arguments, names)
        template = f"{name}({listed or '*' * (name == 'count')}{order})"
        operands = arguments + keys
        if call.condition:
            template += " FILTER (WHERE {})"
            operands.append(self.condition(call.condition, names))
        if call.window:
            self.window_keys += arguments[:1] if name != call.name and name in _BY_RANK else []  # MIN or MAX of text.
            return self._window(call, call.window, template, operands, names)
        if template == "count(*)":
            return self.aggregate(Sql(span, template, (), "BIGINT"))
        sql = self._adapted(span, template, operands)
        if call.condition:
            sql = _shielded(sql)
        if not self._is_aggregate(sql):
            return sql
        if name != call.name and name in _BY_RANK and len(arguments) == 2:  # MIN or MAX of text.
            lowest, highest = (self.aggregate(sql.with_template(f"arg_{end}{template[7:]}")) for end in ("min", "max"))
            return self.ranking.guard(lowest, highest, self.aggregate(sql))
        return self.aggregate(sql)

    def _without_quotes(self, name: str, arguments: list[Sql]) -> list[Sql]:
        """A function of text or numbers gets JSON's text. One that reads JSON, or hands it on, gets the JSON."""
        types = {each.type for each in arguments if "JSON" in each.type}
        if name in ("coalesce", "ifnull", "nullif", "list_contains", "list_position", "array_to_string"):
            return unquoted_among(arguments)
        if types != {"JSON"} or "json" in name or name in _TAKE_ANY:
            return arguments
        call = Sql(arguments[0].span, f"{name}({', '.join(['{}'] * len(arguments))})", arguments)
        with suppress(QueryError):
            if "JSON" in self._typed(call).type:
                return arguments
        return list(map(unquoted, arguments))

    def _window(
        self, call: syntax.Call, window: syntax.Window, function: str, operands: list[Sql], names: Names
    ) -> Sql:
        """Rows that tie go in the documents' order, wherever that does not change which rows are peers."""
        partition = [self.bind(each, names) for each in window.partition]
        self.window_keys += (keys := [self.bind(key.expression, names) for key in window.order])
        order, frame = ["{}" + printer.direction(key) for key in window.order], window.frame
        keys = [self.ranking.rank(key) for key in keys]
        if frame.startswith("ROWS") or (
            not frame and (call.name in _BY_PLACE or not order) and call.name not in _BY_PEERS
        ):
            frame = frame or "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING" * (not order)
            order.append("{}, {}")
            keys += [Sql.column(call.span, name, "BIGINT") for name in "dr"]
        clauses = ["PARTITION BY " + ", ".join(["{}"] * len(partition))] * bool(partition)
        clauses += ["ORDER BY " + ", ".join(order)] * bool(order)
        sql = self._adapted(
            call.span, f"{function} OVER ({' '.join([*clauses, frame])})", [*operands, *partition, *keys]
        )
        if WINDOWED in sql.uses or sql.has_free_variables:
            raise QueryError("a window cannot go inside another, a lambda or a record", call.span, _IN_TWO_STEPS)
        return Sql.column(call.span, _column_for(sql, self.windows, "w"), sql.type, WINDOWED)

    def _aggregate_order(self, call: syntax.Call, arguments: list[Sql], names: Names) -> tuple[str, list[Sql]]:
        keys = [self.bind(key.expression, names) for key in call.order]
        directions = [printer.direction(key) for key in call.order]
        if call.distinct:  # DuckDB then sorts only by the argument itself.
            if call.name in _ORDERED and not keys and arguments:
                keys, directions = arguments[:1], [""]
        else:
            keys = [self.ranking.rank(key) for key in keys]
            if call.name in _ORDERED and not (call.window and (call.window.order or not keys)):
                keys.append(Sql.column(call.span, "r", "BIGINT", *[ROW] * (not call.window)))
                directions.append("")
        return (" ORDER BY " + ", ".join("{}" + each for each in directions) if keys else ""), keys

    def _lambda(self, call: syntax.Call, elements: Sql, names: Names) -> Sql:
        function = call.arguments[1]
        assert isinstance(function, syntax.Lambda)
        if not elements.type.endswith("[]"):
            raise QueryError(f"{call.name} takes a list", elements.span, "ALL {…} gives the list of matches")
        prefix, element_count = f"v{names.depth}_", 2 if call.name.endswith("reduce") else 1
        variables = [
            Sql.column(function.span, f"{prefix}{n}", elements.type[:-2] if n < element_count else "BIGINT")
            for n in range(len(function.variables))
        ]
        bound = (*names.variables, *zip(function.variables, variables, strict=True))
        body = self.bind(function.body, names._replace(variables=bound, depth=names.depth + 1))
        heading = ", ".join(variable.text for variable in variables)
        return Sql(function.span, f"lambda {heading}: {{}}", [body]).closing(prefix)

    def _unnest(self, call: syntax.Call, arguments: list[Sql]) -> Sql:
        if len(arguments) != 1 or not arguments[0].type.endswith("[]") or arguments[0].has_free_variables:
            hint = "ALL {…} gives a list; for a record's field, write UNNEST(…).name"
            if [each.type for each in arguments] == ["JSON"]:
                hint = f"for the items of a JSON list, try: UNNEST({arguments[0].span.one_line}->'$[*]')"
            raise QueryError("UNNEST takes one list, outside any lambda or record", call.span, hint)
        name = _column_for(arguments[0], self.unnests, "u")
        level = AGGREGATE if AGGREGATE in arguments[0].uses else ROW
        return Sql.column(call.span, name, arguments[0].type[:-2], level, UNNESTED)

    def _is_aggregate(self, sql: Sql) -> bool:
        try:
            self._database.types_of("1", sql.columns, f"({sql.text}) IS NULL")
        except Rejected:
            return True
        return False

    def aggregate(self, sql: Sql) -> Sql:
        if sql.uses & {AGGREGATE, WINDOWED}:
            inner = "another" if AGGREGATE in sql.uses else "a window"
            raise QueryError(f"an aggregate cannot hold {inner}", sql.span, _IN_TWO_STEPS)
        if sql.has_free_variables:
            raise QueryError(
                "an aggregate cannot go inside a lambda or record", sql.span, "try a list function, such as list_sum"
            )
        self.aggregate_spans.append(sql.span)
        return Sql.column(sql.span, _column_for(sql, self.aggregates, "a"), sql.type, AGGREGATE)

    # ---- Asking DuckDB

    def _typed(self, sql: Sql) -> Sql:
        try:
            sql.type = self._database.types_of(sql.text, sql.columns)[0]
        except Rejected as rejected:
            raise _objection(rejected, sql.span) from None
        return sql

    def _adapted(self, span: Span, template: str, operands: Sequence[Sql]) -> Sql:
        """The operation, with text read as numbers if DuckDB will have it no other way."""
        try:
            return self._typed(Sql(span, template, operands))
        except _NoSuchFunction:
            raise
        except QueryError:
            for changed in self.numbers.alternatives(operands):
                try:
                    return self._typed(Sql(span, template, changed))
                except QueryError:
                    continue
            raise


def _in_each(step: syntax.Operation, template: str, operands: list[Sql]) -> Sql | None:
    """A key after a list of JSON is that of each item. DuckDB would seek it in the list, and find nothing."""
    if _is_key(step):
        return Sql(step.span, f"list_transform({{}}, lambda each: {template.format('each', '{}')})", operands)
    if step.operator in ("[]", "->", "->>") and _is_key(step.operands[0]) and operands[1].is_number:
        if "[*]" in step.operands[0].span.text:  # One value's wildcard made this list.
            return None
        hints = ["for that of each, write a path: ->'$.offers[0]'", "for one of the list, use list_extract(…, 1)"]
        raise QueryError("this could pick from the list, or from each of its items", step.span, *hints)
    return None


def _is_key(step: Expression) -> bool:
    match step:
        case syntax.Operation(operator="." | "->" | "->>", operands=[_, syntax.Literal(kind="string", text=key)]):
            return not re.match(r"\$($|\[|\.[.*])|/\d+(/|$)", key)
    return False


def _refuse_mismatch(operation: syntax.Operation, operands: list[Sql]) -> None:
    """DuckDB would take true for 1, and order lists by their first items."""
    lists = [n for n, each in enumerate(operands) if each.type.endswith("[]")]
    if lists and (len(lists) < len(operands) or operation.operator in RANGES):
        items = operation.operands[lists[0]]
        test = printer.unparse(operation).removeprefix(printer.unparse(items)).strip() if lists == [0] else "= x"
        hints = [*for_each_item(items, test), f"for their number, try: len({items.span.one_line})"]
        raise QueryError(f"{items.span.one_line} is a list, and this compares single values", operation.span, *hints)
    truth = next((each for each in operands if each.type == "BOOLEAN" and not each.is_literal), None)
    if truth and any(each.is_number for each in operands):
        written = truth.span.one_line
        counted = re.sub("(?i)^exists", "COUNT", written)
        hint = f"to count, try: {counted if counted != written else f'count_if({written})'}"
        raise QueryError(
            f"{written} is true or false, not a number", operation.span, "use it as it is, or after NOT", hint
        )


def _first_on_ties(key: Sql, is_descending: bool) -> Sql:
    """Otherwise DuckDB's threads would pick among equal rows."""
    template = f"CASE WHEN {{0}} IS NOT NULL THEN row({{0}}, {'-' * is_descending}{{1}}) END"
    return Sql(key.span, template, [key, Sql.column(key.span, "r", "BIGINT", ROW)], copies=2)


def _shielded(aggregate: Sql) -> Sql:
    """DuckDB computes the arguments before FILTER, and so would read numbers from rows that it leaves out."""
    *arguments, condition = aggregate.operands
    guarded = (
        Sql(each.span, "CASE WHEN {} THEN {} END", [condition, each], each.type) if CHECKED in each.uses else each
        for each in arguments
    )
    return aggregate.with_operands([*guarded, condition])


def _column_for(sql: Sql, known: dict[str, Sql], prefix: str) -> str:
    name = next((name for name, other in known.items() if other.text == sql.text), f"{prefix}{len(known)}")
    known.setdefault(name, sql)
    return name


def _objection(rejected: Rejected, span: Span) -> Error:
    if found := re.match(r"\w+ Function with name (.*) does not exist!(?:\s*Did you mean \"(.*)\")?", rejected.text):
        name = span._replace(end=span.start + len(span.text.partition("(")[0].strip()))
        return _NoSuchFunction(
            f"there is no function {name.text}", name, *([f"did you mean {found[2]}?"] if found[2] else [])
        )
    if found := re.match(r'Could not choose a best candidate function for the function call "(.*)\(', rejected.text):
        return QueryError(
            f"{found[1]} could take these values in several ways",
            span,
            "write a number without quotes, or use CAST(… AS type)",
        )
    if found := re.match(r"No function matches the given name and argument types '(.*)\((.*?)\)'", rejected.text):
        given = found[2].replace("_LITERAL", "") or "no arguments"
        forms = [f"it takes {hint}" for hint in rejected.as_error(span).hints[:3]]
        return QueryError(f"{found[1]} cannot take {given}", span, *forms, "to convert, use CAST(… AS type)")
    return rejected.as_error(span)
