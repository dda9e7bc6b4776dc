import base64
import gzip
import hashlib
import io
import lzma
import pickle
import shutil
import subprocess
import tracemalloc
from collections import Counter
from datetime import datetime

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import dql
from dql.sources.archives.archive import Archive
from dql.sources.document import Limits
from tests.support.archives import cached, chunked, response, revisit, tarred, warc_fields, zipped
from tests.support.commands import DQL
from tests.support.environment import need
from tests.support.web import serving

A, B = "http://a.example/a", "http://a.example/b"
MARCH, APRIL = datetime(2024, 3, 1, 12), datetime(2024, 4, 1, 12)
BODY = b"<h1>kept</h1>"
MONDAY = "Mon, 01 Jan 2024 00:00:00 GMT"


def digest(body):
    return "sha1:" + base64.b32encode(hashlib.sha1(body).digest()).decode()


def original(body=BODY, url=A, *headers, **details):
    fields = warc_fields(Record_ID=f"<urn:{digest(body)}>", Payload_Digest=digest(body))
    return response(body, url, *headers, extra=fields, **details)


def not_modified(*headers, url=A, content_type="", **fields):
    return revisit(url, *headers, status=304, content_type=content_type, profile="server-not-modified", **fields)


FIRST = original(BODY, A, 'ETag: "1"', f"Last-Modified: {MONDAY}")
AGAIN = revisit(B, Payload_Digest=digest(BODY), Truncated="length")


@pytest.fixture(scope="module", params=[1, 2], ids=["serial", "parallel"])
def session(request):
    with dql.connect(jobs=request.param) as session:
        yield session


def pages(session, documents):
    result = session.query(f"SELECT ::doc-url, {{h1}}, ::status, ::fetched FROM {documents}")
    assert not result.errors
    return [row[1:] for row in result.rows]


def wacz(**warcs):
    return zipped(
        {f"archive/{name}.warc.gz": gzip.compress(data) for name, data in warcs.items()} | {"datapackage.json": "{}"}
    )


@pytest.mark.parametrize(
    "files",
    [
        {"1.warc": FIRST + AGAIN},
        {"1.warc": AGAIN + FIRST},
        {"1.warc.gz": gzip.compress(FIRST), "2.warc.gz": gzip.compress(AGAIN)},
        {"1.warc": AGAIN, "2.warc.xz": lzma.compress(FIRST)},
        {"1.wacz": wacz(a=AGAIN, b=FIRST)},
        {"1.wacz": wacz(a=AGAIN), "2.tar": tarred({"x.css": b"", "deep.wacz": wacz(a=FIRST)})},
    ],
)
def test_the_original_may_be_anywhere_in_the_set(site, session, files):
    site({f"c/{name}": data for name, data in files.items()})
    assert sorted(pages(session, "c")) == [(A, "kept", 200, MARCH), (B, "kept", 200, APRIL)]


@pytest.mark.parametrize(
    "again",
    [
        revisit(A, Refers_To=f"<urn:{digest(BODY)}>"),
        revisit(A, Payload_Digest="SHA-1:" + hashlib.sha1(BODY).hexdigest()),
        revisit(A, Refers_To_Target_URI=f"<{A}>", Refers_To_Date="2024-03-01T12:00:00.250Z"),
        revisit(A, status=None, Payload_Digest=digest(BODY)),
        not_modified(Refers_To_Date="2024-03-01T12:00:00Z", Payload_Digest=digest(b"")),
        not_modified('ETag: W/"1"'),
        not_modified(Etag='"1"'),
        not_modified(f"Last-Modified: {MONDAY}"),
        response(b"", A, 'ETag: "1"', status=304).replace(b"2024-03", b"2024-04"),
    ],
)
def test_each_way_of_naming_an_original(site, session, again):
    newer = original(b"<h1>other", A, 'ETag: "2"').replace(b"2024-03-01", b"2024-03-02")
    site({"1.warc": original(b"", B) + FIRST + newer, "2.warc": again})
    assert pages(session, "[2.warc, 1.warc]")[0] == (A, "kept", 200, APRIL)


@pytest.mark.parametrize(
    "again",
    [
        revisit(A, Payload_Digest=digest(b"another")),
        revisit(A, Payload_Digest=digest(b"another"), Refers_To_Date="2024-03-01T12:00:00Z"),
        revisit(A, 'ETag: "1"', Refers_To="<urn:elsewhere>"),
        not_modified('ETag: "2"', f"Last-Modified: {MONDAY}"),
        not_modified('ETag: "1"', url=B),
        not_modified(Refers_To_Date="2024-03-15T12:00:00Z"),
        not_modified(),
    ],
)
def test_another_version_never_stands_in_and_the_assertion_fails(site, session, again):
    site({"c/1.warc": FIRST, "c/2.warc": again})
    assert pages(session, "c") == [(A, "kept", 200, MARCH)]
    assert "(1 unresolved revisit)" in session.query("SELECT {h1} FROM c").notes[0]
    strict, lenient = session.check("USE c; ASSERT {h1} = 'kept'; ASSERT {h1} = 'kept' SKIP ERRORS")
    assert (strict.status, strict.checked, lenient.status) == ("fail", 2, "pass")
    assert "its original was not found" in strict.failures[0].cause


def test_a_bare_304_confirms_the_last_capture_before_it_in_its_own_archive(site, session):
    old, later = (original(b"<h1>x").replace(b"2024", year) for year in (b"2023", b"2025"))
    site({"a.warc": old + FIRST + not_modified() + later})
    assert [row[1] for row in pages(session, "a.warc")] == ["x", "kept", "kept", "x"]


