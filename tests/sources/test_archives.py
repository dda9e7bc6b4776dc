import base64
import bz2
import gzip
import json
import lzma
import random
import subprocess
import sys
import zipfile
import zlib
from collections import Counter
from datetime import datetime

import brotli
import pytest

import dql
from dql.language.errors import NoDocuments
from dql.scan.dispatch import _batches
from dql.sources.archives.archive import Archive
from dql.sources.document import Limits, Unreadable, read
from tests.support.archives import cached, chunked, har, mhtml, record, response, tarred, zipped
from tests.support.commands import DQL

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress, "br": brotli.compress}
NOON = datetime(2024, 3, 1, 12)


def page(number):
    return b"<h1>%d</h1><p>%s</p>" % (number, random.Random(number).randbytes(1500).hex().encode())


RECORDS = [response(page(number), f"http://a.example/{number}") for number in range(3)]
GZIPPED = [gzip.compress(each, mtime=0) for each in RECORDS]  # With the time in them, damage would vary by run.
MEMBERS = {f"{number}.html": page(number) for number in range(3)}
ARCHIVES = {
    "a.warc": b"".join(RECORDS),
    "a.warc.gz": b"".join(GZIPPED),
    **{f"whole.warc.{extension}": pack(b"".join(RECORDS)) for extension, pack in PACKERS.items()},
    "a.wacz": zipped({"archive/a.warc": b"".join(RECORDS), "indexes/a.idx": "x", "datapackage.json": "{}"}),
    "a.zip": zipped(MEMBERS),
    "a.tar": tarred(MEMBERS),
    **{f"a.tar.{extension}": pack(tarred(MEMBERS)) for extension, pack in PACKERS.items()},
    "a.har": har(*({"text": text.decode()} for text in MEMBERS.values())),
    "a.mhtml": mhtml(*MEMBERS.values()),
}


@pytest.fixture(scope="module", params=[1, 2], ids=["serial", "parallel"])
def session(request):
    with dql.connect(jobs=request.param) as session:
        yield session


def headings(session, documents):
    result = session.query(f"SELECT {{h1}} FROM {documents}")
    return [heading for _, heading in result.rows], [str(error) for error in result.errors]


@pytest.mark.parametrize("extension", PACKERS)
def test_compressed_pages(site, session, extension):
    packed = PACKERS[extension](page(1))
    site({f"p/a.html.{extension.upper()}": packed, f"p/b.html.{extension}": packed[:-9], f"p/c.{extension}": page(2)})
    assert headings(session, "p") == (["1", "2"], [f"cannot read p/b.html.{extension}: it is cut short"])


@pytest.mark.parametrize("extension", ["gz", "bz2", "xz", "zst"])
def test_magic_bytes_tell_what_a_name_does_not(site, session, extension):
    site({"a.html": PACKERS[extension](page(1))})
    assert headings(session, "a.html") == (["1"], [])


def test_the_size_limit_holds_however_a_page_is_stored(site):
    large = b"<h1>x</h1>" + b" " * 5000
    files = {f"p/a.html.{extension}": pack(large) for extension, pack in PACKERS.items()}
    files |= {"p/a.html": large, "p/a.zip": zipped({"a": large}), "p/a.har": har({"text": large.decode()})}
    files |= {"p/a.warc": response(large) + response(gzip.compress(large)), "p/a.tar": tarred({"a": large})}
    site(files | {"p/fits.html": large[:5000]})
    with dql.connect(max_document_size=5000) as session:
        found, errors = headings(session, "p")
    assert found == ["x"]
    assert len(errors) == len(files) + 1
    assert all("larger than the limit of 5,000 bytes" in error for error in errors)


@pytest.mark.parametrize("name", ARCHIVES)
def test_every_format_by_name_and_by_content(site, session, name):
    site({name: ARCHIVES[name], "download": ARCHIVES[name]})
    assert headings(session, name) == (["0", "1", "2"], [])
    if not name.endswith(".br"):
        assert headings(session, "download") == (["0", "1", "2"], [])


