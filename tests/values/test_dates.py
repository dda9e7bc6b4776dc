"""Each table has a line for each text: the text, then after ` => ` its value, NULL, or `!` and a part of its error.

A text may start with its language and the argument, as in `de|DMY|`.
"""

import html
import random
from datetime import date, datetime, timedelta

import pytest

import dql
from dql.values.durations import read_duration
from dql.values.moments import read_moment

DATES = """
2024-03-05 => 2024-03-05
2024-03-05T23:30:00-05:00 => 2024-03-05
20240305 => 2024-03-05
/news/2024/03/05/pier => 2024-03-05
Posted on Tuesday, March 5th, 2024 by May Lee, 12 comments => 2024-03-05
Ann LeeMarch 5, 2024Share => 2024-03-05
the 5th of March, 2024 => 2024-03-05
Sept. 5, 2024 => 2024-09-05
05-MAR-2024 => 2024-03-05
5 Mar '24 => 2024-03-05
2024 Mar 5 => 2024-03-05
Issue 12 March 5, 2024 => 2024-03-05
4 July 1776 => 1776-07-04
5. März 2024 => 2024-03-05
le 1er août 2024 => 2024-08-01
mar., 5 de marzo de 2024 => 2024-03-05
1º de março de 2024 => 2024-03-01
5 d'abril de 2024 => 2024-04-05
5 марта 2024 г. => 2024-03-05
5 Μαρτίου 2024 => 2024-03-05
5 Şubat 2024 => 2024-02-05
5. maaliskuuta 2024 => 2024-03-05
2024. március 5. => 2024-03-05
2024 m. kovo 5 d. => 2024-03-05
2024年3月5日(火) => 2024-03-05
２０２４年３月５日 => 2024-03-05
2024년 3월 5일 => 2024-03-05
2024. 3. 5. => 2024-03-05
ngày 5 tháng 3 năm 2024 => 2024-03-05
٥ مارس ٢٠٢٤ => 2024-03-05
5 تشرين الثاني 2024 => 2024-11-05
5 במרץ 2024 => 2024-03-05
5 मार्च 2024 => 2024-03-05
5 มี.ค. 2567 => 2024-03-05
5 listopada 2024 => !differs between languages
pl||5 listopada 2024 => 2024-11-05
hr||5. listopada 2024. => 2024-10-05
03/05/2024 => !::date('DMY') or ::date('MDY')
de||03/05/2024 => !give the order
03.05.2024 => !give the order
de||03.05.2024 => 2024-05-03
cs||3. 5. 2024 => 2024-05-03
|DMY|03/05/2024 => 2024-05-03
|MDY|03/05/2024 => 2024-03-05
|MDY|2024-03-05 at noon => 2024-03-05
|MDY|13/05/2024 => !not in the order MDY
13/05/2024 => 2024-05-13
5/5/2024 => 2024-05-05
25/12/24 => !give the order
|DMY|25/12/24 => 2024-12-25
|DMY|5-Mar-24 => 2024-03-05
31/02/2024 => !not in the calendar
2023-02-29 => !not in the calendar
March 5 => !with a year
5 Mar 24 comments => !with a year
3月5日 => !with a year
March 2024 => !no day
Vol. 3, March 2024 => !no day
Episode 3 - March 2024 => !no day
2024-03 => !no day
March 5, 2024, updated March 7, 2024 => !more than one
March 5, 2024 (2024-03-05) => 2024-03-05
5–7 March 2024 => !more than one
March 5-7, 2024 => !no whole date
du 5 au 7 mars 2024 => !more than one
5 March to 7 April 2024 => !more than one
de||5.-7.3.2024 => !more than one
de||05.03.-07.03.2024 => !more than one
2024年3月5日～7日 => !more than one
March 5, 2024, updated 2 days ago => !more than one
March 5, 2024 (2 years ago) => 2024-03-05
USA Today, March 5, 2024 => 2024-03-05
2 days ago => 2024-03-08
Posted an hour ago by Ann => 2024-03-10
3w ago => 2024-02-18
yesterday => 2024-03-09
the day before yesterday => 2024-03-08
Ends in 2 days => 2024-03-12
vor 2 Tagen => 2024-03-08
vor einem Tag => 2024-03-09
il y a 2 jours => 2024-03-08
hace 2 días => 2024-03-08
2 giorni fa => 2024-03-08
5 дней назад => 2024-03-05
2日前 => 2024-03-08
2일 전 => 2024-03-08
gestern => 2024-03-09
2 months ago => !names no day
2-3 days ago => !range
de||hier => NULL
de||2 Tage vor Weihnachten => NULL
MacBook Pro 14 2023 => NULL
cs||iPad 11 Pro 2024 => NULL
hu||Fűtőszál 2 x 2000 W => NULL
hu||2024. X. 5. => 2024-10-05
Pubblicato il 5 gen 2024 => 2024-01-05
05 FEB 24 => !give the order
|DMY|05 FEB 24 => 2024-02-05
|DMY|5 Mar 24 comments => !with a year
Soup – 30 min => NULL
10 minutes once cooled => NULL
2 gün önce => 2024-03-08
há 2 dias => 2024-03-08
2 dni temu => 2024-03-08
för 2 dagar sedan => 2024-03-08
2天前 => 2024-03-08
Bake for 2 days => NULL
You may sit where he sat => NULL
All 5 may come => NULL
Learn to sail a boat in 7 days => NULL
Order your new oars today and save => NULL
Python 3.10.12 => NULL
v1.2.2024 => NULL
10.1.12.24 => NULL
$12.05 or 1,299.00 => NULL
0800-12-34 => NULL
978-3-16-148410-0 => NULL
1709634600 => NULL
© 2024 => NULL
0001-01-01T00:00:00 => NULL
10:30 => NULL
"""

