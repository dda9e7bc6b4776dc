"""A URL's user and password are neither shown nor saved."""

from pathlib import Path

import pytest

import dql
from dql.util.credentials import masked, public
from tests.support import commands
from tests.support.shop import products


@pytest.mark.parametrize("secret", ["ann:s3cret", "t0ken", "ann@corp:s3cret", "ann:s3/cr#et", "ann:s3 cret", "a:1:b"])
def test_each_form_is_found(secret):
    assert public(f"https://{secret}@host:80/a") == "https://host:80/a"
    assert masked(f"USE 'https://{secret}@host:80/a';") == f"USE 'https://{'*' * len(secret)}@host:80/a';"


@pytest.mark.parametrize(
    "text",
    [
        "https://host:8080/@ann",
        'SELECT {a[href="http://host"]}@title, {a[href="http://host:80"]:first}@title',
        "SELECT XPATH('//a[@href=\"http://host\"][@id]') FROM http://host:80 WHERE a AND @href > ''",
        "cannot read http://host: ask ann@host",
    ],
)
def test_other_at_signs_stay(text):
    assert masked(text) == text


def test_a_container_is_no_user():
    assert public("abfs://pages@account.example/a") == "abfs://pages@account.example/a"
    assert public("s3://key:s3/cret@bucket/a") == "s3://bucket/a"


@pytest.mark.parametrize("command", ["learn", "suggest", "untemplate", "untemplate -o types"])
def test_scripts_name_the_urls_without_them(web, command):
    web.pages = {f"/{name}": page for name, page in products(6).items()}
    urls = [web.url.replace("//", "//ann:s3cret@") + path for path in web.pages]
    labels = ["--page", urls[0], "--field", "name=Lamp A"] * (command == "learn")
    done = commands.dql(*command.split(), *urls, *labels)
    assert done.returncode == 0, done.stderr
    script = done.stdout + "".join(path.read_text() for path in Path().glob("types/*"))
    assert f"USE [\n    {web.url}/p000.html,\n" in script
    assert "s3cret" not in script + done.stderr
    assert all(request.headers["Authorization"] for request in web.requests)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-q", "SELECT * FROM pages URL"],
        ["-q", "SELECT * FROM 'URL' 'URL'"],
        ["-q", "SELECT * FROM 'URL"],
        ["-q", "SELECT 'URL'::nonsense FROM URL"],
        ["-q", "EXPLAIN SELECT * FROM URL"],
        ["-q", "SELECT * FROM no-such-store+URL"],
        ["URL"],
        ["a", "URL"],
        ["check", "URL"],
        ["index", "URL"],
        ["ui", "URL"],
        ["drift", "URL", "URL", "-s", "h1"],
    ],
    ids=" ".join,
)
def test_messages_hide_them(web, arguments):
    url = web.url.replace("//", "//ann:s3cret@") + "/a"
    done = commands.dql(*(each.replace("URL", url) for each in arguments))
    assert done.stdout + done.stderr
    assert "s3cr" not in done.stdout + done.stderr


def test_base_gives_addresses_without_them(site):
    site({"p/a.html": "<a href=b>"})
    script = "USE {} BASE 'https://ann:s3cret@shop.example/'; SELECT ::doc-url, {{a}}::url(href)"
    assert dql.query(script.format("p")).rows == [("p/a.html", "https://shop.example/a.html", "https://shop.example/b")]
    piped = commands.dql("-f", "raw", "-q", script.format("-"), stdin="<a href=b>")
    assert piped.stdout == "https://shop.example/\thttps://shop.example/b\n"
