"""`dql fmt`: a script in the printer's layout, with its comments and blank lines."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dql.language import syntax
from dql.language.errors import Error, Span
from dql.language.naming import column_names
from dql.language.parser import parse
from dql.language.printer import Line, ending, lines_of, unparse
from dql.language.tree import Syntax


def formatted(text: str, name: str = "query") -> str:
    script = parse(text, name).transformed(_with_names_kept)
    result = _laid_out(script)
    for _ in range(2):  # A comment that moves out of a statement can let that fit on one line.
        result = _laid_out(again := parse(result, name))
    if again.statements != script.statements or sorted(map(repr, again.comments)) != sorted(map(repr, script.comments)):
        raise Error(f"formatting would change what {name} means, so it is left as it is")
    return result


def _with_names_kept(node: Syntax) -> Syntax:
    """An item such as `line+1` is named after its own text, which is about to change."""
    field = {syntax.Select: "items", syntax.PageValue: "fields"}.get(type(node))
    if not field or (isinstance(node, syntax.Select) and node.span.text[:6].upper() != "SELECT"):
        return node
    items = getattr(node, field)
    alone = (
        item.transformed(lambda part: syntax.literal(0) if isinstance(part, syntax.Subquery) else part)
        for item in items
    )
    printed = parse(f"SELECT {', '.join(map(unparse, alone)) or 1}").statements[0]
    names = zip(items, column_names(items), column_names(vars(printed)["items"]), strict=False)
    return node.replace(**{field: tuple(item if old == new else item.replace(alias=old) for item, old, new in names)})


def _laid_out(script: syntax.Script) -> str:
    waiting, written = list(script.comments), list[str]()

    def comments_before(position: int) -> Iterator[syntax.Comment]:
        while waiting and waiting[0].span.start < position:
            yield waiting.pop(0)

    def add(text: str, span: Span | None) -> None:
        written.extend([""] * bool(written and span and re.search(r"\n[^\S\n]*\n[\s;]*\Z", _before(span))) + [text])

    lines = [(number, line) for each in script.statements for number, line in enumerate(_lines(each, script))]
    starts = [line.span.start for _, line in lines[1:]] + [script.span.end]
    for (number, line), following in zip(lines, starts, strict=False):
        indent = line.text[: len(line.text) - len(line.text.lstrip())]
        for comment in comments_before(line.span.end):
            add(indent + comment.text, None if number else comment.span)
        text = line.text
        if waiting and waiting[0].span.start < following and _before(waiting[0].span).rpartition("\n")[2].strip():
            text += "  " + waiting.pop(0).text
        add(text, None if number else line.span)
    for comment in waiting:
        add(comment.text, comment.span)
    return "".join(f"{line}\n" for line in written)


def _lines(statement: syntax.Statement, script: syntax.Script) -> list[Line]:
    span = statement.span
    has_comments = any(span.start < each.span.start < span.end for each in script.comments)
    first, *rest = lines_of(statement, True if has_comments else None)
    lines = [first._replace(span=first.span._replace(start=span.start)), *rest]
    return [*lines[:-1], lines[-1]._replace(text=lines[-1].text + ending(statement))]


def _before(span: Span) -> str:
    """The end of the text before it, less the keyword that a SQL statement's span leaves out."""
    return re.sub(r"(?i)\bsql\s+\Z", "", span.source.text[max(0, span.start - 500) : span.start])