MOMENTS = """
2024-03-05 => 2024-03-05 00:00:00
2024-03-05T23:30:00-05:00 => 2024-03-06 04:30:00
at 2024-03-05T23:30:00.250+0100. => 2024-03-05 22:30:00.250000
2024-03-05 10:30:00 UTC => 2024-03-05 10:30:00
Tue, 05 Mar 2024 10:30:00 -0500 => 2024-03-05 15:30:00
Tue Mar 5 10:30:00 EST 2024 => 2024-03-05 15:30:00
Tue Mar 05 2024 10:30:00 GMT+0100 (Central European Standard Time) => 2024-03-05 09:30:00
05/Mar/2024:10:30:00 +0000 => 2024-03-05 10:30:00
March 5, 2024 at 3:45 p.m. ET => 2024-03-05 20:45:00
July 5, 2024 at 3:45 PM Eastern Time => 2024-07-05 19:45:00
12:05 AM, March 5, 2024 => 2024-03-05 00:05:00
5 March 2024 3pm GMT+2 => 2024-03-05 13:00:00
5 March 2024 10.30am => 2024-03-05 10:30:00
5 March 2024 10:30 (Europe/Paris) => 2024-03-05 09:30:00
March 5, 2024 at noon => 2024-03-05 12:00:00
5. März 2024, 14:30 Uhr MEZ => 2024-03-05 13:30:00
de||12:30 am 5. März 2024 => 2024-03-05 12:30:00
5 mars 2024 à 14h30 => 2024-03-05 14:30:00
5 mars 2024 à 14 h => 2024-03-05 14:00:00
5. mars 2024 kl. 14.30 => 2024-03-05 14:30:00
5 de marzo de 2024 a las 3:45 p. m. => 2024-03-05 15:45:00
es||5 de marzo de 2024 a las 15:45 => 2024-03-05 15:45:00
hu||10:30 de 2024. március 5. => 2024-03-05 10:30:00
5 марта 2024, 14:30 МСК => 2024-03-05 11:30:00
2024年3月5日 14時30分 => 2024-03-05 14:30:00
2024年3月5日 下午3:20 => 2024-03-05 15:20:00
2024.03.05. 오후 3:20 => 2024-03-05 15:20:00
5 مارس 2024 3:20 م => 2024-03-05 15:20:00
5 March 2024 10:30 IST => !the zone IST
5 March 2024 10:30 Beijing time => !the zone
5 March 2024 10:00-11:00 => !more than one time
2024-03-05 10:00-11:00 => !more than one time
5 March 2024, 7–9 pm => !more than one time
5 March 2024, running time 3:45 => !may not be that of its date
5 March 2024 12.50 => !may be a time
5 March 2024 at 8:00 in the evening => !in words
Updated 0339 GMT November 19, 2019 => !may be a time
2024年3月5日 中午11:30 => 2024-03-05 11:30:00
2024年3月5日 晚上12:30 => !midnight
منذ 5 ساعات => 2024-03-10 07:00:00
3 hours ago => 2024-03-10 09:00:00
1 hour 30 minutes ago => 2024-03-10 10:30:00
5m ago => 2024-03-10 11:55:00
Yesterday at 3:45 PM => 2024-03-09 15:45:00
"""

