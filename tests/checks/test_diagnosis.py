import pytest

import dql

FILLER = "<nav>" + "<a href=/>Home</a>" * 30 + "</nav>\n"


def detail(site, page, assertion, **options):
    site({"a.html": page})
    with dql.connect(documents="a.html", **options) as session:
        [outcome] = session.check(f"ASSERT {assertion}")
    return outcome.failures[0].detail


@pytest.mark.parametrize("engine", ["browser", "lxml"])
@pytest.mark.parametrize(
    ("page", "selector", "expected"),
    [
        ("<button id=load-more>", "#load-more-btn", "nearest: button#load-more (line 2)"),
        ("<button class=loadMoreBtn>", "#load-more-btn", "nearest: button.loadMoreBtn (line 2)"),
        ("<b class='a b c product-price--v2'>", "b.price", "nearest: b.a.b.c.product-price--v2 (line 2)"),
        ("<div class=price>", "span.price", "nearest: div.price (line 2)"),
        ("<h1 class=headline>", "h1.title", "nearest: h1.headline (line 2)"),
        ("<input name=e-mail>", "[name=email]", 'nearest: input[name="e-mail"] (line 2)'),
        ("<dt>PRICE</dt>", "dt:contains('Price:')", "nearest: dt with the text 'PRICE' (line 2)"),
        (
            "<ul class=feed><div class=row><li>",
            ".feed > li",
            ".feed matches, but then not > li; nearest: li, now inside div.row (line 2)",
        ),
        (
            "<main><p class=post>",
            "main .list .post",
            "main matches, but then not .list; without that wrapper it matches p.post, which is in main (line 2)",
        ),
        (
            "<main></main><aside><p class=post>",
            "main .post",
            "main matches, but then not .post; nearest: p.post, but in aside (line 2)",
        ),
        ("<div class=card><p class=cards><b>", ".cardz > b", "nothing matches .cardz; nearest: p.cards (line 2)"),
        ("<!--\n<p id=more> -->", "#more", "the match sits in a comment (line 2)"),
        ("<p class=unrelated>", ".price", "nothing like .price is on the page"),
    ],
)
def test_no_match(site, engine, page, selector, expected):
    assert detail(site, FILLER + page, f"COUNT(*) = 1 WHERE {selector}", engine=engine) == expected


@pytest.mark.parametrize(
    ("page", "selector", "expected"),
    [
        ("", "h1", "the page is empty"),
        (" <html><body>\n</body>", "h1", "the page is empty"),
        ("<title>403</title><p>Are you a robot?", ".post", "the page says only '403 Are you a robot?'"),
        ("<main>\n<template><p id=more></template>", "main #more", "the match sits in a <template> (line 2)"),
        (
            "<p><script type=text/x-template><tr><td class=n></script>",
            "td.n",
            "the match sits in a <script> template (line 1)",
        ),
        (
            "\n<tr><td class=n>1",
            "td.n",
            "the page has table rows but no <table>, so a browser drops their tags (line 2)",
        ),
        (
            "<table><tr><td>",
            "table > tr",
            "table matches, but then not > tr; browsers put a tbody between table and tr (line 1)",
        ),
    ],
)
def test_pages_that_explain_themselves(site, page, selector, expected):
    assert detail(site, page, f"COUNT(*) = 1 WHERE {selector}") == expected


ITEMS = "<li><b class=price>5</b><img src=a>\n<li>\n<b class=prices>$7</b><img data-src=b>"


@pytest.mark.parametrize(
    ("assertion", "expected"),
    [
        ("COUNT(*) = 1 WHERE li", "lines 1, 2"),
        ("COUNT(*) = 1 WHERE li AND line > 5", "the selector has 2 matches, but AND lets none through"),
        ("::number < 6 WHERE b", "line 3: ::number = '$7'"),
        ("{.price} > 0 WHERE li", "line 2: {.price} = NULL; nearest: b.prices (line 3)"),
        ("{img}@src LIKE '%' WHERE li", "line 3: {img}@src = NULL; img has no src, but has data-src"),
        ("COUNT {b} = 1", "COUNT {b} = 2; lines 1, 3"),
        ("NOT EXISTS {.prices}", "line 3: EXISTS {.prices} = true"),
        ("line > 3 WHERE b", "line 1: line = 1; line 3: line = 3"),
    ],
)
def test_offending_values(site, assertion, expected):
    assert detail(site, ITEMS, assertion).endswith(expected)


