"""Inputs that other tools' bug reports inspired, with the values that they must give."""

import json

import dql


def test_each_gives_its_value(data, site):
    found, wanted = {}, {}
    for case in json.loads((data / "reported-faults.json").read_text(encoding="utf-8")):
        site({case["file"]: case["page"].encode(case.get("encoding", "utf-8"))})
        found[case["kind"]] = [row[-1] for row in dql.query(case["query"])]
        wanted[case["kind"]] = case["expected"]
    assert len(found) > 20
    assert found == wanted
