from pathlib import Path

import pytest

import dql
from tests.support import commands

PAGES = {
    "p/a.html": """<meta property=og:title content="Ash oar">
<h1 class=name>Ash  oar</h1>
<p class=note>We sell the Ash oar in pairs.</p>
<script>
var page = {"kind": "ware",
  "title": "Ash oar"};
</script><!-- Sold out -->""",
    "p/b.html": "<h1>Fender</h1><a href=/x>x</a>",
}


@pytest.mark.parametrize("engine", ["browser", "lxml"])
def test_find_shows_places_and_values_that_give_the_text(shell, engine):
    *lines, total = shell(PAGES, documents="p", engine=engine)(".find 'Ash oar'").splitlines()
    assert total == "4 places in 1 of 2 documents"
    assert sorted(line for line in lines if line[0] != " ") == [
        "p/a.html:1  @content of meta",
        "p/a.html:2  text of h1.name",
        "p/a.html:3  text of p.note",
        "p/a.html:6  script",
    ]
    values = [line for line in lines if line[0] == " "]
    assert len(values) == 8
    assert dql.query(f"SELECT {','.join(values)} FROM p/a.html", engine=engine).rows == [("p/a.html", *["Ash oar"] * 8)]


def test_find_says_what_the_source_has_instead(shell):
    with pytest.raises(dql.Error, match=r"source of p/a\.html has 'Sold out' on line 7"):
        shell(PAGES, documents="p")(".find sold out")


@pytest.mark.parametrize("typed", ["a::attr(href)", "//a/@href", "XPATH('//a/@href') AND text <> ''"])
def test_a_spiders_selector_typed_bare(shell, typed):
    shown = shell(PAGES, documents="p")(typed)
    assert '<a href="/x"> │ /x' in shown
    assert "1 match in 1 of 2 documents" in shown


@pytest.mark.parametrize(
    ("typed", "claim"),
    [("h1::text", "COUNT(*) = 1 WHERE CSS('h1::text')"), ("SELECT COUNT XPATH('//h1');", "COUNT XPATH('//h1') = 1")],
)
def test_assert_keeps_the_call_and_the_address(shell, typed, claim):
    shell(PAGES)(f"USE p URL 'https://shop.example/oar'\n{typed}\n.assert")
    assert Path("checks.dql").read_text() == f"USE p URL 'https://shop.example/oar';\nASSERT {claim};\n"
    assert commands.dql("check", "checks.dql").returncode == 0


def test_piped_commands_run_after_a_use_with_no_semicolon(site):
    site(PAGES)
    done = commands.dql(stdin="USE p\r\n.find Fender\r\n.outline h1\r\nASSERT COUNT(*) = 1 WHERE a;\r\n")
    assert "p/b.html:1  text of h1" in done.stdout
    assert "FAIL" in done.stdout
    assert done.returncode == 1
    assert commands.dql(stdin="USE p\n.find nowhere\n.tables").returncode == 2
