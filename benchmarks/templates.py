"""How well `dql untemplate` does on SWDE, and how its time and that of `dql suggest` grow with the pages.

`python -m benchmarks.templates [--no-timing] [SITE…]`
"""

from __future__ import annotations

import argparse
import gzip
import json
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.corpora import DATA, java_api
from benchmarks.measure import DQL, prepare, run, share, verdict

Truth = dict[str, dict[str, list[str]]]  # Page, field, values.

PAGES_EACH = 10


def truth_of(swde: Path, site: str) -> Truth:
    return dict(sorted(json.loads((swde / f"{site}.json").read_text()).items()))


def varying_fields(truth: Truth) -> list[str]:
    fields = next(iter(truth.values()))
    return [field for field in fields if len({tuple(page[field]) for page in truth.values() if page[field]}) > 1]


def is_right(value: Any, true_values: list[str]) -> bool:
    """Equal to a true value, or a list of nothing but true values, or empty where there is none."""
    if not value:
        return not true_values
    return all(each in true_values for each in (value if isinstance(value, list) else [value]))


def columns_of(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A field of a list of records counts as a list."""
    for name, value in row.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield from ((f"{name}.{key}", [record[key] for record in value]) for key in value[0])
        else:
            yield name, value


def measure_untemplate(swde: Path, sites: Sequence[str], scratch: Path) -> tuple[int, int, list[str]]:
    """The number of types that mix sites, the number of fields that vary, and those that no column gives."""
    truths = {site: dict(list(truth_of(swde, site).items())[:PAGES_EACH]) for site in sites}
    pages = [(site, page) for site in sites for page in truths[site]]
    random.Random(1).shuffle(pages)
    (folder := scratch / "mixed").mkdir()
    origins = {str(folder / f"{number:03}.html"): each for number, each in enumerate(pages)}
    for name, (site, page) in origins.items():
        Path(name).write_bytes(gzip.decompress((swde / site / page).read_bytes()))
    found = json.loads(run([DQL, "untemplate", str(folder), "--format", "json"]).output)
    mixed = sum(len({origins[name][0] for name in each["pages"]}) > 1 for each in found["templates"])
    right: Counter[tuple[str, str, int, str]] = Counter()
    for number, template in enumerate(found["templates"]):
        sources = [word for name in template["pages"] for word in ("--from", name)]
        rows = json.loads(run([DQL, "-q", template["query"], "--format", "json", *sources]).output)
        tables = {row["doc"]: dict(columns_of(row)) for row in rows}
        names = {name for table in tables.values() for name in table}
        for doc, table in tables.items():
            site, page = origins[doc]
            for field, values in truths[site][page].items():
                right.update((site, field, number, name) for name in names if is_right(table.get(name), values))
    given = {(site, field) for (site, field, *_), count in right.items() if count >= 0.8 * len(truths[site])}
    fields = [(site, field) for site in sites for field in varying_fields(truths[site])]
    print(f"{len(found['templates'])} types and {len(found['strays'])} strays from {len(sites)} sites")
    return mixed, len(fields), [f"{site} {field}" for site, field in fields if (site, field) not in given]


def time_both(scratch: Path) -> None:
    pages = sorted(java_api().glob("**/*.html"))
    random.Random(1).shuffle(pages)
    for count in (1_000, 10_000):
        (folder := scratch / str(count)).mkdir()
        for number, page in enumerate(pages[:count]):
            (folder / f"{number}.html").write_bytes(page.read_bytes())
        for command in ("untemplate", "suggest"):
            took = run([DQL, command, str(folder)])
            print(f"dql {command}, {count:,} pages: {took.seconds:.1f} s, {took.megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*")
    parser.add_argument("--no-timing", action="store_true", help="measure accuracy only")
    options = parser.parse_args()
    swde = DATA / "swde"
    sites = options.sites or sorted(path.stem for path in swde.glob("*.json"))
    if not sites:
        sys.exit(f"no SWDE sites under {DATA}; set DQL_DATA")
    print(prepare())
    with tempfile.TemporaryDirectory() as folder:
        mixed, fields, missed = measure_untemplate(swde, sites, Path(folder))
        print(f"types that mix sites: {mixed}, {verdict(not mixed)}")
        print(f"fields found: {share(fields - len(missed), fields)}, {verdict(len(missed) <= 0.15 * fields)}")
        print(f"missed: {', '.join(missed) or 'none'}")
        if not options.no_timing:
            time_both(Path(folder))


if __name__ == "__main__":
    main()
