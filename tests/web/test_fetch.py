import asyncio
import gzip
import os
import subprocess
from datetime import datetime
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

import dql
from dql.sources.document import Document
from dql.sources.manifest import Manifest
from tests.support import commands
from tests.support.web import dripping, in_turn, redirect, reply

WARCS = pytest.mark.parametrize("target", ["saved.warc", "saved.warc.gz"])
MANIFEST = """{"format": "dql-fetch", "version": 1}
{"file": "a.html", "requested": "http://a.test/x", "url": "https://a.test/y/", "status": 203, \
"fetched": "2025-03-04T05:06:07Z", "content_type": "text/html; charset=koi8-r", "added": "later"}
{"file": "b.html", "requested": "http://a.te"""


def fetch(web, paths, target, **options):
    return dql.fetch([web.url + path for path in paths], target, **{"delay": 0} | options)


def headings(target):
    result = dql.query("SELECT {h1} FROM $saved", saved=target)
    assert result.errors == []
    return [heading for _, heading in result.rows]


def test_pages_read_back_as_they_were_served(web, target):
    page = gzip.compress("<meta charset=koi8-r><h1>Привет".encode("koi8-r"))
    web.pages["/old"] = redirect("/new?q=é".encode().decode("latin-1"))
    web.pages["/new?q=%C3%A9"] = reply(page, 203, "text/html; charset=koi8-r", Content_Encoding="gzip")
    dql.fetch(web.url.replace("//", "//ann:s3cret@") + "/old", target, delay=0)
    query = "SELECT {h1}, ::doc-url, ::status, ::fetched FROM $pages"
    [saved], [live] = (dql.query(query, pages=pages).rows for pages in (target, web.url + "/old"))
    assert saved[1:4] == live[1:4] == ("Привет", f"{web.url}/new?q=%C3%A9", 203)
    assert 0 <= (live[4] - saved[4]).total_seconds() < 600
    assert not any(b"s3cret" in bytes(file) + file.read_bytes() for file in Path().rglob("*") if file.is_file())


@pytest.mark.parametrize("pages", ["saved", "saved/*", "saved/a.html"])
def test_version_1_of_the_manifest(site, pages):
    site({"saved/.dql-manifest.jsonl": MANIFEST, "saved/a.html": "<h1>Привет".encode("koi8-r")})
    assert dql.query("SELECT {h1}, ::doc-url, ::status, ::fetched FROM $pages", pages=pages).rows == [
        ("saved/a.html", "Привет", "https://a.test/y/", 203, datetime(2025, 3, 4, 5, 6, 7))
    ]
    assert Manifest("saved").describe(Document("a", path=os.path.abspath("saved/a.html"))).charset == "koi8-r"


@pytest.mark.parametrize(
    ("old", "new", "message"), [(": 1}", ": 3}", "is of version 3"), ("203", '"x"', "line 2 of .* is damaged")]
)
def test_a_manifest_that_cannot_be_trusted(web, site, old, new, message):
    site({"saved/.dql-manifest.jsonl": MANIFEST.replace(old, new), "saved/a.html": ""})
    for use in (lambda: headings("saved"), lambda: fetch(web, ["/"], "saved")):
        with pytest.raises(dql.Error, match=message):
            use()


def test_a_rerun_skips_and_again_adds(web, target):
    web.pages["/é a"] = web.pages["/%C3%A9%20a"] = in_turn(reply("<h1>first"), reply("<h1>second"))
    fetch(web, ["/é a"], target)
    assert fetch(web, ["/é a"], target).skipped == [web.url + "/é a"]
    fetch(web, ["/é a"], target, again=True)
    assert headings(target) == ["first", "second"]


def test_a_vaguely_typed_page_reads_back(web, target):
    web.pages["/raw"] = reply("<h1>raw", content_type="text/plain")
    fetch(web, ["/raw"], target)
    assert headings(target) == ["raw"]


def test_a_killed_run_resumes(web, target):
    web.pages = {"/1": "<h1>1", "/2": in_turn(dripping(b"HTTP/1.1 200 OK\r\n\r\n<h1>"), reply("<h1>2"))}
    command = [commands.DQL, "fetch", web.url + "/1", web.url + "/2", "-o", target, "--delay", "0"]
    with subprocess.Popen(command, env=commands.environment()) as process:
        try:
            commands.eventually(lambda: "/2" in web.paths)
            with pytest.raises(dql.Error, match="another dql fetch"):
                fetch(web, ["/1"], target)
        finally:
            process.kill()
    fetch(web, ["/1", "/2"], target)
    assert headings(target) == ["1", "2"]


@WARCS
@pytest.mark.parametrize("padding", [b"", b"\0" * 500])
def test_a_damaged_tail_is_replaced(web, target, padding):
    web.otherwise = lambda request: reply(f"<h1>{request.path}")(request)
    fetch(web, ["/1", "/2"], target)
    Path(target).write_bytes(Path(target).read_bytes()[:-30] + padding)
    assert fetch(web, ["/1", "/2"], target).saved == [web.url + "/2"]
    with open(target, "rb") as file:
        bodies = [record.content_stream().read() for record in ArchiveIterator(file, check_digests="raise")]
    assert bodies[1:] == [b"<h1>/1", b"<h1>/2"]


