"""What a revisit record stands for, and the keys by which it names its original."""

from __future__ import annotations

import hashlib
import re
from base64 import b32decode
from contextlib import suppress
from typing import Literal, NamedTuple

from dql.sources.archives.capture import Capture, address
from dql.sources.document import Document
from dql.sources.responses import Response, moment

UNRESOLVED = "unresolved revisit"
_NO_ORIGINAL = "it is a revisit, and its original was not found; add the WARC that holds it to the set"
_OF_NOTHING = {f"{name}:{hashlib.new(name, usedforsecurity=False).hexdigest()}" for name in ("md5", "sha1", "sha256")}


class Reference(NamedTuple):
    key: str
    # Where a match counts: anywhere, in a capture that is no later, or in such a capture of the same archive.
    reach: Literal["any", "earlier", "archive"] = "any"
    is_sure: bool = False  # It names one record or one payload.


def needs_original(revisit: Capture) -> bool:
    response = _as_stated(revisit)
    return response.has_use_for_body and (bool(response.media_type) or response.is_for_page)


def revisited(revisit: Capture, original: Capture | None) -> Document | str:
    """The revisit's own address, time and headers, with the original's body."""
    response = _as_stated(revisit)
    if original is None:
        if response.reason_to_pass() in ("redirect", "error"):
            return response.entry()
        return without_body(response, _NO_ORIGINAL)
    # The body is packed as it was then. A browser keeps the type too, whatever a 304 says.
    response = response._replace(content_encoding=original.response.content_encoding)
    if _is_not_modified(revisit) or not response.content_type:
        response = response._replace(content_type=original.response.content_type)
    if revisit.response.status is None:
        response = response._replace(status=original.response.status)
    problem = original.problem and f"it is a revisit of {original.response.url}, and {original.problem}"
    return original._replace(response=response, problem=problem).entry()


def without_body(response: Response, cause: str) -> Document | str:
    """A revisit whose body is nowhere. If it is a page's, that page was never seen, which an assertion must know."""
    response = response._replace(status=200) if response.status == 304 else response
    if response.is_for_page:
        return response.document()._replace(skipped=UNRESOLVED, error=cause)
    return response.document()._replace(skipped="revisit")


def references(revisit: Capture) -> list[Reference]:
    """The surest first."""
    fields, headers, url = revisit.fields, revisit.headers, revisit.response.url
    found = []
    if record := fields.get("warc-refers-to"):
        found.append(Reference(f"id {address(record)}", is_sure=True))
    if digest := digest_of(revisit):
        found.append(Reference(f"digest {digest}", is_sure=True))
    if date := fields.get("warc-refers-to-date"):
        found.append(Reference(_dated(address(fields.get("warc-refers-to-target-uri", url)), date)))
    if _is_not_modified(revisit):
        if tag := fields.get("warc-etag") or headers.get("etag"):
            found.append(Reference(_tagged(url, tag), "earlier"))
        elif modified := fields.get("warc-last-modified") or headers.get("last-modified"):
            found.append(Reference(f"modified {url} {modified}", "earlier"))
        elif not found:  # Another archive's capture may be out of date, with the right one not in the set.
            found.append(Reference(f"url {url}", "archive"))
    return found


def keys(original: Capture) -> list[str]:
    """Each that a revisit could name it by."""
    fields, headers, url = original.fields, original.headers, original.response.url
    found = []
    if record := fields.get("warc-record-id"):
        found.append(f"id {address(record)}")
    if digest := digest_of(original):
        found.append(f"digest {digest}")
    # An address may have been redirected or refused in the same second, or under the same validators.
    if original.response.status in (None, 200):
        found += [_dated(url, fields.get("warc-date", "")), f"url {url}"]
        if tag := headers.get("etag"):
            found.append(_tagged(url, tag))
        if modified := headers.get("last-modified"):
            found.append(f"modified {url} {modified}")
    return found


def digest_of(capture: Capture) -> str:
    """The payload's, in one spelling: writers differ in case, and in base 16 or 32."""
    algorithm, _, value = capture.fields.get("warc-payload-digest", "").lower().rpartition(":")
    value = value.rstrip("=")
    if not re.fullmatch("[0-9a-f]*", value):
        with suppress(ValueError):
            value = b32decode(value + "=" * (-len(value) % 8), casefold=True).hex()
    digest = f"{algorithm.replace('-', '')}:{value}" if value else ""
    return "" if digest in _OF_NOTHING and _is_not_modified(capture) else digest  # That is of the 304's own body.


def _is_not_modified(revisit: Capture) -> bool:
    return revisit.response.status == 304 or revisit.fields.get("warc-profile", "").endswith("server-not-modified")


def _as_stated(revisit: Capture) -> Response:
    """A browser shows a 304 as the 200 that it confirms."""
    return revisit.response._replace(status=200) if revisit.response.status in (None, 304) else revisit.response


def _dated(url: str, date: str) -> str:
    time = moment(date)
    return f"date {url} {time.replace(microsecond=0) if time else date}"


def _tagged(url: str, tag: str) -> str:
    return f"etag {url} " + tag.removeprefix("W/").strip('"')
