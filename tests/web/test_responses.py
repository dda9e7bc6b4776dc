"""What a live response must be to count as a page, and what becomes of one that is not."""

import asyncio
import gzip
import hashlib
import sys
import zlib
from pathlib import Path

import brotli
import pytest
from ada_url import URL

import dql
from dql.net.cookies import Jar
from tests.support import commands
from tests.support.web import in_turn, reply

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PAGE = "".join(f"<p>{hashlib.sha256(str(n).encode()).hexdigest()}" for n in range(500)).encode()
PACKED = {
    "gzip": gzip.compress(PAGE),
    "br": brotli.compress(PAGE),
    "zstd": zstd.compress(PAGE),
    "deflate": zlib.compress(PAGE),
    "gzip, br": brotli.compress(gzip.compress(PAGE)),
}
NO_PAGES = [
    *((reply(body[: len(body) // 2], Content_Encoding=coding), "cut short") for coding, body in PACKED.items()),
    (reply(PAGE, 206, Content_Range="bytes 0-99/99999"), "only a part"),
    (reply(status=204), "HTTP 204"),
    (reply(status=304), "HTTP 304"),
    (reply(" \n"), "the body is empty"),
    (reply(PAGE, Content_Encoding="squeeze"), "encoded as squeeze"),
]


@pytest.mark.parametrize(("coding", "body"), [*PACKED.items(), ("UTF-8", PAGE)], ids=[*PACKED, "charset"])
def test_a_whole_body_is_unpacked(web, coding, body):
    web.otherwise = reply(body, Content_Encoding=coding)
    assert dql.query(f"SELECT COUNT(*) FROM {web.url} WHERE p").rows == [(web.url, 500)]


@pytest.mark.parametrize(("answer", "cause"), NO_PAGES)
def test_never_a_page(web, answer, cause):
    web.pages["/"] = answer
    result, fetched = dql.query(f"SELECT COUNT(*) FROM {web.url} WHERE p"), dql.fetch(web.url, "saved", delay=0)
    assert (result.rows, fetched.saved, list(Path().glob("saved/*.html"))) == ([], [], [])
    assert [cause in error.cause for error in result.errors + fetched.errors] == [True, True]


def test_long_and_many_headers(web):
    web.otherwise = reply("<h1>x", Content_Security_Policy="a" * 60_000, **{f"X_{n}": n for n in range(300)})
    assert dql.query(f"SELECT {{h1}} FROM {web.url}").rows == [(web.url, "x")]


@pytest.mark.parametrize("cookie", ["t=ab/c+d==", 't="a b"', 't={"a":[1,2]}', "a:b[0]=c"])
def test_a_redirect_keeps_a_cookie_as_it_was_written(web, cookie):
    web.pages = {"/in": reply(status=302, Location="/a", Set_Cookie=f"{cookie}; HttpOnly"), "/a": "<p>", "/b": "<p>"}
    with dql.connect() as session:
        session.query(f"SELECT COUNT(*) FROM {web.url}/in; SELECT COUNT(*) FROM {web.url}/b")
    assert [request.headers["Cookie"] for request in web.requests] == [None, cookie, None]


@pytest.mark.parametrize(
    ("attributes", "url", "is_sent"),
    [
        ("", "http://www.a.test/shop/y", True),
        ("", "http://www.a.test/shopping", False),
        ("", "http://m.www.a.test/shop/y", False),
        ("Domain=.A.test; Path=/", "https://m.a.test/", True),
        ("Domain=a.test; Path=/", "http://banana.test/", False),
        ("Domain=b.test; Path=/", "http://b.test/", False),
        ("Domain=test; Path=/", "http://b.test/", False),
        ("Secure", "http://www.a.test/shop", False),
        ("Expires=Thu, 01-Jan-1970 00:00:01 GMT", "http://www.a.test/shop", False),
        ("Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:01 GMT", "http://www.a.test/shop", True),
        ("Max-Age=0", "http://www.a.test/shop", False),
    ],
)
def test_where_a_cookie_goes(attributes, url, is_sent):
    jar = Jar()
    jar.take(URL("https://www.a.test/shop/x"), [f"a=1; {attributes}"])
    assert jar.header(URL(url)) == "a=1" * is_sent


@pytest.mark.parametrize("scheme", ["", "http://"])
def test_a_proxy_needs_no_scheme(web, other_web, scheme):
    other_web.pages[web.url + "/a"] = "<h1>by proxy"
    proxy = other_web.url.replace("http://", scheme)
    done = commands.dql("-f", "raw", "-q", f"SELECT {{h1}} FROM {web.url}/a", http_proxy=proxy, no_proxy="")
    assert (done.stdout, web.paths) == ("by proxy\n", [])


def test_a_long_retry_after_spares_the_host(web, other_web):
    web.otherwise, other_web.otherwise = reply(status=429, Retry_After=3600), "<h1>x"
    urls = [f"{web.url}/{n}" for n in range(20)]
    fetched = dql.fetch([*urls, other_web.url], "saved", delay=0, ignore_robots=True)
    assert (web.paths, len(fetched.errors), fetched.saved) == (["/0"], 20, [other_web.url])
    assert len(dql.query("SELECT {h1} FROM $urls", urls=urls).errors) == 20
    assert len(web.paths) <= 1 + 4


def test_a_short_retry_after_pauses_the_host(web, monkeypatch):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr("asyncio.sleep", lambda seconds: (waits.append((seconds, web.paths)), sleep(0))[1])
    web.otherwise = in_turn(reply(status=429, Retry_After=500), reply("<h1>x"))
    fetched = dql.fetch([web.url + "/a", web.url + "/b"], "saved", delay=0, ignore_robots=True, timeout=900)
    assert len(fetched.saved) == 2
    assert [paths for seconds, paths in waits if seconds > 300][:2] == [["/a"], ["/a"]]


def test_fragments_name_one_page(web, target):
    web.pages["/post"] = "<h1>x"
    urls = [f"{web.url}/post{fragment}" for fragment in ("#a", "#b", "")]
    assert dql.query("SELECT ::doc-url FROM $urls", urls=urls).rows == [(urls[0], urls[2])]
    assert dql.fetch(urls, target, delay=0).saved == dql.fetch(urls[1], target, delay=0).skipped == [urls[2]]