@pytest.mark.parametrize("name", ["a.warc.gz", "a.zip", "a.tar.bz2", "a.har"])
def test_an_archive_on_standard_input_serves_every_statement(name):
    command = [DQL, "--format", "raw", "-q", "SELECT {h1} FROM -; SELECT {h1} FROM -"]
    done = subprocess.run(command, input=ARCHIVES[name], capture_output=True, check=True)
    assert done.stdout.split() == [b"0", b"1", b"2"] * 2


def test_an_endless_pipe_is_refused():
    command = f"yes | {DQL} --max-document-size 2000000 -q 'SELECT doc FROM -'"
    done = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert "larger than the limit" in done.stderr


def test_an_archive_named_as_a_page_is_refused(site, session):
    site({"a.html": ARCHIVES["a.warc.gz"]})
    assert "it is an archive (WARC)" in headings(session, "a.html")[1][0]


def outcomes(path):
    for document in Archive.at(str(path), path.name, Limits()).documents(Counter()):
        try:
            yield read(document).removeprefix(b"\xef\xbb\xbf")
        except Unreadable:
            yield None


@pytest.mark.parametrize("name", ARCHIVES)
def test_no_cut_gives_a_short_page_or_goes_unreported(tmp_path, name):
    whole = ARCHIVES[name]
    for length in range(0, len(whole), 97):
        (tmp_path / name).write_bytes(whole[:length])
        found = list(outcomes(tmp_path / name))
        pages = [each for each in found if each is not None]
        assert pages == list(MEMBERS.values())[: len(pages)], length
        assert None in found or len(pages) == 3, length


@pytest.mark.parametrize("name", ARCHIVES)
def test_no_corruption_raises(tmp_path, name):
    chance = random.Random(name)
    for _ in range(150):
        damaged = bytearray(ARCHIVES[name])
        damaged[chance.choice([chance.randrange(len(damaged)), chance.randrange(-250, 250)])] ^= 1 << chance.randrange(
            8
        )
        (tmp_path / name).write_bytes(damaged)
        list(outcomes(tmp_path / name))


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz", "whole.warc.gz", "a.zip", "a.tar.gz", "a.har", "a.mhtml"])
def test_pages_before_a_cut_still_answer(site, session, name):
    site({name: ARCHIVES[name][:-900]})
    found, errors = headings(session, name)
    assert found == ["0", "1"]
    assert "cut short" in errors[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.warc", RECORDS[0] + RECORDS[1][:-500] + RECORDS[2]),
        ("a.warc.gz", GZIPPED[0] + GZIPPED[1][:-500] + GZIPPED[2]),
        ("a.zip", zipped(MEMBERS, zipfile.ZIP_STORED).replace(b"<h1>1", b"<h1>7")),
        ("a.tar", tarred(MEMBERS).replace(b"1.html", b"7.html")),
    ],
    ids=["warc", "warc.gz", "zip", "tar"],
)
def test_pages_after_damage_still_answer(site, session, name, content):
    site({name: content})
    found, errors = headings(session, name)
    # The cut gzip member unpacks to a spoilt record before it is found to be cut.
    assert (found, len(errors)) == (["0", "2"], 2 if name == "a.warc.gz" else 1)


def test_bodies_in_every_encoding(site, session):
    packers = {"gzip": gzip.compress, "br": brotli.compress, "zstd": zstd.compress, "deflate": zlib.compress}
    bodies = [(name, pack(page(1))) for name, pack in packers.items()]
    bodies += [("deflate", zlib.compress(page(1), wbits=-15)), ("gzip", page(1)), ("br", page(1))]
    headers = ["Transfer-Encoding: chunked"]
    records = [response(chunked(body), "http://a/", f"Content-Encoding: {name}", *headers) for name, body in bodies]
    site({"a.warc": b"".join(records)})
    assert headings(session, "a.warc") == (["1"] * len(bodies), [])


@pytest.mark.parametrize(
    "short",
    [
        response(chunked(page(1))[:-30], "http://a/", "Transfer-Encoding: chunked"),
        response(page(1), "http://a/", "Content-Length: 9999"),
        response(page(1), extra="WARC-Truncated: length\r\n"),
    ],
    ids=["chunks", "length", "flag"],
)
def test_a_short_body_in_a_whole_record_is_unreadable(site, session, short):
    site({"a.warc": short + RECORDS[2]})
    found, [error] = headings(session, "a.warc")
    assert found == ["2"]
    assert "short" in error


