"""RSS and Atom of any dialect, as plain records."""

from __future__ import annotations

import re
from collections import Counter
from io import BytesIO
from typing import Any, NamedTuple
from xml.sax import SAXParseException

import feedparser
import turbohtml

from dql.dom.encoding import for_xml_parser
from dql.dom.feed_dates import utc_date
from dql.dom.feed_media import address, attachments, has_only_pictures, without_captions
from dql.dom.kind import root_name
from dql.dom.text import collapse
from dql.dom.xml_parsing import ENTITY_BOMB, with_declaration_first
from dql.sources.document import Unreadable

_MARKUP_TYPES = ("text/html", "application/xhtml+xml")


class FeedEntry(NamedTuple):
    attributes: dict[str, str]
    html: str
    base: str | None  # What the addresses in its content are relative to.


class Feed(NamedTuple):
    attributes: dict[str, str]
    entries: list[FeedEntry]
    diagnostics: list[str]


def parse_feed(markup: bytes, encoding: str | None) -> Feed:
    markup, encoding = for_xml_parser(markup, encoding)
    root = (root_name(markup) or b"").decode().lower()
    if not root or (root == "html" and not re.search(rb"<(feed|rss)\s", markup)):
        raise _no_feed(markup, root)
    _refuse_entity_bomb(markup)
    bare = without_captions(markup)
    parsed = _parse(bare, encoding)
    # A well-formed page can wrap a real feed; tag soup only quotes one.
    has_entries = parsed.entries and not (root == "html" and parsed.bozo)
    if not parsed.get("version") or not (has_entries or root in ("rss", "feed", "rdf")):
        raise _no_feed(markup, root)
    kind = "atom" if root in ("feed", "entry") or (root != "rss" and parsed.version.startswith("atom")) else "rss"
    attributes = _present(kind=kind, title=_title(parsed.feed), url=_link(parsed.feed))
    entries = [_entry(entry, kind, parsed.feed.get("language")) for entry in parsed.entries]
    if bare != markup and not all(entry.html and "title" in entry.attributes for entry in entries):
        captioned = _parse(markup, encoding).entries
        if len(captioned) == len(entries):
            entries = [_described_by_media(*pair, kind) for pair in zip(entries, captioned, strict=True)]
    diagnostics = _diagnostics(parsed.get("bozo_exception"))
    dated = (ours for ours, theirs in zip(entries, parsed.entries, strict=True) if _written_dates(theirs))
    if any("date" not in entry.attributes for entry in dated):
        diagnostics.append("some entries' dates are ambiguous or in no known format, and so NULL")
    return Feed(attributes, entries, diagnostics)


def _parse(markup: bytes, encoding: str | None) -> Any:
    try:
        return feedparser.parse(
            BytesIO(with_declaration_first(markup)),  # It would try bare bytes as a file's name.
            response_headers={"content-type": "application/xml" + (f"; charset={encoding}" if encoding else "")},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ValueError, LookupError, ArithmeticError, AttributeError, TypeError, AssertionError) as failure:
        raise Unreadable(f"the feed is too damaged to read: {failure}") from None


def _no_feed(markup: bytes, root: str) -> Unreadable:
    instead = f"its root is <{root}>" if root else "it is not XML" if markup.strip() else "it is empty"
    return Unreadable(f"it is no RSS or Atom feed: {instead}")


def _refuse_entity_bomb(markup: bytes) -> None:
    """feedparser drops nested entities, but repeats a long flat one without limit."""
    if declared := re.findall(rb'<!ENTITY\s+(\w+)\s+"([^"]*)"', markup):
        uses = Counter(re.findall(rb"&(\w+)", markup))
        if sum(len(value) * uses[name] for name, value in declared) > 1_000_000 + 5 * len(markup):
            raise Unreadable(ENTITY_BOMB)


def _diagnostics(problem: Exception | None) -> list[str]:
    if isinstance(problem, SAXParseException):
        return [f"the feed is ill-formed or cut short ({problem.getMessage()}), so entries may be missing or partial"]
    return [f"the feed's text may be wrong: {problem}"] if problem else []


def _present(**attributes: str | None) -> dict[str, str]:
    return {name: value for name, value in attributes.items() if value}


def _entry(entry: Any, kind: str, language: str | None) -> FeedEntry:
    date = next(filter(None, (utc_date(written, language) for written in _written_dates(entry))), None)
    attributes = _present(id=entry.get("id"), title=_title(entry), date=date, link=_link(entry))
    content = _content(entry, kind)
    return FeedEntry(attributes, _html(content), content.get("base") or attributes.get("link"))


def _described_by_media(entry: FeedEntry, captioned: Any, kind: str) -> FeedEntry:
    """A video's or a recording's words stand in where its entry has none. A photo's caption does not."""
    if has_only_pictures(captioned):
        return entry
    title = _present(title=entry.attributes.get("title") or _title(captioned))
    return entry._replace(attributes=entry.attributes | title, html=entry.html or _html(_content(captioned, kind)))


def _html(content: Any) -> str:
    value: str = content.get("value", "")
    return value if content.get("type") in _MARKUP_TYPES else turbohtml.escape(value)


def _written_dates(entry: Any) -> list[str]:
    return [text for key in ("published", "updated") if (text := dict.get(entry, key))]  # Its own `get` warns.


def _link(entry: Any) -> str | None:
    """An id stands in for a missing link, unless it is no address, or that of an attachment."""
    permalink: str = entry.get("id", "") if entry.get("guidislink") else ""
    is_page = "://" in permalink and permalink not in map(address, attachments(entry))
    return _page_link(entry) or (permalink if is_page else None)


def _page_link(holder: Any) -> str | None:
    """feedparser's own `link` is the last one with text in it, whatever its `rel`."""
    links = (link for link in holder.get("links", ()) if link.get("rel") == "alternate" and link.get("href"))
    return next((link["href"] for link in links if "html" in link.get("type", "")), None)


def _title(holder: Any) -> str:
    title = holder.get("title", "")
    is_markup = holder.get("title_detail", {}).get("type") in _MARKUP_TYPES
    return collapse(turbohtml.parse_fragment(title, "div").text if is_markup else title)


def _content(entry: Any, kind: str) -> Any:
    contents = [each for each in entry.get("content", ()) if each.get("value")]
    full = [each for each in contents if each.get("type") in _MARKUP_TYPES]
    summary = entry.get("summary_detail") or {"value": entry.get("summary", ""), "type": "text/html"}
    # In RSS, plain "content" is a second summary, such as iTunes's, that feedparser had no other place for.
    choices = full or (contents if contents and kind == "atom" else [summary, *contents])
    return max(choices, key=lambda each: len(each["value"]))
