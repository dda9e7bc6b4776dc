"""Spells the USE that opens a printed script."""

from __future__ import annotations

import os
import re

from dql.language.css import sql_string
from dql.language.syntax import Documents, Location
from dql.sources.urls import is_url, public


def use_statement(documents: Documents, engine: str, folder: str = "") -> str:
    """`folder` is where the relative paths start, if not at the working folder."""
    places = [_spelt(location, folder) for location in documents.locations]
    listed = places[0] if len(places) == 1 else f"[{', '.join(places)}]"
    return f"USE {listed}" + ("" if engine == "browser" else f" ENGINE {engine}")


def _spelt(location: Location, folder: str) -> str:
    text = location.text
    if is_url(text):
        text = public(text)
    elif location.from_script and not text.startswith(("~", "-")):
        text = os.path.join(folder, text)
    if not re.fullmatch(r"(?!--)[\w./*~?-]+", text):
        text = sql_string(text)
    return f"{location.kind.upper()}({text})" if location.kind else text
