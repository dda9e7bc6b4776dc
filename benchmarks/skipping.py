"""Counting a rare id, which few pages need be parsed for: python -m benchmarks.skipping [--copies N]"""

from __future__ import annotations

import argparse
import re
import statistics
import sys
from collections import Counter
from pathlib import Path

from benchmarks import corpora
from benchmarks.measure import DQL, prepare, side_by_side
from benchmarks.scan import PAGES, PEERS


def rare_ids(pages: list[Path], count: int) -> list[str]:
    """Spread evenly over the ids that just one of the pages has."""
    ids = (set(re.findall(rb'<\w+ id="([a-z][\w-]+)"', page.read_bytes())) for page in pages)
    rare = sorted(name for name, found in Counter(name for each in ids for name in each).items() if found == 1)
    return [rare[(2 * number + 1) * len(rare) // (2 * count)].decode() for number in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=100, help="of the news pages; 100 make 3 GB")
    parser.add_argument("--ids", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(prepare())
    folder = corpora.news(options.copies)
    pages = sorted((folder / "000").iterdir())
    size = options.copies * sum(page.stat().st_size for page in pages)
    print(f"{options.copies * len(pages):,} pages, {size / 1e6:,.0f} MB")
    ratios = []
    for name in rare_ids(pages, options.ids):
        peer = [sys.executable, str(PEERS / "frostwork_pool.py"), PAGES, f"#{name}"]
        own = [DQL, "--no-index", "--format", "raw", "-q", f"SELECT doc, COUNT(*) FROM {PAGES} WHERE #{name}"]
        ours, theirs = side_by_side({"dql": own, "peer": peer}, options.rounds, folder).values()
        if sorted(ours.output.splitlines()) != sorted(theirs.output.splitlines()):
            sys.exit(f"the frostwork pool disagrees with dql on #{name}")
        ratios.append(theirs.seconds / ours.seconds)
        matches = sum(int(line.split("\t")[1]) for line in ours.output.splitlines())
        times = f"dql {ours.seconds:.2f} s, frostwork pool {theirs.seconds:.2f} s"
        print(f"  #{name[:40]:40} {matches:5,} matches  {times}  {ratios[-1]:.2f}x")
    median = statistics.median(ratios)
    print(f"median {median:.2f}x, least {min(ratios):.2f}x")


if __name__ == "__main__":
    main()
