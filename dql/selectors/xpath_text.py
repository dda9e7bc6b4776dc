"""What can be told from the text of an XPath expression, before there is a page."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dql.dom.tree import COMMENT, TEXT

_NAME = r"[^\W\d][\w.-]*(?::[^\W\d][\w.-]*)?"
_OPERATORS = ("and", "or", "div", "mod")


def _without_strings(expression: str) -> str:
    """The same length, so that places carry over."""
    return re.sub(r"""'[^']*'|"[^"]*\"""", lambda string: " " * len(string[0]), expression)


def by_written_names(expression: str) -> str:
    """Makes a name such as media:content match by its prefix, so that no namespace needs registering."""
    for name in reversed(list(re.finditer(rf"\$?(?>{_NAME})(?!\s*\()", _without_strings(expression)))):
        if ":" in name[0] and name[0][0] != "$":
            expression = f"{expression[: name.start()]}*[name()='{name[0]}']{expression[name.end() :]}"
    return expression


def pieces(expression: str) -> Iterator[str]:
    """Each predicate, function call and variable: the parts that evaluation may never get to."""
    opened: list[int | None] = []
    for token in re.finditer(rf"(\$?{_NAME})(\s*\()?|[][()]", _without_strings(expression)):
        if token[0] == "[":
            opened.append(token.end())
        elif token[0].endswith("("):
            opened.append(token.start() if token[1] and token[1] not in _OPERATORS else None)
        elif token[0].startswith("$"):
            yield token[0]
        elif token[0] in ("]", ")") and opened and (start := opened.pop()) is not None:
            yield expression[start : token.start() if token[0] == "]" else token.end()]


def _paths(expression: str) -> list[str]:
    """The sides of a union, without predicates or spaces."""
    outline, removed = "".join(_without_strings(expression).split()), 1
    while removed:
        outline, removed = re.subn(r"\[[^][]*\]", "", outline)
    return outline.split("|")


def is_absolute(expression: str) -> bool:
    return all(path.lstrip("(").startswith("/") for path in _paths(expression))


def ends_in_attribute(expression: str) -> bool:
    paths = (path for path in _paths(expression) if not path.startswith("id("))
    return any(re.search(r"(@|attribute::|namespace::)[^/,]*$", path) for path in paths)


def other_kinds(expression: str) -> set[str]:
    """The kinds of node besides elements that it might select."""
    last_steps = " ".join(path.removesuffix("/.").rpartition("/")[2] or "node()" for path in _paths(expression))
    return {
        kind
        for kind, test in ((TEXT, "text()"), (COMMENT, "comment()"))
        if test in last_steps or "node()" in last_steps
    }
