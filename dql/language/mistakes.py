"""Explains text that does not parse: each rule knows one common slip and its fix."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from lark import Token, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from dql.language import css
from dql.language.errors import QueryError, Source, Span
from dql.language.keywords import (
    CLAUSE_STARTS,
    KEYWORDS,
    NO_TAGS,
    NO_TAGS_IN_CAPITALS,
    OPERAND_STARTS,
    OPERATORS,
    SELECTOR_ENDS,
    STATEMENTS,
)
from dql.util.text import clipped, nearest, sql_string

_CLAUSES = CLAUSE_STARTS[:-1]  # OFFSET is a good name, too.
_RESERVED = frozenset([*_CLAUSES, "SELECT", "AND", "OR", "AS", "THEN", "WHEN", "ELSE"])
_CLAUSE_ORDER = "clauses go in this order: FROM, WITH, WITHOUT, WHERE, GROUP BY, HAVING, QUALIFY, ORDER BY, LIMIT"
_CONDITION = "a condition follows the selector: WHERE a AND "
_TO_JOIN = "name each side first: WITH a AS (SELECT …), b AS (SELECT …) SELECT … FROM a JOIN b USING (…)"
_BEFORE_TAG = ("_WHERE", "COMMA")
_OPENERS = {"(": ")", "[": "]", "{": "}"}
# What stands for a whole family of terminals in "expected …", most telling first.
_FAMILIES = {
    "_SELECT": "a statement, such as SELECT",
    "AN_PLUS_B": "a position, such as 2, odd or 2n+1",
    "ATTRIBUTE": "an attribute's name",
    "CSS_STRING": "a value in quotes",
    "MATCH": "= or ]",
    "PATH": "a path, a glob or a [list]",
    "SQL_TEXT": "a DuckDB statement",
    "TAG": "a selector",
    "BOOLEAN": "a value",
}
_SPELLINGS = {
    "NAME": "a name", "NUMBER": "a number", "STRING": "a 'string'", "COMPARE": "an operator", "COMMA": "a comma",
    "LPAR": "(", "RPAR": ")", "LBRACE": "{", "RBRACE": "}", "RSQB": "]", "PERCENT": "%", "SEMICOLON": ";",
    "_MAPS_TO": "->", "COLON": ":",
}  # fmt: skip
_KEYWORDS = (
    KEYWORDS.difference(OPERATORS, OPERAND_STARTS, ["ESCAPE", "LAMBDA", "NULLS", "OFFSET"]) | _RESERVED | {"END"}
)


def is_misspelt_statement(first_word: str, text: str) -> bool:
    """For prompts that also take a bare selector: the parser explains such text better as a statement."""
    return bool(nearest(first_word, STATEMENTS, 0.75) and {"FROM", "WHERE"} & {*text.upper().split()})


def no_distinct_on(span: Span) -> QueryError:
    return QueryError("there is no DISTINCT ON", span, "try: QUALIFY row_number() OVER (PARTITION BY …) = 1")


def check_word(source: Source, before: list[Token], token: Token) -> None:
    """Refuse a keyword that the grammar would take for a tag, attribute or path."""
    word = token.upper()
    span = Span(source, token.start_pos or 0, token.end_pos or 0)
    if token.type == "PATH":
        if token == word and word in _CLAUSES:
            raise QueryError(f"expected documents before {token}", span, "try: FROM ./pages/*")
    elif token.type == "NAME":
        if word in _RESERVED and not (before and before[-1].type in ("_AS", "DOT")):
            hint = "take out the comma" if before and before[-1] == "," else "name what to select, such as text or {h1}"
            hints = [hint] * (word == "FROM") + [f"for the attribute, write @{token.lower()}"] * (token != word)
            raise QueryError(f"expected a value before {token}", span, *hints)
    elif refusal := _sql_habit(source, before, token):
        as_tag = [] if token == word else [f"for a tag of that name, use braces: WHERE {{{token}}}"]
        raise QueryError(refusal[0], span, refusal[1], *as_tag)


def _sql_habit(source: Source, before: list[Token], token: Token) -> tuple[str, str] | None:
    word = token.upper()
    where = next((seen for seen in reversed(before) if seen.type == "_WHERE"), token)
    rest = source.text[token.end_pos :][:500]
    if word in ("TRUE", "FALSE", "ILIKE", "BETWEEN", "WITH", "WITHOUT") or token in NO_TAGS_IN_CAPITALS:
        return _stray_keyword(token)
    starts_statement = token in STATEMENTS and (
        token != "SELECT" or (before[-1].type not in _BEFORE_TAG and re.match(r"\s+[\w{@*'(]", rest))
    )
    if word not in NO_TAGS and not starts_statement:
        return (f"expected a selector before {token}", "try: WHERE *") if word in SELECTOR_ENDS else None
    left = source.text[where.end_pos : token.start_pos].strip()
    right = re.split(r"(?i);|\n|\s(?:and|group|having|order|limit|allow|at|else|as)(?![\w-])", rest)[0].strip()
    if word == "OR":
        options = re.sub(r"(?i)\s+or\s+", ", ", right)
        return "selectors are joined with a comma, not OR", f"try: {left}, {options}"
    if word == "NOT" and not re.match(r"(?i)(like|in)\b", right):
        return ("a selector is negated with :not(…)", f"try: {left}:not({right}), or WITHOUT {{{right}}} for pages")
    if word == "IN" and re.match(r"[\w.#]", right):
        return "a selector has no IN", f"for those inside the other, try: {right} {left}"
    if word in ("NOT", "IS", "IN", "LIKE"):
        return f"{token} belongs in a condition, and WHERE starts with a selector", (
            f"try: WHERE * AND {left} {token} {right}"
        )
    if word in ("FROM", "WHERE") and not re.search(r"(?i)\bselect\b", left):
        return f"{token} cannot follow WHERE", _CLAUSE_ORDER
    return "a ; is missing before this statement", "end each statement with ;"


def _stray_keyword(token: Token) -> tuple[str, str]:
    match token.upper():
        case "WITH" | "WITHOUT":
            return f"{token} goes before WHERE", _CLAUSE_ORDER
        case "UNION":
            return "a select must follow UNION", "try: (SELECT …) UNION (SELECT …)"
        case "JOIN":
            return "JOIN takes tables, not documents", _TO_JOIN
        case "GROUPBY" | "ORDERBY":
            return f"{token} is two words", f"try: {token[:-2]} BY"
        case "ASC" | "DESC":
            return f"{token} belongs after a sort key", f"try: ORDER BY text {token}"
    return f"{token} belongs in a condition, and WHERE starts with a selector", _CONDITION + "…, or WHERE * AND …"


def check_braced_word(source: Source, before: list[Token], token: Token) -> None:
    """In braces any word is a tag, but `a OR b` is never meant that way."""
    if token.type == "TAG" and token in ("OR", "AND") and before and before[-1][-1] not in "{(,>+~":
        span = Span(source, token.start_pos or 0, token.end_pos or 0)
        hint = "for either, use a comma: a, b" if token == "OR" else "for both, join the tests: a.x, or a:has(b)"
        raise QueryError(f"a selector has no {token}", span, hint, f"for a tag of that name, write :is({token})")


class Failure(NamedTuple):
    """Where the parser stopped, and what it had taken."""

    source: Source
    taken: list[Token]  # This statement's tokens.
    position: int
    expected: set[str]

    @property
    def rest(self) -> str:
        return self.source.text[self.position : self.position + 500]

    @property
    def word(self) -> str:
        found = re.match(r"[\w-]+|\S", self.rest)
        return found[0] if found else ""

    @property
    def last(self) -> Token:
        return self.taken[-1] if self.taken else Token("", "", 0, end_pos=0)

    @property
    def in_selector(self) -> bool:
        return "TAG" in self.expected

    def span(self, length: int | None = None, start: int | None = None) -> Span:
        start = self.position if start is None else start
        return Span(self.source, start, start + (len(self.word) if length is None else length))

    def unclosed(self) -> Token | None:
        opened: list[Token] = []
        for token in self.taken:
            if token.type in ("RPAR", "RSQB", "RBRACE"):
                opened = opened[:-1]
            elif token.type in ("LPAR", "LSQB", "LBRACE", "READ_AS") or token.type.endswith("_CALL"):
                opened.append(token)
        return opened[-1] if opened else None


def explain(parsed: Span, tokens: list[Token], error: UnexpectedInput, expected: set[str]) -> QueryError:
    source = parsed.source
    if isinstance(error, UnexpectedCharacters):
        position = error.pos_in_stream or 0
    elif isinstance(error, UnexpectedToken) and error.token.type != "$END":
        position = error.token.start_pos or 0
    else:
        position = parsed.end
    taken = [token for token in tokens if (token.start_pos or 0) < position]
    while semicolons := [index for index, token in enumerate(taken) if token.type == "SEMICOLON"]:
        taken = taken[semicolons[-1] + 1 :]
    failure = Failure(source, taken, position, expected)
    return next(filter(None, (rule(failure) for rule in _RULES)), None) or _unexpected(failure)


def _open_string(failure: Failure) -> QueryError | None:
    rest = failure.source.text[failure.position :]
    if rest[:1] in ("‘", "’", "“", "”"):
        return QueryError("this is a typographic quote", failure.span(), "type a plain ' instead")
    if rest[:1] in ("'", '"') and not re.match(r"""'(?:[^']|'')*+'|"(?:[^"]|"")*+\"""", rest):
        hint = "a quote inside a string is written twice, as in 'it''s'; a backslash does not escape it"
        return QueryError("this string is never closed", failure.span(), hint)
    return None


