"""What the methods and attributes of parsel, Scrapy, lxml and BeautifulSoup do with nodes."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice, product

from dql.learn.audit import lists
from dql.learn.audit.arrivals import is_page_name, is_soup
from dql.learn.audit.calls import Callback
from dql.learn.audit.files import File
from dql.learn.audit.ledger import ALL_TEXT, Ledger, Site
from dql.learn.audit.navigation import MOVES, WALKS, is_text, moved_by, walk_step
from dql.learn.audit.queries import filters_step, query_step
from dql.learn.audit.soup_arguments import spelt_out, variants
from dql.learn.audit.soup_filters import SEARCHES, Search, parameters
from dql.learn.audit.steps import spider_step
from dql.learn.audit.values import (
    MOST_OPTIONS,
    NONE,
    Arguments,
    Attributes,
    Bag,
    Constant,
    Items,
    Loader,
    Nodes,
    Outside,
    Table,
    Text,
    Unknown,
    Value,
    either,
    for_each,
    options,
    string_of,
)

TAGS = frozenset(
    """a abbr address article aside b blockquote body br button caption cite code dd details div dl dt em fieldset
    figcaption figure font footer form h1 h2 h3 h4 h5 h6 head header hr html i iframe img input label legend li link
    main meta nav noscript ol option p picture pre script section small source span strong sub summary sup svg table
    tbody td textarea tfoot th thead time title tr u ul video""".split()
)
_LOADING = re.compile(r"(add|replace|get|nested)_(css|xpath)")
_ELEMENT_PATHS = ("find", "findall", "findtext", "iterfind")
_FIRST_STRING = ("get", "extract_first")
_TEXTS = "text string strings stripped_strings tail get_text getText text_content itertext decode_contents".split()
_QUERY_NAMES = ("query", "selector", "expr", "path", "_path", "css", "xpath")


class Selecting:
    """For the calls in one file. `where` names the function that is being read."""

    def __init__(self, ledger: Ledger, file: File, where: Callable[[], Callback]) -> None:
        self._ledger, self._span, self._libraries, self._where = ledger, file.span, file.libraries, where

    def call(self, receiver: Value, method: str, given: Arguments) -> Value | None:
        """The result of a method, or None if it is none of these libraries'."""
        if method in ("follow", "follow_all", "from_response"):
            return self._follow(receiver, method, given)
        if loading := _LOADING.fullmatch(method):
            return self._load(receiver, loading[1], loading[2], given)
        if library := self._library(receiver, method, given):
            first = string_of(given.get(0)) or ""
            is_absolute = method == "xpath" and first.lstrip("( ").startswith("/")
            scope = self._libraries.page(receiver, library, self._where(), is_absolute)
            if library == "soup" and method in SEARCHES:
                return self._search(scope, method, given)
            return self._select(scope, method, given)
        if isinstance(receiver, Attributes):
            return self.item(receiver, given.get(0) or NONE) if method == "get" else Text()
        return self._read(receiver, method, given) if isinstance(receiver, Nodes) else None

    def _library(self, receiver: Value, method: str, given: Arguments) -> str | None:
        """Whose selector call it is. Strings, patterns and databases have methods of the same names."""
        if not isinstance(receiver, Nodes | Outside | Unknown):
            return None
        if method in ("css", "cssselect", "xpath") and given.values:
            name = receiver.name if isinstance(receiver, Outside) else ""
            return {"css": "parsel", "cssselect": "lxml", "xpath": self._libraries.for_xpath(name)}[method]
        if method not in (*SEARCHES, *_ELEMENT_PATHS, "select", "select_one"):
            return None
        if isinstance(receiver, Nodes):
            return receiver.library if receiver.library == "soup" or method in _ELEMENT_PATHS else None
        if method not in (*_ELEMENT_PATHS, "select"):
            return "soup"
        if given.call in self._libraries.numeric_calls or (
            isinstance(receiver, Outside) and receiver.name in self._libraries.markup_names
        ):
            return None
        first = string_of(given.get(0))
        is_page = isinstance(receiver, Outside) and is_page_name(receiver.name)
        has_soup = self._libraries.has_soup
        if method == "select":
            return "soup" if is_soup(receiver) or (has_soup and len(given.positional) == 1) else None
        if first and re.match(r"\./[/\w*{]" + r"|\w+/[/\w*]" * (is_page and not is_soup(receiver)), first):
            return "lxml"
        has_filters = isinstance(given.get(1), Table) or given.named.keys() & {"class_", "attrs", "string", "id"}
        is_tag = (first in TAGS or (is_page and bool(re.fullmatch(r"[a-z][\w-]*", first or "")))) and (
            not isinstance(second := given.get(1), Constant) or isinstance(second.value, str)
        )
        if method == "find" and (is_soup(receiver) or has_filters or (has_soup and (is_tag or given.named))):
            return "soup"
        return "lxml" if is_tag and "lxml" in self._libraries.imports else None

    def _select(self, scope: Value, method: str, given: Arguments) -> Value:
        dialect = "path" if method in _ELEMENT_PATHS else method.removesuffix("_one")
        is_single = method in ("select_one", "find", "findtext")
        argument = given.get(0, *_QUERY_NAMES) or Unknown()
        found = self._query(scope, dialect, argument, given.node(0, *_QUERY_NAMES), given.named, is_single)
        if method != "findtext":
            return found
        self._ledger.use(found, reading="text")
        return Text()

    def _query(
        self,
        scope: Value,
        dialect: str,
        argument: Value,
        node: ast.expr,
        named: dict[str, Value] | None = None,
        is_single: bool = False,
    ) -> Value:
        span = self._span(node)

        def enter(query: Value) -> Value:
            text = string_of(query)
            site = Site(span, span.one_line if text is None else text, dialect, self._where())
            return self._ledger.enter(site, scope, partial(query_step, dialect, query, named or {}), is_single)

        return for_each(argument, enter)

    def _queries(self, scope: Value, dialect: str, given: Arguments, place: int | None, name: str) -> Value:
        """Of an argument that is one selector or a list of them."""
        argument = for_each(given.get(place, name) or Unknown(), _listed)
        return for_each(
            scope,
            lambda each: self._query(
                self._libraries.page(each, "parsel", self._where()), dialect, argument, given.node(place, name)
            ),
        )

    def _follow(self, receiver: Value, method: str, given: Arguments) -> Value:
        if method == "from_response":
            receiver = given.get(0, "response") or Unknown()
        found = [
            self._queries(receiver, name.removeprefix("form"), given, None, name)
            for name in ("css", "xpath", "formcss", "formxpath")
            if given.named.get(name, NONE) != NONE
        ]
        for links in options(either([*found, *given.positional[:1]])):
            if method != "from_response" and isinstance(links, Nodes) and links.steps:
                taken = links if method == "follow_all" else lists.picked(links, 0)
                self._ledger.use(taken, reading=ALL_TEXT if links.steps[-1].gives_strings else "@href")
        return Unknown("it is a request")

    def _load(self, loader: Value, action: str, dialect: str, given: Arguments) -> Value | None:
        place = int(action in ("add", "replace"))
        if given.get(place, dialect) is None or not isinstance(loader, Loader | Outside | Unknown):
            return None
        scope = loader.scope if isinstance(loader, Loader) else Unknown("its item loader is made elsewhere")
        found = self._queries(scope, dialect, given, place, dialect)
        return Loader(found) if action == "nested" else Text()

    def construct(self, names: list[str], given: Arguments) -> Value | None:
        """An item loader or a link extractor. `names` are those of the class and its bases."""
        if any(name.endswith("LinkExtractor") for name in names):
            for name, dialect in (("restrict_css", "css"), ("restrict_xpaths", "xpath")):
                if given.named.get(name, NONE) not in (NONE, Items(())):
                    self._queries(Outside("response"), dialect, given, None, name)
            return Unknown()
        if any(name.endswith("Loader") for name in names):
            scopes = [given.get(1, "selector"), given.get(2, "response")]
            return next((Loader(each) for each in scopes if each and each != NONE), None)
        return None

    def _search(self, scope: Value, method: str, given: Arguments) -> Value:
        search, call = SEARCHES[method], given.call
        written: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
        written.sort(key=lambda each: (each.lineno, each.col_offset))
        span = self._span(written[0], written[-1]) if written else self._span(call)
        filters = dict(zip(parameters(search), given.positional, strict=False)) | given.named
        dialect = "move" if search.axes else "find" if search.is_single else "find_all"
        choices = list(islice(product(*map(variants, filters.values())), MOST_OPTIONS + 1))
        is_open = given.is_open or len(choices) > MOST_OPTIONS
        results = []
        for choice in choices[:1] if is_open else choices:
            chosen = dict(zip(filters, choice, strict=True))
            spelt = spelt_out(call, chosen, parameters(search)) or (span.one_line if written else "")
            site = Site(span, f"{method}({spelt})" if search.axes or not spelt else spelt, dialect, self._where())
            build = partial(filters_step, search, None if is_open else chosen)
            results.append(self._ledger.enter(site, _beside_text(scope, search), build, search.is_single))
        return either(results)

    def _read(self, nodes: Nodes, method: str, given: Arguments) -> Value:
        if nodes.library == "parsel" and method in ("getall", "extract") and nodes.spread:
            return replace(nodes, library="strings")
        if nodes.library == "parsel" and method in (*_FIRST_STRING, "getall", "extract", "re", "re_first"):
            # re_first goes on until a result fits its pattern.
            self._ledger.use(lists.picked(nodes, 0) if method in _FIRST_STRING else nodes, reading=ALL_TEXT)
            return Bag(Text()) if method in ("getall", "extract", "re") else Text()
        if method in ("get", "get_attribute_list"):
            return self.item(Attributes(nodes), given.get(0) or NONE)
        if method in ("getroot", "getroottree"):
            return replace(nodes, steps=(), spread=0, origin=None, pick=None)
        if method in ("extract", "copy"):
            return nodes
        if nodes.spread:  # Such as pop and sort, after which any match may be in any place.
            self._ledger.use(nodes)
        if method == "pop":
            return self.item(nodes, given.get(0) or Constant(-1))
        if method in WALKS and (walk := walk_step(method, given)):
            return lists.moved(nodes, walk)
        if method in MOVES or method in _TEXTS:
            return self._part(nodes, method)
        return Unknown(f"it comes from .{method}(), which is not followed")

    def attribute(self, receiver: Value, node: ast.Attribute) -> Value | None:
        name = node.attr
        if isinstance(receiver, Outside) and name == "selector":
            return receiver
        if is_soup(receiver) and name in TAGS:
            receiver = self._libraries.page(receiver, "soup", self._where())
        if not isinstance(receiver, Nodes):
            return None
        if receiver.library == "soup" and name in TAGS:
            span = self._span(node)
            site = Site(span._replace(start=span.end - len(name)), name, "tag", self._where())
            build = partial(filters_step, SEARCHES["find"], {"name": Constant(name)})
            return self._ledger.enter(site, receiver, build, is_single=True)
        return self._part(receiver, name)

    def _part(self, nodes: Nodes, name: str) -> Value:
        if name in ("attrib", "attrs"):
            self._ledger.use(first := lists.picked(nodes, 0))
            return Attributes(first)
        if name in _TEXTS:
            is_part = name in (("string",) if nodes.library == "soup" else ("text", "tail"))
            self._ledger.use(nodes, reading=name if is_part else ALL_TEXT)
            return Text() if nodes.steps or nodes.library != "parsel" else Outside("text")
        if name in ("name", "tag"):
            return Text()
        if name in MOVES:
            return moved_by(nodes, MOVES[name], name)
        if name in ("next_siblings", "previous_siblings", "descendants") and nodes.library == "soup":
            axis = {"next": "following-sibling", "previous": "preceding-sibling"}.get(name.partition("_")[0])
            step = spider_step("XPATH", f"{axis or 'descendant'}::*")._replace(label=name, xpath="")
            return Unknown(f"it comes from .{name} of a string") if is_text(nodes) else lists.moved(nodes, step)
        if name in ("children", "contents"):
            return lists.children(nodes)
        if name in ("root", "selector") and not nodes.spread:
            return replace(nodes, library="lxml" if name == "root" else "parsel")
        if name == "css" and nodes.library == "soup":
            return nodes
        return Unknown(f"it comes from .{name}, which is not followed")

    def item(self, receiver: Value, key: Value) -> Value:
        if isinstance(receiver, Nodes) and receiver.library == "soup" and not receiver.spread:
            receiver = Attributes(receiver)
        if isinstance(receiver, Attributes):
            if name := string_of(key):
                self._ledger.use(receiver.nodes, reading=f"@{name}")
            return Text()
        return self.take(receiver, key)

    def take(self, collection: Value, key: Value) -> Value:
        """An item or a slice of a list."""
        found = lists.item(collection, key)
        if isinstance(collection, Nodes) and collection.spread:
            index = key.value if isinstance(key, Constant) and not isinstance(found, Unknown) else None
            self._ledger.use(lists.picked(collection, index) if isinstance(index, int) else collection)
        return found


def _listed(value: Value) -> Value:
    return lists.element(value) if isinstance(value, Items | Bag) else value


def _beside_text(scope: Value, search: Search) -> Value:
    if isinstance(scope, Nodes) and is_text(scope) and search.axes:
        return Unknown(f"it is the text that {scope.steps[-1].label} finds, where no hop can start")
    return scope
