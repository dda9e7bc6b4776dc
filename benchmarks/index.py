"""The index on 100,000 pages: python -m benchmarks.index"""

from __future__ import annotations

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import dql
from benchmarks import corpora
from benchmarks.measure import DQL, prepare, run
from benchmarks.scan import PAGES, PEERS

# Each is asked once, so no answer can have been kept.
SELECTORS = [
    "div p a[href]",
    "section.detail > h3",
    "ul.member-list li code",
    "#navbar-top a",
    "div.copy-3 > p",
    "dl.notes dd a[title]",
    "#method-summary .col-second code",
]
REPORTED = "  {:34} {:>8} {:>16} {:>16}"


def counting(selector: str) -> str:
    return f"SELECT doc, COUNT(*) FROM {PAGES} WHERE {selector}"


def answers(folder: Path) -> None:
    print(REPORTED.format("selector", "frostwork", "whole process", "open session"))
    ratios = []
    with dql.connect() as session:
        session.query(counting("title"))
        for selector in SELECTORS:
            peer = run([sys.executable, str(PEERS / "frostwork_pool.py"), PAGES, selector], folder)
            whole = run([DQL, "-f", "raw", "-q", counting(selector)], folder)
            started = time.perf_counter()
            rows = session.query(counting(selector)).rows
            inside = time.perf_counter() - started
            if not peer.output == whole.output == "".join(f"{doc}\t{count}\n" for doc, count in rows):
                sys.exit(f"the answers for {selector} differ")
            ratios.append((peer.seconds / whole.seconds, peer.seconds / inside, whole.megabytes))
            cells = (f"{seconds:.2f} s {peer.seconds / seconds:4.1f}x" for seconds in (whole.seconds, inside))
            print(REPORTED.format(selector, f"{peer.seconds:.2f} s", *cells))
    whole_ratio, inside_ratio, megabytes = map(statistics.median, zip(*ratios, strict=True))
    print(f"  median {whole_ratio:.1f}x; {megabytes:.0f} MB")
    print(f"  median {inside_ratio:.1f}x in a session")


def main() -> None:
    print(prepare())
    os.chdir(folder := corpora.java_api_copies())
    pages = sorted(folder.glob(PAGES))
    size = sum(page.stat().st_size for page in pages)
    print(f"{len(pages):,} pages, {size / 1e6:,.0f} MB")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["DQL_CACHE_DIR"] = cache
        scan = min(run([DQL, "-f", "raw", "-q", counting(SELECTORS[0])]).seconds for _ in range(2))
        build = run([DQL, "index", "."])
        scans, share = build.seconds / scan, sum(pack.stat().st_size for pack in Path(cache).rglob("*.pack")) / size
        print(f"  build {build.seconds:.1f} s, {scans:.1f} scans of {scan:.1f} s")
        print(f"  largest process {build.megabytes:.0f} MB")
        print(f"  index {share:.1%} of the corpus")
        answers(folder)
        for page in pages[::100]:
            page.write_bytes(page.read_bytes()[:-1] + (b" " if page.read_bytes().endswith(b"\n") else b"\n"))
        refresh = run([DQL, "index", "."]).seconds
        share = refresh / build.seconds
        print(f"  refresh after 1% changed {refresh:.1f} s, {share:.1%} of a build")


if __name__ == "__main__":
    main()