def _unquoted_path(failure: Failure) -> QueryError | None:
    if failure.last.type != "PATH" or failure.word in ("", ";") or failure.word.upper() in STATEMENTS:
        return None
    if re.match(r"(?i)(\w+\s+){0,4}join\s", failure.rest):
        return QueryError("JOIN takes tables, not documents", failure.span(), _TO_JOIN)
    if _misspelt_keyword(failure) and not re.match(r"[\w-]+[/.]", failure.rest):
        return None
    if failure.word == "," and "{" in failure.last and not failure.unclosed():
        return QueryError("a glob has no {a,b}", failure.span(), "list the globs: [pages/*.html, pages/*.htm]")
    if failure.word == "," and not failure.unclosed():
        return QueryError("several paths go in a list", failure.span(), f"try: [{failure.last}, …]")
    start = failure.last.start_pos or 0
    ending = rf"(?i)\s+(?:{'|'.join(_CLAUSES)}|engine|base)\s|[;\n]" + (r"|[,\]]" if failure.unclosed() else "")
    tail = re.split(ending, " " + failure.rest)[0][1:]
    path = failure.source.text[start : failure.position + len(tail)].strip()
    if path == failure.last:
        return None
    what = "a space" if " " in path else "a bracket"
    return QueryError(f"a path with {what} needs quotes", failure.span(len(path), start), f"try: {sql_string(path)}")


