import os

import pytest

import dql


def names(documents, **parameters):
    return [doc for (doc,) in dql.query(f"SELECT doc FROM {documents}", **parameters)]


@pytest.fixture
def tree(site):
    files = "a.html B.HTM page index.php?id=3 s.css?v=1 x.png .hidden.html sub/c.html sub/deep/d.html sub/n.txt"
    files += " .git/e.html"
    return site(dict.fromkeys([f"site/{name}" for name in files.split()], ""))


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ("./site/*", "B.HTM a.html index.php?id=3 page"),
        ("site", "B.HTM a.html index.php?id=3 page sub/c.html sub/deep/d.html"),
        ("site/**/*.html", "a.html sub/c.html sub/deep/d.html"),
        ("site/*/*.html", "sub/c.html"),
        ("site/sub/**", "sub/c.html sub/deep/d.html"),
        ("'site/[ab].html'", "a.html"),
        ("site/.h*", ".hidden.html"),
        ("site/**/*.txt", "sub/n.txt"),
        ("site/x.png", "x.png"),
        ("[site/sub, site/*.html, site/sub/../a.html, site/sub/c.html]", "sub/c.html sub/deep/d.html a.html"),
    ],
)
def test_patterns(tree, documents, expected):
    assert names(documents) == [f"site/{name}" for name in expected.split()]


def test_assets_are_counted_in_one_note(tree):
    assert dql.query("SELECT doc FROM site").notes == ["passed over 3 files that are no documents (.css, .txt, .png)"]


def test_an_existing_path_wins_over_its_reading_as_a_pattern(site):
    site({"[a].html": "", "a.html": "", "q?x": "", "qqx": ""})
    assert names("['[a].html', q?x]") == ["[a].html", "q?x"]


def test_links_count_once_and_loops_end(site):
    root = site({"d/z.html": "", "d/real/y.html": ""})
    (root / "d/latest.html").symlink_to("z.html")
    (root / "d/alias").symlink_to("real")
    (root / "d/real/up").symlink_to("..")
    (root / "d/copy.html").hardlink_to(root / "d/z.html")
    assert names("d") == ["d/copy.html", "d/real/y.html", "d/z.html"]


def test_a_broken_link_is_reported_and_the_rest_answer(site):
    (site({"a.html": ""}) / "gone.html").symlink_to("nowhere")
    result = dql.query("SELECT COUNT(*) FROM . WHERE p")
    assert result.rows == [("a.html", 0)]
    assert [(error.doc, error.cause) for error in result.errors] == [("gone.html", "no such file or directory")]


def test_odd_file_names(site):
    site({"it's é.html": "", os.fsdecode(b"\xff.html"): ""})
    assert names(".") == ["it's é.html", "\\xff.html"]


def test_home_and_absolute_paths(site, monkeypatch):
    root = site({"a.html": ""})
    monkeypatch.setenv("HOME", str(root))
    assert names("~/*") == names(f"'{root}/*'") == [f"{root}/a.html"]


def test_parameters_take_paths_and_lists(site):
    root = site({"a b.html": "", "c.html": ""})
    assert names("$pages", pages=["c.html", "a*"]) == ["c.html", "a b.html"]
    assert names("$pages", pages=root.glob("c*")) == [f"{root}/c.html"]


@pytest.mark.parametrize(
    ("documents", "hint"),
    [
        ("./sit/*", "did you mean ./site/*?"),
        ("site/x*", "only 1 file that is no document"),
        ("$none", "list of documents is empty"),
    ],
)
def test_no_documents_is_an_error(tree, documents, hint):
    with pytest.raises(dql.QueryError) as raised:
        names(documents, none=[])
    assert hint in str(raised.value)


@pytest.mark.parametrize(
    "saved",
    [
        "<p>crème brûlée</p>".encode(),
        "<p>crème brûlée</p>".encode("utf-8-sig"),
        "<p>crème brûlée</p>".encode("utf-16"),
        "<p>crème\r\nbrûlée</p>".encode("cp1252"),
        "<meta charset=macintosh><p>crème brûlée</p>".encode("mac-roman"),
    ],
)
def test_pages_as_people_save_them(site, saved):
    site({"a.html": saved})
    assert dql.query("SELECT text FROM a.html WHERE p").rows == [("a.html", "crème brûlée")]
