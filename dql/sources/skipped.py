"""What a set of documents passed over, for the notes."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

from dql.sources.attempts import Attempts
from dql.sources.container import Container
from dql.sources.document import Document
from dql.sources.saved_pages import ENDINGS
from dql.sources.screening import BACKUP, reason_by_name
from dql.sources.signatures import names_an_asset
from dql.util.text import plural

_COUNTED_AS = {"other type": "of another type", "no body": "with no body"}


class Skipped:
    def __init__(self) -> None:
        self.files: set[str] = set()
        self.restart()

    def restart(self, is_judged: bool = False, pages: Iterable[Document] = ()) -> None:
        """`pages` are the set's responses that lie in no container."""
        self._is_judged = is_judged
        self._requested = 0  # How many of the entries the user asked for by name.
        self._singles: set[str] = set()
        self.entries: Counter[str] = Counter()  # In containers, by reason.
        self.empty: list[str] = []  # The containers that held no documents.
        self.attempts = Attempts()
        for page in pages:
            self.attempts.add(page)

    def expand(
        self, container: Container, place: int, admits: Callable[[Document], bool] | None = None
    ) -> Iterator[Document]:
        """The container's documents, and the error responses that `admits` wants among them.

        A live URL's error response comes with a `problem` too. It is unreadable where no assertion answers for it.
        """
        is_empty, share = True, 0
        for document in container.documents(self.entries):
            document = document._replace(place=place)
            is_admitted = bool(admits and document.error and admits(document))
            if document.skipped and document.problem and not (is_admitted or self._is_judged):
                document = document._replace(skipped=None)
            elif document.status is not None:
                self.attempts.add(document)
            share += document.progress
            if document.skipped and not is_admitted:
                self.entries[document.skipped] += 1
                self._requested += bool(document.requested)
            else:
                yield document._replace(share=share, problem=None if is_admitted else document.problem)
                is_empty, share = False, 0
        if is_empty:
            self.empty.append(container.name)
            if container.is_single:
                self._singles.add(container.name)

    def merge(self, other: Skipped) -> None:
        self.entries += other.entries
        self._requested += other._requested
        self.empty += other.empty
        self.attempts.merge(other.attempts)

    def notes(self) -> list[str]:
        return ([f"passed over {describe_files(self.files)}"] if self.files else []) + self.of_containers(self._singles)

    def of_containers(self, besides: Collection[str] = ()) -> list[str]:
        notes = []
        if self.entries:
            reasons = ", ".join(
                f"{number:,} {_COUNTED_AS[reason]}" if reason in _COUNTED_AS else plural(number, reason)
                for reason, number in self.entries.most_common()
            )
            total = self.entries.total()
            nouns = ("response", "responses") if total == self._requested else ("archive entry", "archive entries")
            notes.append(f"passed over {plural(total, *nouns)} ({reasons})")
        if empty := [name for name in self.empty if name not in besides]:
            more = f" and {len(empty) - 3:,} more" if len(empty) > 3 else ""
            notes.append(f"no documents in {', '.join(empty[:3])}{more}")
        return notes


def describe_files(skipped: set[str]) -> str:
    def kind_of(path: str) -> str:
        *_, folder, name = ("", *path.replace(os.sep, "/").split("/"))
        if name.startswith("."):
            return "hidden"
        if reason_by_name(name) == BACKUP:
            return "backups"
        extension = os.path.splitext(name.partition("?")[0])[1].lower()
        if not names_an_asset(name) and folder.endswith((*ENDINGS, "_data")):
            return "parts of saved pages"
        return extension or "no extension"

    kinds = Counter(map(kind_of, sorted(skipped)))
    listed = ", ".join(kind for kind, _ in kinds.most_common(4)) + (", …" if len(kinds) > 4 else "")
    return f"{plural(len(skipped), 'file that is no document', 'files that are no documents')} ({listed})"
