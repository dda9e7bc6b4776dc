"""Which files of a folder, zip or tar are documents, as mirrors, browsers and editors leave them."""

import gzip
import shutil
import subprocess

import brotli
import pytest

import dql
from dql.sources import files, listings
from tests.support.archives import tarred, zipped
from tests.support.commands import eventually
from tests.support.environment import need
from tests.support.web import serving

PAGE = b"<!doctype html><title>t</title><h1>x</h1>"
MARKED = b"<!DOCTYPE html>\n<!-- saved from url=(0021)https://shop.example/ -->\n<html>"
DOCUMENTS = {
    "a.html": PAGE,
    ".NET tutorial.html": b"<h1>x</h1>",
    ".NET/index.html": PAGE,
    "wiki/.NET": PAGE,
    "wiki/Node.js": b'\xef\xbb\xbf\n<!-- cached -->\n<html lang="en"><h1>x</h1>',
    "wiki/Robots.txt": PAGE,
    "wiki/File:Map.png": PAGE,
    "wiki/Vue.js.gz": gzip.compress(PAGE),
    "wiki/Plain": b"Warning: headers already sent, in a.php\n<h1>x</h1>",
    "wiki/St.old": PAGE,
}
OTHERS = {
    **dict.fromkeys(["a.html.orig", "a.html~", "a.html.~1~", "#a.html#", "a.html.old", "a.html.bak"], PAGE),
    **dict.fromkeys(["p.php?id=1.orig", "plain.orig", "b.html.crdownload", "a.html.save.1"], PAGE),
    **dict.fromkeys([".draft.html", ".a.html.swp", ".a.html.Xy12Z", ".git/a.html", ".Trash-1/a.html"], PAGE),
    "._.NET tutorial.html": b"\0\5\x16\7\0\2\0\0Mac OS X",
    ".DS_Store": b"\0\0\0\1Bud1",
    "app.js": b'document.write("<!doctype html><html>")',
    "old.js": b"<!--\nvar html = '<html>';\n//-->",
    "layout.jsx": b"<html><body>{children}</body></html>",
    "mail.txt": b"<!doctype html>{% block body %}{% endblock %}",
    "README.md": b'<p align="center">',
    "pixel": b"GIF89a\1\0\1\0\0\0\0;",
    "api/items": b'{"html": "<h1>x</h1>"}\n{"html": ""}\n',
    "items.jl": b'{"html": "<h1>x</h1>"}\n',
}


def names(documents):
    result = dql.query("SELECT doc FROM $documents", documents=documents)
    assert result.errors == []
    return sorted(doc for (doc,) in result)


def test_a_folder(site):
    site(DOCUMENTS | OTHERS)
    assert names(".") == sorted(DOCUMENTS)
    assert names("*.html") == [".NET tutorial.html", "a.html"]
    assert dql.query("SELECT COUNT(*) FROM . WHERE h1").rows == [(name, 1) for name in sorted(DOCUMENTS)]


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tar", tarred)])
def test_an_archive_has_the_same_documents(site, name, pack):
    site({name: pack(DOCUMENTS | OTHERS)})
    rows = dql.query(f"SELECT COUNT(*) FROM {name} WHERE h1").rows
    assert rows == [(f"{name}#{member}", 1) for member in DOCUMENTS]


def test_what_may_be_a_page_is_never_passed_over_in_silence(site):
    site(dict.fromkeys(["a.html", "a.html.orig", "a.html~", ".draft.html"], PAGE))
    assert dql.query("SELECT doc FROM .").notes == ["passed over 3 files that are no documents (backups, hidden)"]


@pytest.mark.parametrize(("pattern", "name"), [("*.orig", "a.html.orig"), ("*~", "a.html~"), (".*", ".draft.html")])
def test_asking_for_them_reads_them(site, pattern, name):
    site(dict.fromkeys(["a.html", name], PAGE))
    assert names(pattern) == names(name) == [name]


@pytest.mark.parametrize("options", [[], ["--adjust-extension"]])
def test_a_wget_mirror_has_each_page_once(site, options):
    need(shutil.which("wget"), "wget is not on PATH")
    paths = ["/about.html", "/p.php?id=1", "/plain", "/wiki/Node.js"]
    with serving() as web:
        web.pages = dict.fromkeys(["/", *paths], "<!doctype html>" + "".join(f"<a href={p}>a</a>" for p in paths))
        subprocess.run(["wget", "-q", "-r", "-k", "-K", *options, web.url], cwd=site({}), check=True)
    assert len(names("**/*.orig")) == len(names(".")) == 5


@pytest.mark.parametrize("ending", ["_files", "-Dateien", "_fichiers", ".files"])
@pytest.mark.parametrize(
    ("page", "parts"),
    [
        (MARKED + b'<iframe src="./My Shop%s/ad.html">', ["ad.html", "saved_resource", "inner.html"]),
        (b'<iframe src="My%%20Shop%s/an%%20ad.htm">', ["an ad.htm", "an ad_data/inner.htm"]),
    ],
    ids=["chromium", "firefox"],
)
def test_a_saved_page_is_one_document(site, ending, page, parts):
    parts = sorted(f"My Shop{ending}/{part}" for part in parts)
    site({"My Shop.html": page % ending.encode(), **dict.fromkeys(parts, PAGE)})
    assert names(".") == names("**/*.html") == ["My Shop.html"]
    assert "parts of saved pages" in dql.query("SELECT doc FROM .").notes[0]
    assert names(f"My Shop{ending}") == names(f"**/*{ending}/**") == parts


@pytest.mark.parametrize(
    "beside",
    [
        {},
        {"other.html": MARKED},
        {"case.html": PAGE},
        {"case.html": b'<img src="case_files/map.png">'},
        {"case.html": MARKED + b'<a class=x href="case_files/1.html">'},
        {"case.html": b'<link href="case_files/1.html"><frameset rows=*><frame src="case_files/1.html">'},
    ],
)
def test_a_folder_that_only_has_such_a_name_is_read(site, beside):
    site({"case_files/1.html": PAGE, **beside})
    assert "case_files/1.html" in names(".")


@pytest.mark.parametrize("engine", ["browser", "lxml"])
@pytest.mark.parametrize("content", [bytes(5000), bytes(3), brotli.compress(PAGE * 9 + b"%d" % 7**300)])
def test_binary_data_named_as_a_page_is_unreadable(site, engine, content):
    site({"a.html": content, "b.html": b"\0\0<p>\1", "c.zip": zipped({"a.html": content})})
    result = dql.query("SELECT COUNT(*) FROM . WHERE p", engine=engine)
    assert result.rows == [("b.html", 1)]
    assert [(error.doc, error.cause[:17]) for error in result.errors] == [
        ("a.html", "it is binary data"),
        ("c.zip#a.html", "it is binary data"),
    ]


def test_a_kept_listing_sees_what_files_hold_now(site, monkeypatch):
    root = site({"a.html": PAGE, "a_files/ad.html": PAGE, "Node.js": b"var a"})
    monkeypatch.setattr(files, "_WORTH_REMEMBERING", 0)
    monkeypatch.setattr(listings, "trusted_devices", lambda: {root.stat().st_dev})

    def listed():
        listing = files.FileWalk(".", "", remembers=True).files()
        return listing.plain, [file.path for file in listing.others]

    eventually(lambda: listed() and listings.recall((str(root.resolve()), ["**", "*"])))
    assert listed() == (["a.html", "a_files/ad.html"], ["Node.js"])
    site({"a.html": MARKED})
    monkeypatch.delattr(files.FileWalk, "_visit")
    assert listed() == (["a.html"], ["Node.js"])
