"""Writes a template as indented markup with named holes."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Container, Iterator
from html import escape

from dql.dom.tree import TEXT
from dql.learn.templates.columns import Column
from dql.learn.templates.pieces import RUN
from dql.learn.templates.template import Part
from dql.util.text import clipped, printable

_Filling = dict[Part, list[Column]]


def skeleton(template: Part, columns: list[Column]) -> str:
    """`{{name}}` is a hole. What holds none is cut down to the start of its text."""
    filling: _Filling = defaultdict(list)
    aligned = {(piece, part.repeats): part for part in template.walk() for piece in part.examples}
    pending, apart = list(columns), []
    for column in pending:
        part = column.hole.part
        if part and part.name:
            part = aligned.get((part.examples[0], part.repeats))
        if part:
            filling[part].append(column)
        else:
            apart.append(column.name)
        pending += column.fields
    lines = list(_lines(template, filling))
    lines += textwrap.wrap("{% elsewhere: " + ", ".join(apart) + " %}", 100, subsequent_indent="  ") if apart else []
    return "\n".join(lines) + "\n"


def _lines(part: Part, filling: _Filling) -> Iterator[str]:
    columns = filling.get(part, [])
    lines = list(_element(part, columns, filling))
    if lists := [each for each in columns if each.hole.is_list]:
        yield from _block(f"{{% for each of {lists[0].name} %}}", lines, "{% end %}")
    elif part.optional and lines:
        flags = [each.name for each in columns if each.hole.is_flag]
        yield from _block(f"{{% if {flags[0]} %}}" if flags else "{% optional %}", lines, "{% end %}")
    else:
        yield from lines


def _element(part: Part, columns: list[Column], filling: _Filling) -> Iterator[str]:
    values = {each.hole.attribute: f"{{{{{each.name}}}}}" for each in columns if not (each.fields or each.hole.is_flag)}
    is_filled = any(each in filling for child in part.children for each in child.walk())
    if is_filled or "" in values:
        inside = [line for child in part.children for line in _lines(child, filling)] if is_filled else []
        inside += [values.pop("")] if "" in values else []
    elif len({piece.text for piece in part.examples}) > 1:
        inside = ["{{…}}"]
    else:
        inside = [_inert(clipped(text, 60))] if (text := part.examples[0].text) else []
    if part.tag in (TEXT, RUN):
        yield from inside
    elif inside or values:
        attributes = "".join(f' {name}="{value}"' for name, value in values.items())
        name = _inert(part.tag)
        opening = f"<{name}{_naming_attributes(part, values)}{attributes}>"
        yield from _block(opening, inside, f"</{name}>") if inside else [opening]


def _naming_attributes(part: Part, besides: Container[str]) -> str:
    """The id, classes and names that all its pieces share."""
    every = [piece.page.tree.attributes(piece.node) for piece in part.examples]
    written = ""
    for name in ("id", "class", "itemprop", "property", "name"):
        words = [word for word in every[0].get(name, "").split() if all(word in e.get(name, "").split() for e in every)]
        written += f' {name}="{_inert(" ".join(words), quote=True)}"' if words and name not in besides else ""
    return written


def _block(opening: str, lines: list[str], closing: str) -> list[str]:
    if len(lines) == 1 and len(opening) + len(lines[0]) <= 90:
        return [opening + lines[0] + closing]
    return [opening, *(f"  {line}" for line in lines), closing]


def _inert(text: str, quote: bool = False) -> str:
    """Page text that cannot pass for a tag, a hole or a terminal's command."""
    return printable(escape(text, quote)).replace("{", "&#123;")
