"""An audit as text for people, in which a cause that several selectors share is said once."""

from __future__ import annotations

import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TextIO

from dql.checks.outcome import Failure, Outcome
from dql.checks.reports.text import explanation, write_outcome
from dql.learn.audit.calls import SelectorCall
from dql.learn.drift.findings import BROKEN, Finding, PageFinding
from dql.output.screen import Screen
from dql.util.text import plural, printable

_WIDTH = 110
_INDENT = " " * 8


class Audited(NamedTuple):
    call: SelectorCall
    finding: Finding | None
    outcome: Outcome

    @property
    def broken(self) -> dict[str, PageFinding]:
        return {page.doc: page for page in self.finding.pages if page.verdict in BROKEN} if self.finding else {}


class _Folded(Screen):
    def print(self, line: str = "") -> None:
        """Only prose is folded. Code and repairs stay whole, to be copied."""
        line = line.replace("##[", "##\\[")  # CI runners obey ##[…] anywhere in a log.
        words = line.removeprefix(_INDENT)
        if words == line or len(line) <= _WIDTH or words.startswith("write: ") or words.partition(" | ")[0].isdigit():
            return super().print(line)
        folded = textwrap.fill(
            line, _WIDTH, subsequent_indent=_INDENT + "  ", break_long_words=False, break_on_hyphens=False
        )
        return super().print(folded)


def write_summary(audited: Sequence[Audited], file: TextIO) -> None:
    screen, shared = _Folded(file), _failed_pages(audited)
    if hit := [each for each in audited if each.broken.keys() & shared.keys()]:
        _write_pages(shared, hit, screen)
    shown = [each for each in audited if not each.broken or each.broken.keys() - shared.keys()]
    scopes = [_broken_scope(each, shown, shared) for each in shown]
    for each, scope in zip(shown, scopes, strict=True):
        if scope is None:
            write_outcome(_shortened(each, shared), screen)
            if inside := [other.call for other, its in zip(shown, scopes, strict=True) if its is each]:
                places = _places(inside, each.call.span.source.name)
                screen.print(
                    f"{_INDENT}fix this first; it also stops {plural(len(inside), 'selector')} inside it: {places}"
                )


def totals(audited: Sequence[Audited]) -> str:
    """A selector that ran on nothing raises no alarm, but has not been seen to work."""
    counts = Counter(
        "not tested" if outcome.verdict == "ok" and not outcome.checked else outcome.verdict for *_, outcome in audited
    )
    listed = ", ".join(f"{number:,} {verdict}" for verdict, number in counts.most_common())
    return f"{plural(len(audited), 'selector')}: {listed}"


def _failed_pages(audited: Sequence[Audited]) -> dict[str, PageFinding]:
    """Those that are themselves at fault, as a block page is."""
    return {doc: page for each in audited for doc, page in each.broken.items() if page.is_of_page}


def _write_pages(pages: dict[str, PageFinding], hit: Sequence[Audited], screen: Screen) -> None:
    [(reason, _)] = Counter(page.reason for page in pages.values()).most_common(1)
    failures = [Failure(doc, "1 page", cause=page.reason * (page.reason != reason)) for doc, page in pages.items()]
    _source_line, *lines = explanation(replace(hit[0].outcome, failures=failures, message=reason, repair=None))
    heading = f"{plural(len(pages), 'page')} on which no selector works, which fails {len(hit):,} of them"
    screen.print(f"{screen.styled('PAGE   ', 'red')} {heading}")
    for line in lines:
        screen.print(_INDENT + line)


def _broken_scope(field: Audited, audited: Sequence[Audited], shared: dict[str, PageFinding]) -> Audited | None:
    """The outermost call whose fault is all that is wrong with this one."""
    own = {doc: page for doc, page in field.broken.items() if doc not in shared}
    if not own or not all(page.is_of_scope for page in own.values()):
        return None
    outer = [each for each in audited if _is_inside(field.call, each.call) and own.keys() <= each.broken.keys()]
    return min(outer, key=lambda each: len(each.call.scope), default=None)


def _is_inside(call: SelectorCall, outer: SelectorCall) -> bool:
    path = " → ".join(filter(None, (outer.scope, outer.selector)))
    return call.callback == outer.callback and f"{call.scope} → ".startswith(f"{path} → ")


def _shortened(audited: Audited, shared: dict[str, PageFinding]) -> Outcome:
    """A page keeps its own reason only if it has another verdict."""
    outcome, broken = audited.outcome, audited.broken
    failures = [
        replace(each, cause=each.cause * (broken[each.doc or ""].verdict != outcome.verdict))
        for each in outcome.failures
        if each.doc not in shared
    ]
    message = outcome.message
    for reason in {shared[doc].reason for doc in broken.keys() & shared.keys()}:
        message = message.replace(reason, next(page.reason for doc, page in broken.items() if doc not in shared))
    return replace(outcome, failures=failures, message=message)


def _places(calls: Sequence[SelectorCall], home: str) -> str:
    lines: dict[str, dict[str, None]] = defaultdict(dict)
    for call in calls:
        lines[call.span.source.name][str(call.span.line)] = None
    return "; ".join(
        f"{printable(file)}, " * (file != home) + f"line{'s' * (len(numbers) > 1)} {', '.join(numbers)}"
        for file, numbers in lines.items()
    )
