"""Ranks what is worth asserting about in one page type."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from dql.learn.templates.discovery import PageType
from dql.learn.templates.holes import Hole
from dql.learn.templates.locating import is_doubtful
from dql.learn.templates.template import Part

_FRAME_TAGS = frozenset(["nav", "footer", "aside", "form"])
_DEAREST = 6.0  # A dearer selector leans on positions, and fails for no good reason.


class Subject(NamedTuple):
    selector: str
    name: str
    kind: str  # text, attribute, list, or name: a class or id on or round an argument.
    worth: float
    is_steady: bool  # Little round it comes and goes.


def subjects(page_type: PageType) -> list[Subject]:
    """Best first."""
    titles = [root.lead for root in page_type.template.examples]
    found: dict[str, Subject] = {}
    for hole in page_type.holes:
        if hole.place and hole.place.cost <= _DEAREST and not hole.is_flag and not is_doubtful(hole.place, hole.part):
            worth = _worth(hole, titles) - hole.place.cost / 3 - (":nth" in hole.place.selector)
            kind = "list" if hole.is_list else "attribute" if hole.attribute else "text"
            own = Subject(hole.place.selector, hole.name, kind, worth, _is_steady(hole.part))
            for subject in (own, *_names_round(hole, own)):
                earlier = found.get(subject.selector)
                if not earlier or _rank(subject) > _rank(earlier):
                    found[subject.selector] = subject
    return sorted(found.values(), key=lambda subject: -subject.worth)


def _rank(subject: Subject) -> tuple[bool, float]:
    return subject.kind != "name", subject.worth


def _lineage(part: Part | None) -> Iterator[Part]:
    while part:
        yield part
        part = part.parent


def _worth(hole: Hole, titles: list[str]) -> float:
    """A page's main fields are in its title or heading, have labels, and differ from page to page."""
    tags = {part.tag for part in _lineage(hole.part)}
    values = [value for value in hole.values if value]
    in_title = sum(isinstance(v, str) and len(v) > 2 and v in t for v, t in zip(hole.values, titles, strict=True))
    return (
        2 * hole.share
        + len(set(values)) / len(values)
        + 2 * (in_title > len(values) / 2 or "h1" in tags)
        + bool(hole.part.label)
        + hole.is_list / 2
        - 2 * bool(hole.attribute)
        - ("head" in tags)
        - 1.5 * bool(tags & _FRAME_TAGS)
    )


def _is_steady(part: Part) -> bool:
    """Where most rows of a table come and go, the others may too, on a page that the sample lacks."""
    for each in _lineage(part):
        siblings = each.parent.children if each.parent else []
        alike = [other.optional for other in siblings if (other.tag, other.marks) == (each.tag, each.marks)]
        if 2 * sum(alike) > len(alike):
            return False
        if each.marks:
            break
    return True


def _names_round(hole: Hole, subject: Subject) -> Iterator[Subject]:
    """The classes and ids that a scraper would use, though the hole's own selector does not."""
    named = [part for part in _lineage(hole.part) if part.marks][:2]
    named += [field.part for field in hole.fields if field.part.marks and not field.part.optional][:3]
    for distance, part in enumerate(named):
        for mark in part.marks[:2]:
            if mark not in subject.selector:
                yield Subject(mark, mark, "name", subject.worth - 0.5 - min(distance, 1), not part.optional)
