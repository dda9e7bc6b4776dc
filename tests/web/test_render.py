import os
import shutil

import pytest

import dql
from tests.support import commands
from tests.support.environment import need
from tests.support.web import redirect, reply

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
