"""Finds by their bytes the pages that a job need not parse. docs/performance.md has the rules."""

from __future__ import annotations

from functools import partial

from dql.dom.encoding import Labels, decode, is_taken_for_utf8, is_utf8
from dql.dom.literals import holds_literal, holds_reference
from dql.dom.page import Markup, Page, ReadOptions, kind_and_labels
from dql.dom.tree import Tree
from dql.scan.needs import Need, is_met, literals


class Skipper:
    """For one batch. It gives an empty page, with the real one's document and remarks, for one that lacks `need`."""

    def __init__(self, need: Need, read_options: ReadOptions) -> None:
        self._need, self._read_options = need, read_options
        self._characters = frozenset("".join(literals(need)))
        self._empty_trees: dict[str | None, Tree] = {}
        self._parsed_in_a_row = 0
        self._expects_utf8 = read_options.engine == "browser"  # A spider's labels leave out what the page declares.

    def stand_in(self, markup: Markup) -> Page | None:
        """None if the page must be parsed. While every page must, ever fewer are searched."""
        is_due = self._parsed_in_a_row.bit_count() <= 1
        tree = self._empty_tree(markup) if is_due else None
        self._parsed_in_a_row = 0 if tree else self._parsed_in_a_row + 1
        return Page(tree, markup.document) if tree else None

    def _empty_tree(self, markup: Markup) -> Tree | None:
        if self._may_match(markup.data):
            return None
        kind, labels, remark = kind_and_labels(markup, self._read_options)
        if kind != "html":  # XML can be malformed and has entities of its own, and a feed's tree is made up.
            return None
        utf8, doubt = self._as_utf8(markup.data, labels)
        if utf8 is not markup.data and self._may_match(utf8):
            return None
        if self._read_options.engine == "lxml":
            from dql.dom.lxml_limits import is_read_whole

            if doubt or not is_read_whole(utf8):
                return None
        remark = remark or doubt
        if remark not in self._empty_trees:
            self._empty_trees[remark] = _empty(self._read_options.engine, remark)
        return self._empty_trees[remark]

    def _may_match(self, data: bytes) -> bool:
        return is_met(self._need, partial(holds_literal, data)) or holds_reference(data, self._characters)

    def _as_utf8(self, data: bytes, labels: Labels) -> tuple[bytes, str | None]:
        """Bytes that have the text's ASCII and no other, and the doubt that decoding raises."""
        if self._expects_utf8 and is_taken_for_utf8(data, labels):
            if is_utf8(data):
                return data, None
            self._expects_utf8 = False  # That answer is slow to get, and where one page is damaged more may be.
        text, encoding, doubt = decode(data, labels)
        return data if encoding == "utf-8" else text.encode(), doubt


def _empty(engine: str, remark: str | None) -> Tree:
    if engine == "lxml":
        from dql.dom.lxml_html import LxmlHtmlTree

        return LxmlHtmlTree("<html>")
    from dql.dom.browser import BrowserTree

    return BrowserTree("", remark=remark)
