"""Reads the one number in a text as people write it, or says why it cannot."""

from __future__ import annotations

import math
import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from dql.values.currencies import CURRENCY, DOLLAR, EURO, LETTER, POINT_GROUPS, RUPEE, THOUSANDTHS
from dql.values.scales import LETTERS, MYRIADS, WORD, scale_of

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LOWERED = str.maketrans(RAISED, "0123456789")

_INVISIBLE = "\u00ad\u061c\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069"
_USUAL_FORMS = str.maketrans("．，٫٬’ʼ－﹣‐‑‒（）＄￡￥￦", ".,.,''-----()$£¥₩", _INVISIBLE + "\ufeff")
_VULGAR = "[¼-¾⅐-⅞]"
_MYRIAD = f"[{''.join(MYRIADS)}]"
_DIGITS = r"\d+(?:[.,']\d+| \d{3}(?!\d))*"
_NUMBER = re.compile(rf"(?:(?<![\w.,/)])[.,])?{_DIGITS}|(?={_VULGAR})")
_ANOTHER = re.compile(rf"\d|{_VULGAR}|(?<![^\W\d])[{RAISED}]")  # After a letter, it is a unit's power or a footnote.
_FRACTION = re.compile(rf" ?(?P<sign>{_VULGAR})|(?:[ \0-](?P<over>\d\d?))?\0?(?P<bar>[/⁄])(?P<under>\d\d?)(?![\d/])")
_CURRENCY = re.compile(CURRENCY)
_ABBREVIATION = r"(?!(?:US|CA|AU|NZ|HK|HT|in|en|de)$).{1,2}"
_CLOSE = 24  # How many characters on each side of a number can bear on it.

_SEVERAL = "holds more than one number; select a smaller element, or pick one with ::re('…')::number"
_DIGITS_ALONE = "::re('[0-9][0-9.,]*')::number"
_EITHER_SIGN = f"for its size alone, use {_DIGITS_ALONE}, and put a minus before that to make it negative"


class _Amount(NamedTuple):
    """A number's digits, and the text round them, split at the currency on each side."""

    opening: str
    prefix: str
    before: str
    digits: str
    after: str
    suffix: str

    @property
    def currency(self) -> str:
        return self.prefix or self.suffix


def read_number(text: str, mark: str | None = None, *, comma_language: bool = False) -> float | None:
    """None if the text holds no number. A ValueError says what is wrong, in words that follow the quoted text.

    `mark` is the decimal mark, if it is known. `comma_language` says that the text's language writes 1,5 for 1.5.
    """
    if text.isdecimal() and len(text) < 300:
        return float(text)
    text = " ".join(text.translate(_USUAL_FORMS).split())
    if not (found := _NUMBER.search(text)):
        return None
    amount = _amount(text, found)
    if " " in amount.digits and not re.match(r"(?!0)\d{1,3} ", amount.digits):
        raise ValueError(_SEVERAL)
    if len(amount.digits) > 300:
        raise ValueError("is too long for a number")
    amount = _with_cents(amount)
    size, rest = _with_fraction(_decimal(amount.digits, mark or _mark(amount, comma_language)), amount)
    size, rest = _scaled(size, rest, amount, mark, comma_language)
    if _ANOTHER.search(rest) or re.search(rf"[{RAISED}][/⁄]$", amount.before):
        raise ValueError(_SEVERAL)
    if math.isinf(number := float(size)):
        raise ValueError("is too large for a number")
    return -number if _is_negative(amount, rest) and number else number


def is_unit(text: str) -> bool:
    """Whether the text is just a currency or a scale, and so part of an amount beside it."""
    return bool(_CURRENCY.fullmatch(text) or scale_of(text.rstrip(".")) or text in MYRIADS)


