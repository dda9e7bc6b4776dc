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
        ("ven., 17 déc. 2021 10:00:00 +0100", "2021-12-17T09:00:00Z"),
        ("mar 14 dic 2021 10:00:00 CET", "2021-12-14T09:00:00Z"),
        ("Di, 05 Mär 2024 20:30:00 +0100", "2024-03-05T19:30:00Z"),
        ("Dienstag, 5. März 2024 um 20:30 Uhr", "2024-03-05T20:30:00Z"),
        ("sexta-feira, 17 de dezembro de 2021 10:00 -0300", "2021-12-17T13:00:00Z"),
        ("Qui, 07 Out 2021 10:00:00 GMT", "2021-10-07T10:00:00Z"),
        ("17 fevrier 2021", "2021-02-17T00:00:00Z"),
        ("Пт, 17 декабря 2021 г. 10:00 MSK", "2021-12-17T07:00:00Z"),
        ("Çar, 17 Kasım 2021 10:00:00 +0300", "2021-11-17T07:00:00Z"),
        ("17 Δεκ 2021 10:00:00 +0200", "2021-12-17T08:00:00Z"),
        ("17 ديسمبر 2021", "2021-12-17T00:00:00Z"),
        ("星期五, 03 12月 2021 10:00:00 +0800", "2021-12-03T02:00:00Z"),
        ("2021年12月3日(金) 10:00 JST", "2021-12-03T01:00:00Z"),
        ("17 ธันวาคม 2564", None),
        ("17 listopada 2021", None),
        ("17 décembre", None),
        ("décembre 2021", None),
        ("17 déc. 2021 10:00 IST", None),
        ("il y a 2 jours", None),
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


@pytest.mark.parametrize(("language", "month"), [("pl-PL", "11"), ("hr", "10")])
def test_the_feeds_language_settles_a_month(site, language, month):
    item = "<item><pubDate>17 listopada 2021</pubDate></item>"
    site({"a.rss": f'<rss version="2.0"><channel><language>{language}</language>{item}</channel></rss>'})
    assert dql.query("SELECT date FROM FEED(a.rss) WHERE item").rows == [("a.rss", f"2021-{month}-17T00:00:00Z")]
