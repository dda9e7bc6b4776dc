"""A style sheet, picture or font. Nothing else passes for one, so a page cannot draw other files into itself."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from dql.sources.compression import coding_shown
from dql.sources.document import Limits, Unreadable, read
from dql.sources.responses import Response
from dql.sources.signatures import HEAD, extension_of, is_binary

LARGEST = 8 << 20  # In bytes, once unpacked.
REDIRECTS = (301, 302, 303, 307, 308)
SHEET = "text/css"
PERHAPS_SHEET = "text/plain"  # Nothing says what it is, as with the `css2` that a browser saves from a font service.

# https://mimesniff.spec.whatwg.org/#image-type-pattern-matching-algorithm, and the fonts that follow it.
_SIGNATURES = {
    media_type: re.compile(signature, re.DOTALL)
    for media_type, signature in {
        "image/png": rb"\x89PNG\r\n\x1a\n",
        "image/jpeg": rb"\xff\xd8\xff",
        "image/gif": rb"GIF8[79]a",
        "image/webp": rb"RIFF....WEBPVP",
        "image/avif": rb"....ftyp(?:....){0,8}?avi[fs]",
        "image/bmp": rb"BM....\0\0\0\0",
        "image/x-icon": rb"\0\0[\x01\x02]\0[^\0]\0",
        "image/svg+xml": rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*+>|<!--(?>.*?-->)"
        rb"|<!DOCTYPE svg[^>\[]*+(?:\[[^\]]*+\]\s*)?>)*+<svg[\s>]",
        "font/woff2": rb"wOF2",
        "font/woff": rb"wOFF",
        "font/otf": rb"OTTO\0",
        "font/ttf": rb"\0\x01\0\0\0[^\0]\0",
    }.items()
}
_SHEET_NAME = re.compile(r"\.css(?:$|[?@])", re.IGNORECASE)  # wget writes ? as @ on Windows.
_OTHER_TYPE = re.compile(r"^(?:video|audio)/|script|json|pdf")


class Asset(NamedTuple):
    url: str
    media_type: str  # As its bytes show, for a picture or font.
    data: bytes
    charset: str | None = None


class Held(NamedTuple):
    """What an archive has for an address, or for a path. It may be anything."""

    response: Response  # For a file of a zip or tar, `url` is its path, from a /.
    body: bytes = b""
    location: str | None = None  # Where it redirects to.
    digest: str = ""  # Of the body, which a revisit leaves to another record.


Keep = Callable[[Held], None]


def may_be_asset(response: Response) -> bool:
    """Ask before reading the body."""
    return response.status in (None, 200, 304) and not (response.is_markup or _OTHER_TYPE.search(response.media_type))


def asset_of(response: Response, body: bytes, name: str) -> Asset | None:
    document = response.document(body)
    try:
        body = read(document, Limits(size=LARGEST))
    except Unreadable:
        if len(body) > LARGEST or coding_shown(body[:16]):  # Or else a crawler unpacked it, and kept the header.
            return None
    media_type = type_shown(body[:HEAD], name, response)
    return Asset(response.url, media_type, body, document.charset) if media_type else None


def type_shown(head: bytes, name: str, response: Response | None = None) -> str | None:
    if found := next((media_type for media_type, signature in _SIGNATURES.items() if signature.match(head)), None):
        return found
    is_text = head.startswith((b"\xff\xfe", b"\xfe\xff")) or not is_binary(head)
    if not (head and is_text) or re.match(rb"\s*<(?!!--)", head):
        return None
    if response and not response.is_vague:
        return SHEET if response.media_type == SHEET else None
    if _SHEET_NAME.search(name):
        return SHEET
    return PERHAPS_SHEET if "?" in name or not extension_of(name) else None
