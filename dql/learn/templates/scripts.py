"""The parts of a script that go round what was learnt: USE, and comments."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from dql.language.css import sql_string
from dql.language.errors import masked, plural, printable
from dql.language.syntax import Location
from dql.sources.urls import is_url, public


def comment(text: str) -> str:
    """Line ends are spelt out, so nothing in `text` can leave the comment."""
    return f"-- {printable(masked(text))}".rstrip()


def summary(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return f"{plural(len(names), 'page')}: {', '.join(names[:most])}{more}"


def use(locations: Sequence[Location], engine: str, folder: str | None = None) -> str:
    """For a script that is kept in `folder`, or else in the working folder."""
    places = [_place(location, folder) for location in locations]
    documents = places[0] if len(places) == 1 else "[" + ", ".join(places) + "]"
    if len(places) > 1 and len(documents) > 100:
        documents = "[\n    " + ",\n    ".join(places) + "\n]"
    return f"USE {documents}{'' if engine == 'browser' else f' ENGINE {engine}'};"


def _place(location: Location, folder: str | None) -> str:
    text = location.text
    if is_url(text):
        text = public(text)
    elif folder is not None and text != "-" and not os.path.isabs(os.path.expanduser(text)):
        text = os.path.relpath(text, os.path.realpath(folder))
    is_plain = text == "-" or re.fullmatch(r"[\w./~*][\w./*-]*", text)
    written = text if is_plain else sql_string(text)
    return f"{location.kind.upper()}({written})" if location.kind else written
