"""Reads [old page, new page, selector] cases as JSON, and writes the texts that Scrapling relocates each to."""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from scrapling.parser import Selector


def relocated(old: str, new: str, selector: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        options = {"adaptive": True, "url": "site.example", "storage_args": {"storage_file": f"{folder}/saved.db"}}
        before, after = (Selector(gzip.decompress(Path(path).read_bytes()), **options) for path in (old, new))
        matches = before.css(selector, auto_save=True)
        found = list(after.css(selector, adaptive=True))
        if len(matches) > 1 and len(found) == 1:  # It relocates one element, and this is its way to the rest.
            found = sorted([found[0], *found[0].find_similar()], key=lambda each: each._root.sourceline)
        return [str(each.get_all_text(separator="")) for each in found]


json.dump([relocated(*case) for case in json.load(sys.stdin)], sys.stdout)
