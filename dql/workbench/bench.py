"""What the page can ask for. Each answer is plain data."""

from __future__ import annotations

import io
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from typing import IO, Any, Literal

import dql
from dql.api.survey import Survey
from dql.interactive import lessons, picking
from dql.interactive.revision import Column, Written, revised
from dql.interactive.sanitizing import SanitizedPage
from dql.language import printer
from dql.output.writer import Writer
from dql.workbench.copies import Form, copy
from dql.workbench.page_rows import outlines
from dql.workbench.spread import spread
from dql.workbench.table import table
from dql.workbench.typed import Typed

Answer = dict[str, Any]

_MOST_NODES = 150_000


class Bench:
    """Each kind of work has a session, in which a newer request cancels an older one and leaves the others alone."""

    def __init__(self, documents: Sequence[str], options: Mapping[str, Any]) -> None:
        with ExitStack() as stack:

            def session(**own: Any) -> dql.ConfinedSession:
                return stack.enter_context(dql.ConfinedSession(documents, **{**options, "page_cache": 0, **own}))

            self._querying = session(page_cache=options.get("page_cache"), on_progress=self._report)
            self._filtering, self._exporting = session(), session()
            self._learning, self._offering = session(), session()
            self._showing, self._marking = session(jobs=1, cluster=None), session(cluster=None)
            self._showing.names()  # No documents is an error before any address is printed.
            survey = self._querying.survey()
            stack.callback(survey.close)
            self.close = stack.pop_all().close
        self._last_shown: tuple[str, str, SanitizedPage] | None = None
        self._progress: dql.Progress | None = None
        self._work: object = None
        self._work_time = 0
        self._indexer = threading.Thread(target=_index, args=[survey])
        self._indexer.start()

    def corpus(self) -> Answer:
        return {
            "use": printer.unparse(self._showing.use, broken=False),
            "names": self._showing.names(),
            "work": self._work,
        }

    def keep(self, work: object, time: int) -> Answer:
        """The work that was changed last, for other tabs. None starts afresh."""
        if time >= self._work_time or work is None:
            self._work, self._work_time = work, time
        return {}

    def status(self, doc: str) -> Answer:
        progress = self._progress
        return {
            "isIndexing": self._indexer.is_alive(),
            "progress": progress and progress._asdict(),
            "version": self._version(doc),
            "workTime": self._work_time,
        }

    def rows(self, text: str, start: int) -> Answer:
        typed = Typed(text)
        with self._querying.superseding(), typed.located():
            return self._with_versions(table(self._querying, typed.select, start))

    def page_rows(self, text: str, doc: str, start: int) -> Answer:
        typed = Typed(text)
        with self._filtering.superseding(), typed.located():
            return self._with_versions(table(self._filtering, typed.select, start, doc))

    def _with_versions(self, found: Answer) -> Answer:
        """A row's place holds only as long as its page stays as it is."""
        return found | {"versions": self._showing.versions({row["place"][0] for row in found["rows"] if row["place"]})}

    def spread(self, text: str) -> Answer:
        typed, session = Typed(text), self._querying
        with session.superseding(), typed.located():
            return spread(session, typed)

    def copy(self, text: str, form: Form) -> Answer:
        typed = Typed(text)
        with self._exporting.superseding(), typed.located():
            return copy(self._exporting, typed, form)

    def stop(self) -> Answer:
        with self._querying.superseding(), self._marking.superseding(), self._filtering.superseding():
            return {}

    def download(self, text: str, format_: Literal["csv", "json"]) -> IO[bytes]:
        """A file that is whole before it is sent, so that an error can still be told."""
        with ExitStack() as stack:
            file = stack.enter_context(tempfile.TemporaryFile())
            typed, written = Typed(text), io.TextIOWrapper(file, "utf-8", "replace", newline="")
            with self._exporting.superseding(), typed.located():
                Writer(written, format_).write(stream := self._exporting.select(typed.select))
            if stream.log.read_nothing:
                raise dql.Error("no document could be read", None, stream.errors[0].message)
            stack.pop_all()
            return written.detach()

    def page(self, doc: str) -> Answer:
        with self._showing.superseding():
            sanitized, version = self._load(doc)
            nodes = list(islice(sanitized, _MOST_NODES))
        return {"nodes": nodes, "isQuirks": sanitized.is_quirks, "isCut": len(nodes) == _MOST_NODES, "version": version}

    def marks(self, text: str, doc: str) -> Answer:
        typed, session = Typed(text), self._marking
        with session.superseding(), typed.located():
            marks = outlines(session, typed, doc)
        return {"marks": marks, "version": self._version(doc)}

    def node(self, doc: str, version: str, number: int, text_number: int, where: str) -> Answer:
        """`text_number` is that of the text node which was pointed at, or 0. `where` selects any records."""
        sanitized = self._sanitized(doc, version)
        element, text = sanitized.node(number), sanitized.node(text_number) if text_number else None
        return {
            "path": element.path,
            "text": text and {"path": text.path, "text": text.text},
            "lineage": sanitized.lineage(number),
            "offers": picking.offered(sanitized.page, element._raw, text and text._raw, where),
        }

    def numbers(self, doc: str, version: str, paths: list[str]) -> Answer:
        return {"numbers": list(map(self._sanitized(doc, version).number, paths))}

    def strings(self, doc: str, version: str) -> Answer:
        sanitized = self._sanitized(doc, version)
        found = dql.page_strings(None, doc, session=self._showing)
        return {"strings": [{"text": text, "path": path, "number": sanitized.number(path)} for text, path in found]}

    def selectors(self, doc: str, path: str) -> Answer:
        with self._offering.superseding():
            self._offering.require(doc)
            groups = picking.selectors(self._offering, doc, path)
        for card in (card for group in groups for card in group["selectors"]):
            card["typed"] = _as_typed(card["selector"])
        return {"groups": groups}

    def offers(self, doc: str, path: str, text_path: str, where: str) -> Answer:
        with self._offering.superseding():
            return {"offers": picking.previewed(self._offering, doc, path, text_path, where)}

    def essence(self, ticks: dict[str, list[str]], text: str, written: Written) -> Answer:
        with self._learning.superseding():
            lesson, subtrees = picking.essence_of(self._learning, ticks) if ticks else ({}, {})
        new = Written({"": Column(lesson["name"], lesson["expression"])}) if "name" in lesson else written
        return {"lesson": lesson, "subtrees": subtrees} | _revision(text, written, new if ticks else Written({}))

    def record(self, fields: list[lessons.Field], repeats: bool, text: str, written: Written) -> Answer:
        revised(text, written, written)  # Before the work of learning, as it may refuse.
        with self._learning.superseding():
            new, taught = lessons.learnt(self._learning, fields, repeats, written)
        return {"lessons": taught} | _revision(text, written, new)

    def _version(self, doc: str) -> str:
        return self._showing.versions([doc])[doc]

    def _load(self, doc: str) -> tuple[SanitizedPage, str]:
        self._showing.require(doc)
        version = self._version(doc)  # First, so that a change during the reading shows.
        self._last_shown = doc, version, (sanitized := self._showing.sanitized(doc))
        return sanitized, version

    def _sanitized(self, doc: str, version: str) -> SanitizedPage:
        """The page as it was shown. Its numbers mean nothing in a file that has changed since."""
        self._showing.require(doc)
        if version != self._version(doc):
            raise dql.Error(f"{doc} has changed since it was shown", None, "it is being shown again")
        last = self._last_shown
        return last[2] if last and last[:2] == (doc, version) else self._load(doc)[0]

    def _report(self, progress: dql.Progress) -> None:
        self._progress = None if progress.finished else progress


def _revision(text: str, old: Written, new: Written) -> Answer:
    return {"text": revised(text, old, new), "written": new}


def _index(survey: Survey) -> None:
    with suppress(dql.Error):  # Queries are only slower without the index.
        survey.load()
    survey.close()


def _as_typed(selector: str) -> str:
    """Braces keep one that starts like a statement, as `select.size` does, a selector."""
    with suppress(dql.Error):
        if Typed(selector).text != selector:
            return selector
    return f"{{{selector}}}"
