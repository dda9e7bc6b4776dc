"""The objects in a page's JSON-LD, with references filled in."""

from __future__ import annotations

import html
import re
from collections import deque
from collections.abc import Iterable, Iterator
from html.entities import html5
from typing import Any

Item = dict[str, Any]

# Only with its semicolon, or the &copy in ?a=1&copy=2 would be one.
_ENTITY = re.compile(r"&(?:#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,8};|(\w+;))")
_NO_DATA = frozenset(["@id", "@type", "@context"])
_DEEPEST = 100
# A few objects that refer to each other can fill in without end.
_MOST_ADDED = 1_000_000  # Characters.
_LONGEST_CHAIN = 8


def without_entities(text: str) -> str:
    return _ENTITY.sub(lambda found: html5.get(found[1], found[0]) if found[1] else html.unescape(found[0]), text)


class LinkedData:
    def __init__(self) -> None:
        self._blocks: list[Any] = []
        self._descriptions: dict[str, list[Item]] = {}
        self._agreed: dict[str, tuple[Item, int]] = {}
        self._scopes: dict[int, int] = {}
        self._copies: dict[int, Item] = {}

    def add(self, block: Any, has_entities: bool = True) -> None:
        """Raises ValueError for a block that is nested absurdly deep."""
        block = _decoded(block, _DEEPEST) if has_entities else block
        self._blocks.append(block)
        for item in _by_depth([block]):
            self._scopes[id(item)] = len(self._blocks)
            if (name := self._name(item)) and not item.keys() <= _NO_DATA:
                self._descriptions.setdefault(name, []).append(item)

    def objects(self, wanted: str | None) -> Iterator[Item]:
        """Those of a type, or of any: the top-level ones, then those one level down, and so on."""
        seen = set()  # A thing with an @id comes once, however often the page mentions it.
        for item in _by_depth(self._blocks):
            if "@type" in item and (wanted is None or wanted in _types(item)):
                if (name := self._name(item)) and _is_described_by(item, self._known(name)[0]):
                    if name in seen:
                        continue
                    seen.add(name)
                if id(item) not in self._copies:
                    self._copies[id(item)] = self._filled(item)
                yield self._copies[id(item)]

    def _name(self, item: Item) -> str | None:
        name = item.get("@id")
        if not isinstance(name, str) or name in ("", "#"):
            return None
        return f"{name} {self._scopes[id(item)]}" if name.startswith("_:") else name  # These hold in one block.

    def _filled(self, root: Item) -> Item:
        """A copy. The nearest references are filled first, so that only far ones can be left as they are."""
        holder: list[Any] = [root]
        room = _MOST_ADDED
        pending: deque[tuple[Any, Any, tuple[str, ...], int]] = deque([(holder, 0, (), 0)])
        while pending:
            parent, key, above, chain = pending.popleft()
            value = parent[key]
            copy = parent[key] = value.copy()
            added: Item = {}
            if isinstance(value, dict) and (name := self._name(value)) and name not in above:
                above = (*above, name)
                known, size = self._known(name)
                if chain < _LONGEST_CHAIN and size <= room and _is_described_by(value, known):
                    added = {field: each for field, each in known.items() if field not in value}
                    room -= size if added else 0
                    copy.update(added)
            for field, each in copy.items() if isinstance(copy, dict) else enumerate(copy):
                if isinstance(each, dict | list) and field != "@context":
                    pending.append((copy, field, above, chain + (field in added)))
        filled: Item = holder[0]
        return filled

    def _known(self, name: str) -> tuple[Item, int]:
        """What the page says of an @id without contradicting itself, and its size."""
        if name not in self._agreed:
            first: Item = {}
            disputed = {"@context"}
            for item in self._descriptions.get(name, ()):
                disputed.update(field for field, value in item.items() if first.setdefault(field, value) != value)
            agreed = {field: value for field, value in first.items() if field not in disputed}
            self._agreed[name] = agreed, len(repr(agreed))
        return self._agreed[name]


def _is_described_by(item: Item, known: Item) -> bool:
    """Sites give one @id to different things, such as a page and its article, or each offer of a product."""
    if item.keys() <= _NO_DATA:
        return "@type" not in item or bool(_types(item) & _types(known))
    return item.keys() - {"@context"} <= known.keys()


def _decoded(value: Any, depth: int) -> Any:
    if depth < 0:
        raise ValueError("too deep")
    if isinstance(value, dict):
        return {field: _decoded(each, depth - 1) for field, each in value.items()}
    if isinstance(value, list):
        return [_decoded(each, depth - 1) for each in value]
    return without_entities(value) if isinstance(value, str) and "&" in value else value


def _by_depth(blocks: list[Any]) -> Iterator[Item]:
    level = list(_members(blocks))
    while level:
        yield from level
        values = (value for item in level for field, value in item.items() if field not in ("@context", "@graph"))
        level = list(_members(values))


def _members(values: Iterable[Any]) -> Iterator[Item]:
    """Arrays and @graph add no level."""
    for value in values:
        if isinstance(value, list):
            yield from _members(value)
        elif isinstance(value, dict):
            yield value
            yield from _members([value.get("@graph")])


def _types(item: Item) -> set[str]:
    """Each type, as written and without its vocabulary: https://schema.org/Recipe is a Recipe."""
    written = item["@type"] if isinstance(item.get("@type"), list) else [item.get("@type")]
    return {name for each in written if isinstance(each, str) for name in (each, re.split("[/:#]", each)[-1])}
