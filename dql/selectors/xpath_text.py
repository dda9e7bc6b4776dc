"""What can be told from the text of an XPath expression, before there is a page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from dql.dom.tree import COMMENT, TEXT
from dql.language.bare import outline

_NAME = r"[^\W\d][\w.-]*(?::[^\W\d][\w.-]*)?"
_OPERATORS = ("and", "or", "div", "mod")
_TOKEN = re.compile(rf"""'[^']*'|"[^"]*"|[0-9]+\.?[0-9]*|\.[0-9]+|\$?{_NAME}|//|::|\.\.|[!<>]=|[^ \t\r\n]""")
_UP = r"(?:\.\.|(?:parent|ancestor|ancestor-or-self)::(?:\*|[\w.-]++(?![(:]))(?:\[_*\])*+)"
_WAY_UP = re.compile(rf"(?:\./)?{_UP}(?:/{_UP})*")
# Given arguments, these read nothing else.
_OF_ARGUMENTS = """boolean ceiling concat contains count floor local-name name normalize-space not number round
starts-with string string-length substring substring-after substring-before sum translate re:test re:replace""".split()


def tokens(expression: str) -> list[re.Match[str]]:
    return list(_TOKEN.finditer(expression))


@lru_cache(maxsize=1024)
def ways_out(expression: str) -> tuple[str, ...] | None:
    """The steps up, such as ancestor::table, with which its relative paths open. None if it reads its start otherwise.

    Two nodes from which these lead to the same places have the same result. An absolute path needs none.
    """
    bare = outline(expression, "[")
    predicates = [range(each.start(), each.end() - 1) for each in re.finditer(r"\[_*\]", bare)]
    found = [token for token in tokens(expression) if not any(token.start() in each for each in predicates)]
    words, ways = [*(token[0] for token in found), "", ""], []
    is_operand_due = True
    for place, token in enumerate(found):
        word = token[0]
        if not is_operand_due:
            is_name_test = words[place - 1] in ("/", "//", "::", "@") and re.match(r"[\w*]", word)
            is_operand_due = not is_name_test and word not in ("/", "//", "::", "@", ".", "..", *"()]")
        elif words[place + 1] == "(" and word not in ("(", "-"):
            if word not in _OF_ARGUMENTS or words[place + 2] == ")":
                return None
        elif word not in ("(", "-"):
            is_operand_due = False
            if way := _WAY_UP.match(bare, token.start()):
                ways.append(expression[way.start() : way.end()])
            elif word[0] not in "/'\"0123456789":
                return None
    return tuple(dict.fromkeys(ways))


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
    bare, removed = "".join(_without_strings(expression).split()), 1
    while removed:
        bare, removed = re.subn(r"\[[^][]*\]", "", bare)
    return bare.split("|")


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
