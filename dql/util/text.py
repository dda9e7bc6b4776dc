"""Text for messages, and quoting."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

# Controls, bidirectional overrides, stand-ins for undecodable bytes, and the rest of what XML forbids.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def printable(text: str, spell: Callable[[str], str] = lambda character: ascii(character)[1:-1]) -> str:
    """Spell out every character that a terminal would obey."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: spell(found[0]), text)


def clipped(text: str, length: int = 80) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known word that `word` is most likely a slip for."""
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in sorted(known)}
    word = word.lower()[:100]
    shuffled = [name for name in spellings if sorted(name) == sorted(word)]  # difflib is harsh on swaps.
    found = shuffled or get_close_matches(word, spellings, n=1, cutoff=cutoff)
    return spellings[found[0]] if found else None


def os_cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def sql_string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def unquote(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0])


def ascii_lower(text: str) -> str:
    """HTML and CSS fold the case of A to Z only."""
    return text.lower() if text.isascii() else re.sub("[A-Z]+", lambda found: found[0].lower(), text)
