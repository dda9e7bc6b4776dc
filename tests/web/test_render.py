import gzip
import os
import shutil
from pathlib import Path

import pytest

import dql
from tests.support import commands
from tests.support.environment import need
from tests.support.web import dripping, in_turn, redirect, reply

LIST = """<meta charset=windows-1252><ul></ul><button id=more>More</button><script>
let count = 0;
async function load() {
  const text = await (await fetch("/item")).text();
  document.querySelector("ul").insertAdjacentHTML("beforeend", `<li>é ${text}`);
  if (++count == LAST) more.remove();
}
more.onclick = load;
load();
</script>"""


@pytest.fixture(autouse=True)
def chromium_kept_to_loopback(tmp_path_factory, monkeypatch):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    need(program, "chromium is not on PATH")
    wrapper = tmp_path_factory.mktemp("bin") / "chromium"
    wrapper.write_text(f'#!/bin/sh\nexec "{program}" "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1" "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}")


def test_clicks_until_the_button_goes_or_the_limit(web):
    for path, last in [("/ends", "3"), ("/endless", "0")]:
        web.pages[path] = reply(LIST.replace("LAST", last).encode("cp1252"), Set_Cookie="session=1")
    web.pages["/item"] = lambda request: reply(f"雪 {request.headers['Cookie']}")(request)
    options = ["--render", "--click", "#more", "--max-clicks", 3, "--delay", 0]
    done = commands.dql("fetch", web.url + "/ends", web.url + "/endless", "-o", "saved", *options)
    assert done.returncode == 0, done.stderr
    for engine in ("browser", "lxml"):
        rows = dql.query("SELECT ::doc-url, ALL {li} FROM saved", engine=engine).rows
        assert {url: items for _, url, items in rows} == {
            web.url + "/ends": ["é 雪 session=1"] * 3,
            web.url + "/endless": ["é 雪 session=1"] * 4,
        }
    assert web.paths.count("/ends") == 1


def test_scripts_that_leave_keep_to_robots(web):
    web.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/moves": "<script>location = '/old'</script>",
        "/old": redirect("/new"),
        "/new": "<h1></h1><script>document.querySelector('h1').append(location.pathname)</script>",
        "/sneaks": "<script>location = '/private'</script>",
    }
    fetched = dql.fetch([web.url + "/moves", web.url + "/sneaks"], "saved", render=True, delay=0)
    assert ["robots.txt forbids" in error.cause for error in fetched.errors] == [True]
    assert "/private" not in web.paths
    assert [row[1:] for row in dql.query("SELECT {h1}, ::doc-url FROM saved").rows] == [("/new", web.url + "/new")]


def test_a_script_that_never_ends(web):
    web.pages["/"] = "<script>while (true);</script>"
    assert "--timeout" in dql.fetch(web.url, "saved", render=True, delay=0, timeout=1).errors[0].cause


def test_a_bad_selector_is_refused_before_any_request(web):
    with pytest.raises(dql.Error, match="no valid selector"):
        dql.fetch(web.url, "saved", render=True, click="a[")
    assert (web.paths, os.listdir()) == ([], [])


def render(urls, **options):
    return dql.fetch(urls, "saved", render=True, delay=0, **options)


def app(placeholder, *others, data="/data"):
    requests = "".join(f"fetch('{url}');" for url in others)
    return f"""<h1>Shop</h1><ul id=list>{placeholder}</ul><script>{requests}
    fetch('{data}').then(reply => reply.json()).then(item => list.innerHTML = `<li>${{item}}`)</script>"""


def hanging(request):
    request.server.closing.wait()


def test_a_page_without_its_data_is_a_failure(web, other_web):
    web.pages = {
        "/failed": app("Loading", data="/500"),
        "/silent": app("", data="/404"),
        "/foreign": app("Loading&hellip;", data=other_web.url + "/items"),
        "/pending": app("Loading", data="/slow"),
        "/bundle": "<div id=root></div><script src=/app.js></script>",
    }
    urls = [web.url + path for path in web.pages]
    web.pages |= {"/500": reply(status=500), "/slow": hanging}
    fetched = render(urls, timeout=10)
    causes = ["/500 got HTTP 500", "/404 got HTTP 404", "/items failed", "/slow had not ended", "/app.js "]
    assert fetched.saved == []
    assert [cause in error.cause for cause, error in zip(causes, fetched.errors, strict=True)] == [True] * 5


def test_ads_analytics_and_long_polls_are_no_failures(web, other_web):
    others = [other_web.url + "/banner", "/analytics/collect", "/api/me", "/updates", "/poll"]
    web.pages = {"/": app("Loading", *others), "/data": '"lamp"', "/api/me": reply(status=401), "/poll": hanging}
    web.pages["/updates"] = dripping(b"HTTP/1.1 200 OK\r\n\r\n")
    web.pages["/retries"] = app("Loading", "/flaky", data="/flaky").replace(
        "fetch('/flaky');", "await fetch('/flaky');"
    )
    web.pages["/retries"] = web.pages["/retries"].replace("<script>", "<script type=module>")
    web.pages["/flaky"] = in_turn(reply(status=503), reply('"lamp"'))
    assert render([web.url, web.url + "/retries"], timeout=10).errors == []
    assert [items for _, items in dql.query("SELECT ALL {li} FROM saved").rows] == [["lamp"]] * 2


