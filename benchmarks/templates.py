"""How well `dql untemplate` does on SWDE and on modern sites, and how long it and `dql suggest` take.

`python -m benchmarks.templates [--no-timing] [--half development|held-out] [--misses] [SITE…]`
"""

from __future__ import annotations

import argparse
import gzip
import json
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dql
from benchmarks.corpora import DATA, java_api
from benchmarks.halves import HALVES
from benchmarks.labelled_sites import Site, flattened, sites, table_of
from benchmarks.measure import DQL, prepare, run, share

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


def measure_swde(swde: Path, names: Sequence[str], scratch: Path) -> tuple[int, int, list[str]]:
    """The number of types that mix sites, the number of fields that vary, and those that no column gives."""
    truths = {site: dict(list(truth_of(swde, site).items())[:PAGES_EACH]) for site in names}
    pages = [(site, page) for site in names for page in truths[site]]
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
        tables = {row["doc"]: dict(flattened(row)) for row in rows}
        columns = {name for table in tables.values() for name in table}
        for doc, table in tables.items():
            site, page = origins[doc]
            for field, values in truths[site][page].items():
                right.update((site, field, number, name) for name in columns if is_right(table.get(name), values))
    given = {(site, field) for (site, field, *_), count in right.items() if count >= 0.8 * len(truths[site])}
    fields = [(site, field) for site in names for field in varying_fields(truths[site])]
    print(f"{len(found['templates'])} types and {len(found['strays'])} strays from {len(names)} sites")
    return mixed, len(fields), [f"{site} {field}" for site, field in fields if (site, field) not in given]


def measure_site(site: Site, shows_misses: bool) -> Counter[str]:
    """Its pages are untemplated by themselves. Only the largest type counts, so one split off is a miss."""
    pages = list(site.truth)
    found = dql.untemplate(pages, jobs=1).templates[:1]
    columns = [values for template in found for values in table_of(template.query, pages).values()]
    is_whole = bool(found) and len(found[0].pages) == len(pages)
    tally = Counter(sites=1, whole=is_whole, columns=sum(len(each.columns) for each in found))
    for field in site.fields(pages):
        is_given = any(site.gives(values, field) for values in columns)
        tally.update(fields=1, given=is_given, exactly=any(site.gives(values, field, True) for values in columns))
        if shows_misses and not is_given:
            print(f"{site.name}: missed {field}{'' if is_whole else ', as its pages are not of one type'}", flush=True)
    return tally


def time_mixed(count: int = 110) -> None:
    """Ten pages each of six SWDE sites, and then those of modern sites."""
    swde, modern = ([list(site.truth) for site in sites() if site.is_swde == wanted] for wanted in (True, False))
    pages = [page for each in swde[::2][:6] + modern[::4] for page in each][:count]
    took = run([DQL, "untemplate", *pages])
    print(f"dql untemplate, {count} real pages: {took.seconds:.1f} s, {took.megabytes:.0f} MB")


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
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--misses", action="store_true", help="list the modern sites' fields that no column gives")
    options = parser.parse_args()
    if not (DATA / "modern").is_dir():
        sys.exit(f"no sites under {DATA}; set DQL_DATA")
    chosen = [site for site in sites(options.half) if not options.sites or site.name in options.sites]
    print(prepare())
    with tempfile.TemporaryDirectory() as folder:
        if names := [site.name for site in chosen if site.is_swde]:
            mixed, fields, missed = measure_swde(DATA / "swde", names, Path(folder))
            print(f"swde: types that mix sites: {mixed}")
            print(f"  fields found: {share(fields - len(missed), fields)}; missed: {', '.join(missed) or 'none'}")
        for half in HALVES:
            modern = (site for site in chosen if site.half == half and not site.is_swde)
            if tally := sum((measure_site(site, options.misses) for site in modern), Counter()):
                print(f"modern, {half}: sites whose pages are one type: {share(tally['whole'], tally['sites'])}")
                print(f"  columns for a site: {tally['columns'] / tally['sites']:.1f}")
                print(f"  fields found: {share(tally['given'], tally['fields'])}")
                print(f"  with nothing round the value: {share(tally['exactly'], tally['fields'])}")
        if not options.no_timing:
            time_mixed()
            time_both(Path(folder))


if __name__ == "__main__":
    main()
