"""Writes a template as indented markup with named holes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from html import escape

from dql.dom.tree import TEXT
from dql.learn.templates.holes import Hole
from dql.learn.templates.pieces import RUN
from dql.learn.templates.template import Part
from dql.util.text import clipped, printable

_Filling = dict[Part, list[Hole]]


def skeleton(template: Part, holes: list[Hole]) -> str:
    """`{{name}}` is a hole. What holds none is cut down to the start of its text."""
    filling: _Filling = defaultdict(list)
    pending = list(holes)
    for hole in pending:
        filling[hole.part].append(hole)
        pending += hole.fields
    return "\n".join(_lines(template, filling)) + "\n"


def _lines(part: Part, filling: _Filling) -> Iterator[str]:
    holes = filling.get(part, [])
    lines = list(_element(part, holes, filling))
    if lists := [hole for hole in holes if hole.is_list]:
        yield from _block(f"{{% for each of {lists[0].name} %}}", lines, "{% end %}")
    elif part.optional and lines:
        flags = [hole.name for hole in holes if hole.is_flag]
        yield from _block(f"{{% if {flags[0]} %}}" if flags else "{% optional %}", lines, "{% end %}")
    else:
        yield from lines


def _element(part: Part, holes: list[Hole], filling: _Filling) -> Iterator[str]:
    values = {hole.attribute: f"{{{{{hole.name}}}}}" for hole in holes if not hole.fields and not hole.is_flag}
    if None in values:
        inside = [*(line for child in part.children for line in _lines(child, filling)), values.pop(None)]
    elif any(each in filling for child in part.children for each in child.walk()):
        inside = [line for child in part.children for line in _lines(child, filling)]
    elif len({piece.text for piece in part.examples}) > 1:
        inside = ["{{…}}"]
    else:
        inside = [_inert(clipped(text, 60))] if (text := part.examples[0].text) else []
    if part.tag in (TEXT, RUN):
        yield from inside
    elif inside or values:
        attributes = "".join(f' {name}="{value}"' for name, value in values.items())
        name = _inert(part.tag)
        opening = f"<{name}{_naming_attributes(part)}{attributes}>"
        yield from _block(opening, inside, f"</{name}>") if inside else [opening]


def _naming_attributes(part: Part) -> str:
    """The id, classes and names that all its pieces share."""
    every = [piece.page.tree.attributes(piece.node) for piece in part.examples]
    written = ""
    for name in ("id", "class", "itemprop", "property", "name"):
        words = [word for word in every[0].get(name, "").split() if all(word in e.get(name, "").split() for e in every)]
        written += f' {name}="{_inert(" ".join(words), quote=True)}"' if words else ""
    return written


def _block(opening: str, lines: list[str], closing: str) -> list[str]:
    if len(lines) == 1 and len(opening) + len(lines[0]) <= 90:
        return [opening + lines[0] + closing]
    return [opening, *(f"  {line}" for line in lines), closing]


def _inert(text: str, quote: bool = False) -> str:
    """Page text that cannot pass for a tag, a hole or a terminal's command."""
    return printable(escape(text, quote)).replace("{", "&#123;")
