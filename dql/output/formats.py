"""The output formats by name. Loading this loads no engine."""

from __future__ import annotations

import os

FORMATS = ("table", "jsonl", "json", "csv", "tsv", "markdown", "parquet", "raw", "tree")
_EXTENSIONS = {".ndjson": "jsonl", ".md": "markdown", ".txt": "raw"} | {f".{name}": name for name in FORMATS}


def format_of(path: str) -> str | None:
    return _EXTENSIONS.get(os.path.splitext(path)[1].lower())