def _amount(text: str, found: re.Match[str]) -> _Amount:
    start = found.start()
    before = text[:start] if start <= _CLOSE else "…" + text[start - _CLOSE : start]
    after = text[found.end() :]
    prefix = next((each for each in _CURRENCY.finditer(before) if not before[each.end() :].strip(" :(+−–-")), None)
    # Cents, a bracket or a scale may come between: 19⁹⁹ €, (5) €, 5 Mio. €.
    suffix = _CURRENCY.search(after[:_CLOSE])
    between = rf"[\0 .,:)−–-]*(?:[\d{RAISED}]{{2}}|{LETTER}+\.?(?: de| d')?)? ?"
    return _Amount(
        before[: prefix.start()] if prefix else before,
        prefix[0] if prefix else "",
        before,
        found[0],
        after,
        suffix[0] if suffix and re.fullmatch(between, after[: suffix.start()]) else "",
    )


def _with_cents(amount: _Amount) -> _Amount:
    """Takes in cents that are set apart: $19⁹⁹, 35€99, or a space after the mark."""
    suffix = re.escape(amount.suffix)
    forms = [rf"[.,] ?(?P<cents>[{RAISED}]{{2}})(?![{RAISED}])"]
    if amount.currency:
        forms += [
            rf"[\0 ]?(?:{suffix} ?)?(?P<cents>[{RAISED}]{{2}})(?![{RAISED}])",
            rf"[.,] (?P<cents>\d\d)(?= ?(?:{suffix})?$)",
            r"€ ?(?P<cents>\d\d)$",
        ]
    found = next(filter(None, (re.match(form, amount.after) for form in forms)), None)
    if not found or not re.fullmatch(r"\d+(?:[.,' ]\d{3})*", amount.digits):
        return amount
    # "·" is a decimal mark that fits whichever was given.
    cents = found["cents"].translate(LOWERED)
    return amount._replace(digits=f"{amount.digits}·{cents}", after=amount.after[found.end() :])


def _mark(amount: _Amount, comma_language: bool) -> str:
    """The decimal mark, where none is given."""
    marks: list[str] = re.findall("[.,]", amount.digits)
    if not marks:
        return "."
    last = marks[-1]
    other = "," if last == "." else "."
    if marks.count(last) > 1 or "·" in amount.digits or re.match(rf"[{other}:] ?[-–—]", amount.after):
        return other
    if not re.fullmatch(r"(?!0)\d{1,3}[.,]\d{3}", amount.digits) or re.match(r"[eE][+-]?\d", amount.after):
        return last
    groups = _groups_thousands(amount, last, comma_language)
    if groups is None:
        whole, part = amount.digits.split(last)
        raise ValueError(
            f"may be {whole}{part} or have three decimals; "
            f"for {whole}{part} use ::number('{other}'), and for decimals ::number('{last}')"
        )
    return other if groups else last


def _groups_thousands(amount: _Amount, mark: str, comma_language: bool) -> bool | None:
    """Whether the mark in 1.299 or 1,299 does so; None if nothing tells."""
    currency = amount.currency
    word = re.match(rf" ?({WORD})", amount.after)
    if word and (scale_of(word[1]) or (currency and word[1].lower() in LETTERS)):
        is_english = re.fullmatch(r"(?i)thousand|[a-z]+llion|[mbt]n|[kmbt]|lakhs?|cr|crores?", word[1])
        is_foreign = comma_language or re.fullmatch(POINT_GROUPS, currency) or re.fullmatch(EURO, amount.suffix)
        return mark == "," if is_english and not is_foreign else None
    if re.fullmatch(THOUSANDTHS, currency):
        return False if mark == "." else None
    # Fuel and power are priced to a tenth of a cent.
    is_rate = currency and re.search(r"(?i)(?:/|\b(?:per|pro|le|al) ) ?(?:l|lit[a-z]+|gal|gallon|kwh)\b", amount.after)
    if is_rate and len(amount.digits) == 5 and not re.fullmatch(POINT_GROUPS, currency):
        return False
    if re.fullmatch(POINT_GROUPS, currency):
        return None if is_rate else True
    if mark == ",":
        return None if comma_language or amount.after.startswith(" %") else True
    if re.fullmatch(EURO, currency):  # English puts the sign first.
        return True if comma_language or not amount.prefix else None
    return None if comma_language or re.fullmatch(DOLLAR, currency) else False


