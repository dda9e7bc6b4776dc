import re
from pathlib import Path

import pytest

import dql
from dql.repl.commands import COMMANDS
from tests.support.environment import ROOT

PAGES = {
    "p/a.html": "<h1>A</h1>\n<a id=a1 n=5>one</a>\n<a id=a2 n=1>two</a>",
    "p/b.html": "<h1>B</h1>\n<a id=b1 n=3>three</a>\n<a id=b2 n=9>four</a>",
    "p/c.html": "<h1>C</h1>",
}


def marked(shown):
    lines = shown.split("\n")
    [(n, carets)] = [(n, found) for n, line in enumerate(lines) if (found := re.search(r"\^+$", line))]
    return lines[n - 1][carets.start() : carets.end()]


@pytest.mark.parametrize("jobs", [1, 2])
def test_show_follows_the_row(shell, jobs):
    enter = shell(PAGES, documents="p", jobs=jobs)
    for query, row, node in [
        ("SELECT text WHERE a", 4, "<a id=b2 n=9>"),
        ("SELECT text WHERE a ORDER BY n", 1, "<a id=a2 n=1>"),
        ("SELECT text, doc WHERE a AND n > 4 ORDER BY 1 LIMIT 1 OFFSET 1", 1, "<a id=a1 n=5>"),
        ("SELECT UNNEST([1, 2]) WHERE a", 3, "<a id=a2 n=1>"),
        ("SELECT COUNT(*) WHERE a", 2, "<a id=b1 n=3>"),
        ("SELECT COUNT(*) WHERE a AND n > 6", 2, "<a id=b2 n=9>"),
        ("SELECT COUNT(*), n WHERE a", 2, "<a id=a2 n=1>"),
        ("SELECT text WHERE a > :text-node", 2, "two"),
        ("SELECT MAX(n) WHERE a", 2, "<a id=b2 n=9>"),
        ("SELECT arg_min(id, n) WHERE a GROUP BY ()", 1, "<a id=a2 n=1>"),
        ("SELECT UNNEST(ALL {a}@id)", 4, "<a id=b2 n=9>"),
        ("SELECT UNNEST(ALL {a}) WHERE body", 2, "<a id=a2 n=1>"),
        ("SELECT DISTINCT n WHERE a", 2, "<a id=a2 n=1>"),
    ]:
        enter(query)
        assert marked(enter(f".show {row}")) == node, query


def test_show_keeps_to_a_random_order(shell):
    enter = shell({"a.html": "".join(f"<i id=n{n}></i>\n" for n in range(200))})
    first = re.search(r"n\d+", enter("SELECT id FROM a.html WHERE i ORDER BY random() LIMIT 1"))[0]
    assert marked(enter(".show 1")) == f"<i id={first}>"


@pytest.mark.parametrize("engine", ["browser", "lxml"])
def test_show_on_a_minified_page(shell, engine):
    items = "".join(f"<li id=n{n}>é日\t{n}</li>" for n in range(3000))
    enter = shell({"a.html": f"<meta charset=utf-8><!--<li>--><script>'<li>'</script><ul>{items}"}, engine=engine)
    shown = enter("SELECT id FROM a.html WHERE #n2500;\n.show").split("1 row\n")[1].replace("日", "..")
    assert marked(shown) == "<li id=n2500>"
    assert max(map(len, shown.split("\n"))) <= 80


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (".show", "needs a result"),
        ("a\n.show 4", "no row 4"),
        ("a\n.show 0", "no row 0"),
        ("a\n.show 3", "no match to show in p/c.html"),
        ("SELECT DISTINCT tag WHERE a;\n.show 1", "no single node"),
        ("SELECT SUM(n) WHERE a;\n.show 1", "no single match to show in p/a.html"),
        ("a\nSQL SELECT 1;\n.show 1", "needs a result"),
        (".show x", r"write .show \[N\]"),
        (".mode parquet", "choose from"),
        (".read", "write .read FILE"),
        (".once nowhere/a.csv", "cannot write"),
        (".outline video", "nothing matches"),
        ("a::html", "try: SELECT ::html WHERE a"),
        ("h1 or h2", "selector:1:4"),
        ("SELECT {h1};\n.assert", "counts no matches"),
    ],
)
def test_mistakes(shell, typed, message):
    with pytest.raises(dql.Error, match=message):
        shell(PAGES, documents="p")(typed)


