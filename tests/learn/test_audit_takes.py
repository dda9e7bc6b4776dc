"""Which match the code takes, and what it reads from it."""

import lxml.html
import pytest
from bs4 import BeautifulSoup

import dql
from dql.checks.engines.matches import nodes_of
from dql.checks.engines.probes import part_text
from dql.learn.audit.rows import finding_of
from dql.learn.audit.spelling import respelt
from dql.learn.drift.findings import Finding
from tests.learn.test_audit_reading import read


def last_call(code):
    return read("def parse(response, soup, tree):\n    " + code.replace("\n", "\n    "))[-1]


@pytest.mark.parametrize(
    ("code", "picks"),
    [
        ("response.css('td::text').get()", [0]),
        ("response.css('td::text')[3].get()", [3]),
        ("response.css('td::text').getall()[0]", [0]),
        ("response.css('td::text').extract()[-1].strip()", [-1]),
        ("response.css('a').attrib['href']", [0]),
        ("a, _, c = response.css('td::text').getall()", [0, 2]),
        ("a, *rest, z = tree.xpath('//td/text()')", [0, None, -1]),
        ("next(iter(tree.xpath('//td/text()')), None)", [0]),
        ("soup.select_one('td').text", [0]),
        ("soup.find('td')", [0]),
        ("cells = soup.find_all('td')\nif cells: cells[1].text, cells[-2].text", [1, -2]),
        ("cells = response.css('td::text').getall()\n{'first': cells[0], 'all': cells}", [0, None]),
        ("cells = response.css('td::text').getall()\ncells[0], ' '.join(cells)", [0, None]),
        ("response.css('td::text').getall()", [None]),
        ("[each.get() for each in response.css('td')]", [None]),
        ("response.css('td::text').re_first('[0-9]')", [None]),
        ("response.css('td::text').re('[0-9]')[2]", [None]),
        ("response.css('td::text')[2:].get()", [None]),
        ("soup.select('td')[1:][0].text", [None]),
        ("soup.select('td')[response.number].text", [None]),
        ("soup.p.find_all_previous('td')[0].text", [None]),
    ],
)
def test_the_probe_says_which_match_is_taken(code, picks):
    assert [probe.pick for probe in last_call(code).probes] == picks


def test_an_index_may_count_across_several_steps():
    [probe] = last_call("response.css('tr').css('td::text')[3].get()").probes
    assert (probe.pick, probe.pick_over) == (3, 2)


def test_each_match_has_its_own_reading():
    call = last_call("cells = tree.xpath('//td')\ncells[0].text, cells[0].tail, cells[1].get('id')")
    taken = [(probe.pick, probe.part, probe.attribute) for probe in call.probes]
    assert taken == [(0, "text", None), (0, "tail", None), (1, None, "id")]


@pytest.mark.parametrize("code", ["soup.p.text", "soup.p.get_text()", "tree.find('.//p').text_content()"])
def test_these_read_all_the_text(code):
    assert last_call(code).probe.part is None


@pytest.mark.parametrize(
    "code",
    [
        "tree.find('.//p').text",
        "tree.findtext('.//p')",
        "tree.xpath('//p')[0].tail",
        "tree.cssselect('p')[0].text",
        "soup.select_one('p').string",
        "soup.p.string",
    ],
)
@pytest.mark.parametrize(
    "markup",
    [
        "<p>1</p>2",
        "<p><b>1</b></p><hr>2",
        "<p>1<b>2</b>3</p>",
        "<p> <b>1</b></p>",
        "<p><!--c-->1</p><!--d-->2",
        "<p></p>",
    ],
)
def test_a_part_is_what_the_library_reads(code, markup):
    markup, probe = f"<html><body><div>{markup}</div></body></html>", last_call(code).probe
    page = dql.parse(markup, engine="lxml")._page
    theirs = eval(code, {"tree": lxml.html.fromstring(markup), "soup": BeautifulSoup(markup, "lxml")})
    assert part_text(page, nodes_of(probe, page)[probe.pick], probe.part) == (theirs or "")


def test_a_repair_for_a_part_must_give_elements():
    call = last_call("tree.xpath('//p')[0].text")
    assert (respelt(call, "//p//text()"), respelt(call, "//p/b")) == (None, "//p/b")


def test_a_call_has_its_worst_verdict_and_no_repair_that_suits_only_one_use():
    call = last_call("cells = soup.select('td')\ncells[0].text, cells[3]['id']")
    found = finding_of(call, [Finding("ok", 5, 5), Finding("changed", 5, 5, ".id", "it differs")])
    assert (found.verdict, found.repair, found.reason) == ("changed", None, "id of match [3]: it differs")
