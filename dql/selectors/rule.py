"""How a pseudo-class is described."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from dql.language import css
from dql.selectors import logical
from dql.selectors.filters import Filter

ANY_NUMBER = 1000
ONE = (1, 1)


class PseudoClassRule(NamedTuple):
    name: str
    summary: str
    takes: str = ""  # The arguments, as help shows them.
    words: tuple[int, int] = (0, 0)  # The fewest and most arguments that are no selectors.
    build: Callable[[css.PseudoClass, logical.Compile], Filter] | None = None  # Else the dialect's job.
    standard: bool = True
    # It only ever drops some of the nodes that its compound reaches, so the index may rule pages out by the rest of
    # the selector. Without this promise, the index trusts nothing from that compound on.
    narrows: bool = False

    @property
    def usage(self) -> str:
        return f":{self.name}({self.takes})" if self.takes else f":{self.name}"
