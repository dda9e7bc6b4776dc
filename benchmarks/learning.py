"""How right `dql learn` is on SWDE from one labelled page a site, and how long it takes.

python -m benchmarks.learning [--page N] [--show] [SITE…]
"""

from __future__ import annotations

import argparse
import json
import tempfile
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.corpora import DATA
from benchmarks.measure import DQL, prepare, run


class Score(NamedTuple):
    pages: int
    seconds: float
    script: str
    right: dict[str, list[bool]]  # By field, for each unlabelled page.
    wrong: list[str]


def score(site: Path, labelled: int = 0) -> Score:
    """Label one page with the first true value of each field, or null, and judge the script on the others."""
    truth = json.loads(site.with_suffix(".json").read_text())
    page = sorted(truth)[labelled]
    labels = {field: next(iter(values), None) for field, values in truth.pop(page).items()}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "examples.json").write_text(json.dumps({page: labels}))
        learnt = run([DQL, "learn", str(site), "--examples", "examples.json"], folder, (0, 2))
        (folder / "learnt.dql").write_text(learnt.output)
        lines = run([DQL, "learnt.dql"], folder).output.splitlines() if learnt.output else []
    rows = {Path(row["doc"]).name: row for row in map(json.loads, lines)}
    right: dict[str, list[bool]] = {field: [] for field in labels}
    wrong = []
    for name, fields in truth.items():
        for field, values in fields.items():
            found = rows[name][field] if rows else "(learning failed)"
            right[field].append(found in values if values else found is None)
            if not right[field][-1]:
                wrong.append(f"{name} {field}: {found!r:.70}, not {values!r:.70}")
    return Score(len(truth) + 1, learnt.seconds, learnt.output, right, wrong)


def accuracy(result: Score) -> float:
    return fmean(each for field in result.right.values() for each in field)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*")
    parser.add_argument("--page", type=int, default=0, help="which page to label, from 0")
    parser.add_argument("--show", action="store_true", help="print each script and some of its misses")
    options = parser.parse_args()
    print(prepare())
    results = []
    for name in options.sites or sorted(path.stem for path in (DATA / "swde").glob("*.json")):
        results.append(result := score(DATA / "swde" / name, options.page))
        misses = ", ".join(f"{field} {fmean(each):.0%}" for field, each in result.right.items() if not all(each))
        print(f"{name:24} {result.pages:4} pages {result.seconds:5.1f} s {accuracy(result):7.1%}  {misses}")
        if options.show:
            print(result.script + "\n".join(result.wrong[:8]))
    mean, slowest = fmean(map(accuracy, results)), max(result.seconds for result in results)
    print(f"right, averaged over sites: {mean:.1%}")
    print(f"slowest site: {slowest:.1f} s")


if __name__ == "__main__":
    main()
