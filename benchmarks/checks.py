"""That assertions share a scan: python -m benchmarks.checks"""

from __future__ import annotations

import json
import sys
import tempfile
from pathlib import Path

from benchmarks import corpora
from benchmarks.measure import DQL, prepare, run, side_by_side

# The pages come from many sites, so most of these fail somewhere, and are diagnosed.
ASSERTIONS = """
COUNT(*) = 1 WHERE h1
COUNT(*) = 1 WHERE head > title
COUNT(*) >= 1 WHERE p
COUNT(*) > 0 WHERE div p a[href]
COUNT(*) <= 1 WHERE main
COUNT(*) = 1 WHERE link[rel=canonical]
COUNT(*) <= 1 WHERE #content
COUNT(*) = 0 WHERE #captcha
COUNT(*) = 0 WHERE .error-page
COUNT(*) >= 1 WHERE article AT LEAST 50%
COUNT(*) BETWEEN 1 AND 500 WHERE img
COUNT(*) >= 1 WHERE nav a ELSE WARN
COUNT(*) >= 1 WHERE footer, .footer
COUNT(*) <= 1 WHERE meta[name=description]
COUNT(*) = 0 WHERE frameset
COUNT(*) >= 3 WHERE ul > li
COUNT(*) = 0 WHERE form input[type=password]
COUNT(*) >= 1 WITH {article} WHERE article p
COUNT(*) <= 5 WHERE .byline
COUNT(*) > 0 WHERE script[src]
{title} <> ''
length({h1}) < 200
lang IS NOT NULL
EXISTS {meta[charset]} AT LEAST 60%
NOT EXISTS {.paywall}
COUNT {h1} <= COUNT {h2}
content LIKE 'http%' WHERE meta[property="og:url"]
datetime IS NOT NULL WHERE time ALLOW EMPTY
text <> '' WHERE h1
COUNT(src) = COUNT(*) WHERE iframe
""".strip().splitlines()


def main() -> None:
    print(prepare())
    pages = corpora.news()
    with tempfile.TemporaryDirectory() as folder:

        def checking(name: str, assertions: list[str], *options: str) -> list[str]:
            Path(folder, name).write_text("".join(f"ASSERT {each};\n" for each in assertions))
            return [DQL, "check", f"{folder}/{name}", "--no-index", "--from", ".", *options]

        def verdicts(assertions: list[str]) -> list[tuple[str, int, int]]:
            report = run(checking("verdicts", assertions, "--format", "json", "--diagnose", "0"), pages, (0, 1)).output
            return [(each["status"], each["checked"], each["failed"]) for each in json.loads(report)["assertions"]]

        together = verdicts(ASSERTIONS)
        if together != [found for each in ASSERTIONS for found in verdicts([each])]:
            sys.exit("the verdicts together differ from the verdicts one by one")
        commands = {"one": checking("one", ASSERTIONS[:1]), "all": checking("all", ASSERTIONS)}
        runs = side_by_side(commands, rounds=7, folder=pages, statuses=(0, 1))
    one, every = runs["one"].seconds, runs["all"].seconds
    print(
        f"1 assertion {one:.2f} s; {len(ASSERTIONS)} with {sum(each[2] for each in together):,} failures {every:.2f} s"
    )
    print(f"{every / one:.2f}x")


if __name__ == "__main__":
    main()
