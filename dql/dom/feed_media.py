"""What a feed says of an entry's photos and recordings, which feedparser takes to be about the entry."""

from __future__ import annotations

import re
from typing import Any

_MEDIA_PREFIX = re.compile(rb"""xmlns:([\w.-]+)\s*=\s*["']https?://search\.yahoo\.com/mrss""", re.IGNORECASE)
_PICTURE = re.compile(r"\.(?:avif|gif|jpe?g|png|svg|webp)(?:[?#]|$)", re.IGNORECASE)


def without_captions(markup: bytes) -> bytes:
    """The feed without Media RSS's titles and descriptions, and without <image> elements, which have their own."""
    prefixes = b"|".join(map(re.escape, {b"media", *_MEDIA_PREFIX.findall(markup)}))
    quoted = rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
    name = rb"(?:%s):(?:title|description)(?=[\s>])|image(?=>)" % prefixes
    # One that is left open ends with its entry, and stays.
    content = rb"(?:%s|(?!</(?:\1|item|entry)\s*>).)*+" % quoted
    caption = rb"(?s)%s|<(%s)[^<>]*+(?<!/)>%s(</\1\s*>)?" % (quoted, name, content)
    return re.sub(caption, lambda found: b"" if found[2] else found[0], markup)


def attachments(entry: Any) -> list[dict[str, str]]:
    return [*entry.get("media_content", ()), *entry.get("enclosures", ())]


def address(attachment: dict[str, str]) -> str:
    return attachment.get("href") or attachment.get("url") or ""


def has_only_pictures(entry: Any) -> bool:
    return all(map(_is_picture, attachments(entry))) and bool(attachments(entry) or entry.get("media_thumbnail"))


def _is_picture(attachment: dict[str, str]) -> bool:
    kind = attachment.get("medium") or attachment.get("type")
    return kind.startswith("image") if kind else bool(_PICTURE.search(address(attachment)))
