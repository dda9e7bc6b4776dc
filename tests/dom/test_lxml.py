import subprocess
import sys

import pytest

import dql
from tests.support import commands


def on_lxml(text, **options):
    return dql.query(text, engine="lxml", **options)


def test_lines_go_past_what_libxml2_counts(site):
    site({"a.html": "\n\n<p>one</p>" + "\n" * 70_000 + "<b\nid=x>\ntwo</b\n>three<!--\nfour-->"})
    result = on_lxml("SELECT line FROM a.html WHERE p, b, :text-node, :comment-node")
    assert [line for _, line in result.rows] == [3, 3, 70_003, 70_005, 70_006, 70_006]


def test_a_page_nested_too_deep_is_named(site):
    site({"deep.html": "<div>" * 3000 + "<p>lost", "fine.html": "<div>" * 1000 + "<p>kept"})
    result = on_lxml("SELECT text FROM . WHERE p")
    assert result.rows == [("fine.html", "kept")]
    [note] = result.notes
    assert note.startswith("deep.html: lxml stopped reading")


@pytest.mark.parametrize(
    ("body", "encoding"),
    [
        ("<meta charset=koi8-r><p>щи".encode("koi8-r"), None),
        ("<p>щи".encode("utf-16"), None),
        ("<meta charset=utf-8><p>щи".encode("cp1251"), "windows-1251"),
        ("<?xml version='1.0' encoding='utf-8'?><P>щ\0и".encode(), None),
    ],
)
def test_decoding(site, body, encoding):
    site({"a.html": body})
    assert on_lxml("SELECT {p} FROM a.html", encoding=encoding).rows == [("a.html", "щи")]


def test_xpath_on_the_browser_engine_keeps_what_lxml_would_refuse(site):
    site({"a.html": "<p {x}=1 a\"b=2 title='\x01'>a\x0cb\uffff<x'y>c</x'y><!-- a -- b --->"})
    result = dql.query("SELECT XPATH('string(//p)'), ALL XPATH('//p/@*'), XPATH('//comment()') FROM a.html")
    assert result.rows == [("a.html", "a\x0cb\uffffc", ["1", "2", "\x01"], "<!-- a -- b --->")]


def test_a_fault_that_needs_a_page_names_the_page(site):
    site({"bad.html": "<p title='('>", "good.html": "<p title=x>x"})
    result = on_lxml("SELECT COUNT XPATH('//p[re:test(., string(@title))]') FROM .")
    assert result.rows == [("good.html", 1)]
    assert ["bad.html" in str(error) for error in result.errors] == [True]


def test_the_option_wins_over_use(site):
    site({"a.html": "<table><tr><td>x"})
    script = "USE a.html ENGINE browser; SELECT COUNT(*) WHERE table > tr"
    assert commands.dql("--engine", "lxml", "--format", "raw", "-q", script).stdout == "1\n"


def test_the_browser_engine_loads_no_lxml(site):
    site({"a.html": "<p>"})
    program = "import dql, sys; dql.query('SELECT text FROM a.html WHERE p'); sys.exit('lxml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], env=commands.environment()).returncode == 0
