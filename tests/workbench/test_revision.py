"""Writing fields into a query that has been edited by hand."""

import pytest

import dql
from dql.interactive.revision import Column, Written, revised

A, B = Column("a", "{h1}"), Column("b", "TRY({.n}::number)")
BOTH = Written({"1": A, "2": B})
TEXT = "SELECT {h1} AS a, TRY({.n}::number) AS b"


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ("", BOTH, TEXT),
        (TEXT, Written({"2": B}), "SELECT TRY({.n}::number) AS b"),
        (TEXT, Written({}), ""),
        (f"{TEXT}, line LIMIT 3", Written({}), "SELECT line LIMIT 3"),
        (TEXT, BOTH._replace(where="li"), f"{TEXT} WHERE li"),
        (
            "select ({h1} || '!') AS a, b * 2 AS c, TRY({.n}::number) AS b ORDER BY b;",
            Written({"1": Column("order", "{h2}"), "2": B._replace(name="n")}),
            "select ({h2} || '!') AS \"order\", n * 2 AS c, TRY({.n}::number) AS n ORDER BY n;",
        ),
        (
            "SELECT\r\n  {h1} AS a, -- the title\r\n  1 / TRY({.n}::number) AS b",
            Written({"1": A, "2": Column("b", "epoch({.n}::duration) / 60"), "3": Column("c", "{p}")}),
            "SELECT\n  {h1} AS a, -- the title\n  1 / (epoch({.n}::duration) / 60) AS b,\n  {p} AS c",
        ),
        # What was taken out or rewritten by hand stays so, until that field is learnt anew.
        ("SELECT {title} AS a", Written({"1": A._replace(name="t"), "2": B}), "SELECT {title} AS t"),
        ("SELECT {title} AS a", Written({"1": Column("a", "{h2}"), "2": B}), "SELECT {h2} AS a"),
        (TEXT, Written({"1": A._replace(name="b")}), "SELECT {h1} AS b"),
        (
            TEXT,
            Written({"1": A._replace(name="b"), "2": B._replace(name="a")}),
            "SELECT {h1} AS b, TRY({.n}::number) AS a",
        ),
    ],
)
def test_only_what_changed_is_rewritten(text, new, expected):
    assert revised(text, BOTH, new) == expected


def test_the_rows_change_and_their_condition_stays():
    old = Written({"1": A}, "li")
    assert revised("SELECT {h1} AS a WHERE li AND a > ''", old, old._replace(where="tr")) == (
        "SELECT {h1} AS a WHERE tr AND a > ''"
    )
    with pytest.raises(dql.Error, match="until the AND is taken out"):
        revised("SELECT {h1} AS a WHERE li AND a > ''", old, old._replace(where=""))


@pytest.mark.parametrize(("text", "expected"), [("SELECT line", "SELECT line, {h1} AS a"), ("li", "SELECT {h1} AS a")])
def test_a_first_field_joins_a_query_that_has_a_row_a_page(text, expected):
    assert revised(text, Written({}), Written({"1": A})) == expected
