import base64
import gzip
import hashlib
import json
import os
import shutil
import subprocess
import sys

import pytest

import dql
from tests.support.archives import har, tarred, zipped
from tests.support.commands import DQL
from tests.support.environment import need
from tests.support.web import reply, serving

RECORD = """
import shutil, sys
from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for path, content in [("x.zip", "attach"), ("attached/x.har", "attach"), ("x.har", "embed")]:
        context = browser.new_context(record_har_path=path, record_har_content=content)
        context.tracing.start(snapshots=True)
        page = context.new_page()
        for name in ("/latin", "/gone", "/meta"):
            page.goto(sys.argv[1] + name, wait_until="networkidle")
        context.tracing.stop(path="trace.zip")
        context.close()
"""


def entry(path, status=200, kind="document", headers=(), **content):
    listed = [{"name": name, "value": value} for name, value in headers]
    answer = {"status": status, "headers": listed, "content": {"mimeType": "text/html", **content}}
    return {"_resourceType": kind, "request": {"url": f"http://a.example/{path}"}, "response": answer}


def log(*entries):
    return json.dumps({"log": {"entries": entries}}, indent=2).encode()


def read(documents, **options):
    result = dql.query(f"SELECT {{h1}} FROM {documents}", **options)
    return [heading for _, heading in result.rows], [error.cause for error in result.errors]


def test_a_304_that_holds_its_page_is_that_page(site):
    packed = base64.b64encode("<h1>é".encode("cp1252")).decode()
    entries = [
        entry("a", 304, text="<h1>é"),
        entry("b", 304, headers=[("Content-Type", "text/html; charset=cp1252")], text=packed, encoding="base64"),
        entry("c", 304, headers=[("Content-Type", "text/plain")], text="<h1>é"),
        entry("d", 304, "script", [("Content-Type", "text/html")], mimeType="text/javascript", text="a<b"),
    ]
    site({"a.har": log(*entries)})
    assert [row[1:] for row in dql.query("SELECT {h1}, ::status FROM a.har")] == [("é", 200)] * 3


def test_a_304_with_no_body_fails_only_for_a_page_that_was_never_seen(site):
    entries = [
        entry("a", text="<h1>"),
        entry("a", 304),
        entry("b", 304, mimeType="x-unknown"),
        entry("c", 304, "image"),
    ]
    site({"a.har": log(*entries)})
    with dql.connect() as session:
        [outcome] = session.check("ASSERT EXISTS {h1} FROM a.har")
    assert [(each.doc[-1], each.cause) for each in outcome.failures] == [("b", "its body was not recorded")]


POSTED = entry("form", kind="fetch", mimeType="application/json")
POSTED["request"]["postData"] = {"_file": "sent.html"}
ATTACHED = {
    "x.har": log(
        entry("a", _file="1.html"),
        entry("gone", 404, _file="2.html"),
        entry("b", mimeType="text/html; charset=koi8-r", _file="./deep/3.dat"),
        entry("a", 304, _file="1.html"),
        POSTED,
    ),
    "1.html": "<meta charset=windows-1252><h1>Café".encode(),
    "2.html": b"<h1>Not found",
    "deep/3.dat": "<h1>мир".encode("koi8-r"),
    "sent.html": b"<h1>sent",
    "z.html": b'<h1>own</h1>"_file": "z.html"',
}


@pytest.mark.parametrize(
    "documents", ["f", "[f/*.html, f/x.har]", "[f/x.har, f]", "top.zip", "below.zip", "nested.tar", "packed"]
)
def test_attachments_are_bodies_and_no_pages_of_their_own(site, documents):
    below = {f"f/{name}": data for name, data in ATTACHED.items()}
    site(
        below
        | {"top.zip": zipped(ATTACHED), "below.zip": zipped(below), "nested.tar": tarred({"a.zip": zipped(below)})}
    )
    site({f"packed/{name}": data for name, data in ATTACHED.items() if name != "x.har"})
    site({"packed/x.har.gz": gzip.compress(ATTACHED["x.har"])})
    headings, errors = read(documents)
    assert (sorted(headings), errors) == (["Café", "Café", "own", "мир"], [])


