"""What a sanitized page takes from its corpus, and what it must not."""

import gzip
import json
import os
from base64 import b64encode

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dql
from dql.interactive.inlining import Inliner
from dql.sources.archives.archive import Archive
from dql.sources.page_assets import PageAssets
from tests.support.archives import chunked, response, revisit, tarred, warc_fields, zipped
from tests.support.assets import png, uri

RED, BLUE, DOT = "p{color:red}", "p{color:blue}", png(7)
SITE = "http://a.example"
PAGE = b'<link rel=stylesheet href="/css/a.css?v=3"><img src="../img/dot%20one.png">'
SHEET = b"p{background:url('../img/dot one.png')}"
FILLED = f'p{{background:url("{uri(DOT)}")}}'


class Showing:
    def __init__(self, session, ending=""):
        self.nodes = list(session.sanitized(next(name for name in session.names() if name.endswith(ending))))
        styles = {node.number for node in self.nodes if node.tag == "style"}
        self.css = "".join(node.content for node in self.nodes if node.parent in styles)
        self.pictures = [None if "data-dql-missing" in each else each.get("src") for each in self.attributes("img")]

    def attributes(self, tag):
        return [node.content for node in self.nodes if node.tag == tag]


@pytest.fixture
def show(site):
    def show(files, documents=".", ending="", **options):
        site(files)
        with dql.ConfinedSession(documents, jobs=1, **options) as session:
            return Showing(session, ending)

    return show


def link(href, more=""):
    return f'<link rel=stylesheet href="{href}" {more}>'


def sheet(body, path, *headers, **options):
    return response(body, SITE + path, *headers, **{"content_type": "text/css", **options})


def picture(body, path, *headers, **options):
    return response(body, SITE + path, *headers, content_type="image/png", **options)


@pytest.mark.parametrize("engine", ["browser", "lxml"])
def test_a_link_becomes_a_style_under_its_own_number(site, engine):
    site({"a.html": link("a.css", "media=screen") + "<p>", "a.css": RED})
    with dql.ConfinedSession(".", engine=engine) as session:
        page = session.sanitized("a.html")
        style, text = [node for node in page if node.tag in ("style", "#text")]
        assert page.lineage(style.number)[-1][1] == "link"
    assert (style.content["media"], text) == ("screen", (-1, style.number, "#text", RED))


@pytest.mark.parametrize(
    ("markup", "media"),
    [
        ('<link rel="alternate stylesheet" title=t href=a.css>', []),
        (link("a.css", "disabled"), []),
        ("<link rel=preload as=style href=a.css>", []),
        ("<link rel=icon href=a.css>", []),
        (link(""), []),
        ("<link rel=StyleSheet href=' a.css#x ' media=print>", ["print"]),
        (link("a.css", "media=print onload=\"this.media='all'\""), [None]),
        ("<link rel=preload as=style href=a.css onload=\"this.rel='stylesheet'\">", [None]),
        (link("data:text/css,p%7Bcolor:red%7D"), [None]),
    ],
)
def test_which_links_apply(show, markup, media):
    assert [each.get("media") for each in show({"a.html": markup, "a.css": RED}).attributes("style")] == media


@pytest.mark.parametrize(
    ("href", "file"),
    [
        ("./My%20caf%C3%A9_files/a.css", "m/a.example/posts/My café_files/a.css"),
        ("My café_files/css2", "m/a.example/posts/My café_files/css2"),
        ("..\\a.css", "m/a.example/a.css"),
        ("/a.css", "m/a.example/a.css"),
        ("/a.css?v=3", "m/a.example/a.css"),
        ("/a.css?v=3", "m/a.example/a.css?v=3"),
        ("/a.css?v=3", "m/a.example/a.css?v=3.css"),
        ("/a.css?v=3", "m/a.example/a.css@v=3"),
        ("../a.css%3Fv=3", "m/a.example/a.css?v=3"),
        ("/load.php?only=a%7Cb/c", "m/a.example/load.php?only=a|b%2Fc"),
        ("/a%20b.css", "m/a.example/a%20b.css"),
        ("https://a.example/a.css", "m/a.example/a.css"),
        ("//cdn.example:81/a.css", "m/cdn.example:81/a.css"),
    ],
)
def test_names_that_browsers_and_wget_save_under(show, href, file):
    assert show({"m/a.example/posts/p.html": "<meta charset=utf-8>" + link(href), file: RED}, "m", ".html").css == RED


