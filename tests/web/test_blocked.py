"""Error responses of live URLs, and those that `dql fetch --keep-errors` saved."""

import json
import shutil
from pathlib import Path

import pytest

import dql
from tests.support import commands
from tests.support.web import redirect, reply

pytestmark = pytest.mark.usefixtures("no_retries")

PAGES = {
    "/good": "<h1>Fine",
    "/denied": reply("<h1>Denied", 403),
    "/a.css": reply("{}", 404, "application/json"),
    "/empty": reply(""),
    "/none": reply(status=204),
}
CAUSES = ["HTTP 204 No Content", "HTTP 403 Forbidden", "HTTP 404 Not Found", "the body is empty"]


def keep(urls, target, **options):
    return dql.fetch(urls, target, delay=0, keep_errors=True, **options)


def check(assertion, pages, **options):
    with dql.connect(**options) as session:
        [outcome] = session.check(f"ASSERT {assertion}", c=pages)
    return outcome


@pytest.fixture(params=["live", "folder", "indexed", "saved.warc", "saved.warc.gz"])
def crawl(request, web):
    web.pages = dict(PAGES)
    urls = [web.url + path for path in PAGES]
    if request.param == "live":
        return urls
    fetched = keep(urls, request.param)
    assert (fetched.saved, fetched.kept, fetched.errors) == (urls[:1], urls[1:], [])
    if request.param == "indexed":
        assert commands.dql("index", "indexed").returncode == 0
        assert "index answers 1 of" in commands.dql("-q", "EXPLAIN SELECT COUNT(*) FROM indexed WHERE h1").stdout
    return request.param


def test_verdicts(crawl):
    outcome = check("COUNT(*) = 1 FROM $c WHERE h1", crawl)
    assert (outcome.status, outcome.checked, sorted(each.cause for each in outcome.failures)) == ("fail", 5, CAUSES)
    for assertion, status, failed in [
        ("COUNT(*) = 0 FROM $c WHERE .error", "fail", 4),
        ("COUNT(*) = 1 FROM $c WHERE h1 AT LEAST 20%", "pass", 4),
        ("COUNT(*) = 1 FROM $c WHERE h1 AT LEAST 21%", "fail", 4),
        ("COUNT(*) = 1 FROM $c WHERE h1 SKIP ERRORS", "pass", 0),
        ("::status = 200 FROM $c SKIP ERRORS", "pass", 0),
        ("::status <> 404 FROM $c", "fail", 2),
    ]:
        outcome = check(assertion, crawl)
        assert (outcome.status, outcome.failed) == (status, failed), assertion


def test_assertions_that_share_a_scan(crawl):
    script = "USE $c; ASSERT ::status <> 500; ASSERT {h1} = 'Fine'; ASSERT {h1} = 'Fine' SKIP ERRORS"
    with dql.connect(jobs=2) as session:
        assert [(each.checked, each.failed) for each in session.check(script, c=crawl)] == [(5, 1), (5, 4), (1, 0)]


def test_selects(crawl):
    result = dql.query("SELECT ::status, {h1} FROM $c", c=crawl)
    assert result.errors == []
    assert {row[1:] for row in result.rows} == {(200, "Fine"), (403, "Denied"), (404, None), (200, None), (204, None)}
    result = dql.query("SELECT COUNT(*) FROM $c WHERE h1", c=crawl)
    assert len(result.rows) == 1
    if isinstance(crawl, list):
        assert sorted(error.cause for error in result.errors) == CAUSES
    else:
        assert (result.errors, result.notes) == ([], ["passed over 4 responses (3 errors, 1 with no body)"])


def test_nothing_but_errors(web, target):
    web.pages = {"/a": redirect("/gone"), "/b": redirect("/gone")}
    urls = [web.url + "/a", web.url + "/b"]
    keep(urls, target)
    for pages in (urls, target):
        outcome = check("COUNT(*) = 0 FROM $c WHERE .error", pages)
        assert (outcome.status, outcome.failed) == ("fail", 2)
        assert check("COUNT(*) = 0 FROM $c WHERE .error SKIP ERRORS", pages).status != "pass"


