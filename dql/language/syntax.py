"""The syntax tree of statements and expressions.

The parser keeps what was written, so that the printer can give it back. `lowering` then binds parameters and
takes out the forms that are marked here as sugar.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from dql.language.css import SPIDER_CALLS, Argument, Selectors
from dql.language.errors import Source, Span
from dql.language.tree import Syntax
from dql.util.credentials import masked

# ---- Expressions


class Expression(Syntax):
    pass


class Literal(Expression):
    kind: str  # "number", "string", "null" or "boolean"; or "omitted", for a slice's end or an ELSE
    text: str


class Parameter(Expression):
    name: str
    value: Any = None  # Once it is bound.

    @property
    def text(self) -> str:
        return str(self.value)


Given = Literal | Parameter


class Brackets(Expression):
    """Sugar."""

    inner: Expression


class Star(Expression):
    """Sugar for three items."""


class Reference(Expression):
    """A bare name: an alias, a built-in name or an attribute."""

    name: str
    quoted: bool = False


class Operation(Expression):
    """A form with fixed words round its operands. `printer.template` has each one's spelling."""

    operator: str
    operands: tuple[Expression, ...]
    negated: bool = False  # As in IS NOT NULL and NOT LIKE.
    word: str = ""  # A cast's type, or an interval's unit.


class Call(Expression):
    name: str
    arguments: tuple[Expression, ...] = ()
    keywords: tuple[str | None, ...] = ()  # The name of each argument given as `name := value`.
    distinct: bool = False
    order: tuple[SortKey, ...] = ()
    condition: Expression | None = None
    is_method: bool = False  # Sugar: x.f() for f(x).
    window: Window | None = None


class Window(Syntax):
    partition: tuple[Expression, ...]
    order: tuple[SortKey, ...]
    frame: str  # As SQL.


class Lambda(Expression):
    variables: tuple[str, ...]
    body: Expression


class Hop(Syntax):
    """One pair of braces: a move from a node to the matches of a selector."""

    selectors: Selectors
    axis: str = "inside"  # or "closest", "previous", "next" or "page"
    quantifier: str = "first"  # or "all", "count" or "exists"
    until: Selectors | None = None


class Accessor(Syntax):
    """A pseudo-element. `@x` is `::attr(x)`."""

    name: str
    arguments: tuple[Argument, ...] = ()
    selectors: Selectors | None = None
    is_bare: bool = False  # Sugar: a name before ::, as in href::number.
    quantifier: str = "first"  # As in ALL ::re(…). It stands on the first accessor, and counts for all of them.


