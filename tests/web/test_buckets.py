import os
import sys
import threading
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from s3fs import S3FileSystem

import dql
from tests.support.commands import eventually
from tests.support.web import reply


@pytest.fixture
def bucket(web, monkeypatch):
    """The objects of s3://pages, on as much of S3 as reading needs."""
    objects = {}

    def answer(request):
        address = urlsplit(request.path)
        key, query = unquote(address.path).removeprefix("/pages").lstrip("/"), parse_qs(address.query)
        if key in objects:
            first, _, last = request.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")
            return reply(objects[key][int(first) : int(last) + 1 if last else None], ETag='"1"')(request)
        if key:
            return reply(status=404)(request)
        keys = [name for name in objects if name.startswith(query.get("prefix", [""])[0])]
        listed = "".join(f"<Contents><Key>{name}</Key><Size>{len(objects[name])}</Size></Contents>" for name in keys)
        return reply(f"<ListBucketResult><KeyCount>{len(keys)}</KeyCount>{listed}</ListBucketResult>")(request)

    web.otherwise = answer
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {"ENDPOINT_URL": web.url, "EC2_METADATA_DISABLED": "true", "DEFAULT_REGION": "us-east-1"}
    settings |= {"ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": "dummy"}
    for name, value in (settings | {"CONFIG_FILE": os.devnull, "SHARED_CREDENTIALS_FILE": os.devnull}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    S3FileSystem.clear_instance_cache()
    names = ["site/a.html", "site/b.txt", "site/deep/c", "site/.hidden/d.html", "site/e.png"]
    objects.update({name: f"<h1>{name}".encode() for name in names})
    return objects


@pytest.mark.parametrize(
    ("pattern", "keys"),
    [
        ("site", ["site/a.html", "site/deep/c"]),
        ("site/*", ["site/a.html"]),
        ("**/*.txt", ["site/b.txt"]),
        ("site/e.png", ["site/e.png"]),
    ],
)
def test_objects_are_found_as_files_are(bucket, pattern, keys):
    assert dql.query(f"SELECT {{h1}} FROM s3://pages/{pattern}").rows == [(f"s3://pages/{key}", key) for key in keys]


def test_an_archive_in_a_bucket(bucket, web):
    web.pages["/page"] = "<h1>crawled"
    dql.fetch(web.url + "/page", "crawl.warc.gz", ignore_robots=True)
    bucket["crawls/1.warc.gz"] = Path("crawl.warc.gz").read_bytes()
    rows = dql.query("SELECT {h1} FROM s3://pages/crawls", max_document_size=200).rows
    assert rows == [(f"s3://pages/crawls/1.warc.gz#{web.url}/page", "crawled")]


def test_what_is_left_out_is_said(bucket):
    bucket["site/large.html"] = b" " * 2000
    result = dql.query("SELECT {h1} FROM [s3://pages/site/*, s3://pages/gone.html]", max_document_size=1000)
    assert [error.cause[:18] for error in result.errors] == ["it is larger than ", "no such object"]
    assert "2 files that are no documents" in result.notes[0]
    with pytest.raises(dql.QueryError, match="no documents in s3://pages/x"):
        dql.query("SELECT {h1} FROM s3://pages/x*")


def test_a_silent_store_meets_the_deadline(bucket, web):
    released = threading.Event()
    web.otherwise = lambda request: (released.wait(30), reply(status=403)(request))
    assert "--timeout" in dql.query("SELECT {h1} FROM s3://pages/site", timeout=0.3).errors[0].cause
    eventually(lambda: web.paths)  # The abandoned call must have read its settings before they go.
    released.set()


def test_a_missing_driver_is_named(bucket, monkeypatch):
    with pytest.raises(dql.QueryError, match="no way to read htps://"):
        dql.query("SELECT {h1} FROM htps://pages")
    monkeypatch.setitem(sys.modules, "fsspec", None)
    with pytest.raises(dql.QueryError, match=r"s3 extra"):
        dql.query("SELECT {h1} FROM s3://pages")