def test_a_changed_file_is_seen_and_not_mistaken_for_the_old(shell):
    enter = shell(PAGES, documents="p")
    assert "4 matches in 2 of 3 documents" in enter("a")
    assert "video" not in enter(".outline")
    Path("p/a.html").write_text("<a></a><video>")
    with pytest.raises(dql.Error, match="has changed"):
        enter(".show 1")
    assert "3 matches in 2 of 3 documents" in enter("a")
    assert re.search(r"33% .* video", enter(".outline"))


def test_a_bare_selector_gives_samples_and_the_spread(shell):
    shown = shell(PAGES, documents="p")("{a}")
    assert re.search(r'2 │ p/b.html │ +2 │ <a id="b1" n="3"> │ three', shown)
    assert re.search(r"0 +1 +33% +█{20}\n +2 +2 +67% +█{40}\n", shown)


def test_many_counts_fall_into_few_bars(shell):
    shown = shell({f"{n}.html": "<br>" * n * n for n in range(30)}, documents=".")("br")
    bars = re.findall(r"^ *([\d–]+) +(\d+) +\d+%", shown, re.MULTILINE)
    assert len(bars) <= 8 and bars[0] == ("0", "1") and sum(int(documents) for _, documents in bars) == 30


def test_the_cap_is_on_what_is_shown_not_on_what_is_kept(shell):
    enter = shell(PAGES, documents="p")
    shown = enter(".maxrows 2\nSELECT text, title WHERE a")
    assert "NULL" in shown and "four" not in shown and "4 rows, the first 2 shown" in shown
    assert "four" in enter(".more")
    assert enter(".tables") == "_ (doc, text, title)\n"
    assert enter(".mode raw\nSQL SELECT count(*) FROM _").split("\n")[1] == "4"


@pytest.mark.parametrize(
    "typed", ["p", "p\n.show", ".outline", *(f".mode {m}\nSELECT * WHERE p" for m in ("vertical", "tree"))]
)
def test_a_page_cannot_drive_the_terminal(shell, typed):
    shown = shell({"a.html": "<p class='\x1b[2J'>\x1b[2J"}, documents="a.html")(typed)
    assert "\x1b" not in shown and "1b" in shown


def test_vertical_wraps_a_long_value(shell):
    shown = shell({"a.html": "<p>" + "x" * 200})(".mode vertical\nSELECT ::text AS words FROM a.html")
    assert shown.count("x") == 200 and max(map(len, shown.split("\n"))) == 80


def test_once_takes_only_the_next_result(shell):
    enter = shell(PAGES)
    shown = enter(".once out.csv\nUSE p; SELECT {h1} AS h LIMIT 1; SELECT 'second'")
    assert Path("out.csv").read_text() == "doc,h\np/a.html,A\n"
    assert "second" in shown


def test_once_replaces_no_page(shell):
    enter = shell(PAGES, documents="p")
    with pytest.raises(dql.Error, match="would destroy it"):
        enter(".once p/a.html\nSELECT doc;")
    assert "p/a.html" in enter("SELECT doc;")
    assert Path("p/a.html").read_text() == PAGES["p/a.html"]


def test_read_open_engine_and_verdicts(shell):
    enter = shell(PAGES | {"q/s.dql": "USE ../p; CREATE TABLE t AS SELECT id WHERE a", "t.html": "<table><tr>"})
    enter(".open kept.duckdb\n.read q/s.dql\n.open other.duckdb")
    assert "no tables" in enter(".tables")
    with pytest.raises(dql.Error):
        enter(".open t.html/x")
    assert "t (doc, id)" in enter(".open kept.duckdb\n.tables")
    assert "holds on 2 of 3" in enter("ASSERT COUNT(*) = 2 WHERE a")
    assert "1 match in" in enter("USE t.html; tbody")
    assert "0 matches in" in enter(".engine lxml\ntbody")
    assert "win over USE" in enter("USE t.html ENGINE browser")


def test_a_huge_outline_keeps_what_is_stable(shell):
    pages = {f"{n}.html": "".join(f"<x-{n}-{m}></x-{n}-{m}>" for m in range(40)) + "<main><p><p>" for n in range(4)}
    enter = shell(pages, documents=".")
    shown = enter(".outline")
    assert re.search(r"100% +×2 .* p\n", shown) and shown.count("\n") < 35
    assert enter(".more").count("x-") == 160


def test_help_and_the_manual_list_every_command(shell):
    shown, manual = shell({})(".help"), (ROOT / "docs/repl.md").read_text()
    assert [name for name in COMMANDS if f"\n{name} " not in shown or f"`{name}" not in manual] == []
