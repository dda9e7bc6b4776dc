"""Scan speed, start-up and memory: python -m benchmarks.scan [speed] [start] [memory]"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from benchmarks import corpora
from benchmarks.measure import DQL, prepare, run, side_by_side, verdict

SELECTOR = "div p a[href]"
PAGES = "**/*.html"
PEERS = Path(__file__).with_name("peers")
# How many times DQL's time each peer should take.
TARGETS = {"parsel loop": 4.0, "selectolax pool": 1.0, "frostwork pool": None}


def counting(pages: str = PAGES) -> list[str]:
    return [DQL, "--no-index", "--format", "raw", "-q", f"SELECT doc, COUNT(*) FROM {pages} WHERE {SELECTOR}"]


def speed() -> None:
    commands = {"dql": counting()} | {
        name: [sys.executable, str(PEERS / f"{name.replace(' ', '_')}.py"), PAGES, SELECTOR] for name in TARGETS
    }
    for title, folder in (("news x20", corpora.news()), ("Java API", corpora.java_api())):
        runs = side_by_side(commands, rounds=7, folder=folder)
        answers = {name: dict(line.split("\t") for line in each.output.splitlines()) for name, each in runs.items()}
        size = sum((folder / page).stat().st_size for page in answers["dql"]) / 1e6
        print(f"\n{title}: {len(answers['dql']):,} pages, {size:.0f} MB")
        for name, each in runs.items():
            if answers[name] != answers["dql"]:
                differing = sum(answers[name].get(page) != count for page, count in answers["dql"].items())
                sys.exit(f"{name} disagrees with dql on {differing} pages")
            ratio, target = each.seconds / runs["dql"].seconds, TARGETS.get(name)
            judged = f"  target {target}x: {verdict(ratio >= target)}" if target else ""
            matches = sum(map(int, answers[name].values()))
            print(f"  {name:16} {each.seconds:6.2f} s  {ratio:5.2f}x dql's time  {matches:,} matches{judged}")


def start() -> None:
    page = min((corpora.news() / "000").iterdir())
    commands = {"import duckdb": [sys.executable, "-c", "import duckdb"], "one page": counting(str(page))}
    runs = side_by_side(commands | {"dql --help": [DQL, "--help"]}, rounds=21)
    print("\nstart-up")
    for name, each in runs.items():
        ratio = each.seconds / runs["import duckdb"].seconds
        judged = f"  target 3x: {verdict(ratio <= 3)}" if name == "one page" else ""
        print(f"  {name:16} {each.seconds * 1000:6.0f} ms {ratio:5.2f}x{judged}")


def memory() -> None:
    print("\nmemory of the largest process")
    counts = run(counting(), corpora.news(200))
    pages = len(counts.output.splitlines())
    print(f"  counts on {pages:,} pages  {counts.megabytes:4.0f} MB  target 400: {verdict(counts.megabytes < 400)}")
    statement = "SELECT tag, line, @class, ::own-text FROM . WHERE * LIMIT 5000000"
    for format_ in ("jsonl", "csv", "parquet"):
        with tempfile.TemporaryDirectory() as folder:
            file = f"{folder}/rows.{format_}"
            rows = run([DQL, "-q", statement, "-o", file], corpora.news(200))
            written = int(run([DQL, "--format", "raw", "-q", f"SQL SELECT count(*) FROM '{file}'"]).output)
        holds = verdict(rows.megabytes <= 1000 and written == 5_000_000)
        print(
            f"  {written:,} rows as {format_:8} {rows.megabytes:4.0f} MB  {rows.seconds:.1f} s  target 1,000: {holds}"
        )


if __name__ == "__main__":
    print(prepare())
    for part in (speed, start, memory):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
