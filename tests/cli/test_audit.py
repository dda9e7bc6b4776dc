import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.commands import dql
from tests.support.environment import ROOT

SOUP = """
from bs4 import BeautifulSoup

def posts(markup):
    soup = BeautifulSoup(markup, "lxml")
    for post in soup.find_all("article", class_="post"):
        yield post.select_one(".byline").text, post.find("a")["href"], post.select_one(".tag").text
    soup.select(".gone")
    soup.select(markup.selector)
"""


@pytest.fixture(autouse=True)
def corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "corpora", tmp_path / "corpora"))


def audit(*arguments):
    done = dql("audit", *arguments, "--format", "json")
    return done.returncode, {row["selector"]: row for row in json.loads(done.stdout)}


def test_it_names_the_line_the_records_and_the_repair():
    status, rows = audit("spider.py", "--from", "today", "--against", "feed")
    assert status == 1
    assert [(row["line"], row["filled"], row["total"], row["verdict"], row["repair"]) for row in rows.values()] == [
        (8, 6, 6, "ok", None),
        (10, 14, 14, "ok", None),
        (11, 0, 14, "moved", ".author::text"),
        (12, 12, 14, "emptied", None),
    ]


def test_the_repair_can_be_pasted():
    repair = audit("spider.py", "--from", "today", "--against", "feed")[1][".byline::text"]["repair"]
    Path("spider.py").write_text(Path("spider.py").read_text().replace(".byline::text", repair))
    assert audit("spider.py", "--from", "today")[1][repair]["filled"] == 12


def test_unchanged_pages_pass_in_another_mix():
    assert dql("audit", "spider.py", "--from", "feed/[12].html", "--from", "posts", "--against", "feed").returncode == 0


def test_block_pages_fail():
    for page in Path("today").iterdir():
        page.write_text("<title>Just a moment</title><h1>Checking your browser</h1>")
    assert dql("audit", "spider.py", "--from", "today", "--against", "feed").returncode == 1


def test_a_review_shows_dead_skipped_and_first_of_several():
    Path("soup.py").write_text(SOUP)
    status, rows = audit("soup.py", "--from", "feed")
    assert (status, rows[".gone"]["verdict"], rows["markup.selector"]["verdict"]) == (0, "dead", "skipped")
    assert "first of several" in rows[".tag"]["reason"]


@pytest.mark.parametrize(
    ("code", "pages", "message"),
    [
        ("x = 1", "feed", "there is no selector"),
        ("def parse(response): response.css('.gone')", "feed", "no selector gives anything"),
        ("def parse(response, s): response.css(s)", "feed", "can be judged"),
        ("def parse(:", "feed", "code.py:1"),
        ("open('ran', 'w')\ndef parse(response): response.css('h1')", "nowhere", "no documents"),
    ],
)
def test_an_audit_of_nothing_is_an_error(code, pages, message):
    Path("code.py").write_text(code)
    done = dql("audit", "code.py", "--from", pages)
    assert (done.returncode, message in done.stderr, Path("ran").exists()) == (2, True, False)


def test_an_unreadable_page_is_no_pass():
    Path("feed/7.html.gz").write_text("no gzip")
    assert dql("audit", "spider.py", "--from", "feed").returncode == 2


def test_reports_point_at_the_scraper():
    reports = ["--junit", "j.xml", "--report", "r.html", "--format", "github"]
    done = dql("audit", "spider.py", "--from", "today", "--against", "feed", *reports)
    assert done.stdout.startswith("::error file=spider.py,line=11,")
    failed = [case.get("line") for case in ElementTree.parse("j.xml").iter("testcase") if len(case)]
    assert failed == ["11", "12"]
    assert "post.css(&quot;.byline::text&quot;)" in Path("r.html").read_text()


@pytest.mark.parametrize("code", ["spider.py", "soup.py", "views.py"])
def test_written_assertions_hold_today_and_catch_a_change(code):
    Path("soup.py").write_text(SOUP)
    Path("out").mkdir()
    assert dql("audit", code, "--from", "feed", "--write", "out/held.dql").returncode == 0
    assert dql("check", "out/held.dql").returncode == 0
    done = dql("check", "out/held.dql", "--from", "today", "--format", "json")
    failed = [each["name"] for each in json.loads(done.stdout)["assertions"] if each["status"] == "fail"]
    assert any(name.startswith(f"{code}:") and ".byline" in name for name in failed)


def test_it_never_writes_over_code():
    before = Path("views.py").read_text()
    assert dql("audit", "spider.py", "--from", "feed", "--write", "views.py").returncode == 2
    assert Path("views.py").read_text() == before


def test_a_page_that_has_not_changed_raises_no_alarm_but_vouches_for_no_other():
    block = "<title>Just a moment</title><h1>Checking your browser</h1>"
    Path("feed/7.html").write_text(block)
    assert dql("audit", "spider.py", "--from", "feed", "--against", "feed").returncode == 0
    shutil.copytree("feed", "blocked")
    Path("blocked/1.html").write_text(block)
    assert dql("audit", "spider.py", "--from", "blocked", "--against", "feed").returncode == 1
