"""The syntax tree of statements and expressions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from dql.language.css import Argument, Selectors
from dql.language.errors import Span
from dql.language.tree import Syntax

# ---- Expressions


class Expression(Syntax):
    pass


class Literal(Expression):
    kind: str  # "number", "string", "null" or "boolean"
    text: str


class Parameter(Expression):
    name: str
    value: Any


class Reference(Expression):
    """A bare name: an alias, a built-in name or an attribute."""

    name: str
    quoted: bool = False


class Operation(Expression):
    """Any SQL form that is fixed text round its operands, such as `{} BETWEEN {} AND {}`."""

    operator: str
    template: str
    operands: tuple[Expression, ...]


class Call(Expression):
    name: str
    arguments: tuple[Expression, ...] = ()
    keywords: tuple[str | None, ...] = ()  # The name of each argument given as `name := value`.
    distinct: bool = False
    order: tuple[SortKey, ...] = ()
    condition: Expression | None = None


class Lambda(Expression):
    variables: tuple[str, ...]
    body: Expression


class Hop(Syntax):
    """One pair of braces: a move from a node to the matches of a selector."""

    selectors: Selectors
    axis: str = "inside"  # or "closest", "previous" or "page"
    quantifier: str = "first"  # or "all", "count" or "exists"


class Accessor(Syntax):
    """A pseudo-element. `@x` is `::attr(x)`."""

    name: str
    arguments: tuple[Argument, ...] = ()
    selectors: Selectors | None = None

    @property
    def spelling(self) -> str:
        """Text that reads as it alone, also where it was written as a bare name."""
        text = self.span.text
        if text[0] in "@:" or self.name in ("CSS", "XPATH"):
            return text
        return f"@{text}" if self.name == "attr" else f"::{self.name}"


class PageValue(Expression):
    """Something the scan reads: hops from the row's node, then accessors or a record's fields."""

    hops: tuple[Hop, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    fields: tuple[Item, ...] = ()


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
    limit: int | None = None
    offset: int = 0


class Assert(Syntax):
    """The claim is the one item of `rows`."""

    rows: Select
    name: str
    table: str | None = None
    allow_empty: bool = False
    skip_errors: bool = False
    at_least: str | None = None  # A percentage, as written.
    warn: bool = False


class Explain(Syntax):
    statement: Select | Assert


class Use(Syntax):
    documents: Documents
    engine: str | None = None
    base: str | None = None


class CreateTable(Syntax):
    name: str
    select: Select
    overwrite: bool


class RawSql(Syntax):
    text: str


Statement = Select | Assert | Explain | Use | CreateTable | RawSql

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


def outer_values(root: Syntax) -> Iterator[PageValue]:
    """The page values at or below `root`, less those inside a record."""
    inner: set[int] = set()
    for node in root.walk():
        if isinstance(node, PageValue) and id(node) not in inner:
            inner.update(map(id, node.walk()))
            yield node
