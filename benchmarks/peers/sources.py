"""How a user's script gets pages out of each kind of source."""

import glob
import importlib
import json
import os
import sys

UNPACKERS = {"gz": "gzip", "bz2": "bz2", "xz": "lzma", "zst": "backports.zstd", "br": "brotli"}


def listed(source):
    """A path or an address for each page that a worker can get by itself, else a tuple of its content."""
    if source.startswith("http"):
        yield from source.split()
    elif source == "cache":
        yield from sorted(glob.glob("cache/*/*/*/response_body"))
    elif os.path.isdir(source):
        yield from sorted(glob.glob(f"{source}/**/*.*", recursive=True))
    else:
        yield from ((page,) for page in _contained(source))


def read(item):
    if isinstance(item, tuple):
        return item[0]
    if item.startswith("http"):
        from urllib.request import urlopen

        with urlopen(item) as response:
            return response.read()
    with open(item, "rb") as file:
        content = file.read()
    if item.endswith(".mhtml"):
        import email

        return email.message_from_bytes(content).get_payload(0).get_payload(decode=True)
    unpacker = UNPACKERS.get(item.rpartition(".")[2])
    return importlib.import_module(unpacker).decompress(content) if unpacker else content


def _contained(path):
    if path.endswith((".zip", ".wacz")):
        import zipfile

        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                yield from _responses(archive.open(name)) if ".warc" in name else [archive.read(name)]
    elif path.endswith((".tar", ".tgz")):
        import tarfile

        with tarfile.open(path, "r|*") as archive:
            yield from (archive.extractfile(member).read() for member in archive)
    elif path.endswith(".parquet"):
        from pyarrow.parquet import ParquetFile

        for batch in ParquetFile(path).iter_batches(64, columns=["html"]):
            yield from batch["html"].to_pylist()
    elif path.endswith(".duckdb"):
        import duckdb

        yield from (page for (page,) in duckdb.connect(path, read_only=True).sql("SELECT html FROM crawl").fetchall())
    elif ".warc" in path:
        with open(path, "rb") as file:
            yield from _responses(file)
    else:
        with open(path, encoding="utf-8", newline="") as file:
            yield from _in_text(path, file)


def _responses(file):
    from warcio import ArchiveIterator

    return (record.content_stream().read() for record in ArchiveIterator(file))


def _in_text(path, file):
    if path.endswith(".har"):
        return (entry["response"]["content"]["text"] for entry in json.load(file)["log"]["entries"])
    if path.endswith(".jsonl"):
        return (json.loads(line)["html"] for line in file)
    import csv

    csv.field_size_limit(sys.maxsize)
    return (row["html"] for row in csv.DictReader(file))
