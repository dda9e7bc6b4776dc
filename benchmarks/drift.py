"""How often `dql.drift` is right, on seeded edits and on real redesigns.

python -m benchmarks.drift [--half development|held-out] [--misses]
"""

from __future__ import annotations

import argparse
import gzip
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from lxml import html

import dql
from benchmarks.corpora import DATA
from benchmarks.drift_edits import MARK, Case, Site

HALVES = ("development", "held-out")  # Sites take turns, in name order.


class Trial(NamedTuple):
    kind: str
    outcome: str  # right, wrong repair, or missed
    detail: str


def seeded(folder: Path) -> Iterator[Trial]:
    site = Site(folder)
    cases = list(site.cases())
    with tempfile.TemporaryDirectory() as scratch:
        old = [_save(Path(scratch, f"old-{n}.html"), markup_of(page)) for n, page in enumerate(site.old)]
        for selector, group in groupby(cases, key=lambda case: case.selector):
            new = {_save(Path(scratch, f"{n}.html"), markup_of(case.page)): case for n, case in enumerate(group)}
            # The edits are made in lxml's tree, and a browser may read the old selector otherwise.
            if not any(dql.parse(path.read_bytes()).first(selector) for path in old):
                continue
            for _, doc, said, repair, reason, _ in dql.drift(old, list(new), selector, jobs=1):
                case = new[Path(scratch, Path(doc).name)]
                is_right = said == case.verdict and (not repair or _selects_marked(case, repair))
                outcome = "right" if is_right else "wrong repair" if repair else "missed"
                yield Trial(
                    case.edit, outcome, f"{folder.name} {selector} is {case.verdict}: {said} {repair} ({reason})"
                )


def markup_of(page: html.HtmlElement) -> str:
    """A byte-order mark overrules the encoding that the page declares."""
    return "\ufeff<!doctype html>" + html.tostring(page, encoding="unicode")


def _save(path: Path, markup: str) -> Path:
    path.write_text(markup.replace(f' {MARK}=""', ""), "utf-8")
    return path


def _selects_marked(case: Case, repair: str) -> bool:
    page = dql.parse(markup_of(case.page).encode())
    return list(page.select(repair)) == list(page.select(f"[{MARK}]"))


def redesigned(folder: Path) -> Iterator[Trial]:
    """A repair is right if it selects the maintainers' node, or a node with its text or the old one's."""
    paths = [folder / "old.html.gz", folder / "new.html.gz"]
    old, new = (dql.parse(gzip.decompress(path.read_bytes())) for path in paths)
    for case in json.loads((folder.parent / "cases.json").read_text()):
        if case["site"] != folder.name:
            continue
        [(_, _, said, repair, reason, _)] = dql.drift(*paths, case["old_selector"], jobs=1)
        found = repair and new.first(repair)
        meant = [new.first(case["new_selector"]), old.first(case["old_selector"])]
        is_right = found and any(found == node or (found.text and found.text == node.text) for node in meant)
        outcome = "right" if is_right else "wrong repair" if repair else "missed"
        yield Trial(case["field"], outcome, f"{folder.name} {case['old_selector']}: {said} {repair} ({reason})")


def _shares(name: str, trials: list[Trial]) -> None:
    counts = Counter(trial.outcome for trial in trials)
    right = counts["right"] / len(trials)
    print(f"  {name:12} {counts['right']} of {len(trials)} right ({right:.1%}), {counts['wrong repair']} wrong repairs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--misses", action="store_true", help="list the cases that are not right")
    options = parser.parse_args()
    for name, run in (("swde", seeded), ("redesigns", redesigned)):
        print(name)
        folders = sorted(path for path in (DATA / name).iterdir() if path.is_dir())
        everything: list[Trial] = []
        for start, half in enumerate(HALVES):
            if options.half in (None, half):
                trials = [trial for folder in folders[start::2] for trial in run(folder)]
                _shares(half, trials)
                everything += trials
        for kind in sorted({trial.kind for trial in everything}) if run is seeded else ():
            _shares(kind, [trial for trial in everything if trial.kind == kind])
        _shares("all", everything)
        for trial in everything if options.misses else ():
            if trial.outcome != "right":
                print("   ", *trial, sep=" | ")


if __name__ == "__main__":
    main()
