"""The values of number, date and time inputs, and the limits that their attributes set."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from datetime import date
from fractions import Fraction
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.selectors.html.controls import input_type
from dql.selectors.html.elements import keyword

_DAY = 86_400
_DAYS_IN_400_YEARS = 146_097
_LAST_YEAR = 275_760


def _number(text: str) -> Fraction | None:
    if not re.fullmatch(r"-?([0-9]+|[0-9]*\.[0-9]+)([eE][+-]?[0-9]+)?", text) or not math.isfinite(float(text)):
        return None
    return Fraction(repr(float(text)))  # By way of a float, which bounds the exponent.


def _days(pattern: str, text: str, make: Callable[[int, int, int], date]) -> int | None:
    """Days since 1970. The calendar repeats every 400 years, which takes Python's dates past the year 9999."""
    found = re.fullmatch("([0-9]{4,6})" + pattern, text)
    if not found or not 1 <= int(found[1]) <= _LAST_YEAR:
        return None
    cycles, year = divmod(int(found[1]) - 2000, 400)
    try:
        day = make(2000 + year, int(found[2]), int(found[3] or 1))
    except ValueError:
        return None
    return (day - date(1970, 1, 1)).days + cycles * _DAYS_IN_400_YEARS


def _date(text: str) -> int | None:
    return _days("-([0-9]{2})-([0-9]{2})", text, date)


def _week(text: str) -> int | None:
    monday = _days("-W([0-9]{2})()", text, date.fromisocalendar)
    return None if monday is None else (monday + 3) // 7  # 1970 began on a Thursday.


def _month(text: str) -> int | None:
    return None if _date(f"{text}-01") is None else (int(text[:-3]) - 1970) * 12 + int(text[-2:]) - 1


def _time(text: str) -> Fraction | None:
    found = re.fullmatch(r"([01][0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,3})?))?", text)
    return int(found[1]) * 3600 + int(found[2]) * 60 + Fraction(found[3] or 0) if found else None


def _date_and_time(text: str) -> Fraction | None:
    day_text, _, time_text = text.replace(" ", "T").partition("T")
    day, time = _date(day_text), _time(time_text)
    return None if day is None or time is None else day * _DAY + time


class _Scale(NamedTuple):
    parse: Callable[[str], Fraction | int | None]
    default_step: int = 1
    whole_steps: bool = False


SCALES: dict[str | None, _Scale] = {
    "number": _Scale(_number),
    "date": _Scale(_date, whole_steps=True),
    "week": _Scale(_week, whole_steps=True),
    "month": _Scale(_month, whole_steps=True),
    "time": _Scale(_time, 60),
    "datetime-local": _Scale(_date_and_time, 60),
}


def quantity(page: Page, node: RawNode, attribute: str) -> Fraction | int | None:
    return SCALES[input_type(page, node)].parse(page.tree.attribute(node, attribute) or "")


def is_beyond_limits(page: Page, node: RawNode) -> bool:
    value, least, most = (quantity(page, node, name) for name in ("value", "min", "max"))
    if value is None:
        return False
    if input_type(page, node) == "time" and least is not None and most is not None and most < least:
        return most < value < least  # The range runs through midnight.
    return (least is not None and value < least) or (most is not None and value > most)


def is_off_step(page: Page, node: RawNode) -> bool:
    # Without a minimum, steps count from the value itself.
    value, base = quantity(page, node, "value"), quantity(page, node, "min")
    step = _step(page, node, SCALES[input_type(page, node)])
    if value is None or base is None or step is None:
        return False
    excess = (value - base) % step
    rounding_error = Fraction(step, 2**24) if input_type(page, node) == "number" else 0
    return min(excess, step - excess) > rounding_error


def slider_has_no_stop(page: Page, node: RawNode) -> bool:
    """A slider moves to a step within its range. Counted from its value, all of them may lie outside."""
    value, least, most = (_number(page.tree.attribute(node, name) or "") for name in ("value", "min", "max"))
    step = _step(page, node, SCALES["number"])
    if value is None or least is not None or step is None:
        return False
    return value % step > max(Fraction(100) if most is None else most, Fraction(0))


def _step(page: Page, node: RawNode, scale: _Scale) -> Fraction | int | None:
    """None where any value will do."""
    if (written := keyword(page, node, "step") or "") == "any":
        return None
    if (step := _number(written)) is None or step <= 0:
        return scale.default_step
    return max(math.floor(step + Fraction(1, 2)), 1) if scale.whole_steps else step
