"""How many of real pages' inline scripts that hold data can be read, by ::json or by ::js with some name.

`python -m benchmarks.scripts [--half development|held-out] [--list]`
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

import dql
from benchmarks.corpora import DATA
from benchmarks.recipes import HALVES
from dql.values.js_names import find_literals, parse_name

# Both are crude on purpose, so that they share no mistake with the reader.
KEY = re.compile(r"""[{,]\s*\\?["']([\w@$-]+)\\?["']\s*:\s*(?:\\?["']|-?\d|true|false)""")
NAME = re.compile(
    r"""(?<![\w$])([\w$]++(?:\.[\w$]+|\[(?:["'][^"'\]]+["']|\d+)\])*+)(?:\s*=\s*(?:[\[{]|JSON)|\s*\((?!\)))"""
    r"|\(([\w$.]++)\s*=[^()]*\)(\.\w+)\("
)
SCRIPTS = """
SELECT ::raw-text, ::json IS NOT NULL FROM $sites
WHERE script:not([src], [type*=ld], [type*=html], [type*=templ i], [type*=tmpl])
"""


def is_read_by_name(script: str, keys: set[str]) -> bool:
    """Whether the names that the script spells give four fifths of its keys."""
    missing = keys
    for written in dict.fromkeys(map("".join, NAME.findall(script))):
        if name := parse_name(written):
            given = json.dumps(find_literals(script, name).given, ensure_ascii=False)
            missing = missing - set(re.findall(r'"([\w@$-]+)\\*"\s*:', given))
            if len(missing) <= len(keys) / 5:
                return True
    return False


def measure(half: str, sites: list[Path], listing: bool) -> None:
    counts: Counter[str] = Counter()
    outcomes: dict[str, str] = {}
    for doc, script, is_json in dql.query(SCRIPTS, sites=sites).rows:
        if len(keys := set(KEY.findall(script))) >= 3:
            if script not in outcomes:
                outcomes[script] = "::json" if is_json else "::js" if is_read_by_name(script, keys) else "neither"
                if listing and outcomes[script] == "neither":
                    print(f"  {doc}: {script.strip()[:80]!r}")
            counts[outcomes[script]] += 1
    shown = (f"{each} {counts[each]} ({counts[each] / counts.total():.1%})" for each in ("::json", "::js", "neither"))
    print(f"{half}: {len(sites)} sites, {counts.total()} scripts with data: {', '.join(shown)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, help="measure only this half of the sites")
    parser.add_argument("--list", action="store_true", help="list the scripts that are not read")
    options = parser.parse_args()
    if not (sites := sorted((DATA / "modern" / "sites").glob("*"))):
        sys.exit(f"no sites under {DATA}; set DQL_DATA")
    for place, half in enumerate(HALVES):
        if options.half in (None, half):
            measure(half, sites[place::2], options.list)


if __name__ == "__main__":
    main()
