"""The file in which `dql fetch` says where the pages of a folder came from. docs/fetching.md has the format."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from dql.language.errors import Error
from dql.sources.container import Container
from dql.sources.document import Document
from dql.sources.files import MANIFEST
from dql.sources.responses import LONGEST_BLANK, Response, timestamp
from dql.util.text import os_cause

_FORMAT = "dql-fetch"
_VERSIONS = (1, 2)  # In 2 a line may stand for what is no page, which a reader of 1 would take for one.
HEADING = json.dumps({"format": _FORMAT, "version": 1}).encode() + b"\n"


class _NoPage(Container):
    """A saved response that is no page. As a container it is never indexed, and counts as a crawl's would."""

    is_single = True

    def __init__(self, document: Document) -> None:
        self.name, self.size, self._document = document.name, document.size, document

    def documents(self, passed_over: Counter[str]) -> Iterator[Document]:
        yield self._document


class Manifest:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._responses = _load(os.path.join(folder, MANIFEST))

    def describe(self, document: Document) -> Document | Container:
        name = os.path.basename(document.path or "")
        response = self._responses.get(name)
        if not response:
            return document
        document = response.describe(document)
        if document.problem or not (reason := reason_to_pass(response, document.path or "", document.size)):
            return document
        document = response.as_no_page(document, reason)
        if document.problem:
            return document
        if name != self._latest.get(response.requested):
            document = document._replace(error=None, status=None)  # It no longer bears on any verdict.
        return _NoPage(document)

    @cached_property
    def _latest(self) -> dict[str | None, str]:
        """Each URL's last snapshot. The lines tell their order, which times of whole seconds cannot."""
        present = (name for name in self._responses if os.path.exists(os.path.join(self._folder, name)))
        return {self._responses[name].requested: name for name in present}


def reason_to_pass(response: Response, path: str, size: int) -> str | None:
    """Why that file is no page. Only one that is small enough to be blank is opened."""
    if size <= LONGEST_BLANK:
        with suppress(OSError), open(path, "rb") as file:
            return response.reason_to_pass(file.read())
    return response.reason_to_pass()


def line_for(file: str, response: Response) -> bytes:
    fields = {
        "file": file,
        "requested": response.requested,
        "url": response.url,
        "status": response.status,
        "fetched": timestamp(response.fetched),
        "content_type": response.content_type,
    }
    return json.dumps(fields).encode() + b"\n"


def parse(lines: Iterable[bytes], path: str) -> dict[str, Response]:
    """By file name. A last line with no end was cut short by a kill, before its page was put in place."""
    entries: dict[str, Response] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            if number == 1:
                _check_heading(fields, path)
            else:
                entries.pop(fields["file"], None)
                entries[fields["file"]] = _entry(fields)
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
            if line.endswith(b"\n"):
                hint = "mend that line, or delete the file to read the pages without their addresses"
                raise Error(f"line {number} of {path} is damaged", None, hint) from None
    return entries


def _load(path: str) -> dict[str, Response]:
    if not os.path.isfile(path):
        return {}
    try:
        with open(path, "rb") as file:
            return parse(file, path)
    except OSError as error:
        raise Error(f"cannot read {path}: {os_cause(error)}") from None


def _check_heading(fields: dict[str, Any], path: str) -> None:
    if fields["format"] != _FORMAT:
        raise ValueError
    if fields["version"] not in _VERSIONS:
        message = f"{path} is of version {fields['version']}, and this DQL reads up to version {_VERSIONS[-1]}"
        raise Error(message, None, "upgrade DQL")


def _entry(fields: dict[str, Any]) -> Response:
    requested, url, content_type = (str.encode(fields[key]).decode() for key in ("requested", "url", "content_type"))
    moment = datetime.fromisoformat(fields["fetched"])
    fetched = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).replace(tzinfo=None)
    if fields["status"] not in range(100, 1000):
        raise ValueError
    return Response(url, content_type, int(fields["status"]), fetched, requested=requested)
