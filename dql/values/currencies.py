"""Patterns for currencies' signs, codes and names, grouped by how their users write numbers."""

from __future__ import annotations

LETTER = r"[^\W\d_¹²³⁰-⁹¼-¾⅐-⅞]"


def _names(codes: str, words: str = "") -> str:
    """Codes keep their case, as many are also words or units. A name may be in any case, and end in a full stop."""
    names = [*codes.split(), *([f"(?i:{'|'.join(words.split())})"] if words else [])]
    return rf"(?<!{LETTER})(?:{'|'.join(names)})(?!{LETTER})\.?"


# Where these are spent, a point never marks decimals: Rp 48.500.
POINT_GROUPS = r"R\$|[₫₺₽₴₸₲₼₾֏₡]|" + _names(
    "IDR VND HUF CLP COP PYG ARS UYU BRL ISK DKK NOK SEK PLN CZK TRY TL RON RUB UAH BYN KZT BGN RSD MKD XOF XAF F?CFA"
    " Ft Gs",
    r"rp rupiah đ vnđ đồng forint kr kroner kronor zł pln kč lei р руб\w* грн лв дин ден тг",
)
# A thousand fils or millimes make one, so three decimals are usual: 12,500 DT.
THOUSANDTHS = _names("KWD KD BHD BD OMR JOD JD TND DT LYD", r"د\.ك د\.ت د\.ب ر\.ع")
EURO = "€|" + _names("EUR", "eur euros? ευρώ евро")
# Some thirty countries have a $, and they disagree about the marks.
DOLLAR = r"(?:(?<![A-Za-z])[A-Z]{1,3})?\$|" + _names("USD", "dollars? dólares pesos?")
RUPEE = "[₹₨]|" + _names("INR PKR NPR LKR", "rs rupees?")
_OTHERS = "[¢-¥؋৳฿៛₠-⃀﷼円元圓원]|" + _names(
    "GBP JPY CNY RMB KRW CHF CAD AUD NZD HKD SGD TWD MXN ZAR AED SAR QAR ILS EGP NGN KES THB MYR RM PHP BDT PEN MAD R",
    r"s?fr yen yuan ksh تومان ریال ريال ر\.س د\.إ ج\.م",
)
CURRENCY = f"(?:{POINT_GROUPS}|{THOUSANDTHS}|{EURO}|{DOLLAR}|{RUPEE}|{_OTHERS})"
