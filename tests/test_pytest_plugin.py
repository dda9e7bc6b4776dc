import subprocess
import sys

from tests.support.web import serving


def run_pytest(*arguments):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-rA",
        "-p",
        "no:cacheprovider",
        "-p",
        "no:hypothesispytest",
        *arguments,
    ]
    return subprocess.run(command, capture_output=True, text=True, timeout=120).stdout


def test_each_assertion_is_a_test(site):
    site(
        {
            "pages/a.html": "<h1 id=titel>",
            "checks/test_a.dql": "USE ../pages;\nASSERT EXISTS {h1} AS 'same';\nASSERT EXISTS {#title} AS 'same';",
            "checks/test_b.dql": "ASSERT COUNT(*) = $n FROM ../pages WHERE h1 ELSE WARN AS 'soft'",
            "checks/test_c.dql": "ASSERT lowr(text) = '' FROM ../pages AS 'broken'",
            "checks/other.dql": "ASSERT false FROM ../pages",
            "test_fixture.py": "def test_it(dql):\n    assert dql.check('ASSERT EXISTS {h1} FROM pages')",
        }
    )
    shown = run_pytest("--dql-param", "n=2")
    for part in (
        "PASSED checks/test_a.dql::same\n",
        "FAILED checks/test_a.dql::same [2]",
        "nearest: h1#titel (line 1)",
        "PASSED checks/test_b.dql::soft",
        "test_b.dql:1: HypothesisWarning: WARN",
        "there is no function lowr",
        "2 failed, 3 passed, 1 warning",
    ):
        assert part in shown


def test_a_syntax_error_is_a_collection_error(site):
    site({"test_a.dql": "ASSERT true WHERE #1"})
    assert "test_a.dql:1:19" in run_pytest()


def test_a_run_that_does_not_use_it_loads_nothing_more(site):
    check = "assert {m for m in sys.modules if m.startswith(('dql', 'duckdb', 'lark'))} == {'dql', 'dql.pytest_plugin'}"
    site({"test_other.py": f"import sys\ndef test_it():\n    {check}"})
    assert "1 passed" in run_pytest()


def test_xdists_workers_share_one_run(site):
    with serving() as web:
        web.pages["/"] = "<h1>"
        checks = "".join(f"ASSERT EXISTS {{h1}} AS 'heading {n}';" for n in range(8))
        misses = "ASSERT EXISTS {h2} AS 'hard'; ASSERT EXISTS {h2} ELSE WARN AS 'soft'"
        site({"test_a.dql": f"USE '{web.url}/'; {checks}{misses}"})
        shown = run_pytest("-n", "2")
    assert "1 failed, 9 passed, 1 warning" in shown
    assert "holds on 0 of 1 document" in shown
    assert web.paths.count("/") == 1
