import pytest

import dql
from dql.execution import staging

ASSERTIONS = [
    "COUNT(*) = 2 WHERE a",
    "text <> '3' WHERE a",
    "COUNT(*) = 1 WHERE a GROUP BY doc, text",
    "COUNT(*) <= 3 WHERE a GROUP BY text",
    "COUNT(*) = 11 WHERE a GROUP BY ()",
]


@pytest.mark.parametrize("assertion", ASSERTIONS)
def test_judging_a_few_documents_at_a_time_changes_nothing(assertion, monkeypatch):
    pages = {f"{number}.html": f"<a>{number % 2}</a>" * (number % 3) + "<a>3</a>" for number in range(7)}
    with dql.connect(documents=pages) as session:
        whole = session.check(f"ASSERT {assertion}")
        monkeypatch.setattr(staging, "_DOCUMENTS_AT_ONCE", 2)
        assert whole.assertions[0].failures
        assert session.check(f"ASSERT {assertion}").json() == whole.json()
