"""A page that tries every way to run a script or reach a server, shown in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.web import serving
from tests.support.workbench import workbench

NAME = "<img src=x onerror=ran()>.html"
TEXT = "=1+1<img id=injected src=x>"
PAGE = """<!doctype html><base href="URL/"><meta http-equiv=refresh content="0; URL/refresh">
<meta name=referrer content=unsafe-url>
<link rel=stylesheet href=URL/sheet><link rel=preconnect href=URL><link rel=dns-prefetch href=URL>
<link rel=prefetch href=URL/prefetch><link rel=preload as=image href=URL/preload><link rel=icon href=URL/icon>
<style>@import "URL/import"; @font-face { font-family: f; src: url(URL/font) }
h1 { font-family: f; color: rgb(1, 2, 3); background: url(URL/background) } a:hover { background: url(URL/hover) }
</style><script>top.ran = true</script><script src=URL/script></script>
<script type=speculationrules>{"prefetch": [{"urls": ["URL/speculation"]}]}</script>
<body onload="top.ran = true" background=URL/body><h1 onclick="top.ran = true">=1+1&lt;img id=injected src=x></h1>
<img src=URL/image srcset="URL/srcset 2x" onerror="top.ran = true"><p style="background: url(URL/inline)">styled
<iframe src=URL/frame></iframe><iframe srcdoc="<img src=URL/srcdoc>"></iframe><object data=URL/object></object>
<embed src=URL/embed><video src=URL/video poster=URL/poster autoplay></video><noscript><img src=URL/noscript></noscript>
<svg onload="top.ran = true"><image href="URL/svg"/><use href="URL/use#a"/><script>top.ran = true</script></svg>
<a href=URL/link ping=URL/ping>link</a> <a href="javascript:top.ran = true" target=_top>script link</a>
<form action=URL/form><button formaction=URL/button>send</button><input type=image src=URL/input></form>
<b data-dql-match>forged</b>"""


@pytest.fixture
def canary():
    """It counts connections too, as a preconnect sends no request."""
    with serving() as site:
        site.connections = []
        site.verify_request = lambda _, client: site.connections.append(client) or True
        yield site


def test_nothing_runs_and_nothing_is_reached(tab, site, canary):
    with workbench(site({NAME: PAGE.replace("URL", canary.url)}), ".") as running:
        tab.goto(running.address)
        page = tab.frame_locator("#page")
        tab.fill("#query", "h1")
        expect(page.locator("[data-dql-match]")).to_have_text([TEXT])
        expect(page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        for text in ("link", "script link", "send", TEXT):
            page.get_by_text(text, exact=True).click(button="middle")
            page.get_by_text(text, exact=True).click()
        expect(tab.locator("#lineage button").last).to_have_text("h1")
        tab.get_by_text("Essence").click()
        for part, text in {"#strings": TEXT, "#rows": TEXT, "#documents": NAME, "#page-name": NAME}.items():
            expect(tab.locator(part)).to_contain_text(text)
        with tab.expect_download() as download:
            tab.click("[data-download=csv]")
        assert f",'{TEXT}" in download.value.path().read_text()

        # The sandbox must hold by itself, should anything get past the cleaning.
        tab.evaluate("""() => {
            const page = document.getElementById("page").contentDocument;
            page.body.append(Object.assign(page.createElement("script"), {textContent: "top.ran = true"}));
        }""")
        assert tab.evaluate("window.ran") is None
        assert tab.locator("img").count() == 0
        assert (len(tab.context.pages), canary.connections) == (1, [])

        canary.pages["/control"] = "<p>"  # It does notice a visit.
        tab.evaluate("address => { location = address }", canary.url + "/control")
        tab.wait_for_url("**/control")
        assert canary.connections
        assert canary.requests[0].headers["Referer"] is None


def test_what_the_corpus_holds_reaches_nothing_either(tab, site, canary):
    files = {
        "a.html": "<link rel=stylesheet href=a.css><h1>Title</h1><img src=a.svg>",
        "a.css": """@import "URL/import"; @font-face { font-family: f; src: url(URL/font) } /* </style><script> */
            h1 { font-family: f; color: rgb(1, 2, 3); --a: "URL/set"; background: image-set(var(--a) 1x), url(a.svg);
            mask: url(a.svg#m); cursor: url(URL/cursor), auto }""",
        "a.svg": """<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30" onload="top.ran = true">
            <script>top.ran = true</script><style>@import "URL/svg-import";</style><image href="URL/image"/></svg>""",
    }
    with workbench(site({name: text.replace("URL", canary.url) for name, text in files.items()}), ".") as running:
        tab.goto(running.address)
        page = tab.frame_locator("#page")
        expect(page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        expect(page.locator("img")).to_have_js_property("naturalWidth", 30)
        tab.screenshot()  # Painting loads whatever is still to be loaded.
        assert (tab.evaluate("window.ran"), canary.connections) == (None, [])


def test_another_site_gets_no_answer_even_with_the_token(tab, corpora, canary):
    canary.pages["/"] = "<p>"
    tab.goto(canary.url)
    post = "address => fetch(address, {method: 'POST', body: '{}'}).then(() => 'read', () => 'refused')"
    assert tab.evaluate(post, corpora.address + "api/corpus") == "refused"
