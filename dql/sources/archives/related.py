"""What the files of one set are to each other: originals for a WARC's revisits, and attachments of a HAR."""

from __future__ import annotations

import hashlib
import os
import re
from contextlib import suppress
from functools import partial

from dql.sources.archives import attachments
from dql.sources.archives.archive import Archive
from dql.sources.corpus import Entry, Shelf
from dql.sources.document import Document
from dql.sources.signatures import extension_of

_BY_DIGEST = re.compile(r"([0-9a-f]{40})\.\w+")


def relate(names: list[str], entries: list[Entry], passed_over: set[str]) -> tuple[list[str], list[Entry]]:
    """The set less its HARs' attachments, with its archives told of each other. Updates `passed_over`."""
    hars = {each.path: each.name for each in entries if isinstance(each, Archive) and each.path and _is_har(each)}
    if hars and (len(hars) < len(entries) or passed_over):
        names, entries = _without_attachments(names, entries, hars, passed_over)
    Archive.join([each for each in entries if isinstance(each, Archive)])
    return names, entries


def _is_har(archive: Archive) -> bool:
    return extension_of(archive.name) == "har"


def _without_attachments(
    names: list[str], entries: list[Entry], hars: dict[str, str], passed_over: set[str]
) -> tuple[list[str], list[Entry]]:
    attached = {
        real
        for har, name in hars.items()
        for below in attachments.named_in(name, partial(attachments.open_beside, har, os.path.basename(har)))
        if (real := attachments.path_beside(har, below)) and real not in hars
    }
    if not attached:
        return names, entries
    passed_over -= attached
    folders = set(map(os.path.dirname, attached))
    kept = []
    for name, entry in zip(names, entries, strict=True):
        path = _path(name, entry)
        if path in attached:
            continue
        if path and os.path.dirname(path) in folders and _is_left_behind(path):
            passed_over.add(path)
        else:
            kept.append((name, entry))
    return [name for name, _ in kept], [entry for _, entry in kept]


def _path(name: str, entry: Entry) -> str | None:
    document = entry.document(name, 0, 0) if isinstance(entry, Shelf) else entry
    return document.path if isinstance(document, Document | Archive) else None


def _is_left_behind(path: str) -> bool:
    """Recording again replaces the HAR and leaves its old attachments, each named by its content's SHA-1."""
    if named := _BY_DIGEST.fullmatch(os.path.basename(path)):
        with suppress(OSError), open(path, "rb") as file:
            return hashlib.file_digest(file, "sha1").hexdigest() == named[1]
    return False
