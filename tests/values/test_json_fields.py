"""The steps that the scan takes into JSON give what DuckDB's own do."""

import json
import random

import pytest

import dql

DATA = {"a": [{"b": 1}, {"b": 2.5}, {"c": {"b": 3}}], "A b": 4, "0": 5, "a.b": 6, "a/b": 7, "*": 8, "": 9, "$": 10}
DATA |= {"t": True, "n": None, "f": [1e21, 1e16, 1e-5, 1.5e-7, 10**19], "s": '{"b": 11}', 'q"': 12}
STEPS = r"""
    .a[0].b .a[-1].c.b .a[3] .A .a.b ['a.b'] ['0'] [0] .a['0'].b .a['-1'] ['$'] ."a/b" ->'*' ->'0' ->0 ->'a'->1->'b'
    ->'a'->'0' ->'a[0]' ->'a.b' ->'' ->'/0' ->'/a/0/b' ->'/a~1b' ->'/a/01' ->'/a/-' ->'/' ->'$' ->'$.a[1].b' ->'$.a.0'
    ->'$.a[#-1].c.b' ->'$.a[-2].b' ->'$.a[#]' ->'$."a.b"' ->'$."*"' ->'$."q\""' ->>'s'->'b' ->>'a'->0->'b' ->'s'->'b'
""".split()


@pytest.fixture
def value(tmp_path):
    (page := tmp_path / "a.html").write_text(f"<script>{json.dumps(DATA)}</script>")
    return lambda item: dql.query(f"SELECT {item} FROM $page WHERE script", page=page).rows[0][-1]


@pytest.mark.parametrize("steps", STEPS)
def test_steps(value, steps):
    assert value(f"(::json{steps})::json->>'$'") == value(f"(::json{steps})->>'$'")


@pytest.mark.parametrize("path", ["$.a[*].b", "$..b", "$.**.b", "$.a[2].*.b", "$.f[*]", "$.t"])
def test_wildcards_and_scalars_as_text(value, path):
    theirs = value(f"::json->>'{path}'")
    assert value(f"(::json->'{path}')::texts") == (theirs if isinstance(theirs, list) else [theirs])


@pytest.mark.parametrize("path", ["$x", "$.", '$["a"]', "$.a[0]b", "$.a[ 0]"])
def test_both_refuse_a_bad_path(value, path):
    for item in (f"::json->'{path}'", f"(::json->'{path}')::number"):
        with pytest.raises(dql.Error, match="JSON path"):
            value(item)


def test_python_gets_the_error_at_once():
    page = dql.parse("<p>{a: [1, 2], b: 1.299}")
    assert page.value("{p}::json.b::number") == 1.299
    with pytest.raises(dql.DataError, match="is a list"):
        page.value("{p}::json.a::number")


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("reader", ["::number", "::number('.')", "::number(',')"])
def test_a_number_stays_that_number(language, reader):
    chance = random.Random(1)
    numbers = [0, 1299, -1.299, 12.345, 1e21, 1e-9, 1e25, 2024.1231]
    numbers += [round(chance.uniform(-1, 1) * 10 ** chance.randrange(12), chance.randrange(6)) for _ in range(200)]
    page = dql.parse(f"<html lang={language}>" + "".join(f"<p>{each}" for each in numbers))
    assert page.value(f"ALL {{p}}::json{reader}") == numbers