def test_the_exact_name_wins_and_another_host_is_not_this_one(show):
    files = {"a.css?v=1": BLUE, "a.css?v=2": RED, "a.css": BLUE}
    assert show({"a.html": link("a.css?v=2") + link("//other.example/a.css"), **files}).css == RED


def test_a_sheet_from_another_host_starts_from_that_host(show):
    files = {"cdn.example/s/a.css": "p{background:url(/dot.png)}", "cdn.example/dot.png": DOT}
    assert show({"a.example/a.html": link("//cdn.example/s/a.css"), "a.example/dot.png": png(9), **files}).css == FILLED


def test_base_href(show):
    assert (
        show({"a.html": "<base href='https://a.example/s/'>" + link("a.css"), "s/a.css": RED, "a.css": BLUE}).css == RED
    )


def test_a_fetched_page_knows_its_site(show):
    line = {"file": "p.html", "requested": f"{SITE}/blog/p", "url": f"{SITE}/blog/p", "status": 200}
    line |= {"fetched": "2024-03-01T12:00:00Z", "content_type": "text/html"}
    manifest = f'{{"format": "dql-fetch", "version": 1}}\n{json.dumps(line)}\n'
    page = link(f"{SITE}/blog/a.css") + link("/b.css")
    assert show({".dql-manifest.jsonl": manifest, "p.html": page, "a.css": RED, "b.css": BLUE}).css == RED + BLUE


@pytest.mark.parametrize("documents", ["site", "site/a.html", "site/*.html"])
def test_nothing_outside_the_folder_or_hidden_is_read(site, show, documents):
    kinds = {"css": RED, "png": DOT}
    places = ["out", "site-2/a", "site/.hidden/a", "site/.a", "site/own"]
    top = site({f"{place}.{kind}": content for place in places for kind, content in kinds.items()})
    site({"site/own.css": BLUE})
    os.symlink("..", "site/up")
    for kind in kinds:
        os.symlink(f"../out.{kind}", f"site/link.{kind}")
        os.symlink(f".a.{kind}", f"site/unhidden.{kind}")
        os.mkfifo(f"site/pipe.{kind}")
    stems = [
        *"../out /../out %2e%2e/out ..%2Fout ..%5Cout ../site-2/a up/out link unhidden pipe .a .hidden/a".split(),
        *["%2Ehidden/a", "own%00", "gone?/../../out", "//../out", "x" * 5000, f"{top}/out", f"file://{top}/out"],
        "own",
    ]
    page = "".join(link(f"{stem}.css") + f'<img src="{stem}.png">' for stem in stems)
    shown = show({"site/a.html": page}, documents, "a.html")
    assert (shown.css, shown.pictures) == (BLUE, [None] * (len(stems) - 1) + [uri(DOT)])


def test_a_glob_reaches_no_higher_than_its_first_wildcard(show):
    files = {"site/posts/a.html": link("../a.css"), "site/a.css": RED}
    assert (show(files, "site/posts/*.html").css, show(files, "site/*/*.html").css) == ("", RED)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("keys.txt", "a{b:hunter2}"),
        ("keys.json", '{"password": "hunter2"}'),
        ("keys", '{"password": "hunter2"}'),
        ("keys", "[default]\npassword = hunter2\n"),
        ("keys", "server { password hunter2; }"),
        ("keys", "keys = { password: 'hunter2' }"),
        ("keys.css", "password = hunter2"),
        ("keys.png", "password = hunter2"),
        ("keys.svg", "<keys>hunter2</keys>"),
    ],
)
def test_only_a_sheet_picture_or_font_is_taken(show, name, content):
    css = f"@import '{name}'; p{{background:url({name})}} @font-face{{src:url({name})}}"
    shown = show({"a.html": f"{link(name)}<style>{css}</style><img src={name}>", name: content}, "a.html")
    assert (shown.css, shown.pictures) == ('p{background:url("data:,")}@font-face{src:url("data:,")}', [None])


