import gzip
import json
from xml.etree import ElementTree

import pytest

import dql
from tests.support.archives import cached, response
from tests.support.commands import dql as command

GOOD = b"<h1>Fine</h1>"


def at(path, body=GOOD, *headers, **details):
    return response(body, f"http://a.example/{path}", *headers, **details)


BLOCKED = b"".join(
    [
        at("denied", b"<h1>Denied</h1>", status=403),
        at("good"),
        at("busy", b"", status=503),
        at("limited", b"slow down", status=429, content_type="text/plain"),
        at("empty", b""),
        at("blank", gzip.compress(b"\r\n"), "Content-Encoding: gzip"),
    ]
)
HARMLESS = b"".join(
    [
        *(at(path, b"<h1>Gone</h1>", status=404) for path in ("robots.txt", "favicon.ico", "a.css?v=2", "sitemap.xml")),
        at("pixel", b"", status=404, content_type="image/gif"),
        at("api/cart", b"{}", status=401, content_type="application/json"),
        at("beacon", b"", status=204, content_type=""),
        at("ad", b"", extra="WARC-Resource-Type: xhr\r\n"),
        at("retried", b"busy", status=503),
        at("moved", b"", status=503),
        at("retried"),
        at("moved", b"", "Location: /retried", status=301),
    ]
)
FAILED = {
    "denied": "HTTP 403 Forbidden",
    "busy": "HTTP 503 Service Unavailable",
    "limited": "HTTP 429 Too Many Requests",
    "empty": "the body is empty",
    "blank": "the body is empty",
}


@pytest.fixture(scope="module", params=[1, 2], ids=["serial", "parallel"])
def session(request):
    with dql.connect(jobs=request.param) as session:
        yield session


@pytest.fixture(autouse=True)
def root(site):
    return site({"blocked.warc": BLOCKED, "harmless.warc": HARMLESS})


def failing(outcome):
    return {failure.doc.rpartition("/")[2]: failure.cause for failure in outcome.failures}


@pytest.mark.parametrize(
    ("assertion", "status", "failures"),
    [
        ("COUNT(*) = 1 FROM $c WHERE h1", "fail", FAILED),
        ("COUNT(*) = 0 FROM $c WHERE .error", "fail", FAILED),
        ("text <> '' FROM $c WITH {h1} WHERE h1 ALLOW EMPTY", "fail", FAILED),
        ("COUNT(*) = 1 FROM $c WHERE h1 GROUP BY text", "fail", FAILED),
        ("::status = 200 FROM $c", "fail", FAILED),
        ("::status = 200 FROM $c WITH {h1:contains('Fine')}", "fail", FAILED),
        ("::status < 500 FROM $c", "fail", ["busy", "empty", "blank"]),
        ("COUNT(*) = 1 FROM $c WHERE h1 AT LEAST 16%", "pass", FAILED),
        ("COUNT(*) = 1 FROM $c WHERE h1 AT LEAST 17%", "fail", FAILED),
        ("COUNT(*) = 1 FROM $c WHERE h1 GROUP BY () AT LEAST 16%", "pass", FAILED),
        ("COUNT(*) = 1 FROM $c WHERE h1 GROUP BY () AT LEAST 17%", "fail", FAILED),
        ("COUNT(*) = 1 FROM $c WHERE h1 ELSE WARN", "warn", FAILED),
        ("COUNT(*) = 1 FROM $c WHERE h1 SKIP ERRORS", "pass", []),
        ("::status = 200 FROM $c ALLOW EMPTY skip errors AS 'fine'", "pass", []),
    ],
)
def test_a_page_that_never_came_fails(session, assertion, status, failures):
    [outcome] = session.check(f"ASSERT {assertion}", c="blocked.warc")
    assert (outcome.status, set(failing(outcome)), outcome.failed) == (status, set(failures), len(failures))


def test_assertions_that_share_a_scan_each_get_their_own_pages(session):
    script = "USE blocked.warc; ASSERT ::status <> 500; ASSERT {h1} = 'Fine'; ASSERT {h1} = 'Fine' SKIP ERRORS"
    assert [(each.checked, each.failed) for each in session.check(script)] == [(6, 2), (6, 5), (1, 0)]
    assert failing(session.check(script).assertions[1]) == FAILED


def test_assets_and_retries_are_no_failures(session):
    report = session.check("USE harmless.warc; ASSERT COUNT(*) = 1 WHERE h1; ASSERT ::status = 200")
    assert [(each.status, each.checked) for each in report] == [("pass", 1)] * 2


def test_only_a_later_answer_is_a_retry(site, session):
    failure = at("a", b"no", status=403)
    site({"1.warc": failure, "2.warc": at("a"), "0.warc": failure.replace(b"2024", b"2025")})
    statuses = [
        session.check(f"ASSERT EXISTS {{h1}} FROM [{files}]").exit_status
        for files in ("1.warc, 2.warc", "2.warc, 1.warc", "0.warc, 2.warc")
    ]
    assert statuses == [0, 1, 1]


def test_a_crawl_of_nothing_but_errors_fails(site, session):
    site({"a.warc": at("a", b"no", status=403) * 3, **cached("a", "http://a/b", b"no", status=403)})
    for name in ("a.warc", "cache"):
        [outcome] = session.check(f"ASSERT COUNT(*) = 0 FROM {name} WHERE .error")
        assert (outcome.status, outcome.checked, outcome.failed) == ("fail", 1, 1)
        assert not session.check(f"ASSERT COUNT(*) = 0 FROM {name} WHERE .error SKIP ERRORS")


def test_a_har_says_what_was_asked_for(site, session):
    def entry(path, status, kind, text=""):
        content = {"mimeType": "text/html", "text": text}
        request = {"url": f"http://a.example/{path}"}
        return {"_resourceType": kind, "request": request, "response": {"status": status, "content": content}}

    entries = [entry("a", 200, "document", "<h1>"), entry("b", 0, "document"), entry("c", 500, "xhr", "no")]
    site({"a.har": json.dumps({"log": {"entries": entries}})})
    assert failing(*session.check("ASSERT EXISTS {h1} FROM a.har")) == {"b": "the request got no response"}


def test_reading_the_status_shows_the_error_responses_in_order(session):
    assert [row[1:] for row in session.query("SELECT ::status, {h1} FROM [blocked.warc, harmless.warc]")] == [
        (403, "Denied"), (200, "Fine"), (503, None), (429, None), (200, "Fine"),
    ]  # fmt: skip
    assert len(session.query("SELECT {h1} FROM blocked.warc")) == 1


def test_every_report_names_the_page(root):
    (root / "c.dql").write_text("ASSERT COUNT(*) = 1 FROM blocked.warc WHERE h1")
    shown = [
        command("check", "c.dql", "-f", form, "--junit", "j.xml", "--report", "r.html")
        for form in ("text", "json", "github")
    ]
    assert [each.returncode for each in shown] == [1] * 3
    junit = ElementTree.parse(root / "j.xml").find(".//failure").text
    for text in (*(each.stdout for each in shown), junit, (root / "r.html").read_text()):
        assert "a.example/denied" in text and "HTTP 403 Forbidden" in text and "holds on 1 of 6 documents" in text
