"""Each runs in a process of its own, as plugins are global."""

import json
import subprocess
import sys

import pytest

from tests.support.commands import dql

PLUGIN = """
import dql
from neighbour import LIMIT

@dql.pseudo_class("over")
def over(node, least=LIMIT):
    print("noise")
    return float(node.text) > least

@dql.pseudo_element("words")
def words(node, joiner) -> str:
    return joiner.join(each.text for each in node.select("i:over"))

@dql.pseudo_element("half")
def half(node):
    return 0 if node.text == "1" else [None, float(node.text) / 2][1]

@dql.pseudo_element("letters")
def letters(node):
    return list(node.tag)

@dql.pseudo_element("liar")
def liar(node) -> int:
    return "five"

@dql.text_rule("img", "u")
def image(node, text):
    return f"[{node.attrs.get('alt', text)}]"
"""


@pytest.fixture(autouse=True)
def files(site):
    pages = {"a.html": "<i>n/a</i>\n<p><i>1</i> <i>7</i></p>", "b.html": "<p><i>9</i><img alt=Map></p>"}
    site(pages | {"code/plugin.py": PLUGIN, "code/neighbour.py": "LIMIT = 5"})


def rows(statement, jobs):
    done = dql("--plugin", "code/plugin.py", "--from", "*.html", "-j", jobs, "-q", statement)
    assert done.returncode == 0, done.stderr
    return [list(json.loads(line).values())[1:] for line in done.stdout.splitlines()]


@pytest.mark.parametrize("jobs", [1, 2])
def test_plugins_from_a_file(jobs):
    statement = "SELECT ALL {i:over(8)}, ::words('+'), ALL {i} (::half + 0 AS h), UNNEST(::letters), ::plain"
    assert rows(statement + " WHERE p:has(> i:not(:over(100)))", jobs) == [
        [[], "7", [{"h": 0}, {"h": 3.5}], "p", "1 7"],
        [["9"], "9", [{"h": 4.5}], "p", "9[Map]"],
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_exception_names_the_plugin_the_document_and_the_line(jobs):
    done = dql("--plugin", "code/plugin.py", "-j", jobs, "-q", "SELECT * FROM *.html WHERE i:over")
    assert done.returncode == 2
    assert "the pseudo-class :over failed on a.html, line 1: ValueError: could not convert" in done.stderr
    assert "plugin.py:8: return float(node.text) > least" in done.stderr


@pytest.mark.parametrize(
    ("plugin", "statement", "message"),
    [
        (PLUGIN, "SELECT ::liar", "it returned 'five', which is no BIGINT"),
        (PLUGIN, "SELECT * WHERE :over(1, 2)", "write it as :over(<least>)"),
        ("import dql\ndql.pseudo_class('first')(lambda node: 1)", "SELECT *", ":first is built in"),
        ("import dql\n@dql.pseudo_class\ndef f(node): ...", "SELECT *", "give the name first"),
        ("def (", "SELECT *", "cannot load the plugin code/plugin.py: SyntaxError"),
    ],
    ids=range(5),
)
def test_mistakes(site, plugin, statement, message):
    site({"code/plugin.py": plugin})
    done = dql("--plugin", "code/plugin.py", "--from", "a.html", "-q", statement)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


NOTEBOOK = """
import multiprocessing, os, threading, dql
multiprocessing.set_start_method("spawn")
with dql.connect(jobs=2) as session:
    for wanted in "19":
        dql.pseudo_class("wanted")(lambda node: node.text == wanted)
        print(session.query("SELECT doc FROM *.html WHERE i:wanted").rows)
    parent = os.getpid()
    dql.pseudo_element("remote")(lambda node: os.getpid() != parent)
    print(session.query("SELECT DISTINCT ::remote FROM *.html").rows)
    lock = threading.Lock()
    dql.pseudo_class("locked")(lambda node: lock)
    result = session.query("SELECT DISTINCT ::remote FROM *.html WHERE i:locked")
    print(result.rows, result.notes[0].endswith("ran in one process"))
"""


def test_plugins_defined_as_in_a_notebook_reach_live_workers():
    done = subprocess.run([sys.executable, "-"], input=NOTEBOOK, capture_output=True, text=True, timeout=60)
    assert done.stdout.splitlines() == ["[('a.html',)]", "[('b.html',)]", "[(True,)]", "[(False,)] True"], done.stderr
