"""One parsed document, with what has been worked out about it so far."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from dql.dom.order import Order
from dql.dom.text import Texts
from dql.dom.tree import Tree
from dql.language.errors import Error
from dql.language.syntax import ENGINES
from dql.sources.document import Document, Limits, read

T = TypeVar("T")


class Page:
    def __init__(self, tree: Tree, document: Document, cut_from: Page | None = None) -> None:
        self._cut_from = cut_from
        self.tree = tree
        self.document = document
        self.text = Texts(tree).of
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
    if not all(isinstance(limit, int | float) and 0 < limit < 1e15 for limit in loading.limits):
        raise Error("the timeout and the largest document's size must be numbers above 0")
    if loading.encoding is not None:
        from dql.dom.browser import check_encoding

        check_encoding(loading.encoding)
    return loading


def load(document: Document, loading: Loading) -> Page:
    # The imports are late, as a process needs one parser at most.
    if loading.engine == "lxml":
        from dql.dom.lxml_html import LxmlHtmlTree

        return Page(LxmlHtmlTree(read(document, limits=loading.limits), loading.encoding), document)
    from dql.dom.browser import BrowserTree

    return Page(BrowserTree(read(document, loading.in_worker, loading.limits), loading.encoding), document)
