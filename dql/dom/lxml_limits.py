"""Tells from its bytes that lxml would read all of a page, and so make no remark on it."""

from __future__ import annotations

from dql.dom.literals import compiled

_MOST_START_TAGS = 2000  # libxml2 stops at a depth of 2,048.
_LARGEST = 10_000_000  # None of its limits on a length is below this.
# The root ends early at </html>, or at an <html> that closes itself. A > may stand between quotes.
_ROOT_END = (
    r"</html(?![ \t\r\n]*+>[ \t\r\n]*+\z)"
    r"""|<html(?=[\s/])(?!(?:\s++[\w:.-]++(?:=(?:"[^"]*+"|'[^']*+'|[\w.-]++))?+)*+\s*+>)"""
)


def is_read_whole(utf8: bytes) -> bool:
    """False where that is not certain. parsel drops each NUL, which joins what stands round it."""
    if len(utf8) >= _LARGEST or 0 in utf8:
        return False
    return utf8.count(b"<") - utf8.count(b"</") <= _MOST_START_TAGS and compiled(_ROOT_END)(utf8) is None
