"""UNTIL's selector counts wherever a hop's does."""

import subprocess
import sys

from dql.checks.engines.probes import distinct_probes
from dql.language.parser import parse_script


def test_drift_and_the_engines_watch_where_a_section_ends():
    statements = parse_script("SELECT ALL NEXT {p} UNTIL {hr} WHERE h2", {}, "query")
    assert list(map(str, distinct_probes([], statements))) == ["h2", "h2 NEXT {p} UNTIL {hr}", "hr"]


SCRIPT = """
import dql
dql.pseudo_class("stop")(lambda node: node.text == "3")
with dql.connect(jobs=2) as session:
    print(session.query("SELECT DISTINCT COUNT NEXT {i} UNTIL {i:stop} FROM *.html WHERE h2").rows)
"""


def test_a_plugin_that_only_until_uses_reaches_the_workers(site):
    site({f"{n}.html": "<h2>A</h2><i>1</i><i>2</i><i>3</i>" for n in range(4)})
    assert subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True).stdout == "[(2,)]\n"
