"""How right `dql learn` is on sites of today's web, from one labelled page, beside autoscraper.

python -m benchmarks.examples [--half H] [--items N] [--alone] [--misses] [--peer] [SITE…]
"""

from __future__ import annotations

import argparse
import gzip
import json
import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import dql
from benchmarks.halves import DEVELOPMENT, HALVES
from benchmarks.measure import calibration, peer_python, share
from benchmarks.modern import Truth, agrees, sites

LABELLED = 2  # Each of a site's first pages takes a turn.


class Outcome(NamedTuple):
    where: str
    is_list: bool
    is_right: bool
    confidence: float = 0.0
    is_flagged: bool = False  # "label next" names the field.
    detail: str = ""


def examples_on(truth: Truth, page: str, items: int | None) -> dict[str, Any]:
    return {name: label[:items] if isinstance(label, list) else label for name, label in truth[page].items()}


def judged(truth: Truth, page: str) -> Iterator[tuple[str, str, Any]]:
    """Each other page's labels for the fields that this page has."""
    for other in sorted(truth.keys() - {page}):
        yield from ((other, name, label) for name, label in truth[other].items() if name in truth[page])


def with_dql(folder: Path, truth: Truth, page: str, items: int | None, is_alone: bool) -> Iterator[Outcome]:
    with dql.connect(documents=folder, jobs=1) as session:
        examples = {page: examples_on(truth, page, items)}
        learnt = dql.learn_fields(folder / page if is_alone else folder, examples, session=session)
        result = session.query(learnt.query)
        rows = {Path(row[0]).name: dict(zip(result.columns, row, strict=True)) for row in result.rows}
    fields = {field.name: field for field in learnt.fields}
    for other, name, label in judged(truth, page):
        found, field = rows[other][name], fields[name]
        is_flagged = any(
            re.search(rf"\b{name}\b", each.reason) for each in learnt.label_next if each.doc.endswith(other)
        )
        detail = f"{learnt.refused.get(name) or field.expression}\n{_difference(found, label)}"
        where = f"{folder.name} {page} > {other} {name}"
        yield Outcome(where, isinstance(label, list), agrees(found, label), field.confidence, is_flagged, detail)


def _difference(found: Any, label: Any) -> str:
    if isinstance(label, list) and found:
        more, fewer = (
            [each[:40] for each in a if not any(agrees(each, x) for x in b)]
            for a, b in ((found, label), (label, found))
        )
        return f"    {len(found)} items, not {len(label)}; extra {more[:3]}, missing {fewer[:3]}"
    return f"    {found!r:.90}, not {label!r:.90}"


def with_autoscraper(folder: Path, truth: Truth, page: str, items: int | None) -> Iterator[Outcome]:
    """It has two ways to apply its rules, and is given the better one for each value."""
    markup = {name: gzip.decompress((folder / name).read_bytes()).decode(errors="replace") for name in truth}
    task = json.dumps({"pages": markup, "page": page, "examples": examples_on(truth, page, items)})
    script = Path(__file__).parent / "peers/autoscraper_fields.py"
    python = peer_python("autoscraper", "beautifulsoup4==4.12.3", "lxml<6")
    found = json.loads(subprocess.run([python, script], input=task, capture_output=True, text=True, check=True).stdout)
    for other, name, label in judged(truth, page):
        is_list = isinstance(label, list)
        yield Outcome("", is_list, any(agrees(way if is_list else way[0], label) for way in found[other][name] if way))


def report(title: str, outcomes: list[Outcome]) -> None:
    counts = [[each.is_right for each in outcomes if each.is_list == is_list] for is_list in (False, True)]
    print(
        f"{title}: single values {share(sum(counts[0]), len(counts[0]))}, lists {share(sum(counts[1]), len(counts[1]))}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*")
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--items", type=int, help="label only the first N items of each list")
    parser.add_argument("--alone", action="store_true", help="learn with no sight of the site's other pages")
    parser.add_argument("--misses", action="store_true", help="list those of the development half")
    parser.add_argument("--peer", action="store_true", help="measure autoscraper too")
    options = parser.parse_args()
    for half in [options.half] if options.half else HALVES:
        chosen = [(folder, truth) for folder, truth in sites(half) if folder.name in (options.sites or [folder.name])]
        turns = [(folder, truth, page, options.items) for folder, truth in chosen for page in list(truth)[:LABELLED]]
        outcomes, slowest = [], 0.0
        for turn in turns:
            started = time.process_time()
            outcomes += with_dql(*turn, options.alone)
            slowest = max(slowest, time.process_time() - started)
        wrong = [each for each in outcomes if not each.is_right]
        for each in wrong if options.misses and half == DEVELOPMENT else ():
            print(f"{each.where} ({each.confidence:.0%}): {each.detail}")
        report(f"{half}, {len(chosen)} sites", outcomes)
        print(calibration([(each.confidence, each.is_right) for each in outcomes]))
        right = [each.is_flagged for each in outcomes if each.is_right]
        print(f"  label next names {share(sum(each.is_flagged for each in wrong), len(wrong))} of the wrong values,")
        print(f"  and {share(sum(right), len(right))} of the right ones; the slowest site took {slowest:.1f} s")
        if options.peer:
            report("  autoscraper", [each for turn in turns for each in with_autoscraper(*turn)])


if __name__ == "__main__":
    main()
