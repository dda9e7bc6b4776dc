"""Scan speed, start-up and memory: python -m benchmarks.scan [memory] [speed] [many] [values] [start]"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from benchmarks import corpora
from benchmarks.measure import DQL, prepare, run, side_by_side

SELECTOR = "div p a[href]"
PAGES = "**/*.html"
PEERS = Path(__file__).with_name("peers")
PEER_NAMES = ("parsel loop", "selectolax pool", "frostwork pool")
MANY = """h1; head > title; p; div p a[href]; main; link[rel=canonical]; #content; #captcha; .error-page; article; img;
nav a; .footer; meta[name=description]; ul > li; form input[type=password]; article p; .byline; script[src]; h2;
meta[property="og:url"]; time[datetime]; iframe; .author a; div.content p; figure img[alt]; a[rel=next]; .comments li;
blockquote; header h1""".replace("\n", " ").split("; ")
VALUES = (
    "XPATH('//h1/text()')",
    "CSS('h1::text')",
    "text WHERE body",
    "::plain WHERE body",
    "* WHERE a[href]",
    "::url(href), text WHERE a[href]",
    "doc, COUNT(*) WHERE div:contains('Share')",
    "doc, COUNT(*) WHERE ul:tree('ul -> li li+')",
)


def counting(pages: str = PAGES) -> list[str]:
    return [DQL, "--no-index", "--format", "raw", "-q", f"SELECT doc, COUNT(*) FROM {pages} WHERE {SELECTOR}"]


def speed() -> None:
    commands = {"dql": counting()} | {
        name: [sys.executable, str(PEERS / f"{name.replace(' ', '_')}.py"), PAGES, SELECTOR] for name in PEER_NAMES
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
            ratio = each.seconds / runs["dql"].seconds
            matches = sum(map(int, answers[name].values()))
            print(f"  {name:16} {each.seconds:6.2f} s  {ratio:5.2f}x dql's time  {matches:,} matches")


def many() -> None:
    counts = ", ".join(f"COUNT {{{selector}}}" for selector in MANY)
    commands = {
        "dql": [DQL, "--no-index", "--format", "raw", "-q", f"SELECT doc, {counts} FROM {PAGES}"],
        "peer": [sys.executable, str(PEERS / "frostwork_many.py"), PAGES, *MANY],
    }
    ours, theirs = side_by_side(commands, rounds=5, folder=corpora.news()).values()
    if sorted(ours.output.splitlines()) != sorted(theirs.output.splitlines()):
        sys.exit("the frostwork pool disagrees with dql")
    ratio = theirs.seconds / ours.seconds
    print(f"\n{len(MANY)} selectors: dql {ours.seconds:.2f} s, frostwork pool {theirs.seconds:.2f} s, {ratio:.2f}x")


def values() -> None:
    with tempfile.TemporaryDirectory() as folder:
        into_file = [DQL, "--no-index", "--from", PAGES, "-o", f"{folder}/rows.jsonl", "-q"]
        commands = {each: [*into_file, f"SELECT {each}"] for each in VALUES}
        runs = side_by_side({"a count": counting()} | commands, rounds=3, folder=corpora.news())
    print("\nbeside a plain count")
    for name, each in runs.items():
        print(f"  {name:48} {each.seconds:5.2f} s {each.seconds / runs['a count'].seconds:5.2f}x")


def start() -> None:
    page = min((corpora.news() / "000").iterdir())
    commands = {"import duckdb": [sys.executable, "-c", "import duckdb"], "one page": counting(str(page))}
    runs = side_by_side(commands | {"dql --help": [DQL, "--help"]}, rounds=21)
    print("\nstart-up")
    for name, each in runs.items():
        ratio = each.seconds / runs["import duckdb"].seconds
        print(f"  {name:16} {each.seconds * 1000:6.0f} ms {ratio:5.2f}x")


def memory() -> None:
    print("\nmemory of the largest process")
    counts = run(counting(), corpora.news(200))
    pages = len(counts.output.splitlines())
    print(f"  counts on {pages:,} pages  {counts.megabytes:4.0f} MB")
    statement = "SELECT tag, line, @class, ::own-text FROM . WHERE * LIMIT 5000000"
    for format_ in ("jsonl", "csv", "parquet"):
        with tempfile.TemporaryDirectory() as folder:
            file = f"{folder}/rows.{format_}"
            rows = run([DQL, "-q", statement, "-o", file], corpora.news(200))
            written = int(run([DQL, "--format", "raw", "-q", f"SQL SELECT count(*) FROM '{file}'"]).output)
        if written != 5_000_000:
            sys.exit(f"the {format_} file holds {written:,} rows")
        print(f"  {written:,} rows as {format_:8} {rows.megabytes:4.0f} MB  {rows.seconds:.1f} s")
    failing = run([DQL, "-q", "ASSERT text = '' FROM . WHERE a", "-f", "table"], corpora.small_pages(200_000), (1,))
    print(f"  an assertion that fails on 200,000 pages  {failing.megabytes:4.0f} MB  {failing.seconds:.1f} s")


if __name__ == "__main__":
    print(prepare())
    for part in (memory, speed, many, values, start):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
