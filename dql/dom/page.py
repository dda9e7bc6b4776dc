"""One parsed document, with what has been worked out about it so far."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from dql.dom.encoding import Labels, browser_encoding, spider_encoding, with_declaration
from dql.dom.kind import kind_of
from dql.dom.order import Order
from dql.dom.text import Texts
from dql.dom.tree import Tree
from dql.language.errors import Error
from dql.language.syntax import ENGINES
from dql.sources.document import Document, Limits, Unreadable, check_limits, read
from dql.sources.refusals import TEXT_FORMATS, other_format, refusal
from dql.sources.signatures import HEAD, is_singlefile_zip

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


class ReadOptions(NamedTuple):
    """How documents become pages."""

    engine: str = "browser"
    encoding: str | None = None
    limits: Limits = Limits()
    in_worker: bool = False


def check_read_options(read_options: ReadOptions) -> ReadOptions:
    if read_options.engine not in ENGINES:
        raise Error(f"there is no engine {read_options.engine}", None, "the engines are browser and lxml")
    check_limits(read_options.limits)
    if read_options.encoding is not None and not browser_encoding(read_options.encoding):
        hint = "use a name that browsers know, such as utf-8, windows-1252 or shift_jis"
        raise Error(f"there is no encoding {read_options.encoding}", None, hint)
    return read_options


def load(document: Document, read_options: ReadOptions) -> Page:
    return parse(document, read(document, read_options.limits), read_options)


def parse(document: Document, markup: bytes, read_options: ReadOptions) -> Page:
    if is_singlefile_zip(markup):
        from dql.sources.archives.singlefile import saved_page

        document, markup = saved_page(document, markup, read_options.limits)
    if document.kind is None and not (document.error or document.is_text):
        _require_markup(document, markup[:HEAD], read_options)
    return Page(_parse(markup, document, read_options), document)


def _require_markup(document: Document, head: bytes, read_options: ReadOptions) -> None:
    """A response's address says nothing of it, and any text that a server calls a page is one, as in a browser."""
    form = other_format(document.name if document.path and not document.status else "", head)
    if not form or (document.status and form in TEXT_FORMATS):
        return
    if not (browser_encoding(read_options.encoding or document.charset or "utf-8") or "").startswith("UTF-16"):
        raise Unreadable("it is {}; {}".format(*refusal(form)))


def _parse(markup: bytes, document: Document, read_options: ReadOptions) -> Tree:
    if document.is_text:
        read_options = read_options._replace(encoding="utf-8")
    chosen, served = (label and browser_encoding(label) for label in (read_options.encoding, document.charset))
    labels = Labels(chosen, served, document.url)
    kind = document.kind or kind_of(document, markup, read_options.engine)
    # The imports are late, as most processes need one parser.
    if kind == "html" and read_options.engine == "lxml":
        from dql.dom.lxml_html import LxmlHtmlTree

        return LxmlHtmlTree(markup, labels._replace(stated=spider_encoding(document.charset)))
    labels, remark = with_declaration(markup, labels, is_html=kind == "html")
    if kind == "feed":
        from dql.dom.feed import FeedTree

        return FeedTree(markup, labels.given, document.url)
    if kind == "xml":
        from dql.dom.xml import XmlTree

        return XmlTree(markup, labels.given, remark)
    from dql.dom.browser import BrowserTree

    return BrowserTree(markup, labels, remark)
