"""Counting in a .warc.gz, against FastWARC feeding a selectolax pool: python -m benchmarks.warc [--copies N]"""

from __future__ import annotations

import argparse
import gzip
import sys
from pathlib import Path

from benchmarks import corpora
from benchmarks.measure import DQL, prepare, side_by_side
from benchmarks.scan import PEERS, SELECTOR

NAME = "news.warc.gz"


def crawl(copies: int) -> Path:
    """A folder with the news pages in one WARC. Each record is compressed by itself, as crawlers do."""

    def build(folder: Path) -> None:
        records = []
        for page in sorted(corpora.news(copies=1).glob("*/*")):
            records.append((page.name, b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + page.read_bytes()))
        with (folder / NAME).open("wb") as file:
            for copy in range(copies):
                for name, block in records:
                    head = (
                        f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://news.example/{copy}/{name}\r\n"
                        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
                    )
                    file.write(gzip.compress(head.encode() + block + b"\r\n\r\n", 6))

    return corpora.built(f"warc-{copies}", build)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=20, help="of the news pages; 20 make 600 MB")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(prepare())
    commands = {
        "dql": [DQL, "--no-index", "--format", "raw", "-q", f"SELECT doc, COUNT(*) FROM {NAME} WHERE {SELECTOR}"],
        "peer": [sys.executable, str(PEERS / "fastwarc_pool.py"), NAME, SELECTOR],
    }
    ours, theirs = side_by_side(commands, options.rounds, crawl(options.copies)).values()
    counts = [line.removeprefix(f"{NAME}#") for line in ours.output.splitlines()]
    if sorted(counts) != sorted(theirs.output.splitlines()):
        sys.exit("FastWARC and selectolax disagree with dql")
    ratio = theirs.seconds / ours.seconds
    print(f"{len(counts):,} pages: dql {ours.seconds:.2f} s, FastWARC and a selectolax pool {theirs.seconds:.2f} s")
    print(f"{ratio:.2f}x dql's time")


if __name__ == "__main__":
    main()
