import asyncio
import gzip
import signal
import subprocess
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from zipfile import ZipFile

import pytest

import dql
from dql.net.background import LOOK_AHEAD
from dql.util.credentials import public
from tests.support import commands
from tests.support.web import dripping, in_turn, redirect, reply

OPENING = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def headings(pages, **options):
    return dql.query("SELECT {h1} FROM $pages", pages=pages, **options)


def test_a_url_is_named_as_given_and_knows_where_it_led(web, site):
    site({"local.html": "<h1>local"})
    web.pages = {"/old?x=*": redirect("new/"), "/new/": "<h1>new</h1><a href=next>"}
    query = f"SELECT ::doc-url, ::status, {{a}}::url(href), ::fetched IS NULL FROM [{web.url}/old?x=*, local.html]"
    assert dql.query(query).rows == [
        (f"{web.url}/old?x=*", f"{web.url}/new/", 200, f"{web.url}/new/next", False),
        ("local.html", None, None, None, True),
    ]


def test_requests_overlap_and_rows_keep_their_order(web):
    together = threading.Barrier(4, timeout=20)
    web.otherwise = lambda request: (together.wait(), reply(f"<h1>{request.path}")(request))
    urls = [f"{web.url}/{n}" for n in range(12, 0, -1)]
    assert headings(urls + urls, jobs=2).rows == [(url, url.removeprefix(web.url)) for url in urls]


def test_a_host_gets_four_at_once(web):
    waiting, counts = [], []

    def slow(request):
        waiting.append(request)
        counts.append(len(waiting))
        web.closing.wait(0.1)
        waiting.remove(request)
        reply("<h1>x")(request)

    web.otherwise = slow
    assert len(headings([f"{web.url}/{n}" for n in range(12)]).rows) == 12
    assert max(counts) <= 4


def test_limit_spares_the_rest(web):
    web.otherwise = "<h1>x"
    assert len(dql.query("SELECT {h1} FROM $u LIMIT 1", u=[f"{web.url}/{n}" for n in range(500)]).rows) == 1
    assert len(web.paths) < 2 * LOOK_AHEAD


