"""Where each row comes from. Places travel with the rows, as a second run might order those differently.

A place is a document, the ordinal of a match there, and an index into the list that UNNEST expands. A row that sums
up others keeps as much of a place as they all share.
"""

from __future__ import annotations

from dql.language import syntax
from dql.language.syntax import Call, Item, PageValue, Reference, Select, call, operation
from dql.planner.binder import Binder, Names
from dql.planner.sql import Sql

_TYPE = "STRUCT(doc VARCHAR, ordinal BIGINT, item BIGINT, earliest BIGINT)"
_BY_KEY = {
    **dict.fromkeys(["max", "arg_max", "argmax", "max_by"], "arg_max"),
    **dict.fromkeys(["min", "arg_min", "argmin", "min_by"], "arg_min"),
}
_BY_ORDER = ("first", "last", "arbitrary", "any_value")


def unnested_nodes(select: Select) -> PageValue | None:
    """The first list that its items expand and that has an entry for each node of an ALL {…}."""
    aliases = {item.alias.lower(): item.expression for item in select.items if item.alias}
    for node in (node for item in select.items for node in item.walk()):
        match node:
            case Call(name="unnest", arguments=[value]):
                value = aliases.get(value.name.lower(), value) if isinstance(value, Reference) else value
                if isinstance(value, PageValue) and [hop.quantifier for hop in value.hops].count("all") == 1:
                    return value
    return None


def of_rows(select: Select, binder: Binder, with_ordinals: bool) -> Sql:
    """Before any grouping."""
    span, names = select.span, binder.names._replace(items=select.items)
    doc = binder.bind(syntax.built_in(span, "doc"), names)
    ordinal, item = Sql(span, "NULL" if select.selectors else "0"), Sql(span, "NULL")
    if select.selectors and with_ordinals:
        ordinal = binder.bind(syntax.built_in(span, "#ordinal"), names)
    if nodes := unnested_nodes(select):  # UNNESTs side by side go in step.
        item = binder.bind(call("unnest", call("range", call("len", nodes))), names)
    return _place("{0}", "{1}", "{2}", "{1}", [doc, ordinal, item])


def of_counts(select: Select, binder: Binder) -> Sql:
    """For a document's row, where the scan sends nothing but its number of matches."""
    doc, count = (binder.bind(each, binder.names) for each in (syntax.built_in(select.span, "doc"), call("count")))
    return _place("{0}", "CASE WHEN {1} = 1 THEN 0 END", "NULL", "0", [doc, count])


def of_groups(select: Select, binder: Binder, with_ordinals: bool, per_document: bool) -> Sql:
    """That of the row which MAX and its like took their values from, if they agree and there is no other aggregate."""
    spans = binder.aggregate_spans
    totals = [
        (item, node) for item in select.items for node in item.walk() if isinstance(node, Call) and node.span in spans
    ]
    row = of_rows(select, binder, with_ordinals)
    place = shared(*(binder.aggregate(Sql(row.span, f"{end}({{}})", [row], _TYPE)) for end in ("min", "max")))
    picks = [(item, _picking(total)) for item, total in totals]
    if picks and all(pick for _, pick in picks):
        picked = [binder.bind(pick, _names(select, binder, item, row)) for item, pick in picks if pick]
        agree = " AND ".join(f"{{1}} IS NOT DISTINCT FROM {{{n}}}" for n in range(1, len(picked) + 1))
        place = Sql(row.span, f"CASE WHEN {{1}} IS NOT NULL AND {agree} THEN {{1}} ELSE {{0}} END", [place, *picked])
    # Only a count of all its matches stands for its first match.
    is_count = all(total == call("count") for _, total in totals)
    earliest = "({1}).earliest" if is_count else "({1}).ordinal"
    doc = binder.bind(syntax.built_in(row.span, "doc"), binder.names) if per_document else columns(place)[0]
    return _place("{0}", "({1}).ordinal", "({1}).item", earliest, [doc, place])


def shared(lowest: Sql, highest: Sql) -> Sql:
    """What the places between these two have in common."""
    tests = [f"({{0}}).{name} = ({{1}}).{name}" for name in ("doc", "ordinal", "item")]
    doc, ordinal, item = (
        f"CASE WHEN {' AND '.join(tests[:n])} THEN ({{0}}).{name} END"
        for n, name in enumerate(("doc", "ordinal", "item"), 1)
    )
    return _place(doc, ordinal, item, "({0}).earliest", [lowest, highest])


def columns(place: Sql) -> list[Sql]:
    """As a result carries it: the document, and a list of the ordinal, the index and the first match counted."""
    within = "[({0}).ordinal, ({0}).item, ({0}).earliest]"
    return [Sql(place.span, "({}).doc", [place], "VARCHAR"), Sql(place.span, within, [place], "BIGINT[]")]


def _place(doc: str, ordinal: str, item: str, earliest: str, operands: list[Sql]) -> Sql:
    return Sql(operands[0].span, f"CAST(row({doc}, {ordinal}, {item}, {earliest}) AS {_TYPE})", operands, _TYPE)


def _picking(total: Call) -> Call | None:
    """For an aggregate that gives one row's value, the same for that row's place."""
    takes_key = total.name in _BY_KEY and total.name not in ("min", "max")
    if (total.name not in (*_BY_KEY, *_BY_ORDER)) or len(total.arguments) != 1 + takes_key:
        return None
    place, conditions = Reference(total.span, "#place"), [total.condition] if total.condition else []
    if takes_key or total.name == "any_value":  # These pass over rows with no value.
        conditions.append(operation("IS NULL", total.arguments[0], negated=True))
    if total.name in _BY_KEY:
        pick = call(_BY_KEY[total.name], place, total.arguments[-1])
    else:
        pick = call(total.name, place).replace(order=total.order)
    return None if total.distinct else pick.replace(condition=syntax.joined("AND", conditions) if conditions else None)


def _names(select: Select, binder: Binder, item: Item, place: Sql) -> Names:
    """As they were where the item was bound."""
    others = tuple(each for each in select.items if each is not item)
    return binder.names._replace(items=others, variables=(("#place", place),))
