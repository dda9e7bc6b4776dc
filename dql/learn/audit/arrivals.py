"""Which library a file uses, and which of the things that reach it from outside are whole pages."""

from __future__ import annotations

import ast
import re

from dql.learn.audit.calls import Callback
from dql.learn.audit.values import (
    NONE,
    Arguments,
    Constant,
    Imported,
    Nodes,
    Outside,
    Unknown,
    Value,
    either,
    for_each,
    lacking,
    last_name,
    options,
    string_of,
)

_PAGE = re.compile(
    r"(?i)_*(?:(?:\w+_)?(?:response|resp)|(?:(?:html|page|full|main|lxml|parsed)_)?(?:soup|tree|page|document|doc|dom|html)"
    r"|res|hxs|bs)_?\d*"
)
_MARKUP = re.compile(r"_*(?:(?:raw|page|html|response)_?)?(?:html|text|content|body|markup|source|data|page|str|doc)")
_BLANK_PAGE = re.compile(r"(?:\s|</?(?:html|body)>)*")
_LXML_PARSERS = ("fromstring", "document_fromstring", "HTML", "XML", "parse")


def is_page_name(name: str) -> bool:
    return bool(_PAGE.fullmatch(name))


def is_soup(value: Value) -> bool:
    if isinstance(value, Outside):
        return "soup" in value.name.lower()
    return isinstance(value, Nodes) and value.library == "soup"


def named(value: Value, name: str) -> Value:
    """What a function that is not followed returns is known by the name that it is given."""
    name = "tree" if name == "root" else name  # Only here: a parameter of that name is as often a record's node.
    if not (is_page_name(name) or _MARKUP.fullmatch(name)):
        return value
    return either(
        Outside(name) if isinstance(each, Outside) and each.name.endswith("()") else each for each in options(value)
    )


class Libraries:
    """What a file's imports and words say."""

    def __init__(self, module: ast.Module) -> None:
        self.imports: set[str] = set()
        self.has_soup, self.soup_engine = False, "lxml"
        self.markup_names: set[str] = set()  # Given to a parser, and so strings.
        self.numeric_calls: set[ast.expr] = set()  # Their results are positions, as str.find's are.
        for node in ast.walk(module):
            match node:
                case ast.Call(parser, [markup, *_]) if last_name(parser) in ("BeautifulSoup", "fromstring"):
                    self.markup_names.add(last_name(markup))
                case ast.Compare(left, _, [ast.Constant(int()) | ast.UnaryOp()]) | ast.BinOp(left, _, ast.Constant()):
                    self.numeric_calls.add(left)
                case ast.Import(names):
                    self.imports.update(each.name.partition(".")[0] for each in names)
                case ast.ImportFrom(str(name)):
                    self.imports.add(name.partition(".")[0])
                case ast.Name(name) | ast.Attribute(attr=name) if "soup" in name.lower():
                    self.has_soup = True
                case ast.Constant("html5lib"):
                    self.soup_engine = "browser"
        self.has_soup |= "bs4" in self.imports

    def for_xpath(self, name: str) -> str:
        return "parsel" if "resp" in name or self.imports & {"scrapy", "parsel"} else "lxml"

    def page(self, value: Value, library: str, callback: Callback, is_absolute: bool = False) -> Value:
        """What a selector call runs on. An absolute XPath reads the whole page, whatever it is called on."""
        if not isinstance(value, Outside):
            return value
        if library == "parsel" and "selectolax" in self.imports and not self.imports & {"scrapy", "parsel"}:
            return Unknown("selectolax is not among the libraries that are read")
        if is_absolute or is_page_name(value.name):
            return Nodes(library, self.soup_engine if library == "soup" else "lxml", callback)
        return Unknown(
            f"{value.name} comes from outside the files given, and may be only a part of a page", value.lacks
        )


def parsed(callee: Imported, given: Arguments, callback: Callback) -> Value | None:
    """The tree that a call makes, if it is a parser's."""
    package, engine = callee.path.partition(".")[0], "lxml"
    if callee.name == "BeautifulSoup":
        library = "soup"
        engine = "browser" if string_of(given.get(1, "features")) in ("html5lib", "html5") else "lxml"
        if "parse_only" in given.named:
            return Unknown("parse_only= keeps only a part of the page")
    elif package in ("parsel", "scrapy") and callee.name in ("Selector", "HtmlResponse", "TextResponse"):
        library = "parsel"
    elif package in ("lxml", "html5lib") and callee.name in _LXML_PARSERS:
        library, engine = "lxml", "browser" if "html5" in callee.path else "lxml"
    else:
        return None

    def tree(markup: Value) -> Value:
        if isinstance(markup, Constant) and _BLANK_PAGE.fullmatch(str(markup.value)):
            return NONE  # It stands in for a page that is missing.
        is_whole = isinstance(markup, Outside) and (
            markup.name.endswith("()") or _MARKUP.fullmatch(markup.name) or is_page_name(markup.name)
        )
        if is_whole or (isinstance(markup, Nodes) and not markup.steps):
            return Nodes(library, engine, callback)
        return Unknown("its tree is parsed from a string that is not known to be the whole page")

    place = None if callee.name.endswith("Response") else 0
    return for_each(given.get(place, "markup", "text", "body", "response", "html") or Unknown(), tree)


def returned(name: str, given: Arguments, receiver: Value | None = None) -> Value:
    """What a function that is not followed gives. Made from a piece of a page or of some data, it is no page."""
    if name in ("loads", "load", "json"):
        return Unknown("it comes from JSON")
    if name in ("get", "post") and given.named.keys() & {"headers", "timeout", "params", "cookies"}:
        return Outside(f"{name}()")
    if isinstance(receiver, Unknown):
        return receiver
    fetches = re.search(r"(?i)download|fetch|request|open|url", name) or (
        name in ("get", "post") and not (isinstance(receiver, Outside) and re.search("meta|data|item", receiver.name))
    )
    lacks = lacking(receiver) if isinstance(receiver, Imported) else ""
    sources = [each for value in given.values for each in options(value)]
    is_lookup = name in ("get", "pop") and bool(re.fullmatch(r"[\w@-]+", string_of(given.get(0)) or ""))
    if not is_lookup and (fetches or all(isinstance(each, Outside | Constant | Imported) for each in sources)):
        return Outside(f"{name}()", lacks)
    return Unknown(f"it comes from {name}(), which is not followed", lacks)
