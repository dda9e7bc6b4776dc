"""The HTML report: one file, with no scripts and nothing to fetch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from dql.checks.outcome import Excerpt, Failure, Outcome
from dql.checks.reports.text import tally
from dql.util.credentials import masked
from dql.util.text import plural, printable

_GRID_DOCUMENTS = 200
_FAILURES_SHOWN = 100
_BARS = 12
_MARKS = {"pass": "✓", "warn": "!", "fail": "✕", "error": "?"}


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
    misses = Counter(doc for row in rows for doc, (status, _) in row.items() if status != "pass")
    everything = list(dict.fromkeys(doc for row in rows for doc in row))
    documents = sorted(sorted(everything, key=lambda doc: -misses[doc])[:_GRID_DOCUMENTS])
    yield '<div class="scroll"><table class="grid"><thead><tr><th></th>'
    for doc in documents:
        short = doc if len(doc) <= 32 else "…" + doc[-31:]
        yield f'<th scope="col" title="{_text(doc)}"><span>{_text(short)}</span></th>'
    yield "</tr></thead><tbody>"
    for number, (outcome, row) in enumerate(zip(outcomes, rows, strict=True)):
        yield f'<tr><th scope="row">{_status(outcome)}<a href="#a{number}">{_text(outcome.name)}</a></th>'
        if not row:
            yield f'<td class="wide" colspan="{len(documents) or 1}">{_text(outcome.headline)}</td>'
        for doc in documents if row else ():
            status, target = row.get(doc, ("", ""))
            mark = (
                f'<a href="#{target}" title="{_text(doc)}">{_MARKS[status]}</a>' if target else _MARKS.get(status, "")
            )
            yield f'<td class="{status}">{mark}</td>'
        yield "</tr>"
    yield "</tbody></table></div>"
    rest = f" These are the {len(documents)} of {len(everything):,} with the most misses." * (
        len(everything) > len(documents)
    )
    yield f'<p class="faint">✓ holds, ✕ and ! do not, ? is unreadable, and a blank was not judged.{rest}</p>'


def _cells(number: int, outcome: Outcome) -> dict[str, tuple[str, str]]:
    """Each document's status, and where to read about it."""
    cells = dict.fromkeys(outcome.passed, ("pass", ""))
    miss = "warn" if outcome.status in ("pass", "warn") else "fail"
    for place, failure in reversed(list(enumerate(outcome.failures))):
        if failure.doc:
            cells[failure.doc] = (miss, f"a{number}-{place}" if place < _FAILURES_SHOWN else f"a{number}")
    return cells | {error.doc: ("error", f"a{number}") for error in outcome.unreadable}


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
        + (f"<mark>{_text(text)}</mark>" if number == excerpt.marked else _text(text))
        for number, text in excerpt.lines
    )
    return "<pre>" + "\n".join(lines) + "</pre>"
