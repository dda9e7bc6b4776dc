"""HAR, a browser's log of its requests, read an entry at a time."""

from __future__ import annotations

import io
import re
from base64 import b64decode
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Any

import ijson

from dql.sources.compression import PIECE, stream_of
from dql.sources.document import CUT_SHORT, EMPTY_BODY, Document, Limits, Unreadable, too_large
from dql.sources.responses import Response, by_name, moment

_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)


def read_har(stream: io.BufferedReader[Any], limits: Limits) -> Iterator[Document | str]:
    if stream.peek(3).startswith(BOM_UTF8):
        stream.read(3)
    try:
        source = stream_of(_mended(stream)).raw  # Unbuffered, it hands over all that comes before any damage.
        for number, entry in enumerate(ijson.items(source, "log.entries.item"), 1):
            try:
                yield _entry(entry, limits)
            except (AttributeError, KeyError, TypeError, ValueError):
                yield Document(f"entry {number}", problem="it is no HAR entry")
    except (ijson.JSONError, ValueError) as error:
        raise Unreadable(CUT_SHORT if "premature EOF" in str(error) else "it is not valid JSON in UTF-8") from None


def _mended(stream: io.BufferedReader[Any]) -> Iterator[bytes]:
    """Browsers write half a surrogate pair as JSON allows, and ijson would give up on the rest of the file."""
    while piece := bytearray(stream.read1(PIECE)):
        while b"\\" in piece[-6:] and (more := stream.read(64)):  # Never stop inside an escape or a pair.
            piece += more
        whole = bytes(piece)
        yield _ESCAPE.sub(lambda found: found[1] or rb"\ufffd", whole) if _SURROGATE.search(whole) else whole


def _entry(entry: dict[str, Any], limits: Limits) -> Document | str:
    answer = entry.get("response") or {}
    content = answer.get("content") or {}
    headers = by_name((each["name"], str(each.get("value"))) for each in answer.get("headers") or ())
    response = Response(
        str(entry["request"]["url"]),
        headers.get("content-type") or content.get("mimeType") or "",
        int(answer.get("status") or 0),
        moment(entry.get("startedDateTime") or ""),
        asked_for_page=_asked_for_page(entry),
    )
    text = content.get("text") or ""
    if not (text and response.has_use_for_body):
        found = response.entry()
        if isinstance(found, Document) and found.error == EMPTY_BODY and (content.get("size") or 0) > 0:
            return found._replace(error="its body was not recorded")
        return found
    if content.get("encoding") == "base64":
        try:
            found = response.entry(b64decode("".join(text.split()), validate=True))
        except ValueError:
            return response.damaged("its base64 is corrupt")
    else:
        # The browser has decoded it. A byte-order mark outranks whatever else names an encoding.
        found = response.entry(text.removeprefix("\ufeff").encode("utf-8-sig", "replace"))
        found = found if isinstance(found, str) else found._replace(charset="utf-8")
    if isinstance(found, Document) and found.size > limits.size:
        return response.damaged(too_large(limits))
    return found


def _asked_for_page(entry: dict[str, Any]) -> bool | None:
    request = entry["request"]
    if request.get("method") in ("HEAD", "OPTIONS"):
        return False
    headers = by_name((each["name"], str(each.get("value"))) for each in request.get("headers") or ())
    wanted = entry.get("_resourceType") or headers.get("sec-fetch-dest")
    return str(wanted).lower() == "document" if wanted else None
