import gzip
import os
import sys
import threading
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import brotli
import pytest
from s3fs import S3FileSystem

import dql
from tests.support.commands import dql as command
from tests.support.commands import eventually
from tests.support.web import reply


@pytest.fixture
def bucket(web, monkeypatch):
    """The objects of s3://pages, on as much of S3 as reading needs."""
    objects = {}  # Bytes, or a pair of them and headers.

    def stored(key):
        data, headers = objects[key] if isinstance(objects[key], tuple) else (objects[key], {})
        return data, {"content_type": "binary/octet-stream", "ETag": '"1"'} | headers

    def listing(prefix="", delimiter="", after=""):
        found = {}
        for key in sorted(key for key in objects if key.startswith(prefix)):
            if delimiter and "/" in key[len(prefix) :]:
                key = key[: key.index("/", len(prefix)) + 1]
                found[key] = f"<CommonPrefixes><Prefix>{key}</Prefix></CommonPrefixes>"
            else:
                found[key] = f"<Contents><Key>{key}</Key><Size>{len(stored(key)[0])}</Size></Contents>"
        keys = [key for key in found if key > after]
        more = (
            f"<IsTruncated>true</IsTruncated><NextContinuationToken>{keys[2]}</NextContinuationToken>"
            if keys[3:]
            else ""
        )
        return f"<ListBucketResult>{more}{''.join(found[key] for key in keys[:3])}</ListBucketResult>"

    def answer(request):
        address = urlsplit(request.path)
        key, query = unquote(address.path).removeprefix("/pages").lstrip("/"), dict(parse_qsl(address.query))
        if key in objects:
            data, headers = stored(key)
            return reply(data[int(request.headers.get("Range", "bytes=0-")[6:-1]) :], **headers)(request)
        if key:
            return reply(status=404)(request)
        return reply(listing(*(query.get(each, "") for each in ("prefix", "delimiter", "continuation-token"))))(request)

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


@pytest.mark.parametrize(
    ("pattern", "keys"),
    [
        ("w", ["w/a::b", "w/blog", "w/blog/", "w/blog/post.html", "w/marked/c.html", "w/x[1].html"]),
        ("w/blog", ["w/blog"]),
        ("w/blog/", ["w/blog/", "w/blog/post.html"]),
        ("w/marked", ["w/marked/c.html"]),
        ("w/*", ["w/a::b", "w/blog", "w/x[1].html"]),
        ("w/b*/", ["w/blog/", "w/blog/post.html"]),
        ("w/**/*.html", ["w/blog/", "w/blog/post.html", "w/marked/c.html", "w/x[1].html"]),
        ("w/a::b", ["w/a::b"]),
        ("w/a::*", ["w/a::b"]),
        ("w/x[1].html", ["w/x[1].html"]),
    ],
)
def test_keys_that_no_file_could_have(bucket, pattern, keys):
    names = ["w/blog", "w/blog/", "w/blog/post.html", "w/blogs.css", "w/a::b", "w/marked/c.html", "w/x[1].html", "www"]
    bucket |= {name: f"<h1>{name}".encode() for name in names}
    bucket |= dict.fromkeys(["w/", "w/marked", "w/marked/", "w/marked_$folder$"], b"")
    result = dql.query("SELECT {h1} FROM $keys", keys=f"s3://pages/{pattern}")
    assert (result.rows, result.errors) == ([(f"s3://pages/{key}", key) for key in keys], [])


def test_an_object_is_judged_by_its_headers(bucket):
    page = "<h1>мир</h1>".encode("koi8-r")
    typed = {"content_type": "text/html; charset=koi8-r"}
    bucket |= {
        "h/1": (page, typed),
        "h/2.html": (brotli.compress(page), typed | {"Content_Encoding": "br"}),
        "h/3.html.br": (brotli.compress(page), typed),
        "h/4.html.gz": (gzip.compress(page), typed | {"Content_Encoding": "gzip,aws-chunked"}),
        "h/5": ("<r><H1>no</H1><h1>мир</h1></r>".encode(), {"content_type": "application/xml"}),
        "h/cut": (gzip.compress(page)[:-9], typed | {"Content_Encoding": "gzip"}),
        "h/data": (b'{"a": "<h1>json"}', {"content_type": "application/json"}),
        "h/image": b"\x89PNG\0\0<",
    }
    result = dql.query("SELECT {h1} FROM s3://pages/h/")
    assert [heading for _, heading in result.rows] == ["мир"] * 5
    assert [error.cause for error in result.errors] == [
        "it is cut short",
        "it is application/json, not HTML or XML",
        "it is binary/octet-stream, not HTML or XML",
    ]
    assert dql.query("SELECT {h1} FROM HTML(s3://pages/h/data)").rows[0][1] == 'json"}'


@pytest.mark.parametrize("drops", [1, 9])
def test_a_dropped_download_is_taken_up_again_or_reported(bucket, web, drops):
    whole = bucket["long.html"] = b"<p>x" * 1000
    answer, left = web.otherwise, iter(range(drops))

    def dropping(request):
        if request.command == "HEAD" or next(left, None) is None:
            return answer(request)
        rest = whole[int(request.headers.get("Range", "bytes=0-")[6:-1]) :]
        return reply(rest[:99], Content_Length=len(rest), ETag='"1"')(request)

    web.otherwise = dropping
    result = dql.query("SELECT COUNT(*) FROM s3://pages/long.html WHERE p")
    assert ([row[-1] for row in result.rows], len(result.errors)) == (([1000], 0) if drops == 1 else ([], 1))


def test_the_error_for_no_credentials_says_how_to_read_a_public_bucket(bucket, web, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    query = ("-f", "raw", "-q", "SELECT {h1} FROM s3://pages/site/")
    assert "FSSPEC_S3_ANON=true for a public bucket" in command(*query).stderr
    monkeypatch.setenv("FSSPEC_S3_ANON", "true")
    assert "site/deep/c" in command(*query).stdout
    assert not any("Authorization" in request.headers for request in web.requests)
