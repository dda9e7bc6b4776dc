"""How a learnt query fares, for a person to read."""

from __future__ import annotations

from dql.learn.examples.induction import Learnt, LearntField
from dql.util.text import plural, printable

_LOW = 0.7


def summary(learnt: Learnt) -> str:
    width = max(len(field.name) for field in learnt.fields)
    noun = "record" if learnt.where else "page"
    lines = [
        f"{field.name:{width}}  {field.found:,} of {plural(field.rows, noun)}{_doubt(field)}" for field in learnt.fields
    ]
    lines += [f"label next: {doc} ({reason})" for doc, reason in learnt.label_next]
    return "\n".join(map(printable, lines))


def _doubt(field: LearntField) -> str:
    if not field.found:
        return ""
    return f", {'low ' * (field.confidence < _LOW)}confidence {field.confidence:.0%}"
