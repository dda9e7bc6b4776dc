from pathlib import Path

import pytest

import dql

PAGES = {
    "my pages/a.html": "<table><tr><td><a href=/x n=10>1</a><a href=/y n=2>2</a><limit>",
    "my pages/b.html": "<table><tr><td><a href=/x n=10>1</a><a href=/y n=2>2</a><limit>",
    "my pages/c.html": "<table><tr><td><a href=/x n=10>1</a><limit>",
    "checks/keep": "",
}
USE = "USE '../my pages'"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("table", f"{USE};\nASSERT COUNT(*) = 1 WHERE table;\n"),
        ("a -- links", f"{USE};\nASSERT COUNT(*) = 2 WHERE a AT LEAST 66.6%;\n"),
        ("{limit}", "= 1 WHERE {limit};"),
        ("SELECT href WHERE a LIMIT 1", "= 2 WHERE a AT"),
        ("SELECT COUNT {td}", "ASSERT COUNT {td} = 1;"),
        ("SELECT href AS h WHERE a AND h = '/x'", "= 1 WHERE a AND href = '/x';"),
        ("SELECT * WHERE a[href=$link] AND n > $least", '= 1 WHERE a[href="/x"] AND n > 9;'),
        ("SELECT * FROM 'my pages/[ab]*' WITH {td} WHERE a", "[ab]*';\nASSERT COUNT(*) = 2 WITH {td} WHERE a;"),
        (".engine lxml\ntable > tr", f"{USE} ENGINE lxml;\nASSERT COUNT(*) = 1 "),
        (
            "USE 'my pages' BASE 'https://e.test/'; SELECT * FROM 'my pages/a.html' WHERE a AND ::url(href) LIKE 'h%'",
            "= 2 FROM '../my pages/a.html' WHERE",
        ),
    ],
)
def test_what_is_appended_passes_from_the_files_folder(shell, monkeypatch, typed, expected):
    enter = shell(PAGES, {"link": "/x", "least": "9"})
    enter(f"USE 'my pages'; {typed}\n;\n.assert checks/new.dql")
    monkeypatch.chdir("checks")
    assert expected in Path("new.dql").read_text()
    with dql.connect() as session:
        assert [each.status for each in session.check(Path("new.dql"))] == ["pass"]


@pytest.mark.parametrize(
    "before",
    [
        b"USE 'my pages' ENGINE lxml; ASSERT COUNT(*) = 0 WHERE tbody -- unended;",
        b"\xef\xbb\xbfASSERT COUNT(*) = 1\r\nFROM $pages WHERE td;\r\n",
    ],
)
def test_the_file_keeps_its_bytes_and_its_meaning(shell, before):
    enter = shell(PAGES | {"checks.dql": before}, documents="my pages")
    enter("tbody\n.assert\ntd\n.assert")
    after = Path("checks.dql").read_bytes()
    assert after.startswith(before) and after.removeprefix(before).count(b"USE") == 1
    with dql.connect() as session:
        assert [each.status for each in session.check(Path("checks.dql"), pages="my pages")] == ["pass"] * 3


@pytest.mark.parametrize(("name", "content"), [("a.dql", b"ASSERT 'open"), ("a.dql", b"-- \xff"), ("a.html", b"")])
def test_a_file_that_is_no_script_is_left_alone(shell, name, content):
    enter = shell(PAGES | {name: content}, documents="my pages")
    with pytest.raises(dql.Error):
        enter(f"td\n.assert {name}")
    assert Path(name).read_bytes() == content


def test_where_no_count_is_usual_it_asks_for_a_match(shell):
    enter = shell({f"{n}.html": "<br>" * n for n in range(4)}, documents=".")
    assert "ASSERT COUNT(*) >= 1 WHERE br AT LEAST 75%;" in enter("br\n.assert")


def test_it_leaves_the_session_as_it_was(shell):
    enter = shell(PAGES)
    enter("USE 'my pages'; SELECT href FROM 'my pages/c.html' WHERE a;\n.assert")
    assert enter(".tables") == "_ (doc, href)\n"
    assert "of 3 documents" in enter("a")
