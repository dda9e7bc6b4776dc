"""Where packs are kept. It is only a cache: whatever goes wrong with it, the pages are parsed instead.

Packs appear by rename and are opened read-only, so any number of processes can share them. They know a
file by its signature alone, so a changed file is simply one that no pack has.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

from dql.dom.page import ReadOptions
from dql.sources.corpus import Corpus
from dql.util.cache import cache_folder
from dql.util.interruption import watch
from dql.util.text import sql_string

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

    from dql.index.pack import Pack, PackBuilder
    from dql.index.pattern import Pattern

_FORMAT = 3  # Raise it when packs change, or the trees that they describe.
_PARSERS = {"browser": ("turbohtml",), "lxml": ("lxml", "parsel")}
_DECODERS = ("w3lib", "frostwork")
_ABANDONED = 3600  # Seconds after which an unfinished pack's builder must be gone.


class Damaged(Exception):
    """A pack could not be read. It has been removed."""


class Coverage:
    """Where the packs have each document of a corpus: `slots` is -1 for those that they lack."""

    def __init__(self, store: Store, packs: dict[Path, Pack], corpus: Corpus) -> None:
        self._store = store
        self._corpus = corpus
        self.packs = packs

    @cached_property
    def slots(self) -> list[int]:
        """Late, as workers may still be looking at the files while the packs are counted."""
        return list(map(self._store.slots(self.packs).get, self._corpus.signatures, repeat(-1)))

    @cached_property
    def missing(self) -> list[int]:
        return [place for place, slot in enumerate(self.slots) if slot < 0] if -1 in self.slots else []

    def count(self, pattern: Pattern) -> list[int]:
        """For each document of the corpus; 0 for a missing one."""
        counts: list[int] = []
        for path, pack in self.packs.items():
            with self._store.guarding(path):
                counts += pack.count(pattern)
        counts.append(0)
        return list(map(counts.__getitem__, self.slots))

    def documents(self) -> Iterator[tuple[Path, Pack, list[int]]]:
        """Each pack, with the numbers in it of the corpus's documents."""
        used, start = set(self.slots), 0
        for path, pack in self.packs.items():
            yield path, pack, [number for number in range(len(pack.signatures)) if start + number in used]
            start += len(pack.signatures)


class Store:
    def __init__(self) -> None:
        self._open: dict[Path, Pack] = {}
        self._slots: tuple[list[Pack], dict[int, int]] = ([], {})

    @cached_property
    def connection(self) -> Connection:
        """Apart from the user's, whose tables and settings are none of the index's business."""
        import duckdb

        connection = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
        connection.execute("SET enable_progress_bar = false")
        watch(connection)
        return connection

    def close(self) -> None:
        self._open.clear()
        if connection := vars(self).pop("connection", None):
            connection.close()

    def find(self, folders: Sequence[str], read_options: ReadOptions) -> list[Path]:
        """The packs that may hold documents from these folders."""
        files = []
        for shelf, roots in _shelves():
            if _overlap(roots, folders):
                with suppress(OSError):
                    files += sorted(shelf.glob(f"{_key(read_options)}-*.pack"))
        return files

    def cover(self, files: list[Path], corpus: Corpus) -> Coverage:
        from dql.index.pack import Pack

        for gone in self._open.keys() - set(files):
            self.connection.execute(f"DETACH {self._open.pop(gone).database}")
        for file in files:
            if file not in self._open:
                try:
                    with self.guarding(file):
                        name = f"pack_{os.urandom(8).hex()}"
                        self.connection.execute(f"ATTACH {sql_string(str(file))} AS {name} (TYPE duckdb, READ_ONLY)")
                        self._open[file] = Pack(self.connection, name)
                except Damaged:
                    return self.cover([other for other in files if other != file], corpus)
        return Coverage(self, {file: self._open[file] for file in files}, corpus)

    def slots(self, packs: dict[Path, Pack]) -> dict[int, int]:
        if self._slots[0] != list(packs.values()):
            signatures = [signature for pack in packs.values() for signature in pack.signatures]
            self._slots = list(packs.values()), dict(zip(signatures, range(len(signatures)), strict=True))
        return self._slots[1]

    @contextmanager
    def guarding(self, file: Path) -> Iterator[None]:
        """DuckDB checks every block that it reads against its checksum."""
        import duckdb

        try:
            yield
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except duckdb.Error:
            self.close()
            remove(file)
            raise Damaged from None

    def write(self, builder: PackBuilder, shelf: Path, read_options: ReadOptions) -> Path:
        """Raises OSError where the cache folder is full or forbidden."""
        import duckdb

        name = f"{_key(read_options)}-{time.time_ns():x}{os.urandom(4).hex()}"
        draft = shelf / f"{name}.draft"
        try:
            # These are the smallest blocks in which DuckDB packs bits.
            self.connection.execute(
                f"ATTACH {sql_string(str(draft))} AS draft (BLOCK_SIZE 32768, STORAGE_VERSION 'latest')"
            )
            builder.write(self.connection, "draft")
            self.connection.execute("CHECKPOINT draft; DETACH draft")
            return draft.rename(shelf / f"{name}.pack")
        except duckdb.Error as error:
            self.close()
            raise KeyboardInterrupt if isinstance(error, duckdb.InterruptException) else OSError(str(error)) from None
        finally:
            for leftover in shelf.glob(f"{name}.draft*"):
                remove(leftover)


