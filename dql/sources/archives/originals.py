"""Finds the originals of revisits among a set's archives. What it learns goes to a temporary file, not to memory."""

from __future__ import annotations

import pickle
import sqlite3
import threading
import weakref
from collections.abc import Callable, Sequence
from hashlib import blake2b

from dql.sources.archives.capture import Capture, WantsBody
from dql.sources.archives.revisits import Reference, digest_of, keys, needs_original, references

# Reads one archive, and gives the second function each capture until that returns False.
Walk = Callable[[WantsBody, Callable[[Capture], bool]], None]

_LATEST = "ORDER BY time DESC, archive DESC, rowid DESC LIMIT 1"
_TABLES = """
CREATE TABLE held (key BLOB, archive INTEGER, time TEXT, digest TEXT, mark BLOB);
CREATE INDEX held_in_set ON held (key, time, archive);
CREATE INDEX held_in_archive ON held (key, archive, time);
CREATE TABLE revisits (archive INTEGER, capture BLOB);
CREATE TABLE wanted (archive INTEGER, mark BLOB, PRIMARY KEY (archive, mark)) WITHOUT ROWID;
CREATE TABLE originals (mark BLOB PRIMARY KEY, capture BLOB);
"""


class Originals:
    """A packed archive can only be read from its start, so one reading lists its records and another copies out
    all that revisits want. The other archives are listed only when a revisit's own lacks its original.
    """

    def __init__(self, archives: Sequence[Walk]) -> None:
        self._archives = archives
        self._listed: set[int] = set()
        self._lock = threading.Lock()  # A cluster's worker may have several threads.
        self._db = sqlite3.connect("", check_same_thread=False)  # With no name, it goes when the process does.
        weakref.finalize(self, self._db.close)
        self._db.executescript(_TABLES)

    def find(self, revisit: Capture, archive: int) -> Capture | None:
        with self._lock:
            try:
                self._list([archive])
                if not (place := self._place(revisit, archive)):
                    self._list(range(len(self._archives)))
                    place = self._place(revisit, archive)
                return place and (self._kept(place[1]) or self._copied(*place))
            except sqlite3.Error as error:
                return revisit._replace(problem=f"a temporary file for its original cannot be written ({error})")

    def _list(self, archives: Sequence[int]) -> None:
        if len(self._listed) == len(self._archives) or not (new := sorted(set(archives) - self._listed)):
            return
        before = self._listed
        try:
            with self._db:
                for archive in new:
                    self._list_one(archive)
                self._listed = before | set(new)
                self._want_originals()
        except BaseException:
            self._listed = before
            raise

    def _list_one(self, archive: int) -> None:
        count = 0

        def note(capture: Capture) -> bool:
            nonlocal count
            if not capture.is_revisit:
                row = archive, _time(capture), digest_of(capture), _mark(archive, count, capture)
                rows = [(_short(key), *row) for key in keys(capture)]
                self._db.executemany("INSERT INTO held VALUES (?, ?, ?, ?, ?)", rows)
            elif needs_original(capture):
                self._db.execute("INSERT INTO revisits VALUES (?, ?)", (archive, pickle.dumps(capture)))
            count += 1
            return True

        self._archives[archive](lambda _: False, note)

    def _want_originals(self) -> None:
        """Those of all the revisits met so far, so that one reading of an archive serves them all."""
        following = "SELECT rowid, archive, capture FROM revisits WHERE rowid > ? ORDER BY rowid LIMIT 1"
        number = 0
        while row := self._db.execute(following, (number,)).fetchone():
            number, archive, capture = row
            if place := self._place(pickle.loads(capture), archive):
                self._db.execute("DELETE FROM revisits WHERE rowid = ?", (number,))
                if not self._db.execute("SELECT 1 FROM originals WHERE mark = ?", place[1:]).fetchone():
                    self._db.execute("INSERT OR IGNORE INTO wanted VALUES (?, ?)", place)

    def _place(self, revisit: Capture, archive: int) -> tuple[int, bytes] | None:
        """The original's archive and mark. The answer, once there is one, does not depend on what was listed when."""
        named = references(revisit)
        tries: list[tuple[Reference, int | None]] = [(each, archive) for each in named]
        if len(self._listed) == len(self._archives):
            tries += [(each, None) for each in named if each.reach != "archive"]
        return next(filter(None, (self._match(revisit, *each) for each in tries)), None)

    def _match(self, revisit: Capture, reference: Reference, archive: int | None) -> tuple[int, bytes] | None:
        conditions, values = ["key = ?"], list[object]([_short(reference.key)])
        if archive is not None:
            conditions.append("archive = ?")
            values.append(archive)
        if reference.reach != "any" and revisit.response.fetched:
            conditions.append("time <= ?")
            values.append(_time(revisit))
        if not reference.is_sure and (digest := digest_of(revisit)):  # Another digest means another version.
            conditions.append("(digest = ? OR instr(digest, ?) <> 1)")
            values += [digest, digest.partition(":")[0] + ":"]
        query = f"SELECT archive, mark FROM held WHERE {' AND '.join(conditions)} {_LATEST}"
        place: tuple[int, bytes] | None = self._db.execute(query, values).fetchone()
        return place

    def _copied(self, archive: int, mark: bytes) -> Capture | None:
        count = 0

        def is_wanted(capture: Capture) -> bool:
            place = archive, _mark(archive, count, capture)
            return bool(self._db.execute("SELECT 1 FROM wanted WHERE archive = ? AND mark = ?", place).fetchone())

        def keep(capture: Capture) -> bool:
            nonlocal count
            found = _mark(archive, count, capture)
            count += 1
            if self._db.execute("DELETE FROM wanted WHERE archive = ? AND mark = ?", (archive, found)).rowcount:
                self._db.execute("INSERT INTO originals VALUES (?, ?)", (found, pickle.dumps(capture)))
            return bool(self._db.execute("SELECT 1 FROM wanted WHERE archive = ?", (archive,)).fetchone())

        with self._db:
            self._db.execute("INSERT OR IGNORE INTO wanted VALUES (?, ?)", (archive, mark))
            self._archives[archive](is_wanted, keep)
        return self._kept(mark)

    def _kept(self, mark: bytes) -> Capture | None:
        row = self._db.execute("SELECT capture FROM originals WHERE mark = ?", (mark,)).fetchone()
        return pickle.loads(row[0]) if row else None


def _mark(archive: int, number: int, capture: Capture) -> bytes:
    """Tells a record from all others, and from what takes its place if the file is rewritten meanwhile."""
    return _short(repr((archive, number, capture.fields)))


def _short(key: str) -> bytes:
    return blake2b(key.encode(errors="replace"), digest_size=16).digest()


def _time(capture: Capture) -> str:
    return capture.response.fetched.isoformat() if capture.response.fetched else ""
