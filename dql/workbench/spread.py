"""How a query's count is spread over the corpus."""

from __future__ import annotations

from collections import Counter
from typing import Any

import dql
from dql.language import syntax, writing
from dql.language.syntax import Expression, call, is_count, literal, operation, selected_values
from dql.output.chart import count_ranges


class Spread:
    """With no WHERE, a query's own COUNT {…} is counted, or else how many of its values a document has."""

    def __init__(self, session: dql.ConfinedSession, select: syntax.Select) -> None:
        self.unit, self._counted = _counted(select)
        self._counting = writing.over_rows(select, *self._counted)
        stream = session.select(self._counting, hints=True)
        self._rows = list(stream)
        self.counts: dict[str, int] = {doc: sum(filter(None, counts)) for doc, *counts in self._rows}
        self.documents_by_count = Counter(self.counts.values())
        self.notes = [*dict.fromkeys(stream.notes), *map(str, stream.errors[:5])]
        self.unreadable = [error.doc for error in stream.errors]

    def assertions(self) -> list[syntax.Assert]:
        """They hold today: the usual count, or that each value is found as often as it is now."""
        if self.unit == "matches":
            has_matches = self.counts and (self._counting.selectors or selected_values(self._counting))
            return [writing.usual_count(self._counting, self.documents_by_count)] if has_matches else []
        found = {test: sum(bool(row[n]) for row in self._rows) for n, test in enumerate(self._counted, 1)}
        return [
            writing.as_it_holds(test, self._counting, holds, len(self._rows)) for test, holds in found.items() if holds
        ]

    def bars(self) -> list[dict[str, int]]:
        return [
            {"least": counts[0], "most": counts[-1], "documents": sum(map(self.documents_by_count.__getitem__, counts))}
            for counts in count_ranges(sorted(self.documents_by_count))
        ]

    def documents(self, failing: set[str]) -> list[dict[str, Any]]:
        """The odd ones first: those that fail or cannot be read, then those whose count is rarest."""
        sharing = self.documents_by_count
        usual = max(sharing.values(), default=0)
        has_usual = 2 * usual > sharing.total()

        def is_odd(doc: str, count: int) -> bool:
            return doc in failing if failing else sharing[count] < usual if has_usual else not count

        ranked = sorted(self.counts.items(), key=lambda pair: (not is_odd(*pair), sharing[pair[1]], pair[1]))
        return [
            *({"doc": doc, "count": None, "isOdd": True} for doc in self.unreadable),
            *({"doc": doc, "count": count, "isOdd": is_odd(doc, count)} for doc, count in ranked),
        ]


def _counted(select: syntax.Select) -> tuple[str, list[Expression]]:
    """The unit, and the expressions that add up to a document's count."""
    if select.selectors or not (values := selected_values(select)):
        return "matches", [call("count")]
    if counts := [value for value in values if is_count(value, select)]:
        return "matches", [counts[0]]
    return "values", list(map(_presence, values))


def _presence(value: syntax.PageValue) -> Expression:
    tests = {"all": call("len", value), "count": value}
    if (quantifier := value.quantifier) in tests:
        return operation(">", tests[quantifier], literal(0))
    return value if quantifier == "exists" else operation("IS NULL", value, negated=True)
