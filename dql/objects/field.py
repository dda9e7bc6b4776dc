"""One field of a view: what it selects, and how it is read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

from dql.dom.tree import RawNode
from dql.language.errors import DataError, Error, QueryError
from dql.language.parser import parse_expression, parse_selector
from dql.language.printer import unparse
from dql.language.syntax import Expression, Hop, Reference, named_value
from dql.language.writing import printable_tree
from dql.objects.compiled import matcher_for, reader_for
from dql.objects.node import Node
from dql.util.text import clipped, plural

T = TypeVar("T", covariant=True)

_SHOWN_LINES = 8


class HasFields:
    """What a field needs of a View."""

    _fields: ClassVar[dict[str, Field[Any]]] = {}

    def __init__(self, node: Node) -> None:
        self._node = node
        self._cache: dict[Field[Any], Any] = {}


class Field(Generic[T]):
    """`kind` is "one", "optional", "many" or "exists". It has either a `value` or a `nested` view."""

    def __init__(
        self, kind: str, selector: str, value: str | type[HasFields], convert: Callable[[Any], Any] | None
    ) -> None:
        if not isinstance(selector, str):
            raise Error(f"{kind}() takes a selector first, not {selector!r}")
        if convert is not None and not callable(convert):
            raise Error(f"convert takes a function, not {convert!r}")
        if not (isinstance(value, str) or (isinstance(value, type) and issubclass(value, HasFields))):
            hints = ["pass a function as convert=…"] if callable(value) else []
            raise Error(f'{kind}() takes a value such as "@href", or a View class, not {value!r}', None, *hints)
        matcher_for(selector, "browser", relative=True)  # A mistake shows where the field is declared.
        self.kind = kind
        self.selector = selector
        self.selectors = parse_selector(selector)
        self.is_own = isinstance(value, str) and str(self.selectors) == ":scope"  # It reads the view's own node.
        self.expression = _checked(value if isinstance(value, str) else "::text", may_select=self.is_own)
        self.value = unparse(printable_tree(self.expression)) if isinstance(value, str) else ""
        self.nested = None if isinstance(value, str) else value
        self.name = ""
        self._convert = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, view: None, owner: type) -> Self: ...
    @overload
    def __get__(self, view: HasFields, owner: type) -> T: ...
    def __get__(self, view: HasFields | None, owner: type) -> Any:
        if view is None:
            return self
        if self not in view._cache:
            view._cache[self] = self._read(view._node, f"{owner.__name__}.{self.name}")
        return view._cache[self]

    def _read(self, scope: Node, label: str) -> Any:
        if self.kind == "exists":
            return scope.first(self.selector) is not None
        matches = [scope] if self.is_own else list(scope.select(self.selector))
        if self.kind == "many":
            return [self._value_of(match, label) for match in matches]
        if len(matches) > 1 or (self.kind == "one" and not matches):
            raise self._miscount(scope, matches, label)
        return self._value_of(matches[0], label) if matches else None

    def _value_of(self, match: Node, label: str) -> Any:
        try:
            value = self.nested(_Parent(match._page, match._raw)) if self.nested else match.value(self.value)
        except DataError as error:
            raise DataError(f"{label}: {error.message}", None, *error.hints) from None
        if value is None and self.kind != "optional":
            raise DataError(f"{label}: {self.selectors} has no {self.value} in {match.doc}{_lines([match])}")
        if value is None or self._convert is None:
            return value
        try:
            return self._convert(value)
        except Error:
            raise
        except Exception as error:
            where = f"{clipped(repr(value))} in {match.doc}{_lines([match])}"
            raise DataError(f"{label}: cannot convert {where}: {error}") from error

    def _miscount(self, scope: Node, matches: list[Node], label: str) -> DataError:
        wanted = "exactly" if self.kind == "one" else "at most"
        place = scope.doc if scope.parent is None else f"the <{scope.tag}>{_lines([scope])} of {scope.doc}"
        found = f"{plural(len(matches), 'match', 'matches')}{_lines(matches)}"
        hint = "narrow the selector, add :first, or use many()" if matches else "if it may be absent, use optional()"
        return DataError(f"{label}: expected {wanted} one {self.selectors} in {place}, found {found}", None, hint)


class _Parent(Node):
    """The node of a nested view. As in `{html} {s}`, even the root is then no stand-in for the document."""

    __slots__ = ()

    @property
    def _scope(self) -> RawNode:
        return self._raw


def _checked(value: str, may_select: bool) -> Expression:
    """With its bare names as the attributes and built-ins that they stand for."""
    parsed = parse_expression(value)
    if not may_select and (hop := next((each for each in parsed.walk() if isinstance(each, Hop)), None)):
        hint = "put it in the field's selector, nest a View, or read it from :scope"
        raise QueryError("a field's value cannot select other nodes", hop.span, hint)
    reader_for(value, "browser")
    named: Expression = parsed.transformed(lambda node: named_value(node) if isinstance(node, Reference) else node)
    return named


def _lines(nodes: list[Node]) -> str:
    lines = [str(node.line) for node in nodes[:_SHOWN_LINES] if node.line]
    more = ", …" * (len(nodes) > _SHOWN_LINES)
    return f" (line{'s' * (len(lines) > 1)} {', '.join(lines)}{more})" if lines else ""
