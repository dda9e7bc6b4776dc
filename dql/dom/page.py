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


class Markup(NamedTuple):
    """A document that has been read and unpacked, and is fit to parse."""

    document: Document
    data: bytes


def load(document: Document, read_options: ReadOptions) -> Page:
    return parse(read_markup(document, read_options), read_options)


def read_markup(document: Document, read_options: ReadOptions) -> Markup:
    markup = read(document, read_options.limits, read_options.in_worker)
    if is_singlefile_zip(markup):
        from dql.sources.archives.singlefile import saved_page

        document, markup = saved_page(document, markup, read_options.limits)
    if document.kind is None and not (document.error or document.is_text):
        _require_markup(document, markup[:HEAD], read_options)
    return Markup(document, markup)


def _require_markup(document: Document, head: bytes, read_options: ReadOptions) -> None:
    """A response's address says nothing of it, and any text that a server calls a page is one, as in a browser."""
    form = other_format(document.name if document.path and not document.status else "", head)
    if not form or (document.status and form in TEXT_FORMATS):
        return
    if not (browser_encoding(read_options.encoding or document.charset or "utf-8") or "").startswith("UTF-16"):
        raise Unreadable("it is {}; {}".format(*refusal(form)))


def kind_and_labels(markup: Markup, read_options: ReadOptions) -> tuple[str, Labels, str | None]:
    """How it is to be parsed and decoded, and any remark on what it declares."""
    document, data = markup
    encoding = "utf-8" if document.is_text else read_options.encoding
    chosen, served = (label and browser_encoding(label) for label in (encoding, document.charset))
    kind = document.kind or kind_of(document, data, read_options.engine)
    if kind == "html" and read_options.engine == "lxml":
        return kind, Labels(chosen, spider_encoding(document.charset), document.url), None
    return kind, *with_declaration(data, Labels(chosen, served, document.url), is_html=kind == "html")


def parse(markup: Markup, read_options: ReadOptions) -> Page:
    return Page(_tree(markup, read_options), markup.document)


def _tree(markup: Markup, read_options: ReadOptions) -> Tree:
    kind, labels, remark = kind_and_labels(markup, read_options)
    # The imports are late, as most processes need one parser.
    if kind == "html" and read_options.engine == "lxml":
        from dql.dom.lxml_html import LxmlHtmlTree

        return LxmlHtmlTree(markup.data, labels)
    if kind == "feed":
        from dql.dom.feed import FeedTree

        return FeedTree(markup.data, labels.given, labels.url)
    if kind == "xml":
        from dql.dom.xml import XmlTree

        return XmlTree(markup.data, labels.given, remark)
    from dql.dom.browser import BrowserTree

    return BrowserTree(markup.data, labels, remark)
