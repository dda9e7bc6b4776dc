"""A set of documents for work that needs the trees themselves, not rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cached_property
from typing import TypeVar

from dql.dom.page import Loading, Page, load
from dql.engine.dispatch import Dispatcher
from dql.engine.scan import Scan
from dql.language.css import Selectors
from dql.language.errors import DocumentError
from dql.sources.corpus import Corpus
from dql.sources.document import Unreadable

T = TypeVar("T")


class Pages:
    """What cannot be read is left out, and kept in `errors`."""

    def __init__(self, corpus: Corpus, loading: Loading, dispatcher: Dispatcher) -> None:
        self.corpus = corpus
        self.loading = loading
        self._dispatcher = dispatcher
        self.errors: dict[str, DocumentError] = {}

    @cached_property
    def names(self) -> list[str]:
        return [document.name for document in self.corpus] if self.corpus.has_containers else self.corpus.names

    def sample(self, most: int) -> list[str]:
        """Names spread evenly over the set."""
        count = min(most, len(self.names))
        return [self.names[number * len(self.names) // count] for number in range(count)]

    def load(self, names: Iterable[str]) -> Iterator[Page]:
        """Parse these in this process, in the set's order."""
        wanted = set(names)
        for document in self.corpus.only(wanted) if wanted else ():
            try:
                yield load(document, self.loading)
            except Unreadable as problem:
                self.errors[document.name] = DocumentError(document.name, str(problem))

    def map(
        self, function: Callable[[Page], T], names: Iterable[str] | None = None, selectors: Selectors | None = None
    ) -> Iterator[tuple[str, T]]:
        """Run a picklable function on each page, on all cores. `selectors` are those whose plugins it needs."""
        wanted = None if names is None else set(names)
        if wanted == set():
            return
        scan = Scan((), self.loading, inspect=function, selectors=selectors)
        with closing(
            self._dispatcher.scan(scan, self.corpus if wanted is None else self.corpus.only(wanted))
        ) as harvests:
            for harvest in harvests:
                self.errors |= {doc: DocumentError(doc, cause) for doc, cause in harvest.failures}
                yield from harvest.findings
