"""Knows a new page for a copy of an old one. Whatever it lacked then, it lacked while the scraper worked."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from heapq import nsmallest
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from dql.checks.engines.probes import Probe
from dql.dom.page import Page
from dql.learn.drift.layout import dice, fingerprint
from dql.learn.drift.slots import FILLED, UNMATCHED, states
from dql.learn.matching import matches

_SKETCH = 32  # Pairs of words. Those with the least hashes are a sample that two copies share.
_SAME = 0.85
_MOST_NAMESAKES = 100


class Identity(NamedTuple):
    digest: bytes
    title: int = 0
    sketch: tuple[int, ...] = ()
    states: tuple[int, ...] = ()  # A fingerprint for each selector. None are kept if every one gives all its values.


def identity(probes: Sequence[Probe], page: Page) -> Identity:
    digest = blake2b(page.tree.source().encode(errors="replace"), digest_size=12).digest()
    found = [states(probe, page) for probe in probes]
    if all(each.keys() - {UNMATCHED} == {FILLED} for each in found):
        return Identity(digest)
    title = "".join(page.text(each) for each in matches(page, "title")[:1])
    words = ["", "", *page.text(page.tree.root).split()]
    pairs = {crc32(" ".join(pair).encode(errors="replace")) for pair in pairwise(words)}
    counts = (sorted((state, count) for state, count in each.items() if state != UNMATCHED) for each in found)
    return Identity(
        digest, fingerprint(title), tuple(nsmallest(_SKETCH, pairs)), tuple(fingerprint(str(each)) for each in counts)
    )


class Originals:
    """Each old page vouches for one copy, so one old block page cannot excuse a crawl of them."""

    def __init__(self, old: Counter[Identity]) -> None:
        self._unused = old.copy()
        self._by_digest = {each.digest: each for each in old}
        self._by_title: defaultdict[int, list[Identity]] = defaultdict(list)
        for each in old:
            if each.states and len(self._by_title[each.title]) < _MOST_NAMESAKES:
                self._by_title[each.title].append(each)

    def claim(self, new: Identity) -> Identity | None:
        """The old page with the same bytes, or else with the same title and nearly the same words."""
        namesakes = self._by_title.get(new.title, []) if new.states else []
        alike = (each for each in namesakes if dice(set(each.sketch), set(new.sketch)) >= _SAME)
        for each in (self._by_digest.get(new.digest), *alike):
            if each and self._unused[each]:
                self._unused[each] -= 1
                return each
        return None
