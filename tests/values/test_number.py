import json
import random
import re

import pytest

import dql
from benchmarks import prices
from dql.values.amounts import read_number


def number(html, mark=None, lang="en"):
    return dql.parse(f"<html lang={lang}><p>{html}").value("{p}::number" + (f"('{mark}')" if mark else ""))


@pytest.mark.parametrize(
    ("html", "mark", "expected"),
    [
        ("$1,299.00", ".", 1299),
        ("1 299,50&nbsp;kr", ",", 1299.5),
        ("1.299", ",", 1299),
        ("CHF 1’299.–", ".", 1299),
        ("₹1,23,456", ".", 123456),
        ("Rs.500", ".", 500),
        ("$.99", ".", 0.99),
        ("−5 °C", ".", -5),
        ("-$5.50", ".", -5.5),
        ("-USD 5", ".", -5),
        ("Total: −kr 5", ".", -5),
        ("$-5", ".", -5),
        ("Model A-5", ".", 5),
        ("Price - 5.", ".", 5),
        ("1.5e3", ".", 1500),
        ("１２ 円", ".", 12),
        ("<b>12</b><i>.</i><b>99</b>", ".", 12.99),
        ("1<!-- -->2", ".", 12),
        ("85 m²", ".", 85),
        ("1.1 million people", ".", 1_100_000),
        ("-€2,5bn", ",", -2_500_000_000),
        ("$50k a year", ".", 50_000),
        ("£1.2m", ".", 1_200_000),
        ("45k €", ".", 45_000),
        ("5m of rope", ".", 5),
        ("5km", ".", 5),
        ("16MB", ".", 16),
        ("$9/m", ".", 9),
        ("3 millionaires", ".", 3),
        ("(12)", ".", 12),
        ("free", ".", None),
        ("", ".", None),
    ],
)
def test_numbers(html, mark, expected):
    assert number(html, mark) == expected


@pytest.mark.parametrize(
    "html",
    [
        "5-10",
        "4.5 of 5",
        "173<sup>34</sup>",
        "1<sup>234</sup>",
        "2024 500",
        "3/4",
        "1<br>234",
        "10<sup>6</sup>",
        "10⁶",
        "10<sup>-3</sup>",
        "$5<sup>1</sup>",
        "$3.49<sup>9</sup>",
        "2 € 15",
        "3万5",
        "1/2/2024",
        "<sup>1</sup>/<sub>2</sub>",
        "5 to 10 million",
    ],
)
def test_two_numbers_are_an_error(html):
    with pytest.raises(dql.DataError, match="more than one number"):
        number(html)


@pytest.mark.parametrize(
    ("html", "mark"), [("1,5", "."), ("0,125", "."), ("1.2.3", "."), ("1,299.00", ","), ("12.50", ",")]
)
def test_a_contradicted_mark_is_an_error(html, mark):
    with pytest.raises(dql.DataError, match="decimal mark"):
        number(html, mark)


@pytest.mark.parametrize("html", ["1.2k views", "24K", "3 M", "<b>2</b>B"])
def test_a_letter_that_may_scale_is_an_error(html):
    with pytest.raises(dql.DataError, match="may be a unit"):
        number(html)


def test_the_way_offered_round_a_scale_letter_works(site):
    site({"a.html": "<p>1.2k views<p>870 views"})
    with pytest.raises(dql.DataError) as raised:
        dql.query("SELECT ::number FROM a.html WHERE p")
    offered = raised.value.message.partition("try: ")[2].replace("…", "text")
    assert dql.query(f"SELECT {offered} FROM a.html WHERE p").rows == [("a.html", 1200), ("a.html", 870)]


