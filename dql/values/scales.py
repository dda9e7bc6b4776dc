"""The words and letters that multiply a number: million, Mio., crore, 万, k."""

from __future__ import annotations

import re
from functools import lru_cache

from dql.values.currencies import LETTER

# For each power of ten, patterns for whole words in lower case.
_WORDS = {
    2: "hundreds? hundert",
    3: r"""thousands? thsd tausend tsd duizend mila tuhat(?:ta)? tusen tusind tūkst\w* tys tysi[ąę]\w+ tis tisíc\w*
        tisoč tisuć\w hiljad\w tuh þúsund ezer mii хиљ хиљад\w тыс тысяч\w{0,2} тис тисяч\w? хил хиляд\w
        χιλ χιλιάδ\w+ libo elfu ribu rb nghìn ngàn
        ألف الف آلاف هزار ہزار אלף אלפים हज़ार हजार হাজার ஆயிரம்""",
    5: "lakhs? lacs? लाख লাখ لاکھ",
    6: r"""mill?i?[jy]?[oóōö]{1,2}n(?:s|en|es|i|e|er|ów|y|u|ů|a|ov|ai|ų|it)? milh(?:ão|ões) milioane
        miljoen mill?ió miljoonaa?
        mio mln mn milj млн миллион\w{0,2} мільйон\w{0,2} милион\w? εκατ εκατομμύρι\w+ juta jt triệu
        مليون ملايين میلیون מיליון मिलियन மில்லியன்""",
    7: "crores? करोड़ करोड কোটি کروڑ",
    9: r"""billions? bn bln mill?i?[jy]?[aá]{1,2}rd(?:s|en|e|er|i|o|os|y|ów|u|a|ia|it|ai|ų|ă|ami)? mil[iy]ar
        bilh(?:ão|ões) mrd mld mlrd mljrd mds млрд миллиард\w{0,2} мільярд\w{0,2} милиард\w? милијард\w δισ
        δισεκατομμύρι\w+ tỷ tỉ مليار مليارات میلیارد מיליארד""",
    12: r"""trillions? trn trln billionen billones billón biljoen trilh(?:ão|ões) trili[uy]n trilyon трлн
        триллион\w{0,2} трильйон\w{0,2} τρισ تريليون ترليون טריליון""",
    15: "quadrillions?",
}
# These have another size, or another meaning, in some language. The power is the likeliest.
_UNSURE_WORDS = {
    2: "सौ ร้อย",
    3: "mil mille milers? þ হা mijë bin mie grand thous? ths hilj т พัน",
    4: "หมื่น",
    5: "แสน লা",
    # Any other form of million, but for millionaires.
    6: r"mill?i?[jy]?[oóōu]n(?!a?ir|[aäáæé]r|n|th)\w{0,4} mill мил εκ tr ล้าน ملین",
    7: "কো",
    9: r"mill?i?[jy]?[aá]r[dð](?!a?ir|[aäáæé]r)\w{0,3} bil bi bill md mia mlr mr mjd अरब बिलियन ارب பில்லியன்",
    12: r"""(?:b|tr)ill?i?[jy]?[oóōãõu](?:[oae]?n(?!a?ir|[aäáæé]r|n|th)\w{0,3}|o|es)? bio bilj tn tri trill? trilj lcr
        бил (?:б|тр)илион\w? τρισεκατομμύρι\w+ تریلیون هزارمیلیارد ٹریلین کھرب खरब டிரில்லியன்""",
}
# Scales only beside a currency: $5m, 5 M€, ₹5L.
LETTERS = {"k": 3, "к": 3, "l": 5, "m": 6, "м": 6, "mm": 6, "mi": 6, "cr": 7, "b": 9, "g": 9, "md": 9, "t": 12}
MYRIADS = {
    **dict.fromkeys("十십", 1),
    **dict.fromkeys("百백", 2),
    **dict.fromkeys("千천", 3),
    **dict.fromkeys("万萬만", 4),
    **dict.fromkeys("億亿억", 8),
    **dict.fromkeys("兆조", 12),
}
# Letters, with the vowel signs of India's scripts and Thai, which are no letters to `re`.
WORD = rf"(?:{LETTER}|[\u0900-\u0963\u0980-\u09e3\u0b82-\u0bcd\u0e31-\u0e4e])+"
_THAI = re.compile("ร้อย|พัน|หมื่น|แสน|ล้าน")  # It has no spaces between words.


@lru_cache(maxsize=1024)
def scale_of(word: str) -> tuple[int, bool] | None:
    """The power of ten that a word stands for, and whether that is sure."""
    word = thai[0] if (thai := _THAI.match(word)) else word.lower()
    for table in (_WORDS, _UNSURE_WORDS):
        for power, patterns in table.items():
            if re.fullmatch("|".join(patterns.split()), word):
                return power, table is _WORDS
    return None
