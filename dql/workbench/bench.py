"""What the page can ask for. Each answer is plain data."""

from __future__ import annotations

import io
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from typing import IO, Any

import dql
from dql.api.survey import Survey
from dql.interactive.sanitizing import SanitizedPage
from dql.language import printer, syntax
from dql.output.writer import Writer
from dql.util.text import clipped
from dql.workbench.copies import copies
from dql.workbench.spread import Spread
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

            self._querying = session(page_cache=options.get("page_cache"))
            self._learning, self._exporting = session(), session()
            self._showing, self._marking = session(jobs=1, cluster=None), session(jobs=1, cluster=None)
            self._showing.names()  # No documents is an error before any address is printed.
            survey = self._querying.survey()
            stack.callback(survey.close)
            self.close = stack.pop_all().close
        self._last_shown: tuple[str, SanitizedPage] | None = None
        self._indexer = threading.Thread(target=_index, args=[survey])
        self._indexer.start()

    def corpus(self) -> Answer:
        return {"use": printer.unparse(self._showing.use, broken=False), "names": self._showing.names()}

    def status(self) -> Answer:
        return {"isIndexing": self._indexer.is_alive()}

    def rows(self, text: str, start: int) -> Answer:
        typed = Typed(text)
        with self._querying.superseding(), typed.located():
            return table(self._querying, typed.select, start)

    def spread(self, text: str) -> Answer:
        typed, session = Typed(text), self._querying
        with session.superseding(), typed.located():
            spread = Spread(session, typed.select)
            outcome = session.check(text).assertions[0] if isinstance(typed.statement, syntax.Assert) else None
            plan = [line for (line,) in session.query(text)] if isinstance(typed.statement, syntax.Explain) else []
        failing = {failure.doc for failure in outcome.failures if failure.doc} if outcome else set()
        return {
            "unit": spread.unit,
            "bars": spread.bars(),
            "documents": spread.documents(failing),
            "total": sum(spread.counts.values()),
            "verdict": outcome and {"status": outcome.status, "headline": outcome.headline},
            "notes": spread.notes + plan,
            "copies": copies(session, typed, spread),
        }

    def stop(self) -> Answer:
        with self._querying.superseding(), self._marking.superseding():
            return {}

    def download(self, text: str, format_: str, file: IO[bytes]) -> None:
        typed, written = Typed(text), io.TextIOWrapper(file, "utf-8", "replace", newline="")
        with self._exporting.superseding(), typed.located():
            Writer(written, format_).write(stream := self._exporting.select(typed.select))
        if stream.log.read_nothing:
            raise dql.Error("no document could be read", None, stream.errors[0].message)
        written.detach()

    def page(self, doc: str) -> Answer:
        with self._showing.superseding():
            sanitized = self._showing.sanitized(doc)
            self._last_shown = doc, sanitized
            nodes = list(islice(sanitized, _MOST_NODES))
        return {"nodes": nodes, "isQuirks": sanitized.is_quirks, "isCut": len(nodes) == _MOST_NODES}

    def marks(self, text: str, doc: str, start: int) -> Answer:
        typed, session = Typed(text), self._marking
        with session.superseding(), typed.located():
            marks = [mark._asdict() for mark in session.marks(typed.select, doc)]
            return {"marks": marks, "table": table(session, typed.select, start, doc)}

    def node(self, doc: str, number: int) -> Answer:
        sanitized = self._sanitized(doc)
        return {"text": sanitized.node(number).text, "lineage": sanitized.lineage(number)}

    def selectors(self, doc: str, number: int) -> Answer:
        path = self._sanitized(doc).node(number).path
        with self._learning.superseding():
            ranked = dql.rank_selectors(None, doc, path, session=self._learning)
        return {"selectors": [each._asdict() | {"typed": _as_typed(each.selector)} for each in ranked]}

    def strings(self, doc: str) -> Answer:
        sanitized = self._sanitized(doc)
        found = dql.page_strings(None, doc, session=self._showing)
        return {"strings": [{"text": text, "number": sanitized.number(path)} for text, path in found]}

    def subtree(self, doc: str, strings: list[str]) -> Answer:
        sanitized = self._sanitized(doc)
        text, path = dql.smallest_subtree(None, doc, strings, session=self._showing)
        return {"text": clipped(text, 200), "number": sanitized.number(path)}

    def essence(self, doc: str, strings: list[str]) -> Answer:
        with self._learning.superseding():
            self._learning.require(doc)
            return _lesson(dql.learn_essence(None, doc, strings, session=self._learning))

    def record(self, examples: dict[str, Any], repeats: bool) -> Answer:
        learn = dql.learn_records if repeats else dql.learn_fields
        with self._learning.superseding():
            for doc in examples:
                self._learning.require(doc)
            return _lesson(learn(None, examples, session=self._learning))

    def _sanitized(self, doc: str) -> SanitizedPage:
        """The one on show, if it can be, as numbers mean nothing in a file that has changed since."""
        last = self._last_shown
        return last[1] if last and last[0] == doc else self._showing.sanitized(doc)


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


def _lesson(learnt: dql.Learnt) -> Answer:
    return {
        "query": learnt.query,
        "fields": [field._asdict() for field in learnt.fields],
        "doubts": [doubt._asdict() for doubt in learnt.label_next],
        "notes": learnt.notes,
    }
