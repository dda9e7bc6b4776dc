import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

import dql as api
from tests.support.commands import dql, environment, on_terminal
from tests.support.environment import ROOT

EVIL = "<script>alert(1)</script>\x01\x1b[2J\ufffe]]>%0A"
CHECKS = """USE ../pages;
ASSERT EXISTS {h1} AS 'fine';
ASSERT title = 'x' WHERE h1 AS '<b>a, b: c';
ASSERT COUNT(*) = 1 WHERE #more ELSE WARN AS 'soft';
"""


@pytest.fixture(autouse=True)
def root(site):
    hostile = f'<h1 title="{EVIL}\n::error::x">\n<p id=mare>'
    return site(
        {"pages/a.html": "<h1 title=x><p id=more>", "pages/\n::stop::<i>.html": hostile, "checks/c.dql": CHECKS}
    )


def test_text_is_the_default_in_a_pipe_and_is_harmless():
    done = dql("check", "checks")
    assert (done.returncode, done.stderr) == (1, "")
    assert re.findall(r"(?m)^\S+", done.stdout) == ["PASS", "FAIL", "WARN", "3"]
    assert "checks/c.dql:3" in done.stdout
    assert done.stdout.replace("\n", "").isprintable()


def test_json_lists_every_failure(site):
    site({f"pages/{n}.html": "<h1>" for n in range(150)})
    fine, failed, warned = json.loads(dql("check", "checks", "--format", "json").stdout)["assertions"]
    assert [(each["status"], each["checked"], each["failed"]) for each in (fine, failed, warned)] == [
        ("pass", 152, 0),
        ("fail", 152, 151),
        ("warn", 152, 151),
    ]
    assert len({failure["doc"] for failure in failed["failures"]}) == 151
    assert failed["failures"][0]["rows"][0]["values"] == {"title": f"{EVIL}\n::error::x"}


def test_github_annotations_let_no_command_through():
    failure, warning, tally = dql("check", "checks", "--format", "github").stdout.splitlines()
    assert failure.startswith("::error file=checks/c.dql,line=3,title=<b>a%2C b%3A c::holds on 1 of 2 documents%0A")
    assert "%250A" in failure
    assert warning.startswith("::warning file=checks/c.dql,line=4,title=soft::")
    assert tally == "3 assertions: 1 passed, 1 warned, 1 failed"


def test_junit_is_well_formed():
    assert dql("check", "checks", "--junit", "out.xml").returncode == 1
    suites = ElementTree.parse("out.xml").getroot()
    assert (suites.get("tests"), suites.get("failures"), suites.get("errors")) == ("3", "1", "0")
    assert [[child.tag for child in case] for case in suites.iter("testcase")] == [[], ["failure"], ["system-out"]]
    assert "<script>alert(1)</script>" in suites.find(".//failure").text


def test_the_report_is_self_contained_and_page_text_stays_text(root):
    dql("check", "checks", "--report", "out.html")
    page = api.parse((root / "out.html").read_bytes())
    assert not page.select("script, i, h2 b, [src], link, a:not([href^='#'])")
    assert page.value("ALL {.grid tbody tr} ALL {td}@class") == [["pass", "pass"], ["fail", "pass"], ["warn", "pass"]]
    assert page.value("ALL {#a2 .spread tr}") == ["0 matches 1 document", "1 match 1 document"]
    assert "<script>alert(1)" in page.value("{#a1 mark}")
    assert ("<p id=mare>" in page.value("{#a2 .failure pre}"), page.first("#a2 mark")) == (True, None)


def test_a_bad_statement_in_any_file_stops_the_check(site):
    site({"checks/z.dql": "\nASSERT lowr(text) = '' FROM ../pages"})
    done = dql("check", "checks", "--junit", "out.xml")
    assert (done.returncode, done.stdout, os.path.exists("out.xml")) == (2, "", False)
    assert "checks/z.dql:2:8" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pages"], "no .dql files"),
        (["missing.dql"], "cannot read"),
        (["checks", "--from", "nowhere"], "no documents in nowhere"),
        (["nowhere:View"], "cannot import"),
        (["json:loads"], "is no dql.View"),
    ],
)
def test_nothing_to_check_is_an_error(arguments, message):
    done = dql("check", *arguments)
    assert (done.returncode, message in done.stdout + done.stderr) == (2, True)


def test_assertions_in_a_script_set_its_status_and_leave_its_data_alone():
    script = "USE pages/a.html; ASSERT EXISTS {h2}; SELECT tag"
    as_csv, as_jsonl = dql("-f", "csv", "-q", script), dql("-q", script)
    assert (as_csv.returncode, as_csv.stdout, as_csv.stderr[:4]) == (1, "doc,tag\npages/a.html,html\n", "FAIL")
    assert json.loads(as_jsonl.stdout.splitlines()[0])["status"] == "fail"


@pytest.mark.parametrize("command", ["dql check checks", "dql -q 'USE pages; SELECT *; ASSERT false'"])
def test_a_closed_pipe_does_not_turn_failure_into_success(command):
    done = subprocess.run(["bash", "-o", "pipefail", "-c", f"{command} | true"], capture_output=True, env=environment())
    assert done.returncode == 1


def test_a_select_that_matches_nowhere_gets_the_hint_on_a_terminal():
    statement = "SELECT * FROM pages/a.html WHERE #mores"
    assert (
        "#mores matches in no document; in pages/a.html, nearest: p#more (line 1)"
        in on_terminal(f'dql -q "{statement}"')[0]
    )
    assert dql("-q", statement).stderr == ""


def test_the_sample_site_passes_its_checks_and_its_view(monkeypatch):
    monkeypatch.chdir(ROOT / "corpora")
    assert dql("check", ".").returncode == dql("check", "views:FeedPage", "--from", "feed").returncode == 0
    assert dql("check", "views:Article", "--from", "feed").returncode == 1
