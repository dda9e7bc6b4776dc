import pytest

import dql
from dql.api.reference import ReferenceEntry, reference_entries
from dql.interactive.explorer import functions
from dql.repl.completion import Knowledge, Usage, suggest

FOLDERS = {"": ["feed/", "my pages/", "a.html", ".git/"], "feed/": ["1.html"], "my pages/": ["b.html"]}
KNOWN = Knowledge(
    names={
        "tag": {"aside": 0.2, "article": 0.999},
        "id": {"42nd": 0.5, "main": 1},
        "class": {"md:flex": 0.25, "post": 0.5, "red\x1b[31m": 0.1},
        "attribute": {"href": 1, "data-id": 0.5, "limit": 0.1, "x:y": 0.1},
    },
    reference=reference_entries(),
    functions=[ReferenceEntry("Functions", "lower(string)", "To lower case")],
    tables={"posts": ["title"]},
    parameters=["pages"],
    commands={".mode": Usage("", ["csv"]), ".outline": Usage("", "selector"), ".read": Usage("", "path")},
    list_folder=lambda folder: FOLDERS.get(folder, []),
)


def completed(text):
    return [text[: len(text) - each.replaces] + each.text for each in suggest(text, KNOWN)]


@pytest.mark.parametrize(
    ("text", "endings"),
    [
        ("SEL", ["SELECT"]),
        ("USE a; sel", ["select"]),
        ("h1\nSEL", ["SELECT"]),
        ("SELECT href FR", ["FROM"]),
        ("SELECT href FROM ", ["feed/", "'my pages/", "a.html"]),
        ("SELECT href FROM [a.html, feed/", ["feed/1.html"]),
        ("USE 'my pages/", ["'my pages/b.html'"]),
        ("USE $p", ["$pages"]),
        ("USE feed ENGINE l", ["lxml"]),
        ("SELECT * FROM feed WH", ["WHERE"]),
        ("SELECT * WHERE a", ["article", "aside"]),
        ("SELECT * WHERE p LI", ["LIMIT"]),
        ("SELECT * WHERE p ORDER ", ["BY"]),
        ("ASSERT true WHERE p EL", ["ELSE WARN"]),
        ("SELECT * WHERE p AND lo", ["lower("]),
        ("SELECT {div.p", ["div.post"]),
        ("SELECT {a}::ur", ["::url("]),
        ("SELECT ::url(h", ["(href"]),
        ("SELECT {a}@x", ['@"x:y"']),
        ("SELECT data-", ["data-id"]),
        ("SELECT lim", ["@limit"]),
        ("p:cont", [":contains("]),
        ("p:not(ar", ["(article"]),
        ("p[d", ["[data-id"]),
        ("#4", ["#\\34 2nd"]),
        (".md", [".md\\:flex"]),
        (".md\\:f", [".md\\:flex"]),
        ("p.r", ["p.red\\1b \\[31m"]),
        (".m", [".mode", ".md\\:flex"]),
        (".mode c", ["csv"]),
        (".outline p #m", ["#main"]),
        (".read f", ["feed/"]),
        ("SQL FROM p", ["posts"]),
        ("SQL SELECT ti", ["title"]),
        ("SELECT 'h", []),
        ("SELECT 1 -- h", []),
        ("SELECT href AS h", []),
        ("p[href=h", []),
        ("p:contains(a", []),
    ],
)
def test_what_fits(text, endings):
    found = completed(text)
    assert len(found) == len(endings) and all(map(str.endswith, found, endings)), found


def test_names_come_with_their_share_and_the_rest_with_help():
    assert [each.help.strip() for each in suggest("p > a", KNOWN)] == ["99% of documents", "20% of documents"]
    assert [(each.label, each.help) for each in suggest("SELECT low", KNOWN)] == [("lower(string)", "To lower case")]


def test_a_completed_name_selects_its_element():
    page = dql.parse('<p id="42nd"></p><b class="md:flex"></b>')
    assert [page.first(completed(typed)[0]).tag for typed in ("#4", ".md")] == ["p", "b"]


def test_duckdb_says_what_its_functions_do():
    [entry] = [each for each in functions() if each.usage.startswith("lower(")]
    assert "lower case" in entry.summary
