import gzip
import io
import json
import random
from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

import dql

OPENING = b"<!DOCTYPE html><html data-sfz><meta charset=windows-1252><body hidden><div>Please wait...</div><!--"
MANIFEST = json.dumps({"originalUrl": "https://ann:s3cret@quay.example/a/", "archiveTime": "2024-03-05T10:00:00.000Z"})
FILES = {"frames/0/index.html": "<h1>Frame", "index.html": "<h1>Café</h1><a href=b>", "manifest.json": MANIFEST}


def saved(files=FILES, opening=OPENING, folder=""):
    file = io.BytesIO(opening)
    with ZipFile(file, "a", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(folder + name, content)
    return file.getvalue() + b"--></body></html>"


@pytest.mark.parametrize("options", [{}, {"engine": "lxml"}, {"jobs": 2}], ids=str)
def test_the_saved_page_is_read(site, options):
    pages = {
        "a.zip.html": saved(),
        "marked.html": saved(opening=b"\xef\xbb\xbf<html data-sfz><!--"),
        "picture.html": saved(opening=b"\x89PNG\r\n\x1a\n" + bytes(29) + b"tEXtPNG\0<html data-sfz><!--"),
        "rooted.html": saved(folder="1709632800000_7/"),
        "packed.html.gz": gzip.compress(saved()),
        "large.html": saved(FILES | {"images/0.png": random.Random(1).randbytes(100_000)}),
    }
    site(pages)
    result = dql.query("SELECT {h1}, {a}::url(href), ::fetched FROM .", **options)
    assert [row[1:] for row in result] == [("Café", "https://quay.example/a/b", datetime(2024, 3, 5, 10))] * len(pages)


def test_with_no_manifest_it_keeps_its_address_and_the_index_knows_the_page(site):
    site({"a.html": saved({"index.html": "<h1>a"}), "b.html": "<h1>b</h1><xmp><html data-sfz></xmp>"})
    with dql.connect() as session:
        assert session.index(".").documents == 2
        rows = session.query("USE . BASE 'https://x.example/'; SELECT text, ::doc-url WHERE h1").rows
    assert [row[1:] for row in rows] == [("a", "https://x.example/a.html"), ("b", "https://x.example/b.html")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (OPENING, "cut short"),
        (saved()[:-60], "cut short"),
        (saved({"manifest.json": "{}"}), "no index.html"),
        (saved(FILES | {"manifest.json": "[]"}), "manifest.json is corrupt"),
        (saved(FILES | {"sfz-pages.json": "{}"}), "name it .zip"),
        (saved({"index.html": "x" * 9000}), "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_waiting_page_never_stands_in(site, content, cause):
    site({"a.html": content, "b.html": "<p>"})
    result = dql.query("SELECT doc FROM .", max_document_size=5000)
    [error] = result.errors
    assert (len(result), "SingleFile" in error.cause, cause in error.cause) == (1, True, True)


def test_a_set_of_pages_is_read_as_a_zip(site):
    site({"a.zip": saved({"index.html": "<h1>a", "pages/2/index.html": "<h1>b", "sfz-pages.json": "{}"})})
    assert [row[1] for row in dql.query("SELECT {h1} FROM a.zip")] == ["a", "b"]
