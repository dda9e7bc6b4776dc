import pytest

import dql


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Tue, 05 Mar 2024 20:30:00 JST", "2024-03-05T11:30:00Z"),
        ("Tue, 05 Mar 2024 08:30 PM EST", "2024-03-06T01:30:00Z"),
        ("05 Mar 24 20:30 GMT+2", "2024-03-05T18:30:00Z"),
        ("5 March 2024 20:30:00 GMT +0800", "2024-03-05T12:30:00Z"),
        ("Di, 05 Mar 2024 20:30:00 +0100 CET", "2024-03-05T19:30:00Z"),
        ("Tue Mar 05 2024 20:30:00 GMT+0100 (Central European Time)", "2024-03-05T19:30:00Z"),
        ("tue, 05 mar 2024 20:30:00 gmt", "2024-03-05T20:30:00Z"),
        ("2024-03-05T20:30:00.123456789+05:30", "2024-03-05T15:00:00Z"),
        ("2024-03-05", "2024-03-05T00:00:00Z"),
        ("25/05/2024", "2024-05-25T00:00:00Z"),
        ("1709670600", "2024-03-05T20:30:00Z"),
        ("03/05/2024", None),
        ("Tue, 05 Mar 2024 20:30:00 IST", None),
        ("2024-03-05T10:00:00+99:00", None),
        ("5 March", None),
        ("today", None),
    ],
)
def test_a_date_is_right_or_null(site, written, expected):
    site({"a.rss": f'<rss version="2.0"><channel><item><pubDate>{written}</pubDate></item></channel></rss>'})
    result = dql.query("SELECT date FROM FEED(a.rss) WHERE item")
    assert result.rows == [("a.rss", expected)]
    assert any("ambiguous" in note for note in result.notes) == (expected is None)
