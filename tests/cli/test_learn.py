import json
import re

import pexpect
import pytest

from tests.support.commands import DQL, dql, environment


@pytest.fixture(autouse=True)
def folder(site):
    page = "<nav>Menu\x1b[31m</nav><main><h1>{}</h1><p class=cost>{}</p></main>"
    pages = {
        "p/a.html": page.format("Ash oar", "48.00"),
        "p/b.html": page.format("Cleat", "12.50"),
        "other/c.html": page.format("Lamp", "3.10"),
        "e.json": '{"a.html": {"cost": 48.00, "colour": null}}',
        "broken.json": "{",
        "flat.json": '{"a.html": "x"}',
    }
    return site(pages)


@pytest.mark.parametrize("page", ["a.html", "./p/a.html", "{}/p/a.html"])
def test_the_script_runs_on_other_pages(folder, page):
    done = dql("learn", "p", "--page", page.format(folder), "--field", "name=Ash oar", "cost=48.00")
    assert re.fullmatch(r"name  2 of 2 pages, confidence 9\d%\ncost  2 of 2 pages, confidence 9\d%\n", done.stderr)
    (folder / "s.dql").write_text(done.stdout)
    assert json.loads(dql("s.dql", "--from", "other").stdout) == {"doc": "other/c.html", "name": "Lamp", "cost": "3.10"}


def test_examples_from_a_file():
    done = dql("learn", "p", "--examples", "e.json")
    assert "colour is always NULL" in done.stderr
    assert dql("-f", "csv", stdin=done.stdout).stdout.splitlines()[2] == "p/b.html,12.50,"


def test_a_refused_value_leaves_the_other_fields():
    done = dql("learn", "p", "--page", "a.html", "--field", "name=Ash ore", "--node", "cost=main > p")
    assert done.returncode == 2
    assert "error: name: 'Ash ore' is not on p/a.html" in done.stderr
    assert dql("-f", "csv", stdin=done.stdout).stdout.splitlines()[2] == "p/b.html,,12.50"


def test_essence_takes_several_strings():
    assert "{main} AS essence" in dql("learn", "p", "--essence", "Ash", "48.00", "--page", "a.html").stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--page a.html --field name=Ashore", "name: 'Ashore' is not on p/a.html\n   = the nearest text is: Ash oar"),
        ("--page a.html --field name=Menus", "Menu\\x1b[31m"),
        ("--page a.htm --field x=1", "did you mean p/a.html?"),
        ("--page a.html --field x", "NAME=VALUE"),
        ("--page a.html --field x=", "empty"),
        ("--page a.html --essence", "needs a terminal"),
        ("--page a.html", "give one of"),
        ("--page a.html --records --field x=Ash y=48.00", "repeats"),
        ("--page a.html --node x=h2", "nothing on p/a.html matches h2"),
        ("--page a.html --node x=h1[", "error"),
        ("--page a.html --node x=h1 --field x=48.00", "'48.00' is not in h1 on p/a.html"),
        ("--field x=1", "--page"),
        ("--examples broken.json", "not JSON"),
        ("--examples flat.json", "the shape is"),
        ("--examples none.json", "none.json"),
    ],
)
def test_mistakes(arguments, said):
    done = dql("learn", "p", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr


@pytest.mark.parametrize("in_repl", [False, True])
def test_ticking(folder, in_repl):
    arguments = ["--from", "p"] if in_repl else ["learn", "p", "--page", "a.html", "--essence"]
    variables = environment(PROMPT_TOOLKIT_NO_CPR="1", DQL_HISTORY=str(folder / "history"))
    with pexpect.spawn(DQL, arguments, env=variables, timeout=60) as terminal:
        if in_repl:
            terminal.expect_exact("dql>")
            terminal.send(".pick\r")
        terminal.expect_exact("48.00")
        terminal.send("\x1b[B \x1b[B \r")
        terminal.expect_exact("2 of 2 pages")
        if in_repl:
            terminal.expect_exact("essence")
            terminal.send("\r")
            terminal.expect_exact("Cleat 12.50")
        else:
            assert b"{main} AS essence" in terminal.before
