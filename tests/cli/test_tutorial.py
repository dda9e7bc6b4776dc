"""What the tutorial's reader ends up with: checks that fail where its scraper does, and errors that help."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.commands import dql, on_terminal
from tests.support.environment import ROOT


@pytest.fixture(autouse=True)
def tideline(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "corpora", tmp_path / "tideline"))
    *_, final = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    Path("checks").mkdir()
    Path("checks/posts.dql").write_text(final)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("<h1>", "<h1 class=big>", 0),
        ("<h1>[^<]*", "<h1>", 1),
        ("<h1>([^<]*)", r"<h1><span>\1</span>", 1),
        ("<h1>([^<]*)", r"<h1>\n\t<span>\1</span>", 1),
        ('"byline">[^<]*', '"byline">', 1),
        ("datetime=", "data-time=", 1),
        ("(?s).+", "<h1>Verify you are human</h1>", 1),
    ],
)
def test_its_checks_fail_where_the_scraper_gets_nothing(old, new, status):
    page, changes = re.subn(old, new, Path("posts/seal-count.html").read_text())
    Path("new.html").write_text(page)
    assert changes
    assert dql("check", "checks", "--from", "new.html").returncode == status


@pytest.mark.parametrize("destination", ["--format raw > urls.txt", "-o urls.csv"])
def test_an_empty_file_is_explained_on_the_terminal(destination):
    shown, status = on_terminal(f'dql -q "SELECT href FROM feed WHERE a.permalin" {destination}', NO_COLOR="1")
    assert (status, "nearest: a.permalink" in shown) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["-q", "SELECT h1::text FROM posts"], "for the element, write {h1}::text"),
        (
            ["-q", "SELECT @datetime FROM posts WHERE .byline"],
            "no matched node has the attribute datetime; they have class",
        ),
        (["drift", "feed", "today", "--checks", "checks"], "name one .dql file"),
    ],
)
def test_a_first_slip_is_told_what_to_do(arguments, hint):
    assert hint in dql(*arguments).stderr


def test_a_change_is_accepted_by_auditing_against_it():
    assert [dql("audit", "spider.py", "--from", "today", "--against", old).returncode for old in ("feed", "today")] == [
        1,
        0,
    ]
