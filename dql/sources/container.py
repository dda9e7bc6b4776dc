"""Something that holds many documents, which are known only as it is read: an archive, or a run of URLs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator

from dql.sources.document import Document


class Container(ABC):
    name: str
    size: int  # For the progress bar. The `share`s of its documents add up to about this.

    @abstractmethod
    def documents(self, passed_over: Counter[str]) -> Iterator[Document]:
        """Streams them in order; it may be asked again. Damage comes as a document with a `problem`.

        What is no document is counted in `passed_over` under its reason, such as "redirect".
        """
