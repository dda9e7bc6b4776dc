"""Keeps the survey of the current corpus loaded, without ever making the prompt wait."""

from __future__ import annotations

import threading
import time
from collections.abc import Mapping

import dql
from dql.api.survey import Survey
from dql.api.workspace import Scope
from dql.interactive.explorer import Explorer
from dql.util.text import plural

# A refresh looks at every file, which is too much to do after every statement.
_SHORTEST_REST = 10  # Seconds.
_REST_PER_SECOND_OF_WORK = 20


class Surveyor:
    def __init__(self, session: dql.Session) -> None:
        self._session = session
        self._scope: Scope | None = None
        self._loader: _Loader | None = None

    @property
    def names(self) -> Mapping[str, Mapping[str, float]]:
        return self._loader.names if self._loader else {}

    @property
    def status(self) -> str:
        return self._loader.status if self._loader else ""

    def follow(self) -> None:
        """Catch up with the session's documents and engine."""
        if (scope := Explorer(self._session).scope) != self._scope:
            self.close()
            self._scope = scope
            self._loader = _Loader(self._session.survey()) if scope.documents else None
        elif self._loader and self._loader.idle.is_set() and time.monotonic() > self._loader.rests_until:
            self._loader.start()

    def fresh(self) -> Survey:
        """Wait for a survey of the files as they are now. Ctrl-C ends the wait, and the load goes on."""
        if Explorer(self._session).scope != self._scope:
            self.follow()
        loader = self._loader = self._loader or _Loader(self._session.survey())
        loader.idle.wait()
        loader.start()
        loader.idle.wait()
        if loader.problem:
            raise loader.problem
        return loader.survey

    def close(self) -> None:
        loader, self._loader = self._loader, None
        if loader:
            loader.survey.close()


class _Loader:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.names: Mapping[str, Mapping[str, float]] = {}
        self.status = "indexing…"
        self.problem: Exception | None = None
        self.rests_until = 0.0
        self.idle = threading.Event()
        self.start()

    def start(self) -> None:
        self.idle.clear()
        threading.Thread(target=self._load).start()

    def _load(self) -> None:
        began = time.monotonic()
        try:
            self.survey.load()
            self.names, self.problem = self.survey.names, None
            self.status = plural(self.survey.documents, "document")
        except Exception as problem:  # Printed here, it would tear the prompt.
            self.problem, self.status = problem, "not indexed; .outline says why"
        finally:
            ended = time.monotonic()
            self.rests_until = ended + max(_SHORTEST_REST, (ended - began) * _REST_PER_SECOND_OF_WORK)
            self.idle.set()
