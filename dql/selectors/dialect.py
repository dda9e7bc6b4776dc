"""What a tree's own matcher can be trusted with, and how to ask it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from dql.language import css
from dql.selectors.filters import Filter


class Dialect(ABC):
    native_combinators = " >+~"  # Those that may join two compounds of one query.

    @abstractmethod
    def is_native(self, part: css.Simple) -> bool:
        """Whether the tree answers this rightly and in linear time, selectors inside it included."""

    @abstractmethod
    def query(self, options: Sequence[Sequence[css.Compound]], scoped: bool) -> str:
        """The tree's query for native selectors: from the document, or if `scoped` from an element."""

    @abstractmethod
    def filter(self, part: css.Simple) -> Filter:
        """DQL's own evaluation of standard CSS that is not native."""

    def queries(self, options: Sequence[Sequence[css.Compound]]) -> tuple[str, str]:
        """From the document, and from an element."""
        return self.query(options, scoped=False), self.query(options, scoped=True)

    def all_native(self, selectors: css.Selectors) -> bool:
        compounds = (compound for option in selectors.options for compound in option.compounds)
        return all(self.is_native(part) for compound in compounds for part in compound.parts)
