"""The labelled recipe, news and shop sites, and when a value agrees with its label."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.corpora import DATA
from benchmarks.halves import half_of
from dql.learn.features.texts import canonical, comparable

Truth = dict[str, dict[str, Any]]  # By page, then field. A field that a page lacks here is unknown, and not judged.


def sites(half: str) -> Iterator[tuple[Path, Truth]]:
    for name, pages in json.loads((DATA / "modern/sites.json").read_text(encoding="utf-8")).items():
        if half_of(name, one_in=4) == half:
            truth = {
                page: {key: value for key, value in fields.items() if key[0] != "_"} for page, fields in pages.items()
            }
            yield DATA / "modern/sites" / name, truth


def agrees(found: Any, label: str | list[str]) -> bool:
    """But for white space and typography. A list must agree as a whole, and a number in its amount."""
    if isinstance(label, list):
        return isinstance(found, list) and len(found) == len(label) and all(map(agrees, found, label))
    if isinstance(found, float):
        return canonical(f"{found:.4f}") == canonical(label)
    return found is not None and comparable(str(found)) == comparable(label)
