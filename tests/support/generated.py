"""Random pages and selectors, from a vocabulary small enough that they meet."""

import html
import os

from dql.language.css import identifier, string

SEED = int(os.environ.get("DQL_SEED", "1"))
SCALE = int(os.environ.get("DQL_SCALE", "1"))

_NUMBERS = ["", "0", "1", "2.5", "5", "-3", "1e1", "0.1", "0.3", "x", "+1", " 1", "1.", ".5", "200", "0.30000000001"]
_VALUES = {
    "number": _NUMBERS,
    "range": _NUMBERS,
    "date": ["", "2020-02-29", "2021-02-29", "2020-03-07", "1999-12-31", "12020-01-01", "2020-1-1"],
    "month": ["", "2020-02", "2020-13", "2021-07", "1969-01"],
    "week": ["", "2020-W53", "2021-W53", "2021-W01", "2019-W10"],
    "time": ["", "09:00", "22:30", "12:00:30", "12:00:00.5", "24:00", "03:00"],
    "datetime-local": ["", "2020-01-01T09:00", "2020-01-01 10:00:30", "2021-06-01T00:00", "2020-01-01"],
    "email": ["", " ", "a@b.c", "a@b", "a", "a@b.c, d@e.f", "a@b,", "a@-b", " a@b ", "é@b", "a@é.fr"],
    "url": ["", " ", "https://a.example/", "a", "x:y", "http://", "/a", " http://a "],
}
_WORDS = ["", "a", "A", "b", "a b", "a-b", "ab", "é", "É", " ", "a\nb", "\n", "1", "a:b", "a\u00a0b", "K", "\u212a"]
_TYPES = [*_VALUES, *"text TEXT search tel password checkbox radio radio radio RADIO submit image reset".split()]
_TYPES += "button hidden file color bogus".split()
_LANGUAGES = ["en", "EN", "en-US", "en-Latn-US", "fr", "de-CH", "", "eng", "en_US", "en-", "en-x-us", "en, fr"]
_PATTERNS = ["a", "[a-z]+", "(", "a|b", r"\w", "", "[a-z-]", r"[a\-]", r"a\-b", r"\u00e9"]
_GLOBAL = {
    "id": ["a", "A", "b", "f", "1", "é"],
    "class": _WORDS,
    "title": _WORDS,
    "data-x": _WORDS,
    "lang": _LANGUAGES,
    "xml:lang": _LANGUAGES,
    "dir": ["ltr", "rtl", "RTL", "auto", "auto", "x"],
    "contenteditable": ["", "true", "FALSE", "plaintext-only", "x"],
    "is": ["x-y", ""],
    **{name: ["a", "A"] for name in "type rel align target href xlink:href viewBox xmlns disabled open".split()},
}
_CONTROL = {"disabled": [""], "required": [""], "readonly": [""], "form": ["f", "a", "none"], "name": ["", "n", "N"]}
_TEXT_ENTRY = {**_CONTROL, "placeholder": ["", "p", "\n"], "maxlength": ["1"], "minlength": ["5"]}
_OWN = {
    "input": {**_TEXT_ENTRY, "checked": [""], "multiple": [""], "pattern": _PATTERNS},
    "textarea": _TEXT_ENTRY,
    "button": {**_CONTROL, "type": ["submit", "reset", "BUTTON", "x"], "commandfor": ["a"]},
    "select": {**_CONTROL, "multiple": [""], "size": ["0", "1", "2", "x"]},
    "option": {"selected": [""], "disabled": [""], "value": ["", "v"]},
    "optgroup": {"disabled": [""]},
    "fieldset": {"disabled": [""], "form": ["f"]},
    "form": {"id": ["f"], "novalidate": [""]},
    "progress": {"value": ["", "1"]},
    "details": {"open": [""], "name": ["", "n"]},
    "dialog": {"open": [""]},
    "img": {"usemap": ["", "#m"]},
    "meta": {"http-equiv": ["content-language", "Content-Language"], "content": _LANGUAGES},
    **{tag: {"href": ["", "x"], "xlink:href": ["x"]} for tag in ("a", "area", "link")},
}
_FLOW = "div div p span ul li a b bdi x-y font-face form form fieldset fieldset input input input input".split()
_FLOW += "textarea button select progress details dialog output object datalist svg math template".split()
_FLOW += "area link meta style img clippath".split()
_INSIDE = {
    "select": "option option option optgroup hr".split(),
    "optgroup": ["option"],
    "datalist": ["option", "input"],
    "fieldset": ["legend"] * 8 + _FLOW,
    "form": ["input", "button"] * 8 + _FLOW,
    "svg": "a g clipPath foreignObject linearGradient input x-y".split(),
    "math": ["mi", "a"],
    "g": ["a", "g"],
    **{tag: [] for tag in "option textarea style clipPath linearGradient".split()},
}
_VOID = "input area link meta hr img".split()
_TEXTS = ["", "", "", " ", "\n", "x", "1", "שלום", "1 مرحبا x", "<!--c-->"]

STATES = """root empty any-link link visited checked default disabled enabled optional required read-only read-write
placeholder-shown valid invalid in-range out-of-range indeterminate open defined scope hover active focus focus-visible
focus-within target modal popover-open fullscreen autofill user-valid user-invalid picture-in-picture host
lang(en) lang(EN-us) lang(fr) lang(de) lang(en-Latn) dir(ltr) dir(RTL) dir(up) state(x)""".split()
_STRUCTURE = "first-child last-child only-child first-of-type last-of-type only-of-type FIRST-CHILD".split()
_FORMULAS = "1,2,0,-1,+2,n,-n,N,odd,EVEN,2n,2n+1,2n + 1,3n- 1,-n+2,+n -2,0n+1,-2n+5,n+0,02, 2 ,n-999999999".split(",")
_DEBRIS = [*"()[]:.#,>+~|*=\"' -1n", "::", " of ", " i", " s", "9999999999", "\\", "||"]


