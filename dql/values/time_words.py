"""What the words in dates and durations mean, from dateparser's tables."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice

from dql.dom.month_names import MONTHS, WEEKDAYS, Language, by_likelihood, plain
from dql.values.marked_text import unmarked

UNITS = ("year", "month", "week", "day", "hour", "minute", "second")
LETTER = r"(?:[^\W\d_]|[\u0900-\u0963\u0980-\u09e3\u0e31-\u0e4e])"  # To `re`, Indic and Thai vowels are none.
WORD = LETTER + "+"
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")  # Scripts whose words run together.
# What stands between the two ends of a range, or the items of a list.
THROUGH = (
    r"(?:[-–—−~〜/&到至]|\b(?i:to|or|and|through|thru|until|till?|bis|und|oder|[àaeoyiи]|au|al|et|ou|até|tot|t/m|en|och"
    r"|og|do|до|по|или)\b)"
)
# The tables lack these.
_MORE_UNITS = {
    "en": {"year": "yrs", "month": "mos", "week": "wks w"},
    "de": {"hour": "stdn"},
    "fr": {"minute": "mn"},
    "nl": {"hour": "uren"},
    "cs": {"hour": "hod"},
    "zh": {"hour": "小時 个小时 個小時 钟头", "minute": "分鐘", "second": "秒钟"},
    "ko": {"month": "개월"},
    "vi": {"hour": "tiếng"},
}
_NO_UNITS = {"月", "월", "時", "시"}  # These name a month or an hour, and do not count them.
_AGO_BEFORE = {"منذ", "CACH ĐAY"}  # The tables do not say on which side these stand.
_MORE_FILLERS = "at on um à às a las la alle ore om kl klo godz ob h hs hrs uhr uur t d г року р gada m".split()


@lru_cache(maxsize=4096)
def key(words: str) -> str:
    """The form in which words are looked up."""
    return plain(words).replace(".", "").replace("’", "'").strip()


def tidy(text: str) -> str:
    """With plain digits and spaces, and a space where a page runs two words together: "Ann LeeMarch 5"."""
    text = unmarked(text)
    if not text.isascii():
        text = re.sub("(?=[¼-¾⅐-⅞])", " ", re.sub("[\xad\u200b-\u200f\u202a-\u202e\u2066-\u2069]", "", text))
        text = unicodedata.normalize("NFKC", text).replace("⁄", "/").replace("\u2010", "-")
        text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
    return " ".join(re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", text).split())


class Vocabulary:
    """The words of some languages that are equally likely. A word may have several meanings."""

    def __init__(self, languages: Iterable[Language]) -> None:
        self._languages = list(languages)

    def _words(self, *keys: str) -> set[str]:
        return {key(word) for language in self._languages for word in language.words(*keys)}

    @cached_property
    def each(self) -> list[Vocabulary]:
        """One for each language, where words must be of the same one."""
        return [Vocabulary([language]) for language in self._languages]

    @cached_property
    def puts_day_first(self) -> bool:
        return {language.tables.get("date_order") for language in self._languages} == {"DMY"}

    @cached_property
    def months(self) -> dict[str, set[int]]:
        months = defaultdict(set)
        for number, month in enumerate(MONTHS, 1):
            for word in self._words(month):
                months[word].add(number)
        return dict(months)

    @cached_property
    def fillers(self) -> set[str]:
        """What may stand between a date and its time."""
        phrases = self._words("skip", "pertain", "year", *WEEKDAYS) | set(map(key, _MORE_FILLERS))
        return {word for phrase in phrases for word in re.findall(WORD, phrase)}

    @cached_property
    def halves(self) -> dict[str, str]:
        return {word: half for half in ("am", "pm") for word in self._words(half)}

    @cached_property
    def units(self) -> dict[str, set[str]]:
        units = defaultdict(set)
        for unit in UNITS:
            more = (_MORE_UNITS.get(each.tables["name"], {}).get(unit, "") for each in self._languages)
            for word in self._words(unit) | set(key(" ".join(more)).split()):
                units[word].add(unit)
        for unit, _, _, after in self._phrases:  # These have the plurals.
            if after and not UNSPACED.match(after[0]):
                units[after[0]].add(unit)
        return {word: meanings for word, meanings in units.items() if word not in _NO_UNITS}

    @cached_property
    def numbers(self) -> dict[str, int]:
        rules = (rule for each in self._languages for rule in each.tables.get("simplifications", ()))
        return {key(word): int(to) for rule in rules for word, to in rule.items() if word.isalpha() and to.isdigit()}

    @cached_property
    def days(self) -> dict[str, int]:
        """Today is 0, and yesterday -1."""
        return {
            key(word): int(found[2]) * (1 if found[1] else -1)
            for language in self._languages
            for meaning, words in language.tables["relative-type"].items()
            if (found := re.fullmatch(r"(in )?(\d) day(?: ago)?", meaning))
            for word in words
        }

    @cached_property
    def leading(self) -> dict[str, int]:
        """The words before a length of time that put it in the past (-1) or the future (1)."""
        listed = dict.fromkeys(self._words("ago") & _AGO_BEFORE, -1)
        return listed | {word: sign for _, sign, word, after in self._phrases if word[:1].isalpha() and len(after) == 1}

    @cached_property
    def trailing(self) -> dict[str, int]:
        listed = dict.fromkeys(self._words("ago") - self.leading.keys() - {"BEFORE"}, -1) | {"FROM NOW": 1}
        return listed | {" ".join(after[1:]): sign for _, sign, _, after in self._phrases if len(after) > 1}

    @cached_property
    def _phrases(self) -> list[tuple[str, int, str, list[str]]]:
        """Each form such as "vor 2 Tagen": its unit, its sign, and the words before and after the number."""
        return [
            (unit, 1 if meaning.startswith("in") else -1, key(found[1]), key(found[2]).removeprefix("DE ").split())
            for language in self._languages
            for meaning, patterns in language.tables.get("relative-type-regex", {}).items()
            for unit in UNITS
            if unit in meaning
            for pattern in patterns
            if (found := re.fullmatch(r"([^\\(]*)\(\\d[^()]*\)([^\\(]*)", pattern))
        ]


def vocabularies(language: str) -> Iterator[Vocabulary]:
    """The page's language, then English, then all the common ones. Each loads when it is reached."""
    yield _declared(language)
    yield _declared("en")
    yield _common()


@cache
def _declared(language: str) -> Vocabulary:
    return Vocabulary(next(by_likelihood("nb" if language == "no" else language)))


@cache
def _common() -> Vocabulary:
    return Vocabulary(next(islice(by_likelihood(None), 1, None)))