def test_a_crawl_gives_its_successful_pages_and_counts_the_rest(site, session):
    others = [response(b"x", status=301), response(b"x", status=404), response(b"x", content_type="image/png")]
    others += [response(b""), record(b"", "http://a.example/a.png", "revisit"), record(b"GET /", kind="request")]
    resource = record(page(3), "http://b.example/", "resource", "text/html")
    site({"a.warc": b"".join([response(page(1)), *others, response(page(2)), resource])})
    result = session.query("SELECT ::doc-url, ::status, ::fetched FROM a.warc")
    assert result.rows == [
        ("a.warc#http://a.example/", "http://a.example/", 200, NOON),
        ("a.warc#http://a.example/ (2)", "http://a.example/", 200, NOON),
        ("a.warc#http://b.example/", "http://b.example/", None, NOON),
    ]
    assert result.notes == [
        "passed over 5 archive entries (1 redirect, 1 error, 1 of another type, 1 with no body, 1 revisit)"
    ]


def test_kind_and_charset_reach_the_documents(tmp_path):
    path = tmp_path / "a.warc"
    path.write_bytes(response(b"<a/>", content_type='application/rss+xml; charset="koi8-r"') + response(b"<a>"))

    def described(kind):
        return [(each.kind, each.charset) for each in Archive.at(str(path), "a", Limits(), kind).documents(Counter())]

    assert described(None) == [("xml", "koi8-r"), (None, None)]
    assert described("feed") == [("feed", "koi8-r"), ("feed", None)]


def test_members(site, session):
    members = {"z/é b.html": page(1), "a.html.br": brotli.compress(page(2)), "in.tar": tarred({"./c.html": page(3)})}
    site({"a.zip": zipped(members | {"__MACOSX/z/a.html": "", ".git/HEAD": "", "s.css": ""})})
    result = session.query("USE a.zip BASE 'https://a.example/x'; SELECT {h1}, ::doc-url")
    assert result.rows == [
        ("a.zip#z/é b.html", "1", "https://a.example/x/z/%C3%A9%20b.html"),
        ("a.zip#a.html.br", "2", "https://a.example/x/a.html.br"),
        ("a.zip#in.tar#c.html", "3", "https://a.example/x/c.html"),
    ]
    assert result.notes == ["passed over 3 archive entries (2 hidden files, 1 of another type)"]


def test_har_text_is_not_decoded_again(site, session):
    text = "<meta charset=windows-1252><h1>Smörgås</h1>"
    site(
        {"a.har": har({"text": text}, {"text": base64.b64encode(text.encode("cp1252")).decode(), "encoding": "base64"})}
    )
    assert [row[1:] for row in session.query("SELECT {h1}, ::fetched FROM a.har")] == [("Smörgås", NOON)] * 2


def test_half_a_surrogate_pair_in_a_har_costs_one_character(site, session):
    site({"a.har": har({"text": "<h1>\udc00 \\ud800 \ud83d!"}, {"text": "<h1>" + "😀" * 20_000})})
    assert headings(session, "a.har") == (["\ufffd \\ud800 \ufffd!", "😀" * 20_000], [])


@pytest.mark.parametrize("gzipped", [False, True])
def test_scrapy_cache(site, session, gzipped):
    headers = b"Content-Type: text/html\r\nContent-Encoding: br"
    site(cached("a", "http://a/", brotli.compress(page(1)), headers, gzipped=gzipped))
    site(cached("b", "http://b/", b"gone", status=410, gzipped=gzipped))
    root = site(cached("c", "http://c/", page(2), gzipped=gzipped))
    (root / "cache/spider/cc" / ("c" * 40) / "response_body").unlink()
    result = session.query("SELECT {h1}, ::status, ::fetched FROM cache")
    assert result.rows == [("cache/spider#http://a/", "1", 200, NOON), ("cache/spider#http://b/", None, 410, NOON)]
    assert [str(error) for error in result.errors] == ["cannot read cache/spider#http://c/: no such file or directory"]
    assert session.query("SELECT {h1} FROM cache").notes == ["passed over 1 archive entry (1 error)"]