def _unescaped_name(failure: Failure) -> QueryError | None:
    """Utility classes such as .lg:w-2/5, .p-1.5 and .w-[10px], and names that start with a digit."""
    if not failure.in_selector and "ATTRIBUTE" not in failure.expected:
        return None
    start = failure.position
    for token in reversed(failure.taken):
        if token.end_pos != start or token.type not in ("CLASS", "ID", "PSEUDO_CLASS", "LSQB"):
            break
        start = token.start_pos or 0
        if token.type in ("CLASS", "ID"):
            break
    text = failure.source.text[start : start + 500]
    found = re.match(r"([.#])((?:\[[^\s\]]*\]|\.(?=\d)|[^\s.#,;(){}>+~\[])+)", text)
    if not found or start + found.end() <= failure.position or (text[0] == "." and text[1] == "/"):
        return None
    if "ATTRIBUTE" in failure.expected and "-[" not in found[0]:
        return None
    name, span = css.unescape(found[2]), failure.span(found.end(), start)
    kind, exact = ("an id", "[id=") if found[1] == "#" else ("a class", "[class~=")
    exact += css.string(name) + "]"
    if re.match(r"-?\d", name):
        escaped = f"or escape it: {found[1]}{css.identifier(name)}"
        return QueryError(
            f"{kind} that starts with a digit needs an attribute selector", span, f"try: {exact}", escaped
        )
    if re.search(r"[=<!]", name):
        return None
    escaped = found[1] + css.identifier(name)
    return QueryError(f"{kind} with punctuation in it needs escapes", span, f"try: {escaped}", f"or: {exact}")


