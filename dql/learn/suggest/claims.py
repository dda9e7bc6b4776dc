"""The claims that can be made of one field, what each would catch, and the chance that it fails on a sound page."""

from __future__ import annotations

import math
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from dql.learn.features.weights import Features, probability
from dql.learn.features.wording import LABEL, words_in
from dql.learn.suggest.evidence import Evidence, Test, Trial
from dql.learn.suggest.forms import Stated, StatedNumber
from dql.learn.suggest.subjects import Subject

_AGREEMENT, _EACH_RECORD = 0.3, 0.3
ALARM = 16  # What a false alarm costs, where each kind of breakage caught gains 1.
_PRICE = 1.2  # A missing price is the costliest breakage.
_SOME_PAGES, _MANY_RECORDS = 4, 20
_PRESENCE_SIGNS = """headline; stated; stated in schema; named as essential; named as optional; named as a maker;
    named as a price; by an outer name; by its label; in a record; list; main; labelled; paragraph; record is stated;
    within a statement; in the frame; just after the heading; varies; body text; h1"""
_FORM_SIGNS = "headline; by an outer name; by its label; named as optional; in a record; labelled; h1"


class Presence(Enum):
    """Where the field must be."""

    ONCE = "once on each page"
    ALWAYS = "on each page"
    EACH_RECORD = "in each record"
    ANY_RECORD = "in each record, if any"
    WITH_COMPANION = "with its companion"
    WHERE_STATED = "where it is stated"
    OPTIONAL = "optional"

    @property
    def is_required(self) -> bool:
        return self in (Presence.ONCE, Presence.ALWAYS, Presence.EACH_RECORD)

    @property
    def is_per_record(self) -> bool:
        return self in (Presence.EACH_RECORD, Presence.ANY_RECORD)


