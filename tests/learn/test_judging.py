"""The judge behind audit and drift, on selectors that may still match."""

from pathlib import Path

import pytest
from parsel import Selector

import dql
from benchmarks.audit import UNTOUCHED, trials
from benchmarks.breakages import sites
from dql.checks.engines.probes import Probe, named_probes
from dql.dom import page as pages
from dql.learn.drift.judging import judge_probes
from dql.scan import job
from tests.support import commands

WORDS = "Anchor Boathook Compass Dinghy Ensign Fender Grapnel Halyard Inflator Jib Keel".split()
FRAME = '<!doctype html><title>{}</title><body><nav class="top"><a href="/">Home</a></nav>{}<footer>A shop</footer>'
BLOCK = "<title>Just a moment</title><h1>Checking your browser</h1>"


def name(n):
    return f"{WORDS[n % 11]} of {WORDS[n * 3 % 7].lower()} make"


def listing(start, count=20):
    cards = (
        f'<li><article class="card"><img src="/{n}.png"><h3><a class="name" href="/p/{n}">{name(n)}</a></h3>'
        f'<div class="buy"><p class="price">£{n}.50</p>{"<i class=badge>Offer</i>" * (n % 4 == 0)}</div></article></li>'
        for n in range(start, start + count)
    )
    return FRAME.format("All wares", f'<main class="list"><h1>All wares</h1><ol>{"".join(cards)}</ol></main>')


def detail(n):
    rows = f"<tr><th>Weight</th><td>{n + 10}</td></tr><tr><th>Length</th><td>{n + 20}</td></tr>"
    body = f'<h1>{name(n)}</h1><div class="till"><p class="cost">£{n}.25</p></div><table class="facts">{rows}</table>'
    return FRAME.format(name(n), f'<main class="ware">{body}<p class="about">All about number {n}.</p></main>')


def essay():
    parts = "".join(
        f'<section class="part"><h2>Part {n}</h2><blockquote>Tale {n}</blockquote></section>' for n in range(9)
    )
    return FRAME.format("Our story", f'<div class="essay"><h1>Our story</h1>{parts}</div>')


def probe(*steps, attribute=None):
    return Probe(tuple(named_probes(step)[0].hops[0] for step in steps), attribute=attribute)


@pytest.fixture(params=["browser", "lxml"])
def judged(site, request):
    def judge(probes, new, old, groups=()):
        site(
            {
                f"{side}/{n}.html": markup
                for side, some in (("new", new), ("old", old or ()))
                for n, markup in enumerate(some)
            }
        )
        with dql.connect(engine=request.param, jobs=1) as session:
            return judge_probes(probes, session._runner("new"), old and session._runner("old"), groups)

    return judge


LISTINGS = [listing(0), listing(20), listing(40)]
PRICES = [probe(".price"), probe(".card", ".price"), probe("CSS('.card')", ".price::text")]


def test_sound_pages_are_counted_by_record(judged):
    probes = [
        *PRICES,
        probe(".card", ".badge"),
        probe(".card", "img"),
        probe(".card", "a", attribute="href"),
        probe("q"),
    ]
    found = judged(probes, [listing(60), listing(80, 8)], LISTINGS)
    assert [each[:3] for each in found] == [
        *[("ok", 2, 2), ("ok", 28, 28), ("ok", 28, 28)],
        *[("ok", 7, 28), ("ok", 28, 28), ("ok", 28, 28), ("dead", 0, 2)],
    ]


@pytest.mark.parametrize("old", [LISTINGS, LISTINGS[:1]])
def test_one_record_that_lost_its_class(judged, old):
    found = judged(PRICES, [listing(60).replace('"price">£63', '"amount">£63'), listing(80)], old)
    assert [(each.verdict, each.filled, each.total) for each in found] == [
        ("emptied", 2, 2),
        *[("emptied", 39, 40)] * 2,
    ]
    assert [each.repair for each in found] == [".price, .amount", ".price, .amount", ".price::text, .amount::text"]
    assert [(page.doc, page.records) for page in found[0].pages] == [("new/0.html", 1)]
    assert "£63.50" in found[0].reason


def test_blanks_have_no_repair(judged):
    blank = listing(60).replace('"price">£', '"price"> <!--').replace(".50<", "--><")
    found = judged(PRICES, [blank, listing(80)], LISTINGS)
    assert [(each.verdict, each.repair, each.pages[0].records) for each in found] == [("emptied", None, 20)] * 3