def test_one_request_a_run_and_nothing_left_behind(web, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    web.otherwise = '<h1 class="titel">x</h1><img src=/i.png><meta http-equiv=refresh content="0;/r">'
    script = "ASSERT EXISTS {h1} FROM $both; ASSERT COUNT(*) = 1 FROM $one WHERE .title"
    with dql.connect() as session:
        assert session.check(script, both=[f"{web.url}/a", f"{web.url}/b"], one=f"{web.url}/a").exit_status == 1
        assert sorted(web.paths) == ["/a", "/b"]
        assert list(tmp_path.iterdir()) == []
        session.query(f"SELECT {{h1}} FROM {web.url}/a")
    assert web.paths.count("/a") == 2


@pytest.mark.parametrize(
    ("page", "cause", "requests"),
    [
        (reply(status=404), "HTTP 404 Not Found", 1),
        (reply(status=503), "HTTP 503 Service Unavailable", 3),
        (reply(status=429, Retry_After=3600), "asks for a wait of 3,600 s", 1),
        (reply(status=503, Retry_After=format_datetime(datetime.now(UTC) + timedelta(9))), "asks for a wait", 1),
        (reply(b"%PDF", content_type="application/pdf"), "it is application/pdf, not HTML", 1),
        (reply(content_type="image/svg+xml\x9b"), "it is image/svg+xml, not", 1),
        (reply(b"\0<\1", content_type="application/octet-stream"), "not HTML or XML", 1),
        (reply("<h1>cut", Content_Length=99), "cut short", 3),
        (reply(gzip.compress(b" " * (32 << 20)), Content_Encoding="gzip"), "--max-document-size", 1),
        (redirect("/bad"), "redirects more than 10 times", 11),
        (redirect("file:///page.html"), "no http or https URL", 1),
        (lambda request: request.wfile.write(b"nonsense\r\n\r\n"), "no valid HTTP", 1),
    ],
)
def test_a_bad_answer_costs_only_its_own_document(web, monkeypatch, page, cause, requests):
    monkeypatch.setattr("dql.net.http._PAUSES", (0, 0))
    web.pages = {"/bad": page, "/good": "<h1>good"}
    result = headings([f"{web.url}/bad", f"{web.url}/good"], max_document_size=1 << 20)
    assert result.rows == [(f"{web.url}/good", "good")]
    assert [cause in error.cause for error in result.errors] == [True]
    assert web.paths.count("/bad") == requests


@pytest.mark.parametrize("opening", [OPENING + b"X-Slow: ", OPENING + b"\r\n"])
def test_dripping_meets_the_deadline(web, opening):
    web.otherwise = dripping(opening)
    assert "longer than 0.3 s" in headings(web.url, timeout=0.3).errors[0].cause


def test_a_retry_waits_as_long_as_it_is_asked(web, monkeypatch):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr("asyncio.sleep", lambda seconds: (waits.append(seconds), sleep(0))[1])
    web.otherwise = in_turn(reply(status=429, Retry_After=7), reply("<h1>now"))
    assert headings(web.url).rows == [(web.url, "now")]
    assert 7 in waits


def test_the_query_can_overrule_the_content_type(web):
    web.otherwise = reply("<h1>x", content_type="application/json")
    assert dql.query(f"SELECT {{h1}} FROM HTML({web.url})").rows == [(web.url, "x")]


@pytest.mark.parametrize(
    ("path", "content_type"), [("/site.zip?v=1", "application/octet-stream"), ("/get.php", "application/zip")]
)
def test_an_archive_is_opened_and_may_pass_the_size_limit(web, path, content_type):
    with ZipFile("site.zip", "w") as archive:
        for name in "ab":
            archive.writestr(f"{name}.html", f"<h1>{name}".ljust(900))
    web.otherwise = reply(Path("site.zip").read_bytes(), content_type=content_type)
    assert headings(web.url + path, max_document_size=1000).rows == [(f"{web.url}{path}#{n}.html", n) for n in "ab"]


def test_the_type_wins_over_the_name(web):
    web.pages = {"/about.zip": "<h1>page", "/packed": reply(gzip.compress(b"<h1>gz"), content_type="application/gzip")}
    assert [text for _, text in headings([web.url + path for path in web.pages]).rows] == ["page", "gz"]


def test_credentials_stay_with_their_origin_and_out_of_sight(web, other_web):
    web.pages = {"/a": redirect("/b"), "/b": redirect(f"{other_web.url}/c")}
    other_web.otherwise = "<h1>c"
    secret = web.url.replace("//", "//ann:s3cret@")
    script = f"SELECT ::doc-url FROM [{secret}/a, {secret}/gone]; ASSERT COUNT(*) = 1 FROM {secret}/a WHERE h2"
    runs = [commands.dql("-q", script), commands.dql("-q", f"SELECT FROM {secret}/a")]
    Path("checks.dql").write_text(script)
    runs.append(commands.dql("check", "checks.dql", "--report", "report.html", "--junit", "junit.xml"))
    assert "s3cret" not in Path("report.html").read_text() + Path("junit.xml").read_text()
    assert f'"{web.url}/a"' in runs[0].stdout
    assert f"{web.url}/gone: HTTP 404" in runs[0].stderr
    assert not any("s3cret" in done.stdout + done.stderr for done in runs)
    assert {request.headers["Authorization"] for request in web.requests} == {"Basic YW5uOnMzY3JldA=="}
    assert [request.headers["Authorization"] for request in other_web.requests] == [None] * 2


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://u:p@ss@a.test/x@y", "http://a.test/x@y"),
        ("http://u:p/ss@a.test/", "http://a.test/"),
        ("http://token@a.test", "http://a.test"),
        ("u:p@a.test/x", "a.test/x"),
        ("http://a.test:80/@ann", "http://a.test:80/@ann"),
        ("https://a.test/@ann?to=http://b@c", "https://a.test/@ann?to=http://b@c"),
    ],
)
def test_only_credentials_are_hidden(url, shown):
    assert public(url) == shown


@pytest.mark.parametrize("url", ["http://", "http://[", "http://127.0.0.1:99999/"])
def test_a_malformed_url_is_unreadable(url):
    assert "no valid http" in headings(url).errors[0].cause


def test_ctrl_c_abandons_requests(web, tmp_path):
    web.otherwise = dripping(OPENING + b"\r\n")
    command = [commands.DQL, "--timeout", "999", "-q", f"SELECT {{h1}} FROM {web.url}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=commands.environment(TMPDIR=str(tmp_path))) as process:
        commands.eventually(lambda: web.paths)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 130)
    assert list(tmp_path.iterdir()) == []
