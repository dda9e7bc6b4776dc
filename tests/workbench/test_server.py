"""The guards, the command, and what is copied."""

import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import dql
from tests.support import commands
from tests.support.workbench import workbench


def test_token_host_and_origin(corpora):
    root, own = corpora.root, f"localhost:{corpora.port}"
    assert corpora.send(root, Host=own, Origin=f"http://{own}").status == 200
    refused = [corpora.send(path) for path in ("/", "/main.js", root[:-2] + "/", root[:-1] + "x/", "/%ff/")]
    refused += [corpora.send("/api/corpus", "{}"), corpora.send(root, Host=f"other.example:{corpora.port}")]
    refused += [corpora.send(root + "api/corpus", "{}", Origin=each) for each in ("null", "http://127.0.0.1:1")]
    assert {response.status for response in refused} == {403}
    assert not any(root in response.text for response in refused)
    assert corpora.send(root + "../guard.py").status == 404


def test_the_browser_is_started_with_an_address_that_works_once(site):
    site({"a.html": "<p>", "browser.sh": 'echo "$1" > draft && mv draft opened'})
    with workbench(".", "a.html", browser="sh browser.sh %s") as bench:
        commands.eventually(Path("opened").exists)
        path = urlsplit(Path("opened").read_text().strip()).path
        assert path != bench.root
        assert bench.send(path).getheader("location") == bench.root
        assert (bench.send(path).status, bench.send(bench.root).status) == (403, 200)


@pytest.mark.parametrize(
    "text",
    [
        "SELECT * FROM ./README.md",
        "EXPLAIN ASSERT COUNT(*) = 1 FROM ./docs/*",
        "ASSERT true FROM TABLE t",
        "USE ./docs",
        "SQL SELECT 1",
        "CREATE TABLE t AS SELECT doc",
        "SELECT CURRENT_SETTING('temp_directory')",
        "SELECT ('temp_directory').current_setting()",
        "h1 AND json_serialize_plan('SELECT 1') IS NULL",
    ],
)
def test_only_the_corpus_is_read(corpora, text):
    for request in ("rows", "page_rows", "spread", "marks", "download"):
        answer = corpora.ask(request, text=text, start=0, doc="corpora/index.html", format="csv")
        assert "only the corpus" in " ".join([answer["message"], *answer["hints"]])


@pytest.mark.parametrize("doc", ["README.md", "corpora/style.css", "corpora/../corpora/index.html", "index.html"])
def test_documents_go_by_their_exact_names(corpora, doc):
    given = {"text": "", "start": 0, "number": 2, "textNumber": 0, "version": "", "paths": [], "where": ""}
    given |= {"path": "p", "textPath": "", "ticks": {doc: ["p"]}, "written": [{}, ""], "repeats": False}
    for request in "page node numbers selectors offers strings essence".split():
        assert "has no document" in corpora.ask(request, doc=doc, **given)["message"]
    for request in "marks page_rows".split():
        assert "has no document" in corpora.ask(request, doc=doc, text="p", start=0)["message"]
    answer = corpora.ask("record", fields=[["key", "name", [[doc, "a"]], True, False]], **given)
    assert "has no document" in answer["lessons"]["key"]["problem"]["message"]


def test_malformed_requests_are_explained(corpora):
    assert "one statement" in corpora.ask("spread", text="h1; SQL SELECT 1")["message"]
    assert "no valid start" in corpora.ask("rows", text="h1", start=-1)["message"]
    shown = {"doc": "corpora/index.html", "where": ""}
    shown["version"] = corpora.ask("page", doc="corpora/index.html")["version"]
    assert "no node" in corpora.ask("node", **shown, number=10**6, textNumber=0)["message"]
    assert "has changed" in corpora.ask("node", **shown | {"version": "1"}, number=2, textNumber=0)["message"]
    assert "no valid fields" in corpora.ask("record", fields=[["key", "name"]])["message"]
    assert corpora.send(corpora.root + "api/rows", "[").status == 400


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("title", lambda page: page.text == "News, page 1 · Tideline"),
        ("SELECT {.byline} AS by, {nope} AS never", lambda page: (page.by, page.never) == ("Harbour office", None)),
        ("SELECT href WHERE a, h1", lambda page: page.href[0] == "../index.html"),
        ("SELECT {h2, h1} AS class, ALL {.comments}::number AS dql", lambda page: page.dql_ == [12, 31, 2]),
        (
            "SELECT {.tag} AS tag, EXISTS {.byline} AS signed, upper({h2}) WHERE article -- posts",
            lambda page: page.records[0].to_dict() == {"tag": "piers", "signed": True},
        ),
    ],
)
def test_what_is_copied_runs(corpora, monkeypatch, text, expected, folder):
    monkeypatch.chdir(folder)
    copies = {form: corpora.ask("copy", text=text, form=form) for form in ("query", "assert", "view")}
    assert dql.query(copies["query"]["text"]).columns == corpora.ask("rows", text=text, start=0)["columns"]
    with dql.connect() as session:
        (checks := folder / "checks/test_it.dql").parent.mkdir(exist_ok=True)
        checks.write_text(copies["assert"]["text"])
        assert session.check(checks)
    exec(copies["view"]["text"], module := {})
    assert expected(module["Page"]((folder / "corpora/feed/1.html").read_bytes()))
    for path in folder.glob("corpora/**/*.html"):
        module["Page"](path.read_bytes()).to_dict()


def test_a_view_that_would_differ_is_not_offered(corpora):
    assert "AND" in corpora.ask("copy", text="a AND href LIKE '%feed%'", form="view")["reason"]


def test_mistakes_at_the_start(site):
    site({"a.html": "<p>"})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        mistakes = {"cannot listen": [".", "--port", taken.getsockname()[1]], "missing": ["missing"], "saved": ["-"]}
        for message, arguments in mistakes.items():
            done = commands.dql("ui", *arguments, "--no-browser")
            assert (done.returncode, done.stdout, message in done.stderr) == (2, "", True)


def test_a_missing_extra():
    program = "import sys; sys.modules['uvicorn'] = None; from dql.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "ui", "."], capture_output=True, text=True)
    assert (done.returncode, "ui extra" in done.stderr) == (2, True)
