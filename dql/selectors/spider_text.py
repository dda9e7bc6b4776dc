"""Takes a spider's selector apart: the steps that lead to nodes, and the ending that reads them."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from dql.language.bare import outline
from dql.selectors import xpath_text
from dql.selectors.spider import FAILURES, try_out

_ENDINGS = {
    "CSS": re.compile(r"(?i)(?:\s+\*?|^\*)?::(?:text|attr\(_*\))$"),
    "XPATH": re.compile(r"(?:^|//|/descendant(?:-or-self)?::|/)(?:text\(\)|(?:@|attribute::)[\w:*.-]+)(?:\[_*\])*$"),
}
_STEPS = {"CSS": re.compile(r"(?<=[^\s>+~])(?:\s*[>+~]|\s)"), "XPATH": re.compile(r"(?<!/)(?<!^\.)/")}
_OPERATOR = r"[,=<>!+]|\s(?:and|or|div|mod|-|\*)\s"


class Path(NamedTuple):
    """One side of a union, or one selector of a list."""

    language: str
    subject: str  # What selects the nodes. Empty for the node that it starts from.
    ending: str  # Such as ::text or /@href. Empty if it gives the nodes themselves.

    @property
    def is_deep(self) -> bool:
        """Its ending also reads the elements below the subject."""
        return bool(re.match(r"[\s*]|//|/descendant", self.ending))

    @property
    def attribute(self) -> str:
        found = re.match(r"""(?i)[^[(]*?(?:::attr\(\s*['"]?|@|attribute::)([^\s'")[]+)""", self.ending)
        return found[1] if found else ""

    @property
    def steps(self) -> list[str]:
        """Each opens with what joins it to the one before, so together they spell the subject."""
        cuts = [found.start() for found in _STEPS[self.language].finditer(outline(self.subject))]
        return [step for start, end in pairwise([0, *cuts, None]) if (step := self.subject[start:end])]


class Anatomy(NamedTuple):
    """`count(//a/@href) > 1` has one path, with `count(` before it and `) > 1` after it."""

    paths: tuple[Path, ...]
    before: str = ""
    after: str = ""


@lru_cache(maxsize=1024)
def anatomy(language: str, query: str) -> Anatomy:
    """Of a valid selector. An expression that computes a value counts by the first nodes that it asks for."""
    query = query.strip()
    start, end = (0, len(query)) if language == "CSS" else _first_node_set(query)
    nodes = query[start:end]
    if language == "XPATH" and (group := re.fullmatch(r"\((_*)\)(?:\[_*\])*", outline(nodes))):
        inner = anatomy(language, nodes[1 : group.end(1)])
        if any(path.ending for path in inner.paths):  # As in (//h1/text())[1].
            before, after = query[: start + 1] + inner.before, inner.after + query[start + group.end(1) :]
            return Anatomy(inner.paths, before, after)
    cuts = [found.start() for found in re.finditer("," if language == "CSS" else r"\|", outline(nodes))]
    sides = (nodes[first + 1 : last].strip() for first, last in pairwise([-1, *cuts, len(nodes)]))
    return Anatomy(tuple(_path(language, side) for side in sides if side), query[:start], query[end:])


def _path(language: str, text: str) -> Path:
    ending = _ENDINGS[language].search(outline(text))
    cut = ending.start() if ending else len(text)
    if language == "CSS" and outline(text[:cut]).endswith((">", "+", "~")):  # As in div > ::text.
        return Path(language, text[:cut] + " *", text[cut:].lstrip(" *"))
    return Path(language, text[:cut], text[cut:])


def _first_node_set(expression: str) -> tuple[int, int]:
    """Where its first operand or argument that selects nodes starts and ends. lxml is the judge of that."""
    bare = outline(expression, "[")
    starts = [0, *(found.end() for found in re.finditer(rf"\(|{_OPERATOR}", bare))]
    ends = [*(found.start() for found in re.finditer(rf"\)|{_OPERATOR}", bare)), len(bare)]
    for start in starts:
        for end in (end for end in reversed(ends) if end > start):
            with suppress(*FAILURES):
                if isinstance(try_out(xpath_text.by_written_names(expression[start:end])), list):
                    return start, end
    return 0, 0
