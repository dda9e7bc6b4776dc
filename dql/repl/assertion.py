"""`.assert`: from a query's usual count to an assertion in a checks file."""

from __future__ import annotations

import glob
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

import dql
from dql.language import css, syntax
from dql.language.counting import count_and_clauses, usual_claim
from dql.language.credentials import public
from dql.language.parser import parse_script
from dql.output.chart import counts_of
from dql.output.files import whole_file
from dql.repl.tokens import Scanner, Token


def append_assertion(session: dql.Session, origin: dql.Origin, parameters: Mapping[str, str], path: str) -> str:
    """Returns the text that was added."""
    existing, folder = _existing(path), os.path.dirname(path) or "."
    uses = [f"{each.span.text};" for each in _parsed(existing, path) if isinstance(each, syntax.Use)]
    count, clauses = (_inlined(text, parameters) for text in count_and_clauses(origin.select))
    spread = _spread(session, f"{_use(origin, '.')} SELECT {count}{_from(origin, '.')}{clauses}", origin.scope.engine)
    claim, threshold = usual_claim(spread)
    added = f"ASSERT {count} {claim}{_from(origin, folder, public)}{clauses}{threshold};\n"
    if uses[-1:] not in ([use := _use(origin, folder, public)], [_use(origin, folder)]):
        added = f"{use}\n{added}"
    gap = "\n" * (bool(existing) and not existing.endswith("\n"))
    if not all(entry.is_finished for entry in Scanner(existing.removeprefix("\ufeff")).entries):
        gap += ";\n"
    text = existing + (gap + added).replace("\n", "\r\n" if "\r\n" in existing else "\n")
    _parsed(text, path)
    with whole_file(path) as file:
        file.write(text)
    return added


def _parsed(text: str, path: str) -> tuple[syntax.Statement, ...]:
    """The file's own parameters get their values only when it is checked, so here any will do."""
    tokens = Scanner(text.removeprefix("\ufeff")).tokens
    values = dict.fromkeys(re.findall(r"\$(\w+)", text), "1")
    values |= {each.text[1:]: "https://example.com/" for each in tokens if each.clause == "BASE"}
    return parse_script(text, values, path)


def _existing(path: str) -> str:
    if not path.lower().endswith(".dql"):
        raise dql.Error(f"{path} is no checks file", None, "its name must end in .dql")
    return Path(path).read_bytes().decode("utf-8", "surrogateescape") if os.path.exists(path) else ""


def _spread(session: dql.Session, script: str, engine: str) -> Counter[int]:
    """Count afresh, as the result may have been cut by LIMIT or HAVING, or have had no count at all."""
    with session.explorer.aside(engine):
        streams = session.stream(script, keep_last=False)
        [result] = [dql.Result(stream) for stream in streams if stream.columns]
    if result.errors:
        raise result.errors[0]
    if not result:
        raise dql.Error("the last query leaves no documents to judge")
    return Counter(counts_of(result.stream()))


def _inlined(text: str, parameters: Mapping[str, str]) -> str:
    """The file must run with no --param."""
    tokens = Scanner(f"SELECT {text}").tokens
    marks = [token for token in tokens if token.kind != "space"]

    def spelt(token: Token) -> str:
        value = str(parameters[token.text[1:]])
        if token.place == "attribute":
            return css.string(value)
        place = marks.index(token)
        beside = "".join(each.text for each in marks[max(0, place - 2) : place + 2] if each.kind == "mark")
        is_ranked = re.search("[<>]", beside) and "<>" not in beside and re.fullmatch(r"-?\d+(\.\d+)?", value)
        return value if is_ranked else css.sql_string(value)

    pieces = (spelt(token) if token.kind == "parameter" else token.text for token in tokens)
    return "".join(pieces).removeprefix("SELECT ")


def _use(origin: dql.Origin, folder: str, url: Callable[[str], str] = str) -> str:
    """The documents go in USE, so that `dql check --from` can put others in their place."""
    scope, own = origin.scope, origin.select.documents
    documents, start = (own, origin.folder) if own and not scope.base else (scope.documents, scope.folder)
    assert documents
    engine = f" ENGINE {scope.engine}" * (scope.engine != "browser")
    base = f" BASE {css.sql_string(scope.base)}" if scope.base else ""
    return f"USE {_spelt(documents, start, folder, url)}{engine}{base};"


def _from(origin: dql.Origin, folder: str, url: Callable[[str], str] = str) -> str:
    """BASE belongs to the documents of USE, so beside it the query's own need a FROM."""
    own = origin.select.documents
    return f" FROM {_spelt(own, origin.folder, folder, url)}" if own and origin.scope.base else ""


def _spelt(documents: syntax.Documents, start: str, folder: str, url: Callable[[str], str]) -> str:
    """`url` says how a URL is written."""
    places = []
    for location in documents.locations:
        path = _seen_from(folder, start if location.from_script else "", location.text)
        path = url(path) if "://" in path else path
        path = path if re.fullmatch(r"[\w./~*?:-]+", path) else css.sql_string(path)
        places.append(f"{location.kind.upper()}({path})" if location.kind else path)
    return places[0] if len(places) == 1 else f"[{', '.join(places)}]"


def _seen_from(folder: str, start: str, path: str) -> str:
    if path == "-":
        raise dql.Error("a checks file cannot name what was typed on standard input")
    if os.path.isabs(os.path.expanduser(path)) or "://" in path:
        return path
    source, target = os.path.realpath(start or "."), os.path.realpath(folder)
    # Folders with only the root in common will not move together.
    way = source if os.path.commonpath([source, target]) == os.sep else os.path.relpath(source, target)
    if not os.path.lexists(os.path.join(start, path)):
        way = glob.escape(way)
    return os.path.join("" if way.startswith(".") else ".", way, path.removeprefix("./"))
