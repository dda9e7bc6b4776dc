"""The file in which `dql fetch` says where the pages of a folder came from. docs/fetching.md has the format."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from dql.language.errors import Error, os_cause
from dql.sources.document import Document
from dql.sources.responses import Response, timestamp

NAME = ".dql-manifest.jsonl"
_FORMAT, _VERSION = "dql-fetch", 1
HEADING = json.dumps({"format": _FORMAT, "version": _VERSION}).encode() + b"\n"


class Manifests:
    """Looks once in each folder."""

    def __init__(self) -> None:
        self._folders: dict[str, dict[str, Response]] = {}

    def describe(self, document: Document) -> Document:
        folder, _, name = (document.path or "").rpartition(os.sep)
        if folder not in self._folders:
            self._folders[folder] = _load(folder + os.sep + NAME)
        response = self._folders[folder].get(name)
        return response.describe(document) if response else document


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
    entries = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            if number == 1:
                _check_heading(fields, path)
            else:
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
    if fields["version"] != _VERSION:
        message = f"{path} is of version {fields['version']}, and this DQL reads version {_VERSION}"
        raise Error(message, None, "upgrade DQL")


def _entry(fields: dict[str, Any]) -> Response:
    requested, url, content_type = (str.encode(fields[key]).decode() for key in ("requested", "url", "content_type"))
    moment = datetime.fromisoformat(fields["fetched"])
    fetched = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).replace(tzinfo=None)
    if fields["status"] not in range(100, 1000):
        raise ValueError
    return Response(url, content_type, int(fields["status"]), fetched, requested=requested)
