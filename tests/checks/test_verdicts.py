import pytest

import dql

PAGES = {
    "p/a.html": "<h1>A</h1>\n<i id=x>1</i>\n<i id=y>2</i>",
    "p/b.html": "<h1>B</h1>\n<i id=x>3</i>\n<i id=x>9</i>\n<i>4</i>",
    "p/c.html": "<h1>A</h1>",
    "p/d.html": "<h1>D</h1><i id=z>n/a</i>",
}


@pytest.fixture(autouse=True)
def root(site):
    return site(PAGES)


@pytest.fixture(scope="module", params=["serial", "parallel", "indexed"])
def kept(request):
    with dql.connect(jobs=2 if request.param == "parallel" else 1, documents="p") as session:
        yield session, request.param


@pytest.fixture
def session(kept, root):
    session, mode = kept
    if mode == "indexed":
        session.index()
    return session


@pytest.mark.parametrize(
    ("assertion", "status", "checked", "failing"),
    [
        ("COUNT(*) = 1 WHERE h1", "pass", 4, ""),
        ("COUNT(*) = 2 WHERE i", "fail", 4, "b c d"),
        ("COUNT(*) = 0 WHERE video", "pass", 4, ""),
        ("COUNT(*) > 0 WHERE i AND id = 'x'", "fail", 4, "c d"),
        ("COUNT(*) > 0 WHERE i ALLOW EMPTY", "pass", 3, ""),
        ("text <> '' WHERE i", "fail", 4, "c"),
        ("true WHERE i", "fail", 4, "c"),
        ("text <> '' WHERE i ALLOW EMPTY", "pass", 3, ""),
        ("id <> '' WHERE i ALLOW EMPTY", "fail", 3, "b"),
        ("NULL", "fail", 4, "a b c d"),
        ("max(text) <> '' WHERE i", "fail", 4, "c"),
        ("text <> '' WHERE video ALLOW EMPTY", "fail", 0, ""),
        ("COUNT(*) = 0 WITH {video} WHERE i", "fail", 0, ""),
        ("COUNT(*) = 0 WITH {video} WHERE i GROUP BY ()", "fail", 0, ""),
        ("EXISTS {i} AT LEAST 75%", "pass", 4, "c"),
        ("EXISTS {i} AT LEAST 75.1%", "fail", 4, "c"),
        ("EXISTS {i} ELSE WARN", "warn", 4, "c"),
        ("COUNT(*) = 1 WHERE h1 GROUP BY text", "fail", 3, "a"),
        ("COUNT(*) = 1 WHERE [id] GROUP BY doc, id ALLOW EMPTY", "fail", 4, "b"),
        ("line < 3 WHERE i, h1 GROUP BY tag", "fail", 2, "a"),
        ("COUNT(*) = 6 WHERE i GROUP BY ()", "pass", 1, ""),
        ("COUNT(*) = 1 AND id <> 'y' WHERE i", "fail", 4, "a b c"),
        ("text = 'n/a' OR ::number < 5 WHERE i ALLOW EMPTY", "fail", 3, "b"),
        ("list_bool_and(list_transform(ALL {i}, x -> length(x) = 1)) WITH {i}", "fail", 3, "d"),
        ("text < 5 WHERE i ELSE WARN", "error", 0, ""),
        ("COUNT(*) = 0 FROM nowhere/* WHERE i", "error", 0, ""),
    ],
)
def test_verdict(session, assertion, status, checked, failing):
    [outcome] = report = session.check(f"ASSERT {assertion}")
    assert (outcome.status, outcome.checked) == (status, checked)
    assert [failure.doc for failure in outcome.failures] == [f"p/{name}.html" for name in failing.split()]
    assert report.exit_status == {"fail": 1, "error": 2}.get(status, 0)


@pytest.mark.parametrize(
    ("claim", "status", "details"),
    [
        ("text <> ''", "pass", []),
        ('"ID" IS NOT NULL AND text > 1', "fail", ["id = 'x', text = '1'", "id = NULL, text = '4'"]),
        ("COUNT(*) = 5 AND max(text) = 9", "pass", []),
        ("sum(text) < 10", "fail", ["sum(text) = 19.0"]),
    ],
)
def test_tables(claim, status, details):
    with dql.connect() as session:
        session.query("CREATE TABLE t AS SELECT id, text FROM 'p/[ab]*' WHERE i")
        [outcome] = session.check(f"ASSERT {claim} FROM TABLE t")
    assert (outcome.status, [failure.detail for failure in outcome.failures]) == (status, details)


def test_an_empty_table_has_nothing_to_judge(session):
    report = session.check("SELECT id WHERE video; ASSERT id <> '' FROM TABLE _; ASSERT COUNT(*) = 0 FROM TABLE _")
    assert [outcome.status for outcome in report] == ["fail", "pass"]


def test_nothing_passes_over_an_unreadable_document(root, session):
    (root / "p/gone.html").symlink_to("nowhere")
    report = session.check("ASSERT EXISTS {h1} AT LEAST 1% ELSE WARN; SELECT tag; ASSERT tag = 'html' FROM TABLE _")
    assert ([outcome.status for outcome in report], report.exit_status) == (["error", "error"], 2)
    assert "unreadable  p/gone.html  no such file" in report.text()


def test_one_error_does_not_stop_the_others(session):
    assert [each.status for each in session.check("ASSERT text > 0 WHERE i; ASSERT EXISTS {h1}")] == ["error", "pass"]


def test_files_share_a_scan_but_not_their_tables(site):
    script = "USE p; ASSERT true; SQL CREATE TABLE t AS SELECT true ok; ASSERT ok FROM TABLE t; ASSERT true FROM p/*"
    site({"one.dql": script, "two.dql": script, "three.dql": "ASSERT true"})
    seen = []
    with dql.connect(on_progress=seen.append) as session:
        assert [each.status for each in session.check_files(["one.dql", "two.dql", "./one.dql"])] == ["pass"] * 6
        assert [progress.documents for progress in seen if progress.finished] == [4]
        with pytest.raises(dql.QueryError, match="no documents to read"):
            session.check_files(["one.dql", "three.dql"])
    assert len([progress for progress in seen if progress.finished]) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ASSERT COUNT(*) WHERE h1", "try: COUNT(*) > 0"),
        ("ASSERT true AT LEAST 101%", "up to 100%"),
        ("ASSERT true ELSE WARN ELSE WARN", "given twice"),
        ("ASSERT true FROM TABLE missing", "missing does not exist"),
        ("SELECT id; ASSERT idd = 1 FROM TABLE _", "did you mean id?"),
        ("SELECT id; ASSERT {a} = 1 FROM TABLE _", "a table has no pages"),
        ("SELECT 1", "no ASSERT"),
    ],
)
def test_mistakes(session, text, message):
    with pytest.raises(dql.Error) as raised:
        session.check(text)
    assert message in str(raised.value)


def test_a_failure_cannot_go_unnoticed_in_python(session):
    report = session.check("ASSERT EXISTS {h1} AS 'fine'; ASSERT EXISTS {i} AS 'has items'")
    assert not report
    for call in (report.raise_for_failures, lambda: session.query("ASSERT EXISTS {i} AS 'has items'")):
        with pytest.raises(dql.CheckFailed, match=r"(?s)has items.*p/c\.html"):
            call()


def test_an_attribute_named_with_its_at_sign_is_not_called_missing(site):
    site({"a.html": '<a href="/x">x</a>'})
    with dql.connect() as session:
        shown = session.check("ASSERT {a}::attr(@href) = '/y' FROM a.html").text()
    assert "= '/x'" in shown
    assert "has no" not in shown