def test_a_sheet_is_no_picture_and_a_picture_no_sheet(show):
    shown = show({"a.html": link("a.png") + "<img src=a.css>", "a.css": RED, "a.png": DOT})
    assert (shown.css, shown.pictures) == ("", [None])


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("@import 'sub/b.css';", FILLED),
        ("@IMPORT url(red.css) screen and (min-width:1px);", f"@media screen and (min-width:1px){{{RED}}}"),
        ("@import 'red.css' layer(a) supports(display:grid);", f"@supports (display:grid){{@layer a{{{RED}}}}}"),
        ("@layer a,b;@import url('red.css') layer;", f"@layer a,b;@layer{{{RED}}}"),
        (f"{BLUE}@import 'red.css';", BLUE),
        (f"@import 'a.css';@import 'gone.css';{BLUE}", BLUE),
        ("@import 'open.css' print;", f"@media print{{{RED}}}"),
        ("p{background:U\\52L(sub/dot.png)}", FILLED),
        (
            "@media all{p{b{c:image-set('sub/dot.png' 1x)}}}",
            f'@media all{{p{{b{{c:image-set(url("{uri(DOT)}") 1x)}}}}}}',
        ),
        ('p{content:"url(sub/dot.png)";fill:url(#a)}/* url(x) */', 'p{content:"url(sub/dot.png)";fill:url(#a)}'),
        ("@namespace url(http://a.example/n);", "@namespace url(http://a.example/n);"),
        ("a:link,a:not([href]),.link{b:c}", "a[data-dql-link],a:not([data-dql-link]),.link{b:c}"),
        (
            "body{display:none}body p{display:none}body::after{display:none}",
            "body{}body p{display:none}body::after{display:none}",
        ),
        ("p{b:" + "(" * 5000, ""),
    ],
    ids=lambda text: text[:30],
)
def test_references_in_a_sheet(show, css, expected):
    files = {"s/red.css": RED, "s/sub/b.css": "p{background:url(dot.png)}", "s/sub/dot.png": DOT}
    assert show({"a.html": link("s/a.css"), "s/a.css": css, "s/open.css": "} a{} p{color:red", **files}).css == expected


@given(st.lists(st.sampled_from([*"{}()[]\"';:,\\\n\0 a", *"url( @import @media @font-face /* body a.css".split()])))
def test_any_text_is_a_sheet(pieces):
    inliner = Inliner(PageAssets(SITE, None), None)
    for filled in (inliner.own_sheet, inliner.declarations):
        assert filled("".join(pieces) + "url(").count("\0") == 0


def test_own_styles_and_backgrounds(show):
    page = "<style>p{background:url(a.png)}</style><table background=a.png style='background:url(a.png)'>"
    shown = show({"a.html": page, "a.png": DOT})
    assert shown.css == FILLED
    assert shown.attributes("table") == [{"background": uri(DOT), "style": f'background:url("{uri(DOT)}")'}]


def test_one_format_of_a_font_is_enough(show):
    css = "@font-face{src:url(gone.woff2),url(a.woff),url(a.woff?again)}" * 2
    shown = show({"a.html": f"<style>{css}</style>", "a.woff": b"wOFF\0\1"})
    assert shown.css.count("data:font/woff;") == 2


@pytest.mark.parametrize(
    ("page_encoding", "data"),
    [
        ("utf-8", '@charset "windows-1251";p{content:"ж"}'.encode("cp1251")),
        ("windows-1251", 'p{content:"ж"}'.encode("cp1251")),
        ("windows-1251", 'p{content:"ж"}'.encode("utf-8-sig")),
        ("utf-8", 'p{content:"ж"}'.encode("utf-16")),
    ],
)
def test_a_sheets_encoding(show, page_encoding, data):
    assert show({"a.html": f"<meta charset={page_encoding}>" + link("a.css"), "a.css": data}).css == 'p{content:"ж"}'


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<img src=blank.png data-src=a.png>", {"src": uri(DOT)}),
        ("<img src=gone.png srcset='gone,1.png, a.png 2x'>", {"srcset": f"{uri(DOT)} 2x", "sizes": "100vw"}),
        ("<img data-srcset='blank.png 9w,a.png 640w' sizes=5em>", {"srcset": f"{uri(DOT)} 640w", "sizes": "5em"}),
        ("<picture><source srcset=a.png><img src=gone.png></picture>", {"src": uri(DOT)}),
        (f"<img src='{uri(DOT)}'>", {"src": uri(DOT)}),
        ("<img src=blank.png data-src=gone.png>", {"data-dql-missing": ""}),
        ("<img src=gone.png width=90 height=60>", {"data-dql-missing": "", "width": "90", "height": "60"}),
    ],
)
def test_pictures(show, markup, expected):
    [attributes] = show({"a.html": markup, "a.png": DOT, "blank.png": png(1)}).attributes("img")
    assert attributes.items() >= expected.items()


