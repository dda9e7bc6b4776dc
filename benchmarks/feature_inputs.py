"""The news pages in each form that DQL reads, for benchmarks.features. Each form is made when first needed."""

from __future__ import annotations

import csv
import gzip
import hashlib
import importlib
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks import corpora
from benchmarks.peers.sources import UNPACKERS
from tests.support import archives

_QUICK_LEVELS = {"br": {"quality": 4}, "xz": {"preset": 1}}
_SCRIPTS = {
    "checks.dql": "ASSERT COUNT(*) = 1 WHERE h1;\nASSERT href IS NOT NULL WHERE a;\nASSERT EXISTS {title};\n",
    "long.dql": "select {h1} as title, all {a}@href as links from pages where article limit 10;\n" * 200,
    "spider.py": "def parse(response):\n    yield {'title': response.css('h1::text').get(),"
    " 'links': response.xpath('//p/a/@href').getall()}\n",
}


def folder_with(form: str, copies: int) -> Path:
    """A folder that holds `pages`, the scripts that commands take, and that form of the pages."""

    def build(folder: Path) -> None:
        (folder / "pages").symlink_to(corpora.news(copies))

    folder = corpora.built(f"features-{copies}", build)
    for name, script in _SCRIPTS.items():
        (folder / name).write_text(script)
    if not (folder / form).exists():
        source = folder / "pages"
        pages = {str(path.relative_to(source)): path.read_bytes() for path in sorted(source.glob("*/*"))}
        (folder / form).symlink_to(corpora.built(f"features-{copies}-{form}", partial(_make, form, pages)) / form)
    return folder


def _make(form: str, pages: dict[str, bytes], folder: Path) -> None:
    if form.startswith("crawl."):
        _write_table(folder / form, pages)
        return
    for name, content in _files(form, pages).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _files(form: str, pages: dict[str, bytes]) -> dict[str, bytes]:
    if form in UNPACKERS:
        pack = partial(importlib.import_module(UNPACKERS[form]).compress, **_QUICK_LEVELS.get(form, {}))
        return {f"{form}/{name}.{form}": pack(page) for name, page in pages.items()}
    if form == "mhtml":
        return {f"mhtml/{name}.mhtml": archives.mhtml(page) for name, page in pages.items()}
    if form in ("xml", "feeds"):
        return {f"{form}/{name}.xml": _as_feed(page) for name, page in pages.items()}
    if form == "cache":
        files = {}
        for name, page in pages.items():
            key = hashlib.sha1(name.encode()).hexdigest()
            for path, content in archives.cached("0", f"http://a.example/{name}", page).items():
                files[f"cache/spider/{key[:2]}/{key}/{Path(path).name}"] = content
        return files
    records = (archives.response(page, f"http://a.example/{name}") for name, page in pages.items())
    makers = {
        "site.zip": lambda: archives.zipped(pages),
        "site.tar": lambda: archives.tarred(pages),
        "site.tgz": lambda: gzip.compress(archives.tarred(pages), 6),
        "site.warc": lambda: b"".join(records),
        "site.warc.gz": lambda: b"".join(gzip.compress(each, 6) for each in records),
        "site.wacz": lambda: archives.zipped({"archive/data.warc.gz": makers["site.warc.gz"]()}, 0),
        "site.har": lambda: archives.har(*({"text": page.decode(errors="replace")} for page in pages.values())),
    }
    return {form: makers[form]()}


def _as_feed(page: bytes) -> bytes:
    """An entry for each paragraph."""
    from selectolax.lexbor import LexborHTMLParser

    texts = ("".join(filter(str.isprintable, each.html or "")) for each in LexborHTMLParser(page).css("p"))
    items = "".join(
        f"<item><title>{n}</title><description>{escape(each)}</description></item>" for n, each in enumerate(texts)
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>{items}</channel></rss>'.encode()


def _write_table(path: Path, pages: dict[str, bytes]) -> None:
    # The comment makes each page distinct, or a table would keep it only once.
    rows = [
        {"url": f"http://a.example/{name}", "html": f"{page.decode(errors='replace')}<!-- {name} -->"}
        for name, page in pages.items()
    ]
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    elif path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    else:
        import duckdb
        import pyarrow.parquet

        table = pyarrow.Table.from_pylist(rows)
        if path.suffix == ".parquet":
            pyarrow.parquet.write_table(table, path, row_group_size=100)
        else:
            with duckdb.connect(path) as connection:
                connection.register("given", table)
                connection.execute("CREATE TABLE crawl AS FROM given")


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[list[str]]:
    """The addresses of its pages, on a server in this process."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        paths = sorted((folder / "pages").glob("*/*"))
        try:
            yield [f"http://127.0.0.1:{server.server_port}/{path.relative_to(folder)}" for path in paths]
        finally:
            server.shutdown()
