import json
import random

import pytest

from dql.values.js_literal import read_statement

CODE = [
    *"1+2|1 - 2|-x|- -1|x|x.y[0]|!x|'a' + b|'a'.length|[1, 2].length".split("|"),
    *"a ? 1 : 2|true ? [1, 2] : {c: 3}|x ?? 1|x?.y".split("|"),
    *"new Date(2024, 1)|void 0|typeof x|f(1, {a: '}'})|x => x + 1|(a, b) => { return {a, b}; }|1 in x|i++ / 2".split(
        "|"
    ),
    *[
        "function (v) { return v + ' }'; /* } */ }",
        "async function f() {}",
        "class A extends B {}",
        "{a: 1}.a",
        "0 || 5",
    ],
    *[r"/[/,}]\/'/g", "a / 2 / 3", "function () { if (a) /'/.test(b); return /}/; }", "a.return / 2", "1 / 2"],
    *["`a${b}`", "`${ {a: `}`}.a },`", "tag`a`", "010", "NaN", "-Infinity", "undefined"],
]


@pytest.mark.parametrize("code", CODE)
def test_code_is_null_and_its_neighbours_are_kept(code):
    assert read_statement(f"x = {{a: 1, b: {code}, c: [{code}, 2]}}") == {"a": 1, "b": None, "c": [None, 2]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "[0x1F, 1_000, .5, 5., -1e3, +2, 10n, !0, !1, , 0,]",
            [31, 1000, 0.5, 5.0, -1000.0, 2, 10, True, False, None, 0],
        ),
        (r"['\x41\u0042\u{43}\'\0', `b`, '\ud83d\ude00']", ["ABC'\0", "b", "😀"]),
        ("{a: 'x\\\ny', // c\n b: 'p\nq'}", {"a": "xy", "b": "p\nq"}),
        ("{a, f() { return 1 }, get g() { return 1 }, get: 2}", {"a": None, "f": None, "g": None, "get": 2}),
        ("{a: 1, ...more, b: 2}", {"a": None, "b": 2}),
        ("{a: 1, [key]: 3, b: 2}", {"a": None, "b": 2}),
        ("{a: [...more, 1]}", {"a": None}),
        ("{7e3: 1, 0x10: 2}", {"7000": 1, "16": 2}),
        ("var a = [1], b = 2;", [1]),
        ("// Data\nconst a = window['a-b'] = {n: 1}\nstart(a)", {"n": 1}),
        ("[1e999, NaN, -Infinity]", [None, None, None]),
        ("n = 5; m = 6", 5),
        ('{"n": 1}; start()', {"n": 1}),
    ],
)
def test_literals(text, expected):
    assert read_statement(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *"12 boats|1,299|12; 13|x = 1,299|x = 5 apples|sold out|[Read more]|{{ name }}|x == 1|f({a: 1})".split("|"),
        *["x = 1 + 2", "x = 'a'\n + b", "x = [1, 2].map(f)", "x = [1]\n[0]", "x = y || []", "x = 1\nin y", "{} {}"],
        *['{"a": 1 "b": 2}', '{"a": [1] "b": 2}', '[{"a": 1} {"b": 2}]', '{"a": "say "hi" now"}', '{"a": , "b": 1}'],
        *['{"a": 1', '{"a": "b', "{a: f(}", "{a: 1 /* }", r"['\u12']", r"['\u{110000}']"],
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_what_is_no_literal_is_refused(text):
    with pytest.raises(ValueError):
        read_statement(text)


def test_json_is_read_as_json_is():
    dice = random.Random(1)

    def value(depth):
        text = "".join(dice.choices("a\"'\\/\n\t{}[],:é😀\0", k=dice.randrange(6)))
        if depth and dice.random() < 0.6:
            members = [value(depth - 1) for _ in range(dice.randrange(4))]
            return dice.choice([members, {f"{text}{n}": each for n, each in enumerate(members)}])
        return dice.choice([text, None, True, False, dice.randint(-99, 99), dice.uniform(-1, 1) * 1e20])

    for each in (value(3) for _ in range(300)):
        # The last comma keeps it from the JSON parser.
        assert read_statement(f"[{json.dumps(each, ensure_ascii=dice.random() < 0.5)},]") == [each]
