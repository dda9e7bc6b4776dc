"""A feed as one tree: <feed> holds an <item> an entry, which holds the entry's content as a browser parses it."""

from __future__ import annotations

import turbohtml
from turbohtml import Document, Element, SourceLocation

from dql.dom.browser import BrowserTree
from dql.dom.browser_parsing import parse_fragment
from dql.dom.feed_parsing import parse_feed
from dql.dom.tree import RawNode


class FeedTree(BrowserTree):
    data_tags = frozenset(["feed", "item"])
    has_own_xpath = False  # It is put together from pieces, so texts may touch and names have capitals.

    def __init__(self, markup: bytes, encoding: str | None = None, address: str | None = None) -> None:
        self._feed = parse_feed(markup, encoding)
        self._address = address
        self._locations: dict[RawNode, SourceLocation | None] = {}
        super().__init__(markup)
        self._entries = dict(zip(self.root.children, self._feed.entries, strict=True))

    def _parse(self, spans: bool) -> Document:
        document = turbohtml.parse("<!doctype html>")
        assert document.root is not None
        document.root.replace_with(Element("feed", dict(self._feed.attributes)))
        for entry in self._feed.entries:
            item = Element("item", dict(entry.attributes))
            document.root.append(item)
            # A fragment of its own, so that no end tag can close the item.
            content = parse_fragment(entry.html, spans)
            for impostor in content.select("feed, item"):
                impostor.unwrap()
            locations = [element.source_location for element in content.select("*")] if spans else []
            item.extend(list(content.children))  # Elements lose their locations as they change tree.
            if spans:
                self._locations.update(zip(item.select("*"), locations, strict=True))
        return document

    def _spans(self, node: RawNode) -> SourceLocation | None:
        return self._locations.get(self._as_written[node])

    def line(self, node: RawNode) -> None:
        """The tree is made from the feed, so its nodes stand on none of the file's lines."""

    def source(self) -> str:
        return self.html(self.root)

    def base_href(self) -> str | None:
        return None if self._address else self._feed.attributes.get("url")

    def inner_bases(self, node: RawNode) -> list[str]:
        return [entry.base for above in self.ancestors(node) if (entry := self._entries.get(above)) and entry.base]

    def diagnostics(self) -> list[str]:
        return self._feed.diagnostics
