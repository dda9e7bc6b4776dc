"""How many seeded breakages the checks of `dql suggest` catch, and how many of them hold on a site's other pages.

`python -m benchmarks.suggest [--half development|held-out] [--misses] [SITE…]`
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import dql
from benchmarks.breakages import KINDS, Site, save, sites
from benchmarks.corpora import DATA
from benchmarks.drift_edits import Element
from benchmarks.halves import DEVELOPMENT, HALVES, half_of
from benchmarks.measure import share


def verdicts(script: Path, documents: Path) -> list[dict[str, Any]]:
    if not script.read_text("utf-8"):
        return []
    with dql.connect(documents=documents, jobs=1) as session:
        judged: list[dict[str, Any]] = json.loads(session.check_files([script], diagnose=0).json())["assertions"]
    return judged


def caught(script: Path, holding: list[bool], crawls: list[list[Element]], site: Site) -> list[bool]:
    """For each broken crawl, whether a check that held now fails."""

    def failing(pages: list[Element], name: str) -> list[dict[str, Any]]:
        judged = verdicts(script, save(pages, script.with_name(name)))
        return [each for each, held in zip(judged, holding, strict=True) if held and each["status"] != "pass"]

    if not crawls or "known type" in script.read_text("utf-8"):
        return [bool(failing(pages, f"crawl-{number}")) for number, pages in enumerate(crawls)]
    # With no guards each page is judged by itself, so one run over the broken pages gives the same answers.
    broken = [next(page for page in pages if page not in site.new) for pages in crawls]
    failed = {Path(each["doc"]).stem for check in failing(broken, "broken") for each in check["failures"]}
    return [f"broken-{number}" in failed for number in range(len(crawls))]


def measure(site: Site, folder: Path, shows_misses: bool) -> Counter[str]:
    found = dql.suggest(old := save(site.old, folder / "old"), jobs=1)
    (script := folder / "suggested.dql").write_text(found.script, "utf-8")
    learnt, holding = (
        [each["status"] == "pass" for each in verdicts(script, pages)]
        for pages in (old, save(site.new, folder / "new"))
    )
    tally = Counter(sites=1, checks=len(holding), held=sum(holding), learnt=sum(learnt))
    tally.update(quiet=all(holding) and bool(holding), empty=not holding)
    misses = [f"false alarm: {each}" for each, holds in zip(found.assertions, holding, strict=True) if not holds]
    cases = {(field, kind): pages for field in site.fields for kind in KINDS if (pages := site.broken(field, kind))}
    for (field, kind), is_caught in zip(cases, caught(script, holding, list(cases.values()), site), strict=True):
        tally.update({kind: 1, f"{kind} caught": is_caught, "all": 1, "all caught": is_caught})
        misses += [f"missed: {kind} {field.scope} {field.selector}"] * (not is_caught)
    if shows_misses:
        print("".join(f"{site.name}: {' '.join(each.split())}\n" for each in misses), end="", flush=True)
    return tally


def show(name: str, tally: Counter[str]) -> None:
    checks, held = tally["checks"], tally["held"]
    print(f"{name}: {tally['sites']} sites, {checks / tally['sites']:.1f} checks a site, {tally['empty']} with none")
    print(f"  hold on the pages learnt from: {share(tally['learnt'], checks)}")
    print(f"  hold on the other pages: {share(held, checks)}")
    print(f"  scripts that pass whole: {share(tally['quiet'], tally['sites'])}")
    print(f"  caught: {share(tally['all caught'], tally['all'])}")
    for kind in KINDS:
        print(f"    {kind}: {share(tally[f'{kind} caught'], tally[kind])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*")
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--misses", action="store_true", help="list the development half's false alarms and misses")
    options = parser.parse_args()
    if not (DATA / "modern").is_dir():
        sys.exit(f"no sites under {DATA}; set DQL_DATA")
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for site in sites(DATA):
        half = half_of(site.name)
        if options.half in (None, half) and (not options.sites or site.name in options.sites):
            with tempfile.TemporaryDirectory() as folder:
                tally = measure(site, Path(folder), options.misses and half == DEVELOPMENT)
            totals[f"{'swde' if (DATA / 'swde' / site.name).is_dir() else 'modern'}, {half}"].update(tally)
    for name, tally in sorted(totals.items()):
        show(name, tally)


if __name__ == "__main__":
    main()
