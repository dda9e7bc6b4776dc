"""How often ::date and ::duration are right, NULL, refused or wrong on real pages.

`python -m benchmarks.dates [--list]`. The labels of recipes and articles are those of hhursev/recipe-scrapers and
flairNLP/fundus. The words in a <time> are judged by its own `datetime`, which the reader is not shown.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import dql
from benchmarks.corpora import DATA

SITES = DATA / "modern" / "sites"
OUTCOMES = ("right", "a day off", "NULL", "refused", "wrong")


class Reading(NamedTuple):
    text: str
    value: Any
    is_null: bool | None  # None if it was refused.
    label: Any

    @property
    def outcome(self) -> str:
        if self.is_null is not False:
            return "NULL" if self.is_null else "refused"
        if isinstance(self.label, date) and abs(self.value - self.label).days == 1:
            return "a day off"  # As when the words are in local time, and the label is in UTC.
        return "right" if self.value == self.label else "wrong"


def labelled(field: str, source: str, value: str) -> Iterator[Reading]:
    """From each page that has both the label and the source."""
    labels = json.loads((DATA / "modern" / "sites.json").read_text("utf-8"))
    rows = dql.query(
        f"SELECT doc, {source}::re('(?s).+'), TRY({source}{value}), TRY({source}{value} IS NULL) FROM '{SITES}'"
    )
    for doc, text, found, is_null in rows.rows:
        label = labels.get(Path(doc).parent.name, {}).get(Path(doc).name, {}).get(field)
        if label and text:
            label = date.fromisoformat(label) if field == "date" else timedelta(minutes=float(label))
            yield Reading(text, found, is_null, label)


def time_elements(folder: Path) -> Iterator[Reading]:
    """Each distinct text of a page once."""
    rows = dql.query(
        "SELECT DISTINCT doc, text, TRY(::text::date), TRY(::text::date IS NULL),"
        " TRY_CAST(@datetime[:10] AS DATE) AS day"
        f" FROM '{folder}' WHERE time[datetime] AND day IS NOT NULL AND text <> ''"
    )
    return (Reading(*row[1:]) for row in map(tuple, rows.rows))


def report(name: str, readings: list[Reading], listing: bool) -> None:
    counts = Counter(each.outcome for each in readings)
    print(f"{name}, {len(readings)}:", ", ".join(f"{counts[each]} {each}" for each in OUTCOMES))
    for each in readings:
        if listing and each.outcome != "right":
            print(f"  {each.outcome:9} {each.text!r}: {each.value}, labelled {each.label}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true", help="list the texts that are not read rightly")
    listing = parser.parse_args().list
    if not SITES.exists():
        sys.exit(f"no sites under {DATA}; set DQL_DATA")
    times = [
        reading
        for part in ("prep", "cook", "total")
        for reading in labelled(f"{part}_time", f"::jsonld('Recipe').{part}Time", "::duration")
    ]
    report("Recipes' times in JSON-LD", times, listing)
    report(
        "Articles' dates in JSON-LD", list(labelled("date", "::jsonld('NewsArticle').datePublished", "::date")), listing
    )
    for name, folder in (("modern sites", SITES), ("news pages", DATA / "news" / "pages")):
        report(f"Words in <time>, {name}", list(time_elements(folder)), listing)


if __name__ == "__main__":
    main()
