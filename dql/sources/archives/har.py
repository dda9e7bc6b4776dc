"""HAR, a browser's log of its requests, read an entry at a time."""

from __future__ import annotations

import io
import re
from base64 import b64decode
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import ijson

from dql.sources.archives import attachments
from dql.sources.archives.member import Beside
from dql.sources.archives.revisits import UNRESOLVED, without_body
from dql.sources.asset import REDIRECTS, Held, Keep, may_be_asset
from dql.sources.compression import PIECE, stream_of
from dql.sources.document import CUT_SHORT, EMPTY_BODY, Document, Limits, Unreadable, too_large
from dql.sources.responses import Response, by_name, moment

_NOT_RECORDED = "its body was not recorded"
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)


def read_har(
    stream: io.BufferedReader[Any], limits: Limits, beside: Beside | None, keep: Keep | None = None
) -> Iterator[Document | str]:
    """With `keep`, it gives that the redirects and what may be assets, and makes no documents."""
    had: set[int] = set()  # The pages so far, by the hash of their address.
    if stream.peek(3).startswith(BOM_UTF8):
        stream.read(3)
    try:
        source = stream_of(_mended(stream)).raw  # Unbuffered, it hands over all that comes before any damage.
        for number, entry in enumerate(ijson.items(source, "log.entries.item"), 1):
            try:
                found = _entry(entry, limits, beside, keep)
            except (AttributeError, KeyError, TypeError, ValueError):
                found = Document(f"entry {number}", problem="it is no HAR entry")
            if isinstance(found, Document) and not found.skipped:
                had.add(hash(found.url))
            elif isinstance(found, Document) and found.skipped == UNRESOLVED and hash(found.url) in had:
                found = found._replace(skipped="revisit", error=None)
            yield found
    except (ijson.JSONError, ValueError) as error:
        raise Unreadable(CUT_SHORT if "premature EOF" in str(error) else "it is not valid JSON in UTF-8") from None


def _mended(stream: io.BufferedReader[Any]) -> Iterator[bytes]:
    """Browsers write half a surrogate pair as JSON allows, and ijson would give up on the rest of the file."""
    while piece := bytearray(stream.read1(PIECE)):
        while b"\\" in piece[-6:] and (more := stream.read(64)):  # Never stop inside an escape or a pair.
            piece += more
        whole = bytes(piece)
        yield _ESCAPE.sub(lambda found: found[1] or rb"\ufffd", whole) if _SURROGATE.search(whole) else whole


def _entry(entry: dict[str, Any], limits: Limits, beside: Beside | None, keep: Keep | None) -> Document | str:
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
    has_body = content.get("text") or content.get("_file")
    if response.status == 304:
        if not has_body:
            return without_body(response, _NOT_RECORDED)
        # The browser showed the 200 in its cache, and `content` describes that.
        response = response._replace(status=200, content_type=_cached_type(content, response))
    if keep:
        if response.status in REDIRECTS and (location := headers.get("location") or answer.get("redirectURL")):
            keep(Held(response, location=str(location)))
        elif has_body and may_be_asset(response):
            with suppress(Unreadable):
                keep(_held(response, _body(content, limits, beside)))
        return ""
    if not (has_body and response.has_use_for_body):
        found = response.entry()
        if isinstance(found, Document) and found.error == EMPTY_BODY and (content.get("size") or 0) > 0:
            return found._replace(error=_NOT_RECORDED)
        return found
    try:
        body = _body(content, limits, beside)
    except Unreadable as problem:
        return response.damaged(str(problem))
    if isinstance(body, bytes):
        found = response.entry(body)
    else:
        # The browser has decoded it. A byte-order mark outranks whatever else names an encoding.
        text = body.removeprefix("\ufeff")
        found = response.entry(text.encode("utf-8-sig", "replace") if text.strip() else b"")
        found = found if isinstance(found, str) else found._replace(charset="utf-8")
    if isinstance(found, Document) and found.size > limits.size:
        return response.damaged(too_large(limits))
    return found


def _held(response: Response, body: str | bytes) -> Held:
    if isinstance(body, bytes):
        return Held(response, body)
    decoded = response._replace(content_type=f"{response.media_type}; charset=utf-8")
    return Held(decoded, body.encode(errors="replace"))


def _cached_type(content: dict[str, Any], response: Response) -> str:
    cached = response._replace(content_type=content.get("mimeType") or "")
    return cached.content_type if "/" in cached.media_type != response.media_type else response.content_type


def _body(content: dict[str, Any], limits: Limits, beside: Beside | None) -> str | bytes:
    if not (text := content.get("text")):
        data = attachments.read(content["_file"], beside, limits)
        try:
            return data.decode()  # Playwright attaches as UTF-8 what it would have embedded as text.
        except UnicodeDecodeError:
            return data
    if not isinstance(text, str):
        raise TypeError
    try:
        return b64decode("".join(text.split()), validate=True) if content.get("encoding") == "base64" else text
    except ValueError:
        raise Unreadable("its base64 is corrupt") from None


def _asked_for_page(entry: dict[str, Any]) -> bool | None:
    request = entry["request"]
    if request.get("method") in ("HEAD", "OPTIONS"):
        return False
    headers = by_name((each["name"], str(each.get("value"))) for each in request.get("headers") or ())
    wanted = entry.get("_resourceType") or headers.get("sec-fetch-dest")
    return str(wanted).lower() == "document" if wanted else None
