"""Assertions that hold on a shop must fail once a page is broken in the way that each is about.

Each entry lists ways in which people write one assumption. DQL may refuse one of them, but if it accepts it,
then it must pass on the sound site and catch every such breakage.
"""

import random
import re

import pytest

import dql
from tests.support.archives import response

CAPTCHA = "<title>Just a moment</title><p>Are you a robot?"


def page(number, chance):
    def record(n):
        sale = chance.choice([9.5, 85, 100, 950, 1200])
        return f"""<article><h2>Lamp {number}.{n}</h2><a href="/p/{number}{n}">more</a>
        <img src="{n}.png" alt="Lamp"><b class="sale">${sale:,.2f}</b><b class="list">${sale * 2:,.2f}</b>
        <i class="stock">{chance.randint(1, 900)}</i><time>2024-0{n + 1}-05</time><time>2024-1{n}-01</time>
        <script type="application/json">{{"sku": "{n}"}}</script></article>"""

    return f"<!doctype html><title>Shelf {number}</title><h1>Shelf</h1>" + "".join(map(record, range(3)))


def one(pattern, *replacements):
    """Changes one of the pattern's occurrences."""

    def mutate(markup, chance):
        found = chance.choice(list(re.finditer(pattern, markup)))
        return markup[: found.start()] + found.expand(chance.choice(replacements)) + markup[found.end() :]

    return mutate