def _decimal(digits: str, mark: str) -> Decimal:
    other = "," if mark == "." else "."
    # Groups of three, or India's groups of two before the last.
    whole = rf"\d*|(?!0)\d{{1,3}}(?P<group>[{other}' ])(?:(?:\d{{3}}(?P=group))*|(?:\d\d(?P=group))*)\d{{3}}"
    if not re.fullmatch(rf"(?:{whole})(?:[{mark}·]\d+)?", digits):
        if re.fullmatch(rf"(?:{whole})(?:[{mark}·]\d+)?", digits.translate(str.maketrans(".,", ",."))):
            raise ValueError(f"does not fit the decimal mark '{mark}'; for the other, use ::number('{other}')")
        raise ValueError("fits neither decimal mark; to read a part of it, use ::re('…')::number")
    return Decimal("0" + re.sub("[,·]", ".", re.sub(f"[{other}' ]", "", digits)))


def _with_fraction(size: Decimal, amount: _Amount) -> tuple[Decimal, str]:
    """1½ and 1 1/2. A bare 1/2 may be a date, a score or a page."""
    found = _FRACTION.match(amount.after)
    if not found or size != int(size):
        return size, amount.after
    if found["sign"]:
        over, under = map(Decimal, unicodedata.normalize("NFKC", found["sign"]).split("⁄"))
    else:
        under = Decimal(found["under"])
        over, size = (Decimal(found["over"]), size) if found["over"] else (size, Decimal(0))
        is_fraction = found["bar"] == "⁄" or (found["over"] and under in (2, 3, 4, 8, 16, 32, 64))
        if not is_fraction or over >= under:
            raise ValueError(_SEVERAL)
    return size + over / under, amount.after[found.end() :]


def _scaled(size: Decimal, rest: str, amount: _Amount, mark: str | None, comma_language: bool) -> tuple[Decimal, str]:
    """The size with its exponent or scale, and the text after that."""
    if found := re.match(r"[eE]([+−-]?\d+)\b", rest):
        return Decimal(float(f"{size:f}e{found[1].replace('−', '-')}")), rest[found.end() :]
    if re.match(f" ?{_MYRIAD}", rest):
        return _myriads(size, rest, mark)
    size = size.scaleb(_leading_power(amount))
    power = 0
    # A currency may come first, as in 5 € million, and scales multiply, as in 5 thousand million.
    while found := re.match(rf"\+?(?: ?{re.escape(amount.suffix)}(?= ))?[ -]?(?:de )?({WORD})\.?", rest):
        word, later = found[1], rest[found.end() :]
        # In most of Europe a billion is a thousand English ones.
        is_long = re.fullmatch(r"(?i)(?:b|tr)illions?|bl?n", word) or (word == "B" and amount.currency)
        if is_long and (comma_language or re.fullmatch(POINT_GROUPS, amount.currency)):
            raise _unsure(amount, found[0].rstrip("."), 12 if word[0] in "tT" else 9)
        if not power and (letter := _letter_power(found, amount)) is not None:
            return size.scaleb(letter), later
        if word.lower() in ("dozen", "dozens"):
            raise ValueError(f"counts dozens; use {_DIGITS_ALONE} * 12")
        if not (scale := scale_of(word)):
            if amount.suffix and later.lstrip().startswith(amount.suffix) and re.fullmatch(_ABBREVIATION, word):
                raise ValueError(f"has {word} before its currency; if that is no scale, use {_DIGITS_ALONE}")
            break
        if word == "mil" and re.match(" (?:millones|milhões|pesos|reais|euros|dólares)", later):
            scale = 3, True
        # Without a currency, short words may be initials, and mn French minutes.
        is_initials = word.isupper() and len(word) < 4 and word not in ("BN", "MN", "MIO", "MLN", "MRD")
        if not scale[1] or (not amount.currency and (is_initials or (word == "mn" and comma_language))):
            raise _unsure(amount, found[0].rstrip("."), scale[0])
        power, rest = power + scale[0], later.lstrip(RAISED)
    apart = re.match(rf" ?(?:\((?:in |en )?|and a half |or more |or so )({WORD})", rest)
    if apart and (scale := scale_of(apart[1])) and scale[1]:
        raise ValueError(f"has {apart[1]} further on; if that is its scale, use {_DIGITS_ALONE} * 1e{scale[0]}")
    return size.scaleb(power), rest


