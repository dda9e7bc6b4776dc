"""How often `dql.drift` repairs a selector when both the design and the content are new, beside Scrapling.

python -m benchmarks.repairs [--half development|held-out] [--misses] [--no-peer]
"""

from __future__ import annotations

import argparse
import gzip
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import dql
from benchmarks.corpora import DATA
from benchmarks.halves import HALVES, half_of
from benchmarks.measure import calibration, peer_python, share
from dql.learn.drift.findings import BROKEN, LOW
from dql.learn.drift.search import ENOUGH
from dql.learn.features.texts import comparable

SCRAPLING = "scrapling==0.5"
BANDS = (ENOUGH, LOW, 0.95)

Case = dict[str, Any]


class Trial(NamedTuple):
    case: Case
    outcome: str  # right, wrong or none; for an intact selector, accused or none.
    confidence: float | None = None
    detail: str = ""


def trial(case: Case) -> Trial:
    old, new = _pages(case)
    rows = [row for row in dql.drift(old, new, case["selector"], jobs=1) if row[2] in BROKEN]
    _, _, verdict, repair, reason, confidence = rows[0] if rows else (None, None, "ok", None, "", None)
    detail = f"{verdict} {repair} ({reason})"
    if case["kind"] == "intact":
        return Trial(case, "accused" if rows else "none", None, detail)
    texts = [node.text for node in dql.parse(gzip.decompress(new.read_bytes())).select(repair)] if repair else []
    return Trial(case, _outcome(case, texts), confidence, detail)


def _pages(case: Case) -> list[Path]:
    return [DATA / "modern/redesigns" / case["site"] / f"{side}.html.gz" for side in ("old", "new")]


def _outcome(case: Case, texts: list[str]) -> str:
    """A single value must be the first match, and a list must be whole, in order, and with nothing else."""
    wanted = case["new_text"]
    given, wanted = (texts[:1], [wanted]) if isinstance(wanted, str) else (texts, wanted)
    return (
        "none" if not texts else "right" if list(map(comparable, given)) == list(map(comparable, wanted)) else "wrong"
    )


def scrapling_trials(cases: list[Case]) -> list[Trial]:
    command = [peer_python(SCRAPLING), Path(__file__).parent / "peers/scrapling_relocation.py"]
    asked = json.dumps([[*map(str, _pages(case)), case["selector"]] for case in cases])
    answers = json.loads(subprocess.run(command, input=asked, stdout=subprocess.PIPE, text=True, check=True).stdout)
    return [Trial(case, _outcome(case, texts)) for case, texts in zip(cases, answers, strict=True)]


def _report(name: str, trials: list[Trial]) -> None:
    lists = [each for each in trials if isinstance(each.case["new_text"], list)]
    singles = [each for each in trials if each not in lists]
    for kind, some in (("all", trials), ("single values", singles), ("lists", lists)):
        counts = Counter(each.outcome for each in some)
        right, wrong = (share(counts[each], len(some)) for each in ("right", "wrong"))
        print(f"  {name:10} {kind:14} right {right}, wrong {wrong}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--misses", action="store_true", help="list the cases that are not right")
    parser.add_argument("--no-peer", action="store_true", help="leave out Scrapling")
    options = parser.parse_args()
    cases = json.loads((DATA / "modern/redesigns.json").read_text())
    for half in [options.half] if options.half else HALVES:
        trials = [trial(case) for case in cases if half_of(case["site"]) == half]
        broken = [each for each in trials if each.case["kind"] != "intact"]
        print(f"{half}: {len({each.case['site'] for each in trials})} sites")
        _report("DQL", broken)
        if not options.no_peer:
            _report("Scrapling", scrapling_trials([each.case for each in broken]))
        accused = sum(each.outcome == "accused" for each in trials)
        print(f"  intact selectors accused: {share(accused, len(trials) - len(broken))}")
        print(calibration([(each.confidence, each.outcome == "right") for each in broken if each.confidence], BANDS))
        for each in trials if options.misses else ():
            if each.outcome != ("none" if each.case["kind"] == "intact" else "right"):
                print(
                    "   ",
                    each.outcome,
                    each.case["site"],
                    each.case["field"],
                    each.case["selector"],
                    each.detail,
                    sep=" | ",
                )


if __name__ == "__main__":
    main()
