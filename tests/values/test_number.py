import pytest

import dql


def number(html, mark="."):
    return dql.parse(f"<p>{html}").value(f"{{p}}::number('{mark}')")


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
    "html", ["5-10", "4.5 of 5", "173<sup>34</sup>", "1<sup>234</sup>", "2024 500", "1½", "1<br>234"]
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
