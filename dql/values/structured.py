"""::json and ::jsonld."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.values.basic import attribute
from dql.values.reader import Read, Reader, Setting
from dql.values.remarks import Remarks

# What scripts put round their data: an assignment, or the comments that once hid it from old browsers.
_OPENING = r"(?:(?://|/\*)?\s*(?:<!\[CDATA\[|<!--)\s*(?:\*/)?\s*)?(?:(?:(?:var|let|const)\s+)?[\w$][\w$.'\"\[\]]*\s*=)?"
_CLOSING = r"(?:(?://|/\*)\s*)?(?:\]\]>|-->)\s*(?:\*/)?$"
# Strings and comments, which stay as they are, then what JavaScript has and JSON5 lacks.
_BEYOND_JSON5 = (
    r"""(?s)"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|//[^\n]*|/\*.*?(?:\*/|$)"""
    r"|(?P<word>\bundefined\b(?!\s*:)|\bvoid 0\b|![01]\b)|(?<![\w$.])(?P<key>\d+)(?=\s*:)"
)
_WORDS = {"!0": "true", "!1": "false"}
_DEEPEST = 500


def read_json(accessor: Accessor, setting: Setting, source: Read | None = None) -> Reader:
    if accessor.arguments and source:
        raise QueryError("this ::json already has its text", accessor.span, "take the attribute out")
    text_of = source or (attribute(accessor, setting).read if accessor.arguments else _raw_text)
    return Reader(lambda page, node: _parsed(text_of(page, node), page, setting.remarks), "JSON")


def read_jsonld(accessor: Accessor, setting: Setting) -> Reader:
    wanted = accessor.arguments[0].text if accessor.arguments else None

    def find(page: Page) -> Any:
        objects = page.remember("json-ld", lambda: list(_linked_data(page, setting.remarks)))
        return next((each for each in objects if wanted is None or wanted in _types(each)), None)

    return Reader(lambda page, _: page.remember(("json-ld", wanted), lambda: find(page)), "JSON")


def _raw_text(page: Page, node: RawNode) -> str:
    return page.tree.raw_text(node)


def _parsed(text: object, page: Page, remarks: Remarks) -> Any:
    if not isinstance(text, str) or not text.strip():
        return None
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        pass
    import pyjson5

    body = text.strip()
    body = re.sub(_OPENING, "", body[:-30] + re.sub(_CLOSING, "", body[-30:]), count=1).rstrip().removesuffix(";")
    try:
        return pyjson5.decode(re.sub(_BEYOND_JSON5, _as_json5, body), maxdepth=_DEEPEST)
    except (pyjson5.Json5Exception, ValueError, RecursionError):
        remarks.malformed_json.append(page.document.name)
        return None


def _as_json5(found: re.Match[str]) -> str:
    if found["word"]:
        return _WORDS.get(found[0], "null")
    return f'"{found[0]}"' if found["key"] else found[0]


def _linked_data(page: Page, remarks: Remarks) -> Iterator[dict[str, Any]]:
    tree = page.tree
    for node in tree.having("type"):
        media_type = (tree.attribute(node, "type") or "").partition(";")[0].strip().lower()
        if media_type == "application/ld+json" and tree.tag(node) == "script":
            pending = [_parsed(tree.raw_text(node), page, remarks)]
            while pending:
                item = pending.pop()
                if isinstance(item, list):
                    pending += reversed(item)
                elif isinstance(item, dict):
                    pending.append(item.get("@graph"))
                    if "@type" in item:
                        yield item


def _types(item: dict[str, Any]) -> set[str]:
    """Each type, as written and without its vocabulary: https://schema.org/Recipe is a Recipe."""
    written = item["@type"] if isinstance(item["@type"], list) else [item["@type"]]
    return {name for each in written if isinstance(each, str) for name in (each, re.split("[/:#]", each)[-1])}
