"""Links, sitemaps, and who hears the user's headers and cookies."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import dql
from tests.support import commands
from tests.support.environment import ROOT, need
from tests.support.web import redirect, reply

NS = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


def crawl(urls, target="saved", **options):
    return dql.fetch(urls, target, **{"delay": 0, "follow": "a"} | options)


def linking(*targets):
    return "<h1>x</h1>" + "".join(f'<a href="{each}">link</a>' for each in targets)


def saved(web, target="saved"):
    return sorted(url.removeprefix(web.url) for _, url in dql.query("SELECT ::doc-url FROM $c", c=target).rows)


def sitemap(root, entry, *urls):
    return f"<{root} {NS}>" + "".join(f"<{entry}><loc>\n {url} </loc></{entry}>" for url in urls) + f"</{root}>"


def test_each_page_once_and_only_on_the_hosts_given(web, other_web, target):
    web.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/": linking("#top", "/about", "about/", "?page=2", "a.pdf", "private", "out", other_web.url, "mailto:a@b.c"),
        "/?page=2": linking("/", "/about/#team", "/home", "http://["),
        "/about": redirect("/about/"),
        "/about/": "<base href=/deep/>" + linking("../", "er"),
        "/deep/er": linking("/about"),
        "/home": redirect("/"),
        "/out": redirect(other_web.url + "/in"),
        "/a.pdf": reply("%PDF", content_type="application/pdf"),
    }
    for _ in range(2):
        fetched = crawl(web.url, target)
        assert (saved(web, target), fetched.errors, other_web.paths) == (
            ["/", "/?page=2", "/about/", "/deep/er"],
            [],
            [],
        )
        assert fetched.passed_over == {
            web.url + "/a.pdf": "of another type",
            web.url + "/private": "forbidden by robots.txt",
            web.url + "/out": "on another host",
            other_web.url + "/": "on another host",
        }
    assert (fetched.saved, len(fetched.skipped), "/private" in web.paths) == ([], 4, False)
    assert "a host that was not given" in crawl(web.url + "/out", target).errors[0].cause


def test_an_endless_site_stops_and_resumes(web, target):
    web.otherwise = lambda request: reply(linking(request.path + "a", request.path + "b"))(request)
    done = commands.dql("fetch", web.url, "-o", target, "--follow", "a", "--max-pages", 4, "--delay", 0)
    assert (done.returncode, "stopped at 4 pages with 5 URLs left" in done.stderr) == (0, True)
    assert crawl(web.url, target, max_pages=4).saved == []
    assert len(crawl(web.url, target, max_pages=7).saved) == 3
    pages = sorted(path for path in web.paths if path != "/robots.txt")
    assert saved(web, target) == pages == ["/", "/a", "/aa", "/ab", "/b", "/ba", "/bb"]


def test_the_default_limit_is_for_crawls(web, monkeypatch):
    monkeypatch.setattr("dql.net.collect.fetch._MOST_PAGES", 2)
    web.otherwise = linking(1, 2, 3)
    assert len(crawl(web.url).saved) == 2
    assert len(crawl([f"{web.url}/{n}" for n in range(3)], "list", follow=None).saved) == 3


def test_a_match_stands_for_the_links_inside_it(web):
    web.pages = {"/": "<a href=no></a><li class=next><a href=2>", "/2": "<li class=next><a href=gone>"}
    assert [(each.doc, each.cause) for each in crawl(web.url, follow="li.next").errors] == [
        (web.url + "/gone", "HTTP 404 Not Found")
    ]
    assert saved(web) == ["/", "/2"]


def test_sitemaps(web, other_web):
    index = sitemap("sitemapindex", "sitemap", *(f"{web.url}/{name}" for name in ("index.xml", "1.xml.gz", "2")))
    packed = gzip.compress(sitemap("urlset", "url", web.url + "/a?x=1&amp;y=2", other_web.url).encode())
    image = f'<i:image xmlns:i="urn:image"><i:loc>{web.url}/picture</i:loc></i:image></url>'
    web.pages = {
        "/index.xml": reply(index, content_type="text/xml"),
        "/1.xml.gz": reply(packed, content_type="application/x-gzip"),
        "/2": sitemap("urlset", "url", f"<![CDATA[{web.url}/b]]>").replace("</url>", image),
        "/elsewhere": sitemap("urlset", "url", other_web.url),
    }
    web.otherwise = linking("/unlisted")
    assert crawl(web.url + "/index.xml", sitemap=True, follow=None).errors == []
    assert (saved(web), other_web.paths) == (["/a?x=1&y=2", "/b"], [])
    assert crawl(web.url + "/index.xml", sitemap=True).saved == [web.url + "/unlisted"]
    assert "sitemap" in crawl(web.url + "/b", sitemap=True).errors[0].cause
    with pytest.raises(dql.Error, match="list no page"):
        crawl(web.url + "/elsewhere", sitemap=True)


def test_secrets_stay_with_their_origin_and_are_not_saved(web, other_web, target):
    web.pages = {"/a": redirect("/b"), "/b": redirect(other_web.url + "/c")}
    other_web.pages["/c"] = "<h1>c"
    Path("jar").write_text(
        "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tid\ts3cret/+==\r\n"
        "127.0.0.1\tFALSE\t/\tFALSE\t1\told\tx\n.a.test\tTRUE\t/\tFALSE\t0\tother\tx\n"
    )
    options = ["--header", "x-key: s3cret:1", "-H", "Cookie: b=2", "--cookies", "jar", "--user-agent", "bot/1"]
    done = commands.dql("fetch", web.url + "/a", "-o", target, "--delay", 0, *options)
    assert done.returncode == 0, done.stderr
    for site, heard in [(web, ("s3cret:1", "b=2; id=s3cret/+==", "bot/1")), (other_web, (None, None, "bot/1"))]:
        assert {tuple(map(each.headers.get, ("X-Key", "Cookie", "User-Agent"))) for each in site.requests} == {heard}
    written = [file.read_bytes() for file in Path().rglob("*") if file.is_file() and file.name != "jar"]
    assert not any(b"s3cret" in (gzip.decompress(each) if target.endswith(".gz") else each) for each in written)


def test_a_cookie_file_that_curl_wrote(web):
    need(shutil.which("curl"), "curl is not on PATH")
    web.pages = {"/login": reply(Set_Cookie="id=a/b==; HttpOnly"), "/": "<h1>x"}
    subprocess.run(["curl", "-s", "--cookie-jar", "jar", web.url + "/login"], check=True)
    crawl(web.url, cookies="jar")
    assert web.requests[-1].headers["Cookie"] == "id=a/b=="


def test_a_password_and_the_agents_rules_hold_for_links(web):
    web.pages = {"/robots.txt": "User-agent: bot\nDisallow: /b", "/": linking("/a", "/b"), "/a": "<h1>a"}
    fetched = crawl(web.url.replace("//", "//ann:s3cret@"), user_agent="bot/1")
    assert fetched.saved == [web.url, web.url + "/a"]
    assert all(request.headers["Authorization"] for request in web.requests)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--follow", "a["], "a["),
        (["--max-pages", 0], "1 or more"),
        (["--header", "s3cret"], "Name: value"),
        (["--header", "A: s3cret\r\nB: c"], "line break"),
        (["--header", "Bearer s3cret: c"], "one word"),
        (["--cookies", "absent"], "cannot read absent"),
        (["--cookies", "json"], "line 1 of json is no cookie"),
        (["--cookies", "expired"], "no cookie for 127.0.0.1"),
        (["--no-sandbox"], "add --render"),
        (["--input", "unmarked"], "line 1 of unmarked is neither UTF-8"),
    ],
)
def test_mistakes_come_before_any_request(web, site, arguments, message):
    expired = "127.0.0.1\tFALSE\t/\tFALSE\t1\tid\ts3cret"
    site({"json": '[{"value": "s3cret"}]', "expired": expired, "unmarked": web.url.encode("utf-16-le")})
    done = commands.dql("fetch", web.url, "-o", "saved", *arguments)
    assert (done.returncode, message in done.stderr, "s3cret" in done.stderr.lower()) == (2, True, False), done.stderr
    assert (web.paths, Path("saved").exists()) == ([], False)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_list_in_utf_16(web, encoding):
    web.otherwise = "<h1>x"
    Path("urls.txt").write_bytes(f"\ufeff{web.url}/é\r\n{web.url}/b\r\n".encode(encoding))
    assert commands.dql("fetch", "-i", "urls.txt", "-o", "saved", "--delay", 0).returncode == 0
    assert saved(web) == ["/%C3%A9", "/b"]


GOOD_LINKS = ["/", "/about/", "/about", "?page=2", "#top", "/about/#team", "/a b+é.pdf", "mailto:a@b.test", "//b.test/"]
BROKEN_LINKS = ["/gone/", "/gone.html#top", "/gone.pdf", "/files/", "/*.pdf"]


@pytest.mark.parametrize("source", ["docs/checks.md", "corpora/checks.dql"])
@pytest.mark.parametrize("broken", [[], BROKEN_LINKS])
def test_the_recipe_for_a_folder(site, source, broken):
    recipe = re.search(r"(?s)CREATE TABLE pages.*?FROM TABLE internal", (ROOT / source).read_text())[0]
    pages = {"index.html": linking(*GOOD_LINKS, *broken), "about/index.html": linking("..", "?page=2", "./")}
    site({name: "<meta charset=utf-8>" + page for name, page in pages.items()})
    site({"a b+é.pdf": "%PDF", "files/a.png": ""})
    with dql.connect() as session:
        [outcome] = session.check(f"USE . BASE 'https://tideline.example/'; {recipe}")
        missing = session.query("SQL SELECT target FROM internal WHERE NOT found").rows
    assert (outcome.status, outcome.checked) == ("fail" if broken else "pass", 10 + len(broken))
    assert sorted(missing) == sorted(("https://tideline.example" + link,) for link in broken)


def test_the_recipe_for_a_running_site(web):
    web.pages = {"/": linking(*GOOD_LINKS[:6], "a.pdf", "gone.pdf", "gone/"), "/about": redirect("/about/")}
    web.pages |= {"/about/": "<h1>", "/?page=2": "<h1>", "/a.pdf": reply("%PDF", content_type="application/pdf")}
    done = commands.dql("fetch", web.url, "--follow", "a", "--keep-errors", "-o", "crawl", "--delay", 0)
    assert done.returncode == 0, done.stderr
    with dql.connect() as session:
        [outcome] = session.check("ASSERT ::status < 400 FROM crawl")
    assert (outcome.checked, ["gone" in each.doc for each in outcome.failures]) == (6, [True, True])


@pytest.mark.parametrize(("selector", "is_said"), [("a.typo", True), ("a", False)])
def test_a_selector_that_leads_nowhere_is_pointed_out(web, selector, is_said):
    web.pages = {"/": linking("/a"), "/a": "<h1>a"}
    for _ in range(2):
        done = commands.dql("fetch", web.url, "--follow", selector, "-o", "crawl", "--delay", 0)
        assert (done.returncode, "--follow found no link" in done.stderr) == (0, is_said)
