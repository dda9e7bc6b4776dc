"""`dql.suggest`: the assertions that a corpus bears out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from dql.api.options import Path
from dql.api.session import Session
from dql.api.templates import type_heading, type_name
from dql.api.workspace import named_documents, rereadable
from dql.language import printer
from dql.language.errors import DocumentError, Error
from dql.language.writing import relocated, use
from dql.learn.suggest.hypotheses import groups, hypotheses, known_type
from dql.learn.templates.discovery import discover


@dataclass(frozen=True)
class Suggestions:
    """`script` holds USE and the `assertions`, by page type."""

    script: str
    assertions: list[str]
    strays: list[str]
    errors: list[DocumentError]
    notes: list[str]


def suggest(documents: Path | Iterable[Path], *, most: int = 20, **options: Any) -> Suggestions:
    """About `most` assertions that every page bears out. `options` are `connect`'s."""
    if not isinstance(most, int) or most < 1:
        raise Error(f"most must be a whole number above 0, not {most!r}")
    documents = rereadable(documents)
    with Session(**options) as session:
        pages = session._runner(documents)
        found = discover(pages)
        grouped = groups(found)
        by_type = hypotheses(pages, grouped, most)
        errors, notes = pages.log.errors, pages.log.notes
    if not any(by_type):
        return Suggestions("", [], found.strays, errors, notes)
    sections = [(type_heading(type_name(n), each.pages), by_type[n]) for n, each in enumerate(grouped) if by_type[n]]
    if found.types and (overall := known_type(found)):
        sections.append((type_heading("Set aside", found.strays) if found.strays else "", [overall]))
    parts = [printer.script([use(relocated(named_documents(documents)), pages.read_options.engine)])]
    parts += [f"{heading}{printer.script(statements)}" for heading, statements in sections]
    assertions = [f"{printer.unparse(each)};" for _, statements in sections for each in statements]
    return Suggestions("\n".join(parts), assertions, found.strays if found.types else [], errors, notes)
