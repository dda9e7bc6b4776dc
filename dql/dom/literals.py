"""Searches a page's bytes for what an attribute could be made of.

Case is always ignored, which covers quirks mode, the `i` flag and attributes such as `type`. PCRE2 is the library
that does so at the speed of a plain search.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations

# English letters by frequency, with the punctuation and digits of markup. What is not here is rarer still.
_COMMONEST_FIRST = "etaisnorlcdpm/h-ugf.b0w1v2y_k:3x45j6789zq"
_WIDEST_PAIR = 8


def holds_literal(data: bytes, literal: str) -> bool:
    """`literal` is ASCII, in lower case."""
    return _literal_search(literal)(data) is not None


def holds_reference(data: bytes, characters: frozenset[str]) -> bool:
    """Whether a character reference may stand for one of these ASCII characters, in either case."""
    return _reference_search(characters)(data) is not None


@lru_cache(maxsize=256)
def _literal_search(literal: str) -> Callable[[bytes], object]:
    """PCRE2 scans for two characters at once. Given just the rarest two, it stops far less often."""
    pairs = [(first, last) for first, last in combinations(range(len(literal)), 2) if 1 < last - first < _WIDEST_PAIR]
    if not (pairs := [(first, last) for first, last in pairs if literal[first] != literal[last]]):
        return compiled(re.escape(literal))
    first, last = max(pairs, key=lambda pair: _rarity(literal[pair[0]]) + _rarity(literal[pair[1]]))
    pair = re.escape(literal[first]) + "." * (last - first - 1) + re.escape(literal[last])
    return compiled(f"{pair}(?<={re.escape(literal[: last + 1])})(?={re.escape(literal[last + 1 :])})")


def _rarity(character: str) -> int:
    return (_COMMONEST_FIRST + character).index(character)


@lru_cache(maxsize=64)
def _reference_search(characters: frozenset[str]) -> Callable[[bytes], object]:
    from html.entities import html5

    characters |= {each.upper() for each in characters}
    codes = sorted(map(ord, characters))
    decimal, hexadecimal = "|".join(map(str, codes)), "|".join(f"{code:x}" for code in codes)
    numbers = f"#(?:0*(?:{decimal})(?![0-9])|x0*(?:{hexadecimal})(?![0-9a-f]))"
    names = [name for name, text in html5.items() if not characters.isdisjoint(text)]
    return compiled(f"&(?:{'|'.join([numbers, *names])})")


@lru_cache(maxsize=16)
def compiled(pattern: str) -> Callable[[bytes], object]:
    """A search in any case, which gives None only where there is no match."""
    import pcre2

    try:
        search: Callable[[bytes], object] = pcre2.compile(pattern.encode(), pcre2.I | pcre2.S, jit=True).search
    except pcre2.LibraryError:  # Some systems forbid compiling to machine code, and without it parsing is as quick.
        return lambda _: True
    return search
