"""A legacy page's queries are in its own encoding."""

import html
import shutil

import pytest
from playwright.sync_api import sync_playwright

import dql
from tests.support.environment import need

WORDS = {
    "utf-8": "crème 日本",
    "windows-1252": "crème € “x”",
    "iso-8859-1": "crème €",
    "iso-8859-2": "łódź",
    "iso-8859-8-i": "שלום",
    "iso-8859-9": "ığdır €",
    "koi8-r": "море",
    "windows-1251": "море №",
    "windows-874": "ทะเล",
    "macintosh": "crème",
    "x-mac-cyrillic": "море",
    "shift_jis": "表示ソ①",
    "euc-jp": "日本語",
    "iso-2022-jp": "日本a語",
    "gbk": "中文",
    "gb18030": "中文",
    "big5": "許功蓋",
    "euc-kr": "한글똠",
}


def markup(encoding):
    word = WORDS[encoding]
    links = [f"{word}?q={word}&a=%41'#{word}", f"?q=😀{word} ", f"#a?{word}", f"mailto:a@b.example?s={word}"]
    links += [f"//other.example/?{word}?{word}", f"http://[?{word}"]
    anchors = "".join(f'<a href="{html.escape(link)}"></a>' for link in links)
    page = f'<!doctype html><meta charset={encoding}><base href="https://shop.example/">{anchors}'
    return page.encode("ascii", "xmlcharrefreplace")


def addresses(path, engine="browser"):
    with dql.connect(engine=engine) as session:
        return session.query(f"SELECT ALL {{a}}::url(href) FROM '{path}'").rows[0][-1]


@pytest.mark.parametrize("engine", ["browser", "lxml"])
def test_the_query_alone_is_in_the_pages_encoding(tmp_path, engine):
    page = '<meta charset=windows-1252><base href="https://shop.example/"><a href="café?q=crème&#26085;#é"></a>'
    (path := tmp_path / "a.html").write_bytes(page.encode("cp1252"))
    assert addresses(path, engine) == ["https://shop.example/caf%C3%A9?q=cr%E8me%26%2326085%3B#%C3%A9"]


def test_addresses_are_chromiums(tmp_path):
    need(program := shutil.which("chromium") or shutil.which("chromium-browser"), "chromium is not on PATH")
    ours, theirs = {}, {}
    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=program).new_page(offline=True)
        for encoding in WORDS:
            (path := tmp_path / f"{encoding}.html").write_bytes(markup(encoding))
            tab.goto(path.as_uri())
            theirs[encoding] = tab.evaluate("[...document.links].map(a => a.href)")
            ours[encoding] = addresses(path)
    assert ours == theirs
