"""Something that holds many documents, which are known only as it is read: an archive, a table, or some URLs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Hashable, Iterator

from dql.language.errors import Span
from dql.sources.document import Document


class Container(ABC):
    name: str
    size: int  # For the progress bar. The `share`s of its documents add up to about this.
    is_single = False  # It stands for one response, so holding no document is nothing to remark on.
    has_columns = False  # Its documents are rows, which ::column reads.

    @property
    def identity(self) -> Hashable:
        """Equal for two that give the same documents from the same place."""
        return self.name

    def portable(self) -> list[Container]:
        """The same documents as parts that another machine can open, given shared paths. There may be none."""
        return []

    def column_type(self, name: str, span: Span) -> str | None:
        """In DuckDB; None where it cannot be known. A column that it lacks is an error at `span`."""
        return None

    def carrying(self, columns: Collection[str]) -> Container:
        """The same documents, with no more of their rows than these columns."""
        return self

    @abstractmethod
    def documents(self, passed_over: Counter[str]) -> Iterator[Document]:
        """Streams them in order; it may be asked again. Damage comes as a document with a `problem`.

        What is no document is counted in `passed_over` under its reason, unless it comes marked as `skipped`.
        """


def named(
    entries: Iterator[Document | str], container: str, kind: str | None, passed_over: Counter[str]
) -> Iterator[Document]:
    """Gives each document a name of its own, and counts the reasons. One with no name is the container's damage."""
    seen: Counter[int] = Counter()  # By hash, which takes less memory than a URL.
    for entry in entries:
        if isinstance(entry, str):
            passed_over[entry] += 1
            continue
        name = f"{container}#{entry.name}" if entry.name else container
        if not entry.skipped:
            seen[hash(name)] += 1
            while (count := seen[hash(name)]) > 1:
                name = f"{name} ({count})"
                seen[hash(name)] += 1
        yield entry._replace(name=name, kind=entry.kind if entry.skipped else kind or entry.kind)


def spelt_as(name: str, columns: Collection[str]) -> str | None:
    """As in SQL, case does not count, except between columns that differ in nothing else."""
    return name if name in columns else next((each for each in columns if each.lower() == name.lower()), None)
