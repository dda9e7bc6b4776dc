import json

import pytest

from dql import compare_engines
from tests.support.commands import dql
from tests.support.environment import ROOT

TABLE = "<table><tr><td>1</td></tr></table>"
CAUSES = [
    (TABLE, "tbody td", "implied tbody"),
    ("<p><b>one<i>two</b>three</i></p>", "i", "misnested tags"),
    ("<html><body><p>a</p></body></html><p>b</p>", "p", "content after </html>"),
    ("<html><body><p>a</p></body><p>b</p></html>", "body p", "content after </body>"),
    ("<div>" * 2100 + "<p>deep</p>", "p", "nesting too deep"),
    ("<body><template><p>a</p></template>", "p", "template content"),
    ("<tr><td>1</td></tr>", "td", "a table fragment"),
    ("<table><div>a</div><tr><td>1</td></tr></table>", "table div", "foster parenting"),
    ("<div><span/>a</div>", "span", "self-closed non-void tags"),
    ("<picture><source srcset=a><img src=b></picture>", "picture > img", "void tags that lxml leaves open"),
    ("<div>a</p></div>", "p", "stray </p> or </br>"),
    ("<div><p>a<section>b</section></div>", "p", "implied end tags"),
    ("<head><noscript><img src=a></noscript><meta name=b></head><body>", "head meta", "body content in <head>"),
    ("<h2>a<p>b</p></h2>", "h2", "tags that lxml closes early"),
    ("<form><div><form><input></form></div></form>", "form", "nested forms"),
    ("<input type=TEXT>", "[type=text]", "case rules"),
    ("<?xml version='1.0' encoding='koi8-r'?><p>café", "p", "encoding"),
]


@pytest.mark.parametrize(("page", "selector", "cause"), CAUSES, ids=[cause for *_, cause in CAUSES])
def test_causes(site, page, selector, cause):
    site({"a.html": page})
    assert [row[-1] for row in compare_engines("a.html", selector)] == [cause]


def test_a_quirk_elsewhere_on_the_page_is_not_blamed(site):
    site({"a.html": TABLE + "<p><b>x<i>y</b>z</i></p><template><h2>a</h2></template>"})
    assert compare_engines("a.html", ["h2", "td"]).rows == [("h2", "a.html", 0, 1, "count", "template content")]


def test_equal_counts_can_hide_a_difference(site):
    site({"a.html": "<body><template><a href=1>x</a></template><a href=2>x</a><div><span/>a</div>"})
    assert [row[2:5] for row in compare_engines("a.html", ["a:first", "span"])] == [(1, 1, "elements"), (1, 1, "text")]


def test_ordinary_pages_raise_no_alarm(site):
    site({"a.html": "<!doctype html><input disabled title='a\r\nb'><svg viewBox='0 0 1 1'/><pre>\nx</pre>"})
    done = dql("engines", ROOT / "corpora/feed", "a.html", "-s", "body *")
    assert (done.returncode, done.stdout) == (0, "")


def test_checks_are_compared_in_their_scope(site):
    script = "ASSERT COUNT {> tr} = 1 AND EXISTS {td} FROM x WHERE table; SELECT XPATH('//tbody'), {:required}"
    site({"a.html": TABLE, "b.html": "<p>", "c.dql": script})
    done = dql("engines", "a.html", "b.html", "--checks", "c.dql", "-j", 2)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [(row["selector"], row["doc"], row["browser"], row["lxml"]) for row in rows] == [
        ("table {> tr}", "a.html", 0, 1),
        ("XPATH('//tbody')", "a.html", 1, 0),
        (":required", "a.html", 0, None),
        (":required", "b.html", 0, None),
    ]
    assert rows[-1]["cause"].startswith("cssselect cannot run it")


def test_checks_without_a_css_selector(site):
    site({"a.html": TABLE, "c.dql": "SELECT XPATH('//tbody')"})
    done = dql("engines", "a.html", "--checks", "c.dql")
    assert (done.returncode, done.stderr) == (1, "")
    row = json.loads(done.stdout)
    assert (row["selector"], row["browser"], row["lxml"]) == ("XPATH('//tbody')", 1, 0)


def test_output_file(site):
    folder = site({"a.html": TABLE})
    assert dql("engines", "a.html", "-s", "tbody", "-o", "out.csv").returncode == 1
    assert (folder / "out.csv").read_text().splitlines()[1] == "tbody,a.html,1,0,count,implied tbody"


@pytest.mark.parametrize("arguments", ["a.html", "a.html -s p:frist", "none -s p", "a.html --checks none", ". -s p"])
def test_errors(site, arguments):
    (site({"a.html": TABLE}) / "broken.html").symlink_to("nowhere")
    done = dql("engines", *arguments.split())
    assert done.returncode == 2
    assert done.stderr.startswith("error: ")


def test_it_takes_the_limits_that_its_errors_name(site):
    site({"a.html": "<p>" + "a" * 2000})
    assert dql("engines", "a.html", "-s", "p", "--timeout", "5").returncode == 0
    assert "--max-document-size" in dql("engines", "a.html", "-s", "p", "--max-document-size", "1K").stderr


def test_a_spiders_rows_are_compared(site):
    site({"a.html": "<table><tr><td id=x>1</table>"})
    checks = "SELECT {b}, CLOSEST {tbody} WHERE XPATH('//td/@id')"
    found = compare_engines("a.html", ["tbody td::text", "XPATH('//tbody')", "td::text"], checks=checks)
    assert [(row[0], *row[2:]) for row in found] == [
        (selector, 1, 0, "count", "implied tbody")
        for selector in ["tbody td::text", "XPATH('//tbody')", "XPATH('//td/@id') CLOSEST {tbody}"]
    ]
