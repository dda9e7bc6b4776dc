import json
import subprocess
import sys

import pytest

from tests.support.commands import dql, environment
from tests.support.web import serving

ZONES = ["Pacific/Kiritimati", "America/Los_Angeles"]


@pytest.mark.parametrize("zone", ZONES)
def test_times_are_in_utc_on_any_machine(zone):
    items = """abs(epoch(now() - ::fetched)) < 1800 AS fresh,
        current_date = CAST(timezone('UTC', now()) AS DATE) AS today,
        CAST('2024-03-05 23:00' AS TIMESTAMPTZ) AS zoned, year(CAST('2024-01-01 00:00Z' AS TIMESTAMPTZ)) AS year"""
    with serving() as web:
        web.otherwise = "<p>"
        row = json.loads(dql("-q", f"SELECT {items} FROM {web.url}", TZ=zone, LC_ALL="th_TH").stdout)
    assert list(row.values())[1:] == [True, True, "2024-03-05 23:00:00+00", 2024]


def test_results_and_confined_sessions_are_in_utc_too(site):
    site({"a.html": "<p>"})
    program = """import dql
with dql.ConfinedSession("a.html") as session:
    print(session.query("SELECT CAST('2024-03-05 23:00' AS TIMESTAMPTZ)")[0][-1])"""
    shown = subprocess.check_output([sys.executable, "-c", program], env=environment(TZ=ZONES[0]), text=True)
    assert shown == "2024-03-05 23:00:00+00:00\n"
