import signal

import pytest

import dql
from tests.support import commands

PLUGIN = """
import os, time, dql

@dql.pseudo_class("trouble")
def trouble(node):
    if node.text == "python":
        try:
            time.sleep(600)
        except Exception:
            pass
    if node.text == "compiled":
        sum(range(10**13))
    if node.text == "crash":
        os.abort()
    return True
"""


@pytest.mark.parametrize(
    ("trouble", "options", "cause"),
    [
        ("python", ["-j", 1], "it took longer than 2 s"),
        ("python", ["-j", 2], "it took longer than 2 s"),
        ("compiled", [], "it took longer than 2 s"),
        ("crash", ["-j", 2], "it crashed its worker (aborted)"),
    ],
)
def test_one_bad_document_is_named_and_the_others_answer(site, trouble, options, cause):
    site({"p/a.html": "<p>", "p/b.html": f"<p>{trouble}", "p/c.html": "<p>", "plugin.py": PLUGIN})
    statement = "SELECT doc FROM p WHERE p:trouble"
    done = commands.dql("--plugin", "plugin.py", "--timeout", 2, "-f", "raw", "-q", statement, *options)
    assert (done.returncode, done.stdout.split()) == (2, ["p/a.html", "p/c.html"])
    assert f"cannot read p/b.html: {cause}" in done.stderr


def test_the_host_programs_alarm_is_left_alone(site):
    site({"a.html": ""})
    previous = signal.signal(signal.SIGALRM, signal.SIG_IGN)
    try:
        for seconds in (0, 1000):
            signal.alarm(seconds)
            dql.query("SELECT tag FROM a.html")
            assert (signal.getsignal(signal.SIGALRM), signal.alarm(0) > 0) == (signal.SIG_IGN, seconds > 0)
    finally:
        signal.signal(signal.SIGALRM, previous)
