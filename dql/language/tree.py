"""The base class of syntax nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self, dataclass_transform

from dql.language.errors import Span


@dataclass_transform(frozen_default=True)
class _Record:
    """Tells type checkers that the annotations of subclasses are fields."""


class Syntax(_Record):
    """A record with a span. Two are equal when all but their spans are.

    It stands in for a frozen dataclass, which costs a millisecond a class at every start.
    """

    span: Span
    _fields: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._fields = (*cls._fields, *cls.__annotations__)

    def __init__(self, span: Span, *values: Any, **named: Any) -> None:
        vars(self).update(zip(self._fields, values, strict=False), span=span, **named)

    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self._fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Syntax) and type(other) is type(self) and other._values() == self._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._values()!r}"

    def replace(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)

    def transformed(self, change: Callable[[Syntax], Any]) -> Any:
        """A copy with `change` applied to every node, from the leaves up."""

        def visit(item: Any) -> Any:
            if isinstance(item, Syntax):
                return change(item.replace(**{name: visit(getattr(item, name)) for name in item._fields}))
            return tuple(map(visit, item)) if type(item) is tuple else item

        return visit(self)

    def walk(self) -> Iterator[Syntax]:
        """This node and all below it."""
        pending: list[object] = [self]
        while pending:
            item = pending.pop()
            if isinstance(item, Syntax):
                yield item
                pending += reversed(item._values())
            elif isinstance(item, tuple):
                pending += reversed(item)
