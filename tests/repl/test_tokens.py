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
