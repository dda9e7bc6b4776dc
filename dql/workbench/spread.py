"""How a query's count is spread over the corpus."""

from __future__ import annotations

from collections import Counter
from typing import Any

import dql
from dql.language import syntax
from dql.language.counting import clauses_of, is_count, selected_values, usual_claim
from dql.language.parser import parse_script
from dql.output.chart import count_ranges


class Spread:
    """With no WHERE, a query's own COUNT {…} is counted, or else how many of its values a document has."""

    def __init__(self, session: dql.ConfinedSession, select: syntax.Select) -> None:
        self.unit, self._count = _counted(select)
        self._clauses = clauses_of(select)
        [counting] = parse_script(f"SELECT {self._count}{self._clauses}")
        assert isinstance(counting, syntax.Select)
        stream = session.select(counting, hints=True)
        self.counts: dict[str, int] = {doc: count or 0 for doc, count in stream}
        self.documents_by_count = Counter(self.counts.values())
        self.notes = [*dict.fromkeys(stream.notes), *map(str, stream.errors[:5])]
        self.unreadable = [error.doc for error in stream.errors]

    @property
    def assertion(self) -> str | None:
        """One that holds today."""
        if not self.counts:
            return None
        claim, threshold = usual_claim(self.documents_by_count)
        return f"ASSERT {self._count} {claim}{self._clauses}{threshold}"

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


def _counted(select: syntax.Select) -> tuple[str, str]:
    """The unit, and the expression that counts it in a document."""
    if select.selectors or not (values := selected_values(select)):
        return "matches", "COUNT(*)"
    if counts := [value for value in values if is_count(value, select)]:
        return "matches", counts[0].span.text
    return "values", " + ".join(f"CAST({_presence(value)} AS INTEGER)" for value in values)


def _presence(value: syntax.PageValue) -> str:
    tests = {"all": "len({}) > 0", "exists": "{}"}
    return tests.get(value.hops[0].quantifier, "{} IS NOT NULL").format(value.span.text)
