"""How far one query agrees with recipe-scrapers' expected output, on every recipe site.

`python -m benchmarks.recipes [--half development|held-out] [--engine lxml] [--list]`
"""

from __future__ import annotations

import argparse
import json
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import dql
from benchmarks.corpora import DATA

QUERY = """
SELECT ::schema('Recipe')->>'name' AS title,
       ::schema('Recipe').author::texts AS author,
       TRY(::schema('Recipe').prepTime::duration) AS prep_time,
       TRY(::schema('Recipe').cookTime::duration) AS cook_time,
       TRY(::schema('Recipe').totalTime::duration) AS total_time,
       ::schema('Recipe').recipeYield::texts[1] AS servings,
       ::schema('Recipe').recipeIngredient::texts AS ingredients,
       ::schema('Recipe').recipeInstructions::texts AS instructions
FROM $pages
"""
FIELDS = ("title", "author", "prep_time", "cook_time", "total_time", "servings", "ingredients", "instructions")
HALVES = ("development", "held-out")
OUTCOMES = ("same", "headings", "different", "NULL")
# Labels list the names of sections and steps among the steps.
HEADINGS = "SELECT ::schema('Recipe')->>'$.recipeInstructions..name' FROM $pages"


def bare(value: str | list[str]) -> str:
    """Without white space, case and typography, and so without the breaks between a list's items."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", "".join(value)))).casefold()


def outcome(field: str, found: Any, label: Any, headings: list[str]) -> str:
    if found is None:
        return "NULL"
    if isinstance(found, timedelta):
        is_same = found == timedelta(minutes=float(label))
    elif field == "servings":
        is_same = re.findall(r"\d+(?:\.\d+)?", found)[:1] == [label]
    else:
        is_same = bare(found) == bare(label)
    if field == "instructions" and not is_same:
        spare = set(map(bare, headings)) - set(map(bare, found))
        if bare(found) == bare([step for step in label if bare(step) not in spare]):
            return "headings"
    return "same" if is_same else "different"


def answers(sites: dict[str, Any], engine: str) -> Iterator[tuple[str, dict[str, Any], dict[str, Any] | None]]:
    """Each page's name, its labels, and its row if it has a Recipe."""
    labels = {str(DATA / "modern/sites" / site / page): each for site in sites for page, each in sites[site].items()}
    with dql.connect(engine=engine) as session:
        headings = dict(session.query(HEADINGS, pages=list(labels)).rows)  # NULL where there is no Recipe.
        for doc, *values in session.query(QUERY, pages=list(labels)).rows:
            row = None if headings[doc] is None else dict(zip(FIELDS, values, strict=True), headings=headings[doc])
            yield "/".join(doc.split("/")[-2:]), labels[doc], row


def measure(half: str, sites: dict[str, Any], engine: str, listing: bool) -> None:
    pages = list(answers(sites, engine))
    counts: Counter[tuple[str, str]] = Counter()
    for name, labels, row in pages:
        for field in (field for field in FIELDS if row and field in labels):
            result = outcome(field, row[field], labels[field], list(filter(None, row["headings"])))
            counts.update([(field, result), ("all", result)])
            if field in ("ingredients", "instructions") and result == "same":
                counts[field, "split"] += list(map(bare, row[field])) == list(map(bare, labels[field]))
            if listing and result != "same":
                print(f"  {name} {field}: {row[field]!r:.150}, labelled {labels[field]!r:.150}")
    print(f"{half}: {len(sites)} sites, {len(pages)} pages, {sum(bool(row) for *_, row in pages)} with a Recipe")
    for field in (*FIELDS, "all"):
        total = sum(counts[field, each] for each in OUTCOMES)
        shown = ", ".join(f"{counts[field, each]} {each}" for each in OUTCOMES if counts[field, each])
        split = f"; {counts[field, 'split']} also split alike" if (field, "split") in counts else ""
        print(f"  {field:13}{counts[field, 'same'] / max(total, 1):6.1%} of {total}: {shown}{split}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, help="measure only this half of the sites")
    parser.add_argument("--engine", choices=("browser", "lxml"), default="browser")
    parser.add_argument("--list", action="store_true", help="list the values that do not agree")
    options = parser.parse_args()
    if not (path := DATA / "modern" / "sites.json").exists():
        sys.exit(f"no sites under {DATA}; set DQL_DATA")
    sites = json.loads(path.read_text("utf-8"))
    names = [
        name
        for name in sorted(sites)
        if any({"ingredients", "instructions"} & set(each) for each in sites[name].values())
    ]
    for place, half in enumerate(HALVES):
        if options.half in (None, half):
            measure(half, {name: sites[name] for name in names[place::2]}, options.engine, options.list)


if __name__ == "__main__":
    main()