def random_page(random):
    doctype = random.choice(["<!doctype html>"] * 3 + ["", '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01//EN">'])
    body = "".join(_element(random, random.choice(_FLOW), 4) for _ in range(12))
    return f"{doctype}<html{_attributes(random, 'html')}><body>{body}"


def _element(random, tag, depth, in_form=False):
    start = f"<{tag}{_attributes(random, tag)}>"
    if tag in _VOID:
        return start
    in_form = in_form or tag == "form"
    # Misnested forms are among the known differences: see docs/browser.md.
    tags = [child for child in _INSIDE.get(tag, _FLOW) if not (in_form and child == "form")]
    children = random.choices(tags, k=random.randint(0, depth)) if tags else []
    content = "".join(_element(random, child, depth - 1, in_form) + random.choice(_TEXTS) for child in children)
    return f"{start}{random.choice(_TEXTS)}{content}</{tag}>"


def _attributes(random, tag):
    chosen = {name: random.choice(values) for name, values in _GLOBAL.items() if random.random() < 0.08}
    chosen |= {name: random.choice(values) for name, values in _OWN.get(tag, {}).items() if random.random() < 0.3}
    if tag in ("a", "b"):
        chosen.pop("is", None)  # Another known difference, once the element is misnested.
    if tag == "input":
        kind = chosen["type"] = random.choice(_TYPES)
        values = _VALUES.get(kind, [*_WORDS, "שלום"])
        chosen |= {name: random.choice(values) for name in ("value", "min", "max") if random.random() < 0.6}
        if random.random() < 0.3:
            chosen["step"] = random.choice(["any", "2", "0.1", "0", "7", "1.5", "x"])
    return "".join(f' {name}="{html.escape(value)}"' for name, value in chosen.items())


class RandomSelectors:
    """Selectors over the tags and attributes of some elements."""

    def __init__(self, random, tree):
        self._random = random
        elements = tree.select("*", tree.document)
        self._tags = [tree.tag(element) for element in elements]
        self._attributes = [pair for element in elements for pair in tree.attributes(element).items()]
        self._attributes.append(("id", "a"))
        self._names = [
            (name, word) for name, value in self._attributes if name in ("id", "class") for word in value.split()
        ]

    def selector(self, depth=2, in_has=False):
        text = self._compound(depth, in_has)
        for _ in range(self._random.choice([0, 0, 0, 1, 1, 2, 3])):
            text += self._random.choice([" ", " ", " > ", ">", " + ", " ~ "]) + self._compound(depth, in_has)
        return text

    def damaged(self):
        text = self.selector()
        at = self._random.randrange(len(text) + 1)
        debris = self._random.choice(["", self._random.choice(_DEBRIS)])
        return text[:at] + debris + text[at + self._random.randrange(2) :]

    def selectors(self, depth=2, in_has=False, openers=("",)):
        count = self._random.choice([1, 1, 1, 2])
        return ", ".join(self._random.choice(openers) + self.selector(depth, in_has) for _ in range(count))

    def _compound(self, depth, in_has):
        pick = self._random.choice
        tag = pick(["", "", "", "*", self._name(pick(self._tags)), self._name(pick(self._tags))])
        prefix = pick([""] * 20 + ["*|", "*|", "|"]) if tag else ""
        return prefix + tag + "".join(self._simple(depth, in_has) for _ in range(pick([0, 0, 1] if tag else [1, 1, 2])))

    def _simple(self, depth, in_has):
        pick = self._random.choice
        kind = pick(["name", "attribute", "state", "structure", "nth"] + ["logical"] * 2 * bool(depth))
        if kind == "name":
            name, word = pick(self._names)
            return ("#" if name == "id" else ".") + self._name(word)
        if kind == "attribute":
            return self.attribute()
        if kind == "nth":
            return f":nth-{pick(['', 'last-'])}{pick(['child', 'of-type'])}({pick(_FORMULAS)})"
        if kind != "logical":
            return ":" + pick(STATES if kind == "state" else _STRUCTURE)
        name = pick(["is", "where", "not", "not", "nth-child", "nth-last-child"] + ["has"] * 3 * (not in_has))
        if name == "has":
            return f":has({self.selectors(depth - 1, True, ['', '', '> ', '+ ', '~ '])})"
        formula = pick(_FORMULAS) + " of " if name.startswith("nth") else ""
        return f":{name}({formula}{self.selectors(depth - 1, in_has)})"

    def attribute(self):
        pick = self._random.choice
        name, value = pick(self._attributes)
        name = pick([""] * 6 + ["*|", "|"]) + self._name(pick([name, name.rpartition(":")[2]]) or name)
        if not (operator := pick(["", "", "=", "=", "~=", "|=", "^=", "$=", "*="])):
            return f"[{name}]"
        value = pick([value, value, value.swapcase(), value.lower(), value[:1], value[-2:]])
        written = self._name(value) if value and pick([True, False]) else string(value)
        return f"[{name}{operator}{written}{pick([''] * 6 + [' i', ' I'])}]"

    def _name(self, name):
        name = self._random.choice([name] * 6 + [name.upper(), name.lower()])
        if self._random.random() < 0.05:
            return "".join(f"\\{ord(character):06x} " for character in name)
        return identifier(name)
