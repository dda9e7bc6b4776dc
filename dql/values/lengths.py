"""Finds lengths of time that are written in words, such as "1 hr 30 mins"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from dql.values.time_words import LETTER, THROUGH, UNITS, UNSPACED, WORD, key, vocabularies

SECONDS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
Amounts = dict[str, Fraction]  # By unit.

_ONES = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_SPELLED = {word: n for n, word in enumerate(_ONES, 1)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_ENGLISH = re.compile(rf"(?i)\b(?:(?:{'|'.join(_TENS)})[- ])?(?:{'|'.join(_SPELLED)})\b")
_IDIOMS = [
    (re.compile(pattern, re.IGNORECASE), digits)
    for pattern, digits in {
        r"(?<=\d)[- ]and[- ](?:a|1)[- ]half\b|(?<=\d) (?:and|&) 1/2": " 1/2",
        r"\b(\d)[- ]quarters? (?:of )?(?:an? )?(?=hour)": r"\1/4 ",
        r"\b(?:a )?quarter[- ](?:of )?(?:an? )?(?=hour)|\b(?:un )?(?:quart d['’]|cuarto de )(?=h)": "1/4 ",
        r"\b(?:an? |1 )?half[- ](?:an? )?(?=hour|day|minute|year)|\b(?:eine[rm]? )?halben? (?=stunde)"
        r"|\b(?:une )?demi-(?=heure)|\bmed?ia (?=hora)|\bmezz['’](?=ora)|(?<![\d个個])半(?=个?小[时時])": "1/2 ",
        r"(?<=\d/\d )(?:of )?an? ": "",
        r"\ban? (?=\w+ ago\b)|\ban? (?=(?:hour|day|minute) and )"
        r"|(?:^|(?<=: )|(?<=\babout )|(?<=\bfor )|(?<=\bin )|(?<=\btakes ))an? "
        r"(?=hour|minute|day|week|month|year)": "1 ",
    }.items()
]
_IDIOM_HINT = re.compile(r"(?i)\ban? |half|quart|halb|demi|med?ia|mezz|半|1/2")
_QUANTITY = r"(?:\d{1,9}[ -])?\d{1,2}/\d{1,2}|\d{1,9}(?:[.,]\d{1,9})*|(?<!\w)[.]\d{1,9}"
_PART = re.compile(rf"(?<![\d:/$€£])(?<!\d[.,])({_QUANTITY})(?: de |\+? ?|-)({WORD})\.?")
_BEFORE_WORD = re.compile(rf"({WORD}) (?=({WORD}))")
_NEXT_WORD = re.compile(rf" ({WORD})\.?")
_JOINT = re.compile(r"(?i),? ?(?:(?:and|&|und|et|y|e|en|och|og|i|a|и|ve|ja|és|și|dan|και|و) ?)?")
_AND_A_HALF = re.compile(r"(?i) ?(?:and a half|et demie?|y medi[ao]|e mei[ao]|e mezz[ao]|с половиной|반)(?!\w)|半")
_AND_A_PART = re.compile(r"(?i) (?:and|et|y|e) (?:an? |un |\w+ )?(?:quart|cuarto|third|\d/\d)")
_BARE = re.compile(rf"( ?)([0-5]?\d)(?![\d:/%°]|[.,]\d)( ?{LETTER})?")
_MORE_BEFORE = re.compile(rf"(?:\d ?(?:{THROUGH}|[x×]) ?|(?i:hundred|thousand)(?: and)? )$")
_MORE_AFTER = re.compile(rf"(?: ?{THROUGH}|:) ?\d\d?(?:$|[.,;)](?!\d))")
_RANGE = "has a range or several numbers, not one length of time; take one with ::re(…)"
_THOUSANDS_BEFORE = re.compile(r"(?<![\d.,])\d{1,3} $")
# In English text, these are no other language's units.
_ENGLISH_WORDS = set(
    "TIME TIMER JAM SAT LET ANY DEN DAN NAP TIM SEM VAL MAN MEN LUNA TED WIKI EVE GUN DIES LAT".split()
)


class Length(NamedTuple):
    start: int
    end: int
    amounts: Amounts
    word: str  # Of its last unit.
    doubt: str = ""  # Why its value cannot be given.
    is_weak: bool = False  # Its units are letters that could mean something else, as in 25m or 310M20S.


class _Part(NamedTuple):
    start: int
    end: int
    quantity: str
    word: str
    units: set[str]
    is_weak: bool


def with_digits(text: str, language: str) -> str:
    """The text with its spelled numbers as digits."""
    text = _ENGLISH.sub(lambda found: str(sum(_SPELLED.get(w, 0) for w in re.split("[- ]", found[0].lower()))), text)
    if _IDIOM_HINT.search(text):
        for pattern, digits in _IDIOMS:
            text = pattern.sub(digits, text)

    def foreign(found: re.Match[str]) -> str:
        # Elsewhere it could be the end of a longer number, as in "vingt deux".
        before = key(text[max(0, found.start() - 12) : found.start()])
        for words in vocabularies(language):
            number = words.numbers.get(key(found[1])) if found[1].lower() not in ("a", "an") else None
            if number and key(found[2]) in words.units and (not before or before.endswith((":", *words.leading))):
                return f"{number} "
        return found[0]

    return _BEFORE_WORD.sub(foreign, text) if len(text) < 60 else text


def find_lengths(text: str, language: str) -> Iterator[Length]:
    """`text` has been through `with_digits`."""
    run: list[_Part] = []
    for part in _parts(text, language):
        if run and not (_JOINT.fullmatch(text, run[-1].end, part.start) and _follows(run[-1], part)):
            yield _length(text, run, language)
            run = []
        if run and part.word in ("M", "М") and "hour" in run[-1].units:
            part = part._replace(units={"minute"})
        run.append(part)
    if run:
        yield _length(text, run, language)


def _follows(last: _Part, part: _Part) -> bool:
    if part.word in ("M", "М") and "hour" in last.units:
        return True
    steps = {UNITS.index(later) - UNITS.index(earlier) for later in part.units for earlier in last.units}
    if any(each.is_weak and each.word not in "WDMS" for each in (last, part)):  # "1 g 30 min", not "500 g 30 min".
        return 1 in steps and len(last.quantity) < 3
    return max(steps) > 0


def _parts(text: str, language: str) -> Iterator[_Part]:
    for found in _PART.finditer(text):
        word, end = key(found[2]), found.end()
        is_unspaced = bool(UNSPACED.match(word))
        for rank, words in enumerate(vocabularies(language)):
            starts = (word[:size] for size in range(min(len(word), 8), 0, -1)) if is_unspaced else [word]
            if known := next((each for each in starts if each in words.units), None):
                if is_unspaced:
                    end = found.start(2) + len(known)
                    is_weak = False
                elif rank == 2:
                    shortest = 2 if not word.isascii() else 3 if language in ("", "en") else 5
                    is_weak = len(word) < shortest or found[2].upper() in _ENGLISH_WORDS
                else:
                    is_weak = len(word) == 1
                is_weak = is_weak and found[2] not in ("h", "ч") and word not in ("MN", "DK")
                again = _NEXT_WORD.match(text, end)  # Once for screen readers, as in "1 hour hr 5 minutes mins".
                if again and words.units.get(key(again[1])) == words.units[known] and len(again[1]) > 1:
                    end = again.end()
                yield _Part(found.start(), end, found[1], known, words.units[known], is_weak)
                break


def _length(text: str, run: list[_Part], language: str) -> Length:
    first, last = run[0], run[-1]
    is_weak = all(part.is_weak for part in run) and (len(run) == 1 or text[first.start : last.end].isupper())
    length = Length(first.start, last.end, {}, last.word, is_weak=is_weak)
    try:
        for part, following in zip(run, [*run[1:], None], strict=True):
            units = part.units
            if len(units) > 1 and following and following.units == {"minute"}:
                units = units & {"hour"}
            if len(units) != 1:
                raise ValueError(f"has the unit '{part.word.lower()}', which has several meanings")
            [unit] = units
            length.amounts[unit] = quantity(part.quantity, unit)
        _check_start(text[max(0, first.start - 30) : first.start], first, language)
        return length._replace(end=_read_end(text, last.end, unit, length.amounts))
    except ValueError as doubt:
        return length._replace(doubt=str(doubt))


def _check_start(before: str, first: _Part, language: str) -> None:
    if _MORE_BEFORE.search(before) or (re.fullmatch(r"\d{3}", first.quantity) and _THOUSANDS_BEFORE.search(before)):
        raise ValueError(_RANGE)
    if "minute" in first.units and _ends_in_hours(before, language):
        raise ValueError("has hours before its minutes, whose number cannot be read")


def _ends_in_hours(before: str, language: str) -> bool:
    """Hours that went unread must not leave just the minutes, as in "час 30 минут"."""
    found = re.search(rf"(\d ?)?({WORD})\.?,? ?(?:(?<= )\w{{1,3}}[ -]?)?$", before)
    if not found or (word := key(found[2])) in _ENGLISH_WORDS:
        return False
    known = islice(vocabularies(language), 3 if found[1] or not word.isascii() else 1)
    hours = [each for words in known for each, units in words.units.items() if "hour" in units and len(each) > 1]
    if UNSPACED.match(word):
        return word.endswith(tuple(hours))
    return any(word[:4] == each[:4] if found[1] else word == each for each in hours if len(each) > 2)


def _read_end(text: str, end: int, unit: str, amounts: Amounts) -> int:
    """Adds what has no unit of its own, as in "1h30" and "an hour and a half"."""
    if half := _AND_A_HALF.match(text, end):
        amounts[unit] += Fraction(1, 2)
        return half.end()
    if _AND_A_PART.match(text, end):
        raise ValueError("has a fraction after its unit, which cannot be read")
    if _MORE_AFTER.match(text, end):
        raise ValueError(_RANGE)
    if unit in ("hour", "minute") and (bare := _BARE.match(text, end)):
        if not bare[1] or (unit == "hour" and not bare[3]):
            amounts[UNITS[UNITS.index(unit) + 1]] = Fraction(bare[2])
            return bare.end(2)
        if unit == "hour" and len(bare[2]) == 2:
            raise ValueError(f"has {bare[2]} after its hours, which may be minutes or not; cut it with ::re(…)")
    return end


def quantity(written: str, unit: str) -> Fraction:
    if "/" in written:
        *whole, above, below = map(int, re.split("[ /-]", written))
        if not 0 < above < below <= 8:
            raise ValueError(f"has {written}, which is no fraction; take one number with ::re(…)")
        return sum(whole) + Fraction(above, below)
    if re.fullmatch(r"[1-9]\d{0,2}(?:,000|(?:,\d{3}){2,})", written):
        return Fraction(written.replace(",", ""))
    if (re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", written) and unit != "second") or len(re.findall("[.,]", written)) > 1:
        raise ValueError(f"has {written}, which can be read in two ways; read it with ::number('.') or ::number(',')")
    if unit in ("hour", "minute") and re.fullmatch(r"\d+[.,](?:05|[134][05]|20|55)", written):
        raise ValueError(f"has {written}, which may be a decimal or a clock's reading; take its parts with ::re(…)")
    return Fraction(written.replace(",", "."))
