"""The ways to a value in a page's meta elements, structured data and scripts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.candidates import candidates
from dql.learn.features.statements import JsonPath, statements
from dql.learn.features.texts import canonical, comparable, is_amount
from dql.learn.matching import matches
from dql.learn.reading import Reading, Via
from dql.values.diagnostics import Diagnostics
from dql.values.json_fields import scalar_text
from dql.values.structured import parsed_json

_MOST_SCRIPTS = 3
_MOST_PATHS = 4
_DEEPEST = 16
_KEY_BEFORE = re.compile(r"""([A-Za-z_$][\w$]{1,40})["']?\s?[:=]\s?\[?\s?["']?$""")


def stated(page: Page, value: str) -> Iterator[Reading]:
    """What the page states that holds the value, or may be it in another form, as a duration is."""
    wanted, is_number = comparable(value), is_amount(value)
    for key, texts in statements(page).items():
        for number, text in enumerate(texts):
            is_form = is_number and (canonical(text) == canonical(value) or text[:2] in ("PT", "P0"))
            if is_form or wanted in comparable(text) or (len(texts) > 1 and value.startswith(text)):
                yield Reading("", via=Via(*key))
                if len(texts) > 1 and key.source == "schema":
                    yield Reading("", via=Via(key.source, key.name, (*key.path, number)))
                break


def scripted(page: Page, value: str) -> Iterator[Reading]:
    """By its path in a script that is JSON, and by its key in any script."""
    clue = max(re.findall(r"[A-Za-z0-9 .-]+", value), key=len, default="")  # The rest may be escaped.
    scripts = [each for each in matches(page, "script") if "ld+json" not in (page.tree.attribute(each, "type") or "")]
    for script in islice((each for each in scripts if clue in page.tree.raw_text(each)), _MOST_SCRIPTS):
        code = page.tree.raw_text(script)
        if paths := list(islice(_paths(_json_in(page, script), canonical(value), ()), _MOST_PATHS)):
            selector = next(candidates(page, script)).selector
            yield from (Reading(selector, via=Via("json", "", each)) for path in paths for each in _widened(path))
        starts = (found.start() for found in re.finditer(re.escape(value), code))
        keys = (_KEY_BEFORE.search(code, max(start - 50, 0), start) for start in islice(starts, 50))
        names = dict.fromkeys(key[1] for key in keys if key)
        yield from (Reading("", via=Via("js", name)) for name in islice(names, 2))


def _json_in(page: Page, script: RawNode) -> Any:
    return page.remember((_json_in, script), lambda: parsed_json(page.tree.raw_text(script), page, Diagnostics()))


def _paths(value: Any, wanted: str, path: JsonPath) -> Iterator[JsonPath]:
    if isinstance(value, dict | list):
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        for step, part in parts if len(path) < _DEEPEST else ():
            if isinstance(step, int) or (step.isprintable() and step[:1] not in "$0123456789"):
                yield from _paths(part, wanted, (*path, step))
    elif value is not None and path and canonical(scalar_text(value)) == wanted:
        yield path


def _widened(path: JsonPath) -> Iterator[JsonPath]:
    """The path, and the same to every item of the lists on its way."""
    yield path
    for start in [n for n, step in enumerate(path) if isinstance(step, int)][-2:]:
        if all(isinstance(step, int) or step.isidentifier() for step in path[start:]):
            rest = "".join("[*]" if isinstance(step, int) else f".{step}" for step in path[start:])
            yield path[:start] if rest == "[*]" else (*path[:start], "$" + rest)
