"""Turns a document's bytes into text, and says where that text is in doubt. docs/documents.md has the rules."""

from __future__ import annotations

import codecs
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from frostwork.encoding import autodetect_encoding, resolve_label
from w3lib.encoding import html_body_declared_encoding, html_encoding, html_to_unicode, read_bom

_REPLACEMENT = "\ufffd"
_PIECE = 48 << 10


class Labels(NamedTuple):
    """What is known of a document's encoding before it is decoded."""

    chosen: str | None = None  # By the user, whose word is never doubted.
    stated: str | None = None  # By the response, else by the document.
    url: str | None = None  # A guess favours the encodings of its country.

    @property
    def given(self) -> str | None:
        return self.chosen or self.stated


class Decoded(NamedTuple):
    text: str
    encoding: str | None = None
    doubt: str | None = None


@lru_cache(maxsize=256)
def browser_encoding(label: str) -> str | None:
    """The standard name for a label, or None if browsers do not know it."""
    import turbohtml

    try:
        return turbohtml.parse(b"", encoding=label).encoding
    except (LookupError, ValueError):
        return None


def spider_encoding(label: str | None) -> str | None:
    """Scrapy also takes Python's names, such as latin-1, from a response."""
    return label and resolve_label(label)


def decode(markup: bytes | str, labels: Labels) -> Decoded:
    """HTML, in the encoding that Scrapy's call names, which follows Chromium."""
    if isinstance(markup, str):
        return Decoded(markup)
    given = labels.given
    encoding = "utf-8" if given == "UTF-8" and markup.startswith(b"<") else None  # Most pages.
    encoding = encoding or html_encoding(given and f"text/html; charset={given}", markup, url=labels.url)
    if encoding == "utf-8" and (given or not markup.isascii()):
        with suppress(UnicodeDecodeError):  # Then there is no need to search for lost bytes.
            return Decoded(markup.decode().removeprefix("\ufeff"), encoding)
    text = html_to_unicode(f"charset={encoding}", markup)[1]
    return Decoded(text, encoding, None if labels.chosen else _doubt(markup, text, encoding, labels))


def is_taken_for_utf8(markup: bytes, labels: Labels) -> bool:
    """Whether `decode` has no doubt of it if it `is_utf8`, given the labels from `with_declaration`."""
    if not labels.given and 0x1B in markup:  # It may be ISO-2022-JP.
        return False
    return (read_bom(markup)[0] or labels.given or "utf-8").lower() == "utf-8"


def is_utf8(markup: bytes) -> bool:
    """Far quicker than decoding. On a fault the detector goes on to guess, slowly, so it is given pieces."""
    start = 0
    while start < len(markup):
        end = markup.find(b">", start + _PIECE) + 1 or len(markup)
        piece, start = markup[start:end], end
        # It would forgive a last character that is cut short.
        if autodetect_encoding(piece if piece[-1] < 0x80 else piece + b" ") != "UTF-8":
            return False
    return True


def _doubt(markup: bytes, text: str, encoding: str, labels: Labels) -> str | None:
    if encoding != "utf-8":
        name = resolve_label(encoding)
        if _reads_as_utf8(markup):
            return f"it was read as {name}, as it declares, but its bytes look like UTF-8; try --encoding utf-8"
        if not is_declared(markup, labels):
            return f"it declares no encoding, so {name} is a guess; if its text is garbled, name one with --encoding"
    elif text.isascii() and "\x1b$B" in text:
        return "it seems to be ISO-2022-JP, which a browser does not guess; try --encoding iso-2022-jp"
    if _REPLACEMENT in text:
        # A page in a Unicode encoding may hold that character itself.
        written = encoding.startswith(("utf", "gb")) and _REPLACEMENT.encode(encoding, "ignore")
        if not written or text.count(_REPLACEMENT) > markup.count(written):
            lost = f"some of its bytes are not {resolve_label(encoding)}, and were read as U+FFFD"
            return f"{lost}; if it is in another encoding, name that with --encoding"
    return None


def is_declared(markup: bytes, labels: Labels) -> bool:
    return bool(labels.given or read_bom(markup)[0] or html_body_declared_encoding(markup))


def with_declaration(markup: bytes, labels: Labels, is_html: bool) -> tuple[Labels, str | None]:
    """The labels, with what the document itself declares, and a remark if that is stale.

    A page that is saved as text, as `response.text` often is, is UTF-8 under the declaration that it was served with.
    """
    if labels.given or read_bom(markup)[0]:
        return labels, None
    # Unlike w3lib, Chromium puts a <meta> before an XML declaration, which counts only at the very start.
    meta = is_html and markup.startswith(b"<?xml") and html_body_declared_encoding(markup[1:])
    declared = meta or html_body_declared_encoding(markup if is_html else markup[: markup.find(b">") + 1].lstrip())
    name = declared and resolve_label(declared)
    if name and name != "UTF-8" and _reads_as_utf8(markup):
        remark = f"it declares {name}, but its bytes are UTF-8 and were read so; --encoding {name} overrules that"
        return labels._replace(stated="UTF-8"), remark
    return labels._replace(stated=name) if is_html else labels, None


def _reads_as_utf8(markup: bytes) -> bool:
    """Text in another encoding is next to never valid UTF-8. The last character may be cut short."""
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(markup).isascii()
    except UnicodeDecodeError:
        return False


def for_xml_parser(markup: bytes, encoding: str | None) -> tuple[bytes, str | None]:
    """The bytes, and the encoding that overrides their declaration. XML parsers do not know browsers' labels."""
    import turbohtml.detect  # noqa: F401  # It registers the browser's decoders.

    marked, mark = read_bom(markup)
    if codec := marked or (encoding and f"whatwg-{encoding}"):
        return markup[len(mark or b"") :].decode(codec, "replace").encode(), "utf-8"
    return markup, None
