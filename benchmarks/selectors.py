"""That selectors are linear in the page: python -m benchmarks.selectors"""

from __future__ import annotations

import sys
from pathlib import Path

from benchmarks import corpora
from benchmarks.measure import DQL, prepare, side_by_side

DEPTH = 400
# Each page has `n` nodes. Beside each selector is how many of them it must match.
SIBLINGS = {
    "li": lambda n: n,
    "li:contains('y') ~ li ~ li": lambda n: n - 2,
    "li:after(li):before(li)": lambda n: n - 2,
    "li:has(~ li:contains('y'))": lambda n: n - 1,
    "li:has(~ li:nth(2))": lambda n: n - 2,
    "li:matches('^x$')": lambda n: n - 2,
    "li:has(+ li > :text-node)": lambda n: n - 1,
    "ul:tree('ul -> (li* li*)* b')": lambda n: 0,
}
NESTED = {
    "div": lambda n: n,
    "div:contains('y') div div div": lambda n: DEPTH - 3,
    "div:matches('^x$')": lambda n: n - DEPTH,
    "div:has(div div div)": lambda n: n - 3 * n // DEPTH,
    "div:inside(div:contains('x'))": lambda n: (n // DEPTH - 1) * (DEPTH - 1),
    "div:lang(en):dir(ltr)": lambda n: n,
    "div:tree('div -> div -> .')": lambda n: n - n // DEPTH,
}


def siblings(n: int) -> str:
    return "<ul><li>y" + "<li>x" * (n - 2) + "<li>y</ul>"


def nested(n: int) -> str:
    return "".join("<div>" * DEPTH + text + "</div>" * DEPTH for text in "y" + "x" * (n // DEPTH - 1))


def main() -> None:
    print(prepare())
    for make, nodes, selectors in ((siblings, 100_000, SIBLINGS), (nested, 200_000, NESTED)):
        sizes = (nodes // 10, nodes)

        def build(folder: Path, make=make, sizes=sizes) -> None:
            for size in sizes:
                (folder / f"{size}.html").write_text("<!doctype html><html lang=en>" + make(size))

        commands = {
            f"{size} {selector}": [DQL, "-f", "raw", "-q", f"SELECT COUNT(*) FROM {size}.html WHERE {selector}"]
            for selector in selectors
            for size in sizes
        }
        runs = side_by_side(commands, rounds=3, folder=corpora.built(make.__name__, build))
        plain = runs[f"{nodes} {next(iter(selectors))}"].seconds
        print(f"\n{nodes:,} {make.__name__}: time, against a tenth of the nodes, against the tag alone")
        for selector, expected in selectors.items():
            small, large = (runs[f"{size} {selector}"] for size in sizes)
            if [int(small.output), int(large.output)] != list(map(expected, sizes)):
                sys.exit(f"{selector} counted {small.output.strip()} and {large.output.strip()}")
            growth, cost = large.seconds / small.seconds, large.seconds / plain
            print(f"  {selector:34} {large.seconds:5.2f} s  {growth:4.1f}x  {cost:4.1f}x")


if __name__ == "__main__":
    main()