def _leading_power(amount: _Amount) -> int:
    """Reports put the scale first: TEUR 500, EUR m 12, Mio. € 3."""
    if found := re.search(r"\b([TkKM])(?:EUR|€|CHF|USD|SEK|NOK|DKK) ?[(−–-]?$", amount.before):
        return 6 if found[1] == "M" else 3
    if found := re.search(rf"({WORD})\.?[):]? ?$", amount.opening):
        scale = scale_of(found[1])
        is_after_currency = _CURRENCY.fullmatch(amount.opening[: found.start()].strip())
        is_scale = scale and scale[1] and (amount.currency or len(found[1]) > 4)
        if is_scale or (is_after_currency and (scale or found[1].lower() in LETTERS)):
            power = scale[0] if scale else LETTERS[found[1].lower()]
            raise ValueError(f"has {found[1]} before its number; if that is its scale, use {_DIGITS_ALONE} * 1e{power}")
    return 0


def _letter_power(found: re.Match[str], amount: _Amount) -> int | None:
    """For a letter or two after the number. None if they are no scale."""
    word, written, later = found[1], found[0].rstrip("."), found.string[found.end(1) :]
    if joined := re.fullmatch(r"([TtkKMm]|md|Md)(?:EUR|CHF|USD|SEK|NOK|DKK|PLN|kr|Ft)", word):
        return 3 if joined[1] in "Tt" else LETTERS[joined[1].lower()]
    letter, currency = word.lower(), amount.currency
    is_apart = written != word
    # m², T-shirt, and the size in 5 € M.
    if letter not in LETTERS or re.match("[²³]", later) or (is_apart and re.match(f"[&'-]{LETTER}", later)):
        return None
    power = LETTERS[letter]
    is_rupees = re.fullmatch(RUPEE, currency)
    if letter == "cr":  # A crore, or a credit, which has paise.
        return power if is_rupees and word != "CR" and not re.search(r"[\d,]{3}\.\d\d$", amount.digits) else None
    if not currency or (amount.suffix and amount.suffix in written):
        if word in ("k", "K", "к", "К", "M", "М", "B", "T", "MM"):
            raise _unsure(amount, written, power)
        return None  # Metres, tonnes, house numbers.
    if letter == "l":
        return power if is_rupees else None
    if letter == "t" and amount.suffix in ("€", "EUR") and not amount.prefix:
        return 3  # Tausend.
    is_unsure = (
        (letter == "t" and (written == " t" or not amount.prefix))
        or word == "mM"
        or (letter == "g" and (word == "g" or bool(amount.prefix)))
        or (letter in ("m", "b") and re.match("(?i)rp|idr|tl|₺", currency))  # Miliar, and bin.
    )
    if is_unsure:
        raise _unsure(amount, written, power)
    return power


def _unsure(amount: _Amount, written: str, power: int) -> ValueError:
    word = re.findall(WORD, written)[-1]
    scale = " " * (written != word) + word
    return ValueError(
        f"may mean {amount.digits} × {10**power:,}, or {word} may be a unit or another scale; "
        f"for the first, try: CAST(replace(regexp_extract(…, '[0-9.,]+({scale})?'), '{scale}', 'e{power}') AS DOUBLE)"
    )