def make_shelf(folders: Sequence[str], name: str) -> Path:
    """The folder for one set of documents' packs. Making one also clears away what can no longer be of use."""
    for shelf, roots in _shelves():
        if not any(map(os.path.exists, roots)):
            shutil.rmtree(shelf, ignore_errors=True)
        for draft in shelf.glob("*.draft*"):
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime > _ABANDONED:
                    draft.unlink()
    listed = b"\0".join(map(os.fsencode, folders))
    shelf = cache_folder() / "index" / hashlib.sha256(listed + os.fsencode(name)).hexdigest()[:16]
    shelf.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # Ids and classes of private pages are private.
    shelf.mkdir(exist_ok=True)
    (shelf / "folders").write_bytes(listed)
    return shelf


def drop(folders: Sequence[str]) -> int:
    """Remove all that is kept for anything in or above these folders. Returns the bytes freed."""
    freed = 0
    for shelf, roots in _shelves():
        if _overlap(roots, folders):
            freed += size_of(list(shelf.glob("*.pack")))
            shutil.rmtree(shelf, ignore_errors=True)
    return freed


def size_of(files: Sequence[Path]) -> int:
    size = 0
    for file in files:
        with suppress(OSError):
            size += file.stat().st_size
    return size


def remove(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


def _shelves() -> Iterator[tuple[Path, list[str]]]:
    if os.name == "nt":  # Windows keeps no time of last change that a program cannot set back.
        return
    with suppress(OSError):
        for shelf in sorted((cache_folder() / "index").iterdir()):
            with suppress(OSError):
                yield shelf, [os.fsdecode(root) for root in (shelf / "folders").read_bytes().split(b"\0")]


def _overlap(roots: Iterable[str], folders: Sequence[str]) -> bool:
    return any(_encloses(root, folder) or _encloses(folder, root) for root in roots for folder in folders)


def _encloses(outer: str, inner: str) -> bool:
    return os.path.join(inner, "").startswith(os.path.join(outer, ""))


@cache
def _key(read_options: ReadOptions) -> str:
    """Everything but the file itself that decides which tree it gives."""
    from importlib.metadata import version

    versions = [version(name) for name in ("html-dql", *_DECODERS, *_PARSERS[read_options.engine])]
    described = (_FORMAT, versions, read_options.engine, read_options.encoding, read_options.limits.size)
    return hashlib.sha256(repr(described).encode()).hexdigest()[:12]