def test_archives_with_no_documents(site, session):
    site({"a.warc": response(b"", status=302), "b.html": page(1)})
    with pytest.raises(NoDocuments, match=r"(?s)no documents in a\.warc.*1 redirect"):
        session.query("SELECT COUNT(*) FROM a.warc WHERE h1")
    report = session.check("ASSERT EXISTS {h1} FROM a.warc; ASSERT true FROM a.warc; ASSERT true FROM b.html")
    assert [outcome.status for outcome in report.assertions] == ["error", "error", "pass"]
    assert "no documents in a.warc" in session.query("SELECT doc FROM [a.warc, b.html]").notes


def test_a_failure_in_an_archive_is_diagnosed(site, session):
    site({"a.warc": RECORDS[0] + response(b"<h2>x</h2>") + RECORDS[1]})
    [failure] = session.check("ASSERT COUNT(*) = 1 FROM a.warc WHERE h1").assertions[0].failures
    assert failure.doc == "a.warc#http://a.example/"
    assert failure.cause


def test_looking_into_a_selector_that_matches_nothing_keeps_the_count(site, session):
    site({"a.warc": RECORDS[0] + response(b"", status=302)})
    assert "passed over 1 archive entry (1 redirect)" in session.query("SELECT * FROM a.warc WHERE h2").notes


def test_engines_are_compared_on_every_page_of_an_archive(site):
    site({"a.zip": zipped({"a.html": "<p>", "b.html": "<table><tr><td>"})})
    done = subprocess.run([DQL, "engines", "a.zip", "--selector", "tbody"], capture_output=True, text=True)
    assert "a.zip#b.html" in done.stdout


def test_one_large_archive_is_dealt_out_in_order(site, session, monkeypatch):
    site({"a.warc.gz": b"".join(gzip.compress(response(page(number) * 20)) for number in range(100))})
    dealt = []
    monkeypatch.setattr(
        "dql.scan.dispatch._batches", lambda *given: (dealt.append(len(each)) or each for each in _batches(*given))
    )
    assert headings(session, "a.warc.gz") == ([str(number) for number in range(100)], [])
    assert 2 < len(dealt) < 10


def test_known_traps(data, site, session):
    traps = {trap["kind"]: trap for trap in json.loads((data / "known-traps.json").read_text(encoding="utf-8"))}
    in_warc, in_har = traps["warc-chunked-gzip"], traps["har-base64-body"]
    body = chunked(gzip.compress(in_warc["page"].encode()))
    site({"a.warc": response(body, "http://a/", "Content-Encoding: gzip", "Transfer-Encoding: chunked")})
    site({"a.har": har({"text": base64.b64encode(in_har["page"].encode()).decode(), "encoding": "base64"})})
    assert headings(session, "[a.warc, a.har]") == (in_warc["expected"] + in_har["expected"], [])


def test_real_archives(data, session):
    folder = data / "archives"
    result = session.query("SELECT {title} FROM $files", files=f"{folder}/*/*.*")
    titles = {}
    for doc, title in result.rows:
        titles.setdefault(doc.partition("#")[0].rpartition("/")[2], []).append(title)
    damaged = {str(error).partition("#")[0].rpartition("/")[2] for error in result.errors}
    # The first two state a record length that stops short of the page's end.
    assert damaged == {
        "example-trunc.warc",
        "example-wrong-chunks.warc.gz",
        "transfer_compression_none_truncated.warc.gz",
    }
    pageless = {"http2-firefox.har", "example-digest.warc", "example-space-in-target-uri.warc.gz", "post-test.warc.gz"}
    assert {path.name for path in folder.glob("*/*.*")} - {"LICENSE.txt"} == titles.keys() | damaged | pageless
    assert all(all(each) for name, each in titles.items() if name != "warcfile.warc.gz")
    assert (len(titles["clueweb-quirk.warc.gz"]), len(titles["warcfile.warc.gz"])) == (29, 16)
    assert titles["transfer_compression_brotli.warc"] == titles["transfer_compression_none.warc"] == ["Simple page"]
    assert titles["hn.mhtml"] == ["Hacker News"]
