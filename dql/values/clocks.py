"""Finds times of day, with their zones."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dql.dom.zones import HOURS_AHEAD
from dql.values.time_words import THROUGH, WORD, key, vocabularies

_MORNING = "午前|上午|早上|凌晨|오전"
_AFTERNOON = "午後|下午|晚上|中午|傍晚|오후"
_HALF = r"(?i:[ap]\.?\s?m\b\.?)"
_CLOCK = re.compile(
    rf"""(?:(?P<early>{_MORNING}|{_AFTERNOON})\ ?|(?P<cue>\b(?i:kl|klo|ore|alle|pukul|godz|at|à|às|um|om))\.?\ )?
    (?:(?<![\d:])(?<!\d[.,/])|(?<=\d{{4}}[:,]))(?P<hour>[01]?\d|2[0-4])
    (?: :(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?P<fraction>\.\d+)?)?(?!:?\d)
      | \.(?P<dotted>[0-5]\d)(?![.,]?\d)(?(cue)|(?=\ ?(?:{_HALF}|Uhr|uur|h\b|WIB|[A-Z]{{1,3}}T\b)))
      | (?:h|\ h\ |u)(?P<french>[0-5]\d)(?!\d)(?:min)?
      | \ ?(?:時(?!間)|[时点]|시(?!간))
        (?:\ ?(?P<counted>[0-5]?\d)\ ?[分분](?:\ ?(?P<ticks>[0-5]?\d)\ ?[秒초])?
          |\ ?(?P<thirty>[半반]))?
      | (?=\ ?(?:{_HALF}|Uhr\b))
      | (?(cue)\ ?(?:h|heures?|uur)\b|(?!))
    )
    (?:\ ?(?P<half>{_HALF})|\ ?(?:Uhr|uur|h|hs|hrs)\b)?
    | \b(?:12\ )?(?P<named>(?<=at\ )(?:noon|midnight)|(?<=\d\ )(?:noon|midnight))\b""",
    re.VERBOSE,
)
_REGIONS = {
    name: f"America/{city}"
    for city, names in {
        "New_York": "ET Eastern", "Chicago": "CT Central", "Denver": "MT Mountain", "Los_Angeles": "PT Pacific"
    }.items()
    for name in names.split()
}  # fmt: skip
_IN_ANY_CASE = "|".join(sorted(HOURS_AHEAD.keys() - {"MET", "WET", "WEST"}))
_ZONE = re.compile(
    rf""",?\ ?[(\[]?(?:
        (?:GMT|UTC?)\ ?(?P<beside>[+−-]\d\d?(?::?[0-5]\d)?)(?!\d)
      | (?P<offset>[+−-](?:0\d|1[0-4])(?::?[0-5]\d)?)(?![\d:]|\ ?{_HALF})
      | (?P<place>(?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific|US)/[A-Za-z_/]+)
      | (?P<name>(?:Eastern|Central|Mountain|Pacific)(?:\ (?:Standard|Daylight))?(?:\ [Tt]ime|(?!\ [A-Z]))
          | (?:[A-Z][a-z]+\ ){{1,3}}[Tt]ime | (?i:{_IN_ANY_CASE}|[ep]t(?!\ \w))
          | [A-Z]{{1,4}}T | МСК | мск | WITA | E\.T | P\.T )\b
    )[)\]]?""",
    re.VERBOSE,
)
_DAY_PART = re.compile(
    r"(?i) (?:in the (?:morning|afternoon|evening)|at night|tonight|d[ea] (?:la )?(?:tarde|no[ci][ht]e)|du soir|abends"
    r"|вечера|дня|ночи)\b"
)
_MIDNIGHT = "says midnight, which may start the day or end it; for the day alone, use ::date"
_WORD_AFTER = re.compile(rf" ?({WORD}(?:\.{WORD})?)")
_RANGE_BEFORE = re.compile(rf"(?<![\d./-])\d\d?(?:\.\d\d)? ?{THROUGH} ?$")


class Clock(NamedTuple):
    start: int
    end: int
    found: re.Match[str]
    zone: re.Match[str] | None

    @property
    def is_certain(self) -> bool:
        """It cannot be a length of time or a score."""
        return bool(self.found["half"] or self.found["early"] or self.found["cue"] or self.zone)

    def on(self, day: date, language: str) -> datetime:
        """In UTC, if it has a zone."""
        found, text = self.found, self.found.string
        if found["named"]:
            if found["named"] == "midnight":
                raise ValueError(_MIDNIGHT)
            hour = 12
        else:
            hour = self._hour(language)
        if _DAY_PART.match(text, found.end()) and hour <= 12:
            raise ValueError("gives the part of the day in words; for the day alone, use ::date")
        minute = int(found["minute"] or found["dotted"] or found["french"] or found["counted"] or 0)
        seconds = float((found["second"] or found["ticks"] or "0") + (found["fraction"] or "")[:7])
        minute += 30 * bool(found["thirty"])
        moment = datetime.combine(day, time()) + timedelta(hours=hour, minutes=minute, seconds=seconds)
        return in_utc(moment.replace(tzinfo=_zone(self.zone, language))) if self.zone else moment

    def _hour(self, language: str) -> int:
        found = self.found
        hour, half = int(found["hour"]), found["half"]
        if (half == "am" and language == "de") or (found["early"] == "中午" and hour > 10):  # "On"; "around noon".
            half = None
        elif found["early"] == "晚上" and hour == 12:
            raise ValueError(_MIDNIGHT)
        elif found["early"]:
            half = "a" if found["early"] in _MORNING else "p"
        elif not half and (word := _WORD_AFTER.match(found.string, found.end())):
            meant = key(word[1])
            known = (words for rank, words in enumerate(vocabularies(language)) if not rank or not meant.isascii())
            half = next((words.halves[meant] for words in known if meant in words.halves), None)
        return hour % 12 + 12 * (half[0] in "pP") if half and hour <= 12 else hour

    def ends_range(self, text: str) -> bool:
        """As in "7-9 pm". `text` has its dates blanked out."""
        return bool(_RANGE_BEFORE.search(text[max(0, self.start - 20) : self.start]))


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def find_clocks(text: str) -> Iterator[Clock]:
    position = 0
    while found := _CLOCK.search(text, position):
        zone = _ZONE.match(text, found.end())
        if zone and zone["offset"] and not _is_offset(found, zone):
            zone = None
        position = (zone or found).end()
        yield Clock(found.start(), position, found, zone)


def _is_offset(clock: re.Match[str], zone: re.Match[str]) -> bool:
    """10:00-11:00 is a range, and "10:00 +12" may count likes."""
    offset, is_exact = zone["offset"], bool(clock["second"]) or clock.string[clock.start() - 1 : clock.start()] == "T"
    if len(offset) == 3:
        return is_exact and zone[0] == offset
    return offset[0] == "+" or is_exact or ":" not in offset


def _zone(found: re.Match[str], language: str) -> tzinfo:
    if offset := found["beside"] or found["offset"]:
        digits = offset[1:].replace(":", "")
        hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
        if int(hours) <= 14:
            return timezone(timedelta(hours=int(hours), minutes=int(minutes)) * (1 if offset[0] == "+" else -1))
    name = (found["name"] or "").replace(".", "")
    short = {"МСК": "MSK"}.get(name.upper(), name.upper())
    if spelled := re.fullmatch(r"([ECMP])(?:astern|entral|ountain|acific) ([SD])\w+ [Tt]ime", name):
        short = f"{spelled[1]}{spelled[2]}T"
    if short in HOURS_AHEAD and (short, language) != ("CST", "zh"):
        return timezone(timedelta(hours=HOURS_AHEAD[short]))
    try:
        return ZoneInfo(found["place"] or _REGIONS.get(short) or _REGIONS[re.sub(" [Tt]ime$", "", name)])
    except (KeyError, ZoneInfoNotFoundError, ValueError, OSError):
        shown = found[0].strip(" ,()[]")
        raise ValueError(
            f"has the zone {shown}, which is unknown or has several meanings; use ::date, or cut it off with ::re(…)"
        ) from None
