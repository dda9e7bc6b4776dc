"""The pages that choices are made on."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from dql.language.errors import Error
from dql.learn.features.places import text_nodes
from dql.scan.runner import Runner
from dql.util.text import nearest

SIZE = 30


class Sample:
    """The pages that the user named, and others spread over the corpus."""

    def __init__(self, pages: Runner, named: Iterable[str], size: int = SIZE) -> None:
        self.all = pages
        names = {spelling: _resolve(pages.names, spelling) for spelling in named}
        self.pages = {page.document.name: page for page in pages.load([*names.values(), *pages.sample(size)])}
        for name in names.values():
            if name not in self.pages:
                raise pages.unreadable(name) or Error(f"{name} has gone")
        self.named = {spelling: self.pages[name] for spelling, name in names.items()}

    @cached_property
    def _pages_with(self) -> Counter[str]:
        return Counter(text for page in self.pages.values() for text in set(map(page.text, text_nodes(page))))

    def commonness(self, text: str) -> float:
        """The share of the other pages that have this text too. The template's own text is near 1."""
        return max(self._pages_with[text] - 1, 0) / max(len(self.pages) - 1, 1)


def _resolve(names: list[str], spelling: str) -> str:
    """A document's name, from any path to it or from the end of its name."""
    if spelling in names:
        return spelling
    path = os.path.expanduser(spelling)
    real = os.path.realpath(path)
    same = [name for name in names if os.path.realpath(os.path.expanduser(name)) == real]
    ending = os.path.normpath(path)
    found = same or [name for name in names if name.endswith(("/" + ending, "#" + ending))]
    if len(found) == 1:
        return found[0]
    if found:
        raise Error(f"{spelling} could be {found[0]} or {found[1]}", None, "give more of its path")
    by_file = {os.path.basename(name): name for name in names[:5000]}
    guess = nearest(os.path.basename(path), by_file)
    hints = [f"did you mean {by_file[guess]}?"] if guess else []
    raise Error(f"{spelling} is not among the documents", None, *hints)
