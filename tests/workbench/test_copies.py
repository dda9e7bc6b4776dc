"""What Copy gives is saved where the manual says, passes on the corpus, and fails on other pages."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import dql
from dql.workbench.copies import copy
from dql.workbench.spread import spread
from dql.workbench.typed import Typed
from tests.support import commands


def product(n):
    name = f'<script type=application/ld+json>{{"@type": "Product", "name": "Rope {n}"}}</script>'
    rows = "".join(f"<tr class=offer><td>Shop {k}<td>{k}.50{'<i>sale</i>' * (k == 1)}" for k in range(min(n, 3)))
    return f"""{name}<meta name=brand content=Tide><div class=product-sheet>
        <{"h1" if n % 2 else "h2"}>Rope {n}</{"h1" if n % 2 else "h2"}>{"<p class=by>Ann</p>" * (n > 1)}
        <dl><dt>Weight</dt><dd>{n} kg</dd><dt>Serves</dt><dd>{"4 to 6" if n == 2 else n}</dd></dl>
        <time>PT{n}H</time><p class=words>a, b</p>{"<a class=tag href=/t>t</a><a class=tag></a>" * n}
        <table><tr><th>Shop<th>Price{rows}</table></div>"""


@pytest.fixture(autouse=True)
def pages(site):
    site({f"shop/{n}.html": product(n) for n in range(1, 6)})
    site({f"other/{n}.html": "<title>News</title><div class=story><h3>Tides</h3><p>Text</div>" for n in range(2)})


def copied(text, form, documents="shop"):
    with dql.ConfinedSession([documents], jobs=1) as session:
        return copy(session, Typed(text), form)


def saved(text):
    """Under the name on its first line."""
    path = Path(text.partition("\n")[0].removeprefix("-- "))
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def view(text):
    exec(copied(text, "view")["text"], module := {})
    return module["Page"]


def failed(checks, documents=None):
    with dql.connect(documents=documents, jobs=1) as session:
        return [each.name for each in session.check(checks) if each.status != "pass"]


# A query, and a change to a page that loses what it reads.
QUERIES = [
    ("dl", ("dl>", "ol>")),
    (".tag", ("=tag", "=label")),
    ("time", ("time>", "b>")),
    ("SELECT href WHERE a", ("href", "data-href")),
    ("SELECT ::schema('Product').name::texts[1] AS name", ('"name"', '"title"')),
    ("SELECT ::meta('brand') AS brand, {.by} AS by", ("brand", "maker")),
    ("SELECT TRY(::label('Weight')::number) AS weight, TRY(::label('Serves')::number) AS serves", ("Weight", "Mass")),
    ("SELECT COALESCE({h1}, NULLIF({h2}, '')) AS title", ("h1>", "h4>")),
    ("SELECT ALL {.tag} AS tags", ("=tag", "=label")),
    ("SELECT list_filter(ALL {.tag}@href, lambda x: x <> '') AS x, {time} AS y", ("=tag", "=label")),
    ("SELECT COALESCE(NULLIF(ALL {h1}, []), ALL {h2}) AS titles", ("h1>", "h4>")),
    ("SELECT epoch(TRY({time}::duration)) / 60 AS minutes", ("PT", "soon ")),
    ("SELECT string_split_regex({.words}, ', ') AS words, array_to_string(ALL {dt}, '; ') AS labels", ("dt>", "b>")),
    ("SELECT {dt} AS label, label::re('W.*') AS again, {dt} NEXT {dd} AS next", ("dd>", "b>")),
    (
        "SELECT ::cell('Shop') AS shop, TRY(::cell('Price')::number) AS price, {i} AS sale WHERE .offer",
        ("Price", "Cost"),
    ),
    ("SELECT ::text AS label, {+ dd} AS value WHERE dt", ("dd>", "b>")),
    ("SELECT {td} AS shop WHERE .offer", ("=offer", "=row")),
    ("SELECT {.words} AS words, {time} AS time", ("a, b", " ")),
    ("SELECT ::text AS words WHERE .words", ("a, b", "")),
]


@pytest.mark.parametrize(("text", "change"), QUERIES)
def test_it_passes_on_the_corpus_and_fails_elsewhere(site, text, change):
    site({f"broken/{n}.html": product(n).replace(*change) if n == 3 else product(n) for n in range(1, 6)})
    checks, page = saved(copied(text, "assert")["text"]), view(text)
    assert (failed(checks), failed(page, "shop")) == ([], [])
    for documents in ("broken", "other"):
        assert failed(checks, documents) and failed(page, documents)
    with pytest.raises(dql.DataError):
        page(Path("other/0.html").read_bytes()).to_dict()


@pytest.mark.parametrize("text", [text for text, _ in QUERIES[4:]])
def test_a_view_reads_what_the_query_does(text):
    page = view(text)
    for n in range(1, 6):
        result = dql.query(f"USE shop/{n}.html; {text}")
        read = page(Path(f"shop/{n}.html").read_bytes()).to_dict()
        names = result.columns[1:]
        assert [tuple(each[name] for name in names) for each in read.get("records", [read])] == [
            row[1:] for row in result.rows
        ]


@pytest.mark.parametrize("lost", ["", "<i></i>"])
def test_a_field_of_some_rows_must_not_go_from_all(site, lost):
    site({f"sales/{n}.html": product(n) for n in (2, 3)} | {"broken/2.html": product(2).replace("<i>sale</i>", lost)})
    exec(copied("SELECT {td} AS shop, {i} AS sale WHERE .offer", "view", "sales")["text"], module := {})
    assert (failed(module["Page"], "sales"), len(failed(module["Page"], "broken"))) == ([], 1)
    with pytest.raises(dql.DataError, match="rows_with_sale"):
        module["Page"](Path("broken/2.html").read_bytes()).to_dict()


def test_the_commands_of_the_manual():
    text = "SELECT ::cell('Shop') AS shop, {i} AS sale, {video} AS never WHERE .offer"
    assert saved(checks := copied(text, "assert")["text"]) == Path("checks/test_shop.dql")
    assert checks.splitlines()[1:] == [
        "USE ../shop;",
        "",
        "ASSERT COUNT(*) >= 1 WHERE .offer AS 'at least one .offer';",
        "ASSERT ::cell('Shop') <> '' WHERE .offer AS 'each row has shop';",
        "ASSERT count_if({i} <> '') > 0 WHERE .offer AT LEAST 80% AS 'some row has sale';",
        "-- No page has never, so it is not checked.",
    ]
    Path("views.py").write_text(copied(text, "view")["text"])
    runs = [
        ["checks"],
        ["checks", "--from", "other"],
        ["views:Page", "--from", "shop"],
        ["views:Page", "--from", "other"],
    ]
    assert [commands.dql("check", *each).returncode for each in runs] == [0, 1, 0, 1]
    assert subprocess.run([sys.executable, "-m", "pytest", "checks"], capture_output=True).returncode == 0


@pytest.mark.parametrize("documents", ["shop", "./shop/*.html", "{}/shop", "{}/shop/1.html", "."])
@pytest.mark.parametrize("text", ["ASSERT EXISTS {div}", "div"])
def test_the_path_moves_with_the_project(documents, text):
    documents = documents.format(Path.cwd())
    checks, query = (copied(text, form, documents)["text"] for form in ("assert", "query"))
    assert str(Path.cwd()) not in checks + query
    assert failed(saved(checks)) == []


@pytest.mark.parametrize("text", [".by", "SELECT {.by}", "SELECT EXISTS {i}, COUNT {i}", "SELECT ::text, tag WHERE i"])
def test_a_view_with_nothing_required_still_knows_its_site(text):
    assert "landmark = dql.one(" in copied(text, "view")["text"]
    assert (failed(view(text), "shop"), bool(failed(view(text), "other"))) == ([], True)


def test_a_view_says_which_engine_it_is_for():
    with dql.ConfinedSession(["shop"], jobs=1, engine="lxml") as session:
        source = copy(session, Typed("SELECT {.by, .author}"), "view")["text"]
    exec(source, module := {})
    assert "--engine lxml" in source
    assert module["Page"](product(2), engine="lxml").to_dict() == {
        "text": "Ann",
        "landmark": '<div class="product-sheet">',
    }


def test_a_rare_field_gets_a_threshold_above_zero(site):
    site({f"many/{n}.html": "<p>" + "<b>x</b>" * (not n) for n in range(1100)})
    assert failed(saved(copied("SELECT {b}", "assert", "many")["text"])) == []


@pytest.mark.parametrize(
    ("text", "form", "documents", "reason"),
    [
        ("video", "assert", "shop", "nothing was found"),
        ("SELECT doc", "assert", "shop", "nothing was found"),
        ("a AND href <> ''", "view", "shop", "no AND"),
        ("SELECT upper({h1})", "view", "shop", "need a query"),
        (".by", "view", ".", "could not fail"),
    ],
)
def test_what_could_not_fail_or_would_differ_is_not_offered(text, form, documents, reason):
    assert reason in copied(text, form, documents)["reason"]


def test_the_pages_that_a_crawl_never_got_count_towards_the_threshold(site):
    entries = [
        {
            "request": {"method": "GET", "url": f"https://shop.example/{n}"},
            "response": {"status": status, "content": {"mimeType": "text/html", "text": product(1)}},
        }
        for n, status in enumerate([200, 200, 200, 503])
    ]
    site({"crawl.har": json.dumps({"log": {"version": "1.2", "entries": entries}})})
    checks = copied("SELECT {h1} AS title", "assert", "crawl.har")["text"]
    assert ("AT LEAST 75%" in checks, failed(saved(checks))) == (True, [])
    with dql.ConfinedSession(["crawl.har"], jobs=1) as session:
        first = spread(session, Typed("ASSERT EXISTS {h1}"))["documents"][0]
    assert first == {"doc": "crawl.har#https://shop.example/3", "count": None, "isOdd": True}
