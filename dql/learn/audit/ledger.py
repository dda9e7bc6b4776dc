"""The selector calls found so far, and what the code goes on to do with their results."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from dql.checks.engines.probes import PARTS, Probe
from dql.language.errors import Span
from dql.learn.audit.calls import Callback, SelectorCall
from dql.learn.audit.lists import moved
from dql.learn.audit.steps import Step, Unfollowed
from dql.learn.audit.values import Nodes, Pick, Unknown, Value, not_given, options

_MOST_STEPS = 24

ALL_TEXT = "all text"


class Site(NamedTuple):
    """A call as it is written."""

    span: Span
    selector: str
    dialect: str
    callback: Callback


class Ledger:
    def __init__(self) -> None:
        self._numbers: dict[SelectorCall, int] = {}
        self._uses: dict[int, dict[Pick | None, dict[str, None]]] = {}  # Of the calls that are listed.
        self._listed: set[Span] = set()
        self._written: dict[str, str] = {}  # The labels that are only a call's arguments, with the call.
        self.is_muted = False  # While code is read only for a value.
        self.is_tentative = False  # While code is read that may never run so. A listed call is then not skipped too.

    def enter(self, site: Site, scope: Value, build: Callable[[Nodes], Step], is_single: bool = False) -> Value:
        """Notes a call, and gives its result."""
        if not isinstance(scope, Nodes):
            return self.skip(
                site, scope, not_given(scope) or (scope if isinstance(scope, Unknown) else Unknown()).reason
            )
        try:
            if len(scope.steps) >= _MOST_STEPS:
                raise Unfollowed("its scope is too many steps deep")
            if scope.steps and scope.steps[-1].gives_strings:
                raise Unfollowed(f"it starts from the strings that {scope.steps[-1].label} gives")
            step = build(scope)._replace(label=site.selector)
        except Unfollowed as reason:
            return self.skip(site, scope, str(reason))
        if site.dialect in ("find", "find_all") and not site.selector.endswith("()"):
            self._written[site.selector] = f"{site.dialect}({site.selector})"
        steps = (*scope.steps, step)
        probe = Probe(tuple(each.hop for each in steps), labels=tuple(each.label for each in steps))
        call = SelectorCall(
            site.span, site.selector, _label(scope), scope.callback, site.dialect, scope.engine, (probe,)
        )
        result = replace(moved(scope, step, is_single), origin=self._number(call), pick=Pick(0) if is_single else None)
        self.use(*[result] * is_single, *[scope] * bool(scope.spread))
        return result

    def skip(self, site: Site, scope: Value, reason: str) -> Value:
        if isinstance(scope, Nodes):
            call = SelectorCall(site.span, site.selector, _label(scope), scope.callback, site.dialect, scope.engine)
            after = Unknown(f"it comes from the skipped call at {site.span.source.name}:{site.span.line}")
        else:
            call = SelectorCall(site.span, site.selector, "", site.callback, site.dialect, "lxml")
            reason, after = f"what it runs on is not known: {reason}", Unknown(reason)
        if not (self.is_tentative and site.span in self._listed):
            self._number(call._replace(skipped=reason))
        return after

    def _number(self, call: SelectorCall) -> int:
        number = self._numbers.setdefault(call, len(self._numbers))
        if not self.is_muted:
            self._uses.setdefault(number, defaultdict(dict))
            self._listed.add(call.span)
        return number

    def use(self, *values: Value, reading: str = "") -> None:
        """The code takes the match that each value was picked as, or else every one.

        `reading` is ALL_TEXT, one of PARTS, or an attribute's name after @.
        """
        for each in (option for value in values for option in options(value)):
            if isinstance(each, Nodes) and each.origin is not None and not self.is_muted:
                readings = self._uses.setdefault(each.origin, defaultdict(dict))[each.pick]
                readings.update({reading: None} if reading else {})

    def calls(self) -> list[SelectorCall]:
        return [
            self._as_used(call, self._uses[number]) for call, number in self._numbers.items() if number in self._uses
        ]

    def _as_used(self, call: SelectorCall, uses: dict[Pick | None, dict[str, None]]) -> SelectorCall:
        if not (probe := call.probe):
            return call
        labels = (" → ".join(self._written.get(each, each) for each in label.split(" → ")) for label in probe.labels)
        probe = probe._replace(labels=tuple(labels))
        probes = [
            probe._replace(
                attribute=reading[1:] if reading.startswith("@") else None,
                part=reading if reading in PARTS else None,
                pick=pick and pick.place,
                pick_over=pick.over if pick else 1,
            )
            for pick, readings in uses.items()
            for reading in readings or [ALL_TEXT]
        ]
        return call._replace(probes=tuple(probes or [probe]))


def _label(scope: Nodes) -> str:
    return " → ".join(step.label for step in scope.steps)
