"""The selector calls found so far, and what the code goes on to do with their results."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from dql.checks.engines.probes import Probe
from dql.language.errors import Source, Span
from dql.learn.audit.calls import SelectorCall
from dql.learn.audit.lists import moved
from dql.learn.audit.steps import Step, Unfollowed
from dql.learn.audit.values import Nodes, Unknown, Value, options

_MOST_STEPS = 24


class Site(NamedTuple):
    """A call as it is written."""

    span: Span
    selector: str
    dialect: str
    function: str


class Ledger:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._starts = [
            int(source.text.startswith("\ufeff")),
            *(each.end() for each in re.finditer(r"\r\n?|\n", source.text)),
        ]
        self._numbers: dict[SelectorCall, int] = {}
        self._uses: dict[int, dict[str, None]] = defaultdict(dict)
        self.is_muted = False  # While code is read only for a value.

    def span(self, first: ast.expr | ast.keyword, last: ast.expr | ast.keyword | None = None) -> Span:
        last = last or first
        end = self._offset(last.end_lineno or last.lineno, last.end_col_offset or 0)
        return Span(self._source, self._offset(first.lineno, first.col_offset), end)

    def _offset(self, line: int, column: int) -> int:
        """Python counts columns in bytes."""
        start = self._starts[line - 1]
        return start + len(self._source.text[start : start + column].encode()[:column].decode(errors="ignore"))

    def enter(self, site: Site, scope: Value, build: Callable[[Nodes], Step], is_single: bool = False) -> Value:
        """Notes a call, and gives its result."""
        if not isinstance(scope, Nodes):
            return self.skip(site, scope, (scope if isinstance(scope, Unknown) else Unknown()).reason)
        try:
            if len(scope.steps) >= _MOST_STEPS:
                raise Unfollowed("its scope is too many steps deep")
            if scope.steps and scope.steps[-1].gives_strings:
                raise Unfollowed(f"it starts from the strings that {scope.steps[-1].label} gives")
            step = build(scope)._replace(label=site.selector)
        except Unfollowed as reason:
            return self.skip(site, scope, str(reason))
        probe = Probe(tuple(each.hop for each in (*scope.steps, step)))
        call = SelectorCall(site.span, site.selector, _label(scope), scope.function, site.dialect, scope.engine, probe)
        result = replace(moved(scope, step, is_single), origin=self._numbers.setdefault(call, len(self._numbers)))
        self.use(result, "found", *["first"] * is_single)
        self.use(scope, *["all"] * bool(scope.spread))
        return result

    def skip(self, site: Site, scope: Value, reason: str) -> Value:
        if isinstance(scope, Nodes):
            call = SelectorCall(site.span, site.selector, _label(scope), scope.function, site.dialect, scope.engine)
            after = Unknown(f"it comes from the skipped call on line {bisect_right(self._starts, site.span.start)}")
        else:
            call = SelectorCall(site.span, site.selector, "", site.function, site.dialect, "lxml")
            reason, after = f"what it runs on is not known: {reason}", Unknown(reason)
        if not self.is_muted:
            self._uses[self._numbers.setdefault(call._replace(skipped=reason), len(self._numbers))]["found"] = None
        return after

    def use(self, value: Value, *uses: str) -> None:
        """Each is "found", "first", "all", "text", or an attribute's name after @."""
        for each in options(value):
            if isinstance(each, Nodes) and each.origin is not None and not self.is_muted:
                self._uses[each.origin].update(dict.fromkeys(uses))

    def calls(self) -> list[SelectorCall]:
        found = [_as_used(call, self._uses[number]) for call, number in self._numbers.items() if self._uses[number]]
        return sorted(found, key=lambda call: call.span.start)


def _label(scope: Nodes) -> str:
    return " → ".join(step.label for step in scope.steps)


def _as_used(call: SelectorCall, uses: dict[str, None]) -> SelectorCall:
    attribute = next((each[1:] for each in uses if each.startswith("@") and "text" not in uses), None)
    probe = call.probe and call.probe._replace(attribute=attribute)
    return call._replace(probe=probe, takes_first="first" in uses and "all" not in uses)
