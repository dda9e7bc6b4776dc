"""Printing and parsing again gives the same tree, and the shell's scanner reads text as the grammar does."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dql
from dql.language import css, syntax
from dql.language.formatter import formatted
from dql.language.keywords import KEYWORDS
from dql.language.lowering import lower
from dql.language.parser import parse
from dql.language.printer import script
from dql.language.syntax import NOWHERE, call, literal, operation
from dql.repl.tokens import Scanner
from tests.support.commands import dql as command
from tests.support.environment import ROOT
from tests.test_cases import CASES


def parsed(text):
    try:
        return parse(text)
    except dql.QueryError:
        return None


DOCUMENTED = [code for page in ROOT.glob("docs/*.md") for code in re.findall(r"(?s)```sql\n(.*?)```", page.read_text())]
WRITTEN = [text for text in [*(case.query for case in CASES), *DOCUMENTED] if parsed(text)]

PIECES = [*"'\"\\;{}()[]$@:,.*#|  -é“\xa0\n1", "--", "/*", "a", "Z", "or", "FROM", "limit", "text", "://"]
texts = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
names = st.one_of(texts.filter(bool), st.sampled_from(sorted(KEYWORDS)).map(str.lower))
arguments = texts.map(lambda text: css.Argument(NOWHERE, text, True))
tags = names.filter(lambda name: not name.isupper()).map(lambda name: css.Tag(NOWHERE, name))
tests = st.one_of(
    names.map(lambda name: css.Class(NOWHERE, name)),
    names.map(lambda name: css.Id(NOWHERE, name)),
    st.builds(lambda name, value: css.Attribute(NOWHERE, name, None, "^=", value), names, texts),
    arguments.map(lambda argument: css.PseudoClass(NOWHERE, "contains", (argument,))),
)
parts = st.builds(lambda tag, rest: (*tag, *rest), st.lists(tags, max_size=1), st.lists(tests, max_size=2)).filter(bool)
selectors = st.lists(st.tuples(st.sampled_from(" >+~"), parts), min_size=1, max_size=3).map(
    lambda steps: css.Selectors(
        NOWHERE, (css.Selector(NOWHERE, tuple(css.Compound(NOWHERE, *each) for each in steps)),)
    )
)
attributes = names.map(lambda name: syntax.attribute_accessor(NOWHERE, name))
leaves = st.one_of(
    st.one_of(texts, st.integers(0, 9), st.none(), st.booleans()).map(literal),
    names.map(lambda name: syntax.Reference(NOWHERE, name, True)),
    attributes.map(lambda attribute: syntax.PageValue(NOWHERE, (), (attribute,))),
    st.just(syntax.built_in(NOWHERE, "text")),
    st.builds(syntax.braces, selectors, st.sampled_from(["first", "all", "count"]), attributes),
)
BINARY = "OR AND = < || + - * / ^ [] ROW".split()


def grown(inner):
    return st.one_of(
        st.builds(operation, st.sampled_from(BINARY), inner, inner),
        st.builds(operation, st.sampled_from(["NOT", "-", "IS NULL", "LIST"]), inner),
        st.builds(operation, st.sampled_from(["LIKE", "IN", "IS DISTINCT FROM"]), inner, inner, negated=st.booleans()),
        st.builds(operation, st.sampled_from(["BETWEEN", "[:]"]), inner, inner, inner),
        st.builds(operation, st.sampled_from([".", "->>"]), inner, names.map(literal)),
        st.builds(call, st.sampled_from(["count", "concat"]), inner),
    )


expressions = st.recursive(leaves, grown, max_leaves=6)
locations = st.builds(syntax.Location, st.just(NOWHERE), texts, st.sampled_from([None, "xml"]))
documents = st.lists(locations, min_size=1, max_size=2).map(lambda each: syntax.Documents(NOWHERE, tuple(each)))
items = st.lists(st.builds(syntax.Item, st.just(NOWHERE), expressions, st.none() | names), min_size=1, max_size=2)
selects = st.builds(
    syntax.Select, st.just(NOWHERE), items.map(tuple), documents=st.none() | documents, selectors=st.none() | selectors
)
statements = st.one_of(
    selects,
    st.builds(syntax.assertion, expressions, selects, title=st.none() | texts, skip_errors=st.booleans()),
    st.builds(syntax.CreateTable, st.just(NOWHERE), names, selects, st.booleans()),
    st.builds(syntax.Use, st.just(NOWHERE), documents),
)


def meaning(tree):
    return lower(tree, {}).transformed(
        lambda node: node.replace(is_braced=False) if isinstance(node, syntax.Select) else node
    )


def test_written_statements_come_back_the_same():
    assert len(WRITTEN) > 300
    for text in WRITTEN:
        written = parse(text).statements
        for broken in (None, True):
            assert parse(script(written, broken=broken)).statements == written, text


@settings(max_examples=400)
@given(statements, st.sampled_from([None, True]))
def test_generated_statements_come_back_the_same(statement, broken):
    text = script([statement], broken=broken)
    [again] = parse(text).statements
    assert meaning(again) == meaning(statement), text
    check_scanner(f"-- it's; a\n{text}{text} -- \"")


def check_scanner(text):
    tree, scanner = parse(text), Scanner(text)
    assert [each.span.start for each in tree.comments] == [
        token.start for token in scanner.tokens if token.kind == "comment" and token.place != "sql"
    ], text
    ends = [token.start for token in scanner.tokens if token.kind == "end"]
    assert len(scanner.entries) == len(tree.statements), text
    for statement in tree.statements:
        assert not any(statement.span.start <= end < statement.span.end for end in ends), text
    in_strings = {
        at
        for token in scanner.tokens
        if token.kind == "string"
        for at in range(token.start, token.start + len(token.text))
    }
    for node in tree.walk():
        if isinstance(node, syntax.Literal | css.Argument) and node.span.text[:1] == "'":
            assert in_strings >= set(range(node.span.start, node.span.end)), text
        elif isinstance(node, css.Class | css.Id | css.Tag):
            assert in_strings.isdisjoint(range(node.span.start, node.span.end)), text


def test_the_scanner_agrees_with_the_grammar_on_written_statements():
    for text in WRITTEN:
        check_scanner(text)


def test_every_keyword_of_the_grammar_is_listed():
    grammar = (ROOT / "grammar/dql.lark").read_text()
    assert {word.upper() for word in re.findall(r'"(\w+)"i _WORD_END', grammar)} - KEYWORDS == set()


def test_formatting_keeps_every_comment_and_is_stable():
    for text in WRITTEN[::4]:
        gaps = [token.start for token in Scanner(text).tokens if token.kind == "space" and token.place != "arguments"]
        for number, at in enumerate(reversed(gaps[::2])):
            text = f"{text[:at]}{chr(10) * (number % 2)} -- note {number}\n{text[at:]}"
        if parsed(text):
            once = formatted(text)
            assert set(re.findall(r"-- note \d+", once)) == set(re.findall(r"-- note \d+", text))
            assert formatted(once) == once, text


UNTIDY = """-- Checks.


