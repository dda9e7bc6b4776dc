"""New queries in a session that has kept its pages, beside a frostwork pool: python -m benchmarks.sessions"""

from __future__ import annotations

import statistics
import sys
import time

import psutil

import dql
from benchmarks import corpora
from benchmarks.measure import prepare, side_by_side
from benchmarks.scan import PAGES, PEERS, SELECTOR

QUERIES = (
    f"SELECT doc, COUNT(*) WHERE {SELECTOR}",
    "SELECT {h1}, {title}",
    "SELECT ::meta('og:title'), {time}@datetime",
    "SELECT XPATH('//h1/text()')",
    "SELECT text, @href WHERE article h2 a",
    "SELECT ::schema('NewsArticle')->>'headline'",
    "SELECT length({body})",
)
_ROUNDS = 5


def timed(session: dql.Session, query: str) -> tuple[float, list]:
    started = time.perf_counter()
    rows = session.query(query).rows
    return time.perf_counter() - started, rows


def main() -> None:
    print(prepare())
    folder = corpora.news()
    command = [sys.executable, str(PEERS / "frostwork_pool.py"), PAGES, SELECTOR]
    [peer] = side_by_side({"peer": command}, _ROUNDS, folder).values()
    print(f"frostwork pool, counting: {peer.seconds:.2f} s")
    with dql.connect(documents=folder, use_index=False, page_cache=0) as session:
        session.query(QUERIES[0])
        parsed = {query: timed(session, query) for query in QUERIES}
    if sum(count for _, count in parsed[QUERIES[0]][1]) != sum(
        int(line.split("\t")[1]) for line in peer.output.splitlines()
    ):
        sys.exit("the frostwork pool disagrees with dql")
    with dql.connect(documents=folder, use_index=False) as session:
        first, second = (timed(session, "SELECT COUNT {p}")[0] for _ in range(2))
        print(f"first query {first:.2f} s; second, which keeps the pages, {second:.2f} s")
        for query, (before, expected) in parsed.items():
            runs = [timed(session, query) for _ in range(_ROUNDS)]
            if any(rows != expected for _, rows in runs):
                sys.exit(f"kept pages give another answer to {query}")
            seconds = statistics.median(each for each, _ in runs)
            print(
                f"  {query:48} {seconds:.2f} s, {peer.seconds / seconds:.1f}x the pool; {before:.2f} s with none kept"
            )
        print(f"workers hold {sum(each.memory_info().rss for each in psutil.Process().children()) / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