def test_text_shows_a_few_of_each_cause_and_counts_the_rest(site):
    pages = ["<p id=more>"] * 20 + [FILLER + "<p id=more-x>"] * 30 + [""] + ["<p id=more>\n<p id=more>"]
    site({f"{n:02}.html": page for n, page in enumerate(pages)})
    with dql.connect() as session:
        report = session.check("ASSERT COUNT(*) = 1 FROM . WHERE #more AS 'one button'")
    assert report.assertions[0].failed == 32
    assert report.text().splitlines() == [
        "FAIL  one button                                 query:1",
        "      holds on 20 of 52 documents",
        "      0 matches  20.html  nearest: p#more-x (line 2)",
        "      0 matches  21.html  nearest: p#more-x (line 2)",
        "      0 matches  22.html  nearest: p#more-x (line 2)",
        "      2 matches  51.html  lines 1, 2",
        "                 … and 28 more",
        "",
        "1 assertion: 1 failed",
    ]


@pytest.mark.parametrize("engine", ["browser", "lxml"])
@pytest.mark.parametrize(
    ("page", "call", "expected"),
    [
        ("<h1 class=headline>x", "CSS('h1.title::text')", "nearest: h1.headline (line 2)"),
        ("<h1><span>x", "CSS('h1::text')", "h1 has no text of its own; h1 ::text reads the text inside it (line 2)"),
        ("<img data-src=a>", "XPATH('//img/@src')", "img has no src, but has data-src (line 2)"),
        (
            "<ul class=feed><div class=row><li>",
            "CSS('.feed > li::text')",
            ".feed matches, but then not > li; nearest: li, now inside div.row (line 2)",
        ),
        (
            "<main><b class='price sale'>1",
            """XPATH('//main/b[@class="price"]/text()')""",
            '//main matches, but then not /b[@class="price"]; nearest: b.price.sale (line 2)',
        ),
        (
            "<main><p id=load-more>",
            """XPATH('//main//*[@id="load-more-btn"]')""",
            '//main matches, but then not //*[@id="load-more-btn"]; nearest: p#load-more (line 2)',
        ),
        (
            "<dl><dt>PRICE</dt><dd>1",
            """XPATH('//dt[text()="Price:"]/following-sibling::dd[1]')""",
            """nothing matches //dt[text()="Price:"]; nearest: dt with the text 'PRICE' (line 2)""",
        ),
        ("<main><p>", "XPATH('//p/ancestor::table')", "//p matches, but then not /ancestor::table"),
        ("<!--\n<p id=more> -->", "CSS('#more::text')", "the match sits in a comment (line 2)"),
        ("<p class=unrelated>", "CSS('.price::text')", "nothing like CSS('.price::text') is on the page"),
    ],
)
def test_a_spiders_selector(site, engine, page, call, expected):
    assert detail(site, FILLER + page, f"COUNT(*) = 1 WHERE {call}", engine=engine) == expected
    assert detail(site, FILLER + page, f"EXISTS {call}", engine=engine).endswith(expected)


@pytest.mark.parametrize("call", ["CSS('table > tbody > tr')", "XPATH('/html/body/table/tbody[1]/tr/td/text()')"])
def test_the_tbody_that_lxml_does_not_add(site, call):
    found = detail(site, FILLER + "<table><tr><td>1", f"COUNT(*) = 1 WHERE {call}", engine="lxml")
    assert found.endswith("browsers add a tbody that the page lacks, and lxml does not (line 2)")


@pytest.mark.parametrize(
    ("assertion", "expected"),
    [
        ("CSS('.price::text') IS NOT NULL WHERE CSS('li')", "nearest: b.price-now (line 3)"),
        ("XPATH('normalize-space(b[@class=\"price\"])') <> '' WHERE li", "nearest: b.price-now (line 3)"),
        ("EXISTS {b} WHERE CSS('b::text')", "the row is a string, which has nothing inside"),
    ],
)
def test_a_spiders_value_is_diagnosed_from_its_row(site, assertion, expected):
    assert expected in detail(site, FILLER + "<li><b class=price>1</b>\n<li><b class=price-now>2</b>", assertion)
