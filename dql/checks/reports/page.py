"""The HTML report: one file, with no scripts and nothing to fetch."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from html import escape
from pathlib import Path

from dql.checks.outcome import Excerpt, Failure, Outcome
from dql.checks.reports.text import tally
from dql.util.credentials import masked
from dql.util.text import plural, printable

_GRID_DOCUMENTS = 200
_IN_SIGHT = 16  # The columns that need no scrolling.
_FAILURES_SHOWN = 100
_BARS = 12
_MARKS = {"pass": "✓", "warn": "!", "fail": "✕", "error": "?"}
_HOLDS = ("pass", "")
_NODE = re.compile(r"""(?:<(?:"[^"]*"|'[^']*'|[^>])*>?)?[^<]*""")  # Its start tag, and the text after that.

Cells = dict[str, tuple[str, str]]  # Each document's status, and where to read about it.


def html_report(outcomes: Sequence[Outcome], notes: Sequence[str]) -> str:
    title = _text(tally(outcomes))
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    order = sorted(enumerate(outcomes), key=lambda pair: pair[1].status == "pass")
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>DQL: {title}</title><style>\n{style}</style><h1>{title}</h1>",
            *(f"<p>Note: {_text(note)}</p>" for note in dict.fromkeys(notes)),
            *_grid(outcomes),
            *(line for number, outcome in order for line in _section(number, outcome)),
            "</html>\n",
        ]
    )


def _text(text: str) -> str:
    return "\n".join(escape(printable(line.expandtabs(4))) for line in text.split("\n"))


def _status(outcome: Outcome) -> str:
    return f'<span class="status {outcome.status}">{outcome.verdict or outcome.status}</span>'


def _grid(outcomes: Sequence[Outcome]) -> Iterator[str]:
    rows = [_cells(number, outcome) for number, outcome in enumerate(outcomes)]
    everything = dict.fromkeys(doc for row in rows for doc in row)
    documents = _columns(outcomes, rows, everything)
    yield '<div class="scroll"><table class="grid"><thead><tr><th></th>'
    for doc in documents:
        short = doc if len(doc) <= 32 else "…" + doc[-31:]
        yield f'<th scope="col" title="{_text(doc)}"><span>{_text(short)}</span></th>'
    yield "</tr></thead><tbody>"
    for number, (outcome, row) in enumerate(zip(outcomes, rows, strict=True)):
        yield f'<tr><th scope="row">{_status(outcome)}<a href="#a{number}">{_text(outcome.name)}</a></th>'
        shown = [row.get(doc, ("", "")) for doc in documents]
        # Cells that all hold must not stand beside a verdict that does not.
        if not row or (outcome.status != "pass" and not any(target for _, target in shown[:_IN_SIGHT])):
            mark = f'<a class="{outcome.status}" href="#a{number}">{_MARKS[outcome.status]}</a>'
            yield f'<td class="wide" colspan="{len(documents) or 1}">{mark}{_text(outcome.headline)}</td>'
        else:
            for doc, (status, target) in zip(documents, shown, strict=True):
                mark = _MARKS.get(status, "")
                mark = f'<a href="#{target}" title="{_text(doc)}">{mark}</a>' if target else mark
                yield f'<td class="{status}">{mark}</td>'
        yield "</tr>"
    yield "</tbody></table></div>"
    rest = f" These are {len(documents)} of {len(everything):,}." * (len(everything) > len(documents))
    key = "✓ holds, ✕ and ! do not, ? is unreadable, and a blank was not judged."
    yield f'<p class="faint">{key} Documents that miss come first.{rest}</p>'


def _columns(outcomes: Sequence[Outcome], rows: list[Cells], everything: Iterable[str]) -> list[str]:
    """First a few documents that show a miss of each assertion that does not pass, then the rest by their misses."""

    def missed(row: Cells) -> Iterator[str]:
        return (doc for doc, (status, _) in row.items() if status != "pass")

    misses: Counter[str] = Counter()
    for row in rows:
        for doc in missed(row):
            misses[doc] += 1 if row[doc][0] == "warn" else len(rows)  # A failure outweighs all warnings.
    ranked = sorted(zip(outcomes, rows, strict=True), key=lambda pair: pair[0].status == "warn")
    unshown = [row for outcome, row in ranked if outcome.status != "pass" and any(missed(row))]
    first: list[str] = []
    while unshown and len(first) < _GRID_DOCUMENTS:
        shared = Counter(doc for row in unshown for doc in missed(row))
        first.append(doc := min(missed(unshown[0]), key=lambda doc: (-shared[doc], doc)))
        unshown = [row for row in unshown if row.get(doc, _HOLDS) == _HOLDS]
    others = nsmallest(_GRID_DOCUMENTS, everything, key=lambda doc: (-misses[doc], doc))
    return list(dict.fromkeys(first + others))[:_GRID_DOCUMENTS]


