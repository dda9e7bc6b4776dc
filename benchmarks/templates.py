"""How well `dql untemplate` and `dql suggest` do on SWDE, and how their time grows with the pages.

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

import turbohtml

from benchmarks.corpora import DATA, java_api
from benchmarks.measure import DQL, prepare, run, verdict

Truth = dict[str, dict[str, list[str]]]  # Page, field, values.

PAGES_EACH = 10
EDITED_PAGES = 3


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


def verdicts(script: Path, documents: Path) -> list[dict[str, Any]]:
    command = [DQL, "check", str(script), "--from", str(documents), "--format", "json", "--diagnose", "0"]
    assertions: list[dict[str, Any]] = json.loads(run(command, statuses=(0, 1)).output)["assertions"]
    return assertions


def edits(markup: bytes, value: str) -> Iterator[tuple[str, str]]:
    """The page without the value, and with the class nearest to it renamed throughout."""

    def parsed() -> tuple[Any, list[Any]]:
        page = turbohtml.parse(markup, detect_encoding=True)
        texts = [node for node in page.select_one("body").descendants if isinstance(node, turbohtml.Text)]
        return page, [node for node in texts if " ".join(node.text.split()) == value]

    page, holders = parsed()
    if not holders:
        return
    for text in holders:
        (text.parent if len(text.parent.children) == 1 else text).extract()
    yield "removed", page.html
    page, holders = parsed()
    if (named := holders[0].parent.closest("[class]")) and (names := set(named.attr("class").split())):
        for element in page.select("[class]"):
            element.attrs["class"] = " ".join(n + "-new" * (n in names) for n in element.attr("class").split())
        yield "renamed", page.html


def measure_suggest(swde: Path, site: str, scratch: Path) -> Counter[str]:
    truth = truth_of(swde, site)
    pages = list(truth)
    random.Random(1).shuffle(pages)
    halves = {"seen": pages[: len(pages) // 2], "unseen": pages[len(pages) // 2 :], "edited": []}
    folder = scratch / site
    for half, names in halves.items():
        (folder / half).mkdir(parents=True)
        for name in names:
            (folder / half / name).write_bytes((swde / site / name).read_bytes())
    (script := folder / "suggested.dql").write_text(run([DQL, "suggest", str(folder / "seen")]).output)
    tally: Counter[str] = Counter()
    for half in ("seen", "unseen"):
        judged = verdicts(script, folder / half)
        tally.update({half: len(judged), f"{half} held": sum(each["status"] == "pass" for each in judged)})
    # Pages that it learnt from pass, so any failure is the edit's doing. An optional field may go missing.
    main_fields = [field for field in varying_fields(truth) if all(page[field] for page in truth.values())]
    for name in halves["seen"][:EDITED_PAGES]:
        for field in main_fields:
            for kind, markup in edits(gzip.decompress((swde / site / name).read_bytes()), truth[name][field][0]):
                (folder / "edited" / f"{kind}-{field}-{name}.html").write_text("\ufeff" + markup, "utf-8")
                tally[kind] += 1
    caught = {failure["doc"] for each in verdicts(script, folder / "edited") for failure in each["failures"]}
    tally.update(Path(doc).name.partition("-")[0] + " caught" for doc in caught if doc)
    return tally


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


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
        total: Counter[str] = Counter()
        for site in sites:
            total += (tally := measure_suggest(swde, site, Path(folder)))
            caught = ", ".join(f"{tally[f'{kind} caught']}/{tally[kind]} {kind}" for kind in ("removed", "renamed"))
            print(f"  {site:24} {tally['unseen held']}/{tally['unseen']} hold; caught {caught}")
        for half, target in (("seen", 1), ("unseen", 0.95)):
            held = total[f"{half} held"]
            print(f"hold on the {half} half: {share(held, total[half])}, {verdict(held >= target * total[half])}")
        for kind in ("removed", "renamed"):
            print(f"{kind} and caught: {share(total[f'{kind} caught'], total[kind])}")
        if not options.no_timing:
            time_both(Path(folder))


if __name__ == "__main__":
    main()
