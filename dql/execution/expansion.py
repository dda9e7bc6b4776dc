"""Turns `map.*` into an item for each key. The keys are on the pages, so they take a scan of their own."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import takewhile

from dql.execution.results import Rows
from dql.language import syntax
from dql.language.errors import DataError, QueryError
from dql.language.lowering import starting_name
from dql.language.naming import column_names
from dql.language.syntax import Expansion, Expression, Item, Reference, Select
from dql.util.text import clipped, sql_string

MOST_COLUMNS = 1000
_RESERVED = ("doc", "#doc", "#ordinal")  # The planner's own columns.


def expanded(select: Select, run: Callable[[Select], Rows], notes: list[str]) -> Select:
    """`run` reads the same documents."""
    _refuse_misplaced(select)
    maps = {
        n: _map_of(item.expression, select)
        for n, item in enumerate(select.items)
        if isinstance(item.expression, Expansion)
    }
    keys = dict(zip(maps, _keys(select, list(maps.values()), run), strict=True))
    names = iter(_names([key for found in keys.values() for key in found], select))
    items: list[Item] = []
    for place, item in enumerate(select.items):
        if place not in maps:
            items.append(item)
        elif not keys[place] and (note := f"{item.span.one_line} gives no columns, as no row has any key") not in notes:
            notes.append(note)
        for key in keys.get(place, ()):
            entry = syntax.Operation(item.span, "[]", (maps[place], syntax.Literal(item.span, "string", key)))
            items.append(Item(item.span, entry, next(names)))
    return select.replace(items=tuple(items) or (Item(select.span, syntax.built_in(select.span, "doc")),))


def _refuse_misplaced(select: Select) -> None:
    for item in select.items:
        for node in item.expression.walk():
            if isinstance(node, Expansion) and node is not item.expression:
                raise _misplaced(node)
    for node in select.replace(items=()).walk():
        if isinstance(node, Expansion):
            raise _misplaced(node)


def _misplaced(node: Expansion) -> QueryError:
    hint = f"keep the map as one field: {node.inner.span.one_line}; or make a row of each match, with WHERE"
    return QueryError(".* makes columns, so it cannot stand in a record", node.span, hint)


def _map_of(expansion: Expansion, select: Select) -> Expression:
    inner = expansion.inner
    name = inner.name.lower() if isinstance(inner, Reference) else None
    return next((item.expression for item in select.items if item.alias and item.alias.lower() == name), inner)


def _keys(select: Select, maps: Sequence[Expression], run: Callable[[Select], Rows]) -> list[list[str]]:
    """Each map's keys, in order of first sight."""

    # A select that mentions ::status reads a crawl's error responses too, so their keys count.
    reads_status = any(isinstance(node, syntax.Accessor) and node.name == "status" for node in select.walk())
    status = (Item(select.span, syntax.built_in(select.span, "status")),) * reads_status

    def over_rows(values: Sequence[Expression]) -> Rows:
        items = tuple(Item(each.span, each, f"#{n}") for n, each in enumerate(values))
        tests = list(takewhile(lambda each: _needs_no_column(each, select), _conjuncts(select.condition)))
        condition = syntax.joined("AND", tests) if tests else None
        rows = Select(select.span, status + items, filters=select.filters, selectors=select.selectors)
        return run(rows.replace(documents=select.documents, condition=condition))

    with closing(over_rows(maps)) as unread:
        for each, type_ in zip(maps, unread.types[-len(maps) :], strict=True):
            if not type_.startswith("MAP(VARCHAR,") or type_.endswith("[]"):
                hint = "::cells, ::pairs and ::attrs are maps; for those of many nodes, make each a row with WHERE"
                raise QueryError(f".* takes a map with text for keys, and this is {type_}", each.span, hint)
    seen: list[dict[str, None]] = [{} for _ in maps]
    with closing(over_rows([syntax.call("map_keys", each) for each in maps])) as rows:
        for doc, *lists in rows:
            for known, keys, each in zip(seen, lists[len(status) :], maps, strict=True):
                known.update(dict.fromkeys(keys or ()))
                if len(known) > MOST_COLUMNS:
                    raise _too_many(each, doc, list(known)[MOST_COLUMNS])
    return list(map(list, seen))


def _too_many(value: Expression, doc: str, key: str) -> DataError:
    written = value.span.one_line
    return DataError(
        f"{written}.* would make more than {MOST_COLUMNS:,} columns; the next is {sql_string(clipped(key))}, in {doc}",
        value.span,
        "narrow the selector",
        f"for a row a key, try: UNNEST(map_keys({written})) AS key, UNNEST(map_values({written})) AS value",
    )


def _conjuncts(condition: Expression | None) -> Iterator[Expression]:
    if isinstance(condition, syntax.Operation) and condition.operator == "AND":
        for each in condition.operands:
            yield from _conjuncts(each)
    elif condition:
        yield condition


def _needs_no_column(test: Expression, select: Select) -> bool:
    """Any bare name but `doc` may turn out to be a key. The tests after one that has any may rely on it."""
    is_doc_free = all((item.alias or "").lower() != "doc" for item in select.items)
    names = (starting_name(node) if isinstance(node, syntax.PageValue) else node for node in test.walk())
    return all(is_doc_free and name.name.lower() == "doc" for name in names if isinstance(name, Reference))


def _names_a_key(value: Expression) -> bool:
    name = starting_name(value) if isinstance(value, syntax.PageValue) else value
    return isinstance(name, Reference) and name.quoted


def _names(keys: Sequence[str], select: Select) -> list[str]:
    """A key is numbered if its name is taken. The other items pick first, so that no page can change their meaning."""
    others = [item for item in select.items if not isinstance(item.expression, Expansion)]
    written = [item for item in others if item.alias or not _names_a_key(item.expression)]
    taken = [*_RESERVED, *column_names(written)]
    wanted = [key or "column" for key in keys]
    firsts = {name.lower(): place for place, name in reversed(list(enumerate([*taken, *wanted], -len(taken))))}
    order = sorted(range(len(wanted)), key=lambda place: firsts[wanted[place].lower()] != place)
    aliases = [*dict.fromkeys(map(str.lower, taken)), *(wanted[place] for place in order)]
    names = column_names([Item(select.span, syntax.literal(None), alias) for alias in aliases])
    return [name for _, name in sorted(zip(order, names[len(names) - len(order) :], strict=True))]
