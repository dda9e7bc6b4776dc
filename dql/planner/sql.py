"""A typed piece of SQL that remembers where it came from and what it reads."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from dql.language.errors import QueryError, Span

# What an expression may use.
ROW = "row"
DOCUMENT = "document"
AGGREGATE = "aggregate"
UNNESTED = "unnested"
WINDOWED = "windowed"
CHECKED = "checked"  # It reads text as a number, which can fail.

_NUMBER_TYPE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\([\d,]+\)")
_MAX_WEIGHT = 30_000


class Sql:
    def __init__(
        self, span: Span, template: str, operands: Sequence[Sql] = (), type_: str = "", copies: int = 1
    ) -> None:
        """`copies` is how often DuckDB will repeat an operand, as it does for a macro's argument."""
        self.span = span
        self.template = template
        self.operands = tuple(operands)
        self.type = type_
        self.weight: int = 1 + copies * sum(operand.weight for operand in operands)
        if self.weight > _MAX_WEIGHT:
            raise QueryError("this expression is too large", span, "split it into several statements")
        self.text: str = template.format(*(operand.text for operand in operands)) if operands else template
        self.uses: frozenset[str] = frozenset().union(*(operand.uses for operand in operands))
        self.columns: dict[str, str] = {name: kind for each in operands for name, kind in each.columns.items()}
        self.is_literal = False
        self.parameter: str | None = None  # The value, if this is a text parameter.

    @classmethod
    def column(cls, span: Span, name: str, type_: str, *uses: str) -> Sql:
        sql = cls(span, name, (), type_)
        sql.uses = frozenset(uses)
        sql.columns = {name: type_}
        return sql

    def with_operands(self, operands: Iterable[Sql]) -> Sql:
        return Sql(self.span, self.template, tuple(operands), self.type)

    def with_template(self, template: str) -> Sql:
        return Sql(self.span, template, self.operands, self.type)

    def checked(self) -> Sql:
        self.uses |= {CHECKED}
        return self

    def closing(self, variable: str) -> Sql:
        """Mark a lambda's variables, whose names start with `variable`, as bound here."""
        self.columns = {name: kind for name, kind in self.columns.items() if not name.startswith(variable)}
        return self

    @property
    def has_free_variables(self) -> bool:
        return any(name.startswith("v") for name in self.columns)

    @property
    def is_text(self) -> bool:
        """Text that may be a number. A string literal is left to DuckDB, which adapts it by itself."""
        return self.type == "VARCHAR" and not self.is_literal

    @property
    def is_number(self) -> bool:
        return is_number_type(self.type)


def verbatim(text: str) -> str:
    """Text for use inside a template."""
    return text.replace("{", "{{").replace("}", "}}")


def is_number_type(type_: str) -> bool:
    return bool(_NUMBER_TYPE.fullmatch(type_))
