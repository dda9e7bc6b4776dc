"""`.assert`: from a query's usual count to an assertion in a checks file."""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path

import dql
from dql.interactive.origin import Origin
from dql.language import printer, syntax, writing
from dql.language.parser import parse
from dql.output.chart import counts_of
from dql.output.files import whole_file
from dql.repl.tokens import Scanner


def append_assertion(origin: Origin, path: str) -> str:
    """Returns the text that was added."""
    existing, folder, scope = _existing(path), os.path.dirname(path), origin.scope
    counting = writing.inlined(_counting(origin.select))
    # The documents go in USE, so that `dql check --from` can put others in their place. But BASE and URL belong to
    # those of USE, so beside them the query's own need a FROM.
    has_address = bool(scope.base or scope.url)
    own = origin.select.documents and writing.relocated(origin.select.documents, origin.folder, folder)
    used = (
        own if own and not has_address else scope.documents and writing.relocated(scope.documents, scope.folder, folder)
    )
    assert used
    if any(each.text == "-" for each in used.locations):
        raise dql.Error("a checks file cannot name what was typed on standard input")
    counted = counting.replace(documents=own if has_address else None)
    use = writing.use(used, scope.engine, scope.base).replace(url=syntax.literal(scope.url) if scope.url else None)
    statements: list[syntax.Statement] = [use]
    statements.append(writing.usual_count(counted, _spread(origin, counting)))
    uses = [each for each in parse(existing, path).statements if isinstance(each, syntax.Use)]
    if uses and uses[-1].replace(documents=writing.relocated(uses[-1].documents)) == statements[0]:
        del statements[0]
    added = printer.script(statements, broken=False)
    gap = "\n" * (bool(existing) and not existing.endswith("\n"))
    tokens = Scanner(existing.removeprefix("\ufeff")).tokens
    if [each.kind for each in tokens if each.kind not in ("space", "comment", "cursor")][-1:] not in ([], ["end"]):
        gap += ";\n"
    with whole_file(path) as file:
        file.write(existing + (gap + added).replace("\n", "\r\n" if "\r\n" in existing else "\n"))
    return added


def _counting(select: syntax.Select) -> syntax.Select:
    counts = [item.expression for item in select.items if syntax.is_count(item.expression, select)]
    if not counts and not select.selectors:
        raise dql.Error("the last query counts no matches", None, "run a selector, or a query with WHERE or COUNT {…}")
    return writing.over_rows(select, *counts[:1] or [syntax.call("count")])


def _existing(path: str) -> str:
    if not path.lower().endswith(".dql"):
        raise dql.Error(f"{path} is no checks file", None, "its name must end in .dql")
    return Path(path).read_bytes().decode("utf-8", "surrogateescape") if os.path.exists(path) else ""


def _spread(origin: Origin, counting: syntax.Select) -> Counter[int]:
    """Count afresh, as the result may have been cut by LIMIT or HAVING, or have had no count at all."""
    result = dql.Result(origin.ask(counting))
    if result.errors:
        raise result.errors[0]
    if not result:
        raise dql.Error("the last query leaves no documents to judge")
    return Counter(counts_of(result.stream()))