def test_headers_are_the_revisits_and_the_packing_is_the_originals(site, session):
    body = gzip.compress("<h1>мир".encode("koi8-r"))
    packing = ["Content-Encoding: gzip", "Transfer-Encoding: chunked"]
    first = response(chunked(body), A, *packing, content_type="text/plain", extra=warc_fields(Payload_Digest="x:1"))
    typed = {"content_type": "text/html; charset=koi8-r", "Payload_Digest": "x:1"}
    again = revisit(B, "Content-Encoding: br", "Content-Length: 999", **typed) + revisit(A, status=404, **typed)
    site({"a.warc": first + again})
    assert pages(session, "a.warc") == [(B, "мир", 200, APRIL), (A, "мир", 404, APRIL)]


def test_a_304_does_not_change_the_type(site, session):
    image = original(b"GIF89a", B, 'ETag: "1"', content_type="image/gif")
    site({"a.warc": FIRST + image + not_modified('ETag: "1"', url=B, content_type="text/html")})
    assert pages(session, "a.warc") == [(A, "kept", 200, MARCH)]


def test_a_damaged_original_makes_its_revisit_unreadable(site, session):
    site({"a.warc": original(BODY, A, "Content-Length: 999") + AGAIN})
    assert session.query("SELECT {h1} FROM a.warc").errors[1].cause == f"it is a revisit of {A}, and it is cut short"


def test_revisits_of_assets_and_redirects_cost_no_search_and_fail_nothing(site, monkeypatch):
    monkeypatch.setattr("dql.sources.archives.originals.Originals", None)
    others = revisit(B, content_type="image/png") + not_modified(url=f"{B}.css") + revisit(B, status=301)
    site({"a.warc": FIRST + others})
    with dql.connect(jobs=1) as session:
        assert session.check("ASSERT EXISTS {h1} FROM a.warc").exit_status == 0
        assert session.query("SELECT {h1} FROM a.warc").notes == [
            "passed over 3 archive entries (2 revisits, 1 redirect)"
        ]


def test_a_304_in_a_scrapy_cache_is_a_page_that_was_not_seen(site, session):
    site(cached("a", A, BODY) | cached("b", B, b"", status=304))
    assert session.check("ASSERT EXISTS {h1} FROM cache").assertions[0].failed == 1


def test_an_original_on_standard_input(site):
    site({"2.warc": AGAIN})
    done = subprocess.run([DQL, "-f", "raw", "-q", "SELECT {h1} FROM [2.warc, -]"], input=FIRST, capture_output=True)
    assert done.stdout.count(b"kept") == 2


def joined(folder, count, size):
    """Each archive revisits the next one's pages. Returns them, and how often each is opened."""
    opened = Counter()

    def body(archive, page):
        return b"<h1>%d.%d</h1>" % (archive, page) + b" " * size

    def opener(path):
        return lambda: opened.update([path.name]) or path.open("rb")

    for number in range(count):
        records = [original(body(number, page)) for page in range(20)]
        records += [revisit(B, Payload_Digest=digest(body((number + 1) % count, page))) for page in range(20)]
        (folder / str(number)).write_bytes(b"".join(records))
    archives = [Archive("a.warc", 0, opener(folder / str(number)), Limits()) for number in range(count)]
    Archive.join(archives)
    return archives, opened


def test_no_archive_is_read_more_than_three_times_and_no_bodies_pile_up(tmp_path):
    archives, opened = joined(tmp_path, 6, 200_000)
    tracemalloc.start()
    heads = [each.data[4:7] for archive in archives for each in archive.documents(Counter())]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(heads), heads[20], heads[-20]) == (240, b"1.0", b"0.0")
    assert max(opened.values()) == 3
    assert peak < 3_000_000  # Of 24 MB.


def test_archives_that_are_sent_apart_share_one_search(site):
    site({"1.warc": AGAIN, "2.warc": FIRST + AGAIN})
    archives = [Archive.at(name, name, Limits()) for name in ("1.warc", "2.warc")]
    Archive.join(archives)
    one, two = (pickle.loads(pickle.dumps(part)) for archive in archives for part in archive.portable())
    assert [each.data for each in one.documents(Counter())] == [BODY]
    assert one._crawl is two._crawl


def test_as_warcio_writes_them(site, session):
    writer = WARCWriter(file := io.BytesIO())
    headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
    first = writer.create_warc_record(A, "response", io.BytesIO(BODY), len(BODY), http_headers=headers)
    writer.write_record(first)
    stated = first.rec_headers
    for kept in (headers, None):
        writer.write_record(
            writer.create_revisit_record(B, stated["WARC-Payload-Digest"], A, stated["WARC-Date"], kept)
        )
    site({"a.warc.gz": file.getvalue()})
    assert [row[:3] for row in pages(session, "a.warc.gz")] == [(A, "kept", 200), (B, "kept", 200), (B, "kept", 200)]


def test_as_wget_writes_them(site, session):
    need(shutil.which("wget"), "wget is not installed")
    site({})
    with serving() as web:
        web.pages = {f"/{number}": f"<h1>{number}</h1><a href={(number + 1) % 7}>" for number in range(7)}
        wget = ["wget", "--no-config", "--no-proxy", "-q", "-r", "-l", "9", "-e", "robots=off", f"{web.url}/0"]
        subprocess.run([*wget, "-P", "1", "--warc-file=first", "--warc-cdx"], check=True)
        web.pages["/6"] = "<h1>new"
        subprocess.run([*wget, "-P", "2", "--warc-file=second", "--warc-dedup=first.cdx"], check=True)
    assert [row[1] for row in pages(session, "[second.warc.gz, first.warc.gz]")] == [*"012345", "new", *"0123456"]
    assert session.check("ASSERT EXISTS {h1} FROM second.warc.gz").assertions[0].failed == 6
