"""How a learnt query fares, for a person to read."""

from __future__ import annotations

from dql.learn.induction import Learnt
from dql.util.text import plural, printable


def summary(learnt: Learnt) -> str:
    width = max(len(field.name) for field in learnt.fields)
    noun = "record" if learnt.where else "page"
    lines = [f"{field.name:{width}}  {field.found:,} of {plural(field.rows, noun)}" for field in learnt.fields]
    lines += [f"label next: {doc} ({reason})" for doc, reason in learnt.label_next]
    return "\n".join(map(printable, lines))