READ = {
    # Marks
    "12,50 €": 12.5, "1.234,56": 1234.56, "1,234.56": 1234.56, "1.234.567": 1234567, "0,125": 0.125, ",45 €": 0.45,
    "1,299": 1299, "3.141": 3.141, "1 299,500": 1299.5, "Rp 48.500": 48500, "75.000 ₫": 75000, "1.299 €": 1299,
    "R$ 1.500": 1500, "£1.459": 1.459, "1,799 €/l": 1.799, "1.200 €/Monat": 1200, "KD 1.250": 1.25, "1.899,-": 1899,
    "1.299:-": 1299, "Rs. 500/-": 500, "S/.500": 500, "١٬٢٣٤٫٥": 1234.5, "１，２９９円": 1299, "1\u200b299": 1299,
    # Cents and fractions
    "$19<sup>99</sup>": 19.99, "1.299<sup>99</sup> €": 1299.99, "19<sup>99 €</sup>": 19.99, "19 €<sup>99</sup>": 19.99,
    "19,<sup>99</sup>": 19.99, "19<sup>,99</sup>": 19.99, "35€99": 35.99, "130, 38 zł": 130.38, "1½": 1.5,
    "¾ cup": 0.75, "-1 1/2": -1.5, "1⁄4": 0.25, "85 m<sup>2</sup>": 85, "1,240<sup>[3]</sup>": 1240,
    "<sup>12</sup>": 12, "5 million<sup>2</sup>": 5e6, "2<sup>nd</sup>": 2,
    # Scales
    "12 millions de dollars": 12e6, "$ 7 millones": 7e6, "3 Mio. €": 3e6, "1,5 Mrd. Euro": 1.5e9, "2 млн руб.": 2e6,
    "5 tys. zł": 5e3, "5 mil millones": 5e9, "$12MM": 12e6, "$3.4T": 3.4e12, "$8 mln": 8e6, "£2.5 m": 2.5e6,
    "$50k/year": 5e4, "$5m-a-year": 5e6, "4 M€": 4e6, "2 Md€": 2e9, "5 T€": 5e3, "TEUR 500": 5e5, "12 MSEK": 12e6,
    "12 EUR million": 12e6, "10+ million": 1e7, "1.234 million": 1234e3, "1½ million": 1.5e6, "2 hundred thousand": 2e5,
    "3万": 3e4, "1.2万亿": 1.2e12, "1億2,000万円": 1.2e8, "3万5000": 35e3, "1만 2천원": 12e3, "2千5百万": 25e6,
    "3兆円": 3e12, "₹5 lakh": 5e5, "₹1.25 Cr": 1.25e7, "₹5L": 5e5, "2 करोड़": 2e7, "1 lakh crore": 1e12,
    "Rp 5 juta": 5e6,
    # No scales
    "5千克": 5, "4.8 m": 4.8, "12mm": 12, "5 L": 5, "$5 T-shirt": 5, "5 € m²": 5, "5 millimetres": 5, "3 miles": 3,
    "2 billionaires": 2, "4 bills": 4, "3.281 ft": 3.281, "1.234 kN": 1.234, "(5 pounds)": 5, "MN 55401": 55401,
    "5 US $": 5,
    # Signs
    "48.20-": -48.2, "48,20- €": -48.2, "€ - 7.50": -7.5, "Total: - $5": -5, "USD-5": -5, "minus 5": -5,
    "－5": -5, "-\u200e5": -5, "($1,240.00)": -1240, "$(1,240)": -1240, "(1.240,00 €)": -1240, "($1.2m)": -1.2e6,
    "Balance: ($5)": -5, "(5)": 5, "Reviews (1,240)": 1240, "(1,240 reviews)": 1240, "Large (+$5)": 5, "5-star": 5,
    "Rope - $5": 5, "$5 (each)": 5,
    # What is not shown
    "<span hidden>0012</span>12": 12, "Price: <span hidden>$5</span>": 5, "<svg><title>Star 1</title></svg>4.5": 4.5,
}  # fmt: skip


@pytest.mark.parametrize(("html", "expected"), READ.items())
def test_what_is_not_ambiguous_is_read(html, expected):
    assert number(html) == expected


REFUSED = {
    "three decimals": ["$1.299", "€1.299", "12,500 DT", "1.234 Mio.", "1,234 Mio. €"],
    "another scale": [
        "5 mil",
        "3.4T",
        "12MM",
        "50k/year",
        "Rp 5 M",
        "2 bln zł",
        "3 bilioni",
        "5tr",
        "8 RB",
        "5 milijuna",
    ],
    "before its": ["Mio. € 3", "EUR m 12", "2,5 E Ft"],
    "credit or a debit": ["1,240.00 CR", "$5.00 DR", "₹1,240.00 Cr"],
    "minus sign": ["(1,240)", "(4.5)", "(12%)", "Gift wrap ($5.00)", "2010–", "100-", "▼ 1.2%", "▲500円", "Total: - 5"],
    "further on": ["5 (in millions)", "5 and a half million"],
    "open range": ["12.50 -"],
    "not always": ["3兆"],
    "dozens": ["2 dozen"],
    "too l": ["1e999", "9" * 400],
}


@pytest.mark.parametrize(("html", "cause"), [(html, cause) for cause, texts in REFUSED.items() for html in texts])
def test_what_is_ambiguous_is_refused(html, cause):
    with pytest.raises(dql.DataError, match=cause):
        number(html)


@pytest.mark.parametrize("html", ["1.299", "1,299", "1,799 €", "2 billions"])
def test_a_pages_language_can_make_a_number_ambiguous(html):
    assert number(html, lang="es-MX") == number(html)
    with pytest.raises(dql.DataError, match="may"):
        number(html, lang="fr")


def test_a_given_mark_settles_it():
    assert [number("$1.299", mark, "de") for mark in ".,"] == [1.299, 1299]


def test_the_pattern_offered_for_the_size_alone_works():
    with pytest.raises(ValueError, match="size alone") as raised:
        read_number("1,240.50 CR")
    pattern = re.search(r"::re\('(.*?)'\)", str(raised.value))[1]
    assert read_number(re.search(pattern, "1,240.50 CR")[0]) == 1240.5


def test_any_text_gives_a_number_or_a_reason():
    pieces = [*"0123456789.,' -−()$€%/½⁹⁄万千億e\0", "000", "million", "mil", "Cr", "k", "Rp", "٣", "de"]
    draw = random.Random(1)
    for _ in range(20_000):
        text = "".join(draw.choices(pieces, k=draw.randint(1, 8)))
        try:
            found = read_number(text, draw.choice([None, ".", ","]))
        except ValueError as problem:
            assert re.match("(?:holds|may|does|fits|has|is|starts|ends|counts) ", str(problem)), text
        else:
            assert (found is None) == (not re.search(r"[\d½]", text)), text


def test_real_prices(data):
    texts, amounts = zip(*json.loads((data / "prices" / "prices.json").read_text("utf-8")), strict=True)
    outcomes = list(map(prices.outcome, prices.with_dql(list(texts)), amounts))
    assert outcomes.count("right") >= 0.93 * len(texts)
    assert outcomes.count("wrong") <= 0.01 * len(texts)
