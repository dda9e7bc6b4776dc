"""What fits at the cursor: a pure function of the text before it and of what is known."""

from __future__ import annotations

import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dql.api.reference import ReferenceEntry
from dql.language.css import identifier, unescape
from dql.language.keywords import CLAUSES, OPERAND_STARTS, OPERATORS, STATEMENTS, VERDICT_RULES
from dql.language.syntax import BUILT_IN_NAMES, ENGINES
from dql.output.chart import percent
from dql.repl.tokens import SET_OPERATORS, SETTINGS, Scanner, Token
from dql.util.text import quoted, sql_string

_MOST_NAMES = 200
_PARTIAL = {"word", "keyword", "tag", "id", "class", "attribute", "pseudo", "value", "parameter", "path", "unclosed"}


_ONLY_AFTER = {
    "EXPLAIN": ["SELECT", "ASSERT"],
    "CREATE": ["TABLE", "OR REPLACE TABLE"],
    "GROUP": ["BY"],
    "ORDER": ["BY"],
    "ALLOW": ["EMPTY"],
    "SKIP": ["ERRORS"],
    "AT": ["LEAST"],
    "PARTITION": ["BY"],
    "UNION": ["ALL", "SELECT"],
    "EXCEPT": ["SELECT"],
    "INTERSECT": ["SELECT"],
}
_SQL_WORDS = "SELECT FROM WHERE JOIN USING GROUP ORDER BY HAVING LIMIT DISTINCT DESCRIBE SUMMARIZE".split()


class Suggestion(NamedTuple):
    text: str
    replaces: int = 0  # How many characters before the cursor.
    help: str = ""
    label: str = ""  # What the menu shows, if not the text.


class Usage(NamedTuple):
    """Of a dot-command."""

    summary: str
    takes: str | Sequence[str] = ()  # "path", "selector", or the words to choose from.


class Knowledge(NamedTuple):
    names: Mapping[str, Mapping[str, float]] = {}  # As in a survey.
    reference: Sequence[ReferenceEntry] = ()
    functions: Sequence[ReferenceEntry] = ()
    tables: Mapping[str, Sequence[str]] = {}
    parameters: Sequence[str] = ()
    commands: Mapping[str, Usage] = {}
    list_folder: Callable[[str], Iterable[str]] = lambda _: ()  # The names of folders end with a slash.


def suggest(before: str, known: Knowledge) -> list[Suggestion]:
    scanner = Scanner(before, known.commands)
    *tokens, here = scanner.tokens
    last = tokens[-1] if tokens else here
    if last.kind == "command":
        return list(_in_command(last.text, known))
    if last.kind in _PARTIAL and (last.kind == "path" or not last.text.endswith("(")):
        here = tokens.pop()
    elif last.kind in ("comment", "number", "string", "end", "expansion"):
        return []
    earlier = [
        token for token in tokens if token.start >= scanner.last_start and token.kind not in ("space", "comment")
    ]
    found: dict[str, Suggestion] = {}
    for each in _candidates(here, earlier, known):
        found.setdefault(each.text, each._replace(replaces=len(here.text)))
    return list(found.values())


def _in_command(line: str, known: Knowledge) -> Iterator[Suggestion]:
    name, space, typed = line.partition(" ")
    takes, typed = known.commands[name].takes if name in known.commands else (), typed.lstrip()
    if not space:
        yield from (each._replace(replaces=len(name)) for each in _commands(name, known))
    elif takes == "selector":
        yield from suggest("{" + typed, known)
    else:
        found = _paths(typed, known) if takes == "path" else _starting(typed, () if isinstance(takes, str) else takes)
        yield from (each._replace(replaces=len(typed)) for each in found)


