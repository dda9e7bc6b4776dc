"""Trains autoscraper on one page, and prints what its two ways of reading give on the others."""

import json
import sys

from autoscraper import AutoScraper

task = json.load(sys.stdin)
found = {name: {} for name in task["pages"] if name != task["page"]}
wanted = {field: label if isinstance(label, list) else [label] for field, label in task["examples"].items()}
scraper = AutoScraper()
scraper.build(html=task["pages"][task["page"]], wanted_dict=wanted)
for name, fields in found.items():
    ways = [
        read(html=task["pages"][name], group_by_alias=True, unique=True)
        for read in (scraper.get_result_exact, scraper.get_result_similar)
    ]
    fields |= {field: [way.get(field, []) for way in ways] for field in wanted}
json.dump(found, sys.stdout)
