"""Answers recorded from Chromium on public pages."""

import gzip
import json

import pytest

import dql
from dql.dom.browser import BrowserTree
from dql.dom.page import Page
from dql.language.parser import parse_selector
from dql.selectors.compile import compile_selectors
from dql.sources.document import Document


@pytest.fixture(scope="module")
def session():
    with dql.connect(jobs=1) as session:
        yield session


def test_counts_on_news_pages(data):
    """Through the matcher, as thousands of statements would each parse their page again."""
    recorded = json.loads((data / "news/chromium-counts.json").read_text(encoding="utf-8"))
    assert recorded
    for name, expected in recorded.items():
        page = Page(BrowserTree(gzip.decompress((data / "news/pages" / name).read_bytes())), Document(name))
        matchers = {text: compile_selectors(parse_selector(text), "browser") for text in expected}
        assert {text: len(matcher.everywhere(page)) for text, matcher in matchers.items()} == expected, name


def test_web_platform_selectors(data, session):
    cases = json.loads((data / "wpt-selectors/cases.json").read_text(encoding="utf-8"))
    wrong = []
    for case in cases:
        statement = f"SELECT @id FROM $page WHERE {case['selector']}"
        try:
            ids = [row[1] or "" for row in session.query(statement, page=str(data / "wpt-selectors/page.html")).rows]
        except dql.QueryError:
            ids = None
        if ids != case["ids"] and not (ids is None and case.get("may_reject")):
            wrong.append((case, ids))
    assert cases
    assert wrong == []


def test_known_traps(data, session, site):
    traps = json.loads((data / "known-traps.json").read_text(encoding="utf-8"))
    plain = [trap for trap in traps if "container" not in trap and "content_type" not in trap]
    assert plain
    for trap in plain:
        site({"page.html": trap["page"].encode(trap.get("encoding", "utf-8"))})
        result = session.query(f"SELECT {trap['select']} FROM page.html WHERE {trap['where']}")
        assert [row[1] for row in result.rows] == trap["expected"], trap["kind"]
        if "invalid_selector" in trap:
            with pytest.raises(dql.QueryError, match="try: ") as raised:
                session.query(f"SELECT * FROM page.html WHERE {trap['invalid_selector']}")
            fix = str(raised.value).rpartition("try: ")[2].splitlines()[0]
            assert session.query(f"SELECT {trap['select']} FROM page.html WHERE {fix}").rows == result.rows
