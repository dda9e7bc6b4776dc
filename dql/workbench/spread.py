"""How a query's count, or an assertion's failures, are spread over the corpus."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import Any

import dql
from dql.interactive.fields import bare_rows, fields
from dql.interactive.verdicts import judged_count
from dql.language import syntax, writing
from dql.language.syntax import Expression, call, is_count
from dql.output.cells import texts
from dql.output.chart import count_ranges
from dql.workbench.typed import Typed


def spread(session: dql.ConfinedSession, typed: Typed) -> dict[str, Any]:
    """An ASSERT that tests one count is charted by that, and any other by its failures."""
    assertion = typed.assertion
    count = judged_count(assertion) if assertion else None
    outcome = session.check(typed.text).assertions[0] if isinstance(typed.statement, syntax.Assert) else None
    found = Spread(session, assertion.rows.replace(items=typed.select.items[:-1]) if assertion else typed.select, count)
    total, odd = sum(found.counts.values()), found.rare()
    heading = found.unit.capitalize()
    if outcome:
        failures = _failures(session, typed.select) if outcome.failures else Counter()
        odd = {*failures, *(each.doc for each in outcome.failures if each.doc)}
        if not count and not outcome.error:
            heading = "Failures"
            found.counts = {doc: failures[doc] or int(doc in odd) for doc in found.counts}
    plan = [line for (line,) in session.query(typed.text)] if isinstance(typed.statement, syntax.Explain) else []
    return {
        "unit": found.unit,
        "heading": heading,
        "bars": found.bars(odd if outcome else ()),
        "documents": found.documents(odd),
        "total": total,
        "verdict": outcome and {"status": outcome.status, "headline": outcome.headline},
        "notes": found.notes + plan,
    }


class Spread:
    """With no WHERE, a query's own COUNT {…} is counted, or else how many of its values a document has."""

    def __init__(self, session: dql.ConfinedSession, select: syntax.Select, count: Expression | None = None) -> None:
        self.unit, counted = ("matches", [count]) if count else _counted(session, select)
        stream = session.select(writing.over_rows(bare_rows(select), *counted), hints=True)
        self.counts: dict[str, int] = {doc: sum(filter(None, counts)) for doc, *counts in stream}
        self.notes = [*dict.fromkeys(stream.notes), *map(str, stream.errors[:5])]
        self.unreadable = [error.doc for error in stream.errors]

    def rare(self) -> set[str]:
        """The documents whose count is not the usual one, or is 0 where none is usual."""
        sharing = Counter(self.counts.values())
        usual = max(sharing.values(), default=0)
        has_usual = 2 * usual > sharing.total()
        return {doc for doc, count in self.counts.items() if (sharing[count] < usual if has_usual else not count)}

    def bars(self, failing: Collection[str] = ()) -> list[dict[str, int]]:
        sharing = Counter(self.counts.values())
        missing = Counter(self.counts.get(doc) for doc in failing)
        return [
            {
                "least": counts[0],
                "most": counts[-1],
                "documents": sum(sharing[count] for count in counts),
                "failing": sum(missing[count] for count in counts),
            }
            for counts in count_ranges(sorted(sharing))
        ]

    def documents(self, odd: set[str]) -> list[dict[str, Any]]:
        """First those that cannot be read or never came, then the odd ones, each by how rare its count is."""
        sharing = Counter(self.counts.values())
        ranked = sorted(self.counts.items(), key=lambda pair: (pair[0] not in odd, sharing[pair[1]], pair[1]))
        uncounted = dict.fromkeys([*self.unreadable, *sorted(odd - self.counts.keys())])
        return [
            *({"doc": doc, "count": None, "isOdd": True} for doc in uncounted),
            *({"doc": doc, "count": count, "isOdd": doc in odd} for doc, count in ranked),
        ]


def _counted(session: dql.ConfinedSession, select: syntax.Select) -> tuple[str, list[Expression]]:
    """The unit, and the expressions that add up to a document's count."""
    if select.selectors or not (found := fields(session, select)):
        return "matches", [call("count")]
    if counts := [value for value in syntax.selected_values(select) if is_count(value, select)]:
        return "matches", [counts[0]]
    return "values", [field.is_there for field in found]


def _failures(session: dql.ConfinedSession, verdicts: syntax.Select) -> Counter[str]:
    """How many of each document's rows fail, alone or with their group."""
    stream = session.select(verdicts.replace(items=verdicts.items[-1:], order=()))
    return Counter(doc for batch in texts(stream, "if(#2, NULL, #1)") for doc in batch if doc)