def test_what_an_earlier_recording_left_is_passed_over(site):
    old = b"<h1>old"
    files = {f"{hashlib.sha1(old).hexdigest()}.html": old, f"{'0' * 40}.html": "<h1>own", "1.html": "<h1>new"}
    site(files | {"x.har": har({"_file": "1.html"})})
    assert read(".") == (["own", "new"], [])
    assert dql.query("SELECT {h1} FROM .").notes == ["passed over 1 file that is no document (.html)"]


def test_an_attachment_cannot_lie_outside_the_folder(site):
    root = site({"private.html": "<h1>private", "f/ok.html": "<h1>ok"})
    (root / "f/link.html").symlink_to(root / "private.html")
    (root / "f/up").symlink_to(root)
    paths = [
        "../private.html",
        str(root / "private.html"),
        "a/../../private.html",
        "link.html",
        "up/private.html",
        "\0",
    ]
    site({"f/x.har": har(*({"_file": path} for path in [*paths, "ok.html"]))})
    site({"a.zip": zipped({"private.html": "<h1>own", "f/x.har": har({"_file": paths[0]})})})
    for documents, heading, count in [("f/x.har", "ok", 6), ("a.zip", "own", 1)]:
        headings, errors = read(documents)
        assert (headings, [each.rpartition(": ")[2] for each in errors]) == (
            [heading],
            ["it lies outside the HAR's folder"] * count,
        )
    assert read("[f/x.har, private.html]")[0] == ["ok", "private"]


def test_an_attachment_that_cannot_be_had_is_an_unreadable_document(site):
    recorded = har({"_file": "gone.html"}, {"_file": "large.html"}, {"_file": "pipe"}, {"_file": 7}, {"text": "<h1>1"})
    root = site({"x.har": recorded, "large.html": "x" * 999, "x.zip": zipped({"har.har": recorded})})
    os.mkfifo(root / "pipe")
    headings, errors = read("x.har", max_document_size=900)
    assert (headings, errors[0]) == (["1"], "its body is attached as 'gone.html': no such file or directory")
    assert ["larger than" in errors[1], "no file" in errors[2], errors[3]] == [True, True, "it is no HAR entry"]
    assert read("x.zip")[1][0] == "its body is attached as 'gone.html': the zip does not hold it"


def test_a_har_from_elsewhere_reads_no_local_file(site):
    site({"1.html": "<h1>local"})
    recorded = har({"_file": "1.html"})
    done = subprocess.run([DQL, "-q", "SELECT {h1} FROM -"], input=recorded, capture_output=True)
    assert b"attachments are read only from" in done.stderr
    with serving() as web:
        web.pages["/x.har"] = reply(recorded, content_type="application/har+json")
        assert "attachments are read only from" in read(f"{web.url}/x.har")[1][0]


def test_as_playwright_writes_them(site):
    need(shutil.which("chromium"), "Chromium is not on the PATH")
    site({"attached/.keep": ""})
    with serving() as web:
        web.pages["/latin"] = reply("<h1>Café €".encode("cp1252"), content_type="text/html; charset=windows-1252")
        web.pages["/meta"] = reply("<meta charset=koi8-r><h1>мир".encode("koi8-r"))
        web.pages["/gone"] = reply("<h1>Not found", status=404)
        subprocess.run([sys.executable, "-c", RECORD, web.url], check=True)
    for documents, name in [("x.zip", "x.zip"), ("attached", "attached/x.har"), ("x.har", "x.har")]:
        rows = dql.query(f"SELECT {{h1}} FROM {documents}").rows
        assert rows == [(f"{name}#{web.url}/latin", "Café €"), (f"{name}#{web.url}/meta", "мир")]
    assert "it is a Playwright trace" in read("trace.zip")[1][0]
