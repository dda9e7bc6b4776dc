"""Runs the examples in the README and docs/, in a copy of corpora/.

`console` blocks run on a terminal and must show what they say, `sql` blocks must run with no error,
and `python` blocks run as one program a page. DQL_UPDATE_DOCS=1 rewrites the console output.

A block that opens with a comment of just a file's name, such as `-- checks/posts.dql`, does not run by itself.
It is saved under that name for the `console` blocks further down its page.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dql.cli.query import COMMANDS
from tests.support.commands import dql, environment, on_terminal
from tests.support.environment import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# It shows only on a slow machine, and then erases itself.
PROGRESS_BAR = re.compile(r"\x1b\[\?25l.*?\x1b\[\?25h\s*\x1b\[1A\x1b\[2K", re.DOTALL)
FILE_NAME = re.compile(r"(?:--|#) ([\w/]+\.(?:dql|py))\n")


def examples(page, language):
    return [code for kind, code in BLOCK.findall(page.read_text()) if kind == language and not FILE_NAME.match(code)]


def save_files_above(page, transcript):
    above = page.read_text().partition(f"```console\n{transcript}```")[0]
    for _, code in BLOCK.findall(above):
        if name := FILE_NAME.match(code):
            Path(name[1]).parent.mkdir(exist_ok=True)
            Path(name[1]).write_text(code)


def blocks(language):
    found = [(page, code) for page in PAGES for code in examples(page, language)]
    return [pytest.param(page, code, id=f"{page.stem}-{n}") for n, (page, code) in enumerate(found)]


@pytest.fixture(autouse=True)
def in_corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "corpora", tmp_path / "corpora"))


@pytest.mark.parametrize(("page", "transcript"), blocks("console"))
def test_console(page, transcript):
    save_files_above(page, transcript)
    commands = re.findall(r"^\$ (.*(?:\n {4,}[A-Z-].*)*)", transcript, re.MULTILINE)
    replayed = "".join(f"$ {command}\n{on_terminal(command, NO_COLOR='1')[0]}" for command in commands)
    replayed = PROGRESS_BAR.sub("", replayed)
    if os.environ.get("DQL_UPDATE_DOCS"):
        page.write_text(page.read_text().replace(f"```console\n{transcript}```", f"```console\n{replayed}```"))
    else:
        assert replayed == transcript


@pytest.mark.parametrize(("page", "script"), blocks("sql"))
def test_sql(page, script):
    done = dql(stdin=script)
    assert done.returncode == 0, done.stderr
    assert done.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "python")], ids=lambda page: page.stem)
def test_python(page):
    program = "\n".join(examples(page, "python"))
    done = subprocess.run([sys.executable, "-"], input=program, capture_output=True, text=True, env=environment())
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([\w./-]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    manual = (ROOT / "README.md").read_text().partition("## Manual")[2]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in manual] == []


def test_every_option_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    helps = [dql("--help"), *(dql(command, "--help") for command in COMMANDS)]
    options = {option for each in helps for option in re.findall(r"--[a-z-]+", each.stdout)}
    options |= {f"dql {command}" for command in COMMANDS}
    assert "--format" in options
    assert {option for option in options if option not in manual} == set()


def test_the_reference_page_is_the_registry():
    page, generated = ROOT / "docs/reference.md", dql("reference", "--markdown").stdout
    if os.environ.get("DQL_UPDATE_DOCS"):
        page.write_text(generated)
    assert page.read_text() == generated