def test_a_later_page_supersedes_an_error(web, target):
    web.pages = {"/a": reply("busy", 503), "/a/": "<h1>a"}
    for _ in range(2):
        keep(web.url + "/a", target)
    web.pages["/a"] = redirect("/a/")
    assert keep(web.url + "/a", target).saved == [web.url + "/a"]
    result = dql.query("SELECT ::status FROM $c", c=target)
    assert ([status for _, status in result.rows], result.notes) == ([200], ["passed over 1 response (1 error)"])
    assert check("COUNT(*) = 1 FROM $c WHERE h1", target).status == "pass"
    web.pages["/a"] = reply(status=404)
    keep(web.url + "/a", target, again=True)
    assert check("COUNT(*) = 1 FROM $c WHERE h1", target).status == "fail"


@pytest.mark.parametrize("use_index", [True, False])
def test_a_page_in_another_folder_supersedes_it_too(web, use_index):
    keep(web.url, "runs/2")
    manifest = Path("runs/2/.dql-manifest.jsonl")
    manifest.write_text(manifest.read_text().replace('"fetched": "2', '"fetched": "1'))
    web.pages["/"] = "<h1>a"
    keep(web.url, "runs/1")
    commands.dql("index", "runs")
    assert check("COUNT(*) = 1 FROM $c WHERE h1", "runs", use_index=use_index).status == "pass"


def test_other_files_have_a_status_and_are_no_pages(web, target):
    web.pages = {
        "/": "<h1>a</h1><a href=a.pdf></a><a href=gone.pdf></a><a href=blob></a><img src=gone.png>",
        "/a.pdf": reply("%PDF", content_type="application/pdf"),
        "/blob": reply(b"\0\1", content_type="application/octet-stream"),
    }
    for _ in range(2):
        assert keep(web.url, target, follow="a, img").errors == []
    rows = dql.query("SELECT ::doc-url, ::status FROM $c", c=target).rows
    assert sorted((url.removeprefix(web.url), status) for _, url, status in rows) == [
        ("/", 200), ("/a.pdf", 200), ("/blob", 200), ("/gone.pdf", 404), ("/gone.png", 404),
    ]  # fmt: skip
    with dql.connect() as session:
        report = session.check("USE $c; ASSERT ::status < 400; ASSERT EXISTS {h1}", c=target)
    assert [(each.checked, each.failed) for each in report] == [(5, 2), (3, 2)]


def test_the_version_rises_with_the_first_error(web):
    web.pages["/a"] = "<h1>a"
    for path, version in [("/a", 1), ("/gone", 2)]:
        keep(web.url + path, "saved")
        assert json.loads(Path("saved/.dql-manifest.jsonl").read_text().splitlines()[0])["version"] == version


@pytest.mark.parametrize("name", ["saved", "saved.warc.gz"])
def test_what_the_first_release_saved_opens_and_resumes(data, web, monkeypatch, name):
    shutil.copytree(data / "stored-0.1.0", "old", copy_function=shutil.copyfile)
    target = f"old/{name}"
    before = [url for _, url in dql.query("SELECT ::doc-url FROM $c", c=target).rows]
    # This site stands in for the one that they came from, as a proxy.
    monkeypatch.setenv("http_proxy", web.url)
    monkeypatch.setenv("no_proxy", "")
    new = before[0].replace("feed/1.html", "tides.html")
    web.pages[new] = "<h1>new"
    fetched = keep(before, target, follow="a", ignore_robots=True)
    assert (fetched.skipped, fetched.saved, set(before) & set(web.paths)) == (before, [new], set())
    assert fetched.kept
    assert sorted(url for _, url in dql.query("SELECT ::doc-url FROM $c", c=target).rows) == sorted([*before, new])


def test_an_empty_page_in_a_version_1_folder(web):
    web.otherwise = "<h1>a"
    urls = [web.url + "/a", web.url + "/b"]
    dql.fetch(urls, "saved", delay=0)
    next(Path("saved").glob("*-b-*")).write_text("\n")
    assert check("COUNT(*) = 0 FROM $c WHERE .error", "saved").status == "fail"
    assert dql.fetch(urls, "saved", delay=0).saved == urls[1:]
    assert check("COUNT(*) = 0 FROM $c WHERE .error", "saved").status == "pass"
