"""A view's assertions fail on just the pages where reading it raises."""

import random

import pytest

import dql
from tests.support.commands import dql as command
from tests.support.environment import ROOT

TAGS = ["div", "div", "b", "limit", "or"]
SELECTORS = [
    *"div b limit or html .x [href] div:first b:last div:nth(2) :scope".split(),
    *["b, limit", "div b", "> div", "> b, > or", "+ div", "~ b:first", "div:has(> b)", "b:contains('1')"],
    *["div:not(.x), b:first", ":scope > div", "nowhere", "div > :text-node", "b -- a comment"],
]
VALUES = ["::text", "@href", "href", "::url(href)", "::number", "@href::number", "::json", "XPATH('@class')"]
VALUES += ["TRY(::number)", "::json.a::texts[1]", "COALESCE(href, NULLIF(::own-text, ''))", "::label('a')", "::date"]
OWN_VALUES = ["COALESCE({b}@href, {div}::re('1'))", "NULLIF(ALL {b}, [])", "TRY({div}::number)", "{div}::number"]
OWN_VALUES += ["{div} ALL {b}", "COUNT {b}", "NEXT {b}"]


def markup(chance, depth=3):
    pieces = []
    for _ in range(chance.randint(0, 2) if depth else 0):
        tag, attribute = chance.choice(TAGS), chance.choice(["", " class=x", " href=7", " href='1 or 2'"])
        pieces.append(f"<{tag}{attribute}>{markup(chance, depth - 1)}</{tag}>")
    return "".join(pieces) or chance.choice(["", "1", "1", "2 or 3", "null", '{"a": 1}'])


def random_view(chance, depth):
    kind = chance.choice([dql.one, dql.optional, dql.many, dql.many])
    selector, value = chance.choice(SELECTORS), random_view(chance, depth - 1) if depth else chance.choice(VALUES)
    if not depth and chance.random() < 0.3:
        selector, value = ":scope", chance.choice(VALUES + OWN_VALUES * 2)
    return type("Page", (dql.View,), {"it": kind(selector, value), "any": dql.exists("b")})


def is_readable(view, page, engine):
    try:
        view(page, engine=engine).to_dict()
    except dql.DataError:
        return False
    return True


@pytest.mark.parametrize("engine", ["browser", "lxml"])
def test_assertions_agree_with_reading(site, engine):
    chance = random.Random(engine)
    pages = {f"{number}.html": chance.choice(["<body>", "<html class=x>"]) + markup(chance, 4) for number in range(20)}
    site(pages)
    mixed = 0
    with dql.connect(engine=engine) as session:
        for number in range(100):
            view = random_view(chance, number % 4)
            script = view.hypotheses() + "ASSERT true"  # A view may imply nothing.
            good = [name for name, page in pages.items() if is_readable(view, page, engine)]
            bad = [name for name in pages if name not in good]
            mixed += bool(good and bad)
            if good:
                assert session.check(f"USE $pages; {script}", pages=good), script
            failed = {failure.doc for each in session.check(f"USE .; {script}") for failure in each.failures}
            assert failed == set(bad), script
    assert mixed > 10


def test_a_parent_may_be_on_no_page(site):
    class Advert(dql.View):
        link = dql.one("a", "@href")

    class Page(dql.View):
        advert = dql.optional("aside", Advert)

    site({"a.html": "<p>", "b.html": "<aside></aside>"})
    with dql.connect() as session:
        assert session.check("USE a.html;" + Page.hypotheses())
        failed = [each.name for each in session.check("USE b.html;" + Page.hypotheses()) if each.status != "pass"]
    assert failed == ["Page.advert.link: exactly one a"]


def test_a_parent_may_be_the_root(site):
    class Page(dql.View):
        parts = dql.many(".x", type("Part", (dql.View,), {"title": dql.one("h2")}))

    site({"a.html": "<html class=x>", "b.html": "<p>"})
    with dql.connect(documents=".") as session:
        assert [failure.doc for each in session.check(Page) for failure in each.failures] == ["a.html"]


def test_the_sample_view_holds(monkeypatch):
    monkeypatch.chdir(ROOT / "corpora")
    done = command("check", "views:FeedPage", "--from", "feed")
    assert done.returncode == 0, done.stdout + done.stderr
    assert command("check", "views:FeedPage", "--from", "style.css").returncode == 1
