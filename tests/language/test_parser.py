from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dql
from dql.language import css
from dql.language.parser import parse_script, parse_selector

PIECES = """SELECT ASSERT EXPLAIN USE CREATE TABLE SQL FROM WHERE WITH WITHOUT AND OR NOT GROUP BY HAVING ORDER LIMIT AS
ALL COUNT EXISTS CLOSEST PAGE CASE WHEN THEN END CAST IN IS NULL LIKE BETWEEN DISTINCT ALLOW EMPTY AT LEAST ELSE WARN
{ } ( ) [ ] , ; * . : :: # @ $ $p ' " 'x' "y" -- \\ | > + ~ = -> % 1 2n+1 1e999 a li href text doc ./a* é
.b #c [d=e] :not( :has( :nth-child( :nth( :contains( :first ::text ::attr( ::url( @f upper( sum( list_transform( UNNEST(
""".split()
VALID = [
    "SELECT { a } , COUNT ( * ) FROM a.html WITH { b } WHERE li :not( .b ) > a AND line > 1 ORDER BY 1 LIMIT 2",
    "SELECT ALL { li } ( text AS t , @f ) , CASE WHEN href IN ( 1 , $p ) THEN upper( text ) END FROM [ a.html ]",
    "SELECT DISTINCT UNNEST( list_transform( ALL { a } ::url( href ) , x -> x + 1 ) ) , sum( line ) FROM a.html",
]
soup = st.lists(st.sampled_from(PIECES).flatmap(lambda piece: st.sampled_from([piece, piece + " "])), max_size=14).map(
    "".join
)


@st.composite
def near_misses(draw):
    words = draw(st.sampled_from(VALID)).split()
    for _ in range(draw(st.integers(1, 2))):
        place = draw(st.integers(0, len(words) - 1))
        words[place : place + draw(st.integers(0, 2))] = draw(st.lists(st.sampled_from(PIECES), max_size=2))
    return " ".join(words)


@settings(max_examples=1500)
@given(
    st.sampled_from(["", "SELECT ", "SELECT * WHERE ", "SELECT * FROM ", "SELECT {"]), st.text() | soup | near_misses()
)
def test_any_text_gives_a_tree_or_an_error(opening, text):
    for parse in (lambda: parse_script(opening + text, {"p": 1}), lambda: parse_selector(text)):
        try:
            assert parse() is not None
        except dql.Error as error:
            assert "^" in str(error)


def test_any_statement_runs_or_gives_an_error(site):
    site({"a.html": "<li><a href=1>2</a><b></b>"})
    with dql.connect() as session:
        for valid in VALID:
            assert session.query(valid, p="1").columns

        @settings(max_examples=500)
        @given(near_misses().filter(lambda text: "SQL" not in text))
        def check(text):
            with suppress(dql.Error):
                result = session.query(text, p="1")
                assert len(result.rows) == len(result)

        check()


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_escaped_names_and_strings_read_back(text):
    [option] = parse_selector(f".{css.identifier(text)}[a={css.string(text)}]").options
    name, attribute = option.compounds[0].parts
    assert (name.name, attribute.value) == (text, text)


@pytest.mark.parametrize(
    "text",
    [
        "SELECT " + "(" * 100_000 + "1" + ")" * 100_000,
        "SELECT " + "+".join("1" * 5000),
        "SELECT " + "NOT " * 5000 + "true",
        "SELECT * WHERE " + ":not(" * 5000 + "a" + ")" * 5000,
        "SELECT * FROM " + "[" * 5000,
        "SELECT " + "ALL {a} (" * 500 + "text" + ")" * 500,
    ],
    ids=lambda text: text[:20],
)
def test_absurd_nesting_is_refused(text):
    with pytest.raises(dql.QueryError, match="nested more than 100 levels"):
        parse_script(text)


def test_aliases_cannot_blow_a_query_up(site):
    site({"a.html": ""})
    doubling = ", ".join(f"a{n} || a{n} AS a{n + 1}" for n in range(60))
    with pytest.raises(dql.QueryError, match="too large"):
        dql.query(f"SELECT 'x' AS a0, {doubling} FROM a.html")


def test_long_flat_conditions_are_fine(site):
    site({"a.html": "<p>"})
    assert dql.query(
        "SELECT " + " OR ".join(f"line = {n}" for n in range(2, 500)) + " AS x FROM a.html WHERE p"
    ).rows == [("a.html", False)]


def test_a_script_saved_on_windows_parses_alike():
    script = "-- note\nSELECT 'a\nb'\nWHERE a\n  b;\n"
    assert parse_script("\ufeff" + script.replace("\n", "\r\n")) == parse_script(script)


def test_a_pasted_no_break_space_is_named():
    with pytest.raises(dql.QueryError, match=r"U\+00A0"):
        parse_script("SELECT * WHERE div\xa0p")
