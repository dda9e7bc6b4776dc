"""Outcomes as text for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from dql.checks.outcome import Failure, Outcome
from dql.output.screen import Screen
from dql.util.text import clipped, plural, printable

_STYLES = {"pass": "green", "warn": "yellow", "fail": "red", "error": "red"}
_CAUSES_SHOWN = 5
_SHOWN_OF_A_CAUSE = 3


def write_outcome(outcome: Outcome, screen: Screen) -> None:
    name = printable(clipped(outcome.name, 200))
    word = f"{outcome.verdict:7}" if outcome.verdict else f"{outcome.status:5}"
    status = screen.styled(word.upper(), _STYLES[outcome.status])
    screen.print(f"{status} {name}{' ' * max(2, 43 - cell_len(name))}{screen.styled(printable(outcome.place), 'dim')}")
    if outcome.status != "pass" or outcome.failed or outcome.verdict:
        for line in explanation(outcome) if outcome.status != "pass" else [outcome.headline]:
            # CI runners obey ##[…] anywhere in a log.
            screen.print(" " * (len(word) + 1) + line.replace("##[", "##\\["))


def explanation(outcome: Outcome) -> list[str]:
    """The count, then the first few failures, grouped by cause. Safe for a terminal."""
    if outcome.error:
        return str(outcome.error).split("\n")
    rows = [("unreadable", error.doc, error.cause) for error in outcome.unreadable[:_SHOWN_OF_A_CAUSE]]
    rows += _failure_rows(outcome.failures)
    rows = [(printable(summary), printable(doc), printable(detail)) for summary, doc, detail in rows]
    widths = [max((cell_len(row[n]) for row in rows if row[0]), default=0) for n in (0, 1)]
    lines = [
        (_padded(summary, widths[0]) + _padded(doc, widths[1]) + detail).rstrip()
        if summary
        else _padded("", widths[0]) + doc
        for summary, doc, detail in rows
    ]
    source = [f"{outcome.span.line} | {printable(clipped(outcome.span.whole_line, 160))}"] if outcome.verdict else []
    return [
        *source,
        printable(outcome.headline),
        *lines,
        *([f"write: {printable(outcome.repair)}"] if outcome.repair else []),
    ]


def tally(outcomes: Iterable[Outcome]) -> str:
    outcomes = list(outcomes)
    if verdicts := Counter(outcome.verdict for outcome in outcomes if outcome.verdict):
        listed = ", ".join(f"{number:,} {verdict}" for verdict, number in verdicts.most_common())
        return f"{plural(verdicts.total(), 'selector')}: {listed}"
    counts = Counter(outcome.status for outcome in outcomes)
    words = {"pass": "passed", "warn": "warned", "fail": "failed", "error": "could not be judged"}
    listed = ", ".join(f"{counts[status]:,} {word}" for status, word in words.items() if counts[status])
    return f"{plural(counts.total(), 'assertion')}: {listed}"


def _failure_rows(failures: list[Failure]) -> Iterator[tuple[str, str, str]]:
    causes: dict[tuple[bool, str], list[Failure]] = {}
    for failure in failures:
        causes.setdefault((bool(failure.matches), failure.cause), []).append(failure)
    # Where some pages with no match were diagnosed, the others have nothing to add.
    if (False, "") in causes and any(not has_rows and cause for has_rows, cause in causes):
        del causes[False, ""]
    groups = sorted(causes.values(), key=lambda group: (bool(group[0].matches), not group[0].cause, -len(group)))
    if len(groups) > _CAUSES_SHOWN:
        groups[_CAUSES_SHOWN - 1 :] = groups[-1:]
    shown = 0
    for group in groups:
        for failure in group[:_SHOWN_OF_A_CAUSE]:
            shown += 1
            yield failure.summary, failure.doc or "", failure.detail
    if shown < len(failures):
        yield "", f"… and {len(failures) - shown:,} more", ""


def _padded(text: str, width: int) -> str:
    return text + " " * (width + 2 - cell_len(text)) if width else ""
