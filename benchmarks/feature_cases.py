"""What benchmarks.features runs: each feature on the command line, in Python, and as a user's own script."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dql.cli.query import COMMANDS
from dql.output.formats import FORMATS
from dql.selectors.registry import NEVER, pseudo_classes
from dql.values.registry import pseudo_elements

URLS = "URLS"  # Stands for the addresses of the pages on a local server.
COUNTED = "div p a[href]"


class Peer(NamedTuple):
    """The arguments of peers/each_node.py."""

    expression: str
    library: str = "selectolax"
    modules: str = ""
    is_same: bool = False  # It gives just what DQL gives, so the answers are compared.
    selector: str = ""
    source: str = "pages"
    format: str = "values"


class Case(NamedTuple):
    arguments: list[str]  # Of dql.
    python: str = ""  # A call, with `dql`, `session` and `jobs` at hand. Not every command has one.
    peer: Peer | None = None
    form: str = "pages"  # The input that it needs.
    statuses: tuple[int, ...] = (0,)
    takes_jobs: bool = True


def _same(expression: str, library: str = "selectolax", modules: str = "") -> Peer:
    return Peer(expression, library, modules, True)


def _query(statement: str, peer: Peer | None, form: str = "pages") -> Case:
    return Case(["--no-index", "-f", "jsonl", "-q", statement], f"session.query({statement!r}).rows", peer, form)


def _value(value: str, selector: str = "", peer: Peer | None = None, source: str = "pages", form: str = "") -> Case:
    statement = f"SELECT {value} AS v FROM {source}" + f" WHERE {selector}" * bool(selector)
    form = form or source
    own = "" if not peer or peer.library == "none" else peer.selector or selector  # With no library, it gets bytes.
    return _query(statement, peer and peer._replace(selector=own, source=form), form)


def _count(selector: str, peer: Peer | None, source: str = "pages", form: str = "") -> Case:
    return _value("COUNT(*)", selector, None, source, form)._replace(peer=peer and peer._replace(source=form or source))


def _by_css(selector: str, library: str = "selectolax", is_same: bool = True) -> Peer:
    return Peer(f"len(node.{'select' if library == 'soup' else 'css'}({selector!r}))", library, is_same=is_same)


def _by_xpath(expression: str) -> Peer:
    return Peer(f"len(node.root.xpath({expression!r}))", "parsel")


_TEXT = "' '.join(node.text().split())"
_SCRIPT = "script[type='application/ld+json']"
_DATE = Peer("dateparser.parse(node.text(), languages=['en'])", modules="dateparser")
_CELLS = "[each.text(strip=True) for each in node.css('th, td')]"
_LABELLED = "{each.text(): each.next and each.next.text() for each in node.css('dt, th, b, strong, label')}"
_JOINED = "urllib.parse.urljoin('http://a.example/', (node.attributes['href'] or '').replace('[', '').replace(']', ''))"
_CAPTURING = """li:tree('li -> a <href="(.*)">')"""
_ANCESTORS = "node.root.iterancestors()"

PLAIN_COUNT = _count(COUNTED, _by_css(COUNTED))
_VALUES = {
    "text": _value("::text", "body", Peer(_TEXT)),
    "own-text": _value("::own-text", "p", Peer("' '.join(node.text(deep=False).split())")),
    "raw-text": _value("::raw-text", "p", Peer("node.text()")),
    "plain": _value("::plain", "body", Peer("node.text(separator='\\n', strip=True)")),
    "markdown": _value("::markdown", "body", Peer("turbohtml.parse(node.html).to_markdown()", modules="turbohtml")),
    "html": _value("::html", "p", Peer("node.html")),
    "inner-html": _value("::inner-html", "p", Peer("node.inner_html")),
    "attr": _value("@src", "img", Peer("node.attributes.get('src')")),
    "attrs": _value("::attrs", "a", Peer("node.attributes")),
    "url": _value("::url(href)", "a[href]", Peer(_JOINED, modules="urllib.parse"), "site.warc"),
    "number": _value(
        "TRY(::number)", "span", Peer("price_parser.Price.fromstring(node.text()).amount", modules="price_parser")
    ),
    "date": _value("TRY(::date)", "time", _DATE),
    "datetime": _value("TRY(::datetime)", "time", _DATE),
    "duration": _value("TRY(::duration)", "span", Peer("re.findall(r'(\\d+) ?(h|min|s)', node.text())", modules="re")),
    "re": _value("::re('[0-9]+')", "p", Peer("re.findall('[0-9]+', node.text())[:1]", modules="re")),
    "json": _value("::json", _SCRIPT, Peer("turbohtml.parse(node).json_ld()", "none", "turbohtml")),
    "js": _value(
        "::js('dataLayer')",
        "",
        Peer("[re.findall(r'dataLayer\\s*=\\s*(.*)', each.text()) for each in node.css('script')]", modules="re"),
    ),
    "jsonld": _value("::jsonld('NewsArticle')", "", Peer("turbohtml.parse(node).json_ld()", "none", "turbohtml")),
    "schema": _value("::schema('Article')", "", Peer("turbohtml.parse(node).structured_data()", "none", "turbohtml")),
    "texts": _value("::jsonld.author::texts", "", Peer("turbohtml.parse(node).json_ld()", "none", "turbohtml")),
    "meta": _value(
        "::meta('og:title')",
        "",
        Peer("[each.attributes.get('content') for each in node.css('meta[property=\"og:title\"]')][:1]"),
    ),
    "label": _value("TRY(::label('Tags'))", "", Peer(f"{_LABELLED}.get('Tags:')")),
    "pairs": _value("::pairs", "", Peer(_LABELLED)),
    "cell": _value("::cell('Name')", "tr", Peer(f"{_CELLS}[:1]")),
    "cells": _value("::cells", "tr", Peer(_CELLS)),
    "without": _value(
        "::without(a)", "p", Peer("' '.join(node.xpath('.//text()[not(ancestor::a)]').getall())", "parsel")
    ),
    "capture": _value(
        "::capture(1)",
        _CAPTURING,
        Peer("node.attributes['href']", selector="li > a[href]:only-child"),
    ),
    "format": _value(
        "::format('<\\1>')",
        _CAPTURING,
        Peer("f\"<{node.attributes['href']}>\"", selector="li > a[href]:only-child"),
    ),
    "tag": _value("::tag", "body > *", _same("node.tag")),
    "node": _value("::node", "a", Peer("node.html.partition('>')[0]")),
    "line": _value("::line", "a", Peer("node.root.sourceline", "parsel")),
    "depth": _value("::depth", "a", Peer(f"len(list({_ANCESTORS}))", "parsel")),
    "path": _value("::path", "a", Peer("node.root.getroottree().getpath(node.root)", "parsel")),
    "CSS": _value("CSS('title::text')", "", _same("node.css('title::text').get()", "parsel")),
    "XPATH": _value("XPATH('//title/text()')", "", _same("node.xpath('//title/text()').get()", "parsel")),
    "doc-url": _value("::doc-url", "", Peer("name"), "site.warc"),
    "status": _value("::status", "", Peer("name"), "site.warc"),
    "fetched": _value("::fetched", "", Peer("name"), "site.warc"),
    "column": _value("::column(url)", "", Peer("name"), "PAGES(crawl.parquet, html)", "crawl.parquet"),
    "doc": _value("::doc", "", _same("name")),
}
_LINK = "{'href': node.attributes.get('href'), 'text': " + _TEXT + "}"
_OTHER_VALUES = {
    "*": _query("SELECT * FROM pages WHERE a", Peer(f"[node.html.partition('>')[0], {_TEXT}]", selector="a")),
    "links": _query("SELECT ::url(href), text FROM pages WHERE a", Peer(_LINK, selector="a")),
    "{…}": _value("{a}@href", "li", Peer("(a := node.css_first('a')) and a.attributes.get('href')")),
    "CLOSEST": _value("CLOSEST {ul} COUNT {li}", "li", Peer("len(node.root.xpath('ancestor::ul[1]//li'))", "parsel")),
    "PREVIOUS": _value("PREVIOUS {h2}", "p", Peer("node.root.xpath('string(preceding::h2[1])')", "parsel")),
    "NEXT": _value("NEXT {p}", "h2", Peer("node.root.xpath('string(following::p[1])')", "parsel")),
    "PAGE": _value("PAGE {h1}", "p", Peer("node.root.xpath('string(//h1)')", "parsel")),
    "XPATH with re:": _value(
        "COUNT XPATH('//a[re:test(@href, \"20\")]')",
        "",
        Peer("len(node.xpath('//a[re:test(@href, \"20\")]'))", "parsel"),
    ),
    "WHERE CSS": _value("text", "CSS('h2::text')", Peer("node.get()", "parsel", selector="h2::text")),
}

_IN_SELECTOLAX = [
    *"div:is(.a,#main,[role]) div:where(.a,#main,[role]) a:not([rel]) div:has(>p) li:nth-child(2n)".split(),
    *"li:nth-last-child(2) p:nth-of-type(2) p:nth-last-of-type(2) li:first-child li:last-child a:only-child".split(),
    *"p:first-of-type p:last-of-type p:only-of-type html:root".split(),
]
_IN_SOUP = [
    *"html:scope span:empty a:any-link a:link p:lang(en) p:dir(ltr) input:checked input:default input:disabled".split(),
    *"input:enabled input:indeterminate input:optional input:placeholder-shown input:required div:read-only".split(),
    *"input:read-write input:in-range input:out-of-range details:open div:defined".split(),
]
_PSEUDO_CLASSES = {
    **{each.split(":")[1].split("(")[0]: _count(each, _by_css(each)) for each in _IN_SELECTOLAX},
    **{each.split(":")[1].split("(")[0]: _count(each, _by_css(each, "soup", False)) for each in _IN_SOUP},
    **{name: _count(f"a:{name}", None) for name in NEVER},
    "state": _count("a:state(x)", None),
    "valid": _count("input:valid", None),
    "invalid": _count("input:invalid", None),
    "contains": _count("div:contains('the')", Peer("sum('the' in each.text() for each in node.css('div'))")),
    "matches": _count(
        "p:matches('[0-9]{4}')",
        Peer("sum(bool(re.search('[0-9]{4}', each.text())) for each in node.css('p'))", modules="re"),
    ),
    "attr-matches": _count(
        "a:attr-matches(href, '[0-9]{4}')",
        _same(
            "sum(bool(re.search('[0-9]{4}', each.attributes['href'] or '')) for each in node.css('a[href]'))",
            modules="re",
        ),
    ),
    "first": _count("p:first", _same("len(node.css('p')[:1])")),
    "last": _count("p:last", _same("len(node.css('p')[-1:])")),
    "nth": _count("p:nth(2n)", _same("len(node.css('p')[1::2])")),
    "tree": _count(":tree('ul -> li+')", _by_css("ul:has(> li):not(:has(> :not(li)))", is_same=False)),
    "after": _count("p:after(h1)", _by_xpath("(//h1)[1]/following::p")),
    "before": _count("a:before(h1)", _by_xpath("(//h1)[last()]/preceding::a")),
    "inside": _count("a:inside(p)", _same("len({each.mem_id for each in node.css('p a')})")),
    "xpath": _count(":xpath('//p[a]')", _by_xpath("//p[a]")),
    "text-node": _count("p > :text-node", _by_xpath("//p/text()[normalize-space()]")),
    "comment-node": _count(":comment-node", _by_xpath("//comment()")),
}

_ARCHIVES = "gz bz2 xz zst br site.zip site.tar site.tgz site.warc site.warc.gz site.wacz site.har mhtml cache".split()
_SOURCES = {
    **{form.removeprefix("site."): _count(COUNTED, _by_css(COUNTED), form) for form in _ARCHIVES},
    **{
        kind: _count(COUNTED, _by_css(COUNTED), f"PAGES(crawl.{kind}, html, url)", f"crawl.{kind}")
        for kind in ("parquet", "jsonl", "csv")
    },
    "glob": _count(COUNTED, _by_css(COUNTED), "pages/*/*.html", "pages"),
    "http": _count(COUNTED, _by_css(COUNTED), URLS)._replace(form="pages"),
    "xml": _count("item", _by_css("item", "xml"), "XML(xml)", "xml"),
    "feed": _count("item", _same("len(node.entries)", "feedparser"), "FEED(feeds)", "feeds"),
}
_in_database = _count(COUNTED, _by_css(COUNTED), "PAGES(TABLE crawl, html, url)", "crawl.duckdb")
_SOURCES["database"] = _in_database._replace(
    arguments=["--db", "crawl.duckdb", *_in_database.arguments],
    python=_in_database.python.replace("session", "dql.connect('crawl.duckdb', jobs=jobs)", 1),
)
_SOURCES["lxml engine"] = _count(COUNTED, _by_css(COUNTED, "parsel"))._replace(
    arguments=["--engine", "lxml", *PLAIN_COUNT.arguments],
    python=PLAIN_COUNT.python.replace("session", "dql.connect(engine='lxml', jobs=jobs)", 1),
)

_ROWS = "SELECT href, text FROM pages WHERE a"


def _format(name: str) -> Case:
    destination = ["-o", "out/rows.parquet"] if name == "parquet" else ["-f", name]
    peer = Peer(_LINK, selector="a", format=name) if name != "tree" else None
    return Case(["--no-index", *destination, "-q", _ROWS], peer=peer)


_FORMATS = {name: _format(name) for name in FORMATS}
_FRAMES = {
    name: Case([], f"session.query({_ROWS!r}).{name}()", Peer(_LINK, selector="a", format="parquet"))
    for name in ("arrow", "df", "pl")
}


def _command(line: str, python: str = "", peer: Peer | None = None, takes_jobs: bool = True) -> Case:
    return Case(shlex.split(line), python, peer, statuses=(0, 1), takes_jobs=takes_jobs)


_CHECKS = "[len(node.css('h1')) == 1, not node.css('a:not([href])'), bool(node.css('title'))]"
_BOTH_ENGINES = "len(node.css('p a')) == len(parsel.Selector(node.raw_html.decode(errors='replace')).css('p a'))"
_COMMANDS = {
    "check": _command(
        "check checks.dql --from pages --no-index",
        "dql.connect(documents='pages', jobs=jobs).check_files(['checks.dql'], {})",
        Peer(_CHECKS),
    ),
    "audit": _command("audit spider.py --from pages", "dql.audit('spider.py', 'pages', jobs=jobs)"),
    "learn": _command(
        "learn pages --page FIRST_PAGE --node title=title:first",
        "title = session.query('SELECT {title} FROM FIRST_PAGE').rows[0][1];"
        " dql.learn_fields('pages', {'FIRST_PAGE': {'title': title}}, session=session)",
    ),
    "ui": _command("ui pages --no-browser"),
    "suggest": _command("suggest pages", "dql.suggest('pages', jobs=jobs)"),
    "untemplate": _command("untemplate pages", "dql.untemplate('pages', jobs=jobs)"),
    "drift": _command("drift pages/000 pages -s h1", "dql.drift('pages/000', 'pages', ['h1'], jobs=jobs)"),
    "diff": _command(
        "diff -q 'SELECT {h1}' pages/000 pages", "dql.diff('SELECT {h1}', 'pages/000', 'pages', jobs=jobs).rows"
    ),
    "engines": _command(
        "engines pages -s 'p a'",
        "dql.compare_engines('pages', ['p a'], jobs=jobs).rows",
        Peer(_BOTH_ENGINES, modules="parsel"),
    ),
    "fetch": _command(
        f"fetch {URLS} -o out/saved --delay 0",
        f"dql.fetch('{URLS}'.split(), 'out/saved', delay=0)",
        Peer("open(f'out/{hash(name)}', 'wb').write(node)", "none", source=URLS),
        False,
    ),
    "index": _command("index pages", "session.index('pages')"),
    "fmt": _command("fmt --check long.dql", takes_jobs=False),
    "reference": _command("reference", takes_jobs=False),
}


def _for_each(kind: str, names: Iterable[str], cases: Mapping[str, Case]) -> dict[str, Case]:
    if missing := [name for name in names if name not in cases]:
        raise LookupError(f"benchmarks/feature_cases.py has no case for the {kind} {', '.join(missing)}")
    return {f"{kind} {name}": case for name, case in cases.items()}


def all_cases() -> dict[str, Case]:
    return {
        **_for_each("value", pseudo_elements(), _VALUES | _OTHER_VALUES),
        **_for_each("pseudo-class", pseudo_classes(), _PSEUDO_CLASSES),
        **_for_each("source", (), _SOURCES),
        **_for_each("format", FORMATS, _FORMATS | _FRAMES),
        **_for_each("command", COMMANDS, _COMMANDS),
    }
