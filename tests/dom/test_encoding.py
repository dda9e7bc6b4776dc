"""A page gives its right text, or a note that names it and --encoding."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import dql
from dql.dom.page import ReadOptions, load
from dql.sources.document import Document
from tests.support.archives import response
from tests.support.environment import need
from tests.support.web import reply, serving

WORDS = "Crème brûlée – £5"
ENGINES = pytest.mark.parametrize("engine", ["browser", "lxml"])


def read(site, content, name="a.html", **options):
    site({name: content})
    result = dql.query(f"SELECT text FROM {name} WHERE p", **options)
    assert result.errors == []
    assert all(note.startswith(name) and "--encoding" in note for note in result.notes)
    return result.rows[0][1], "".join(result.notes)


@ENGINES
@pytest.mark.parametrize(
    ("markup", "encoding", "text"),
    [
        ("<p>{}", "utf-8", WORDS),
        ("<p>{}", "utf-8", "written \ufffd"),
        ("<p>{}", "utf-16", "written \ufffd"),
        ("<meta charset=gbk><p>{}", "utf-8-sig", WORDS),
        ("<meta charset=latin1><p>{}", "cp1252", WORDS),
        ("<meta charset=latin1><p>{}", "ascii", "plain"),
        ("<meta charset=iso-2022-jp><p>{}", "iso2022_jp", "港の時刻表"),
        ('<?xml version="1.0" encoding="iso-8859-15"?><p>{}', "iso8859-15", "€5"),
    ],
)
def test_where_there_is_no_doubt_there_is_no_note(site, engine, markup, encoding, text):
    assert read(site, markup.format(text).encode(encoding), engine=engine) == (text, "")


@pytest.mark.parametrize("declared", ["iso-8859-1", "shift_jis", "koi8-r"])
@pytest.mark.parametrize("end", [b"", b"\xe2\x82"])
def test_utf8_under_a_stale_declaration(site, declared, end):
    text, note = read(site, f"<meta charset={declared}><p>{WORDS}</p>".encode() + end)
    assert text == WORDS
    assert "its bytes are UTF-8" in note


def test_xml_and_feeds_under_a_stale_declaration(site):
    site({"a.rss": f'<?xml version="1.0" encoding="l1"?><rss version="2.0"><item><title>{WORDS}</title></item></rss>'})
    assert dql.query("SELECT text FROM a.rss WHERE title").rows == [("a.rss", WORDS)]
    assert dql.query("SELECT title FROM FEED(a.rss) WHERE item").rows == [("a.rss", WORDS)]


@ENGINES
def test_utf8_that_is_cut_short(site, engine):
    text, note = read(site, f"<p>{WORDS} €".encode()[:-1], engine=engine)
    assert text == f"{WORDS} \ufffd"
    assert "U+FFFD" in note


@ENGINES
@pytest.mark.parametrize(
    ("content", "said", "option", "text"),
    [
        (b"<p>\xa35</p>", "is a guess", "windows-1252", "£5"),
        (b"<p>caf\xc3\xa9 \xe2\x80 th\xc3\xa9</p>", "is a guess", "utf-8", "café \ufffd thé"),
        (b"<meta charset=utf-8><p>\xa35</p>", "are not UTF-8", "windows-1252", "£5"),
        ("<p>港".encode("iso2022_jp"), "ISO-2022-JP", "iso-2022-jp", "港"),
        ("<meta charset=gbk><p>小说".encode("gbk"), "UTF-8", "gbk", "小说"),
    ],
)
def test_doubt_is_said_until_the_option_settles_it(site, engine, content, said, option, text):
    assert said in read(site, content, engine=engine)[1]
    assert read(site, content, engine=engine, encoding=option) == (text, "")


@pytest.mark.parametrize(
    ("text", "encoding"), [("Расписание паромов на зиму", "cp1251"), ("冬のフェリー時刻表です", "shift_jis")]
)
def test_an_undeclared_encoding_is_still_guessed(site, text, encoding):
    assert read(site, f"<p>{text}</p>".encode(encoding))[0] == text


@ENGINES
@pytest.mark.parametrize(("host", "text"), [("shop.example.uk", "£5"), ("sklep.example.pl", "Ł5")])
def test_a_guess_favours_the_country_of_the_address(site, engine, host, text):
    assert read(site, response(b"<p>\xa35</p>", f"http://{host}/"), "a.warc", engine=engine)[0] == text


def test_a_spider_and_a_server_are_followed_even_where_they_garble(site):
    stale = read(site, "<meta charset=latin1><p>é".encode(), engine="lxml")
    served = read(site, response("<p>é".encode(), content_type="text/html; charset=latin1"), "a.warc")
    assert stale[0] == served[0] == "Ã©"
    assert stale[1].endswith("--encoding utf-8") and served[1].endswith("--encoding utf-8")


def test_a_spider_takes_pythons_name_for_a_charset(site):
    served = response("<p>港の</p>".encode("cp932"), content_type="text/html; charset=cp932")
    assert read(site, served, "a.warc", engine="lxml") == ("港の", "")


def test_utf16_with_no_mark_needs_the_option(site):
    site({"a.html": f"<p>{WORDS}".encode("utf-16-le")})
    assert "--encoding utf-16le" in dql.query("SELECT text FROM a.html WHERE p").errors[0].cause
    assert dql.query("SELECT text FROM a.html WHERE p", encoding="utf-16le").rows == [("a.html", WORDS)]


def test_the_index_keeps_the_note(site):
    site({"a.html": b"<p>\xa35</p>", "b.html": "<p>"})
    with dql.connect() as session:
        session.index(".")
        assert "is a guess" in session.query("SELECT COUNT(*) FROM . WHERE p").notes[0]


@pytest.mark.parametrize(
    ("document", "root", "in_a_browser", "for_a_spider"),
    [
        (Document("a.xhtml"), "html", "xml", "html"),
        (Document("a.xhtml", kind="xml"), "html", "xml", "xml"),
        (Document("a", status=200, media_type="application/xhtml+xml"), "html", "xml", "html"),
        (Document("a", status=200, media_type="text/html"), "rss", "xml", "html"),
        (Document("a"), "rss", "xml", "xml"),
    ],
)
def test_the_lxml_engine_picks_the_parser_that_scrapy_does(document, root, in_a_browser, for_a_spider):
    document = document._replace(data=f"<{root}/>".encode())
    assert [load(document, ReadOptions(each)).tree.syntax for each in ("browser", "lxml")] == [
        in_a_browser,
        for_a_spider,
    ]


def test_declarations_count_as_in_chromium():
    need(program := shutil.which("chromium") or shutil.which("chromium-browser"), "chromium is not on PATH")
    openings = [
        b'<?xml version="1.0" encoding="koi8-r"?>',
        b"<?xml version='1.0' encoding='koi8-r'?><meta charset=iso-8859-7>",
        b' <?xml version="1.0" encoding="koi8-r"?><meta charset=iso-8859-7>',
        b"<head>" + b"<link rel=a>" * 200 + b"<meta charset=koi8-r>",
        b"<!-- <meta charset=koi8-r> --><meta charset=iso-8859-7>",
    ]
    pages = [opening + b"<p>\xe1\xe2</p><a href='http://a.example/?&#1078;'></a>" for opening in openings]
    pages.append(b"<p>plain</p><a href='http://a.example/?&eacute;'></a>")
    with serving() as web, sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=program).new_page()
        for page in pages:
            web.pages["/"] = reply(page, 200, "text/html")
            tab.goto(web.url)
            theirs = tab.evaluate("[document.querySelector('p').textContent, document.links[0].href]")
            assert dql.query(f"SELECT {{p}}, {{a}}::url(href) FROM '{web.url}'").rows[0][1:] == tuple(theirs)


def test_a_spider_reads_an_xhtml_response_as_html(site):
    site({"a.warc": response(b"<html><body><P/>a</body></html>", content_type="application/xhtml+xml")})
    assert [row[1] for row in dql.query("SELECT text FROM a.warc WHERE p", engine="lxml")] == [""]
    assert dql.query("SELECT text FROM a.warc WHERE p").rows == []
