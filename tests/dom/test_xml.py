import json

import pytest
from lxml import etree

import dql
from dql.dom.kind import is_xml
from dql.dom.page import ReadOptions, load
from dql.sources.document import Document, Unreadable

FEED = '<?xml version="1.0"{}?><rss version="2.0"><channel><item><description>{}</description></item></channel></rss>'


def page_of(data, kind=None, charset=None, **loading):
    return load(Document("page", data=data, kind=kind, charset=charset), ReadOptions(**loading))


def text_of(*arguments, **options):
    page = page_of(*arguments, **options)
    return page.text(page.tree.root)


@pytest.mark.parametrize("engine", ["browser", "lxml"])
@pytest.mark.parametrize("kind", ["html", "xml", "feed"])
@pytest.mark.parametrize(
    ("stored", "charset", "option"),
    [
        ("cp1251", "windows-1251", None),
        ("cp1251", "koi8-r", "x-cp1251"),
        ("utf-8-sig", "windows-1252", None),
        ("utf-16", "utf-8", "koi8-r"),
        ("utf-8", "utf-7", None),
    ],
)
def test_mark_then_option_then_response(engine, kind, stored, charset, option):
    data = ("\n " + FEED.format(' encoding="utf-8"', "Привет, мир")).encode(stored)
    assert text_of(data, kind, charset, engine=engine, encoding=option) == "Привет, мир"


@pytest.mark.parametrize("stored", ["koi8-r", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("kind", [None, "feed"])
def test_feed_with_no_name_or_charset(stored, kind):
    page = page_of(FEED.format(' encoding="koi8-r"', "<![CDATA[мир]]>").encode(stored), kind)
    assert page.text(page.tree.root) == "мир"


def test_names():
    xml = ["A.XML", "a.xml.gz", "site.zip#feed.atom", "feed.xml?page=2", "https://x.example/a.xhtml#top"]
    html = ["a.xml.html", "get.php?f=a.xml", "a.xml/page", "a.xml.zip#b.htm", "xml"]
    assert [name for name in xml + html if is_xml(name, b"<a/>")] == xml


def test_known_traps(data):
    traps = [trap for trap in json.loads((data / "known-traps.json").read_text()) if "content_type" in trap]
    assert traps
    for trap in traps:
        charset = trap["content_type"].partition("charset=")[2] or None
        root = dql.Node(page := page_of(trap["page"].encode(), charset=charset), page.tree.root)
        assert [node.text for node in root.select(trap["where"])] == trap["expected"]


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        ("\n\n<?xml version='1.0'?>\n<a><b></a>", "line 4: Opening and ending tag mismatch"),
        ("<a>\n<b>", "line 2"),
        ("", "line 1"),
        ('<!DOCTYPE a SYSTEM "a.dtd"><a>&lost;</a>', "Entity 'lost' not defined"),
    ],
)
def test_ill_formed(markup, cause):
    with pytest.raises(Unreadable, match=cause):
        page_of(markup.encode(), "xml")


def test_entities_reach_no_file(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    doctype = f'?>\n<!DOCTYPE rss [\n<!ENTITY e SYSTEM "{secret.as_uri()}">\n]>\n'
    markup = FEED.format("", "&e;").replace("?>", doctype).encode()
    with pytest.raises(Unreadable, match="Entity 'e'"):
        page_of(markup, "xml")
    assert "hidden" not in text_of(markup, "feed")


def test_entity_bombs():
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">\n' for n in range(9))
    for kind, entities, uses in [
        ("xml", '<!ENTITY e0 "ha">\n' + nested, "&e9;"),
        ("xml", f'<!ENTITY e "{"a" * 10_000}">\n', "&e;" * 10_000),
        ("feed", f'<!ENTITY e "{"a" * 10_000}">\n', "&e;" * 10_000),
    ]:
        with pytest.raises(Unreadable, match="entities expand"):
            page_of(FEED.format("", uses).replace("?>", f"?>\n<!DOCTYPE rss [\n{entities}]>").encode(), kind)


@pytest.mark.parametrize(
    "markup",
    [b"", b"<!doctype html><rss><item>", b'{"a": "<rss><item>"}', b'<urlset xmlns:a="http://www.w3.org/2005/Atom"/>'],
)
def test_no_feed(markup):
    with pytest.raises(Unreadable, match="no RSS or Atom feed"):
        page_of(markup, "feed")


def test_lines_past_libxml2s_limit():
    tree = page_of(b"<!--c--><a>" + b"\r\n" * 70_000 + b"<b\n/>\ntext</a>", "xml").tree
    assert [tree.line(node) for node in tree.children(tree.root)[1:]] == [70_001, 70_003]


def test_selector_that_a_page_cannot_run(site):
    site({"a.html": "<p lang=en>", "b.xml": "<p/>"})
    with dql.connect(jobs=1) as session:
        result = session.query("USE . ENGINE lxml; SELECT tag WHERE p:lang('en')")
    assert result.rows == [("a.html", "p")]
    assert ":lang()" in result.errors[0].cause


def test_xpath_prefix_fails_only_html(site):
    site({"a.html": "<video>", "b.xml": '<video xmlns:og="urn:og"><og:title>T</og:title></video>'})
    with dql.connect(jobs=1) as session:
        result = session.query("SELECT XPATH('//video/og:title/text()') FROM .")
    assert result.rows == [("b.xml", "T")]
    assert "namespace prefix" in result.errors[0].cause


def test_diagnosis_finds_the_name_as_written(site):
    site({"a.xml": "<item><title>Frost</title><pubDate>today</pubDate></item>"})
    with dql.connect(jobs=1) as session:
        assert "nearest: pubDate" in str(session.check("ASSERT COUNT(*) = 1 FROM a.xml WHERE item > pubdate"))


def test_real_feeds_keep_every_entry(data):
    paths = sorted((data / "feeds").rglob("*.xml"))
    assert paths
    for path in paths:
        markup = path.read_bytes()
        root = etree.fromstring(markup.strip(), etree.XMLParser(recover=True))
        written = root.xpath("count(//*[name()='item' or local-name()='entry'])")
        assert len(page_of(markup, "feed").tree.root.children) == written, path