def _myriads(size: Decimal, rest: str, mark: str | None) -> tuple[Decimal, str]:
    """3万, 5千万 and 1億2,000万: each sign multiplies all before it that is smaller."""
    parts, last = [size], 0
    # 千克 and the like are kilograms, and 百分点 is a point of a percentage.
    while found := re.match(rf" ?({_MYRIAD})(?!(?<=千)[克米瓦卡焦字赫]|(?<=百)分)(?: ?(\d+(?:,\d{{3}})?))?", rest):
        last, rest = MYRIADS[found[1]], rest[found.end() :]
        if last == 12 and not found[2] and not re.match(" ?[円元원ドウ달]", rest):
            raise ValueError(f"has {found[1]}, which is not always 10¹²; if it is here, use {_DIGITS_ALONE} * 1e12")
        group = parts.pop()
        while parts and parts[-1] < 10**last:
            group += parts.pop()
        parts.append(group.scaleb(last))
        if found[2]:
            parts.append(_decimal(found[2], mark or "."))
            # In speech 3万5 is 35,000.
            is_short = not re.match(_MYRIAD, rest) and len(found[2]) < min(last, 3)
            if parts[-1] >= 10**last or is_short or re.match(r"\.\d", rest):
                raise ValueError(_SEVERAL)
    return sum(parts, Decimal(0)), rest


def _is_negative(amount: _Amount, rest: str) -> bool:
    if re.match(rf" ?(?:{re.escape(amount.suffix)} ?)?\(?(?:CR|DR|Cr|Dr|DB|cr|dr)(?!{LETTER})", rest):
        raise ValueError(f"is a credit or a debit, whose sign depends on whose books these are; {_EITHER_SIGN}")
    # In Japanese accounts either triangle is a minus.
    if re.search("[▼▽↓△] ?$", amount.opening) or (amount.opening.endswith("▲") and re.search("[円万億]", amount.after)):
        raise ValueError(f"has an arrow that may be a minus sign; {_EITHER_SIGN}")
    return _has_minus(amount) or _has_trailing_minus(amount, rest) or _is_bracketed(amount, rest)


def _has_minus(amount: _Amount) -> bool:
    inner = amount.before[len(amount.opening) + len(amount.prefix) :]
    if re.search("[−–-]", inner) and amount.prefix != "R":  # R-5 is a model.
        return True
    # A currency may be one that is not listed: any sign, or three capitals.
    if re.search(r"(?:(?<![\w)-])[–-]|−)(?:[A-Z]{0,3}[^\w\s.,\0–-] ?|[A-Z]{3} ?)?$|− $|(?i:\bminus )$", amount.opening):
        return True
    if found := re.search(r"(?:^|[:=(] ?)(?:([–-]) |— ?)$", amount.opening):
        if found[1] and amount.prefix:
            return True
        raise ValueError(f"starts with a dash that may be a minus sign or a bullet; {_EITHER_SIGN}")
    return False


def _has_trailing_minus(amount: _Amount, rest: str) -> bool:
    suffix = f"(?: ?{re.escape(amount.suffix)})?" if amount.suffix else ""
    if not (found := re.fullmatch(rf"{suffix}( ?[−–-]){suffix}", rest)):
        return False
    if "−" in found[1] or (found[1] == "-" and re.search(r"[.,]\d\d?$", amount.digits)):
        return True
    raise ValueError(f"ends with a dash that may be a minus sign or an open range; {_EITHER_SIGN}")


def _is_bracketed(amount: _Amount, rest: str) -> bool:
    """Accountants bracket what is negative, but shops bracket counts and ratings."""
    if "(" not in amount.before:
        return False
    # A table may have the closing bracket in a cell of its own.
    closing = re.match(rf" ?(?:%|{re.escape(amount.suffix)})? ?(?:\)|$)", rest)
    if closing and amount.prefix and "(" in amount.before[len(amount.opening) :]:
        return True
    if not closing or not (opening := re.search(r"\( ?$", amount.opening)) or "+" in amount.before:
        return False
    label = amount.opening[: opening.start()].strip()
    is_alone = not label or label.endswith(":")
    if amount.currency and is_alone and (amount.prefix or amount.suffix == amount.suffix.upper()):
        return True
    is_count = amount.digits.isdecimal() and rest == amount.after and "%" not in rest
    if amount.currency or (is_alone and not is_count and not re.search(LETTER, rest)):
        raise ValueError(f"has brackets that may be a minus sign; {_EITHER_SIGN}")
    return False
