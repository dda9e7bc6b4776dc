"""How many of real shops' price strings ::number reads rightly, with no decimal mark given.

`python -m benchmarks.prices [--list]`. The strings and their amounts are from scrapinghub/price-parser's tests.
"""

from __future__ import annotations

import argparse
import html
import json
import math
import sys
import tempfile
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import dql
from benchmarks.corpora import DATA


def with_dql(texts: list[str]) -> list[float | None]:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "prices.html")
        page.write_text("<meta charset=utf-8>" + "".join(f"<p>{html.escape(text)}</p>" for text in texts), "utf-8")
        return [row[-1] for row in dql.query(f"SELECT TRY(::number) FROM '{page}' WHERE p").rows]


def with_price_parser(texts: list[str]) -> list[float | None]:
    from price_parser import Price

    return [Price.fromstring(text).amount_float for text in texts]


def outcome(found: float | None, amount: float) -> str:
    return "refused" if found is None else "right" if math.isclose(found, amount) else "wrong"


def measure(name: str, found: list[float | None], prices: list[tuple[str, float]], listing: bool) -> None:
    outcomes = [outcome(each, amount) for each, (_, amount) in zip(found, prices, strict=True)]
    counts = Counter(outcomes)
    shares = {each: counts[each] / len(prices) for each in ("right", "refused", "wrong")}
    print(f"{name:13}", ", ".join(f"{counts[each]} {each} ({share:.1%})" for each, share in shares.items()))
    for result, each, (text, amount) in zip(outcomes, found, prices, strict=True):
        if listing and result != "right":
            print(f"  {result:8} {text!r}: {each}, labelled {amount}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true", help="list the strings that are not read rightly")
    options = parser.parse_args()
    if not (path := DATA / "prices" / "prices.json").exists():
        sys.exit(f"no prices under {DATA}; set DQL_DATA")
    prices = json.loads(path.read_text("utf-8"))
    texts, listing = [text for text, _ in prices], options.list
    measure("::number", with_dql(texts), prices, listing)
    if find_spec("price_parser"):
        measure("price-parser", with_price_parser(texts), prices, listing)
        print("These strings are price-parser's own tests. Of two prices it takes the first; ::number refuses.")


if __name__ == "__main__":
    main()