def test_wait_for_overrules(web):
    web.pages = {"/a": app("Loading", "/optional"), "/b": "<h1>No list", "/data": '"lamp"'}
    fetched = render([web.url + "/a", web.url + "/b"], wait_for="li", timeout=10)
    assert (fetched.saved, fetched.errors[0].cause) == ([web.url + "/a"], "nothing matches li (--wait-for)")


def test_open_shadow_roots_are_kept(web):
    web.pages["/"] = """<!doctype html><x-card title='a</b'><b slot=name>Lamp</b><i slot=none>spare</i></x-card><script>
    customElements.define("x-price", class extends HTMLElement {
      constructor() { super(); this.attachShadow({mode: "open"}).innerHTML = "<span class=price>&lt;5</span>" }
    });
    document.querySelector("x-card").attachShadow({mode: "open"}).innerHTML =
      "<h2>&lt;b><slot name=name>?</slot></h2><x-price></x-price><p><slot>In stock</slot></p>";
    </script>"""
    assert render(web.url).errors == []
    query = "SELECT {h2}, ALL {h2 > b}, {x-price > .price}, {p}, {i}, @title FROM saved WHERE x-card"
    assert [row[1:] for row in dql.query(query).rows] == [("<b>Lamp", ["Lamp"], "<5", "In stock", "spare", "a</b")]
    assert next(Path("saved").glob("*.html")).read_text("utf-8-sig").startswith("<!DOCTYPE html>")


def test_cookies_from_redirects_and_scripts_are_kept(web):
    web.pages = {
        "/in": reply(status=302, Location="/gate", Set_Cookie="t=ab/c+d=="),
        "/gate": "<script>document.cookie = 'seen=1'; location = '/app'</script>",
        "/app": app("Loading"),
        "/data": '"lamp"',
    }
    assert render(web.url + "/in").errors == []
    heard = {request.path: set((request.headers["Cookie"] or "").split("; ")) for request in web.requests}
    assert heard["/app"] == heard["/data"] == {"t=ab/c+d==", "seen=1"}


def test_secrets_go_with_the_pages_own_requests_alone(web, other_web):
    extras = f"<script src=/away.js></script><iframe src={other_web.url}/frame></iframe>"
    web.pages = {
        "/": reply(extras + app("Loading", other_web.url + "/direct", data="/old"), Set_Cookie="set=1"),
        "/old": redirect("/data"),
        "/data": reply(gzip.compress(b'"lamp"'), Content_Encoding="gzip"),
        "/away.js": redirect(other_web.url + "/moved.js"),
    }
    other_web.pages["/frame"] = f"<script>fetch('{web.url}/framed')</script>"
    Path("jar").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tid\ts3cret\n")
    assert render(web.url, headers={"X-Key": "s3cret"}, cookies="jar", user_agent="bot/1").errors == []
    assert [item for _, item in dql.query("SELECT {li} FROM saved").rows] == ["lamp"]
    heard = {request.path: request.headers for request in web.requests + other_web.requests}
    assert (heard["/data"]["X-Key"], heard["/data"]["Cookie"]) == ("s3cret", "id=s3cret; set=1")
    assert not any("s3cret" in str(heard[path]) for path in ("/direct", "/moved.js", "/frame", "/framed"))
    assert {headers["User-Agent"] for headers in heard.values()} == {"bot/1"}


def test_links_and_routes_that_scripts_make(web):
    web.pages["/"] = """<body><script>
    document.write(`<h1>at ${location.hash}</h1><a href="#/cart"></a><a href="#top"></a><a href=/gone></a>`)</script>"""
    assert render(web.url, follow="a", keep_errors=True).kept == [web.url + "/gone"]
    assert sorted(text for _, text in dql.query("SELECT {h1} FROM saved").rows) == ["at", "at #/cart"]


def test_where_the_sandbox_cannot_run(web, monkeypatch, tmp_path):
    wrapper = tmp_path / "bin/chromium"
    wrapper.parent.mkdir()
    wrapper.write_text(
        f'#!/bin/sh\ncase "$*" in *--no-sandbox*) exec "{shutil.which("chromium")}" "$@";; esac\n'
        "echo 'No usable sandbox!' >&2; exit 1\n"
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    web.otherwise = "<h1>x"
    with pytest.raises(dql.Error, match="add --no-sandbox"):
        render(web.url)
    assert render(web.url, no_sandbox=True).saved == [web.url]


def test_a_local_page_reaches_its_api_on_another_port(web, other_web):
    web.pages["/"] = app("Loading", data=other_web.url + "/data")
    other_web.pages["/data"] = reply('"lamp"', Access_Control_Allow_Origin="*")
    assert render(web.url).errors == []
    assert [item for _, item in dql.query("SELECT {li} FROM saved").rows] == ["lamp"]
