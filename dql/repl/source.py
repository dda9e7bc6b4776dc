"""`.show`: the source round a node."""

from __future__ import annotations

import re

from rich.cells import cell_len

from dql.interactive.origin import NodeSource
from dql.output.screen import Screen, clip
from dql.util.text import printable

_QUOTED = r""""[^"]*"|'[^']*'"""
_MARKUP = re.compile(rf"(?P<dim><!--.*?(?:-->|$))|(?P<cyan></?[a-zA-Z!](?:{_QUOTED}|[^>])*+>?)")


def write_source(seen: NodeSource, screen: Screen) -> None:
    place = f":{seen.line}" if seen.line else f"  {seen.node} has no line of its own; the nearest markup is marked"
    screen.print(screen.styled(printable(seen.doc), "bold") + printable(place))
    centre, column = seen.marked
    margin = len(str(seen.source[-1][0]))
    room = max(20, screen.width - margin - 4)
    indent = min((len(text) - len(text.lstrip()) for _, text in seen.source if text.strip()), default=0)
    for number, text in seen.source:
        gutter = screen.styled(f" {number:>{margin}} │ ", "dim")
        if number != centre:
            screen.print(gutter + _coloured(clip(_visible(text[indent:]), room), screen))
            continue
        before, rest = _visible(text[indent:column]), _visible(text[column:])
        found = _MARKUP.match(rest) or re.match("[^<]*", rest)
        node = found[0] if found else ""
        if cell_len(before) > room // 3 and cell_len(before + node) > room - 10:
            before = clip(before[::-1], room // 3)[::-1]
        rest = clip(rest, room - cell_len(before))
        node, after = rest[: len(node)], rest[len(node) :]
        screen.print(gutter + _coloured(before, screen) + screen.styled(node, "marked") + _coloured(after, screen))
        carets = screen.styled("^" * max(1, cell_len(node)), "yellow")
        screen.print(screen.styled(f" {'':>{margin}} │ ", "dim") + " " * cell_len(before) + carets)


def _visible(text: str) -> str:
    return printable(text.replace("\t", " "))


def _coloured(text: str, screen: Screen) -> str:
    def values_apart(found: re.Match[str]) -> str:
        pieces = re.split(f"({_QUOTED})", found[0])
        return "".join(
            screen.styled(piece, "green" if n % 2 else str(found.lastgroup)) for n, piece in enumerate(pieces)
        )

    return _MARKUP.sub(values_apart, text)
