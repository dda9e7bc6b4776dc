"""The corpora that benchmarks read. Those that must be unpacked are built once, in a scratch folder."""

from __future__ import annotations

import gzip
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

DATA = Path(os.environ.get("DQL_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
SCRATCH = Path(tempfile.gettempdir()) / "dql-benchmarks"
JAVA_API = Path("/usr/share/doc/openjdk-17-jre-headless/api")


def built(name: str, build: Callable[[Path], None]) -> Path:
    folder = SCRATCH / name
    if not folder.exists():
        SCRATCH.mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=SCRATCH))
        build(draft)
        draft.rename(folder)
    return folder


def news(copies: int = 20) -> Path:
    """The news pages, `copies` times over: 20 make 600 MB. Copies past 20 are hard links."""
    pages = sorted((DATA / "news" / "pages").glob("*.gz"))
    if not pages:
        sys.exit(f"no news pages under {DATA}; set DQL_DATA")

    def build(folder: Path) -> None:
        for page in pages:
            content = gzip.decompress(page.read_bytes())
            for copy in range(copies):
                target = folder / f"{copy:03}" / page.stem
                target.parent.mkdir(exist_ok=True)
                if copy < 20:
                    target.write_bytes(content)
                else:
                    target.hardlink_to(folder / f"{copy % 20:03}" / page.stem)

    return built(f"news-{copies}", build)


def small_pages(count: int) -> Path:
    """Each has five links."""

    def build(folder: Path) -> None:
        for number in range(count):
            (part := folder / f"{number // 1000:03}").mkdir(exist_ok=True)
            links = "".join(f'<li><a href="/{number}/{item}">Item {item} of page {number}</a>' for item in range(5))
            (part / f"{number}.html").write_text(f"<!DOCTYPE html><title>Page {number}</title><ul>{links}</ul>")

    return built(f"small-{count}", build)


def java_api() -> Path:
    if not JAVA_API.exists():
        sys.exit("install Debian's openjdk-17-doc")
    return JAVA_API


def java_api_copies(copies: int = 10) -> Path:
    """The Java API pages, `copies` times over. A class and a link of its own make each copy's pages distinct."""
    source = java_api()

    def build(folder: Path) -> None:
        for number, page in enumerate(sorted(source.glob("**/*.html"))):
            content = page.read_bytes()
            for copy in range(copies):
                target = folder / str(copy) / page.relative_to(source)
                target.parent.mkdir(parents=True, exist_ok=True)
                mark = f'<div class="copy-{copy}" id="page-{copy}-{number}"><p><a href="#">{copy}</a></p></div></body>'
                target.write_bytes(content.replace(b"</body>", mark.encode()))

    return built(f"java-{copies}", build)
