"""The addresses that a page or a sitemap leads to."""

from __future__ import annotations

from dql.dom.page import ReadOptions, load
from dql.objects.compiled import matcher_for
from dql.objects.node import Node
from dql.sources.document import Limits, Unreadable
from dql.sources.responses import Response


def check_selector(selector: str) -> None:
    matcher_for(selector, "browser", relative=True)


def links(response: Response, body: bytes, selector: str, limits: Limits) -> list[str]:
    """Each match's href or src. A match with neither, such as `li.next`, stands for the links inside it."""
    found = []
    for match in _root(response, body, limits).select(selector):
        for node in [match] if {"href", "src"} & match.attrs.keys() else match.select("[href]"):
            found.append(node.value("::url(href)" if "href" in node.attrs else "::url(src)"))
    return list(filter(None, found))


def sitemap_entries(response: Response, body: bytes, limits: Limits) -> tuple[list[str], bool]:
    """Its addresses, and whether it is an index of other sitemaps."""
    try:
        root = _root(response._replace(content_type="application/xml"), body, limits)
    except Unreadable as problem:
        raise Unreadable(f"it is no XML sitemap: {problem}") from None
    if (kind := _local_name(root)) not in ("urlset", "sitemapindex"):
        raise Unreadable(f"it is no sitemap: its root is <{root.tag}>")
    places = [each.text for entry in root.children for each in entry.children if _local_name(each) == "loc"]
    return list(filter(None, places)), kind == "sitemapindex"


def _root(response: Response, body: bytes, limits: Limits) -> Node:
    page = load(response.document(body), ReadOptions(limits=limits))
    return Node(page, page.tree.root)


def _local_name(node: Node) -> str:
    return node.tag.rpartition(":")[2]