def _candidates(here: Token, earlier: list[Token], known: Knowledge) -> Iterator[Suggestion]:
    typed, previous = here.text, earlier[-1] if earlier else here._replace(kind="", text="")
    if not earlier:
        yield from _keywords(typed, [*STATEMENTS, "WITH"])
        yield from _commands(typed, known) if typed else ()
    if here.kind == "parameter":
        yield from _starting(typed, (f"${name}" for name in known.parameters))
    elif here.place == "documents":
        yield from _documents(typed, known)
        yield from _keywords(typed, ["PAGES("] * (typed.isupper() and not here.bracket))
    elif here.kind == "unclosed":
        return
    elif typed.startswith("@"):
        yield from _names(known, "attribute", typed[1:], _at_name)
    elif typed.startswith(":"):
        yield from _entries(typed, (each for each in known.reference if each.usage.count(":") == typed.count(":")))
    elif here.kind in ("id", "class"):
        yield from _names(known, here.kind, typed[1:], lambda name: typed[0] + identifier(name))
    elif here.place == "attribute" and previous.text == "[":
        yield from _names(known, "attribute", typed, identifier)
    elif here.place == "arguments" and re.fullmatch(r"(?i)::(attr|url|json)\(|:attr-matches\(", previous.text):
        yield from _names(known, "attribute", typed, lambda name: name if _is_plain(name) else sql_string(name))
    elif here.place == "selector":
        yield from _in_selector(here, earlier, known)
    elif here.place == "sql":
        yield from _in_sql(typed, previous, known)
    elif here.place == "value":
        yield from _in_value(here, earlier, known)


def _in_selector(here: Token, earlier: list[Token], known: Knowledge) -> Iterator[Suggestion]:
    touches = bool(earlier) and earlier[-1].start + len(earlier[-1].text) == here.start
    if touches and earlier[-1].text in ")]}*":
        return
    if here.clause == "WHERE" and not here.bracket and _is_operand(earlier[-1]):
        yield from _keywords(here.text, ["AND", *_later_clauses(here, earlier)])
    yield from _names(known, "tag", here.text, identifier)
    if here.text and earlier and earlier[-1].text.upper() == "WHERE":
        yield from _keywords(here.text, ["CSS(", "XPATH("])


def _in_sql(typed: str, previous: Token, known: Knowledge) -> Iterator[Suggestion]:
    if previous.text.upper() in ("FROM", "JOIN", "TABLE", "DESCRIBE", "SUMMARIZE"):
        yield from _tables(typed, known)
        return
    for table, columns in known.tables.items():
        yield from (Suggestion(_sql_name(each.text), help=f"in {table}") for each in _starting(typed, columns))
    yield from _keywords(typed, _SQL_WORDS)
    yield from _entries(typed, known.functions) if typed else ()


def _in_value(here: Token, earlier: list[Token], known: Knowledge) -> Iterator[Suggestion]:
    typed, statement = here.text, earlier[0].text.upper()
    keyword = earlier[-1].text.upper() if earlier[-1].kind == "keyword" else ""
    if keyword in _ONLY_AFTER:
        yield from _keywords(typed, _ONLY_AFTER[keyword])
    elif keyword == "ENGINE":
        yield from _starting(typed, ENGINES)
    elif keyword == "TABLE":
        yield from _tables(typed, known)
    elif statement == "USE":
        yield from _keywords(typed, () if keyword else SETTINGS)
    elif earlier[-1].text == "(" and (len(earlier) == 1 or earlier[-2].text.upper() in ("AS", *SET_OPERATORS)):
        yield from _keywords(typed, ["SELECT"])
    elif [token.text.upper() for token in earlier[-2:]] == ["OVER", "("]:
        yield from _keywords(typed, ["PARTITION BY", "ORDER BY"])
    elif here.clause == "WITH" == statement and "{" not in (token.text for token in earlier if token.clause == "WITH"):
        yield from _keywords(typed, ["SELECT", "ASSERT"] if earlier[-1].text == ")" else ["AS"] * (not keyword))
    elif here.clause == "TABLE" and statement == "CREATE":
        yield from _keywords(typed, ["SELECT" if keyword == "AS" else "AS"])
    elif keyword in ("AS", "LIMIT", "OFFSET", "LEAST", "WITH", "WITHOUT"):
        return
    elif _is_operand(earlier[-1]):
        yield from _keywords(typed, ["ASC", "DESC"] * (here.clause == "ORDER"))
        yield from _keywords(typed, [] if here.bracket else _later_clauses(here, earlier))
        yield from _keywords(typed, [] if here.clause in ("FROM", "WITH", "WITHOUT", "LIMIT") else OPERATORS)
        yield from _keywords(typed, _continuations(here, earlier)) if typed else ()
    else:
        yield from (each._replace(help="built in") for each in _starting(typed, BUILT_IN_NAMES))
        yield from _names(known, "attribute", typed, _attribute_value)
        yield from _keywords(typed, OPERAND_STARTS)
        if typed:
            yield from _entries(typed, [*known.reference, *known.functions])


