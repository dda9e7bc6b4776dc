"""That a gzip bomb is refused and a large WARC streams, under a memory cap: python -m benchmarks.limits"""

from __future__ import annotations

import gzip
import resource
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from benchmarks import corpora
from benchmarks.measure import DQL, Run, prepare, run

GB = 10**9
CAP = 2 * GB


def write_bomb(path: Path, size: int) -> None:
    piece = 10**7
    with gzip.open(path, "wb", compresslevel=1) as file:
        for _ in range(size // piece):
            file.write(b" " * piece)


def write_warc(path: Path, size: int) -> int:
    """Returns how many pages it holds."""
    pages = cycle(sorted(corpora.news(copies=1).glob("*/*")))
    count = 0
    with path.open("wb") as file:
        while file.tell() < size:
            block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + next(pages).read_bytes()
            head = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://news.example/{count}\r\n"
            file.write(f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n")
            count += 1
    return count


def count_pages(path: Path, status: int) -> Run:
    query = f"SELECT COUNT(*) FROM {path.name} WHERE html:root GROUP BY ()"
    return run(["sh", "-c", 'exec "$@" 2>&1', "sh", DQL, "--format", "raw", "-q", query], path.parent, (status,))


def main() -> None:
    print(prepare())
    # Each process inherits it. RLIMIT_AS would also count address space that DuckDB reserves and never uses.
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    with tempfile.TemporaryDirectory() as folder:
        write_bomb(bomb := Path(folder, "bomb.html.gz"), 4 * GB)
        refusal = count_pages(bomb, 2)
        if "larger than the limit" not in refusal.output:
            sys.exit(f"the gzip was not refused for its size: {refusal.output}")
        print(f"4 GB gzip refused in {refusal.seconds:.2f} s with {refusal.megabytes:.0f} MB")
        peaks = []
        for size in (GB // 5, 2 * GB):
            pages = write_warc(warc := Path(folder, "crawl.warc"), size)
            scan = count_pages(warc, 0)
            if scan.output.split()[-1] != str(pages):
                sys.exit(f"the WARC holds {pages} pages, but the query gave: {scan.output}")
            print(f"{size / GB:.1f} GB WARC, {pages:,} pages: {scan.seconds:.1f} s with {scan.megabytes:.0f} MB")
            peaks.append(scan.megabytes)
    print(f"{peaks[1] / peaks[0]:.2f}x the memory")


if __name__ == "__main__":
    main()
