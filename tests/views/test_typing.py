import subprocess
import sys
from importlib.util import find_spec

from tests.support.environment import ROOT, need

PROGRAM = """
from datetime import date, datetime, timedelta
from typing import assert_type
import dql

class Article(dql.View):
    title = dql.one("h2")
    author = dql.optional(".byline", "@title")
    price = dql.one("b", "::number")
    day = dql.one("time", "::date('DMY')")
    times = dql.many("time", "::datetime")
    takes = dql.optional("time", "::duration")
    stars = dql.optional("i", convert=int)
    tags = dql.many(".tag")

def width(article: Article) -> int:
    return len(article.title)

class Page(dql.View):
    lead = dql.optional("#lead", Article)
    articles = dql.many("article", Article)
    widths = dql.many("article", Article, convert=width)
    more = dql.exists("button")

page = Page("")
assert_type(page.lead, Article | None)
assert_type(page.articles, list[Article])
assert_type(page.widths, list[int])
assert_type(page.more, bool)
assert_type(page.articles[0].title, str)
assert_type(page.articles[0].author, str | None)
assert_type(page.articles[0].price, float)
assert_type(page.articles[0].day, date)
assert_type(page.articles[0].times, list[datetime])
assert_type(page.articles[0].takes, timedelta | None)
assert_type(page.articles[0].stars, int | None)
assert_type(page.articles[0].tags, list[str])
"""


def test_editors_see_the_types(tmp_path):
    (tmp_path / "usage.py").write_text(PROGRAM)
    need(find_spec("mypy"), "mypy is not installed")
    done = subprocess.run(
        [sys.executable, "-m", "mypy", tmp_path / "usage.py"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