def test_limits(show):
    files = {"huge.png": png(1, 8 << 20), "often.png": png(2, 1 << 20), "a.png": DOT}
    pictures = show(
        {"a.html": "<img src=huge.png>" + "<img src=often.png>" * 1000 + "<img src=a.png>", **files}
    ).pictures
    assert [at for at, each in enumerate(pictures) if each] == [1, 2, 3, 1001]
    pictures = show({"a.html": "".join(f"<img src=often.png?{number}>" for number in range(1000))}).pictures
    assert 30 << 20 < sum(len(each or "") for each in pictures) <= 32 << 20


def test_imports_end(show):
    chain = {f"{number}.css": f"@import '{number + 1}.css';{RED}" for number in range(20)}
    assert show({"a.html": link("0.css"), **chain}).css == RED * 9
    fan = {f"{number}.css": f"@import '{number + 1}.css';" * 30 + RED for number in range(20)}
    assert 0 < show(fan).css.count(RED) <= 500


def _har():
    def entry(path, status=200, redirect="", **content):
        answer = {"status": status, "content": content, "redirectURL": redirect}
        return {"request": {"url": SITE + path}, "response": answer}

    entries = [
        entry("/posts/p.html", mimeType="text/html", text=PAGE.decode()),
        entry("/css/a.css?v=3", 302, "/new/a.css"),
        entry("/new/a.css", mimeType="text/css", text=SHEET.decode()),
        entry("/img/dot%20one.png", mimeType="image/png", text=b64encode(DOT).decode(), encoding="base64"),
    ]
    return json.dumps({"log": {"entries": entries}}).encode()


def _mhtml(*parts):
    part = b"--B\r\nContent-Type: %s\r\n%s\r\nContent-Transfer-Encoding: base64\r\n\r\n%s\r\n"
    written = (part % (kind.encode(), header.encode(), b64encode(body)) for kind, header, body in parts)
    return b'Content-Type: multipart/related; boundary="B"\r\n\r\n' + b"".join(written) + b"--B--\r\n"