def _attribute_test(failure: Failure) -> QueryError | None:
    opener = failure.unclosed()
    if not opener or not {"MATCH", "CSS_STRING", "CASE_FLAG", "ATTRIBUTE"} & failure.expected:
        return None
    text = failure.source.text[opener.start_pos :][:500]
    found = re.match(r"""\[\s*(@?)([\w:.-]+)\s*(?:([~|^$*!]?==?)\s*("[^"]*"|'[^']*'|[^\]]*?))?\s*\]""", text)
    if not found:
        return None
    span, value = failure.span(found.end(), opener.start_pos), found[4] or ""
    if found[2].isdigit() and not found[3]:
        return QueryError("CSS has no [n] for position", span, f"try: :nth({found[2]}) or :nth-of-type({found[2]})")
    quoted = value if value[:1] in ("'", '"') else css.string(value)
    operator = (found[3] or "").replace("==", "=")
    fixed = f"[{css.identifier(found[2])}{operator.lstrip('!')}{quoted if operator else ''}]"
    if operator == "!=":
        return QueryError("CSS has no != test", span, f"try: :not({fixed})")
    cause = "this attribute value needs quotes" if operator and quoted != value else "this is no CSS attribute test"
    return QueryError(cause, span, f"try: {fixed}")


def _not_a_selector(failure: Failure) -> QueryError | None:
    if not failure.in_selector:
        return None
    last, word = failure.last, failure.word
    last_span = failure.span(len(last), last.start_pos)
    if failure.rest.startswith(("/", "./")) and last.type in ("_WHERE", "LBRACE", ""):
        path = re.split(r"(?i)[;}\n]|\s(?:limit|order|group)\s", failure.rest)[0].strip()
        return QueryError("this looks like XPath, not CSS", failure.span(), f"try: :xpath({sql_string(path)})")
    if word == "$":
        hint = "it can be an argument or an attribute's value: :contains($text), [href=$url]"
        return QueryError("a parameter cannot stand for a selector", failure.span(), hint)
    if word in ("'", '"') and last.type in ("_WHERE", "LBRACE"):
        return QueryError("a selector takes no quotes", failure.span(), "try: " + failure.rest[1:].split(word)[0])
    if failure.unclosed():
        return None
    if any(token.type == "TAG" and token == "SELECT" for token in failure.taken):
        return QueryError("a ; is missing before this statement", last_span, "end each statement with ;")
    if last.type == "TAG" and word in ("=", "!", "<"):
        hint = f'for an attribute, try: [{last}="…"]'
        return QueryError("WHERE takes a selector, not a comparison", failure.span(), hint, f"{_CONDITION}{last} = '…'")
    if (last.type == "TAG" and word in ("(", "{")) or (last == ">" and word[:1].isdigit()):
        return QueryError("WHERE starts with a selector", failure.span(), _CONDITION + "…, or WHERE * AND …")
    return None


def _keyword_arguments(failure: Failure) -> QueryError | None:
    """SQL's forms with words between their arguments."""
    opener = failure.unclosed()
    if opener == "[" and failure.word.upper() == "FOR":
        return QueryError("there are no list comprehensions", failure.span(), "try: list_transform(list, x -> …)")
    function = next((name.lower() for name, after in pairwise(failure.taken) if after is opener), "")
    if function in ("substring", "overlay", "trim") and re.match(r"(?i)(from|for|placing)\b[^;]*\)", failure.rest):
        return QueryError(
            f"unexpected {failure.word}", failure.span(), f"separate the arguments of {function} with commas"
        )
    return None


def _unclosed_bracket(failure: Failure) -> QueryError | None:
    opener = failure.unclosed()
    if not opener:
        return None
    closer = _OPENERS[opener[-1]]
    swallowed = opener == "{" and any(token == "FROM" for token in failure.taken[failure.taken.index(opener) :])
    stopped = failure.word in ("", ";", ")", "]", "}") or failure.word.upper() in _CLAUSES
    closable = {")": "RPAR", "]": "RSQB", "}": "RBRACE"}[closer] in failure.expected
    if not closable or not (stopped or swallowed):
        return None
    span = failure.span(1, (opener.end_pos or 1) - 1)
    return QueryError(f"this {opener[-1]} is never closed", span, f"add {closer}")


