"""Saves pages as ordinary files, beside a manifest."""

from __future__ import annotations

import hashlib
import os
import re
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from dql.net.collect.target import Snapshot, Target
from dql.sources import manifest
from dql.sources.files import MANIFEST
from dql.sources.responses import Response


class Folder(Target):
    def __init__(self, path: str) -> None:
        self._folder = Path(path)
        self._draft = self._folder / ".dql-draft"
        super().__init__(os.path.join(path, MANIFEST))

    def save(self, response: Response, body: bytes) -> None:
        """The page gets its name last, so that it is never seen in part or without its entry."""
        stem, extension = _stem(response.requested or response.url), ".xml" if response.is_xml else ".html"
        names = (f"{stem}{f'_{n}' if n > 1 else ''}{extension}" for n in count(1))
        name = next(name for name in names if not os.path.lexists(self._folder / name))
        if response.reason_to_pass(body):
            self._raise_version()
        try:
            with open(self._draft, "xb") as draft:
                draft.write(body)
                draft.flush()
                os.fsync(draft.fileno())
            self._append(manifest.line_for(name, response))
            self._draft.rename(self._folder / name)
        finally:
            self._draft.unlink(missing_ok=True)

    def _raise_version(self) -> None:
        """Only now, so that a folder of pages alone stays open to older readers. One byte changes."""
        with open(self._folder / MANIFEST, "r+b") as file:
            if found := re.search(rb'"version"\s*:\s*1\b', file.readline()):
                file.seek(found.end() - 1)
                file.write(b"2")
                file.flush()
                os.fsync(file.fileno())

    def _resume(self, path: str) -> None:
        self._file.seek(0)
        written = self._file.readall()
        whole = written[: written.rfind(b"\n") + 1]
        entries = manifest.parse(whole.splitlines(keepends=True), path)
        if manifest.parse(written.splitlines(keepends=True), path) != entries:
            self._append(b"\n")  # The last entry lacks only that, as after an editor.
            return self._resume(path)
        self._file.truncate(len(whole))
        if not whole:
            self._append(manifest.HEADING)
        self._draft.unlink(missing_ok=True)
        present = set(os.listdir(self._folder))
        for name, response in entries.items():
            if name in present and (file := self._folder / name).is_file():
                reason = manifest.reason_to_pass(response, str(file), file.stat().st_size)
                self.snapshots.append(Snapshot(response, reason, file.read_bytes))
        return None


def _stem(url: str) -> str:
    """The URL's words, for people, and its digest, for URLs that share their words or differ only in case."""
    words = re.sub(r"[^\w.]+|\.{2,}", "-", unquote(url.partition("://")[2]))
    short = re.sub(r"\.html?$", "", words).encode()[:100].decode(errors="ignore").strip("-.")
    return f"{short or 'page'}-{hashlib.sha256(url.encode()).hexdigest()[:8]}"