ASSUMPTIONS = {
    "few records": (
        one("<article>", "<article></article>" * 2 + "<article>"),
        ["1 <= COUNT(*) <= 3 WHERE article", "COUNT(*) BETWEEN 1 AND 3 WHERE article", "0 < COUNT {article} < 4"],
    ),
    "one heading": (
        one("<h1>Shelf</h1>", "", r"\g<0>\g<0>"),
        ["COUNT(*) = 1 WHERE h1", "EXISTS {h1} = 1", "COUNT {h1} = 1", "len(ALL {h1}) = 1", "COUNT({h1}) = 1"],
    ),
    "every picture has alt": (
        one(' alt="Lamp"', ""),
        [
            *["ALL {img}@alt IS NOT NULL", "alt IS NOT NULL WHERE img", "alt <> '' WHERE img", "ALL {img}@alt <> ''"],
            *["bool_and(alt <> '') WHERE img", "COUNT(alt) = COUNT(*) WHERE img", "COUNT {img}@alt = COUNT {img}"],
            *["list_bool_and(list_transform(ALL {img}@alt, x -> length(x) > 0))", "UNNEST(ALL {img}@alt) <> ''"],
            *["COUNT {img[alt]} / COUNT {img} >= 1", "COUNT(alt <> '') = COUNT(*) WHERE img"],
        ],
    ),
    "titles are not blank": (
        one("<h2>[^<]*", "<h2>", "<h2>\n\t", "<h2>&nbsp;"),
        [
            *["text IS NOT NULL WHERE h2", "text <> '' WHERE h2", "length({h2}) > 0 WHERE article", "ALL {h2} <> ''"],
            *["trim(CSS('h2::text')) <> '' WHERE article", "strip(::raw-text) <> '' WHERE h2", "'' NOT IN ALL {h2}"],
            *["COUNT(text) = COUNT(*) WHERE h2", "regexp_matches(text, '.*') WHERE h2", "text LIKE '%' WHERE h2"],
        ],
    ),
    "links have an id": (
        one(r"/p/\d+", "/p/", "/login"),
        [
            *[r"regexp_extract(href, '\d+') IS NOT NULL WHERE a", r"regexp_extract(href, '\d+') <> '' WHERE a"],
            *[r"regexp_matches(href, '\d*') WHERE a", r"href SIMILAR TO '/p/\d+' WHERE a"],
            *["split_part(href, '/', 3) IS NOT NULL WHERE a", r"regexp_extract_all(href, '\d') IS NOT NULL WHERE a"],
        ],
    ),
    "pages have their own titles": (
        one(r"<title>[^<]*", "<title>Shelf 0"),
        [
            *["COUNT(DISTINCT {title}) = COUNT(*)", "COUNT(DISTINCT {title}) = COUNT(*) GROUP BY ()"],
            "COUNT(*) = 1 WHERE title GROUP BY text",
        ],
    ),
    "a sale is cheaper": (
        one(r'"sale">[^<]*', '"sale">$10,000.00', '"sale">', '"sale">NaN', '"sale">10000', '"sale">$11k'),
        [
            *["{.sale} < {.list} WHERE article", "{.sale}::number < {.list}::number WHERE article"],
            *["NOT {.sale} >= {.list} WHERE article", "{.sale} BETWEEN '$1' AND {.list} WHERE article"],
            "ALL {.sale}::number < ALL {.list}::number",
        ],
    ),
    "nothing is dear": (
        one(r'"sale">[^<]*', '"sale">$10,000.00', '"sale">$11k'),
        ["MAX(text) < '$5,000' WHERE .sale", "list_max(ALL {.sale}) < '$5,000'", "MAX({.sale}::number) < 5000"],
    ),
    "there is stock": (
        one(r'"stock">\d+', '"stock">0', '"stock">NaN', '"stock">Infinity', '"stock">', '"stock">-20'),
        [
            f"{claim} WHERE .stock"
            for claim in (
                "text > 0",
                "text > '0'",
                "::number > 0",
                "CAST(text AS DOUBLE) > 0",
                "TRY_CAST(text AS FLOAT) > 0",
            )
        ],
    ),
    "a sale ends after it starts": (
        one(r"<time>2024-0\d-05", "<time>2025-01-05", "<time>"),
        ["{time} < {time:last} WHERE article"],
    ),
    "records have a sku": (
        one(r'"sku": "\d"', '"sku": null', '"id": 1'),
        ["::json->'sku' IS NOT NULL WHERE script", "::json->>'sku' <> '' WHERE script"],
    ),
    "no record is sold out": (
        one("</article>", '<em class="out"></em></article>'),
        [
            f"COUNT(*) = 0 WHERE {selector}"
            for selector in ("article CONTAINS em", "article has .out", "article:has(em)")
        ],
    ),
    "a title for each record": (
        lambda markup, chance: chance.choice([CAPTCHA, markup.replace("h2>", "h3>", 2)]),
        [
            *["COUNT {article} = COUNT {article > h2}", "COUNT {article > h2} >= COUNT {article}"],
            *["COUNT({h2}) = COUNT(*) WHERE article", "EXISTS {h2} WHERE article", "len(ALL {h2}) = COUNT {article}"],
        ],
    ),
}


@pytest.fixture(scope="module")
def session():
    with dql.connect(jobs=1, documents="site.warc") as session:
        yield session


def crawl(pages, **changed):
    responses = [response(markup.encode(), f"http://shop.example/{n}") for n, markup in enumerate(pages[:-1])]
    return {"site.warc": b"".join([*responses, response(pages[-1].encode(), "http://shop.example/last", **changed)])}


@pytest.mark.parametrize("assumption", ASSUMPTIONS)
def test_a_broken_page_fails(assumption, session, site):
    mutate, forms = ASSUMPTIONS[assumption]
    chance = random.Random(assumption)
    pages = [page(number, chance) for number in range(3)]
    site(crawl(pages))
    accepted = []
    for form in forms:
        try:
            assert session.check(f"ASSERT {form}"), form
            accepted.append(f"ASSERT {form}")
        except dql.QueryError as refusal:
            assert refusal.hints, form
    assert accepted
    broken = [crawl([*pages[:-1], mutate(pages[-1], chance)]) for _ in range(10)]
    for files in [*broken, crawl(pages, status=503), crawl([*pages[:-1], ""])]:
        site(files)
        assert [each.name for each in session.check(";".join(accepted)) if each.status == "pass"] == []
