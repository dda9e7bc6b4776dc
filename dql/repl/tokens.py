"""A forgiving scanner for text that is still being typed.

The parser stops at the first mistake. This never fails, and knows just enough of the grammar to say where input
ends, what colour a word takes and what may come next.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from dql.language.bare import STATEMENT_START
from dql.language.keywords import CLAUSE_STARTS, KEYWORDS, SELECTOR_ENDS, STATEMENTS

SETTINGS = ("ENGINE", "BASE", "URL")
SET_OPERATORS = ("UNION", "EXCEPT", "INTERSECT")

_CLAUSES = {*STATEMENTS, *CLAUSE_STARTS, *SETTINGS, "QUALIFY", "TABLE"} - {"OFFSET"}
_SQL_WORDS = {*SET_OPERATORS, *"JOIN ON USING OVER PARTITION QUALIFY".split()}
_KEYWORDS = (KEYWORDS | _SQL_WORDS) - {"FIRST", "LAST"}  # Those two are functions too.

_NAME = r"(?:[-\w]|[^\x00-\x7f\s]|\\(?:[0-9a-fA-F]{1,6} ?|.|\Z))"
_STRING = r"""(?P<string>'[^']*'|"[^"]*")|(?P<unclosed>['"][\s\S]*)"""
_PARAMETER = r"(?P<parameter>\$\w*)"
_PSEUDO = r"(?P<value>::[-\w]*\(?|@(?:[-\w]|:(?=\w))*)"
_PATTERNS = {
    place: re.compile(rf"(?P<space>\n|[^\S\n]+)|(?P<comment>--.*)|(?P<end>;)|{pattern}|(?P<mark>.)")
    for place, pattern in {
        "value": rf"{_STRING}|{_PARAMETER}|{_PSEUDO}|(?P<expansion>\.\*)|(?P<number>\d[\d.]*)"
        r"|(?P<word>\w+(?:-+\w+)*-?)",
        "selector": rf"{_STRING}|{_PSEUDO}|(?P<pseudo>:[-\w]*\(?)|(?P<id>#{_NAME}*)|(?P<class>\.{_NAME}*)"
        rf"|(?P<reader>(?i:css|xpath)\s*\()|(?P<tag>{_NAME}+)",
        "attribute": r"""(?P<string>"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*')|(?P<unclosed>['"][\s\S]*)"""
        rf"|{_PARAMETER}|(?P<attribute>{_NAME}+)",
        "arguments": rf"""{_STRING}|{_PARAMETER}|(?P<word>[^\s,()'";]+)""",
        "documents": rf"{_STRING}|{_PARAMETER}|(?P<reader>(?i:html|xml|feed|pages)\s*\()"
        r"|(?P<path>(?!\([\s(]*(?i:select|with)\s)[^\s;,\[\])][^\s;,\])]*)",
        "sql": r"""(?P<string>[eE]'(?:[^'\\]|\\[\s\S])*'|'[^']*'|"[^"]*"|\$(?P<fence>\w*)\$[\s\S]*?\$(?P=fence)\$)"""
        r"""|(?P<block>/\*[\s\S]*?\*/)|(?P<unclosed>(?:[eE]'|['"]|/\*|\$\w*\$)[\s\S]*)"""
        rf"|{_PARAMETER}|(?P<number>\d[\d.]*)|(?P<word>\w+)",
    }.items()
}
_BLANK = re.compile(r"(?P<space>\s+)|(?P<comment>--.*)|(?P<end>;)")
_REST_OF_USE = re.compile(rf"(?:\s|--.*)*+(?:;|(?i:{'|'.join(SETTINGS)})(?![\w\\-]))")
_DEFINITION = re.compile(r"(?i)\s*(?:\([^()]*\))?\s+as\s*\(")
_COMMAND = re.compile(r"(\.[a-z]+)(?![^\s;]).*")
_TAKES_SELECTOR = re.compile(r"(?i):(not|is|where|has|after|before|inside|:without)\(")
_ENDS_BEFORE = re.compile(r"(?i)skip\s+errors\b|offset\s+[0-9$]|qualify\s")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    kind: str
    start: int
    text: str
    place: str  # What the scanner expected here: "start", or one of _PATTERNS.
    clause: str
    bracket: str  # The innermost open one.


class Input(NamedTuple):
    kind: str  # "statement", which runs to its semicolon, or "command" or "selector", which run to the line's end.
    text: str
    is_finished: bool


class _Query(NamedTuple):
    """What a subquery interrupts."""

    depth: int  # How many brackets were open, with its own.
    clause: str
    is_relational: bool