def _continuations(here: Token, earlier: list[Token]) -> Iterator[str]:
    """The rarer words that may follow a value."""
    if earlier[-1].text == "}" and any(token.text.upper() == "NEXT" for token in earlier):
        yield "UNTIL"
    if earlier[-1].text == ")" and here.clause != "FROM":
        yield "OVER"
    if not here.bracket and earlier[0].text.upper() != "ASSERT":
        yield from ["QUALIFY"] * (here.clause not in ("QUALIFY", "ORDER", "LIMIT"))
        yield from SET_OPERATORS


def _is_operand(token: Token) -> bool:
    if token.kind == "keyword":
        return token.text.upper() in ("NULL", "TRUE", "FALSE", "END", "ASC", "DESC", "EMPTY", "WARN", "COUNT")
    return token.text in ")]}*%" if token.kind == "mark" else not token.text.endswith("(")


def _later_clauses(here: Token, earlier: list[Token]) -> list[str]:
    current = "HAVING" if here.clause == "QUALIFY" else here.clause
    passed = [n + 1 for n, clause in enumerate(CLAUSES) if clause.split()[0] == current]
    later = CLAUSES[1 if here.clause.startswith("WITH") else max(passed, default=0) :]
    if any(token.kind == "keyword" and token.text.upper() == "ASSERT" for token in earlier):
        return [*(clause for clause in later if clause in CLAUSES[:5]), *VERDICT_RULES]
    return list(later)


def _starting(typed: str, words: Iterable[str]) -> list[Suggestion]:
    return [Suggestion(word) for word in words if word.lower().startswith(typed.lower())]


def _keywords(typed: str, words: Iterable[str]) -> list[Suggestion]:
    return _starting(typed, map(str.lower, words) if typed.islower() else words)


def _commands(typed: str, known: Knowledge) -> Iterator[Suggestion]:
    return (each._replace(help=known.commands[each.text].summary) for each in _starting(typed, known.commands))


def _tables(typed: str, known: Knowledge) -> Iterator[Suggestion]:
    for each in _starting(typed, known.tables):
        yield Suggestion(_sql_name(each.text), help=", ".join(known.tables[each.text]))


def _entries(typed: str, entries: Iterable[ReferenceEntry]) -> Iterator[Suggestion]:
    for entry in entries:
        name, bracket, arguments = entry.usage.partition("(")
        if name.lower().startswith(typed.lower()):
            needs_arguments = bracket and not (name.startswith("::") and arguments.startswith("["))
            yield Suggestion(name + "(" * bool(needs_arguments), help=entry.summary, label=entry.usage)


def _names(known: Knowledge, kind: str, typed: str, spell: Callable[[str], str]) -> Iterator[Suggestion]:
    """The corpus's names, commonest first."""
    start = unescape(re.sub(r"(?<!\\)\\$", "", typed)).lower()
    fitting = ((-share, name) for name, share in known.names.get(kind, {}).items() if name.lower().startswith(start))
    for share, name in heapq.nsmallest(_MOST_NAMES, fitting):
        if name and (spelt := spell(name)).isprintable():
            yield Suggestion(spelt, help=f"{percent(-share):>4} of documents")


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d]\w*(-+\w+)*", name))


def _sql_name(name: str) -> str:
    return name if name.isidentifier() else quoted(name)


def _at_name(name: str) -> str:
    return "@" + (name if _is_plain(name) else quoted(name))


def _attribute_value(name: str) -> str:
    is_free = _is_plain(name) and name not in BUILT_IN_NAMES and Scanner(f"SELECT {name}").tokens[2].kind == "word"
    return name if is_free else _at_name(name)


def _documents(typed: str, known: Knowledge) -> Iterator[Suggestion]:
    is_quoted = typed.startswith(("'", '"'))
    for each in _paths(typed[is_quoted:], known):
        if is_quoted or re.search(r"""[\s;,\[\])'"]|^[$-]""", each.text):
            # A folder's quote stays open, so that completion can go on inside it.
            each = each._replace(text=sql_string(each.text)[: -1 if each.text.endswith("/") else None])
        yield each


def _paths(typed: str, known: Knowledge) -> Iterator[Suggestion]:
    folder = typed[: typed.rfind("/") + 1]
    start = typed[len(folder) :]
    names = (name for name in known.list_folder(folder) if name.startswith(start) and (start or name[0] != "."))
    for name in heapq.nsmallest(_MOST_NAMES, filter(str.isprintable, names), lambda name: (name[-1] != "/", name)):
        yield Suggestion(folder + name, label=name)