def _cells(number: int, outcome: Outcome) -> Cells:
    cells = dict.fromkeys(outcome.passed, _HOLDS)
    miss = "warn" if outcome.status in ("pass", "warn") else "fail"
    unlisted = (miss, f"a{number}")
    for place in reversed(range(outcome.failed)):
        failure, cell = outcome.failures[place], (miss, f"a{number}-{place}") if place < _FAILURES_SHOWN else unlisted
        for doc in filter(None, (failure.doc, *failure.documents)):
            cells[doc] = cell
    cells.update((error.doc, ("error", f"a{number}")) for error in outcome.unreadable)
    return cells


def _section(number: int, outcome: Outcome) -> Iterator[str]:
    yield f'<section id="a{number}" class="{outcome.status}"><h2>{_status(outcome)}{_text(outcome.name)}</h2>'
    yield f'<p>{_text(outcome.headline)} <span class="faint">· {_text(outcome.place)}</span></p>'
    written = outcome.span.whole_line if outcome.verdict else outcome.span.text
    yield f"<pre>{_text(str(outcome.error) if outcome.error else masked(written))}</pre>"
    if outcome.repair:
        yield f"<p>Write:</p><pre>{_text(outcome.repair)}</pre>"
    yield from _spread(outcome.spread)
    for error in outcome.unreadable[:_FAILURES_SHOWN]:
        yield f'<div class="failure"><p><b>{_text(error.doc)}</b> is unreadable: {_text(error.cause)}</p></div>'
    for place, failure in enumerate(outcome.failures[:_FAILURES_SHOWN]):
        yield _failure(f"a{number}-{place}", failure)
    if outcome.failed > _FAILURES_SHOWN:
        yield f'<p class="faint">… and {outcome.failed - _FAILURES_SHOWN:,} more, which --format json lists.</p>'
    yield "</section>"


def _spread(spread: dict[int, int]) -> Iterator[str]:
    """A bar a count, or a range of counts where there are many."""
    counts = sorted(spread)
    step = -(-len(counts) // _BARS) or 1
    ranges = [counts[start : start + step] for start in range(0, len(counts), step)]
    totals = [sum(spread[count] for count in members) for members in ranges]
    if ranges:
        yield '<table class="spread">'
        for members, total in zip(ranges, totals, strict=True):
            label = f"{members[0]:,}–" * (len(members) > 1) + plural(members[-1], "match", "matches")
            bar = f'<span class="bar" style="width: {16 * total / max(totals):.2f}rem"></span>'
            yield f"<tr><th>{label}</th><td>{bar}{plural(total, 'document')}</td></tr>"
        yield "</table>"


def _failure(anchor: str, failure: Failure) -> str:
    heading = f"<b>{_text(failure.doc)}</b>: " if failure.doc else ""
    detail = f"<p>{_text(failure.detail)}</p>" if failure.detail else ""
    source = _source(failure.excerpt) if failure.excerpt else ""
    return f'<div class="failure" id="{anchor}"><p>{heading}{_text(failure.summary)}</p>{detail}{source}</div>'


def _source(excerpt: Excerpt) -> str:
    lines = (
        f'<span class="number">{number:>5}  </span>'
        + (_marked(text, excerpt.column) if number == excerpt.marked else _text(text))
        for number, text in excerpt.lines
    )
    return "<pre>" + "\n".join(lines) + "</pre>"


def _marked(line: str, column: int) -> str:
    """A line may hold many nodes."""
    found = _NODE.match(line, column)
    assert found
    return f"{_text(line[:column])}<mark>{_text(found[0])}</mark>{_text(line[found.end() :])}"
