"""Runs tests/cases/*.test, each statement in this process, on workers, and with the index.

A file is a series of directives, each with a body indented by four spaces:

    page NAME   writes a page for the statements that follow;  `clear` removes them all
    query       the statements; `query {"name": value}` binds parameters
    rows        what they must give: the column names, then a line a row
    notes       the notes that come with those rows, if any
    verdict     or an assertion's status, then a line a failure; `verdict ~` gives just the status
    error       or the error, as it is shown; `error ~` lists parts of it instead
"""

import json
import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import dql


@dataclass
class Case:
    file: str
    line: int
    pages: dict
    query: str
    parameters: dict
    expected: dict = field(default_factory=dict)


def read_cases(path):
    text, pages, cases = path.read_text(encoding="utf-8"), {}, []
    for found in re.finditer(r"^([^\s#]+) ?(.*)\n((?:    .*\n|\n)*)", text, re.MULTILINE):
        directive, argument, body = found[1], found[2], textwrap.dedent(found[3]).strip("\n")
        if directive == "page":
            pages = pages | {argument: body}
        elif directive == "clear":
            pages = {}
        elif directive == "query":
            line = text.count("\n", 0, found.start()) + 1
            cases.append(Case(path.stem, line, pages, body, json.loads(argument or "{}")))
        else:
            assert directive in ("rows", "notes", "verdict", "error"), f"{path.name}: unknown directive {directive}"
            cases[-1].expected[directive + argument] = body
    return cases


CASES = [case for path in sorted(Path(__file__).with_name("cases").glob("*.test")) for case in read_cases(path)]


def index_all(engine):
    with dql.connect(engine=engine) as session:
        session.index(".")


def cell(value):
    """Text is bare, unless it could be taken for something else."""
    if (
        isinstance(value, str)
        and re.fullmatch(r"(?!NULL$|true$|false$|[-+]?[\d.]+$|[\[{\" ]).*[^ ]", value)
        and value.isprintable()
    ):
        return value
    return "NULL" if value is None else json.dumps(value, ensure_ascii=False, default=str)


@pytest.fixture(scope="module", params=["serial", "parallel", "indexed"])
def mode(request):
    return request.param


@pytest.fixture(scope="module")
def session_for(mode):
    """A session a file, as starting workers for every statement would take minutes."""
    sessions = {}

    def session_for(file):
        if file not in sessions:
            while sessions:
                sessions.popitem()[1].close()
            sessions[file] = dql.connect(jobs=2 if mode == "parallel" else 1, use_index=mode == "indexed")
        return sessions[file]

    yield session_for
    for session in sessions.values():
        session.close()


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.file}:{case.line}")
def test_case(case, mode, session_for, site, monkeypatch):
    site(case.pages)
    if mode == "indexed":
        monkeypatch.setattr("dql.execution.indexing._let_settle", lambda _: None)  # These pages never change.
        index_all(engine="lxml" if "lxml" in case.file + case.query else "browser")
    session = session_for(case.file)
    if "rows" in case.expected:
        result = session.query(case.query, **case.parameters)
        lines = [" | ".join(result.columns), *(" | ".join(map(cell, row)) for row in result.rows)]
        assert "\n".join(lines) == case.expected["rows"]
        assert "\n".join(result.notes) == case.expected.get("notes", "")
        assert result.errors == []
        return
    if wanted := case.expected.get("verdict") or case.expected.get("verdict~"):
        [outcome] = session.check(case.query, **case.parameters)
        failures = [f"{each.doc} | {each.summary} | {each.detail}" for each in outcome.failures]
        assert "\n".join([outcome.status, *failures * ("verdict" in case.expected)]) == wanted
        return
    with pytest.raises(dql.Error) as raised:
        session.query(case.query, **case.parameters)
    if "error~" in case.expected:
        for part in case.expected["error~"].split("\n"):
            assert part in str(raised.value)
    else:
        assert str(raised.value) == case.expected["error"]
