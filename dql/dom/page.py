"""One parsed document, with what has been worked out about it so far."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from dql.dom.encoding import browser_encoding
from dql.dom.kind import is_xml
from dql.dom.order import Order
from dql.dom.text import Texts
from dql.dom.tree import Tree
from dql.language.errors import Error
from dql.language.syntax import ENGINES
from dql.sources.document import Document, Limits, check_limits, read
from dql.sources.signatures import is_singlefile_zip

T = TypeVar("T")


class Page:
    def __init__(self, tree: Tree, document: Document, cut_from: Page | None = None, shown: Tree | None = None) -> None:
        self._cut_from = cut_from
        self.tree = tree
        self.document = document
        self.shown = shown or tree  # What text is read from. After ::cell() it lacks what is hidden.
        self.text = Texts(self.shown).of
        self._memo: dict[Hashable, Any] = {}

    @property
    def whole(self) -> Page:
        """The page before ::without() cut anything from it."""
        return self._cut_from or self

    @cached_property
    def order(self) -> Order:
        return Order(self.tree)

    def remember(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do `work` once for this page."""
        if key not in self._memo:
            self._memo[key] = work()
        result: T = self._memo[key]
        return result


class Loading(NamedTuple):
    """How documents become pages."""

    engine: str = "browser"
    encoding: str | None = None
    limits: Limits = Limits()
    in_worker: bool = False


def check_loading(loading: Loading) -> Loading:
    if loading.engine not in ENGINES:
        raise Error(f"there is no engine {loading.engine}", None, "the engines are browser and lxml")
    check_limits(loading.limits)
    if loading.encoding is not None and not browser_encoding(loading.encoding):
        hint = "use a name that browsers know, such as utf-8, windows-1252 or shift_jis"
        raise Error(f"there is no encoding {loading.encoding}", None, hint)
    return loading


def load(document: Document, loading: Loading) -> Page:
    markup = read(document, loading.in_worker and loading.engine != "lxml", loading.limits)
    if is_singlefile_zip(markup):
        from dql.sources.archives.singlefile import saved_page

        document, markup = saved_page(document, markup, loading.limits)
    return Page(_parse(markup, document, loading), document)


def _parse(markup: bytes, document: Document, loading: Loading) -> Tree:
    label = loading.encoding or document.charset
    encoding = browser_encoding(label) if label else None
    # The imports are late, as most processes need one parser. Only the browser's takes a mapped file.
    if document.kind == "feed":
        from dql.dom.feed import FeedTree

        return FeedTree(bytes(markup), encoding, document.url)
    if document.kind == "xml" or (document.kind is None and is_xml("" if document.status else document.name, markup)):
        from dql.dom.xml import XmlTree

        return XmlTree(bytes(markup), encoding)
    if loading.engine == "lxml":
        from dql.dom.lxml_html import LxmlHtmlTree

        return LxmlHtmlTree(bytes(markup), encoding)
    from dql.dom.browser import BrowserTree

    return BrowserTree(markup, encoding)
