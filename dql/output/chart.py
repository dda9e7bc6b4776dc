"""The spread of a count across documents, as a small bar chart."""

from __future__ import annotations

import math
from collections import Counter
from itertools import groupby

from dql.execution.results import Rows
from dql.output.cells import texts
from dql.output.screen import Screen

_MOST_BARS = 8
_LONGEST_BAR = 40


def counts_of(stream: Rows) -> list[int]:
    """Each row's count, for a stream with a count column."""
    column = f"#{(stream.shape.count_column or 0) + 1}"
    return [int(count or 0) for batch in texts(stream, column) for count in batch]


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return "<1%" if 0 < share < 0.01 else f"{min(round(share * 100), 99 + (share >= 1))}%"


def write_chart(documents_by_count: Counter[int], screen: Screen) -> None:
    bars = {
        f"{counts[0]:,}" + f"–{counts[-1]:,}" * (len(counts) > 1): sum(documents_by_count[count] for count in counts)
        for counts in count_ranges(sorted(documents_by_count))
    }
    margin = max(map(len, ["matches", *bars]))
    room = max(1, min(_LONGEST_BAR, screen.width - margin - 20))
    screen.print(screen.styled(f"{'matches':>{margin}}  documents", "bold"))
    for label, documents in bars.items():
        bar = "█" * round(room * documents / max(bars.values())) or "▏"
        share = percent(documents / documents_by_count.total())
        screen.print(f"{label:>{margin}}  {documents:>9,} {share:>4}  {screen.styled(bar, 'cyan')}")


def count_ranges(counts: list[int]) -> list[list[int]]:
    """Counts have long tails, so ranges grow geometrically. Zero always stands alone."""
    if len(counts) <= _MOST_BARS:
        return [[count] for count in counts]
    least = counts[0] or counts[1]
    step = math.log((counts[-1] + 1) / least) / (_MOST_BARS - 1)
    return [list(alike) for _, alike in groupby(counts, lambda count: count and 1 + math.log(count / least) // step)]