class PageValue(Expression):
    """Something the scan reads: hops from the row's node, then accessors or a record's fields."""

    hops: tuple[Hop, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    fields: tuple[Item, ...] = ()

    @property
    def quantifier(self) -> str:
        """Whether it gives the "first" match's value, a list of "all", their "count", or whether one "exists"."""
        steps: tuple[Hop | Accessor, ...] = (*self.hops, *self.accessors)
        return next((each.quantifier for each in steps if each.quantifier != "first"), "first")

    @property
    def spider(self) -> Accessor | None:
        """The CSS(…) or XPATH(…) that it reads, if any."""
        return next((each for each in self.accessors[:1] if each.name in SPIDER_CALLS), None)


class Converted(Expression):
    """Sugar: `x::int`, or a pseudo-element after a part of a JSON value."""

    inner: Expression
    accessor: Accessor


class Expansion(Expression):
    """`map.*`, an item that stands for a column for each key."""

    inner: Expression


class Item(Syntax):
    expression: Expression
    alias: str | None = None


class SortKey(Syntax):
    expression: Expression
    descending: bool = False
    nulls_first: bool = False


# ---- Documents


class Location(Syntax):
    """A path, glob, URL or `-`."""

    text: str
    kind: str | None = None  # "html", "xml" or "feed" where the query says so
    from_script: bool = True  # A parameter's path starts at the working folder, not the script's.
    is_parameter: bool = False  # Until it is bound, `text` is then its name.
    columns: tuple[str, ...] = ()  # In PAGES(…): that of the markup, and perhaps that of the address.
    is_table: bool = False  # `text` names a DuckDB table.
    held: Held | None = None  # What a parameter gave, where that is no path.


class Held:
    """A Python value in a tree, such as a data frame. It is compared by identity."""

    def __init__(self, value: Any) -> None:
        self.value = value


class Documents(Syntax):
    locations: tuple[Location, ...]


# ---- Statements


class Filter(Syntax):
    """WITH or WITHOUT."""

    selectors: Selectors
    wanted: bool


class Select(Syntax):
    items: tuple[Item, ...]
    distinct: bool = False
    documents: Documents | None = None
    filters: tuple[Filter, ...] = ()
    selectors: Selectors | None = None
    condition: Expression | None = None
    group: tuple[Expression, ...] | None = None
    having: Expression | None = None
    order: tuple[SortKey, ...] = ()
    limit: Given | None = None
    offset: Given | None = None
    is_braced: bool = False  # Sugar: WHERE {s}.
    qualify: Expression | None = None

    @property
    def window(self) -> tuple[int | None, int]:
        """LIMIT and OFFSET, once they are bound."""
        return int(self.limit.text) if self.limit else None, int(self.offset.text) if self.offset else 0


class SqlText(Syntax):
    text: str
    is_dql: bool = False  # The word TABLE, which DuckDB must not see.


class Subquery(Expression):
    """A query in brackets."""

    query: Query
    is_value: bool = False  # It stands in an expression, not for a table.


class TypedSelect(Expression):
    """What the planner gets for a subquery."""

    sql: str
    types: tuple[str, ...]


class SqlSelect(Syntax):
    """DuckDB's own SQL, as written."""

    parts: tuple[SqlText | Parameter | Subquery, ...]


class CommonTable(Syntax):
    name: str
    columns: tuple[str, ...]
    query: Query


class Query(Syntax):
    """Anything more than one select over documents."""

    sides: tuple[Select | SqlSelect | Subquery, ...]
    operators: tuple[str, ...] = ()  # Between the sides, such as UNION ALL.
    ending: SqlSelect | None = None  # The ORDER BY and LIMIT of the whole.
    tables: tuple[CommonTable, ...] = ()
    is_recursive: bool = False


class Assert(Syntax):
    """The claim is the one item of `rows`."""

    rows: Select
    title: str | None = None
    table: SqlSelect | None = None  # What follows FROM, where that is no documents.
    allow_empty: bool = False
    skip_errors: bool = False
    at_least: Given | None = None  # A percentage.
    warn: bool = False
    heading: Query | None = None  # The WITH before it, as a query with no sides.

    @property
    def claim(self) -> Expression:
        return self.rows.items[0].expression

    @property
    def name(self) -> str:
        return masked(self.span.one_line) if self.title is None else self.title


class Explain(Syntax):
    statement: Select | Query | Assert


class Use(Syntax):
    documents: Documents
    engine: str | None = None
    base: Given | None = None
    url: Given | None = None


class CreateTable(Syntax):
    name: str
    select: Select | Query
    overwrite: bool


class RawSql(Syntax):
    text: str


Statement = Select | Query | Assert | Explain | Use | CreateTable | RawSql


class Comment(Syntax):
    text: str  # With its dashes.


class Script(Syntax):
    statements: tuple[Statement, ...]
    comments: tuple[Comment, ...] = ()


NOWHERE = Span(Source(""), 0, 0)  # For the nodes that DQL makes itself.
BUILT_IN_NAMES = ("doc", "tag", "node", "line", "text", "html")
ENGINES = ("browser", "lxml")


def attribute_accessor(span: Span, name: str) -> Accessor:
    return Accessor(span, "attr", (Argument(span, name, True),))


def named_accessor(span: Span, name: str) -> Accessor:
    """What a bare name reads, where it is no alias."""
    return Accessor(span, name.lower()) if name.lower() in BUILT_IN_NAMES else attribute_accessor(span, name)


def named_value(reference: Reference) -> PageValue:
    return PageValue(reference.span, (), (named_accessor(reference.span, reference.name),))


def built_in(span: Span, name: str) -> PageValue:
    """A pseudo-element of the row's own node."""
    return PageValue(span, (), (Accessor(span, name),))


def operation(operator: str, *operands: Expression, negated: bool = False) -> Operation:
    return Operation(operands[0].span if operands else NOWHERE, operator, operands, negated)


def is_omitted(expression: Expression) -> bool:
    return isinstance(expression, Literal) and expression.kind == "omitted"


def joined(operator: str, conditions: Sequence[Expression]) -> Expression:
    """With AND or OR."""
    return operation(operator, *conditions) if len(conditions) > 1 else conditions[0]


def call(name: str, *arguments: Expression, span: Span = NOWHERE) -> Call:
    return Call(arguments[0].span if arguments else span, name, arguments, (None,) * len(arguments))


def literal(value: str | float | None) -> Literal:
    if value is None or isinstance(value, bool):
        return Literal(NOWHERE, "null", "NULL") if value is None else Literal(NOWHERE, "boolean", str(value).upper())
    return Literal(NOWHERE, "string" if isinstance(value, str) else "number", str(value))


def braces(selectors: Selectors, quantifier: str = "first", *accessors: Accessor) -> PageValue:
    return PageValue(selectors.span, (Hop(selectors.span, selectors, "inside", quantifier),), accessors)


def assertion(claim: Expression, rows: Select | None = None, **rules: Any) -> Assert:
    """`rows` gives the clauses."""
    items = (Item(claim.span, claim),)
    return Assert(claim.span, rows.replace(items=items) if rows else Select(claim.span, items), **rules)


def is_count(expression: Expression, select: Select) -> bool:
    """Whether it counts a document's matches."""
    match expression:
        case Call(name="count", window=None):
            return True
        case PageValue(hops=[Hop(quantifier="count"), *_]):
            return not select.selectors
        case PageValue(hops=[], spider=Accessor(quantifier="count")):
            return not select.selectors
    return False


def selected_values(select: Select) -> list[PageValue]:
    """The values in its items that start with braces or a spider's selector, less those inside a record."""
    return [value for item in select.items for value in outer_values(item) if value.hops or value.spider]


def outer_values(root: Syntax) -> Iterator[PageValue]:
    """The page values at or below `root`, less those inside a record."""
    inner: set[int] = set()
    for node in root.walk():
        if isinstance(node, PageValue) and id(node) not in inner:
            inner.update(map(id, node.walk()))
            yield node
