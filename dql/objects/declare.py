"""`one`, `optional`, `many` and `exists`, with the overloads that give each field its type."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import Any, Literal, TypeVar, overload

from dql.objects.field import Field
from dql.objects.view import View

T = TypeVar("T")
V = TypeVar("V", bound=View)
Number = Literal["::number", "::number('.')", "::number(',')"]
Date = Literal["::date", "::date('DMY')", "::date('MDY')", "::date('YMD')"]
Datetime = Literal["::datetime", "::datetime('DMY')", "::datetime('MDY')", "::datetime('YMD')"]
Duration = Literal["::duration", "::duration('h:m')", "::duration('m:s')"]
TextMap = Literal["::pairs", "::cells"]


@overload
def one(selector: str, value: Number) -> Field[float]: ...  # type: ignore[overload-overlap]
@overload
def one(selector: str, value: Date) -> Field[date]: ...  # type: ignore[overload-overlap]
@overload
def one(selector: str, value: Datetime) -> Field[datetime]: ...  # type: ignore[overload-overlap]
@overload
def one(selector: str, value: Duration) -> Field[timedelta]: ...  # type: ignore[overload-overlap]
@overload
def one(selector: str, value: TextMap) -> Field[dict[str, str | None]]: ...  # type: ignore[overload-overlap]
@overload
def one(selector: str, value: str = ...) -> Field[str]: ...
@overload
def one(selector: str, value: type[V]) -> Field[V]: ...
@overload
def one(selector: str, value: str | type[View] = ..., *, convert: Callable[[Any], T]) -> Field[T]: ...
def one(selector: str, value: Any = "::text", *, convert: Callable[[Any], Any] | None = None) -> Field[Any]:
    """The value of the only match. None or several, or a match without the value, is an error."""
    return Field("one", selector, value, convert)


@overload
def optional(selector: str, value: Number) -> Field[float | None]: ...  # type: ignore[overload-overlap]
@overload
def optional(selector: str, value: Date) -> Field[date | None]: ...  # type: ignore[overload-overlap]
@overload
def optional(selector: str, value: Datetime) -> Field[datetime | None]: ...  # type: ignore[overload-overlap]
@overload
def optional(selector: str, value: Duration) -> Field[timedelta | None]: ...  # type: ignore[overload-overlap]
@overload
def optional(selector: str, value: TextMap) -> Field[dict[str, str | None] | None]: ...  # type: ignore[overload-overlap]
@overload
def optional(selector: str, value: str = ...) -> Field[str | None]: ...
@overload
def optional(selector: str, value: type[V]) -> Field[V | None]: ...
@overload
def optional(selector: str, value: str | type[View] = ..., *, convert: Callable[[Any], T]) -> Field[T | None]: ...
def optional(selector: str, value: Any = "::text", *, convert: Callable[[Any], Any] | None = None) -> Field[Any]:
    """The value of the only match, or None without a match or a value. Several matches are an error."""
    return Field("optional", selector, value, convert)


@overload
def many(selector: str, value: Number) -> Field[list[float]]: ...  # type: ignore[overload-overlap]
@overload
def many(selector: str, value: Date) -> Field[list[date]]: ...  # type: ignore[overload-overlap]
@overload
def many(selector: str, value: Datetime) -> Field[list[datetime]]: ...  # type: ignore[overload-overlap]
@overload
def many(selector: str, value: Duration) -> Field[list[timedelta]]: ...  # type: ignore[overload-overlap]
@overload
def many(selector: str, value: TextMap) -> Field[list[dict[str, str | None]]]: ...  # type: ignore[overload-overlap]
@overload
def many(selector: str, value: str = ...) -> Field[list[str]]: ...
@overload
def many(selector: str, value: type[V]) -> Field[list[V]]: ...
@overload
def many(selector: str, value: str | type[View] = ..., *, convert: Callable[[Any], T]) -> Field[list[T]]: ...
def many(selector: str, value: Any = "::text", *, convert: Callable[[Any], Any] | None = None) -> Field[Any]:
    """The value of every match. A match without the value is an error."""
    return Field("many", selector, value, convert)


def exists(selector: str) -> Field[bool]:
    """Whether anything matches."""
    return Field("exists", selector, "::text", None)