@pytest.mark.parametrize(
    "edit", [('"price">£', '"price"><!--', ".50</p>", "--></p>"), ('"price">£', '"amount">£', "", "")]
)
def test_mending_one_wrapped_value_is_no_repair_for_the_rest(judged, edit):
    new = listing(60).replace("£60.50", "<b>£60.50</b>").replace(*edit[:2]).replace(*edit[2:])
    [found] = judged([probe(".price::text")], [new], LISTINGS)
    assert (found.verdict != "ok", found.repair) == (True, None)


def test_a_missing_attribute_is_blank(judged):
    [found] = judged([probe(".card", "a", attribute="href")], [listing(60).replace('href="/p/61"', "")], LISTINGS)
    assert found[:4] == ("emptied", 19, 20, None)


@pytest.mark.parametrize(("step", "gap"), [(".price::text", ""), ('.//p[@class="price"]/text()', " ")])
def test_wrapped_text_is_followed_on_mixed_pages(judged, step, gap):
    new = [listing(60).replace(">£", f">{gap}<b>£").replace(".50<", ".50</b><"), listing(80)]
    [found] = judged([probe("CSS('.card')", step)], new, LISTINGS)
    assert found.verdict == ("emptied" if gap else "moved")
    cards = [card for markup in new for card in Selector(markup).css(".card")]
    read = [(card.css if "::" in step else card.xpath)(found.repair).get() for card in cards]
    assert read == [f"£{n}.50" for n in range(60, 100)]


def test_a_repair_stays_in_its_scope_and_language(judged):
    new = [listing(n).replace('"price"', '"amount"') for n in (60, 80)]
    [found] = judged([probe("CSS('.card')", './/p[@class="price"]/text()')], new, LISTINGS)
    assert found[:4] == ("moved", 0, 40, './/*[@class="amount"]/text()')


def test_a_repair_that_would_spoil_a_sound_page_is_not_offered(judged):
    broken = listing(60).replace('"price"', '"amount"')
    sound = listing(80).replace("</h3>", '</h3><div class="buy"><p class="amount">£1.00</p></div>')
    [found] = judged(PRICES[1:2], [broken, sound], LISTINGS)
    assert (found.verdict, found.repair) == ("moved", None)


def test_fields_point_to_a_broken_scope(judged):
    scope, field = judged([probe(".card"), PRICES[1]], [listing(60).replace('"card"', '"tile"')], LISTINGS)
    assert (scope.verdict, scope.repair, field.verdict, field.repair) == ("moved", ".tile", "moved", None)
    assert field.reason.startswith("its scope .card has moved")


def test_swapped_fields(judged):
    swapped = listing(60).replace('"price"', '"x"').replace('"name"', '"price"').replace('"x"', '"name"')
    found = judged([PRICES[1], probe(".card", ".name")], [swapped], LISTINGS)
    assert [each.verdict for each in found] == ["changed", "changed"]
    assert name(60) in found[0].reason


def test_another_label(judged):
    new = [detail(n).replace("<tr>", "<tr><th>Depth</th><td>33</td></tr><tr>", 1) for n in (7, 8)]
    [found] = judged([probe("tr:first-child td")], new, list(map(detail, range(3))))
    assert (found.verdict, "labelled 'Depth' and not 'Weight'" in found.reason) == ("changed", True)
    assert [node.text for node in dql.parse(new[0]).select(found.repair)] == ["17"]


@pytest.mark.parametrize(("sold", "verdict"), [(1, "ok"), (4, "changed")])
def test_one_odd_value_is_no_change(judged, sold, verdict):
    new = [detail(n).replace(f"£{n}.25", "Sold out") if n < sold else detail(n) for n in range(4)]
    assert judged([probe(".cost")], new, list(map(detail, range(4, 8))))[0].verdict == verdict


SPIDER = [probe(".card", ".price"), probe(".card", ".name"), probe("h1"), probe(".cost"), probe(".about"), probe("td")]
CALLBACKS = ["list"] * 2 + ["ware"] * 4
MIXED = [*LISTINGS, *map(detail, range(3))]


@pytest.mark.parametrize(
    ("new", "totals"),
    [([listing(60), detail(5), detail(6), essay()], [20, 20, 2, 2, 2, 2]), ([detail(5)], [0, 0, 1, 1, 1, 1])],
)
def test_other_kinds_of_page_raise_no_alarm(judged, new, totals):
    assert [each[:3] for each in judged(SPIDER, new, MIXED, CALLBACKS)] == [("ok", total, total) for total in totals]