@WARCS
def test_other_damage_is_left_alone(web, target):
    web.otherwise = "<h1>x"
    fetch(web, ["/1"], target)
    end = os.path.getsize(target)
    fetch(web, ["/2", "/3"], target)
    whole = Path(target).read_bytes()
    for damaged in (whole[: end - 20] + whole[end:], b"someone's notes", gzip.compress(whole)[:-9]):
        Path(target).write_bytes(damaged)
        with pytest.raises(dql.Error, match="cannot add to"):
            fetch(web, ["/4"], target)
        assert Path(target).read_bytes() == damaged


def test_a_folder_left_in_mid_save(web, site):
    web.otherwise = "<h1>x"
    site({"saved/.dql-manifest.jsonl": MANIFEST, "saved/.dql-draft": "<h1>ha"})
    fetch(web, ["/"], "saved")
    assert [row[1:] for row in dql.query("SELECT {h1}, ::status FROM saved").rows] == [("x", 200)]


def test_odd_urls_and_links_stay_inside(web, site):
    web.otherwise = "<h1>x"
    paths = ["/a", "/A", "/a/", "/a?", "/..%2f..%2fout", "/%00%1b%0a", "/" + "é" * 400, "/logo.png?.css"]
    fetch(web, paths, "saved", ignore_robots=True)
    names = [name for name in os.listdir("saved") if name.endswith(".html")]
    assert len({name.lower() for name in names}) == len(headings("saved")) == len(paths)
    assert all(name.isprintable() for name in names)
    for name in [*names, ".dql-draft"]:
        Path("saved", name).unlink(missing_ok=True)
        Path("saved", name).symlink_to("../outside")
    assert len(fetch(web, paths, "saved", ignore_robots=True, again=True).saved) == len(paths)
    os.mkdir("linked")
    os.symlink("../outside", "linked/.dql-manifest.jsonl")
    with pytest.raises(dql.Error, match="no ordinary file"):
        fetch(web, ["/a"], "linked")
    assert sorted(os.listdir()) == ["linked", "saved"]


def test_robots_hold_on_every_hop(web, other_web):
    rules = reply("\ufeffUser-agent: *\nDisallow: /private", content_type="text/plain")
    web.pages = {"/robots.txt": rules, "/in": redirect("/private/2"), "/out": redirect(other_web.url + "/private")}
    other_web.pages = {"/robots.txt": rules}
    web.otherwise = other_web.otherwise = "<h1>x"
    paths = ["/open", "/private", "/in", "/out"]
    assert ["robots.txt forbids" in error.cause for error in fetch(web, paths, "saved").errors] == [True] * 3
    assert sorted(web.paths + other_web.paths) == ["/in", "/open", "/out", "/robots.txt", "/robots.txt"]
    assert len(fetch(web, paths, "saved", ignore_robots=True).saved) == 3


def test_unknown_rules_forbid(web, monkeypatch):
    monkeypatch.setattr("dql.net.http._PAUSES", ())
    web.pages = {"/robots.txt": reply(status=500), "/": "<h1>x"}
    assert "robots.txt could not be read: HTTP 500" in fetch(web, ["/"], "saved").errors[0].cause


@pytest.mark.parametrize(("delay", "expected"), [(100, 300), (500, 500)])
def test_the_longer_delay_holds(web, monkeypatch, delay, expected):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr("asyncio.sleep", lambda seconds: (waits.append(seconds), sleep(0))[1])
    web.pages["/robots.txt"], web.otherwise = "User-agent: dql\nCrawl-delay: 300", "<h1>x"
    fetch(web, ["/1", "/2"], "saved", delay=delay)
    assert [round(wait, -2) for wait in waits if wait] == [expected] * 2


def test_the_delay_is_no_part_of_the_timeout(web):
    web.otherwise = "<h1>x"
    assert len(fetch(web, ["/"], "saved", delay=2.1, timeout=2).saved) == 1


def test_the_command(web):
    web.pages = {"/a": "<h1>a", "/b": "<h1>b", "/logo": reply(content_type="image/png")}
    Path("urls.txt").write_bytes(f"\ufeff{web.url}/b \r\n\r\n# later\r\n{web.url}/logo\r\nno\x1b url\r\n".encode())
    done = commands.dql("fetch", web.url + "/a", "--input", "urls.txt", "-o", "saved", "--delay", 0)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines() == [
        f"error: cannot fetch {web.url}/logo: it is image/png, not HTML or XML",
        "error: cannot fetch no\\x1b url: it is no valid http or https URL",
        "note: saved 2 pages to saved; 2 failed",
    ]
    shown, status = commands.on_terminal(f"dql fetch {web.url}/a {web.url}/b -o saved")
    assert ("2/2" in shown, "2 already there" in shown, status) == (True, True, 0)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("file", {}, "cannot write file"),
        ("saved.zip", {}, "a local folder"),
        ("saved", {"click": "a"}, "--render"),
        ("saved", {"delay": float("nan")}, "0 or more"),
        ("saved", {"timeout": 0}, "above 0"),
    ],
)
def test_mistakes(web, target, options, message):
    Path("file").touch()
    with pytest.raises(dql.Error, match=message):
        fetch(web, ["/"], target, **options)