class Scanner:
    """`commands` are the dot-commands; any other `.name` is a class. The last token marks the text's end."""

    def __init__(self, text: str, commands: Collection[str] = ()) -> None:
        self.tokens: list[Token] = []
        self.entries: list[Input] = []
        self._text, self._commands = text, commands
        self._position = self._entry_start = 0
        self._kind = self._clause = ""
        self._place = "start"
        self._open: list[tuple[str, str]] = []  # Each bracket, and the place that its closing returns to.
        self._outer: list[_Query] = []
        self._defined: set[str] = set()  # By WITH.
        self._is_relational = False  # FROM names no documents, so WHERE takes a condition.
        self._is_use = False
        while self._position < len(text):
            self._begin() if self._place == "start" else self._advance()
        self._emit("cursor", "")
        self.last_start = self._entry_start if self._kind else len(text)  # Of the entry that the text ends in.
        self._finish(self._kind != "statement")

    @property
    def _is_in_brackets(self) -> bool:
        """A subquery's own do not count."""
        return len(self._open) > (self._outer[-1].depth if self._outer else 0)

    def _emit(self, kind: str, text: str) -> None:
        bracket = self._open[-1][0] if self._is_in_brackets else ""
        self.tokens.append(Token(kind, self._position, text, self._place, self._clause, bracket))
        self._position += len(text)

    def _finish(self, is_finished: bool = True) -> None:
        if self._kind:
            self.entries.append(Input(self._kind, self._text[self._entry_start : self._position].strip(), is_finished))
        self._place, self._kind, self._clause, self._open = "start", "", "", []
        self._outer, self._defined, self._is_relational, self._is_use = [], set(), False, False

    def _begin(self) -> None:
        self._entry_start = self._position
        if blank := _BLANK.match(self._text, self._position):
            self._emit(str(blank.lastgroup), blank[0])
        elif (command := _COMMAND.match(self._text, self._position)) and command[1] in self._commands:
            self._kind = "command"
            self._emit("command", command[0])
            self._finish()
        elif opening := STATEMENT_START.match(self._text, self._position):
            self._kind, self._is_use = "statement", opening[0].upper() == "USE"
            if opening[0] == "(":
                self._place = "value"
            else:
                self._keyword(opening[0])
        else:
            self._kind, self._place = "selector", "selector"

    def _advance(self) -> None:
        found = _PATTERNS[self._place].match(self._text, self._position)
        assert found
        kind, text, word = str(found.lastgroup), found[0], found[0].upper()
        if kind == "end" or (text == "\n" and (self._kind == "selector" or self._ends_use())):
            self._emit(kind, text)
            self._finish()
        elif self._is_keyword(kind, word):
            self._keyword(text)
        else:
            self._emit(kind, text)
            if kind in ("mark", "reader", "pseudo", "value"):
                self._bracket(text)
            elif kind == "word" and _DEFINITION.match(self._text, self._position):
                self._defined.add(word)
            if self._place == "documents" and kind not in ("space", "comment"):
                self._past_documents(word)

    def _past_documents(self, word: str) -> None:
        if not self._is_in_brackets:
            self._place = "value"
            self._is_relational |= word in self._defined
        elif word == "(" or (word == "," and self._open[-1][0] == "("):  # A subquery, or the columns of PAGES(…).
            self._place = "value"
            self._is_relational |= word == "("

    def _ends_use(self) -> bool:
        """At a line's end, USE needs no semicolon unless the next line goes on with it."""
        if not self._is_use:
            return False
        rest = self._text[self._position :].lstrip()
        if (command := _COMMAND.match(rest)) and command[1] in self._commands:
            return True
        last = next(token for token in reversed(self.tokens) if token.kind not in ("space", "comment"))
        return not self._open and last.kind != "keyword" and not _REST_OF_USE.match(rest)

    def _is_keyword(self, kind: str, word: str) -> bool:
        if kind == "tag":
            return self._ends_selector(word) and not self._is_in_brackets and self._follows_a_gap()
        if kind == "path":
            return word == "TABLE" and self._clause == "FROM" and (not self._is_in_brackets or self._opens_pages())
        if word in SETTINGS and not self._is_use:
            return False
        return kind == "word" and word in _KEYWORDS and self._place != "arguments"

    def _opens_pages(self) -> bool:
        return any(token.text.upper().startswith("PAGES") for token in self.tokens[-2:] if token.kind == "reader")

    def _ends_selector(self, word: str) -> bool:
        return word in SELECTOR_ENDS or bool(_ENDS_BEFORE.match(self._text, self._position))

    def _follows_a_gap(self) -> bool:
        return self._position > self._entry_start and self.tokens[-1].text[-1] in " \t\n})]"

    def _keyword(self, text: str) -> None:
        word, opens_statement = text.upper(), self._place == "start"
        if word in ("SELECT", "WITH") and self._place == "value" and self._is_in_brackets:
            self._outer.append(_Query(len(self._open), self._clause, self._is_relational))
        self._emit("keyword", text)
        if self._place == "sql" or self._is_in_brackets:  # As in FILTER (WHERE …).
            self._place = "value" if self._place == "documents" else self._place
            return
        if word in ("USE", "SQL") and not opens_statement:
            return
        earlier = [token.text.upper() for token in self.tokens[-5:-1] if token.kind != "space"]
        if word == "FROM" and earlier[-1:] == ["DISTINCT"]:
            return
        self._clause = word if word in _CLAUSES else self._clause
        self._place = {"FROM": "documents", "USE": "documents", "WHERE": "selector", "SQL": "sql"}.get(word, "value")
        if word in ("SELECT", "TABLE"):
            self._is_relational = word == "TABLE" and earlier[-1:] == ["FROM"]
        elif word == "WHERE" and self._is_relational:
            self._place = "value"

    def _bracket(self, text: str) -> None:
        bracket, place = text[-1], self._place
        if bracket in _CLOSERS:
            self._open.append((bracket, place))
            if len(text) > 1 and place != "documents":
                self._place = "selector" if _TAKES_SELECTOR.fullmatch(text) else "arguments"
            elif (bracket, place) in (("{", "value"), ("[", "selector")):
                self._place = "selector" if bracket == "{" else "attribute"
        elif self._open and bracket == _CLOSERS[self._open[-1][0]]:
            if not self._is_in_brackets:
                _, self._clause, self._is_relational = self._outer.pop()
            self._place = self._open.pop()[1]
