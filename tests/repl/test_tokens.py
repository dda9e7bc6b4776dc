import pytest
from hypothesis import given
from hypothesis import strategies as st

from dql.repl.completion import Knowledge, Usage, suggest
from dql.repl.tokens import Scanner


def entries(text):
    return Scanner(text, [".show"]).entries


@pytest.mark.parametrize(
    "text",
    [
        "SELECT 1;",
        "select 1; -- it's done",
        "SELECT * WHERE .btn--primary;",
        "USE ./it's--here;",
        r'SELECT * WHERE [title="a\";"];',
        r"SELECT * WHERE :matches('\');",
        "SQL SELECT 1 /* it's */;",
        r"SQL SELECT e'\'';",
        "SELECT {a;",
    ],
)
def test_a_semicolon_ends_a_statement(text):
    assert [(each.kind, each.is_finished) for each in entries(text)] == [("statement", True)]


@pytest.mark.parametrize(
    "text",
    [
        "SELECT 1",
        "SELECT ';",
        "SELECT 'it''s;'",
        "SELECT 1 -- ;",
        r"SELECT * WHERE .a\;",
        r'SELECT * WHERE [title="a\";',
        "SQL SELECT $x$;$x$",
        "SQL SELECT /* ;",
    ],
)
def test_but_not_in_quotes_or_comments(text):
    assert [(each.kind, each.is_finished) for each in entries(text)] == [("statement", False)]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("select", "statement"),
        ("{select}", "selector"),
        ("select-box", "selector"),
        (".show 2", "command"),
        (".show.big", "selector"),
        (".shown", "selector"),
        ("{.show}", "selector"),
    ],
)
def test_keywords_and_commands_win_over_selectors(text, kind):
    assert [each.kind for each in entries(text)] == [kind]


def test_a_paste_may_mix_all_three():
    pasted = "-- first\nUSE a;\nh1\n.show 1\nSELECT\n.5; p"
    assert [each.text for each in entries(pasted)] == ["USE a;", "h1", ".show 1", "SELECT\n.5;", "p"]


def test_a_word_is_read_by_its_place():
    tokens = Scanner("SELECT {limit}, href FROM limit WHERE p.limit LIMIT 1").tokens
    assert [each.kind for each in tokens if "limit" in each.text.lower()] == ["tag", "path", "class", "keyword"]


PIECES = [
    *"{}[]()'\";,.#:@$\\*\n\r\t é",
    *"SELECT |USE |SQL | FROM | WHERE | AND |--|/*|a|.show|::url(|:is(".split("|"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_scanned_whole_and_can_be_completed(text):
    assert "".join(each.text for each in Scanner(text, [".show"]).tokens) == text
    known = Knowledge({"tag": {"a": 1}}, commands={".show": Usage("", "selector")})
    assert all(each.replaces <= len(text) for each in suggest(text, known))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("USE a\n.show 1", ["USE a", ".show 1"]),
        ("USE a -- mine\nh1\nSELECT 1;", ["USE a -- mine", "h1", "SELECT 1;"]),
        ("USE [a,\nb]\n  URL 'https://a.example/'\n.show", ["USE [a,\nb]\n  URL 'https://a.example/'", ".show"]),
        ("USE\na ENGINE\nlxml\n;", ["USE\na ENGINE\nlxml\n;"]),
        ("USE\n.show", ["USE", ".show"]),
        ("SELECT * WHERE\n.show\n;", ["SELECT * WHERE\n.show\n;"]),
    ],
)
def test_use_needs_no_semicolon(text, expected):
    assert [each.text for each in entries(text)] == expected
    assert all(each.is_finished for each in entries(text))


@pytest.mark.parametrize(
    "text",
    [
        "WITH p AS (SELECT {h2} FROM ./a WHERE li)\nSELECT * FROM p",
        "(SELECT text WHERE h1)\nUNION (SELECT text WHERE h2)",
        "( select 1 )",
        "USE a",
    ],
)
def test_what_waits_for_its_semicolon(text):
    assert [(each.kind, each.is_finished) for each in entries(text)] == [("statement", False)]
    assert [each.kind for each in entries(text + ";\n(//a)[1]")] == ["statement", "selector"]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("WITH p AS (SELECT x FROM x WHERE x LIMIT 1) SELECT x FROM p WHERE x", "word path tag word word"),
        ("SELECT x FROM (SELECT x FROM x WHERE x) WHERE x", "word word path tag word"),
        ("SELECT x FROM TABLE x WHERE x", "word word word"),
        ("(SELECT 1 WHERE x) EXCEPT SELECT x FROM x", "tag word path"),
        ("SELECT 1 FROM PAGES(x, x) WHERE x", "path word tag"),
        ("SELECT 1 FROM PAGES(TABLE x, x) WHERE x", "word word tag"),
        ("SELECT ALL NEXT {x} UNTIL {x}, sum(x) OVER (ORDER BY x) WHERE x QUALIFY x", "tag tag word word tag word"),
        ("SELECT count(*) filter (WHERE x) WHERE CSS('a') AND x", "word word"),
    ],
)
def test_places_in_the_composed_forms(text, kinds):
    tokens = Scanner(text).tokens
    assert [each.kind for each in tokens if each.text == "x"] == kinds.split()
    assert all(each.kind == "keyword" for each in tokens if each.text.isalpha() and each.text.isupper())


@pytest.mark.parametrize(
    ("before", "offered"),
    [
        ("WI", "WITH"),
        ("WITH p A", "AS"),
        ("WITH p AS (", "SELECT"),
        ("WITH p AS (SELECT 1 FROM a) S", "SELECT"),
        ("WITH p AS (SELECT text FROM a WH", "WHERE"),
        ("USE a U", "URL"),
        ("USE a\nSEL", "SELECT"),
        ("SELECT NE", "NEXT"),
        ("SELECT ALL NEXT {p} UN", "UNTIL"),
        ("SELECT 1 FROM PA", "PAGES("),
        ("SELECT 1 WHERE XP", "XPATH("),
        ("SELECT row_number() OV", "OVER"),
        ("SELECT row_number() OVER (PA", "PARTITION BY"),
        ("SELECT 1 FROM a QU", "QUALIFY"),
        ("(SELECT 1 WHERE a) UNI", "UNION"),
        ("SELECT ::cells.* WH", "WHERE"),
    ],
)
def test_completion_of_the_composed_forms(before, offered):
    assert offered in [each.text for each in suggest(before, Knowledge())]