FILES = {"top/posts/p.html": PAGE, "top/css/a.css?v=3": SHEET, "top/img/dot one.png": DOT}
RECORDS = [
    picture(chunked(gzip.compress(DOT)), "/img/dot%20one.png", "Content-Encoding: gzip", "Transfer-Encoding: chunked"),
    response(PAGE, f"{SITE}/posts/p.html"),
    sheet(b"", "/css/a.css?v=3", "Location: https://a.example/new/a.css", status=301),
    response(brotli.compress(SHEET), "https://a.example/new/a.css", "Content-Encoding: br", content_type="text/css"),
]
ARCHIVES = {
    "a.zip": zipped(FILES),
    "a.tar.gz": gzip.compress(tarred({f"./{name}": data for name, data in FILES.items()})),
    "nested.zip": zipped({"a.tar": tarred(FILES), "top/img/dot one.png": png(9)}),
    "a.warc": b"".join(RECORDS),
    "cut.warc": b"".join(RECORDS) + RECORDS[0][:-30],
    "a.warc.gz": b"".join(map(gzip.compress, RECORDS)),
    "a.wacz": zipped({"datapackage.json": "{}", "archive/a.warc.gz": b"".join(map(gzip.compress, RECORDS))}),
    "a.har": _har(),
    "a.mhtml": _mhtml(
        ("text/html", f"Content-Location: {SITE}/posts/p.html", PAGE),
        ("text/css", f"Content-Location: {SITE}/css/a.css?v=3", SHEET),
        ("image/png", f"Content-Location: {SITE}/img/dot%20one.png", DOT),
    ),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_archives(show, name):
    shown = show({name: ARCHIVES[name]}, name, "p.html")
    assert (shown.css, shown.pictures) == (FILLED, [uri(DOT)])


def test_content_ids(show):
    saved = _mhtml(
        ("text/html", f"Content-Location: {SITE}/", b"<link rel=stylesheet href=cid:css-1@b><img src=cid:dot@b>"),
        ("text/css", "Content-Location: cid:css-1@b", b"p{background:url(dot.png)}"),
        ("image/png", f"Content-ID: <dot@b>\r\nContent-Location: {SITE}/dot.png", DOT),
    )
    shown = show({"a.mhtml": saved})
    assert (shown.css, shown.pictures) == (FILLED, [uri(DOT)])


def test_singlefile(show):
    saved = b"<html data-sfz>" + zipped({"index.html": link("stylesheet_0.css"), "stylesheet_0.css": RED})
    assert show({"a.html": saved}).css == RED


@pytest.mark.parametrize("name", ["a.zip", "a.warc"])
def test_an_archived_page_reads_no_file(show, name):
    page = (link("a.css") + link("../a.css") + link(".a.css")).encode()
    archive = zipped({"a.html": page, ".a.css": RED}) if name == "a.zip" else response(page)
    assert show({name: archive, "a.css": RED}).css == ""


def test_responses_that_are_no_sheet(show):
    records = [
        response("".join(link(f"{name}.css") for name in ("lost", "json", "loop", "unpacked")).encode()),
        sheet(BLUE.encode(), "/lost.css", status=404),
        sheet(BLUE.encode(), "/json.css", content_type="application/json"),
        sheet(b"", "/loop.css", "Location: loop.css", status=302),
        sheet(
            'p{content:"ж"}'.encode("cp1251"),
            "/unpacked.css",
            "Content-Encoding: gzip",
            content_type="text/css; charset=cp1251",
        ),
    ]
    assert show({"a.warc": b"".join(records)}).css == 'p{content:"ж"}'


def test_the_capture_nearest_in_time(show):
    captures = {b"2021": BLUE, b"2024": RED, b"2026": BLUE}
    records = [sheet(css.encode(), "/a.css").replace(b"2024", year) for year, css in captures.items()]
    assert show({"a.warc": response(link("a.css").encode()) + b"".join(records)}).css == RED


def test_revisits_and_other_warcs_of_the_crawl(show):
    first = picture(DOT, "/old.png", extra=warc_fields(Payload_Digest="sha1:ab")) + sheet(RED.encode(), "/a.css")
    second = response(link("a.css").encode() + b"<img src=new.png>")
    second += revisit(f"{SITE}/new.png", content_type="image/png", Payload_Digest="sha1:ab")
    shown = show({"1.warc": first, "2.warc": second})
    assert (shown.css, shown.pictures) == (RED, [uri(DOT)])
    assert show({}, "2.warc").css == ""


def test_an_archive_is_read_for_its_assets_once_until_it_changes(site, monkeypatch):
    readings, assets = [], Archive.assets
    monkeypatch.setattr(Archive, "assets", lambda self, keep: readings.append(self.name) or assets(self, keep))
    pages = b"".join(response(link("a.css").encode(), f"{SITE}/{number}") for number in range(3))
    site({"a.warc": pages + sheet(RED.encode(), "/a.css")})
    with dql.ConfinedSession(".", jobs=1) as session:
        assert ([Showing(session, ending).css for ending in "012"], readings) == ([RED] * 3, ["a.warc"])
        site({"a.warc": pages + sheet(BLUE.encode(), "/a.css")})
        assert Showing(session).css == BLUE


def test_a_changed_file_is_seen(site):
    site({"a.html": link("a.css")})
    with dql.ConfinedSession(".", jobs=1) as session:
        for css in (RED, BLUE):
            site({"a.css": css})
            assert Showing(session).css == css


@pytest.mark.parametrize("name", ["mhtml-parser/hn.mhtml", "har2warc/example.har"])
def test_real_archives(data, name):
    with dql.ConfinedSession(data / "archives" / name, jobs=1) as session:
        shown = Showing(session)
    assert "font-family" in shown.css
    assert shown.pictures and all(shown.pictures)
