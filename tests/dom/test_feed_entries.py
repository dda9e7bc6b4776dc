import pytest

import dql

MEDIA = 'xmlns:media="http://search.yahoo.com/mrss/" xmlns:m="http://search.yahoo.com/mrss/"'
PHOTO = '<media:content url="https://quay.example/a.jpg"/>'
VIDEO = '<media:content url="https://quay.example/a" type="video/mp4"/>'
CAPTION = "<media:title>Photo</media:title><media:description>A caption, which is longer.</media:description>"
OWN = "<title>T</title><description>Summary.</description>"
PAGE = "https://quay.example/a"


def first_item(site, item, columns):
    site({"a.rss": f'<rss version="2.0" {MEDIA}><channel><item>{item}</item></channel></rss>'})
    return dql.query(f"SELECT {columns} FROM FEED(a.rss) WHERE item").rows[0][1:]


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (OWN + PHOTO + CAPTION, ("T", "Summary.")),
        (CAPTION + PHOTO + OWN, ("T", "Summary.")),
        (CAPTION + VIDEO + OWN + "&", ("T", "Summary.")),
        (OWN + CAPTION.replace("media:", "m:"), ("T", "Summary.")),
        (
            OWN + "<image><title>P</title><description>A caption, which is longer.</description></image>",
            ("T", "Summary."),
        ),
        ("<media:description/>" + OWN + CAPTION, ("T", "Summary.")),
        (PHOTO + CAPTION, (None, "")),
        (f"<title>T</title><media:group>{VIDEO}{CAPTION}</media:group>", ("T", "A caption, which is longer.")),
        (VIDEO + CAPTION, ("Photo", "A caption, which is longer.")),
        ("<description><![CDATA[a <media:title>b</media:title>]]></description>", (None, "a b")),
    ],
)
def test_a_caption_is_not_the_entry(site, item, expected):
    assert first_item(site, item, "@title, ::text") == expected


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (f'<link>{PAGE}</link><link rel="enclosure">{PAGE}.png</link>', PAGE),
        (f'<link rel="replies">{PAGE}/comments</link><link>{PAGE}</link>', PAGE),
        (f'<link href="{PAGE}"/><link rel="alternate" hreflang="fr" href="{PAGE}/fr"/>', PAGE),
        (f"<link>{PAGE}</link><link/>", PAGE),
        (f'<guid>{PAGE}</guid><link rel="enclosure">{PAGE}.png</link>', PAGE),
        (f'<link rel="enclosure">{PAGE}.png</link>', None),
        (f'<guid>{PAGE}.mp3</guid><enclosure url="{PAGE}.mp3" type="audio/mpeg"/>', None),
        (f'<guid isPermaLink="false">{PAGE}</guid>', None),
    ],
)
def test_the_link_is_the_entrys_page(site, item, expected):
    assert first_item(site, item, "@link") == (expected,)


def test_content_is_mended_as_a_page_is(site):
    table = '€<table><col></col><col><input type="hidden"><tr><td>x</table>'
    columns = "COUNT {colgroup} AS groups, COUNT {table > input} AS inputs"
    assert first_item(site, f"<description><![CDATA[{table}]]></description>", columns) == (1, 1)
