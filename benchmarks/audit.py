"""How often the judge behind `dql audit` catches a seeded breakage, and how often it cries wolf.

python -m benchmarks.audit [--half development|held-out] [--every N] [--misses]
"""

from __future__ import annotations

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from parsel import Selector

import dql
from benchmarks.breakages import KINDS, Field, Site, save, sites
from benchmarks.corpora import DATA
from benchmarks.drift_edits import Element
from benchmarks.halves import HALVES, half_of
from benchmarks.measure import calibration
from benchmarks.repairs import BANDS
from dql.checks.engines.probes import Probe, named_probes
from dql.language.bare import spider_call
from dql.learn.drift.findings import BROKEN, Finding
from dql.learn.drift.judging import judge_probes

UNTOUCHED = "untouched"


class Trial(NamedTuple):
    kind: str
    is_alarm: bool
    repair: str  # right, wrong, or none
    detail: str
    confidence: float | None = None


def trials(site: Site) -> Iterator[Trial]:
    """A breakage counts as caught only if the alarm names the broken page."""
    with tempfile.TemporaryDirectory() as scratch, dql.connect(engine="lxml", jobs=1) as session:
        old = save(site.old, Path(scratch, "old"))

        def judged(fields: list[Field], pages: list[Element], name: str) -> list[Finding]:
            new = session._runner(save(pages, Path(scratch, name)))
            return judge_probes(list(map(_probe, fields)), new, session._runner(old), ["parse"] * len(fields))

        for field, found in zip(site.fields, judged(site.fields, site.new, UNTOUCHED), strict=True):
            yield Trial(UNTOUCHED, found.verdict in BROKEN, "none", _detail(site, field, found))
        for number, field in enumerate(site.fields):
            for kind in KINDS:
                if pages := site.broken(field, kind):
                    [found] = judged([field], pages, name := f"{kind}{number}")
                    [place] = [place for place, page in enumerate(pages) if page is not site.new[place]]
                    docs = {Path(page.doc).stem for page in found.pages if page.verdict in BROKEN}
                    repair = _repair(site, field, pages, found)
                    yield Trial(kind, f"{name}-{place}" in docs, repair, _detail(site, field, found), found.confidence)


def _probe(field: Field) -> Probe:
    steps = filter(None, (field.scope, f"{field.selector}::text"))
    return Probe(tuple(named_probes(spider_call("CSS", step))[0].hops[0] for step in steps))


def _repair(site: Site, field: Field, pages: list[Element], found: Finding) -> str:
    """It is right if parsel gets with it what the old selector got before the breakage, on each page that loaded."""
    if not found.repair:
        return "none"
    lost = {int(Path(page.doc).stem.rpartition("-")[2]) for page in found.pages if "block page" in page.reason}
    is_right = all(
        _values(after, field.scope, found.repair) == _values(before, field.scope, f"{field.selector}::text")
        for place, (before, after) in enumerate(zip(site.new, pages, strict=True))
        if place not in lost
    )
    return "right" if is_right else "wrong"


def _values(page: Element, scope: str, query: str) -> list[str]:
    root = Selector(root=page, type="html")
    return ["".join("".join(record.css(query).getall()).split()) for record in (root.css(scope) if scope else [root])]


def _detail(site: Site, field: Field, found: Finding) -> str:
    return f"{site.name} {field.scope} | {field.selector}: {found.verdict} {found.repair} ({found.reason})"


def _report(name: str, found: list[Trial]) -> None:
    print(name)
    broken = [trial for trial in found if trial.kind != UNTOUCHED]
    for kind in (*KINDS, "all broken", UNTOUCHED):
        if some := broken if kind == "all broken" else [trial for trial in found if trial.kind == kind]:
            alarms, repairs = sum(trial.is_alarm for trial in some), Counter(trial.repair for trial in some)
            mended = f"{repairs['right']} right and {repairs['wrong']} wrong repairs"
            print(f"  {kind:10} {alarms} alarms in {len(some)} ({alarms / len(some):.1%}), {mended}")
    print(calibration([(each.confidence, each.repair == "right") for each in broken if each.confidence], BANDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth site")
    parser.add_argument("--misses", action="store_true", help="list the misses, false alarms and wrong repairs")
    options = parser.parse_args()
    found: dict[str, list[Trial]] = {half: [] for half in HALVES if options.half in (None, half)}
    taken: Counter[str] = Counter()
    for site in sites(DATA):
        half = half_of(site.name)
        if half in found and site.fields:
            taken[half] += 1
            for trial in trials(site) if taken[half] % options.every == 0 else ():
                found[half].append(trial)
                if options.misses and (trial.is_alarm == (trial.kind == UNTOUCHED) or trial.repair == "wrong"):
                    print("   ", trial.kind, trial.repair, trial.detail, sep=" | ", flush=True)
    for half, some in found.items():
        _report(f"{half}: {taken[half] // options.every} sites", some)


if __name__ == "__main__":
    main()
