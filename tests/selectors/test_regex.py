import re

import pytest

from dql.language.errors import QueryError
from dql.language.syntax import NOWHERE
from dql.selectors.regex import compile_regex

TEXT = 'Was $15, now 12 €; 30% off "café" id=7 (x)'


def hints(pattern):
    with pytest.raises(QueryError) as caught:
        compile_regex(pattern, NOWHERE)
    return list(caught.value.hints)


@pytest.mark.parametrize(
    ("pattern", "rewritten"),
    [
        (r"(?<=\$)\d+", r"\$(\d+)"),
        (r"\d+(?= €|%)", r"(\d+)(?: €|%)"),
        (r"(?i)(?<=ID=)(\d)(?= )", r"(?i)ID=(\d) "),
        (r"(?<![$\d])\d+(?!%)", r"(?:[^$\d]|^)(\d+)(?:[^%]|$)"),
        (r"(?<=[(])\w", r"[(](\w)"),
        (r"\S+\Z", r"\S+\z"),
        (r"\d++ ?+(?>€)", r"\d+ ?(?:€)"),
        ("(?xi) NOW \\s (\\d+)  # it's [the price\n [ ]", r"(?i)NOW\s(\d+)[ ]"),
        (r"(?u)caf[\u00e9](?#accent)", r"caf[\x{00e9}]"),
        (r"\$\d{,3}", r"\$\d{0,3}"),
        (r'(["*])\w+.\1', r'(["*])\w+.["*]'),
    ],
)
def test_the_rewritten_pattern_finds_what_python_does(pattern, rewritten):
    assert hints(pattern)[-1] == f"try: '{rewritten}'"
    ours, theirs = compile_regex(rewritten, NOWHERE), re.compile(pattern)
    assert ours.search(TEXT)[min(ours.groups, 1)] == theirs.search(TEXT)[min(theirs.groups, 1)]


@pytest.mark.parametrize(
    ("pattern", "advice"),
    [
        (r"^(?!Sold out).*", "NOT regexp_matches"),
        (r"a|(?<=b)c", "no lookbehind"),
        (r"(?=.*a)(?=.*b)", "test for that apart"),
        (r"(a)?(?(1)b|c)", "no conditions"),
        (r"a{2000}", "up to 1000"),
        (r"(a", "the syntax is RE2's"),
    ],
)
def test_advice_where_no_pattern_can_be_derived(pattern, advice):
    assert advice in " ".join(hints(pattern))
    assert not any(hint.startswith("try:") for hint in hints(pattern))


@pytest.mark.parametrize("pattern", [r"\{,2}", r"[{,2}]+", r"\Q{,2}\E"])
def test_a_brace_that_is_text_is_let_be(pattern):
    assert compile_regex(pattern, NOWHERE).fullmatch("{,2}")