use ./feed  base $site ;  -- the pages
assert count( * )=1 where h1>a
  as heading;

select line+1, -- next
   {a::attr(href)} as "link"
  -- only posts
  where article and (a or b) limit $n;
sql select 1 -- one
"""
TIDY = """-- Checks.

USE ./feed BASE $site;  -- the pages
ASSERT COUNT(*) = 1 WHERE h1 > a AS 'heading';

SELECT
    line + 1 AS "line+1",  -- next
    {a}@href AS link
-- only posts
WHERE article AND (a OR b)
LIMIT $n;
SQL select 1 -- one
;
"""


def test_the_command(site):
    root = site(
        {"a.dql": UNTIDY, "more/windows.dql": "\ufeff" + UNTIDY.replace("\n", "\r\n"), "bad.dql": "SELECT FROM"}
    )
    assert command("fmt", "-", stdin=UNTIDY).stdout == TIDY
    assert command("fmt", "--check", "a.dql").returncode == 1
    assert (root / "a.dql").read_text() == UNTIDY
    assert command("fmt", "bad.dql", "a.dql", "more").returncode == 2
    assert [(root / name).read_text() for name in ("a.dql", "bad.dql")] == [TIDY, "SELECT FROM"]
    assert (root / "more/windows.dql").read_bytes().decode() == "\ufeff" + TIDY.replace("\n", "\r\n")
    assert command("fmt", "--check", "a.dql", "more").returncode == 0


@pytest.mark.parametrize("tail", ["", " -- x > $n", ", '> $n' AS note"])
def test_only_a_real_comparison_makes_a_parameter_a_number(tail):
    assert dql.query(f"SQL SELECT $n{tail}", n="007")[0][0] == "007"
    assert dql.query("SQL SELECT 10 > $n, 8 BETWEEN 1 + 1 AND $m", n="9", m="10")[0] == (True, True)