class Claim(NamedTuple):
    subject: Subject
    test: Test
    presence: Presence
    is_usual: bool  # It asks the form of more than half of a page's values, and not of each.

    def is_present(self, evidence: Evidence) -> bool:
        match self.presence:
            case Presence.ONCE:
                return set(evidence.per_page) == {1}
            case Presence.WITH_COMPANION:
                return not evidence.has_lone_companion
            case Presence.WHERE_STATED:
                return self.test not in evidence.unshown
        is_in_records = not self.presence.is_per_record or set(evidence.per_record) <= {1}
        return is_in_records and not (self.presence.is_required and 0 in evidence.per_page)

    def has_form(self, evidence: Evidence) -> bool:
        return self.test not in (evidence.failed_widely if self.is_usual else evidence.failed)

    def presence_signs(self, evidence: Evidence) -> Features:
        signs = {self.presence.value: 1, "pages": math.log(evidence.per_page.total())}
        if self.presence.is_per_record:
            signs["records"] = math.log(evidence.per_record.total())
            signs["share of its record"] = self.subject.signs["share of its record"]
            signs["essential to its record"] = self.subject.signs["named as essential"]
        if self.presence is Presence.WITH_COMPANION:
            signs["companion is a label"] = not LABEL.isdisjoint(words_in(self.subject.companion))
            signs["companion of a stated value"] = self.subject.signs.get("stated in schema", 0)
            signs["companion, by an outer name"] = self.subject.signs["by an outer name"]
        if self.presence.is_required:
            signs |= self._own(_PRESENCE_SIGNS) | {"required": 1, "has a companion": bool(self.subject.companion)}
        return signs | {"worth": self.subject.worth}

    def form_signs(self, evidence: Evidence) -> Features:
        signs, is_own = self.subject.signs, self.test.reads == "own-text"
        is_stated, is_each = isinstance(self.test.form, Stated), evidence.is_list and not self.is_usual
        is_number = isinstance(self.test.form, StatedNumber)
        return self._own(_FORM_SIGNS) | {
            self.test.form.kind: 1,
            "pages": math.log(evidence.per_page.total()),
            "worth": self.subject.worth,
            "each of a list": is_each,
            "each of a list, seen": is_each * math.log(evidence.matches),
            "usual": self.is_usual,
            "usual, seen": self.is_usual * math.log(evidence.matches),
            "share that failed": evidence.failed[self.test] / evidence.matches,
            "own text": is_own,
            "own text, among markup": is_own and evidence.has_markup,
            "own text, of prose": is_own * signs.get("prose", 0),
            "own text, by length": is_own * signs.get("length", 0),
            "own text, named as prose": is_own and signs["named as prose"],
            "own text, of a whole record": is_own and signs["list"] and signs["share of its record"] in (0, 1),
            "own text, by an outer name": is_own and signs["by an outer name"],
            "stated prose": is_stated * signs.get("prose", 0),
            "stated headline": is_stated and self.subject.is_headline,
            "stated by chance": (is_stated and not is_number) * signs.get("stated, slight", 0),
        }

    def _own(self, names: str) -> dict[str, float]:
        return {name: self.subject.signs.get(name, 0) for name in map(str.strip, names.split(";"))}

    def risk(self, evidence: Evidence) -> float:
        """The chance that it fails on another page of the site."""
        is_optional = self.presence is Presence.OPTIONAL
        present = 1 if is_optional else probability("suggest-presence", self.presence_signs(evidence))
        risk = 1 - present * probability("suggest-form", self.form_signs(evidence))
        # No listings are among the fitted pages. One template makes their records, so each counts as a page does.
        return risk / evidence.matches if self._is_of_listing(evidence) else risk

    def _is_of_listing(self, evidence: Evidence) -> bool:
        signs = self.subject.signs
        is_proven = signs["named as essential"] or (signs["record has a link"] and evidence.matches >= _MANY_RECORDS)
        return bool(self.subject.is_listed and is_proven and not signs.get("prose") and set(evidence.per_record) == {1})

    def gain(self, evidence: Evidence) -> float:
        """Of four breakages: the value is blanked, moved into a wrapper, replaced by its neighbour, or renamed."""
        values = (1 + 0.8 * (self.test.reads == "own-text") + _strictness(self.test)) * (0.85 if self.is_usual else 1)
        if self.presence is Presence.OPTIONAL:
            return values
        if self.presence is Presence.ANY_RECORD:
            return values + _EACH_RECORD
        if self.subject.record:  # Its field may be renamed in only a few records.
            return values + 0.5 + _EACH_RECORD * self.presence.is_per_record
        return values + 1 + 0.2 * (self.presence is Presence.ONCE)

    def value(self, evidence: Evidence) -> float:
        """Only some of a page's data is labelled, and the root makes up for the low worths that this gives."""
        signs = self.subject.signs
        weight = _PRICE if signs["named as a price"] and signs["named as essential"] else math.sqrt(self.subject.worth)
        return weight * self.gain(evidence) - ALARM * self.risk(evidence)


def _strictness(test: Test) -> float:
    """Agreement also catches what no form can: a wrong value of the right kind."""
    return test.power**2 + _AGREEMENT * isinstance(test.form, Stated)


def claims(trial: Trial, evidence: Evidence) -> Iterator[Claim]:
    """All that the evidence bears out."""
    for test in trial.tests if evidence.matches else ():
        for is_usual in (False, True) if evidence.is_list else (False,):
            for presence in _presences(trial.subject, test, evidence):
                claim = Claim(trial.subject, test, presence, is_usual)
                if claim.is_present(evidence) and claim.has_form(evidence):
                    yield claim


def _presences(subject: Subject, test: Test, evidence: Evidence) -> Iterator[Presence]:
    yield from (Presence.ALWAYS, Presence.OPTIONAL)
    if subject.record and test.reads != "href":
        yield from (Presence.EACH_RECORD, Presence.ANY_RECORD)
    if not evidence.is_list:
        if evidence.per_page.total() >= _SOME_PAGES:
            yield Presence.ONCE
        if subject.companion:
            yield Presence.WITH_COMPANION
        if isinstance(test.form, Stated):
            yield Presence.WHERE_STATED