def _misspelt_keyword(failure: Failure) -> QueryError | None:
    keywords = {name.lstrip("_") for name in failure.expected} & _KEYWORDS
    if failure.word.upper() in _KEYWORDS or not (guess := nearest(failure.word, keywords, 0.74)):
        return None
    return QueryError(f"unexpected {failure.word}", failure.span(), f"did you mean {guess}?")


def _sql_that_differs(failure: Failure) -> QueryError | None:
    word, span = failure.word.upper(), failure.span()
    complete = "SEMICOLON" in failure.expected
    if failure.rest.startswith("/*"):
        return QueryError("there are no block comments", failure.span(2), "a comment starts with --")
    if failure.rest.startswith("::"):
        return QueryError("a pseudo-element can only follow a node", failure.span(2), "to convert, use CAST(x AS type)")
    if word in ("JOIN", "UNION"):
        cause, hint = _stray_keyword(Token("", word))
        return QueryError(cause, span, hint)
    if word == "OVER":
        return QueryError("OVER follows a call, and takes brackets", span, "try: row_number() OVER (ORDER BY …)")
    if complete and word in STATEMENTS:
        return QueryError("a ; is missing before this statement", span, "end each statement with ;")
    if [token.upper() for token in failure.taken[1:4]] == ["DISTINCT", "ON", "("]:
        return no_distinct_on(span)
    if complete and word in ("HAVING", "ORDER", "LIMIT") and "_ALLOW" in failure.expected:
        return QueryError(f"ASSERT takes no {word}", span, "its condition may hold aggregates: ASSERT COUNT(*) > 1 …")
    if complete and word in _CLAUSES:
        return QueryError(f"{word} is out of place", span, _CLAUSE_ORDER)
    if failure.last.type in ("WITH", "WITHOUT"):
        return QueryError(f"the selector after {failure.last} goes in braces", span, f"try: {failure.last} {{…}}")
    if not failure.taken and word in ("INSERT", "DROP", "SHOW", "DESCRIBE", "COPY", "FROM", "SET", "UPDATE"):
        return QueryError(f"{word} is no DQL statement", span, f"to hand it to DuckDB, write SQL {word} …")
    if "BOOLEAN" in failure.expected and re.match(r"[.#][\w-]+", failure.rest):
        selector = re.split(r"[\s,;)]", failure.rest)[0]
        return QueryError(
            "a selector used as a value goes in braces", failure.span(len(selector)), f"try: {{{selector}}}"
        )
    if failure.last.type == "_AS" and word == "'":
        return QueryError("a column's name goes in double quotes", span, 'try: AS "…"')
    if {"_AS", "COMMA"} <= failure.expected and word[:1].isalpha() and not failure.in_selector:
        return QueryError(f"unexpected {failure.word}", span, f"add a comma, or name the column with AS {failure.word}")
    return None


def _misplaced_expansion(failure: Failure) -> QueryError | None:
    is_named = failure.last.type == "DOT_STAR" and failure.word.upper() == "AS"
    is_inside = failure.rest.startswith(".*") or (failure.last.type == "DOT" and failure.word == "*")
    if not (is_named or is_inside) or failure.in_selector:
        return None
    message = ".* makes a column for each key, so it must be a whole item of SELECT, with no name"
    return QueryError(message, failure.span(), "for one of the values, try: ::cell('Price') or ::attrs['id']")


def _unexpected(failure: Failure) -> QueryError:
    expected = next((text for name, text in _FAMILIES.items() if name in failure.expected), None)
    if not expected:
        names = {_SPELLINGS.get(name, name.lstrip("_")) for name in failure.expected}
        *others, final = sorted(names & (_KEYWORDS | set(_SPELLINGS.values()))) or ["the end"]
        expected = f"{', '.join(others)} or {final}" if others else final
    if not failure.word:
        return QueryError("the text ends too early", failure.span(1, failure.last.end_pos), f"expected {expected}")
    return QueryError(f"unexpected {clipped(failure.word, 30)}", failure.span(), f"expected {expected}")


_RULES: tuple[Callable[[Failure], QueryError | None], ...] = (
    _open_string,
    _unquoted_path,
    _misplaced_expansion,
    _unescaped_name,
    _attribute_test,
    _not_a_selector,
    _keyword_arguments,
    _unclosed_bracket,
    _misspelt_keyword,
    _sql_that_differs,
)
