"""What kind of text a value is, and when two texts are the same value."""

from __future__ import annotations

import math
import re
import unicodedata
from functools import lru_cache

_PLAIN = {mark: plain for plain, marks in {"'": "‘’‚′", '"': "“”„″", "-": "‐‑‒–—−", "/": "⁄"}.items() for mark in marks}
_TYPOGRAPHY = re.compile(f"[{''.join(_PLAIN)}\xad\u200b-\u200d\u2060\ufeff]")
_RUNS = re.compile(r"(\d[\d,.]*)|[^\W\d]+(?:[\s'’.,-]+[^\W\d]+)*")
_AMOUNT = re.compile(r"(0|[1-9][0-9]{0,2}(?:[.,][0-9]{3})+|[1-9][0-9]{0,14})(?:[.,]([0-9]+))?")
_LONGEST_SHAPED = 60


def comparable(text: str) -> str:
    """Without white space and typography, in which a page's copies of one value often differ."""
    if not text.isascii():
        text = _TYPOGRAPHY.sub(lambda mark: _PLAIN.get(mark[0], ""), unicodedata.normalize("NFKC", text))
    return "".join(text.split())


def folded(text: str) -> str:
    return comparable(text).casefold()


@lru_cache(maxsize=8192)
def canonical(text: str) -> str:
    """The same, and an amount however it is written: 1,299.50 and 1299,5 are one."""
    bare = comparable(text)
    if not (found := _AMOUNT.fullmatch(bare)):
        return bare
    return f"{re.sub('[.,]', '', found[1])}.{(found[2] or '').rstrip('0')}".rstrip(".")


def is_amount(text: str) -> bool:
    """A run of five digits, or one that starts with 0, is more likely a code."""
    return bool(_AMOUNT.fullmatch(bare := comparable(text))) and not (bare.isdigit() and len(bare) > 4)


def shape(text: str) -> str:
    """`£24.50 each` is `£9 a`. A long text has none."""
    return _RUNS.sub(lambda run: "9" if run[1] else "a", text) if len(text) <= _LONGEST_SHAPED else ""


@lru_cache(maxsize=8192)
def kind_likeness(value: str, example: str) -> float:
    """From 0 to 1, by their share of digits, length, punctuation and first character."""
    (digits, marks, opening), (their_digits, their_marks, their_opening) = _kind(value[:300]), _kind(example[:300])
    stretch = abs(math.log((len(value) + 3) / (len(example) + 3)))
    unlike = 0.8 * abs(digits - their_digits) + 0.25 * min(max(stretch - 0.7, 0), 2)
    if len(example) < 100:  # Prose has no fixed form.
        unlike += 0.15 * (opening != their_opening) + 0.3 * (value.endswith(":") != example.endswith(":"))
        unlike += (0.1 + 0.3 * their_digits) * len(marks ^ their_marks) / (len(marks | their_marks) + 1)
    return max(0.0, 1 - unlike)


@lru_cache(maxsize=8192)
def _kind(text: str) -> tuple[float, frozenset[str], str]:
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    opening = "9" if text[:1].isdigit() else "a" if text[:1].isalpha() else text[:1]
    return digits / max(digits + letters, 1), frozenset(re.findall(r"[^\w\s]", text)), opening
