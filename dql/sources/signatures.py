"""What a name or some first bytes say that a file is."""

from __future__ import annotations

import io
import re
from contextlib import suppress

from dql.sources.compression import coding_shown, codings_named, unpacking

HEAD = 4096  # Enough first bytes to tell, but for those that give nothing until a block ends.
_BLOCKS = {"bzip2": 1 << 20, "zstd": 128 << 10}
TABLES = {
    **dict.fromkeys(["csv", "tsv"], "a CSV file"),
    **dict.fromkeys(["jsonl", "ndjson", "jl", "jsonlines"], "a JSON Lines file"),
    **dict.fromkeys(["parquet", "pq"], "a Parquet file"),
    **dict.fromkeys(["arrow", "feather"], "an Arrow file"),
    **dict.fromkeys(["sqlite", "sqlite3"], "a SQLite database"),
    **dict.fromkeys(["duckdb", "ddb"], "a DuckDB database"),
    "db": "a database",
    "json": "a JSON file",
}
ROW_FORMATS = (TABLES["parquet"], TABLES["jsonl"], TABLES["csv"])  # What PAGES(…) reads.
_NO_DOCUMENT = frozenset(
    """
    apng avif bmp gif heic ico jpeg jpg png psd svg tif tiff webp  eot otf ttf woff woff2
    aac avi flac m3u8 m4a m4v mkv mov mp3 mp4 mpeg ogg ogv opus swf vtt wav webm
    cjs css download js jsx less map mjs scss ts tsx wasm webmanifest
    cdx cdxj cfg db-journal db-shm db-wal dql idx ini inv ipynb lock log pickle sql toml wal yaml yml
    doc docx epub md odt pdf ppt pptx rst rtf txt xls xlsx
    7z apk bak bin class deb dll dmg exe iso jar py pyc rar sh so swp tmp whl
    """.split()
).union(TABLES)
PAGE_EXTENSIONS = frozenset("html htm xhtml shtml xml rss atom php asp aspx jsp".split())
_ARCHIVES = {
    **dict.fromkeys(["tar", "tgz", "tbz", "tbz2", "txz", "tzst"], "tar"),
    **dict.fromkeys(["zip", "wacz"], "zip"),
    **dict.fromkeys(["mhtml", "mht"], "MHTML"),
    "warc": "WARC",
    "har": "HAR",
}
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst|br)$")
_SIGNATURE = re.compile(
    rb"(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<WARC>WARC/\d+\.\d+\r?\n)|(?P<tar>(?s:.{257})ustar(?:\0|  \0))"
    rb'|(?P<HAR>(?:\xef\xbb\xbf)?\s*\{\s*"log"\s*:)'
    rb"|(?P<MHTML>(?:\xef\xbb\xbf)?(?:[\w-]+:.*\n|[ \t].*\n)*?(?i:content-type:\s*multipart/related))"
    rb"|(?P<ARC>filedesc://)|(?P<RAR>Rar!\x1a\x07)|(?P<sevenzip>7z\xbc\xaf\x27\x1c)"
)
# It may double as a PNG, whose first chunk of text then holds the tag.
_SINGLEFILE = re.compile(
    rb"(?:(?:\xef\xbb\xbf)?+\s*+(?i:<!doctype[^>]*+>)?+\s*+|\x89PNG(?s:.{0,100}?))<html data-sfz[ >]"
)
_BINARY = re.compile(rb"[\0-\x08\x0e-\x1a\x1c-\x1f]")


def extension_of(name: str) -> str:
    """What a name says the file is: `style.css?v=3` is css, and `show.php?file=a.png` is php."""
    if name.endswith(".html"):
        return "html"
    _, dot, extension = _COMPRESSED.sub("", name.lower().partition("?")[0]).rpartition(".")
    return extension if dot else ""


def names_an_asset(name: str) -> bool:
    return extension_of(name) in _NO_DOCUMENT


def looks_like_markup(head: bytes) -> bool:
    return head.startswith((b"\xff\xfe", b"\xfe\xff")) or (b"<" in head and not _BINARY.search(head))


def is_binary(head: bytes) -> bool:
    """Text may hold a stray control character. In compressed data they are one byte in ten."""
    return len(_BINARY.findall(head)) * 50 > len(head)


def format_shown(head: bytes) -> str | None:
    """The archive format that these unpacked bytes begin."""
    found = _SIGNATURE.match(head)
    return found.lastgroup.replace("seven", "7-") if found and found.lastgroup else None


def is_singlefile_zip(data: bytes) -> bool:
    """Whether this is SingleFile's self-extracting zip, which begins as a page does."""
    return _SINGLEFILE.match(data) is not None


def coding_of(name: str, head: bytes) -> str | None:
    return coding_shown(head) or ("br" if codings_named(name) == ("br",) and not format_shown(head) else None)


def unpacked_head(name: str, first_bytes: bytes) -> bytes:
    """Empty where they are compressed, and too few or too damaged to give anything."""
    if not (coding := coding_of(name, first_bytes)):
        return first_bytes[:HEAD]
    with suppress(OSError, EOFError):
        return unpacking(io.BytesIO(first_bytes), coding).peek(HEAD)[:HEAD]
    return b""


def first_bytes_of(path: str) -> bytes:
    """Enough of a file to tell what it is. Empty if it cannot be opened, which reading it will report."""
    try:
        with open(path, "rb", buffering=0) as file:
            head = file.read(HEAD)
            return head + file.read(_BLOCKS.get(coding_shown(head) or "", 0))
    except OSError:
        return b""


def archive_format(name: str, first_bytes: bytes) -> str | None:
    """The bytes decide, and the name where they are damaged."""
    return format_shown(unpacked_head(name, first_bytes)) or _ARCHIVES.get(extension_of(name))


def is_archive(name: str, first_bytes: bytes) -> bool:
    return archive_format(name, first_bytes) is not None


def is_archive_file(name: str, path: str) -> bool:
    """Opens only a file whose name does not tell, as listing pages must stay cheap."""
    extension = extension_of(name)
    if extension in PAGE_EXTENSIONS or extension in _ARCHIVES:
        return extension in _ARCHIVES
    return is_archive(name, first_bytes_of(path))
