"""The encoding that the user or a response names for a document."""

from __future__ import annotations

from functools import lru_cache


@lru_cache(maxsize=256)
def browser_encoding(label: str) -> str | None:
    """The standard name for a label, or None if browsers do not know it."""
    import turbohtml

    try:
        return turbohtml.parse(b"", encoding=label).encoding
    except (LookupError, ValueError):
        return None


def for_xml_parser(markup: bytes, encoding: str | None) -> tuple[bytes, str | None]:
    """The bytes, and the encoding that overrides their declaration. XML parsers do not know browsers' labels."""
    import turbohtml.detect  # noqa: F401  # It registers the browser's decoders.
    from w3lib.encoding import read_bom

    marked, mark = read_bom(markup)
    if codec := marked or (encoding and f"whatwg-{encoding}"):
        return markup[len(mark or b"") :].decode(codec, "replace").encode(), "utf-8"
    return markup, None