DURATIONS = """
PT1H30M => 1:30:00
P0Y0M0DT0H15M0.000S => 0:15:00
pt90m => 1:30:00
PT1.5H => 1:30:00
P1H => 1:00:00
PTH30M => 0:30:00
PT1H30 => 1:30:00
PT 1H 30M => 1:30:00
PT15 minsM => 0:15:00
PT1 hourM => 1:00:00
P1W => 7 days, 0:00:00
PT0S => 0:00:00
PT => NULL
PTM => NULL
PT15 => !no unit
P30M => !counts months
PT-10M => !negative
PT10-15M => !range
1 hr 30 mins => 1:30:00
Total time: 1 hour, and 30 minutes. Serves 4 => 1:30:00
1h30m => 1:30:00
1h30 de cuisson => 1:30:00
1 h 30 => 1:30:00
2d 3h => 2 days, 3:00:00
Time: 45m => 0:45:00
a 5-minute read => 0:05:00
1½ hours => 1:30:00
1 1/2 hours => 1:30:00
1-1/2 hours => 1:30:00
¾ hour => 0:45:00
1,5 Stunden => 1:30:00
half an hour => 0:30:00
an hour and a half => 1:30:00
two and a half hours => 2:30:00
three quarters of an hour => 0:45:00
twenty-five minutes => 0:25:00
1 hora y media => 1:30:00
une heure 30 minutes => 1:30:00
1 Std. 30 Min. => 1:30:00
1 u 30 min => 1:30:00
500 g 30 min => 0:30:00
1d 30 min => 1 day, 0:30:00
1 t 30 min => 1:30:00
1 godz. 30 min => 1:30:00
1 óra 30 perc => 1:30:00
1 saat 30 dakika => 1:30:00
1 час 30 минут => 1:30:00
1時間30分 => 1:30:00
1時間半 => 1:30:00
约1小时30分钟左右 => 1:30:00
1시간 30분 => 1:30:00
fr||1 h 30 m => 1:30:00
da||1 time => 1:00:00
1 hour hr 5 minutes mins => 1:05:00
ro||1 oră și 20 de minute => 1:20:00
Prep 30 min, cook 30 min => !more than one
Prep: 15m Bake: 1 hour => !more than one
02/12/2024 - 20:56h => !may be hours
90 minutes (1.5 hours) => 1:30:00
1:30:00 => 1:30:00
1:30 h => 1:30:00
3:45 min => 0:03:45
1:30 => !::duration('h:m') or ::duration('m:s')
|h:m|1:30 => 1:30:00
|m:s|1:30 => 0:01:30
|m:s|1:30:00 => 1:30:00
1.30 hours => !a decimal or
1,500 hours => !two ways
1 hour 12 servings => !may be minutes
10-15 minutes => !range
10 to 15 minutes => !range
between ten and fifteen minutes => !range
10 à 15 min => !range
10/15 min => !no fraction
2 x 45 min => !range
45 min to 1 hour => !more than one
Prep 1 hour Cook 30 min => !more than one
2 years => !timedelta cannot hold
30 => !no unit
99999999999 hours => NULL
Serves 4 => NULL
a 25m pool => NULL
the 1990s => NULL
it||100 g => NULL
час 30 минут => !hours before
ساعة و30 دقيقة => !hours before
一小时30分钟 => !hours before
Cook time 30 min => 0:30:00
1 h 5 => 1:05:00
1 hour 4 servings => 1:00:00
1 ч 30 м => 1:30:00
PT 30 M => 0:30:00
an hour or two => !range
Hours: 1 Minutes: 30 => !several numbers
Fridge RCSK 310M20S => NULL
Length: 2m => NULL
20주년 => NULL
5 de dic. a las 20:30hrs => NULL
5m 20s => 0:05:20
12 men => NULL
nl||2 hete pepers => NULL
Used 1 time => NULL
$20 an hour => NULL
10:30:00 AM => NULL
2024-03-05T10:30:00Z => NULL
2024年3月5日 14時30分 => NULL
"""
FETCHED = datetime(2024, 3, 10, 12)


