"""The corpus's sheets, pictures and fonts, as Chromium shows them."""

import pytest
from playwright.sync_api import expect

from tests.support.assets import png
from tests.support.workbench import workbench


def test_sheets_and_pictures_apply_with_no_request(tab, site):
    files = {
        "a.html": """<!doctype html><link rel=stylesheet href=a_files/a.css><link rel=stylesheet href=b.css media=print>
            <h1>Title</h1><a href=b.html>link</a><price-tag>3</price-tag>
            <img id=held src=a_files/a.png><img id=dense srcset="a_files/a.png 2x">""",
        "a_files/a.css": "@import 'b.css' screen; a:link { color: rgb(4, 5, 6) } price-tag { display: flex }",
        "a_files/b.css": "h1 { color: rgb(1, 2, 3); background: url(a.png) }",
        "a_files/a.png": png(40),
        "b.css": "h1 { color: red }",
    }
    asked = []
    tab.on("request", lambda request: asked.append(request))
    with workbench(site(files), ".") as running:
        tab.goto(running.address)
        page = tab.frame_locator("#page")
        expect(page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        expect(page.locator("a")).to_have_css("color", "rgb(4, 5, 6)")
        expect(page.locator("price-tag")).to_have_css("display", "flex")
        expect(page.locator("#held")).to_have_js_property("naturalWidth", 40)
        expect(page.locator("#dense")).to_have_js_property("width", 20)
    assert {request.resource_type for request in asked if request.frame != tab.main_frame} == {"document"}


def test_a_missing_picture_is_a_box(tab, site):
    markup = """<!doctype html><img id=sized src=a.png width=120 height=90><img id=bare src=b.png>
        <img id=named src=c.png alt="<A & \x01 cover>"><img id=late data-src=d.png style="opacity: 0">"""
    with workbench(site({"a.html": markup}), ".") as running:
        tab.goto(running.address)
        page = tab.frame_locator("#page")
        boxes = {name: page.locator(f"#{name}").bounding_box() for name in ("sized", "bare", "named", "late")}
        assert (boxes["sized"]["width"], boxes["sized"]["height"]) == (120, 90)
        assert all(min(box["width"], box["height"]) >= 24 for box in boxes.values())
        page.locator("#named").evaluate("picture => picture.decode()")
        expect(page.locator("#late")).to_have_css("opacity", "1")


@pytest.mark.parametrize(
    ("css", "body"),
    [
        (".async-hide { opacity: 0 !important } body { visibility: hidden }", ""),
        ("@media screen { html.async-hide body { display: none !important } }", ""),
        ("body { animation: wait 900s both } @keyframes wait { from, to { visibility: hidden } }", ""),
        ("[data-aos] { opacity: 0 }", 'hidden style="display: none"'),
    ],
)
def test_a_page_that_waits_for_a_script_is_shown(tab, site, css, body):
    markup = f"""<!doctype html><html class=async-hide><link rel=stylesheet href=a.css>
        <body {body}><h1 data-aos=fade>Title</h1><nav>Menu</nav>"""
    with workbench(site({"a.html": markup, "a.css": css + "nav { display: none }"}), ".") as running:
        tab.goto(running.address)
        page = tab.frame_locator("#page")
        assert page.locator("h1").evaluate(
            "it => it.checkVisibility({opacityProperty: true, visibilityProperty: true})"
        )
        expect(page.locator("nav")).to_be_hidden()


def test_a_font_loads(tab, data):
    with workbench(data / "archives" / "har2warc", "example.har") as running:
        tab.goto(running.address)
        loaded = "async ({ownerDocument: {fonts}}) => (await Promise.allSettled([...fonts].map(font => font.load())))"
        outcomes = tab.frame_locator("#page").locator("h1").evaluate(loaded + ".map(each => each.status)")
        assert "fulfilled" in outcomes
