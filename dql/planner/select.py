"""Splits a SELECT into a scan and SQL."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dql.database import Database, reported_at
from dql.language import syntax
from dql.language.errors import QueryError
from dql.language.naming import column_names
from dql.language.printer import direction
from dql.language.syntax import Expression, Select, is_count
from dql.planner import places
from dql.planner.binder import Binder
from dql.planner.grouping import Grouping
from dql.planner.null_tests import refuse_idle_null_tests
from dql.planner.plan import Embedding, Plan, Scan, Shape
from dql.planner.sql import AGGREGATE, DOCUMENT, ROW, UNNESTED, WINDOWED, Sql
from dql.scan.extraction import Extraction
from dql.selectors.compile import compile_selectors
from dql.util.text import plural, quoted
from dql.values.diagnostics import Diagnostics
from dql.values.reader import CompileContext


def plan_select(
    select: Select,
    database: Database,
    engine: str,
    plugin_types: Mapping[syntax.Accessor, str],
    with_places: bool,
    embedding: Embedding | None = None,
) -> Plan:
    for selectors in filter(None, [*(each.selectors for each in select.filters), select.selectors]):
        compile_selectors(selectors, engine)
    _refuse_count_of_first_match(select)
    refuse_idle_null_tests(select)
    with reported_at(select.span):
        return _Planner(
            select, database, CompileContext(engine, Diagnostics(), True, select.selectors, plugin_types), embedding
        ).plan(with_places)


class _Planner:
    """Binds every clause, then writes the SQL as a chain of stages."""

    def __init__(
        self, select: Select, database: Database, context: CompileContext, embedding: Embedding | None
    ) -> None:
        self._embedding, self._scan = embedding, embedding.scan if embedding else "scan"
        self._plugin_types = context.plugin_types
        self._select = select = _with_order_spelt_out(select)
        self._binder = binder = Binder(database, context, select.items, embedding and embedding.number_sites)
        self._stages: list[str] = []
        self._items = [binder.item(item) for item in select.items]
        self._names = column_names(select.items)
        self._condition = select.condition and binder.condition(select.condition)
        if self._condition and AGGREGATE in self._condition.uses:
            raise QueryError("WHERE tests one match at a time", self._condition.span, "test an aggregate in HAVING")
        keys = self._keys()
        # HAVING count > 1 and ORDER BY count mean the column, which no alias had to name.
        totals = zip(select.items, self._items, self._names, strict=True)
        named = tuple(
            item.replace(alias=name) for item, sql, name in totals if AGGREGATE in sql.uses and not item.alias
        )
        binder.names = binder.names._replace(items=select.items + named)
        self._having = select.having and binder.condition(select.having)
        self._sort_keys = [self._item_or_expression(key.expression) for key in select.order]
        self._qualify = select.qualify and binder.condition(select.qualify)
        for early in (self._condition, *(keys or ()), self._having):
            if early and WINDOWED in early.uses:
                raise QueryError(
                    "windows are worked out after WHERE, GROUP BY and HAVING", early.span, "test one in QUALIFY"
                )
        if self._qualify and not binder.windows:
            raise QueryError("QUALIFY tests a window, and there is none", self._qualify.span, "use AND or HAVING")
        grouped = keys is not None or binder.aggregates or self._having
        self._grouping = Grouping(keys, f"{self._scan}_documents") if grouped else None

    def _keys(self) -> list[Sql] | None:
        match self._select.group:
            case None:
                return None
            case [syntax.Reference(name=name, quoted=False)] if name.upper() == "ALL":
                return [item for item in self._items if not item.uses & {AGGREGATE, WINDOWED}]
        return [self._item_or_expression(key) for key in self._select.group]

    def _item_or_expression(self, expression: Expression) -> Sql:
        if isinstance(expression, syntax.Literal) and expression.kind == "number":
            if not expression.text.isdigit() or not 1 <= float(expression.text) <= len(self._items):
                hint = f"the query selects {plural(len(self._items), 'item')}; the implied doc has no number"
                raise QueryError(f"there is no item {expression.text}", expression.span, hint)
            return self._items[int(expression.text) - 1]
        if isinstance(expression, syntax.Literal):
            raise QueryError("a constant neither sorts nor groups", expression.span, 'a column\'s name goes in "…"')
        names = [name.lower() for name in self._names]
        if isinstance(expression, syntax.Reference) and expression.name.lower() in names:
            return self._items[names.index(expression.name.lower())]
        return self._binder.bind(expression, self._binder.names)

    def plan(self, with_places: bool) -> Plan:
        select, grouping, values = self._select, self._grouping, self._binder.names.values
        across = select.distinct or bool(grouping and not grouping.per_document)
        items, names, count_column = self._items, self._names, self._count_column()
        implies_doc = not across and (not self._embedding or self._embedding.with_doc)
        if implies_doc and not any(item.text == "doc" for item in items) and "doc" not in map(str.lower, names):
            items, names = [Sql.column(select.span, "doc", "VARCHAR", DOCUMENT), *items], ["doc", *names]
            count_column = None if count_column is None else count_column + 1
        counts_only = bool(grouping) and not (values or self._binder.unnests or self._condition)
        counts_only &= all(sql.text == "count(*)" for sql in self._binder.aggregates.values())
        place = self._place(counts_only, across) if with_places else None
        aggregates = {name: sql.text for name, sql in self._binder.aggregates.items()}
        source = f"{self._scan}_documents" if counts_only else self._filtered_matches()
        sort_keys = self._sort_keys
        if grouping:
            windowed = (operand for sql in self._binder.windows.values() for operand in sql.operands)
            for item in (*items, *windowed, *(sql for sql in self._binder.unnests.values() if AGGREGATE in sql.uses)):
                grouping.admit(item)
            items, sort_keys = list(map(grouping.lift, items)), list(map(grouping.lift, sort_keys))
            groups = grouping.counted(aggregates) if counts_only else grouping.sql(source, aggregates)
            source = self._unnested(self._stage(groups), grouping)
            if self._having:
                source = self._stage(f"FROM {source} WHERE {grouping.lift(self._having).text}")
        source = self._windowed(source)
        streams = not (across or select.order or self._binder.windows or self._embedding)
        reads_status = any(isinstance(node, syntax.Accessor) and node.name == "status" for node in select.walk())
        shape = Shape(
            tuple(names),
            tuple(item.type for item in items),
            implied_doc=len(items) > len(self._names),
            count_column=None if across or (grouping and grouping.keys) else count_column,
        )
        extraction = Extraction(select.filters, select.selectors, tuple(values), self._plugin_types, reads_status)
        return Plan(
            span=select.span,
            scans=(Scan(self._scan, extraction, tuple(sql.type for sql in values.values()), counts_only),),
            sql=self._result(source, items, names, sort_keys, streams, place),
            shape=shape,
            streaming=select.window if streams else None,
            grouping="corpus" if across else "none" if not grouping else "within" if grouping.keys else "document",
            has_places=bool(place),
            aggregates=tuple(sql.span for sql in self._binder.aggregates.values()),
            number_sites=tuple(self._binder.numbers.sites),
        )

    def _place(self, counts_only: bool, across: bool) -> Sql | None:
        select, binder, grouping = self._select, self._binder, self._grouping
        with_ordinals = bool(binder.names.values) or not across  # Else the index may have all the answers.
        if not grouping:
            return places.of_rows(select, binder, with_ordinals)
        if counts_only:
            return places.of_counts(select, binder) if grouping.per_document else None
        return places.of_groups(select, binder, with_ordinals, grouping.per_document)

    def _count_column(self) -> int | None:
        counts = [place for place, item in enumerate(self._select.items) if is_count(item.expression, self._select)]
        return counts[0] if len(counts) == 1 else None

    def _stage(self, sql: str) -> str:
        name = f"{self._scan + '_' if self._embedding else ''}step{len(self._stages) + 1}"
        self._stages.append(f"{name} AS ({sql})")
        return name

    def _filtered_matches(self) -> str:
        condition = self._condition
        if condition and UNNESTED not in condition.uses:
            return self._unnested(self._stage(f"FROM {self._scan}_matches WHERE {condition.text}"), None)
        source = self._unnested(f"{self._scan}_matches", None)
        return self._stage(f"FROM {source} WHERE {condition.text}") if condition else source

    def _unnested(self, source: str, grouping: Grouping | None) -> str:
        """Expand the UNNESTs over matches, or over groups. As in DuckDB, those side by side go in step."""
        waiting = {
            name: grouping.lift(sql) if grouping else sql
            for name, sql in self._binder.unnests.items()
            if (AGGREGATE in sql.uses) == bool(grouping)
        }
        while ready := [name for name, sql in waiting.items() if waiting.keys().isdisjoint(sql.columns)]:
            expanded = ", ".join(f"unnest({waiting.pop(name).text}) AS {name}" for name in ready)
            source = self._stage(f"SELECT *, {expanded} FROM (FROM {source} ORDER BY d, r)")
            source = self._stage(f"SELECT * REPLACE (row_number() OVER () AS r) FROM {source}")
        return source

    def _windowed(self, source: str) -> str:
        binder, lift = self._binder, self._grouping.lift if self._grouping else lambda sql: sql
        if binder.windows:
            computed = ", ".join(f"{lift(sql).text} AS {name}" for name, sql in binder.windows.items())
            source = self._stage(
                f"SELECT *, {computed} FROM {source}{self._guards(map(lift, binder.window_keys), source)}"
            )
        return self._stage(f"FROM {source} WHERE {lift(self._qualify).text}") if self._qualify else source

    def _guards(self, sort_keys: Iterable[Sql], source: str) -> str:
        """A WHERE that fails if some text among the keys has no safe order."""
        guards = list(filter(None, (self._binder.ranking.guard_sort(key, source) for key in sort_keys)))
        return " WHERE " + " AND ".join(f"{guard} = 1" for guard in guards) if guards else ""

    def _result(
        self, source: str, items: list[Sql], names: list[str], sort_keys: list[Sql], streams: bool, place: Sql | None
    ) -> str:
        select = self._select
        if select.distinct:
            source, items, sort_keys, place = self._distinct(source, items, sort_keys, place)
        if place:
            items, names = [*items, *places.columns(place)], [*names, "#doc", "#ordinal"]
        ranks = [
            self._binder.ranking.rank(sql).text + direction(key)
            for sql, key in zip(sort_keys, select.order, strict=True)
            if not sql.is_literal
        ]
        # Sorting happens apart from naming, as an alias such as "r" would hide the column of that name.
        computed = ", ".join(f"{item.text} AS o{n}" for n, item in enumerate(items))
        sql = f"SELECT {computed} FROM {source}{self._guards(sort_keys, source)}"
        if ranks or self._stages:
            sql += " ORDER BY " + ", ".join([*ranks, "d", "r"])
        if not streams:
            limit, offset = select.window
            sql += f" LIMIT {limit}" * (limit is not None) + f" OFFSET {offset}" * bool(offset)
        stages = "WITH " + ",\n".join(self._stages) + "\n" if self._stages else ""
        return f"{stages}FROM ({sql}) AS result({', '.join(map(quoted, names))})"

    def _distinct(
        self, source: str, items: list[Sql], sort_keys: list[Sql], place: Sql | None
    ) -> tuple[str, list[Sql], list[Sql], Sql | None]:
        """Keep the first of equal rows."""
        texts = [item.text for item in items]
        texts += [key.text for key in sort_keys if key.text not in texts]
        computed = [f"{text} AS e{n}" for n, text in enumerate(texts)] + ([f"{place.text} AS p"] if place else [])
        source = self._stage(f"SELECT d, r, {', '.join(computed)} FROM {source}")
        kept = ", ".join(f"e{n}" for n in range(len(items)))
        others = "".join(f", first(e{n} ORDER BY d, r) AS e{n}" for n in range(len(items), len(texts)))
        if place:
            others += ", min(p) AS lowest, max(p) AS highest"
            place = places.shared(*(Sql.column(place.span, end, place.type) for end in ("lowest", "highest")))
        source = self._stage(f"SELECT min(d) AS d, min(r) AS r, {kept}{others} FROM {source} GROUP BY {kept}")

        def column(sql: Sql) -> Sql:
            return Sql.column(sql.span, f"e{texts.index(sql.text)}", sql.type, ROW)

        return source, list(map(column, items)), list(map(column, sort_keys)), place


def _with_order_spelt_out(select: Select) -> Select:
    match select.order:
        case [syntax.SortKey(expression=syntax.Reference(name=name, quoted=False)) as key] if name.upper() == "ALL":
            places = (syntax.Literal(key.span, "number", str(n + 1)) for n in range(len(select.items)))
            return select.replace(order=tuple(key.replace(expression=place) for place in places))
    return select


def _refuse_count_of_first_match(select: Select) -> None:
    """With one row a document, COUNT({a}) would be 0 or 1 however many links there are."""
    if select.selectors:
        return
    for node in select.walk():
        match node:
            case syntax.Call(name="count", distinct=False, arguments=[syntax.PageValue(hops=[_, *_]) as value]):
                text = value.span.one_line.removeprefix("ALL ")
                raise QueryError(
                    "this counts first matches, so it is 0 or 1 for each document",
                    node.span,
                    f"to count every match, try: COUNT {text}",
                    f"to count the documents that have one, try: count_if(EXISTS {text}) … GROUP BY ()",
                )