@pytest.mark.parametrize(
    "new", [[BLOCK], [BLOCK, listing(60), detail(5)], ["<p>Nope"], ["<p>Nope", listing(60), detail(5)]]
)
def test_block_pages_raise_an_alarm(judged, new):
    found = judged(SPIDER, new, MIXED, CALLBACKS)
    assert all(
        each.verdict in ("lost", "changed") and not each.repair and each.pages[0].doc == "new/0.html" for each in found
    )


def test_an_optional_field_cannot_vanish(judged):
    plain = [detail(n).replace('<p class="about">', "<!--").replace(".</p>", "-->") for n in range(12)]
    [found] = judged([probe(".about")], plain, [plain[0], *map(detail, range(8))])
    assert (found.verdict, found.reason) == ("lost", "8 of 9 old pages had it, but none of 12 new ones")


def test_a_field_that_was_mostly_blank_may_be_blank(judged):
    blank = [detail(n).replace(f"£{n}.25", "") for n in range(12)]
    assert judged([probe(".cost")], blank, [detail(20), *blank])[0][:3] == ("ok", 0, 12)


@pytest.mark.parametrize(("pages", "verdict"), [(1, "ok"), (3, "emptied")])
def test_one_old_page_says_little_of_what_is_always_there(judged, pages, verdict):
    def recipe(*amounts):
        items = (f"<li>{each and f'<b>{each}</b>'} flour{' <i>sifted</i>' * (each == '2')}" for each in amounts)
        return FRAME.format("Bread", f"<ul>{''.join(items)}</ul>")

    [found] = judged([probe("li", "b")], [recipe("1", "", "3")], [recipe(*"123456")] * pages)
    assert found[:3] == (verdict, 2, 3)


def test_a_new_kind_of_page_is_not_taken_for_a_restyled_one():
    feed, posts = (Path(__file__).parents[2] / "corpora" / each for each in ("feed", "posts"))
    rows = dql.drift(feed, [feed / "4.html", posts], ".permalink").rows
    assert [row[2] for row in rows] == ["optional"] * 14


def test_a_review(judged):
    found = judged(
        [*SPIDER, probe(".gone"), probe(".card", "img")], [*MIXED, essay()], None, [*CALLBACKS, "ware", "list"]
    )
    assert [(*each[:3], each.several) for each in found] == [
        *[("ok", 60, 60, 0)] * 2,
        *[("ok", 3, 3, 0)] * 3,
        *[("ok", 3, 3, 3), ("dead", 0, 3, 0), ("ok", 60, 60, 0)],
    ]


def test_each_page_is_parsed_once(judged, monkeypatch):
    parsed = []
    monkeypatch.setattr(
        job, "parse", lambda markup, how: parsed.append(markup.document.name) or pages.parse(markup, how)
    )
    [found] = judged([probe(".cost")], [detail(1), listing(0, 2)], [*map(detail, range(130)), listing(0, 2)])
    assert (found.verdict, len(parsed), len(set(parsed))) == ("ok", 133, 133)


def test_a_page_with_no_body_tag_is_more_than_its_frame(judged):
    bare = [detail(n).replace("<body>", "") for n in range(4)]
    [found] = judged([probe(".cost")], [bare[3].replace('"cost"', '"sum"')], bare[:3])
    assert (found.verdict, found.repair) == ("moved", ".sum")


def test_an_error_response_raises_an_alarm(site):
    def crawl(*statuses):
        responses = (
            f"HTTP/1.1 {status} X\r\nContent-Type: text/html\r\n\r\n{detail(n)}" for n, status in enumerate(statuses)
        )
        return "".join(
            f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: https://shop.example/{n}\r\n"
            f"Content-Type: application/http\r\nContent-Length: {len(each.encode())}\r\n\r\n{each}\r\n\r\n"
            for n, each in enumerate(responses)
        )

    site({"old.warc": crawl(200, 200, 404), "new.warc": crawl(200, 403, 404)})
    [(_, doc, verdict, _, reason, _)] = dql.drift("old.warc", "new.warc", ".cost")
    assert (doc.endswith("/1"), verdict, "403" in reason) == (True, "lost", True)


def test_drift_exits_with_1_for_an_emptied_record(site):
    site({"old.html": listing(0), "new.html": listing(20).replace('"price"', '"amount"', 1)})
    done = commands.dql("drift", "old.html", "new.html", "-s", ".price", "-f", "csv", "-j", "2")
    assert done.returncode == 1
    assert '.price,new.html,emptied,".price, .amount",' in done.stdout


def test_floor_on_real_pages(data):
    found = list(trials(next(each for each in sites(data) if each.name == "auto-aol")))
    assert len(found) >= 5
    assert all(trial.is_alarm == (trial.kind != UNTOUCHED) and trial.repair != "wrong" for trial in found)