def cases(name, table):
    for line in table.strip().splitlines():
        written, expected = line.split(" => ")
        *_, language, argument, text = f"||{written}".split("|")
        yield pytest.param(name, text, language, argument, expected, id=f"{name} {written}")


@pytest.mark.parametrize(
    ("name", "text", "language", "argument", "expected"),
    [*cases("date", DATES), *cases("datetime", MOMENTS), *cases("duration", DURATIONS)],
)
def test_reading(name, text, language, argument, expected):
    node = dql.parse(f"<html lang='{language}'><p>{html.escape(text)}").first("p")
    node._page.document = node._page.document._replace(fetched=FETCHED)
    value = f"::{name}('{argument}')" if argument else f"::{name}"
    if expected.startswith("!"):
        with pytest.raises(dql.DataError) as raised:
            node.value(value)
        assert expected[1:] in raised.value.message
    else:
        assert str(node.value(value)) == expected.replace("NULL", "None")


def test_any_day_comes_back_from_the_common_formats():
    chance = random.Random(1)
    for _ in range(300):
        moment = datetime(1900, 1, 1) + timedelta(minutes=chance.randrange(200 * 525_600))
        day = chance.choice(["%B %d, %Y", "%a, %d %b %Y", "%Y/%m/%d", "%d-%b-%Y", "%Y年%m月%d日"])
        text = moment.strftime(f"By Ann, {day} {chance.choice(['%H:%M', 'at %I:%M %p'])} | 3 replies")
        assert read_moment(text, "", None, None, True) == moment, text


def test_odd_text_gives_a_value_or_a_refusal_in_words():
    pieces = "5 31 0 2024 9999 999999999 1/0 ½ ² March h m min ago in PT P T : - / . , +".split()
    pieces += "pm UTC ET 年 月 日 時 半 İ ſix a".split()
    chance = random.Random(2)
    for _ in range(4000):
        text = "".join(chance.choice(pieces) + chance.choice(["", " "]) for _ in range(chance.randint(1, 8)))
        for read, arguments in ((read_moment, ("", None, FETCHED, True)), (read_duration, ())):
            try:
                read(text, *arguments)
            except ValueError as refusal:
                assert str(refusal).split()[0] in ("has", "is", "does", "may", "counts", "gives", "says"), text


def test_views_and_queries_give_pythons_types(tmp_path):
    class Walk(dql.View):
        day = dql.one("time", "::date")
        start = dql.one("time", "::datetime")
        takes = dql.optional("b", "::duration")

    markup = "<time datetime='2024-03-05T10:30+01:00'>Tuesday</time><b>90 min</b>"
    expected = (date(2024, 3, 5), datetime(2024, 3, 5, 9, 30), timedelta(minutes=90))
    walk = Walk(dql.parse(markup))
    assert (walk.day, walk.start, walk.takes) == expected
    (page := tmp_path / "a.html").write_text(markup)
    result = dql.query(f"SELECT {{time}}::date, {{time}}::datetime, {{b}}::duration FROM '{page}'")
    assert tuple(result.rows[0])[-3:] == expected


def test_polars_gets_durations(tmp_path):
    (page := tmp_path / "a.html").write_text("<b>90 min</b>")
    frame = dql.query(f"SELECT {{b}}::duration AS one, 1 AS n, ALL {{b}}::duration AS several FROM '{page}'").pl()
    assert frame.row(0)[1:] == (timedelta(minutes=90), 1, [timedelta(minutes=90)])


def test_a_relative_date_counts_from_the_response(tmp_path):
    body = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>2 days ago</p>"
    (crawl := tmp_path / "a.warc").write_bytes(
        "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://example.com/\r\n"
        "WARC-Date: 2024-03-01T08:00:00Z\r\nContent-Type: application/http; msgtype=response\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}\r\n\r\n".encode()
    )
    [row] = dql.query(f"SELECT {{p}}::date, {{p}}::datetime FROM '{crawl}'").rows
    assert row[1:] == (date(2024, 2, 28), datetime(2024, 2, 28, 8))
